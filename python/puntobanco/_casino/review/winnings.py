"""What a bettor's winnings show: the tests of them, and the plain chance of winning so much."""

import math
from typing import NamedTuple

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Floats

from .evidence import TILTS, equal_weights, log_ratios, p_value, weights_by_stake, z_score
from .ledger import Ledger

_FOUR_IN_FIVE = 0.8416  # the normal quantile
_PLAIN_DEPENDENCE = 3  # standard deviations
_COUPS_FOR_A_PEAK = 10  # any shorter session is likely to end at its highest point by chance


class Series(NamedTuple):
    """A run of wins, on one bet or on all of them together. It has an entry for each coup that was bet on."""

    name: str
    staked: Floats
    won: Floats
    amounts: Terms  # what each coup could have won

    @staticmethod
    def of(name: str, ledger: Ledger) -> "Series":
        return Series(name, ledger.stakes.sum(axis=1), ledger.won(), ledger.could_have_won())


def series_of(ledger: Ledger) -> tuple[Series, list[Series]]:
    """Of all the bets together; and of each by itself, if there are several."""
    whole = Series.of("the win", ledger)
    if len(ledger.bets) == 1:
        return whole, []
    return whole, [Series.of(f"the win on {bet.name}", ledger.of_bet(n)) for n, bet in enumerate(ledger.bets)]


def winnings_tests(whole: Series, by_bet: list[Series], significance: float) -> list[AuditTest]:
    """A large stake swamps the smaller ones beside it, so the win is also tested bet by bet, and with stakes ignored.

    Those two are left out where they would repeat the first, or where the coups are too few for any results to fail.
    """
    ratios = log_ratios(whole.won, whole.amounts, weights_by_stake(whole.amounts))
    tests = [
        AuditTest("winnings", z_score(whole.won, whole.amounts), p_value(ratios), "the win against the exact odds")
    ]
    if by_bet:
        weights = [weights_by_stake(series.amounts) for series in by_bet]
        tests += _of_several("each bet", by_bet, weights, "by itself", significance)
    if any(np.ptp(series.staked) for series in by_bet or [whole]):
        every = [whole, *by_bet]
        weights = [equal_weights(series.amounts) for series in every]
        tests += _of_several("stakes ignored", every, weights, "with every coup counted alike", significance)
    return tests


def _of_several(name: str, tried: list[Series], weights: list[Floats], how: str, level: float) -> list[AuditTest]:
    """One test of several series, which is described by the strongest; or none, if it could not fail."""
    ratios, at_best = [], []
    for series, weight in zip(tried, weights, strict=True):
        ratios.append(log_ratios(series.won, series.amounts, weight))
        at_best.append(ratios[-1] + TILTS * (weight @ (series.amounts.most - series.won)))
    if p_value(np.array(at_best)) >= level:
        return []
    strongest = int(np.argmax(np.max(ratios, axis=1)))
    series = tried[strongest]
    statistic = z_score(series.won, series.amounts, weights[strongest])
    return [AuditTest(name, statistic, p_value(np.array(ratios)), f"{series.name}, {how}")]


def detectable_win(amounts: Terms, level: float) -> float:
    """About the expected win that the test "winnings" finds four times in five; infinite if a huge one could pass."""
    from scipy.optimize import brentq

    weights = weights_by_stake(amounts)

    def margin(tilt: float) -> float:
        tilted, log_means = amounts.tilted(tilt * weights)
        expected = tilt * weights @ tilted.mean - log_means.sum()
        spread = tilt * math.sqrt(weights**2 @ tilted.variance)
        return float(expected - _FOUR_IN_FIVE * spread - math.log(len(TILTS) / level))

    if margin(TILTS[0]) < 0:
        return math.inf
    tilt = brentq(margin, 0, TILTS[0], rtol=1e-3)
    return float(amounts.tilted(tilt * weights)[0].mean.sum())


def why_luck_misleads(whole: Series, by_bet: list[Series]) -> str | None:
    """Any sign that the stakes and their number were not fixed in advance, as the chance of a win takes them to be."""
    if any(_stakes_follow_results(series) for series in [whole, *by_bet]):
        return "the stakes follow earlier results"
    if _ends_at_its_peak(whole):
        return "play ended when the win was at its highest"
    return None


def _stakes_follow_results(series: Series) -> bool:
    """Whether the stake rose or fell with the last coup's result, either way, far more than chance allows."""
    changes = np.sign(np.diff(series.staked))
    if not changes.any():
        return False
    signs = Terms(series.amounts.starts, np.sign(series.amounts.values), series.amounts.chances)
    next_change = np.append(changes, 0)
    return abs(z_score(np.sign(series.won), signs, next_change)) > _PLAIN_DEPENDENCE


def _ends_at_its_peak(series: Series) -> bool:
    """As it does for one who plays to a target. It matters only if that win could have come on an earlier coup."""
    running = series.won.cumsum()
    if len(running) < _COUPS_FOR_A_PEAK or running[-1] <= 0:
        return False
    rounding = 1e-12 * series.staked.sum()
    is_the_peak = running[-1] >= running.max() - rounding
    could_have_come_earlier = series.amounts.most[:-1].sum() >= running[-1] - rounding
    return bool(is_the_peak and could_have_come_earlier)
