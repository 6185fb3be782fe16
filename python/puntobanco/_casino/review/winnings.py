"""What a bettor's winnings show: the three tests of them, and whether the plain chance of such a win can be trusted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Floats

from .evidence import FOUR_IN_FIVE, TILTS, equal_weights, log_likelihood_ratios, p_value_of, weights_by_stake, z_score
from .ledger import Ledger

# Stakes plainly follow results if the link between them is this many standard deviations from none.
_PLAIN_DEPENDENCE = 3
# A session that is shorter than this is likely to end at its highest point by chance.
_COUPS_FOR_A_PEAK = 10


@dataclass(frozen=True)
class Wins:
    """The wins on one bet, or on all the bets together. There is an entry for each coup that was bet on."""

    name: str  # This is how a test's description refers to them.
    staked: Floats
    won: Floats
    possible: Terms  # This has what each coup could have won.

    @staticmethod
    def of(name: str, ledger: Ledger) -> "Wins":
        return Wins(name, ledger.stakes.sum(axis=1), ledger.won(), ledger.could_have_won())


def wins_of(ledger: Ledger) -> tuple[Wins, list[Wins]]:
    """Returns the wins on all the bets together, and those on each. The list is empty if there is only one bet."""
    by_bet = []
    if len(ledger.payoffs) > 1:
        for column, payoff in enumerate(ledger.payoffs):
            by_bet.append(Wins.of(f"the win on {payoff.bet.name}", ledger.of_bet(column)))
    return Wins.of("the win", ledger), by_bet


def winnings_tests(whole: Wins, by_bet: list[Wins], significance: float) -> list[AuditTest]:
    """A large stake swamps the smaller ones beside it, so the win is also tested bet by bet, and with stakes ignored.

    Those two are left out where they would repeat the first, or where the coups are too few for any results to fail.
    """
    ratios = log_likelihood_ratios(whole.won, whole.possible, weights_by_stake(whole.possible))
    statistic = z_score(whole.won, whole.possible)
    tests: list[AuditTest | None] = [
        AuditTest("winnings", statistic, p_value_of(ratios), "the win against the exact odds")
    ]
    if by_bet:
        tests.append(_test_of_several("each bet", "by itself", by_bet, weights_by_stake, significance))

    some_stake_varies = any(np.ptp(wins.staked) for wins in by_bet or [whole])
    if some_stake_varies:
        manner = "with every coup counted alike"
        tests.append(_test_of_several("stakes ignored", manner, [whole, *by_bet], equal_weights, significance))
    return [test for test in tests if test is not None]


def _test_of_several(
    name: str, manner: str, candidates: list[Wins], weighting: Callable[[Terms], Floats], significance: float
) -> AuditTest | None:
    """Pools the evidence of several lists of wins in one test, which the strongest of them describes.

    It returns None if the test would pass even had every coup won all that it could.
    """
    weights = [weighting(wins.possible) for wins in candidates]
    ratios = []
    ratios_at_best = []
    for wins, its_weights in zip(candidates, weights, strict=True):
        its_ratios = log_likelihood_ratios(wins.won, wins.possible, its_weights)
        ratios.append(its_ratios)
        ratios_at_best.append(its_ratios + TILTS * (its_weights @ (wins.possible.most - wins.won)))
    if p_value_of(np.array(ratios_at_best)) >= significance:
        return None

    strongest = int(np.argmax(np.max(ratios, axis=1)))
    wins = candidates[strongest]
    statistic = z_score(wins.won, wins.possible, weights[strongest])
    return AuditTest(name, statistic, p_value_of(np.array(ratios)), f"{wins.name}, {manner}")


def detectable_win(possible: Terms, level: float) -> float:
    """Returns about the expected win that the test "winnings" finds four times in five.

    It supposes a bettor whose true odds are tilted, and seeks the tilt at which the evidence just suffices. The result
    is infinite if even the largest tilt could pass.
    """
    from scipy.optimize import brentq

    weights = weights_by_stake(possible)
    # The test averages its ratios over the tilts, so one tilt alone must reach this.
    log_ratio_needed = math.log(len(TILTS) / level)

    def margin(tilt: float) -> float:
        tilted, log_normalisers = possible.tilted(tilt * weights)
        mean_log_ratio = tilt * weights @ tilted.mean - log_normalisers.sum()
        sd_of_log_ratio = tilt * math.sqrt(weights**2 @ tilted.variance)
        return float(mean_log_ratio - FOUR_IN_FIVE * sd_of_log_ratio - log_ratio_needed)

    largest_tilt = TILTS[0]
    if margin(largest_tilt) < 0:
        return math.inf
    tilted, _ = possible.tilted(brentq(margin, 0, largest_tilt, rtol=1e-3) * weights)
    return float(tilted.mean.sum())


def why_luck_misleads(whole: Wins, by_bet: list[Wins]) -> str | None:
    """`luck` takes the stakes and their number to be fixed in advance. This names any sign that they were not."""
    if any(_stakes_follow_results(wins) for wins in [whole, *by_bet]):
        return "the stakes follow earlier results"
    if _ends_at_its_peak(whole):
        return "play ended when the win was at its highest"
    return None


def _stakes_follow_results(wins: Wins) -> bool:
    """Whether the stake rose or fell with the last coup's result, either way, far more than chance allows."""
    changes = np.sign(np.diff(wins.staked))
    if not changes.any():
        return False
    change_after_each_coup = np.append(changes, 0)
    possible_signs = replace(wins.possible, values=np.sign(wins.possible.values))
    return abs(z_score(np.sign(wins.won), possible_signs, change_after_each_coup)) > _PLAIN_DEPENDENCE


def _ends_at_its_peak(wins: Wins) -> bool:
    """The win of one who plays to a target does. That matters only if it could have come on an earlier coup."""
    running = wins.won.cumsum()
    if len(running) < _COUPS_FOR_A_PEAK or running[-1] <= 0:
        return False
    rounding = 1e-12 * wins.staked.sum()
    is_the_peak = running[-1] >= running.max() - rounding
    could_have_come_earlier = wins.possible.most[:-1].sum() >= running[-1] - rounding
    return bool(is_the_peak and could_have_come_earlier)
