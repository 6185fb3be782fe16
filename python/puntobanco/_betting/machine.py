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

_MAX_STATES = 10_000


@public_system
@dataclass(frozen=True)
class State:
    """A state of a `Machine`.

    Args:
        on: What to bet on: a `Bet` or its name, or "follow" or "oppose" to bet with or against the last winner.
        stake: The amount to bet. A stake of 0 is a virtual bet, whose result only picks the next state.
        win, lose: The name of the next state after a win, and after a loss. A push stays in this state.

    Raises:
        TypeError, ValueError: If `on` is not a bet, or the stake is negative.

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
    """A betting system written as a state machine. It runs at the engine's full speed without Numba.

    Args:
        states: A dict from the name of each state to its `State`, with up to 10,000 entries. Play starts in the first.

    Raises:
        TypeError, ValueError: If `states` is not such a dict, or a state leads to a name that is not in it.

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
        if not 1 <= len(self.states) <= _MAX_STATES:
            raise BadValueError(
                f"states must have from 1 to {_MAX_STATES} entries, not {len(self.states)}", argument="states"
            )
        object.__setattr__(self, "states", dict(self.states))  # a copy, which the caller cannot change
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
