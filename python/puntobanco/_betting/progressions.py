"""The systems that run natively."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike
from puntobanco._run.engines import Money
from puntobanco._support.arguments import Number, items, one_of, shown, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import money

from .design import Built, as_on
from .system import BuiltSystem

_MOST_STATES = 10_000


@dataclass(frozen=True)
class _Progression(BuiltSystem):
    on: BetLike = "player"
    unit: Number = 1
    _NAME: ClassVar[str]  # as the engines know it

    def __post_init__(self) -> None:
        self._built()

    def _rungs(self) -> Sequence[int]:
        """A ladder's units: up a rung after a win, and back to the bottom after a loss or from the top."""
        return [1]

    def _built(self) -> Built:
        on, unit, rungs = as_on(self.on), money("unit", self.unit), self._rungs()
        states = [(on, rung * unit, (i + 1) % len(rungs), 0) for i, rung in enumerate(rungs)]
        line = self.line if isinstance(self, Labouchere) else ()
        return Built.of(self._NAME, states, [units * unit for units in line])


class Flat(_Progression):
    """One unit every time.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.Flat("banker", unit=5).replay("BPB", bankroll=100).bankroll.tolist()
    [104.75, 99.75, 104.5]
    """

    _NAME = "paroli"  # of one rung


class Martingale(_Progression):
    """Doubles after a loss, and goes back to one unit after a win.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.Martingale().replay("BBBPP", bankroll=100).stakes.tolist()
    [1.0, 2.0, 4.0, 8.0, 1.0]
    """

    _NAME = "martingale"


@dataclass(frozen=True)
class Paroli(_Progression):
    """Doubles after a win. Goes back to one unit after a loss, or after `wins` of them in a row: from 1 to 30.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.Paroli(wins=3).replay("PPPP", bankroll=100).stakes.tolist()
    [1.0, 2.0, 4.0, 1.0]
    """

    _NAME = "paroli"
    wins: int = 3

    def _rungs(self) -> Sequence[int]:
        return [2**rung for rung in range(whole_number("wins", self.wins, 1, 30))]


class OneThreeTwoSix(_Progression):
    """Stakes 1, 3, 2 and 6 units for as long as it wins. Starts again after a loss or the fourth win.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.OneThreeTwoSix().replay("PPPPP", bankroll=100).stakes.tolist()
    [1.0, 3.0, 2.0, 6.0, 1.0]
    """

    _NAME = "one_three_two_six"

    def _rungs(self) -> Sequence[int]:
        return [1, 3, 2, 6]


class DAlembert(_Progression):
    """One unit more after a loss and one less after a win, but never less than one.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.DAlembert().replay("BBPP", bankroll=100).stakes.tolist()
    [1.0, 2.0, 3.0, 2.0]
    """

    _NAME = "dalembert"


class Fibonacci(_Progression):
    """Along 1, 1, 2, 3, 5, 8 …: one step on after a loss, and two back after a win.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.Fibonacci().replay("BBBBPP", bankroll=100).stakes.tolist()
    [1.0, 1.0, 2.0, 3.0, 5.0, 2.0]
    """

    _NAME = "fibonacci"


@dataclass(frozen=True)
class Labouchere(_Progression):
    """Stakes the two ends of `line`, which is whole numbers of units. A win crosses them off; a loss appends the stake.

    When the line is used up it starts again. It may hold a million stakes, besides any number at the table's most.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.Labouchere(line=(1, 2, 3)).replay("BPPP", bankroll=100).stakes.tolist()
    [4.0, 5.0, 5.0, 4.0]
    """

    _NAME = "labouchere"
    line: Sequence[int] = (1, 2, 3, 4)

    def __post_init__(self) -> None:
        given = items("line", self.line, "a list of whole numbers of units", 1000)
        if not given:
            raise BadValueError("line must have at least one number, as (1, 2, 3, 4) has")
        vars(self)["line"] = tuple(whole_number("each of line", units, 1, 10**9) for units in given)
        super().__post_init__()


class OscarsGrind(_Progression):
    """Plays series for a unit of profit. One unit more after a win, but no more than would end the series at evens.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner. A push leaves the stake as it was.
        unit: What one unit is in money.

    Raises:
        TypeError, ValueError: For a wrong argument.

    >>> import puntobanco as pb
    >>> pb.systems.OscarsGrind().replay("BBBPPP", bankroll=100).stakes.tolist()
    [1.0, 1.0, 1.0, 1.0, 2.0, 1.0]
    """

    _NAME = "oscars_grind"


@dataclass(frozen=True)
class State:
    """A state of a `Machine`.

    Args:
        on: A `Bet` or its name; or "follow" or "oppose", for the last winner.
        stake: 0 bets nothing, and moves on as the bet would have gone.
        win, lose: The names of the states that follow. A push stays in this one.

    Raises:
        TypeError, ValueError: If `on` is no bet, or the stake is negative.

    >>> import puntobanco as pb
    >>> pb.systems.State("banker", 1, win="two", lose="one").win
    'two'
    """

    on: BetLike
    stake: Number
    win: str
    lose: str

    def __post_init__(self) -> None:
        self._wager()

    def _wager(self) -> tuple[Bet | str, Money]:
        return as_on(self.on), money("stake", self.stake, allow_zero=True)


@dataclass(frozen=True, eq=False)
class Machine(BuiltSystem):
    """A system as a table of named states, which runs natively.

    Args:
        states: A dict from each name to its `State`, with up to 10,000 entries. It starts in the first.

    Raises:
        TypeError, ValueError: If it is not such a dict, or a state leads to a name that it lacks.

    >>> from puntobanco.systems import Machine, State
    >>> machine = Machine({"one": State("banker", 1, "two", "one"), "two": State("banker", 3, "one", "one")})
    >>> machine.replay("BBBP", bankroll=10).stakes.tolist()
    [1.0, 3.0, 1.0, 3.0]
    """

    states: Mapping[str, State]

    def __post_init__(self) -> None:
        if not isinstance(self.states, Mapping) or not all(
            isinstance(name, str) and isinstance(state, State) for name, state in self.states.items()
        ):
            raise BadTypeError(f"states must be a dict from names to State, not {shown(self.states)}")
        if not 1 <= len(self.states) <= _MOST_STATES:
            raise BadValueError(f"states must have from 1 to {_MOST_STATES} entries, not {len(self.states)}")
        vars(self)["states"] = dict(self.states)
        self._built()

    def __eq__(self, other: object) -> bool:
        """The order counts, since the first state is the start."""
        if not isinstance(other, Machine) or type(other) is not type(self):
            return NotImplemented
        return list(self.states.items()) == list(other.states.items())

    def __hash__(self) -> int:
        return hash(tuple(self.states.items()))

    def _built(self) -> Built:
        numbers = {name: number for number, name in enumerate(self.states)}

        def number(name: str, move: str) -> int:
            following = getattr(self.states[name], move)
            known = isinstance(following, str) and following in numbers
            return numbers[following if known else one_of(f"{move} of state {name!r}", following, numbers)]

        states = [(*state._wager(), number(name, "win"), number(name, "lose")) for name, state in self.states.items()]
        return Built.of("machine", states)
