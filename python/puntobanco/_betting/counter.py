"""A card counter with money."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.tags import Tags, as_tags
from puntobanco._run.engines import Money
from puntobanco._support.arguments import Number, exact_number, shown
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import money, plain

from .design import CounterDesign
from .system import NativeSystem, public_system

MAX_STEPS = 200


@public_system
@dataclass(frozen=True)
class Counter(NativeSystem):
    """A card counter, who sizes each bet by the true count: the running count divided by the unseen decks.

    It runs at the engine's full speed without Numba.

    Args:
        on: The bet to make: a `Bet` or its name.
        tags: The count value of each rank, as whole numbers: 10 for ace to ten, or 13 for ace to king. The result of
            `best_tags` is accepted too.
        ramp: The bet spread, as a dict from a true count to the stake at that count and above. There is no bet below
            the lowest count. To bet on every coup, include the count `-math.inf`.

    Raises:
        TypeError, ValueError: If the bet, the tags or the ramp is invalid.

    >>> import puntobanco as pb
    >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 25, 7: 100})
    >>> sorted(set(counter.replay(pb.deal(1, seed=1), bankroll=10_000).stakes.tolist()))
    [0.0, 25.0, 100.0]
    """

    on: BetLike
    tags: Iterable[int] | Tags
    ramp: Mapping[Number, Number]

    def __post_init__(self) -> None:
        as_bet(self.on, "on")
        if not isinstance(self.ramp, Mapping):
            raise BadTypeError(
                f"ramp must be a dict from true counts to stakes, such as {{4: 25}}, not {shown(self.ramp)}",
                argument="ramp",
            )
        if not 1 <= len(self.ramp) <= MAX_STEPS:
            raise BadValueError(f"ramp must have from 1 to {MAX_STEPS} steps, not {len(self.ramp)}", argument="ramp")
        object.__setattr__(self, "tags", as_tags(self.tags))
        object.__setattr__(self, "ramp", dict(self.ramp))  # a copy, which the caller cannot change
        self._design()

    def __hash__(self) -> int:
        return hash((self.on, self.tags, self._design().ramp))

    def _design(self) -> CounterDesign:
        ramp = sorted((_as_true_count(count), _as_stake(stake)) for count, stake in self.ramp.items())
        return CounterDesign(as_bet(self.on), as_tags(self.tags), tuple(ramp))


def _as_true_count(count: Number) -> float:
    if count == -math.inf:
        return -math.inf
    exact = exact_number("each true count of ramp", count)
    if abs(exact) > 10**9:
        raise BadValueError(
            f"each true count of ramp must be from -10**9 to 10**9, or -math.inf, not {shown(count)}", argument="ramp"
        )
    return float(exact)


def _as_stake(stake: Number) -> Money:
    return plain(money("each stake of ramp", stake, allow_zero=True))
