"""A user's own function as a betting system."""

import inspect
import keyword
import pickle
from collections.abc import Callable, Iterable, Mapping
from types import FunctionType
from typing import Any

import numpy as np

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.tags import Tags, as_tags
from puntobanco._run.engines import Money
from puntobanco._support.arguments import Number, flag, items, shown, whole_number
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.identity.parcel import ByValue
from puntobanco._support.money import money, plain
from puntobanco._support.text import printable

from .design import MAX_STAKES, StrategyDesign
from .function import Function
from .layout import Layout
from .parameters import Parameter, checked_parameters, with_defaults
from .system import NativeSystem, System

_MAX_BYTES_OF_MEMORY = 2**20
_MAX_NAMES_IN_MEMORY = 1000
_MAX_COUNTS = 32
_MAX_PEEKED = 6

# What memory holds each of NumPy's kinds of number as.
_MEMORY_TYPES: dict[str, type] = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}


def strategy(
    bets: Iterable[str] | Mapping[str, BetLike],
    *,
    memory: Mapping[str, Any] | None = None,
    tags: Mapping[str, Iterable[int] | Tags] | None = None,
    advantage: bool = False,
    peek: int = 0,
    chip: Number = 0.01,
    compiled: bool = True,
) -> Callable[[Callable[..., object]], "Strategy"]:
    """A decorator that turns a function `(table, stake, memory)` into a betting `System`.

    The function is called before every coup. It bets by setting `stake.<name>`, which starts each coup at 0.
    `stake.leave()` ends the trial before the coup is dealt.

    The function's keyword-only numbers are the strategy's parameters. A call such as `chase(run=4)` returns the same
    strategy with other values, and does not compile it again.

    `table` has these attributes:

    - `bankroll`: the current bankroll.
    - `won`: the strategy's net win on the previous coup.
    - `played`, `coup`: the number of coups so far in this trial, and in this shoe.
    - `results`: the winners of this shoe so far. They are numbers, so compare them with `Winner`, and not with "B".
    - `last`, `streak`: the last winner in this shoe, and the length of its streak. Ties are skipped.
    - `ends_with("BBP")`: whether the results of this shoe end with that pattern. Ties are skipped.
    - `previous`: the previous coup's `player_total`, `banker_total`, `natural`, `player_pair`, `banker_pair`,
      `player_drew` and `banker_drew`.
    - `big_eye`, `small`, `cockroach`: the winner that would make the next mark on that derived road red, or
      `Winner.TIE` if there would be no mark.
    - `unseen[rank]`, `cards`: the number of unseen cards of one rank, and of all ranks.
    - `running_count.<name>`, `true_count.<name>`: a card count. These need `tags`.
    - `advantage.<name>`: a bet's exact expected value per unit, given the unseen cards. This needs `advantage`.
    - `next[i]`: the rank of a card that is about to be dealt. This needs `peek`.

    Args:
        bets: The bets that the strategy may make: names from the catalogue, or a dict from a name to any bet.
        memory: A dict of the variables that last from coup to coup, with their values at the start of each trial.
            They may be ints, floats, bools and arrays of those.
        tags: A dict from the name of a card count to its tags (the count value of each rank).
        advantage: Whether to provide `table.advantage`.
        peek: How many of the next cards `table.next` shows, up to 6.
        chip: The smallest chip. Stakes are rounded down to a multiple of it.
        compiled: Whether to compile the function with Numba, which the extra `jit` installs. An uncompiled strategy
            gives the same results, hundreds of times more slowly.

    Returns:
        The decorator.

    Raises:
        TypeError, ValueError: If an argument is invalid. A function that cannot be compiled raises TypeError when it
            is first run, and the message quotes the line at fault.

    >>> import puntobanco as pb
    >>> @pb.systems.strategy(bets=["player"])
    ... def oppose(table, stake, memory, *, run=3):
    ...     if table.last == pb.Winner.BANKER and table.streak >= run:
    ...         stake.player = 1
    >>> oppose.replay("BBBBP", bankroll=10).bankroll.tolist()
    [10.0, 10.0, 10.0, 9.0, 10.0]
    >>> oppose(run=4).replay("BBBBP", bankroll=10).bankroll.tolist()
    [10.0, 10.0, 10.0, 10.0, 11.0]
    """
    named_bets = _checked_bets(bets)
    layout = Layout(
        bets=tuple(named_bets),
        counts={name: as_tags(given) for name, given in _by_name("tags", tags, _MAX_COUNTS).items()},
        memory=_checked_memory(memory),
        advantage=flag("advantage", advantage),
        peek=whole_number("peek", peek, 0, _MAX_PEEKED),
    )
    exact_chip = plain(money("chip", chip))
    compiled = flag("compiled", compiled)

    def decorate(function: Callable[..., object]) -> Strategy:
        return Strategy(_checked_function(function), layout, tuple(named_bets.values()), exact_chip, compiled)

    return decorate


def _checked_bets(bets: Any) -> dict[str, Bet]:
    if callable(bets):
        raise BadTypeError(
            'say which bets the strategy makes, as in @systems.strategy(bets=["player", "banker"])', argument="bets"
        )
    if not isinstance(bets, Mapping):
        listed: Any = items("bets", bets, 'a list of names such as ["player"], or a dict from names to bets')
        bets = {bet.name if isinstance(bet, Bet) else bet: as_bet(bet) for bet in listed}
    if not bets:
        raise BadValueError("bets must name at least one bet", argument="bets")
    return {name: as_bet(bet) for name, bet in _by_name("bets", bets, MAX_STAKES).items()}


def _by_name(argument: str, given: object, maximum: int) -> Mapping[str, Any]:
    """Checks a dict whose keys will be attributes. None stands for an empty one."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise BadTypeError(f"{argument} must be a dict from names to values, not {shown(given)}", argument=argument)
    if len(given) > maximum:
        raise BadValueError(f"{argument} has {len(given)} entries, and the maximum is {maximum}", argument=argument)
    for name in given:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name) or name.startswith("_"):
            raise BadValueError(
                f"{argument} has the name {shown(name)}",
                argument=argument,
                remedy="Give a dict whose keys are Python identifiers, such as 'side', with no leading underscore.",
            )
    return given


def _checked_memory(memory: object) -> dict[str, Array]:
    given = _by_name("memory", memory, _MAX_NAMES_IN_MEMORY)
    arrays = {name: _as_remembered(name, value) for name, value in given.items()}
    if sum(array.nbytes for array in arrays.values()) > _MAX_BYTES_OF_MEMORY:
        raise BadValueError("memory is larger than the maximum of 1 MiB", argument="memory")
    return arrays


def _as_remembered(name: str, value: object) -> Array:
    try:
        given = np.asarray(value)
        return given.astype(_MEMORY_TYPES[given.dtype.kind], order="C", casting="safe")
    except (ValueError, KeyError, TypeError):
        raise BadTypeError(
            f"memory[{name!r}] must be a 64-bit int, a float, a bool, or an array of one of them, not {shown(value)}",
            argument="memory",
        ) from None


def _checked_function(given: object) -> FunctionType:
    function = getattr(given, "py_func", given)  # Numba's own decorator may have wrapped it already
    if not isinstance(function, FunctionType) or not _can_decide(function):
        raise BadTypeError(f"a strategy must be a function of (table, stake, memory), not {shown(function)}")
    return function


def _can_decide(function: FunctionType) -> bool:
    """Whether a call with three arguments runs its body."""
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        return False
    accepted = function.__code__.co_argcount
    required = accepted - len(function.__defaults__ or ())
    return required <= 3 <= accepted


class Strategy(NativeSystem):
    """A betting system that the decorator `strategy` made from a function."""

    def __init__(
        self,
        function: FunctionType,
        layout: Layout,
        bets: tuple[Bet, ...],
        chip: Money,
        compiled: bool,
        given: Mapping[str, Parameter] | None = None,
    ) -> None:
        """`given` has the parameters that were set by calling the strategy. The others keep their defaults."""
        self.__wrapped__ = function
        self.__name__ = _name_with(function, given or {})
        self.__doc__ = function.__doc__
        self._layout = layout
        self._bets = bets
        self._chip = chip
        self._compiled = compiled
        self._given = dict(given or {})

    def __call__(self, /, *unnamed: object, **parameters: Parameter) -> "Strategy":
        """Returns the same strategy, with new values for some of its parameters."""
        if unnamed:
            raise BadTypeError(
                f"{printable(self.__name__)} is a strategy, and a call only sets its parameters, by name",
                remedy="To play it, pass it to backtest or call its replay method.",
            )
        given = checked_parameters(self.__wrapped__, self._given | parameters)
        return Strategy(self.__wrapped__, self._layout, self._bets, self._chip, self._compiled, given)

    def __repr__(self) -> str:
        return f"<strategy {printable(self.__name__)} on {', '.join(self._layout.bets)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled by value, since a worker cannot import what a script or a notebook defines."""
        arguments = self.__wrapped__, self._layout, self._bets, self._chip, self._compiled, self._given
        return _rebuilt, (ByValue(arguments),)

    def _design(self) -> StrategyDesign:
        function = Function(self.__wrapped__, self._layout, parameters_of(self), self._compiled)
        return StrategyDesign(function=function, layout=self._layout, bets=self._bets, chip=self._chip)


def parameters_of(system: System) -> dict[str, Parameter]:
    """The value of each parameter of a strategy. Other systems have none."""
    return with_defaults(system.__wrapped__, system._given) if isinstance(system, Strategy) else {}


def _name_with(function: FunctionType, given: Mapping[str, Parameter]) -> str:
    if not given:
        return function.__name__
    settings = ", ".join(f"{name}={value}" for name, value in given.items())
    return f"{function.__name__}({settings})"


def _rebuilt(arguments: tuple[Any, ...]) -> Strategy:
    return Strategy(*arguments)


def _unpickled(arguments: bytes) -> Strategy:
    """Reads the pickles of releases up to 1.1, which name this function."""
    return _rebuilt(pickle.loads(arguments))
