"""The `puntobanco` command. Whatever goes wrong gives one line and exit status 2."""

import errno
import functools
import io
import linecache
import os
import re
import signal
import stat
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from puntobanco._support.text import printable
from puntobanco._version import __version__

from .commands import (
    audit,
    backtest,
    count,
    deal,
    known_cards,
    odds,
    par_sheet,
    perfect_play,
    rebate,
    report,
    review,
    risk,
    roads,
    simulate,
    streaks,
    table,
    track,
    watch,
    winnings,
)
from .help import Command, Commands
from .options import users_line, with_groups

_SLIPS = (TypeError, ValueError, LookupError, AttributeError, NameError, AssertionError, ZeroDivisionError)
_OUTSIDE = ("cuda", "dask", "distributed")  # which raise those too, for reasons of their own


def _guarded(command: Callable[..., Any]) -> Callable[..., Any]:
    """Catches errors before Typer, which would give a closed pipe status 1, that of an audit's findings."""

    @functools.wraps(command)
    def guarded(**given: Any) -> Any:
        try:
            status = command(**given)
            sys.stdout.flush()
        except (typer.Exit, typer.Abort):
            raise
        except Exception as error:
            if _is_closed_pipe(error):
                _exit(141)  # a shell's status for SIGPIPE
            _fail(error, given.get("checkpoint"))
        return status

    return guarded


def _is_closed_pipe(error: Exception) -> bool:
    if os.name == "nt" and isinstance(error, OSError) and (error.errno, error.filename) == (errno.EINVAL, None):
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)  # Windows calls it an invalid argument
    return isinstance(error, BrokenPipeError)


# Each question's commands, and each command's examples.
_QUESTIONS: dict[str, dict[Callable[..., Any], list[str]]] = {
    "What does a bet cost?": {
        odds.odds: ["dragon7 --decks 6", 'lucky6:12,23 --removed "5 5 K"'],
        simulate.simulate: ["--shoes 1e7 --seed 1", "--rules macau --bet dragon7 --json"],
        par_sheet.par_sheet: ["dragon7 lucky6:12,23 --out par.xlsx"],
        winnings.winnings: [
            "player --coups 250 --stake 25 --bankroll 500",
            "banker --house --coups 6000 --stake 5e4 --at-most -1e6",
        ],
    },
    "Can the game be beaten?": {
        count.count: ["dragon7 --rules las_vegas", "dragon7 --tags 0,0,0,-1,-1,-1,-1,2,2,0 --trigger 4"],
        perfect_play.perfect_play: ["dragon7 --cut-card 26 --shoes 1e4"],
        known_cards.known_cards: ['--cards 1 --group "6 7 8 9"'],
        track.track: ["house.py:rules --shoes 1000"],
        rebate.rebate: ["banker --rate 0.2 --stake 1000"],
        report.report: ["dragon7 panda8 --limits 25-100 --out table.html"],
    },
    "How does a way of betting do?": {
        backtest.backtest: ["martingale --bankroll 63 --target 64", "mine.py:chase --bankroll 200 --coups 400"],
        risk.risk: ["flat --on banker --unit 25 --shoes 1e4"],
        streaks.streaks: ["--shoes 1e6 --seed 1"],
    },
    "What happened at a real table?": {
        audit.audit: ["shoes.csv", "coded.csv --winners 1=B,2=P,3=T"],
        review.review: ["guest.csv --variant ez --out review.html"],
        watch.watch: ["--bet dragon7 --deal alternate"],
    },
    "What does a shoe look like?": {
        table.table: ["--language en --chips 500", "--watch 3 --seed 5"],
        roads.roads: ["BBPTPPB", "shoes.csv --shoe 1 --out board.png"],
        deal.deal: ["--shoes 1e4 --seed 1 --out coups.parquet"],
    },
}

app = typer.Typer(
    cls=Commands,
    epilog="For a command's options and examples: puntobanco COMMAND --help",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _question, _commands in _QUESTIONS.items():
    for _command, _examples in _commands.items():
        app.command(cls=Command, rich_help_panel=_question, epilog="\n".join(_examples))(
            _guarded(with_groups(_command))
        )


@app.callback(invoke_without_command=True)
@_guarded
def _top(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Baccarat (Punto y Banca): simulation, exact odds, counting, systems, a table and audits."""
    if version or context.invoked_subcommand is None:
        print(f"puntobanco {__version__}" if version else context.get_help(), flush=True)
        raise typer.Exit


def main() -> NoReturn:
    # If standard error is closed it is None, which `print` takes for standard output.
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for a console that lacks ± or ♠
    warnings.formatwarning = lambda message, *_, **__: f"puntobanco: warning: {printable(str(message))}\n"
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        if sys.stdout is None:
            raise OSError("standard output is closed. To discard it, send it to the null device.")
        _exit(app(prog_name="puntobanco", standalone_mode=False))
    except typer.Abort:
        _exit(130)
    except Exception as error:
        _fail(error)


def _unwind(number: int, _: object) -> NoReturn:
    """Ends as Ctrl-C does, so that a checkpoint is saved and a partial file is removed."""
    signal.signal(number, signal.SIG_IGN)  # `timeout` and a closing terminal send theirs twice
    sys.exit(128 + number)


def _cause(error: Exception) -> str:
    if where := users_line(error):
        return f"{where}: {_named(error)}"
    if isinstance(error, typer.TyperException):
        return error.format_message()
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error) or repr(error)
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    # The user's mistakes are those that our own `raise` statements report; a bug of ours trips up Python or NumPy.
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    if package == "puntobanco" and linecache.getline(frame.f_code.co_filename, line).lstrip().startswith("raise "):
        return str(error)
    cause = _named(error)
    if type(error).__module__ == "builtins" and isinstance(error, _SLIPS) and package not in _OUTSIDE:
        return f"a bug in puntobanco: {cause}. Please report it, with the traceback that PYTHONDEVMODE=1 shows."
    return cause


def _named(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")


def _fail(error: Exception, checkpoint: Path | None = None) -> NoReturn:
    message = re.sub(r"\s*\n\s*", " ", _cause(error))
    if notes := getattr(error, "__notes__", None):
        message = f"{message.rstrip('.')}, {', '.join(notes)}"
    if checkpoint and os.path.isfile(checkpoint) and not isinstance(error, ValueError):  # which may be its refusal
        message = f"{message.rstrip('.')}. The same command resumes from the checkpoint {str(checkpoint)!r}."
    with suppress(OSError):
        if sys.flags.dev_mode:
            traceback.print_exception(error)
        print(f"puntobanco: error: {printable(message)}", file=sys.stderr)
    _exit(2)


def _exit(status: int | None) -> NoReturn:
    """Drops what a stream will not take, or Python would try again at exit and change the status to 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
