"""Options that several commands share, each declared once in a group; and `file.py:name`, from a user's own Python."""

import dataclasses
import functools
import inspect
import logging
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, ParamSpec, TypeVar

import typer
from typer import Argument, Option

from puntobanco._game.rules import Rules, as_rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import MAKERS, as_bet
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.extras import require

_P = ParamSpec("_P")
_T = TypeVar("_T")
_MODULE = "__puntobanco_file__"


def could_be_thousands(text: str) -> bool:
    """1.000 is a thousand in Spanish, and 1,000 is one in English."""
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text.strip()))


def number(text: str) -> int | float:
    """Such as 7, 0.05, 1e7 or 10_000. Whether it is in range is for the function that takes it to say."""
    if could_be_thousands(text):
        raise typer.BadParameter(
            f"{text!r} could be thousands or a decimal. Write {re.sub('[.,]', '', text)}, or {text.replace(',', '.')}0."
        )
    try:
        value = Decimal(text)
    except InvalidOperation:
        raise typer.BadParameter(f"{text!r} is not a number. Write it as 1000000 or 1e6.") from None
    if value.is_snan():
        raise typer.BadParameter(f"{text!r} is not a number")
    return int(value) if value.is_finite() and value.adjusted() < 100 and value == int(value) else float(value)


def numbers(text: str) -> list[int | float]:
    return [number(part) for part in re.findall(r"[^\s,\[\]]+", text.replace("−", "-"))]


BET_FORMS = "a name such as dragon7, one with a paytable such as lucky6:12,23, or file.py:name"


def bet_of(text: str) -> Bet:
    if own := load(text, Bet, "a Bet"):
        return as_bet(own)
    name, colon, paytable = text.partition(":")
    bet = as_bet(name)
    if re.search(r"\d,0\d", paytable):
        raise BadValueError(f"the paytable in {text!r} has commas only between its odds: write 1000, and 0.5")
    return MAKERS[bet.name](numbers(paytable)) if colon else bet


def short_name(text: str) -> str:
    """Of a bet as the command takes it: without its file or its paytable."""
    return named[1] if (named := reference(text)) else as_bet(text.partition(":")[0]).name


def _span(text: str) -> int | float | tuple[int | float, ...]:
    """One number, or two written as 7-14, 7,14 or 7..14."""
    ends = tuple(map(number, re.split(r"(?<=\d)\s*(?:-|,|:|\.\.|\s)\s*(?=\d)", text.strip("() "))))
    return ends if len(ends) > 1 else ends[0]


def warn_ignored(reason: str, **options: object) -> None:
    """Warns of each of these options that was given. It is only for options that could not change the answer."""
    for name, value in options.items():
        if value is not None:
            option = "rules" if name == "preset" else name.replace("_", "-")
            warnings.warn(f"--{option} is ignored, since {reason}", stacklevel=2)


def numeric(help: str, *names: str) -> Any:
    return Option(*names, parser=lambda value: number(str(value)), metavar="NUMBER", help=help)


OneBet = Annotated[str, Argument(help=f"The bet: {BET_FORMS}.")]
Shoes = Annotated[Any, numeric("How many shoes, such as 1e7.")]
Seed = Annotated[Any, numeric("The seed that repeats a run. A fresh one by default.")]
Limits = Annotated[Any, Option(parser=_span, metavar="LEAST-MOST", help="The table's limits, such as 1-500.")]
Checkpoint = Annotated[Path | None, Option(help="Save progress in this file, and resume from it.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
Progress = Annotated[
    bool | None, Option("--progress/--no-progress", help="By default a bar shows on long runs in a terminal.")
]


class Group:
    """A dataclass whose fields are options."""

    def warn_ignored(self, reason: str, *names: str) -> None:
        """Warns of each of the named options that was given."""
        warn_ignored(reason, **{name: getattr(self, name) for name in names})

    def warn_ignored_except(self, reason: str, *used: str) -> None:
        """Warns of each option that was given, other than those that the command uses."""
        self.warn_ignored(reason, *(name for name in vars(self) if name not in used))


@dataclass
class RuleOptions(Group):
    preset: Annotated[
        str | None, Option("--rules", help="spain (the default), las_vegas, macau, online or file.py:name.")
    ] = None
    decks: Annotated[Any, numeric("1 to 12.")] = None
    cut_card: Annotated[
        Any, Option(parser=_span, metavar="CARDS", help="Cards behind the cut card; 12-20 for a random cut.")
    ] = None
    last_coup: Annotated[str | None, Option(help="finish, stop, one_more or always_one_more.")] = None
    burn: Annotated[
        Any,
        Option(
            parser=lambda text: text if text[:1].isalpha() else number(text),
            metavar="CARDS",
            help="first_card, or a number.",
        ),
    ] = None
    deal: Annotated[str | None, Option(help="pairs or alternate.")] = None
    max_coups: Annotated[Any, numeric("Reshuffle after this many coups.")] = None
    variant: Annotated[str | None, Option(help="standard, ez or half_on_six.")] = None
    commission: Annotated[Any, numeric("On the banker's winnings, such as 0.05.")] = None
    tie_pays: Annotated[Any, numeric("Odds to 1 on the tie.")] = None

    def rules(self, otherwise: Rules | None = None) -> Rules:
        changes = {name: value for name, value in vars(self).items() if value is not None}
        own = self.preset and load(self.preset, Rules, "a Rules")
        preset = changes.pop("preset", otherwise)
        rules = dataclasses.replace(as_rules(own or preset), **changes)
        if rules.variant != "standard":
            warn_ignored(f"the variant {rules.variant} has none", commission=self.commission or None)
        return rules

    def warn_if_dealt(self, *names: str) -> None:
        """Warns of each of these options that was given to a command that deals no shoe."""
        self.warn_ignored("it does not change the exact odds of a coup", *names)


@dataclass
class SeedOptions(Group):
    seed: Seed = None
    first_shoe: Annotated[Any, numeric("The number of the first shoe.")] = 0


@dataclass
class RunOptions(SeedOptions):
    threads: Annotated[Any, numeric("By default, every CPU that the process may use.")] = None
    engine: Annotated[
        str, Option(help="auto, avx512, avx2, sse4, neon, scalar or reference; for simulate, also cuda.")
    ] = "auto"
    progress: Progress = None
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")] = (
        None
    )

    def call(self, function: Callable[_P, _T], /, *given: _P.args, **keywords: _P.kwargs) -> _T:
        """One of the library's functions, with these options too, and connected to any cluster while it runs."""
        keywords.update({name: value for name, value in vars(self).items() if name != "scheduler"})
        if self.scheduler is None:
            return function(*given, **keywords)
        distributed = require("distributed", "dask", "--scheduler")
        if not sys.flags.dev_mode:
            logging.disable()  # Dask also logs what it raises, with tracebacks
        # A Client that is given an unknown scheme raises this too, but then hangs at exit.
        distributed.comm.registry.get_backend(distributed.comm.parse_address(self.scheduler)[0])
        with distributed.Client(self.scheduler, timeout=10, set_as_default=False) as client:
            keywords["executor"] = client.get_executor()
            return function(*given, **keywords)


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Shows Typer each group's fields in place of the group, and hands the command the group."""
    parameters, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Group):
            groups[name] = parameter.annotation
        else:
            parameters.append(parameter)
    parameters += [field for group in groups.values() for field in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def flattened(**given: Any) -> Any:
        made = {
            name: group(**{field: given.pop(field) for field in inspect.signature(group).parameters})
            for name, group in groups.items()
        }
        return command(**given, **made)

    vars(flattened)["__signature__"] = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened


def reference(text: str) -> tuple[str, str] | None:
    """The file and the name, if that is what the text is. The name is blank if it was left out."""
    found = re.fullmatch(r"(.+\.py)(?::([^\\/]*))?", text, re.IGNORECASE)
    return (found[1], found[2] or "") if found else None


def load(text: str, kind: type, wanted: str) -> Any:
    """What `file.py:name` names, or None if the text is of another form.

    It must be a `kind`, which `wanted` says in words; or a subclass of it, which is called with no arguments.
    """
    if not (named := reference(text)):
        return None
    file, name = named
    defined = _run(Path(file).resolve())

    def is_class(value: object) -> bool:
        return isinstance(value, type) and issubclass(value, kind) and value.__module__.split(".")[0] != "puntobanco"

    if name not in defined:
        fitting = [key for key, value in defined.items() if isinstance(value, kind) or is_class(value)]
        fault = f"{file} defines no {shown(name)}" if name else f"write {file}:NAME, to say which to take"
        raise BadValueError(f"{fault}. What it has that is {wanted}: {', '.join(fitting) or 'nothing'}")
    if is_class(value := defined[name]):
        try:
            return value()
        except TypeError as error:
            raise BadTypeError(f"{text} cannot be made with no arguments ({error}). Name an instance of it.") from None
    if not isinstance(value, kind):
        raise BadTypeError(f"{text} must be {wanted}, not {shown(value)}")
    return value


@cache
def _run(path: Path) -> dict[str, Any]:
    """Dataclasses need the module to be imported while it runs. After that it is not, so that cloudpickle sends its
    functions and classes whole to a cluster's workers, which do not have the file."""
    source, module = path.read_bytes(), ModuleType(_MODULE)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))  # for the modules beside it
    sys.modules[_MODULE] = module
    try:
        with redirect_stdout(sys.stderr):  # which keeps --json readable
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        where = Path(error.filename or path).name + (f", line {error.lineno}" if error.lineno else "")
        raise BadValueError(f"{where}: {type(error).__name__}: {error.msg}") from None
    except SystemExit as error:
        if isinstance(error.code, int) and error.code > 128:  # a signal's
            raise
        raise BadValueError(f'{path.name} exits as it is loaded. Put that under if __name__ == "__main__".') from None
    finally:
        del sys.modules[_MODULE]
    return vars(module)


def users_line(error: BaseException) -> str | None:
    """The last line of a user's file that an error came through."""
    lines = [
        f"{Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == _MODULE
    ]
    return lines[-1] if lines else None
