"""Telling people and programs how far a run has got."""

import sys
import time
from collections.abc import Callable
from typing import Any, Self, TypeAlias

ProgressLike: TypeAlias = bool | Callable[[int, int], object] | None

_LONG_RUN = 1.0  # seconds after which a run gets a bar without asking
_PAUSE = 0.04  # seconds between reports


class Meter:
    """Reports a run's progress as its argument `progress` asks.

    A function is called with (done, total). True draws a bar, and False does nothing. None draws a bar once the run has
    lasted a second, if it is in a terminal or a notebook, and removes it at the end.
    """

    def __init__(self, progress: ProgressLike, total: int, unit: str) -> None:
        self._progress = progress
        self._total = total
        self._unit = unit
        self._done = 0
        self._bar: _NotebookBar | _TerminalBar | None = None
        self._is_silent = progress is False
        self._is_automatic = progress is None
        self._next_report = time.monotonic() + (_LONG_RUN if self._is_automatic else 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.close()

    def counting_from(self, start: int) -> Callable[[int], None] | None:
        """The callback for an engine that counts from 0 when `start` are already done. None if none is needed."""
        if self._is_silent:
            return None
        return lambda done: self.show(start + done)

    def show(self, done: int, last: bool = False) -> None:
        """Reports how many are done, unless the last report was a moment ago. The `last` one is not held back."""
        self._done = done
        if self._is_silent:
            return
        now = time.monotonic()
        is_still_hidden = self._is_automatic and self._bar is None
        is_due = now >= self._next_report or (last and not is_still_hidden)
        if not is_due:
            return
        self._next_report = now + _PAUSE
        if callable(self._progress):
            self._progress(done, self._total)
        else:
            self._draw(done)

    def refresh(self) -> None:
        """Keeps a bar's clock going while nothing finishes. A user's function is called only when there is news."""
        if not callable(self._progress):
            self.show(self._done)

    def _draw(self, done: int) -> None:
        if self._bar is None:
            self._bar = self._new_bar()
        if self._bar is None:
            self._is_silent = True
        else:
            self._bar.show(done)

    def _new_bar(self) -> "_NotebookBar | _TerminalBar | None":
        """None if no bar was asked for and nobody would see one."""
        if _is_in_a_notebook():
            return _NotebookBar(self._total, self._unit, transient=self._is_automatic)
        is_in_a_terminal = sys.stderr is not None and sys.stderr.isatty()
        if is_in_a_terminal or not self._is_automatic:
            return _TerminalBar(self._total, self._unit, transient=self._is_automatic)
        return None


def _is_in_a_notebook() -> bool:
    """A notebook has imported IPython already, so this never does."""
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class _TerminalBar:
    def __init__(self, total: int, unit: str, transient: bool) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

        self._progress = Progress(
            f"{{task.completed:,}} of {total:,} {unit}",
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=transient,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("", total=total)

    def show(self, done: int) -> None:
        self._progress.start()
        self._progress.update(self._task, completed=done, refresh=True)

    def close(self) -> None:
        self._progress.stop()


class _NotebookBar:
    def __init__(self, total: int, unit: str, transient: bool) -> None:
        self._total = total
        self._unit = unit
        self._transient = transient
        self._handle: Any = sys.modules["IPython.display"].display({}, raw=True, display_id=True)

    def show(self, done: int) -> None:
        words = f"{done:,} of {self._total:,} {self._unit}"
        page = f'<progress value="{done}" max="{self._total}"></progress> {words}'
        self._handle.update({"text/html": page, "text/plain": words}, raw=True)

    def close(self) -> None:
        if self._transient:
            self._handle.update({"text/plain": ""}, raw=True)
