"""What a counting study knows of its bet apart from the run. A study is data, so it does not hold the bet itself."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.rules import Rules, each_shoe_is_uniform
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._support.arguments import whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.stored_json import columns, field

from .trigger import choose_trigger

_NEARLY = 1 - 1e-9
_MOST_REMEMBERED = 256
_counted: dict[str, Bet] = {}  # the latest bets, by fingerprint


class BetOdds(NamedTuple):
    payouts: Distribution  # of one unit off the top, in floats
    trigger: Callable[[], int | None]  # the best, or None if there is none. It is a call, since choosing takes a while

    @classmethod
    def of(cls, payoff: Payoff, tags: tuple[int, ...]) -> "BetOdds":
        payouts = Distribution(payoff.off_the_top.amounts, payoff.off_the_top.chances)
        if each_shoe_is_uniform(payoff.rules):
            return cls(payouts, partial(choose_trigger, payoff, tags))
        return cls(payouts, lambda: None)

    def fields(self) -> dict[str, Any]:
        table = {"amount": self.payouts.amounts, "chance": np.array(list(self.payouts.ways.values()))}
        return {"payouts": table, "best_trigger": self.trigger()}

    @classmethod
    def read(cls, document: dict[str, Any]) -> "BetOdds":
        """Undoes `fields`."""
        amounts, chances = columns(document, "payouts", {"amount": "float64", "chance": "float64"})
        if not (np.isfinite(amounts).all() and (chances > 0).all() and math.isclose(chances.sum(), 1)):
            raise BadValueError("its payouts are not amounts with chances that add up to 1")
        trigger = None
        if document.get("best_trigger") is not None:
            trigger = whole_number("its best_trigger", field(document, "best_trigger", int), -(2**30), 2**30)
        return cls(Distribution(amounts, chances), lambda: trigger)


def remember(fingerprint: str, bet: Bet) -> None:
    _counted.pop(fingerprint, None)
    _counted[fingerprint] = bet
    for stale in list(_counted)[:-_MOST_REMEMBERED]:
        _counted.pop(stale, None)


def bet_known_as(question: dict[str, Any], rules: Rules) -> Bet | None:
    """The bet of a study, if it is in the catalogue or was counted in this process."""
    fingerprint = question["payoff"]
    for bet in CATALOGUE.get(question["bet"]), _counted.get(fingerprint):
        if bet is None:
            continue
        payoff = payoff_of(bet, rules)
        # The first pickles have no fingerprint, so a name is believed only if the exact moments agree with it.
        if payoff.fingerprint == fingerprint or (fingerprint is None and moments_of(payoff) == question["moments"]):
            return bet
    return None


def moments_of(payoff: Payoff) -> dict[str, float]:
    """As a saved study has them."""
    payouts = payoff.off_the_top
    return {"mean": float(payouts.mean), "variance": float(payouts.variance), "third": float(payouts.third_moment)}


def two_payouts_with(mean: float, variance: float, third: float) -> Distribution:
    """The only law of two amounts that has this mean, variance and third central moment.

    It stands in for the payouts of a study that was saved with those alone, and serves only its error bars.
    """
    if variance <= 0:
        return Distribution([mean], [1.0])
    lean = third / variance
    far = (lean + math.copysign(math.hypot(lean, 2 * math.sqrt(variance)), lean)) / 2
    near = -variance / far
    return Distribution([mean + near, mean + far], [abs(far), abs(near)])


def at_advantage(payouts: Distribution, advantage: float) -> Distribution:
    """The law of a payout where the count has moved its mean to `advantage`, or as near as the payouts allow.

    The chances are tilted exponentially, which is exact for a bet with two payouts.
    """
    if not payouts.variance:
        return payouts
    mean = payouts.mean
    least, most = mean + _NEARLY * (payouts.amounts[[0, -1]] - mean)
    return payouts.with_mean(float(np.clip(advantage, least, most)))
