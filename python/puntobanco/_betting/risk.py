"""What a system wins in the long run, and at what risk."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from .._engines.arguments import EXPECTATION_STEPS, GROUPS, Money, Shoes, Terms, Workers, group_of
from .._game.rules import RulesLike, chain_length, most_coups
from .._odds.bet import Bet
from .._running.loop import run_job
from .._running.run import PathLike, ProgressLike, SeedLike, plan_run
from .._running.study import Provenance, Study, check_summaries
from .._support.arguments import Number, exact_number, shown
from .._support.arrays import Array
from .._support.display import Grid
from .._support.documents import field, fraction, real
from .._support.estimate import Estimate, percent, ratio, scatter_of
from .._support.money import money, plain
from .._support.public import returned
from .design import checked_terms
from .lineup import Prepared
from .playing import located, run_natively, variance_of
from .shoe import PARTS, Prices, shoes_of
from .snapshot import names_in
from .stepping import ENDLESS
from .strategy import Strategy
from .system import System, as_system, lineup_of, name_of, parts_of, start

# `won` is what the cards paid, and `squares` sums that squared for each shoe. `expected` is `won`, with each bet's
# exact expectation in place of its result wherever that is unbiased; `by_results` is what was staked on the others.
# `implied` is the variance of the bets made, off the top. It is rounded, and serves only the error bars.
_SUMS = ("shoes", "coups", "bet_on", "staked", "won", "squares", "expected", "by_results", "implied")
_WELL_MET = 0.8  # of the implied variance
_ENOUGH_GROUPS = 10  # with a bet in them


class _Moments(NamedTuple):
    """The win and the variance for a coup dealt, and each group's share in the error of each."""

    win: float
    variance: float
    win_errors: Array
    variance_errors: Array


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
    _totals: Array  # of exact numbers, by sum and group

    def _sum(self, name: str) -> Array:
        return np.asarray(self._totals[_SUMS.index(name)])

    def _estimate(self, top: Fraction | float, bottom: Any, scatter: float, hidden: float = 0) -> Estimate:
        groups, with_bets = (int(np.count_nonzero(self._sum(name))) for name in ("shoes", "bet_on"))
        return ratio(
            top, bottom, groups, scatter if with_bets >= min(groups, _ENOUGH_GROUPS) else math.inf, hidden=hidden
        )

    def _ratio(self, top: str, bottom: str, times: Fraction | int = 1) -> Estimate:
        tops, bottoms = self._sum(top) * times, self._sum(bottom)
        unmet = self._unmet * (top == "expected" and bool(self._sum("by_results").any()))
        return self._estimate(tops.sum(), bottoms.sum(), scatter_of(tops, bottoms), unmet * float(times) ** 2)

    @property
    def _unmet(self) -> float:
        """If the results scatter clearly less than the bets imply, the variance that they have yet to meet."""
        implied, met = float(self._sum("implied").sum()), self._moments.variance * self._sum("coups").sum()
        return float(implied - met) if met < _WELL_MET * implied else 0

    @property
    def win_per_shoe(self) -> Estimate:
        """The expected win on one shoe."""
        return self._ratio("expected", "shoes")

    @property
    def win_per_100(self) -> Estimate:
        """Per 100 coups dealt, whether or not they are bet on."""
        return self._ratio("expected", "coups", 100)

    @property
    def win_per_hour(self) -> Estimate:
        """At the run's `coups_per_hour`."""
        return self._ratio("expected", "coups", Fraction(self._question["coups_per_hour"]))

    @property
    def advantage(self) -> Estimate:
        """The win per unit staked. NaN if no bet was made."""
        return self._ratio("expected", "staked")

    @property
    def frequency(self) -> Estimate:
        """The share of coups that are bet on."""
        return self._ratio("bet_on", "coups")

    @cached_property
    def _moments(self) -> _Moments:
        shoes, coups, won, squares, expected = map(self._sum, ("shoes", "coups", "won", "squares", "expected"))
        mean, dealt = Fraction(won.sum(), self.shoes), coups.sum()
        spread = (squares - 2 * mean * won + mean**2 * shoes) * Fraction(self.shoes, max(self.shoes - 1, 1))
        win, variance = Fraction(expected.sum(), dealt), Fraction(spread.sum(), dealt)
        errors = (
            ((sums - per_coup * coups) / dealt).astype(float)
            for sums, per_coup in [(expected, win), (spread, variance)]
        )
        return _Moments(float(win), float(variance) if self.shoes > 1 else math.nan, *errors)

    def _derived(self, value: Callable[[float, float], float], win_power: float, variance_power: float) -> Estimate:
        """A figure that goes as these powers of the win and the variance. Its error follows from theirs."""
        win, variance, win_errors, variance_errors = self._moments
        if not variance > 0:
            return Estimate(math.nan if self.shoes == 1 or win_power else 0.0, math.inf)
        relative = variance_power * variance_errors / variance + (win_power and win_power * win_errors / win)
        figure, unmet = value(win, variance), self._unmet / self._sum("coups").sum()
        hidden = (value(win, variance + unmet) - figure) ** 2
        return self._estimate(figure, 1, float(np.square(figure * relative).sum()), hidden)

    def _if_it_loses(self, value: float) -> Estimate | None:
        """With no error if it clearly loses, and with an unknown one if it may not."""
        win = self.win_per_shoe
        return None if win.value > 0 else Estimate(value, 0.0 if win.value < -3 * win.standard_error else math.inf)

    @property
    def sd_per_100(self) -> Estimate:
        """The standard deviation of the actual win over 100 coups dealt, with the shoe as the unit of variance."""
        return self._derived(lambda _, variance: 10 * math.sqrt(variance), 0, 0.5)

    @property
    def n0(self) -> Estimate:
        """The coups dealt before the expected win reaches one standard deviation. Infinite if the system loses."""
        return self._if_it_loses(math.inf) or self._derived(lambda win, variance: variance / win**2, -2, 1)

    @property
    def score(self) -> Estimate:
        """10**6 / n0: the win per 100 coups from a bankroll of 10,000 at full Kelly. 0 if the system loses."""
        return self._if_it_loses(0.0) or self._derived(lambda win, variance: 10**6 * win**2 / variance, 2, -1)

    def ruin(self, bankroll: Number) -> float:
        """The chance of ever losing `bankroll` at these stakes: exp(-2 × bankroll × win / variance), or 1 if it loses.

        Raises:
            TypeError, ValueError: If the bankroll is not an amount above 0.

        >>> import puntobanco as pb
        >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
        >>> round(pb.risk(counter, 2000, "las_vegas", seed=1).ruin(50_000), 1)
        0.2
        """
        amount, (win, variance, *_) = money("bankroll", bankroll), self._moments
        if win <= 0:
            return float(self._sum("bet_on").any())
        return math.exp(-2 * amount * win / variance) if variance else 0.0

    def bankroll(self, ruin: float = 0.05) -> float:
        """The bankroll whose chance of ever being lost is `ruin`. Infinite if the system loses.

        Raises:
            TypeError, ValueError: If that is not a number between 0 and 1.

        >>> import puntobanco as pb
        >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 100})
        >>> round(pb.risk(counter, 2000, "las_vegas", seed=1).bankroll(ruin=0.05), -4)
        90000.0
        """
        if not 0 < (chance := exact_number("ruin", ruin)) < 1:
            raise ValueError(f"ruin must be a chance between 0 and 1, as 0.05 is, not {shown(ruin)}")
        win, variance, *_ = self._moments
        if win <= 0:
            return math.inf if self._sum("bet_on").any() else 0.0
        return -math.log(chance) * variance / (2 * win)

    def _cautions(self) -> list[str]:
        notes, win = self._few_chains(), self.win_per_shoe
        if not self._sum("bet_on").any():
            return ["The system made no bet."]
        if self._sum("by_results").any():
            notes.append(
                "Results were added up rather than exact expectations, so unmet prizes are not in the figures."
            )
        if chain_length(self.rules) > 1:
            notes.append(
                "The SD, N0, SCORE and ruin take shoes as independent. A poor shuffle repeats their results, so the "
                "risk may be greater."
            )
        if 0 < win.value < 5 * win.standard_error:
            notes.append(
                "The win is within five standard errors of 0, so N0, SCORE and ruin are rough. Run more shoes."
            )
        if self._unmet or not self.sd_per_100.standard_error < self.sd_per_100.value / 50:
            notes.append("Large wins or losses were too few to tell the SD, so the risk may be greater than it seems.")
        return notes

    def _added(self, other: Self) -> Array:
        return np.asarray(self._totals + other._totals)

    def _counted_the_same(self, other: Self) -> bool:
        same_pace = self._question["coups_per_hour"] == other._question["coups_per_hour"]
        return same_pace and np.array_equal(self._totals[:-1], other._totals[:-1])

    def _fields(self) -> dict[str, Any]:
        by_group = {name: list(map(str, self._sum(name))) for name in _SUMS}
        return self._question | {"coups": self._sum("coups").sum(), "cautions": self._cautions(), "by_group": by_group}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        limits, by_group = field(document, "limits", dict), field(document, "by_group", dict)
        question = {
            "system": field(document, "system", str),
            "name": field(document, "name", str),
            "limits": {end: real(limits, end) if limits.get(end) else None for end in ("least", "most")},
            "coups_per_hour": fraction(document, "coups_per_hour"),
        }
        totals = _no_sums()
        for row, name in zip(totals, _SUMS, strict=True):
            if len(sums := field(by_group, name, list)) != GROUPS:
                raise ValueError(f"its {name} are not of {GROUPS} groups")
            row[:] = [plain(Fraction(fraction({name: written}, name, signed=True))) for written in sums]
        shoes, coups, bet_on, staked, won, squares, _, by_results, implied = totals
        check_summaries(document, shoes=shoes.sum(), coups=coups.sum())
        sound = (shoes >= 0) & (shoes <= coups) & (bet_on >= 0) & (bet_on <= coups) & (won * won <= squares * shoes)
        sound &= shoes == (study := cls(provenance, question, totals))._group_sizes()
        if not np.all(sound & (implied >= 0) & (by_results >= 0) & (by_results <= staked)):
            raise ValueError("it is damaged: its sums do not agree with each other")
        return study

    def __repr__(self) -> str:
        return f"<Risk of {self._question['name']}: {self._covering()}, {self._seed_words()}>"

    def _grid(self) -> Grid:
        pace, (least, most) = float(Fraction(self._question["coups_per_hour"])), self._question["limits"].values()
        limits = f" Limits {least or 0:.10g} to {most or math.inf:.10g}." * bool(least or most)
        figures = {
            "Coups bet on": percent(self.frequency),
            "Win per unit staked": percent(self.advantage),
            "Win a shoe": self.win_per_shoe,
            "Win per 100 coups": self.win_per_100,
            f"Win an hour, at {pace:g} coups": self.win_per_hour,
            "SD per 100 coups": self.sd_per_100,
            "N0, in coups": f"{self.n0:,.0f}" if math.isfinite(self.n0.value) else "never",
            "SCORE": self.score if self.score.value else "0",
            "Bankroll for 5% ruin": f"{needed:,.0f}" if math.isfinite(needed := self.bankroll()) else "none is enough",
        }
        caption = [f"{self._question['name']}.{limits}", f"{self._run_words()} ± is one standard error."]
        return Grid([*caption, *self._cautions()], ["Figure", "Value"], [[*map(str, row)] for row in figures.items()])


def risk(
    system: System,
    shoes: int | float = 10**6,
    rules: RulesLike = None,
    *,
    coups_per_hour: Number = 72,
    limits: tuple[Number, Number] | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
) -> Risk:
    """A system's win, standard deviation, N0, SCORE and risk of ruin. It starts afresh on each shoe.

    Its money has no end, so a system is shown an infinite bankroll. Wherever that is unbiased, each bet's exact
    expectation on the unseen cards is added up instead of its result, which takes far fewer shoes.

    Args:
        system: One of `systems`, your own, or a sum of them.
        coups_per_hour: The table's pace.
        limits: The table's (least, most). A stake above the most is cut to it.
        shoes, rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `Risk`.

    Raises:
        TypeError, ValueError: For a wrong argument. Whatever the system raises is passed on, with its shoe and coup.

    >>> import puntobanco as pb
    >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 1})
    >>> round(pb.risk(counter, 10**4, "las_vegas", seed=1).win_per_shoe.value, 1)
    0.6
    """
    system, terms = as_system(system), checked_terms(1, None, None, limits)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    lineup = lineup_of(system, terms, prices := Prices(run.shoes.rules))
    question = {
        "system": lineup.digest(),
        "name": name_of(system),
        "limits": {"least": float(terms.least_stake) or None, "most": float(terms.most_stake or 0) or None},
        "coups_per_hour": str(money("coups_per_hour", coups_per_hour)),
    }
    # An expectation is unbiased if it is conditioned on all that the bettor knew: on no more than the unseen cards.
    # Under a procedure, those are not equally likely to come next.
    unbiased = not (lineup.peek or run.shoes.rules.shuffle)
    if any("bankroll" in names_in(part.__wrapped__) for part in parts_of(system) if isinstance(part, Strategy)):
        warnings.warn(
            "in risk, table.bankroll is infinite. To follow a shoe's profit, add up table.won in memory; "
            "to stake by a bankroll, use backtest.",
            stacklevel=2,
        )
    twin = partial(_in_python, question, system, terms._replace(bankroll=ENDLESS), unbiased)
    if run.engine == "reference" or not lineup.is_native(run.engine, run.shoes.size * most_coups(run.shoes.rules)):
        return run_job(twin, run, checkpoint)
    prepared = lineup.prepared(lambda bet: unbiased and bet in lineup.used and prices.follows_ranks(bet))
    return run_natively(partial(_natively, question, prepared), twin, run, checkpoint)


def _no_sums() -> Array:
    return np.zeros((len(_SUMS), GROUPS), object)


def _natively(question: dict[str, Any], prepared: Prepared, shoes: Shoes, workers: Workers) -> Risk:
    test = prepared.here()
    *counts, staked, won, squares, expected, settled, by_results, implied = np.array(
        workers.backend.risk(shoes, test, workers), object
    ).T
    part = Fraction(1, test.parts_per_unit)
    expected = (expected * Fraction(test.parts, EXPECTATION_STEPS) + settled) * part
    sums = *counts, staked * part, won * part, squares * part**2, expected, by_results * test.parts * part
    return Risk(Provenance.of(shoes, workers), question, np.array([*sums, implied * part**2]))


def _in_python(
    question: dict[str, Any], system: System, terms: Terms, unbiased: bool, shoes: Shoes, workers: Workers
) -> Risk:
    totals, prices = _no_sums(), Prices(shoes.rules)
    for chain in shoes.parts(1, workers):
        stepper, shoe = start(system, terms, workers), next(shoes_of(chain, prices, workers))
        with located(chain, stepper):
            played = stepper.play(shoe)
        if not (trial := stepper.trial).playing:
            raise OverflowError("a shoe's money outgrew exact counting: give limits=, or use smaller stakes")
        by_bet: dict[Bet, list[tuple[int, Money, Money]]] = defaultdict(list)
        for coup, bets, taken, paid, _ in played:
            for bet, stake, payout in zip(bets, taken, paid, strict=True):
                if stake:
                    by_bet[bet].append((coup, stake, Fraction(payout, PARTS)))
        expected, by_results = Fraction(), Fraction()
        for bet, made in by_bet.items():
            coups, stakes, payouts = zip(*made, strict=True)
            if unbiased and prices.follows_ranks(bet):
                steps = np.floor(shoe.advantages(bet, list(coups)) * EXPECTATION_STEPS + 0.5)
                payouts = tuple(Fraction(int(step), EXPECTATION_STEPS) for step in steps)
            else:
                by_results += sum(stakes)
            expected += sum(stake * payout for stake, payout in zip(stakes, payouts, strict=True))
        won, staked = stepper.money("bankroll") - terms.bankroll, stepper.money("staked")
        implied = round(Fraction(max(variance_of(played, prices, set()), 0)) * 10**6) / Fraction(10**6)
        sums = 1, trial.length, len(played), staked, won, won**2, expected, by_results, implied
        totals[:, group_of(chain.rules, chain.first)] += sums
    return Risk(Provenance.of(shoes, workers), question, totals)
