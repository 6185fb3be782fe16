"""The classic progressions."""

import collections.abc
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, fields
from fractions import Fraction
from typing import ClassVar, Literal, TypeAlias

from puntobanco._odds.catalogue import BetLike
from puntobanco._run.engines import Money
from puntobanco._support.arguments import Number, items, one_of, shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import money, plain

from .design import On, ProgressionDesign, Step, as_on, as_patterns
from .system import ProgressionSystem, public_system

OnLike: TypeAlias = BetLike | Mapping[str, BetLike]

_LONGEST_LIST = 1000  # of a Labouchère's line, or a sequence's stakes
_MIN_FACTOR = Fraction(101, 100)
_MAX_FACTOR = 1000


class _Progression(ProgressionSystem):
    """The base of frozen dataclasses that each have the fields `on` and `unit`."""

    on: OnLike
    unit: Number
    _KIND: ClassVar[str]  # as `ProgressionDesign` has it

    def __post_init__(self) -> None:
        if isinstance(self.on, Mapping):
            object.__setattr__(self, "on", dict(self.on))  # a copy, which the caller cannot change
        self._design()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Progression) or type(other) is not type(self):
            return NotImplemented
        names = [field.name for field in fields(self)]  # type: ignore[arg-type]
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def __hash__(self) -> int:
        """A dataclass's own would fail on a dict of patterns."""
        return hash((frozenset(self.on.items()) if isinstance(self.on, dict) else self.on, self.unit))

    def _design(self) -> ProgressionDesign:
        return ProgressionDesign(self._KIND, self._states([1]))

    def _states(self, units: collections.abc.Sequence[Money], on_losses: bool = False) -> tuple[Step, ...]:
        """A state for each of these stakes. A win, or else a loss, leads to the next, and the other to the first."""
        on: On = as_patterns(self.on) if isinstance(self.on, Mapping) else as_on(self.on)
        unit = money("unit", self.unit)
        states = []
        for number, stake in enumerate(units):
            following = (number + 1) % len(units)
            if on_losses:
                states.append(Step(on, plain(stake * unit), after_loss=following))
            else:
                states.append(Step(on, plain(stake * unit), after_win=following))
        return tuple(states)


@dataclass(frozen=True, eq=False)
class _Classic(_Progression):
    on: OnLike = "player"
    unit: Number = 1


@public_system
class Flat(_Classic):
    """Flat betting: stakes one unit on every bet.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.Flat("banker", unit=5).replay("BPB", bankroll=100).bankroll.tolist()
    [104.75, 99.75, 104.5]
    """

    _KIND = "paroli"  # Stored identities have a flat bet as a Paroli with one stake.


@public_system
@dataclass(frozen=True, eq=False, repr=False)
class Martingale(_Classic):
    """The Martingale: doubles the stake after a loss, and goes back to one unit after a win.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.
        factor: The multiplier of the stake after a loss, from 1.01 to 1000. The stake is never rounded.
        steps: The number of losses in a row after which the stake goes back to one unit. By default there is no limit.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.Martingale().replay("BBBPP", bankroll=100).stakes.tolist()
    [1.0, 2.0, 4.0, 8.0, 1.0]
    >>> pb.systems.Martingale({"B": "player"}, factor=3, steps=3).replay("BBBBBB", bankroll=100).stakes.tolist()
    [0.0, 1.0, 3.0, 9.0, 1.0, 3.0]
    """

    _KIND = "martingale"
    _: KW_ONLY
    factor: Number = 2
    steps: int | None = None

    def __repr__(self) -> str:
        arguments = f"on={self.on!r}, unit={self.unit!r}"
        if self.factor != 2:
            arguments += f", factor={self.factor!r}"
        if self.steps is not None:
            arguments += f", steps={self.steps!r}"
        return f"{type(self).__qualname__}({arguments})"

    def _design(self) -> ProgressionDesign:
        factor = money("factor", self.factor)
        if not _MIN_FACTOR <= factor <= _MAX_FACTOR:
            raise BadValueError(f"factor must be from 1.01 to 1000, not {shown(self.factor)}", argument="factor")
        steps = None if self.steps is None else whole_number("steps", self.steps, 1, 10**9)
        return ProgressionDesign(self._KIND, self._states([1]), factor=plain(factor), steps=steps)


@public_system
@dataclass(frozen=True, eq=False)
class Paroli(_Classic):
    """The Paroli, or reverse Martingale: doubles the stake after a win, and goes back to one unit after a loss.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.
        wins: The number of wins in a row after which the stake goes back to one unit, from 1 to 30.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.Paroli(wins=3).replay("PPPP", bankroll=100).stakes.tolist()
    [1.0, 2.0, 4.0, 1.0]
    """

    _KIND = "paroli"
    wins: int = 3

    def _design(self) -> ProgressionDesign:
        wins = whole_number("wins", self.wins, 1, 30)
        return ProgressionDesign(self._KIND, self._states([2**doublings for doublings in range(wins)]))


@public_system
class OneThreeTwoSix(_Classic):
    """The 1-3-2-6 system: stakes those units in turn while it wins, and restarts after a loss or the fourth win.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.OneThreeTwoSix().replay("PPPPP", bankroll=100).stakes.tolist()
    [1.0, 3.0, 2.0, 6.0, 1.0]
    """

    _KIND = "one_three_two_six"

    def _design(self) -> ProgressionDesign:
        return ProgressionDesign(self._KIND, self._states([1, 3, 2, 6]))


@public_system
@dataclass(frozen=True, eq=False)
class Sequence(_Progression):
    """A progression through your own list of stakes, such as the 1-3-2-4 system.

    It moves to the next stake after a win. It goes back to the first after a loss, or at the end of the list.

    Args:
        stakes: Up to 1,000 stakes, in units.
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.
        advance: "win" for a positive progression, as above. "loss" gives a negative progression, which moves to the
            next stake after a loss and goes back to the first after a win.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.Sequence([1, 3, 2, 4], on="banker").replay("BBBPBB", bankroll=100).stakes.tolist()
    [1.0, 3.0, 2.0, 4.0, 1.0, 3.0]
    """

    _KIND = "sequence"
    stakes: collections.abc.Sequence[Number]
    on: OnLike = "player"
    unit: Number = 1
    advance: Literal["win", "loss"] = "win"

    def __post_init__(self) -> None:
        given = items("stakes", self.stakes, "a list of numbers of units", _LONGEST_LIST)
        if not given:
            raise BadValueError("stakes must have at least one number, as in [1, 3, 2, 4]", argument="stakes")
        object.__setattr__(self, "stakes", tuple(given))
        super().__post_init__()

    def _design(self) -> ProgressionDesign:
        units = [money("each of stakes", stake) for stake in self.stakes]
        on_losses = one_of("advance", self.advance, ["win", "loss"]) == "loss"
        return ProgressionDesign(self._KIND, self._states(units, on_losses))


@public_system
class DAlembert(_Classic):
    """The d'Alembert: adds a unit after a loss, and subtracts a unit after a win, down to a minimum of one.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.DAlembert().replay("BBPP", bankroll=100).stakes.tolist()
    [1.0, 2.0, 3.0, 2.0]
    """

    _KIND = "dalembert"


@public_system
class Fibonacci(_Classic):
    """The Fibonacci: stakes 1, 1, 2, 3, 5, 8 … units, moving one step forward after a loss and two back after a win.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.Fibonacci().replay("BBBBPP", bankroll=100).stakes.tolist()
    [1.0, 1.0, 2.0, 3.0, 5.0, 2.0]
    """

    _KIND = "fibonacci"


@public_system
@dataclass(frozen=True, eq=False)
class Labouchere(_Classic):
    """The Labouchère, or cancellation system: stakes the sum of the first and last numbers of a line.

    A win crosses off those two numbers, and a loss adds the stake to the end of the line. When the line is empty, the
    system starts again. The line can grow to a million entries, not counting those at the table maximum.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.
        line: The starting line: up to 1,000 whole numbers of units.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.Labouchere(line=(1, 2, 3)).replay("BPPP", bankroll=100).stakes.tolist()
    [4.0, 5.0, 5.0, 4.0]
    """

    _KIND = "labouchere"
    line: collections.abc.Sequence[int] = (1, 2, 3, 4)

    def __post_init__(self) -> None:
        given = items("line", self.line, "a list of whole numbers of units", _LONGEST_LIST)
        if not given:
            raise BadValueError("line must have at least one number, as in (1, 2, 3, 4)", argument="line")
        object.__setattr__(self, "line", tuple(whole_number("each of line", units, 1, 10**9) for units in given))
        super().__post_init__()

    def _design(self) -> ProgressionDesign:
        (state,) = self._states([1])
        return ProgressionDesign(self._KIND, (state,), line=tuple(plain(units * state.stake) for units in self.line))


@public_system
class OscarsGrind(_Classic):
    """Oscar's Grind: plays a series of bets until it is one unit ahead, and then starts a new series.

    The stake stays the same after a loss, and rises by a unit after a win. It is capped at the whole units that would
    complete the series at even money.

    Args:
        on: What to bet on: a `Bet` or its name; "follow" or "oppose", to bet with or against the last winner; or a
            dict from trigger patterns to bets, such as {"BB": "player"}. A push does not change the stake.
        unit: The base betting unit, in money.

    Raises:
        TypeError, ValueError: If an argument is invalid.

    >>> import puntobanco as pb
    >>> pb.systems.OscarsGrind().replay("BBBPPP", bankroll=100).stakes.tolist()
    [1.0, 1.0, 1.0, 1.0, 2.0, 1.0]
    """

    _KIND = "oscars_grind"
