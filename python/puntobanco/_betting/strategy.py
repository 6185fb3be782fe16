"""A user's own function as a betting system."""

import inspect
import keyword
import pickle
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.tags import Tags, as_tags
from puntobanco._run.engines import Compiled, Money
from puntobanco._support.arguments import Number, flag, items, shown, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.identity.parcel import ByValue
from puntobanco._support.money import money, plain
from puntobanco._support.text import printable

from .function import Function
from .layout import Layout
from .lineup import MOST_STAKES, Lineup
from .shoe import require_known_odds
from .stepping import Player
from .system import NativeSystem, System
from .uncompiled import Uncompiled

_MOST_MEMORY = 2**20  # bytes
_MOST_COUNTS = 32


def strategy(
    bets: Iterable[str] | Mapping[str, BetLike],
    *,
    memory: Mapping[str, Any] | None = None,
    tags: Mapping[str, Iterable[int] | Tags] | None = None,
    advantage: bool = False,
    peek: int = 0,
    chip: Number = 0.01,
    compiled: bool = True,
) -> Callable[[Callable[[Any, Any, Any], object]], System]:
    """A decorator that makes a `System` of a function `(table, stake, memory)`, which is called before every coup.

    The function bets by setting `stake.<name>`, which starts at 0. It reads these of `table`:

    - `bankroll`, and `won`, the net win on the coup before;
    - `played` and `coup`, the coups so far in this trial and in this shoe;
    - `results`, this shoe's winners; `last` and `streak`, its last winner and that run's length, ties skipped;
    - `big_eye`, `small` and `cockroach`, the winner that would make that road's next mark red, or `Winner.TIE`;
    - `unseen[rank]` and `cards`, the unseen cards of each rank and in all;
    - `running_count.<name>`, `true_count.<name>`, `advantage.<name>` and `next[i]`, as granted below.

    Args:
        bets: Names from the catalogue, or a dict from a name to any bet.
        memory: What the function keeps from coup to coup, as each trial starts: ints, floats, bools and arrays of them.
        tags: A dict from a name to the tags of a count.
        advantage: Whether to show each bet's exact expectation on the unseen cards.
        peek: How many of the next cards, up to 6, to show the ranks of.
        chip: Stakes are rounded down to whole chips.
        compiled: Whether to compile it with Numba, the extra `jit`. Uncompiled, it gives the same trials, slowly.

    Returns:
        The decorator.

    Raises:
        TypeError, ValueError: For arguments that are not as above. A function that cannot be compiled raises
            TypeError, with its line, when it is first run.

    >>> import puntobanco as pb
    >>> @pb.systems.strategy(bets=["player"])
    ... def oppose_three(table, stake, memory):
    ...     if table.last == pb.Winner.BANKER and table.streak >= 3:
    ...         stake.player = 1
    >>> oppose_three.replay("BBBBP", bankroll=10).bankroll.tolist()
    [10.0, 10.0, 10.0, 9.0, 10.0]
    """
    if callable(bets):
        raise BadTypeError('say which bets the strategy makes, as in @systems.strategy(bets=["player", "banker"])')
    if not isinstance(bets, Mapping):
        listed: Any = items("bets", bets, 'a list of names such as ["player"], or a dict from names to bets')
        bets = {bet.name if isinstance(bet, Bet) else bet: as_bet(bet) for bet in listed}
    named = {name: as_bet(bet) for name, bet in _named("bets", bets, MOST_STAKES).items()}
    if not named:
        raise BadValueError("bets must name at least one bet")
    counts = {name: as_tags(given) for name, given in _named("tags", tags, _MOST_COUNTS).items()}
    fresh = {name: _remembered(name, value) for name, value in _named("memory", memory, 1000).items()}
    if sum(value.nbytes for value in fresh.values()) > _MOST_MEMORY:
        raise BadValueError("memory is larger than the limit of 1 MiB")
    layout = Layout(tuple(named), counts, fresh, flag("advantage", advantage), whole_number("peek", peek, 0, 6))
    options = layout, tuple(named.values()), plain(money("chip", chip)), flag("compiled", compiled)
    return lambda function: Strategy(_checked(function), *options)


def _named(what: str, given: object, most: int) -> Mapping[str, Any]:
    if not isinstance(given := {} if given is None else given, Mapping):
        raise BadTypeError(f"{what} must be a dict from names to values, not {shown(given)}")
    if len(given) > most:
        raise BadValueError(f"{what} has {len(given)} entries, and the limit is {most}")
    for name in given:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name) or name.startswith("_"):
            raise BadValueError(
                f"{what} has the name {shown(name)}. Give a dict whose keys can follow a dot, as 'side' can."
            )
    return given


def _remembered(name: str, value: object) -> np.ndarray[Any, Any]:
    wanted = f"memory[{name!r}] must be a 64-bit int, a float, a bool, or an array of one of them, not {shown(value)}"
    try:
        given = np.asarray(value)
        return given.astype({"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}[given.dtype.kind], "C", "safe")
    except (ValueError, KeyError, TypeError):
        raise BadTypeError(wanted) from None


def _checked(function: Any) -> Any:
    function = getattr(function, "py_func", function)  # one that is already Numba's
    plain_function = inspect.isfunction(function) and not inspect.isgeneratorfunction(function)
    code = function.__code__ if plain_function and not inspect.iscoroutinefunction(function) else None
    if not code or not code.co_argcount - len(function.__defaults__ or ()) <= 3 <= code.co_argcount:
        raise BadTypeError(f"a strategy must be a function of (table, stake, memory), not {shown(function)}")
    return function


class Strategy(NativeSystem):
    def __init__(self, function: Any, layout: Layout, bets: tuple[Bet, ...], chip: Money, compiled: bool) -> None:
        self.__wrapped__, self.__name__, self.__doc__ = function, function.__name__, function.__doc__
        self._layout, self._bets, self._chip, self._compiled = layout, bets, chip, compiled

    def __repr__(self) -> str:
        return f"<strategy {printable(self.__name__)} on {', '.join(self._layout.bets)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """By value, since a worker cannot import what a script or a notebook defines."""
        return _rebuilt, (ByValue((self.__wrapped__, self._layout, self._bets, self._chip, self._compiled)),)

    def _join(self, lineup: Lineup) -> None:
        layout, function = self._layout, Function(self.__wrapped__, self._layout, self._compiled)
        for name, bet in zip(layout.bets, self._bets, strict=True):
            if layout.advantage and not lineup.prices.follows_ranks(bet):
                raise BadValueError(f"advantage=True follows the unseen ranks, but the bet {name!r} reads suits")
        if layout.advantage:
            require_known_odds(lineup.prices.rules)
        on, count = lineup.numbers(self._bets), lineup.counts(list(layout.counts.values()))
        lineup.peek = max(lineup.peek, layout.peek)
        lineup.add(Compiled(function, on, count, layout.packed()[0]), [on, self._chip], self._chip)

    def _player(self) -> Player:
        decide = Uncompiled(self.__wrapped__, self._layout, self._bets, self._chip)
        return Player(decide, (self._chip,) * len(self._bets), decide.told, decide.memory)


def _rebuilt(arguments: tuple[Any, ...]) -> Strategy:
    return Strategy(*arguments)


def _unpickled(arguments: bytes) -> Strategy:
    """Reads the pickles of releases up to 1.1, which name this function."""
    return _rebuilt(pickle.loads(arguments))
