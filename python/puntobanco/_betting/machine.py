"""A system as a table of states."""

from collections.abc import Mapping
from dataclasses import dataclass

from puntobanco._odds.catalogue import BetLike
from puntobanco._run.engines import Money
from puntobanco._support.arguments import Number, one_of, shown
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import money, plain

from .design import ProgressionDesign, Step, as_on
from .system import ProgressionSystem, public_system

_MOST_STATES = 10_000


@public_system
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
        as_on(self.on)
        _stake_of(self)


def _stake_of(state: State) -> Money:
    return plain(money("stake", state.stake, allow_zero=True))


@public_system
@dataclass(frozen=True, eq=False)
class Machine(ProgressionSystem):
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
            raise BadTypeError(
                f"states must be a dict from names to State, not {shown(self.states)}", argument="states"
            )
        if not 1 <= len(self.states) <= _MOST_STATES:
            raise BadValueError(
                f"states must have from 1 to {_MOST_STATES} entries, not {len(self.states)}", argument="states"
            )
        object.__setattr__(self, "states", dict(self.states))  # a copy, which its giver cannot change
        self._design()

    def __eq__(self, other: object) -> bool:
        """The order counts, since the first state is the start."""
        if not isinstance(other, Machine) or type(other) is not type(self):
            return NotImplemented
        return list(self.states.items()) == list(other.states.items())

    def __hash__(self) -> int:
        return hash(tuple(self.states.items()))

    def _design(self) -> ProgressionDesign:
        numbers = {name: number for number, name in enumerate(self.states)}

        def number_of(following: object, role: str) -> int:
            if isinstance(following, str) and following in numbers:  # which is far quicker than `one_of`
                return numbers[following]
            return numbers[one_of(role, following, numbers)]

        steps = []
        for name, state in self.states.items():
            after_win = number_of(state.win, f"win of state {name!r}")
            after_loss = number_of(state.lose, f"lose of state {name!r}")
            steps.append(Step(as_on(state.on), _stake_of(state), after_win, after_loss))
        return ProgressionDesign("machine", tuple(steps))
