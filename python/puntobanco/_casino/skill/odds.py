"""The odds of the three calls, and the figures that rest on them: `luck`, `break_even` and `coups_needed`.

A tie says nothing of a call of the player or the banker. So those calls are judged only on the other coups, at their
odds given that there is no tie. The test then holds whether or not the results keep their ties.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.review.evidence import FOUR_IN_FIVE, equal_weights, log_likelihood_ratios, p_value_of
from puntobanco._game.outcomes import Winner
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.payoff import Payoff
from puntobanco._support.arrays import Array, Floats

from .results import SettledCalls

SIGNIFICANCE = 0.05
# These go finer than a review's tilts, since millions of calls can show a very small advantage.
_TILTS: Floats = 0.5 ** np.arange(12, dtype=np.float64)
_MAX_COUPS_NEEDED = 10**12
_SEARCH_PRECISION = 1.002


@dataclass(frozen=True)
class CallOdds:
    """Each field has an entry for each `Winner`'s bet."""

    laws: Sequence[Distribution]  # This is the law of its payout, on a coup where it is judged.
    share_judged: Floats  # This is the chance that a coup is one of those.

    @staticmethod
    def of(payoffs: Sequence[Payoff]) -> "CallOdds":
        player, banker, tie = (payoff.off_the_top for payoff in payoffs)
        no_tie = 1 - float(tie.chance)
        laws = [_given_no_tie(player, tie), _given_no_tie(banker, tie), tie]
        return CallOdds(laws, np.array([no_tie, no_tie, 1.0]))

    def luck(self, settled: SettledCalls) -> float:
        """Returns the p-value of the sequential test."""
        judged = settled.calls.copy()
        judged[settled.is_tie, Winner.PLAYER] = 0
        judged[settled.is_tie, Winner.BANKER] = 0
        won = (judged * settled.payouts).sum(axis=0)
        return _p_value(won, judged.sum(axis=0), _as_terms(self.laws))

    def break_even(self, calls: Array) -> float:
        """Returns the mean accuracy of `calls`, a count for each winner, if each winner's calls just break even.

        One accuracy for all three would mislead: a tie that is called right half the time pays for many wrong calls.
        """
        accuracies = [1 / (1 + _mean_prize(law)) for law in self.laws]
        return float(np.average(accuracies, weights=calls))

    def coups_needed(self, calls_a_coup: Floats) -> float:
        """Returns the coups in which calls that break even, made at these rates, pass the test four times in five.

        The test depends on the results only through the weighted sum of the wins, and rises with it. That sum is about
        normal, with a mean of 0 for such calls. So they pass four times in five if the sum's 20th percentile passes.
        """
        terms = _as_terms(self.laws)
        weights = equal_weights(terms)
        judged_a_coup = calls_a_coup * self.share_judged
        variances = np.array([float(law.with_mean(0).variance) for law in self.laws])
        sd_a_coup = math.sqrt(judged_a_coup @ (weights**2 * variances))

        def is_enough(coups: float) -> bool:
            weighted_sum = -FOUR_IN_FIVE * sd_a_coup * math.sqrt(coups)
            won = weighted_sum / len(weights) / weights  # Any wins with that weighted sum would do.
            return _p_value(won, coups * judged_a_coup, terms) < SIGNIFICANCE

        too_few = 1.0
        enough = float(_MAX_COUPS_NEEDED)
        if not is_enough(enough):
            return math.inf
        while enough > too_few * _SEARCH_PRECISION:
            middle = math.sqrt(too_few * enough)
            if is_enough(middle):
                enough = middle
            else:
                too_few = middle
        return round(float(f"{enough:.3g}"))


def _given_no_tie(side: Distribution, tie: Distribution) -> Distribution:
    """A side's bet pushes on every tie, and may push on some other coups too."""
    chances = {amount: ways / side.total for amount, ways in side.ways.items()}
    chances[0] -= tie.chance
    remaining = {amount: chance for amount, chance in chances.items() if chance}
    return Distribution(remaining.keys(), remaining.values())


def _mean_prize(law: Distribution) -> float:
    wins = law.amounts > 0
    return float(np.average(law.amounts[wins], weights=law.chances[wins]))


def _as_terms(laws: Sequence[Distribution]) -> Terms:
    owner = np.repeat(np.arange(len(laws)), [len(law.amounts) for law in laws])
    amounts = np.concatenate([law.amounts for law in laws])
    return Terms.of_owners(owner, amounts, np.concatenate([law.chances for law in laws]))


def _p_value(won: Floats, calls: Array, terms: Terms) -> float:
    """`won` has the total of each bet's `calls`. A weight depends only on the bet, so no order is needed."""
    return p_value_of(log_likelihood_ratios(won, terms, equal_weights(terms), _TILTS, times=calls))
