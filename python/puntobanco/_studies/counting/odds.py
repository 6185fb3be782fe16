"""What a counting study knows of its bet apart from the run. A study is data, so it does not hold the bet itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from puntobanco._game.rules import each_shoe_is_uniform
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.payoff import EngineForm

from .trigger import choose_trigger

# No tilt can move the mean all the way to the least or the greatest payout, so it stops at this share of the way.
_NEARLY_ALL = 1 - 1e-9
_MAX_REMEMBERED = 256

# The bets that this process counted last, by fingerprint and oldest first. `ramp` needs a bet to make its Counter.
_counted: dict[str, Bet] = {}


@dataclass(frozen=True)
class BetOdds:
    payouts: Distribution  # of one unit off the top, in floats
    # It gives the best trigger, or None if there is none. Choosing takes a while, so it waits until it is wanted.
    find_trigger: Callable[[], int | None]

    @classmethod
    def of(cls, payoff: EngineForm, tags: tuple[int, ...]) -> "BetOdds":
        payouts = Distribution(payoff.off_the_top.amounts, payoff.off_the_top.chances)
        if each_shoe_is_uniform(payoff.rules):
            return cls(payouts, partial(choose_trigger, payoff, tags))
        return cls(payouts, lambda: None)


def remember(fingerprint: str, bet: Bet) -> None:
    _counted.pop(fingerprint, None)  # so that it moves to the end
    _counted[fingerprint] = bet
    for oldest in list(_counted)[:-_MAX_REMEMBERED]:
        _counted.pop(oldest, None)  # Another thread may have removed it already.


def possible_bets(name: str, fingerprint: str | None) -> list[Bet]:
    """The bets that a study may be of: the catalogue's of that name, and the one that was counted in this process."""
    candidates = [CATALOGUE.get(name), _counted.get(fingerprint or "")]
    return [bet for bet in candidates if bet is not None]


def at_advantage(payouts: Distribution, advantage: float) -> Distribution:
    """The law of a payout where the count has moved its mean to `advantage`, or as near as the payouts allow.

    The chances are tilted exponentially, which is exact for a bet with two payouts.
    """
    if not payouts.variance:
        return payouts
    mean = payouts.mean
    least = mean + _NEARLY_ALL * (payouts.amounts[0] - mean)
    most = mean + _NEARLY_ALL * (payouts.amounts[-1] - mean)
    return payouts.with_mean(float(np.clip(advantage, least, most)))
