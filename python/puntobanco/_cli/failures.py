"""How the command ends when something goes wrong: with one line that names the cause, and exit status 2."""

import errno
import functools
import os
import re
import stat
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import typer

from puntobanco._support.errors import Error, message_of
from puntobanco._support.text import printable

from .spelling import as_option
from .user_files import users_line

_FAILED = 2
_CLOSED_PIPE = 141  # the status that a shell gives for SIGPIPE

# Every error that we raise on purpose is an `Error`. So a bare one of these classes shows a bug in our own code, unless
# it comes from a library that talks to other machines or devices.
_SIGNS_OF_A_BUG = (TypeError, ValueError, LookupError, AttributeError, NameError, AssertionError, ZeroDivisionError)
_OUTSIDE_LIBRARIES = ("cuda", "dask", "distributed")


def reporting_failures(command: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a command so as to catch its errors before Typer does.

    Typer would give a closed pipe status 1, which here means that an audit has findings.
    """

    @functools.wraps(command)
    def wrapped(**given: Any) -> Any:
        try:
            status = command(**given)
            sys.stdout.flush()
        except (typer.Exit, typer.Abort):
            raise
        except Exception as error:
            if _is_closed_pipe(error):
                exit_with(_CLOSED_PIPE)
            fail(error, given.get("checkpoint"))
        return status

    return wrapped


def _is_closed_pipe(error: Exception) -> bool:
    if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None:
        # Windows reports a closed pipe as an invalid argument.
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def fail(error: Exception, checkpoint: Path | None = None) -> NoReturn:
    """Prints the error on one line, and exits."""
    message = re.sub(r"\s*\n\s*", " ", _in_words(error))
    notes = getattr(error, "__notes__", None)
    if notes:
        message = f"{message.rstrip('.')}, {', '.join(notes)}"
    # A ValueError may be the refusal of the checkpoint itself, and the same command would only meet it again.
    if checkpoint and os.path.isfile(checkpoint) and not isinstance(error, ValueError):
        message = f"{message.rstrip('.')}. The same command resumes from the checkpoint {str(checkpoint)!r}."
    with suppress(OSError):
        if sys.flags.dev_mode:
            traceback.print_exception(error)
        print(f"puntobanco: error: {printable(message)}", file=sys.stderr)
    exit_with(_FAILED)


def _in_words(error: Exception) -> str:
    place = users_line(error)
    if place:
        return f"{place}: {_with_its_class(error)}"
    if isinstance(error, typer.TyperException):
        return error.format_message()
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, Error):
        return message_of(error).written(as_option)
    if isinstance(error, OSError):
        return str(error) or repr(error)
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    if _is_our_bug(error):
        cause = _with_its_class(error)
        return f"a bug in puntobanco: {cause}. Please report it, with the traceback that PYTHONDEVMODE=1 shows."
    return _with_its_class(error)


def _is_our_bug(error: Exception) -> bool:
    if type(error).__module__ != "builtins" or not isinstance(error, _SIGNS_OF_A_BUG):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    raising_package = frames[-1].f_globals.get("__name__", "").partition(".")[0]
    return raising_package not in _OUTSIDE_LIBRARIES


def _with_its_class(error: Exception) -> str:
    """Such as "KeyError: 'x'". One of our own errors goes by the built-in class that users know it as."""
    kind = type(error)
    if isinstance(error, Error):
        kind = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    return " ".join(f"{kind.__name__}: {error}".split()).rstrip(":.")


def exit_with(status: int | None) -> NoReturn:
    """Exits. Output that a stream will not take is dropped, or Python would try again and change the status to 120."""
    for stream in (sys.stdout, sys.stderr):
        if stream is None:
            continue
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
