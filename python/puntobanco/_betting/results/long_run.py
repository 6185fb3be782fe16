"""What `risk` found: a system's win in the long run, and the risk that comes with it."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._game.rules import require_independent_shoes, shoes_are_independent
from puntobanco._render.grid import Grid
from puntobanco._run.study import Provenance, Study, check_summaries, known_under
from puntobanco._support.arguments import Number, exact_number, shown
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words, money
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, clearly_negative, clearly_positive, percent
from puntobanco._support.statistics.estimator import Batches, Known, power_of_a_mean, ratio, share
from puntobanco._support.stored_json import field, fraction, real
from puntobanco._support.text import printable

from .prizes import Stakes
from .risk_totals import RiskTotals
from .saved import saved_risk_name, saved_system
from .survival import Survival

_MAY_BE_NOTHING = "cannot tell the win from 0"


class _Variance(NamedTuple):
    """Of the win, for each coup dealt."""

    value: float
    errors: Floats | None  # each group's share in its relative error; None if the run cannot tell that


@returned
class Risk(Study):
    """A system's win and risk, with no end to its money. `risk` makes it. Amounts are in the unit of its stakes.

    Its figures are `Estimate`s. It prints, adds, compares and saves as a `Result` does.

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
    _totals: RiskTotals

    @cached_property
    def _stakes(self) -> Stakes:
        dealt = self._totals["shoes"] > 0
        implied, staked = (self._totals[name][dealt].astype(float) for name in ("implied", "staked"))
        return Stakes.of(np.sqrt(implied), staked)

    @property
    def _known(self) -> Known:
        """Of what the cards paid."""
        return known_under(self.rules, self._stakes.known(self._totals.prizes))

    def _win_per(self, bottom: str, times: Fraction | int = 1) -> Estimate:
        """The win over another of the sums."""
        sums = self._totals
        batches = Batches.of(sums["expected"] * times, sums[bottom], dealt=sums["shoes"], bets=sums["bet_on"])
        if sums["by_results"].any() or not self._stakes.are_met(sums.prizes):
            known = self._known
            return ratio(batches, known._replace(variance=known.variance and known.variance * float(times) ** 2))
        # Expectations were added up, so no prize can have been missed. With no burn and one coup, they never vary.
        never_varies = self.rules.max_coups == 1 and self.rules.burn != "first_card" and sums["bet_on"].any()
        return ratio(batches, Known(0, math.inf) if never_varies and not batches.scatter else None)

    @property
    def win_per_shoe(self) -> Estimate:
        """The expected win on one shoe."""
        return self._win_per("shoes")

    @property
    def win_per_100(self) -> Estimate:
        """Per 100 coups dealt, whether or not they are bet on."""
        return self._win_per("coups", 100)

    @property
    def win_per_hour(self) -> Estimate:
        """At the run's `coups_per_hour`."""
        return self._win_per("coups", Fraction(self._question["coups_per_hour"]))

    @property
    def advantage(self) -> Estimate:
        """The win per unit staked. NaN if no bet was made."""
        return self._win_per("staked")

    @property
    def frequency(self) -> Estimate:
        """The share of coups that are bet on."""
        found = share(Batches.of(self._totals["bet_on"], self._totals["coups"]), independent=self._chains())
        bets_flat = self._totals.prizes.usual_odds
        return Estimate(1.0, 0.0) if bets_flat and found.value == 1 else found

    @cached_property
    def _variance(self) -> _Variance:
        """The unit is the shoe or, where a procedure links shoes, a set of whole chains."""
        sums, coups = self._totals, self._totals["coups"].sum()
        mean = Fraction(sums["won"].sum(), self.shoes)
        if shoes_are_independent(self.rules):
            units = self.shoes
            squares = sums["squares"] - 2 * mean * sums["won"] + mean**2 * sums["shoes"]
        else:
            shoes, won = (sums["shoes"], sums["won"]) if sums.by_set is None else sums.by_set
            units = int(np.count_nonzero(shoes))
            squares = ((won - mean * shoes) ** 2).reshape(-1, len(sums["won"])).sum(axis=0)  # by group again
        if units < 2:
            return _Variance(math.nan, None)
        variance = float(squares.sum() / coups) * units / (units - 1)
        known = self._known._replace(due=min(self._known.due, units / 2))  # a variance needs many units as well
        if not known.is_well_met:
            floor = 0 if self._known.is_well_met else self._stakes.variance / coups
            return _Variance(max(variance, floor), None)
        return _Variance(variance, self._relative_errors(squares) if variance else None)

    def _relative_errors(self, tops: Array) -> Floats:
        """Each group's share in the relative error of a sum's ratio to the coups."""
        coups = self._totals["coups"]
        return np.asarray(tops.astype(float) / float(tops.sum()) - coups.astype(float) / coups.sum())

    def _goes_as(self, value: float, win_power: float, variance_power: float) -> Estimate:
        """A figure that goes as these powers of the win and the variance. Its error follows from theirs."""
        if self._variance.errors is None:
            return Estimate(value, math.inf)
        errors = variance_power * self._variance.errors
        if win_power:
            errors = errors + win_power * self._relative_errors(self._totals["expected"])
        groups = self._stakes.batches
        relative = ratio(Batches(1, 1, groups, float(np.square(errors).sum()))).standard_error
        return power_of_a_mean(value, relative, win_power or variance_power, groups)

    @property
    def _wins(self) -> bool:
        return clearly_positive(self.win_per_shoe)

    def _without_a_win(self, value: float) -> Estimate:
        """With no error if it clearly loses, and with an unknown one if it may not."""
        return Estimate(value, 0.0 if clearly_negative(self.win_per_shoe) else math.inf)

    @property
    def sd_per_100(self) -> Estimate:
        """The standard deviation of the actual win over a long run, for each 100 coups dealt.

        It allows for bets that bunch within a shoe, and for a procedure that repeats one shoe's results in the next.
        """
        return self._goes_as(10 * math.sqrt(self._variance.value), 0, 0.5)

    @property
    def n0(self) -> Estimate:
        """The coups dealt before the expected win reaches one standard deviation. Infinite without a clear win."""
        if not self._wins:
            return self._without_a_win(math.inf)
        return self._goes_as((self.sd_per_100.value * 10 / self.win_per_100.value) ** 2, -2, 1)

    @property
    def score(self) -> Estimate:
        """10**6 / n0: the win per 100 coups from a bankroll of 10,000 at full Kelly. 0 without a clear win."""
        if not self._wins:
            return self._without_a_win(0.0)
        return self._goes_as(10**6 / self.n0.value if self.n0.value else math.inf, 2, -1)

    @cached_property
    def _survival(self) -> Survival:
        """Of a system that clearly wins. Raises ValueError if the run cannot tell its chance of ruin."""
        require_independent_shoes(self.rules, "risk's chance of ruin", "Use backtest, with a bankroll and a target.")
        if self._totals.shoe_results is None:
            raise BadValueError(
                "this study was saved without its shoes' results, which a chance of ruin needs. Run it again."
            )
        if self._variance.errors is None:
            raise BadValueError(
                "this run met too few of the system's large wins and losses to tell its chance of ruin. Run more shoes."
            )
        return Survival(self._totals.shoe_results, self.win_per_shoe.value)

    def ruin(self, bankroll: Number) -> float:
        """The chance of ever being unable to cover the next stakes, starting from `bankroll`.

        It is 1 if the system loses, or if the run cannot tell its win from 0.

        Raises:
            TypeError, ValueError: If the bankroll is not an amount above 0, if a shuffle procedure links the shoes,
                or if the run met too few large wins and losses to tell.

        >>> import puntobanco as pb
        >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
        >>> round(pb.risk(counter, 2000, "las_vegas", seed=1).ruin(50_000), 1)
        0.2
        """
        amount = money("bankroll", bankroll)
        if not self._wins:
            return 1.0 if self._totals["bet_on"].any() else 0.0
        return self._survival.ruin(float(amount))

    def bankroll(self, ruin: float = 0.05) -> float:
        """The bankroll whose chance of ever being lost is `ruin`. Infinite without a clear win.

        Raises:
            TypeError, ValueError: If that is not a number between 0 and 1, or where the method `ruin` refuses.

        >>> import puntobanco as pb
        >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
        >>> round(pb.risk(counter, 2000, "las_vegas", seed=1).bankroll(ruin=0.05), -4)
        80000.0
        """
        if not 0 < (chance := exact_number("ruin", ruin)) < 1:
            raise BadValueError(f"ruin must be a chance between 0 and 1, as 0.05 is, not {shown(ruin)}")
        if not self._wins:
            return math.inf if self._totals["bet_on"].any() else 0.0
        return self._survival.bankroll(float(chance))

    def _cautions(self) -> list[str]:
        return [] if self._totals["bet_on"].any() else ["The system made no bet."]

    def _added(self, other: Self) -> RiskTotals:
        return self._totals + other._totals

    def _counted_the_same(self, other: Self) -> bool:
        """The last of the sums is rounded, and the engines may round it differently."""
        same_pace = self._question["coups_per_hour"] == other._question["coups_per_hour"]
        return same_pace and np.array_equal(self._totals.by_group[:-1], other._totals.by_group[:-1])

    def _fields(self) -> dict[str, Any]:
        summaries = {"coups": self._totals["coups"].sum(), "cautions": self._cautions()}
        return self._question | summaries | self._totals.document()

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        limits, totals = field(document, "limits", dict), RiskTotals.read(document)
        question = {
            "system": saved_system(document, may_have_unlisted_bets=bool(totals["by_results"].any())),
            "name": saved_risk_name(document),
            "limits": {end: real(limits, end) if limits.get(end) else None for end in ("least", "most")},
            "coups_per_hour": fraction(document, "coups_per_hour"),
        }
        check_summaries(document, shoes=totals["shoes"].sum(), coups=totals["coups"].sum())
        study = cls(provenance, question, totals)
        if not np.array_equal(totals["shoes"], study._group_sizes()):
            raise BadValueError("it is damaged: its sums do not agree with its ranges")
        return study

    def __repr__(self) -> str:
        return f"<Risk of {printable(self._question['name'])}: {self._covering()}, {self._seed_words()}>"

    def _needed_words(self) -> str:
        """The bankroll for 5% ruin, or why there is none."""
        if not shoes_are_independent(self.rules):
            return "use backtest under this shuffle"
        if self._totals.shoe_results is None:
            return "not saved: run it again"
        if self._variance.errors is None:
            return "cannot tell: run more shoes"
        return f"{self._goes_as(self.bankroll(0.05), -1, 1):,}"

    def _grid(self) -> Grid:
        if self._wins:
            n0, score, needed = f"{self.n0:,}", str(self.score), self._needed_words()
        elif clearly_negative(self.win_per_shoe):
            n0, score, needed = "never", "0", "none is enough"
        else:
            n0 = score = needed = _MAY_BE_NOTHING
        pace = amount_words(float(Fraction(self._question["coups_per_hour"])))
        figures = {
            "Coups bet on": percent(self.frequency),
            "Win per unit staked": percent(self.advantage),
            "Win a shoe": str(self.win_per_shoe),
            "Win per 100 coups": str(self.win_per_100),
            f"Win an hour, at {pace} coups": str(self.win_per_hour),
            "SD per 100 coups": str(self.sd_per_100),
            "N0, in coups": n0,
            "SCORE": score,
            "Bankroll for 5% ruin": needed,
        }
        title, (least, most) = f"{self._question['name']}.", self._question["limits"].values()
        if least or most:
            title += f" Limits {amount_words(least or 0, '')} to {amount_words(most, '') if most else 'any amount'}."
        caption = [title, f"{self._run_words()} ± is one standard error.", *self._cautions()]
        return Grid(caption, ["Figure", "Value"], list(figures.items()))
