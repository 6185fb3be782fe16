"""What `risk` found: a system's win in the long run, and the risk that comes with it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from puntobanco._game.rules import require_independent_shoes, shoes_are_independent
from puntobanco._render.document import Document, Facts, Figure, Figures
from puntobanco._run.provenance import known_under
from puntobanco._run.study import Study
from puntobanco._support.arguments import Number, exact_number, shown
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words, money
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, clearly_negative, clearly_positive, percent
from puntobanco._support.statistics.estimator import Batches, Known, power_of_a_mean, ratio, share
from puntobanco._support.text import printable

from .prizes import StakeSums
from .risk_totals import RiskQuestion, RiskSums, RiskTotals
from .survival import Survival

_MANY_BETS = 2000  # after which stakes that have a bound have come near it many times
_PRINTED_RUIN = 0.05  # the chance of ruin whose bankroll is printed


@dataclass(frozen=True)
class _Variance:
    """The variance of the win, for each coup dealt."""

    value: float
    errors: Floats | None  # each group's share in its relative error; None if the run cannot tell that


@returned
class Risk(Study):
    """A system's long-run win rate and risk of ruin, as `risk` returns them.

    Amounts are in the same money as the system's stakes. Each figure is an `Estimate`, with a standard error. You can
    print, add, compare and save a `Risk` as you can a `Result`.

    >>> import puntobanco as pb
    >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
    >>> risk = pb.risk(counter, 2000, "las_vegas", seed=1)
    >>> f"{risk.win_per_shoe:.0f} a shoe, {risk.win_per_100:.0f} per 100, {risk.win_per_hour:.0f} an hour"
    '59 ± 2 a shoe, 73 ± 3 per 100, 53 ± 2 an hour'
    >>> f"bets on {risk.frequency:.1%} of coups, at {risk.advantage:.1%}"
    'bets on 9.1% ± 0.3% of coups, at 8.0% ± 0.2%'
    >>> f"SD {risk.sd_per_100:.0f}, N0 {risk.n0:.0f}, SCORE {risk.score:.0f}"
    'SD 2126 ± 88, N0 84810 ± 9835, SCORE 12 ± 1'
    """

    _FORMAT = "puntobanco-risk"
    _question: RiskQuestion
    _totals: RiskTotals

    @property
    def _sums(self) -> RiskSums:
        return self._totals.by_group

    @property
    def _made_a_bet(self) -> bool:
        return bool(self._sums.bet_on.any())

    @cached_property
    def _stakes(self) -> StakeSums:
        dealt = self._sums.shoes > 0
        deviations = np.sqrt(self._sums.implied[dealt].astype(float))
        return StakeSums.of(deviations, self._sums.staked[dealt].astype(float))

    @property
    def _known(self) -> Known:
        """What the bets' odds say about the variance of what the cards paid."""
        return known_under(self.rules, self._stakes.known(self._totals.prizes))

    # The win

    def _win_per(self, bottoms: Array, times: Fraction | int = 1) -> Estimate:
        """A multiple of the win, over another of the groups' sums."""
        sums = self._sums
        batches = Batches.of(sums.expected * times, bottoms, dealt=sums.shoes, bets=sums.bet_on)
        if sums.by_results.any() or not self._stakes.large_stakes_are_met(self._totals.prizes):
            known = self._known
            if known.variance is not None:
                known = known._replace(variance=known.variance * float(times) ** 2)
            return ratio(batches, known)

        # Expectations were added up, so no prize can have been missed. With no burn and one coup, they never vary.
        never_varies = self.rules.max_coups == 1 and self.rules.burn != "first_card" and self._made_a_bet
        if never_varies and not batches.scatter:
            return ratio(batches, Known(0, math.inf))
        return ratio(batches)

    @property
    def win_per_shoe(self) -> Estimate:
        """The expected win per shoe."""
        return self._win_per(self._sums.shoes)

    @property
    def win_per_100(self) -> Estimate:
        """The expected win per 100 coups dealt, including those that the system does not bet on."""
        return self._win_per(self._sums.coups, 100)

    @property
    def win_per_hour(self) -> Estimate:
        """The expected win per hour, at the `coups_per_hour` that `risk` was given."""
        return self._win_per(self._sums.coups, self._question.coups_per_hour)

    @property
    def advantage(self) -> Estimate:
        """The expected win per unit staked: the bettor's edge. It is NaN if the system made no bet."""
        return self._win_per(self._sums.staked)

    @property
    def frequency(self) -> Estimate:
        """The fraction of coups on which the system bets."""
        found = share(Batches.of(self._sums.bet_on, self._sums.coups), independent=self._provenance.chains)
        if self._totals.prizes.usual_odds and found.value == 1:  # It is blind to the cards, so it would always bet.
            return Estimate(1.0, 0.0)
        return found

    # The variance, and the figures that follow from it

    @cached_property
    def _variance(self) -> _Variance:
        units, squares = self._squared_departures()
        if units < 2:
            return _Variance(math.nan, None)
        coups = self._sums.coups.sum()
        variance = float(squares.sum() / coups) * units / (units - 1)
        known = self._known
        if not known.is_well_met:  # The run may have missed large prizes, so the variance of the odds is a floor.
            return _Variance(max(variance, self._stakes.variance / coups), None)
        has_enough_units = known._replace(due=units / 2).is_well_met
        if not has_enough_units or not variance:
            return _Variance(variance, None)
        return _Variance(variance, self._relative_errors(squares))

    def _squared_departures(self) -> tuple[int, Array]:
        """The number of independent units; and, by group, the summed squares of their departures from the mean win.

        The unit is the shoe or, where a procedure links shoes, a set of whole chains.
        """
        sums = self._sums
        mean = Fraction(sums.won.sum(), self.shoes)
        if shoes_are_independent(self.rules):
            return self.shoes, sums.squares - 2 * mean * sums.won + mean**2 * sums.shoes
        sets = self._totals.by_set or sums  # The groups are sets of whole chains too, though fewer.
        squares = (sets.won - mean * sets.shoes.astype(object)) ** 2
        by_group = squares.reshape(-1, len(sums.won)).sum(axis=0)
        return int(np.count_nonzero(sets.shoes)), by_group

    def _relative_errors(self, tops: Array) -> Floats:
        """Each group's share in the relative error of a sum's ratio to the coups."""
        coups = self._sums.coups
        return np.asarray(tops.astype(float) / float(tops.sum()) - coups.astype(float) / coups.sum())

    def _by_delta_method(self, value: float, *, win_power: float, variance_power: float) -> Estimate:
        """A figure that goes as these powers of the win and of the variance. Its error follows from theirs."""
        if self._variance.errors is None:
            return Estimate(value, math.inf)
        errors = variance_power * self._variance.errors
        if win_power:
            errors = errors + win_power * self._relative_errors(self._sums.expected)
        groups = self._stakes.batches
        relative_error = ratio(Batches(1, 1, groups, float(np.square(errors).sum()))).standard_error
        return power_of_a_mean(value, relative_error, win_power or variance_power, groups)

    @property
    def _clearly_wins(self) -> bool:
        return clearly_positive(self.win_per_shoe)

    def _without_a_win(self, value: float) -> Estimate:
        """The figure has no error if the system clearly loses, and an unknown one if it may not."""
        return Estimate(value, 0.0 if clearly_negative(self.win_per_shoe) else math.inf)

    @property
    def sd_per_100(self) -> Estimate:
        """The standard deviation of the actual win per 100 coups dealt, in the long run.

        It allows for bets that cluster within a shoe, and for a shuffle that repeats one shoe's results in the next.
        """
        return self._by_delta_method(10 * math.sqrt(self._variance.value), win_power=0, variance_power=0.5)

    @property
    def n0(self) -> Estimate:
        """N0: the number of coups dealt at which the expected win equals one standard deviation.

        It is infinite unless the win is clearly above 0.
        """
        if not self._clearly_wins:
            return self._without_a_win(math.inf)
        coups = (self.sd_per_100.value * 10 / self.win_per_100.value) ** 2
        return self._by_delta_method(coups, win_power=-2, variance_power=1)

    @property
    def score(self) -> Estimate:
        """SCORE, or 10**6 / N0: the win per 100 coups from a bankroll of 10,000, with full Kelly betting.

        It is 0 unless the win is clearly above 0.
        """
        if not self._clearly_wins:
            return self._without_a_win(0.0)
        n0 = self.n0.value
        return self._by_delta_method(10**6 / n0 if n0 else math.inf, win_power=2, variance_power=-1)

    # Ruin

    @cached_property
    def _survival(self) -> Survival:
        """It is only for a system that clearly wins. Raises ValueError if the run cannot tell its chance of ruin."""
        require_independent_shoes(self.rules, "The risk of ruin", "Use backtest, with a bankroll and a target.")
        if self._totals.shoe_results is None:
            raise BadValueError(
                "this study was saved without its shoes' results, which the risk of ruin needs", remedy="Run it again."
            )
        if self._variance.errors is None:
            raise BadValueError(
                "this run had too few of the system's large wins and losses to estimate its risk of ruin",
                remedy="Run more shoes.",
            )
        return Survival(self._totals.shoe_results, self.win_per_shoe.value)

    def ruin(self, bankroll: Number) -> float:
        """Returns the risk of ruin: the probability that `bankroll` will ever be too small for the next stakes.

        It is 1 if the system loses, or if its win is not clearly above 0.

        Raises:
            TypeError, ValueError: If the bankroll is not an amount above 0, if a shuffle procedure makes each shoe
                depend on the one before, or if the simulation had too few of the system's large wins and losses.

        >>> import puntobanco as pb
        >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
        >>> round(pb.risk(counter, 2000, "las_vegas", seed=1).ruin(50_000), 1)
        0.2
        """
        amount = money("bankroll", bankroll)
        if not self._clearly_wins:
            return 1.0 if self._made_a_bet else 0.0
        return self._survival.ruin(float(amount))

    def bankroll(self, ruin: float = 0.05) -> float:
        """Returns the bankroll whose risk of ruin is `ruin`. It is infinite unless the win is clearly above 0.

        Raises:
            TypeError, ValueError: If `ruin` is not a number between 0 and 1, or if the risk of ruin cannot be
                estimated: see the method `ruin`.

        >>> import puntobanco as pb
        >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
        >>> round(pb.risk(counter, 2000, "las_vegas", seed=1).bankroll(ruin=0.05), -4)
        80000.0
        """
        chance = exact_number("ruin", ruin)
        if not 0 < chance < 1:
            raise BadValueError(
                f"ruin must be a probability between 0 and 1, such as 0.05, not {shown(ruin)}", argument="ruin"
            )
        if not self._clearly_wins:
            return math.inf if self._made_a_bet else 0.0
        return self._survival.bankroll(float(chance))

    # Showing

    def __repr__(self) -> str:
        return f"<Risk of {printable(self._question.name)}: {self._size_in_words()}, {self._seed_in_words()}>"

    def _cautions(self) -> list[str]:
        return [] if self._made_a_bet else ["The system made no bet."]

    def _document(self) -> Document:
        pace = amount_words(float(self._question.coups_per_hour))
        figures = [
            Figure("frequency", "Coups bet on", self.frequency, percent),
            Figure("advantage", "Win per unit staked", self.advantage, percent),
            Figure("win_per_shoe", "Win per shoe", self.win_per_shoe),
            Figure("win_per_100", "Win per 100 coups", self.win_per_100),
            Figure("win_per_hour", f"Win per hour, at {pace} coups", self.win_per_hour),
            Figure("sd_per_100", "SD per 100 coups", self.sd_per_100),
            *self._figures_that_need_a_win(),
        ]
        caption = [self._title(), f"{self._run_in_words()} ± is one standard error.", *self._cautions()]
        table = Figures(figures, caption, header=("Figure", "Value"))
        return Document([self._run_facts(), Facts({"shoes": self.shoes}), table])

    def _title(self) -> str:
        limits = self._question.limits
        if not limits.least and not limits.most:
            return f"{self._question.name}."
        most = amount_words(limits.most, "") if limits.most else "any amount"
        return f"{self._question.name}. Limits {amount_words(limits.least or 0, '')} to {most}."

    def _figures_that_need_a_win(self) -> list[Figure]:
        """N0, SCORE and the bankroll. Without a clear win, people are given words in place of the numbers."""
        if self._clearly_wins:
            why_not = self._why_no_bankroll()
            bankroll = math.nan if why_not else self.bankroll(_PRINTED_RUIN)
            estimate = None if why_not else self._by_delta_method(bankroll, win_power=-1, variance_power=1)
            n0_words = f"{self.n0:,}"
            score_words = str(self.score)
            bankroll_words = why_not or f"{estimate:,}"
        else:
            bankroll = self.bankroll(_PRINTED_RUIN)
            if clearly_negative(self.win_per_shoe):
                n0_words = "never"
                score_words = "0"
                bankroll_words = "none is enough"
            else:
                n0_words = score_words = bankroll_words = "cannot tell the win from 0"
        return [
            Figure("n0", "N0, in coups", self.n0, lambda _: n0_words),
            Figure("score", "SCORE", self.score, lambda _: score_words),
            Figure("bankroll_for_5_percent", "Bankroll for 5% ruin", bankroll, lambda _: bankroll_words),
        ]

    def _why_no_bankroll(self) -> str | None:
        """Why the run cannot tell the bankroll that a winning system needs, or None if it can."""
        if not shoes_are_independent(self.rules):
            return "use backtest under this shuffle"
        if self._totals.shoe_results is None:
            return "not saved: run it again"
        if self._variance.errors is None:
            return "cannot tell: run more shoes"
        return None


def stakes_seem_unbounded(found: Risk) -> bool:
    """However long the run, stakes that keep doubling leave its win resting on the largest few."""
    return found._stakes.rest_on_a_few and found._sums.bet_on.sum() >= _MANY_BETS
