"""Telling people and programs how far a run has got."""

import sys
import time
from collections.abc import Callable
from typing import Any, Self, TypeAlias

ProgressLike: TypeAlias = bool | Callable[[int, int], object] | None

_LONG = 1.0  # seconds before a run counts as long
_EVERY = 0.04


class Meter:
    def __init__(self, progress: ProgressLike, total: int, unit: str) -> None:
        self._progress, self._total, self._unit, self._done = progress, total, unit, 0
        self._bar: _NotebookBar | _TerminalBar | None = None
        self._wanted = progress is not False
        self._due = time.monotonic() + (_LONG if progress is None else 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.close()

    def counting_from(self, start: int) -> Callable[[int], None] | None:
        return (lambda done: self.show(start + done)) if self._wanted else None

    def show(self, done: int, last: bool = False) -> None:
        self._done = done
        progress, now = self._progress, time.monotonic()
        forced = last and (progress is not None or self._bar is not None)
        if not self._wanted or not (forced or now >= self._due):
            return
        self._due = now + _EVERY
        if callable(progress):
            progress(done, self._total)
            return
        self._bar = self._bar or self._new_bar()
        if self._bar:
            self._bar.show(done)

    def refresh(self) -> None:
        if not callable(self._progress):
            self.show(self._done)

    def _new_bar(self) -> "_NotebookBar | _TerminalBar | None":
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if hasattr(shell, "kernel"):
            return _NotebookBar(self._total, self._unit, transient=self._progress is None)
        if self._progress or (sys.stderr is not None and sys.stderr.isatty()):
            return _TerminalBar(self._total, self._unit, transient=self._progress is None)
        self._wanted = False
        return None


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
        self._total, self._unit, self._transient = total, unit, transient
        self._handle: Any = sys.modules["IPython.display"].display({}, raw=True, display_id=True)

    def show(self, done: int) -> None:
        words = f"{done:,} of {self._total:,} {self._unit}"
        page = f'<progress value="{done}" max="{self._total}"></progress> {words}'
        self._handle.update({"text/html": page, "text/plain": words}, raw=True)

    def close(self) -> None:
        if self._transient:
            self._handle.update({"text/plain": ""}, raw=True)
