"""The entry point of the `puntobanco` command. It sets up the process's streams and signals, and runs the app."""

import io
import os
import signal
import sys
import warnings
from typing import Any, NoReturn

import typer

from puntobanco._support.errors import RunError
from puntobanco._support.text import printable

from .app import app
from .failures import exit_with, fail

_INTERRUPTED = 130  # the status that a shell gives for Ctrl-C


def main() -> NoReturn:
    _prepare_streams()
    warnings.formatwarning = _as_one_line
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    if sys.stdout is None:
        fail(RunError("standard output is closed", remedy="To discard it, send it to the null device."))
    try:
        exit_with(app(prog_name="puntobanco", standalone_mode=False))
    except typer.Abort:
        exit_with(_INTERRUPTED)
    except Exception as error:
        fail(error)


def _prepare_streams() -> None:
    if sys.stderr is None:  # It is closed, and `print(file=None)` would write to standard output instead.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for a console that lacks ± or ♠


def _as_one_line(message: Warning | str, *_where: Any, **_source: Any) -> str:
    return f"puntobanco: warning: {printable(str(message))}\n"


def _unwind(number: int, _frame: object) -> NoReturn:
    """Ends as Ctrl-C does, so that a checkpoint is saved and a partial file is removed."""
    signal.signal(number, signal.SIG_IGN)  # `timeout` and a closing terminal each send their signal twice.
    sys.exit(128 + number)
