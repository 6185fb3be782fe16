"""A card counter with money."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.tags import Tags, as_tags
from puntobanco._run.engines import Money, Ramp
from puntobanco._support.arguments import Number, exact_number, shown
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import money, plain
from puntobanco._support.public import public

from .lineup import Lineup
from .stepping import Player, Stepper, Wagers
from .system import NativeSystem

MOST_STEPS = 200


@dataclass(frozen=True)
class Counter(NativeSystem):
    """Bets by the true count: the running count over the decks that are unseen. It runs natively, with no Numba.

    Args:
        on: A `Bet` or its name.
        tags: Whole numbers: 10 of them, ace to ten, or 13, ace to king; or what `best_tags` returns.
        ramp: From each true count up, the stake. Below the lowest it bets nothing; `-math.inf` makes it always bet.

    Raises:
        TypeError, ValueError: If the tags or the ramp are not as above.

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
                f"ramp must be a dict from true counts to stakes, as {{4: 25}} is, not {shown(self.ramp)}"
            )
        if not 1 <= len(self.ramp) <= MOST_STEPS:
            raise BadValueError(f"ramp must have from 1 to {MOST_STEPS} steps, not {len(self.ramp)}")
        vars(self).update(tags=as_tags(self.tags), ramp=dict(self.ramp))
        self._steps()

    def __hash__(self) -> int:
        return hash((self.on, self.tags, self._steps()))

    def _steps(self) -> tuple[tuple[float, Money], ...]:
        def start(count: Number) -> float:
            if count == -math.inf:
                return -math.inf
            if abs(exact := exact_number("each true count of ramp", count)) > 10**9:
                raise BadValueError(f"each true count of ramp must be within 10**9, or -math.inf, not {shown(count)}")
            return float(exact)

        steps = self.ramp.items()
        return tuple(sorted((start(count), plain(money("each stake of ramp", stake, True))) for count, stake in steps))

    def _join(self, lineup: Lineup) -> None:
        ramp = Ramp(lineup.numbers([as_bet(self.on)])[0], lineup.counts([as_tags(self.tags)]), self._steps())
        lineup.add(ramp, ramp)

    def _player(self) -> Player:
        bet, tags, (starts, stakes) = as_bet(self.on), as_tags(self.tags), zip(*self._steps(), strict=True)

        def decide(stepper: Stepper) -> Wagers:
            stake = (0, *stakes)[bisect_right(starts, stepper.shoe.counts(tags)[1][stepper.coup])]
            return [bet if stake else None], [stake]

        return Player(decide)


public(Counter, "puntobanco.systems")
