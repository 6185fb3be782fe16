"""Card counting: reading a run at any trigger and any shallower cut, and turning its advantages into stakes."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._betting.counter import Counter
from puntobanco._game.rules import (
    Rules,
    RulesLike,
    each_shoe_is_uniform,
    most_coups,
    require_uniform_shoes,
)
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.payoff import payoff_of
from puntobanco._odds.tags import Tags, as_tags
from puntobanco._render.grid import Grid
from puntobanco._run.engines import PayTable, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._studies.old_study import Provenance
from puntobanco._support.arguments import Number, exact_number, whole_number
from puntobanco._support.arrays import Columns, Ints
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import returned
from puntobanco._support.stored_json import field, fraction, real

from .kelly import kelly_ramp
from .odds import BetOdds, bet_known_as, moments_of, remember, two_payouts_with
from .play import HEADER, BetStudy, GroupSums, Play, group_numbers, play_by_results, recut, restored, stored
from .tables import NO_BET, Labeller, Planes, Tables, floored_true_count, unseen_cards
from .trigger import SHOES_FOR_A_UNIT

_SUMS = ("coups", "won")
_MOST_PAYOUTS = 65_535
_MOST_COUNTS = 2048  # each running count that occurs takes about half a megabyte
_SHARES_SHOWN = (0.5, 0.25, 0.1, 0.01, 0.001)  # of the coups: the printed triggers bet on these if none is the best


class _Totals(NamedTuple):
    tables: Tables
    odds: BetOdds | None = None  # a checkpoint lacks them, as does a study that was saved with only three moments


@returned
class CountStudy(BetStudy):
    """One counting run, from which any trigger and any shallower cut can be read. `count` makes it.

    It prints, adds, compares and saves as a `Result` does.

    >>> import puntobanco as pb
    >>> study = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**5, seed=1)
    >>> study.bet, study.tags, study.best_trigger
    ('dragon7', (0, 0, 0, -1, -1, -1, -1, 2, 2, 0, 0, 0, 0), 4)
    """

    _FORMAT = "puntobanco-count-study"
    _totals: _Totals

    @property
    def tags(self) -> tuple[int, ...]:
        """Thirteen of them, ace to king."""
        return tuple(self._question["tags"])

    def at(
        self, trigger: Number | None = None, *, running_count: Number | None = None, cut_card: int | None = None
    ) -> Play:
        """The `Play` of betting one unit whenever the count is high enough.

        Args:
            trigger: The true count to bet from.
            running_count: Or the running count to bet from, which serves unbalanced tags.
            cut_card: Gives exactly what a run of the same shoes with that shallower cut would.

        Raises:
            TypeError: Unless just one of `trigger` and `running_count` is given.
            ValueError: If the cut is deeper than the run's, or the run cannot be cut again, as under a random cut.

        >>> import puntobanco as pb
        >>> study = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**5, seed=1)
        >>> f"{study.at(4).advantage:.1%}"
        '9.3% ± 0.8%'
        """
        if (trigger is None) == (running_count is None):
            raise BadTypeError("give either a true-count trigger or running_count, as in at(4) or at(running_count=32)")
        rules = recut(self.rules, cut_card)
        unseen = unseen_cards(rules)
        if trigger is None:
            needed = [exact_number("running_count", running_count)] * (unseen.max() + 1)
        else:
            true_count = exact_number("trigger", trigger)
            if isinstance(trigger, float):  # so that 52 / 12 is 13/3, and not a shade above or below it
                true_count = true_count.limit_denominator(10**9)
            needed = [true_count * cards / 52 for cards in range(unseen.max() + 1)]
        least = np.array([min(max(math.ceil(count), -(2**30)), 2**30) for count in needed])[unseen]
        return self._plays(rules, lambda running: np.where(running >= least, 0, NO_BET), always=[0])[0]

    def by_true_count(self, *, cut_card: int | None = None) -> Columns:
        """`Columns` with a row for each floored `true_count` that occurred: its `frequency`, the `advantage`, and that
        advantage's `standard_error`. `cut_card` is a shallower cut, as for `at`.

        Raises:
            ValueError: If the cut is deeper than the run's, or the run cannot be cut again.

        >>> import puntobanco as pb
        >>> table = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**4, seed=1).by_true_count()
        >>> table.frequency[table.true_count == 0].round(2).tolist()
        [0.22]
        """
        plays = self._plays_by_true_count(cut_card)
        return Columns(
            true_count=np.array(list(plays), np.int64),
            frequency=np.array([play.frequency.value for play in plays.values()]),
            advantage=np.array([play.advantage.value for play in plays.values()]),
            standard_error=np.array([play.advantage.standard_error for play in plays.values()]),
        )

    @property
    def best_trigger(self) -> int:
        """The whole true count from which a bet is expected to win most.

        It is chosen by exact expectations on other shoes, so the win that `at` gives for it is unbiased. Where no count
        clearly wins a unit in 1,000 shoes, it is one above the highest that occurred, at which no bet is made.

        Raises:
            ValueError: Under a procedure that can change the odds, or if the study was saved without its bet's odds.
        """
        way_out = "Choose a trigger from one run's by_true_count(), and price it with at() on another seed."
        require_uniform_shoes(self.rules, "best_trigger", way_out)
        if (trigger := self._required_odds("best_trigger").trigger()) is not None:
            return trigger
        return max(self._totals.tables.coups_by_true_count(self.rules)) + 1

    def ramp(self, bankroll: Number, limits: tuple[Number, Number], chip: Number = 1, kelly: Number = 1) -> Counter:
        """The `Counter` that makes Kelly's stake at each true count: it maximises the bankroll's expected logarithm.

        The advantages are smoothed over the counts.

        Args:
            bankroll: What the stakes are sized for.
            limits: The table's (least, most). Where Kelly's stake is under half of the least, it bets nothing.
            chip: Each stake is the nearest whole number of these within the limits.
            kelly: The share of Kelly's stake, such as 0.5.

        Raises:
            ValueError: If no true count is clearly worth a bet from this bankroll.

        >>> import puntobanco as pb
        >>> study = pb.count("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], 10**5, "las_vegas", seed=1)
        >>> study.ramp(bankroll=50_000, limits=(25, 100), chip=25).ramp
        {4: 25, 5: 50, 6: 75, 7: 100}
        """
        payouts = self._required_odds("ramp").payouts
        ramp = kelly_ramp(self._plays_by_true_count(), payouts, bankroll, limits, chip, kelly)
        if bet := bet_known_as(self._question, self.rules):
            return Counter(bet, self.tags, ramp)
        raise BadValueError(
            f"this study was saved without its bet, {self.bet!r}, or the bet has changed. "
            f"Make the counter yourself: systems.Counter(bet, {list(self.tags)}, {ramp})"
        )

    @cached_property
    def _odds(self) -> BetOdds | None:
        if self._totals.odds:
            return self._totals.odds
        bet = bet_known_as(self._question, self.rules)
        return BetOdds.of(payoff_of(bet, self.rules), self.tags) if bet else None

    def _required_odds(self, wanted: str) -> BetOdds:
        if not self._odds:
            raise BadValueError(
                f"{wanted} needs the odds of {self.bet!r}, and this study was saved without them. "
                f"Run count on one more shoe, with the same bet, tags and rules, and add that to this study."
            )
        return self._odds

    @property
    def _winning_trigger(self) -> int | None:
        """The best trigger; or None if no count wins, or none can be chosen."""
        return self._odds.trigger() if self._odds else None

    def _plays_by_true_count(self, cut_card: int | None = None) -> dict[int, Play]:
        rules = recut(self.rules, cut_card)
        return self._plays(rules, floored_true_count(rules))

    def _plays(self, rules: Rules, labels_for: Labeller, always: Sequence[int] = ()) -> dict[int, Play]:
        """A play for each label, which bets on the cells that have it."""
        tables, scale = self._totals.tables, Fraction(self._question["scale"])
        shoes, coups, chains = self._group_sizes(), tables.coups_by_group(rules), self._chains()
        payouts, plays = self._payouts, {}
        for label, sums in tables.sums(rules, labels_for, always).items():
            groups = GroupSums(shoes, coups, sums.by_group[:, 0], sums.by_group[:, 1] / float(scale), chains)
            plays[label] = play_by_results(sums.bets, sums.won / scale, groups, sums.shared, payouts, self.rules)
        return plays

    @property
    def _payouts(self) -> Distribution:
        return self._odds.payouts if self._odds else two_payouts_with(**self._question["moments"])

    def _added(self, other: Self) -> _Totals:
        _check_sums_fit(self._question, self.rules, self.shoes + other.shoes)
        return _Totals(self._totals.tables.plus(other._totals.tables), self._totals.odds or other._totals.odds)

    def _counted_the_same(self, other: Self) -> bool:
        same_question = all(self._question[name] == other._question[name] for name in ("tags", "scale"))
        return same_question and self._totals.tables.equals(other._totals.tables)

    def _fields(self) -> dict[str, Any]:
        (by_gap, by_group), odds = self._totals
        unseen, groups = unseen_cards(self.rules), group_numbers(self.rules)
        counts = [
            {
                "running_count": running,
                "by_cards": stored(by_gap[running], "unseen", unseen, _SUMS),
                "by_group": stored(by_group[running].swapaxes(0, 1), "group", groups, _SUMS),
            }
            for running in sorted(by_gap)
        ]
        coups = sum(int(plane[..., 0].sum()) for plane in by_gap.values())
        return self._question | (odds.fields() if odds else {}) | {"coups": coups, "counts": counts}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        tags, moments = field(document, "tags", list), field(document, "moments", dict)
        if len(tags) != 13 or {type(tag) for tag in tags} != {int}:
            raise BadValueError("its tags are not 13 whole numbers")
        reach = 4 * provenance.rules.decks * sum(map(abs, as_tags(tags)))
        question = {
            "tags": tags,
            "scale": str(fraction(document, "scale")),
            "largest": whole_number("its largest", field(document, "largest", int), 0, 2**31),
            "moments": {name: real(moments, name, -1e299) for name in ("mean", "variance", "third")},
        }
        rules, by_gap, by_group = provenance.rules, Planes(), Planes()
        for entry in field(document, "counts", list):
            running = whole_number("its running_count", field(entry, "running_count", int), -reach, reach)
            by_gap[running] = restored(entry, "by_cards", "unseen", unseen_cards(rules), _SUMS)
            by_group[running] = restored(entry, "by_group", "group", group_numbers(rules), _SUMS).swapaxes(0, 1).copy()
            if not np.array_equal(by_gap[running].sum(axis=1), by_group[running].sum(axis=0)):
                raise BadValueError(f"its two tables for the running count {running} do not agree")
        totals = _Totals(Tables(by_gap, by_group), BetOdds.read(document) if "payouts" in document else None)
        return cls(provenance, question, totals)._checked(document, totals.tables.coups_by_group(rules))

    def _from_first_pickle(self, state: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        question = {"bet": state["bet"], "payoff": None, "tags": list(state["tags"]), "scale": str(state["_scale"])}
        moments = dict(zip(("mean", "variance", "third"), state["_moments"], strict=True))
        return question | {"largest": 2**31, "moments": moments}, _Totals(Tables(*state["_tables"]))

    def _caption(self) -> list[str]:
        tags = " ".join(map(str, self.tags))
        return [
            f"Counting {self.bet} with the tags {tags}, ace to king.",
            f"{self._run_words()} ± is one standard error.",
        ]

    def _cautions(self) -> list[str]:
        if total := sum(self.tags):
            drift = f"These tags add up to {total:+}, not 0, so the true count drifts."
            return [f"{drift} Bet by the running count, which may win far more than any trigger here."]
        return []

    def _verdict(self) -> str:
        """On the best trigger."""
        if not each_shoe_is_uniform(self.rules):
            return "No trigger is named the best, since this procedure can change the odds by which it is chosen."
        if not self._odds:
            return "No trigger is named the best, since this study was saved without its bet's odds."
        if self._winning_trigger is None and sum(self.tags) != 0:
            return "No true count wins, but a running count may: read one with at(running_count=...)."
        if self._winning_trigger is None:
            return f"No count wins: by exact expectations, none clearly gains a unit in {SHOES_FOR_A_UNIT:,} shoes."
        return "The best trigger was chosen by exact expectations, on other shoes."

    def _triggers_by_frequency(self) -> list[int]:
        """Some to print that owe nothing to the results."""
        coups = self._totals.tables.coups_by_true_count(self.rules)
        true_counts, up_to = list(coups), list(accumulate(coups.values()))
        return sorted({true_counts[bisect_left(up_to, (1 - share) * up_to[-1])] for share in _SHARES_SHOWN})

    def _grid(self) -> Grid:
        best = self._winning_trigger
        triggers = self._triggers_by_frequency() if best is None else range(best - 2, best + 3)
        rows = [
            [f"{trigger:+} (best)" if trigger == best else f"{trigger:+}", *self.at(trigger)._cells()]
            for trigger in triggers
        ]
        return Grid([*self._caption(), self._verdict(), *self._cautions()], ["Trigger", *HEADER], rows)


def _check_sums_fit(question: dict[str, Any], rules: Rules, shoes: int) -> None:
    if shoes > (most := 2**63 // (question["largest"] * most_coups(rules) or 1)):
        raise BadValueError(
            f"shoes={shoes} is too many to add up the payouts of {question['bet']!r}: the most is {most}"
        )


def count(
    bet: BetLike,
    tags: Iterable[int] | Tags,
    shoes: int | float = 10**7,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
) -> CountStudy:
    """Counts cards against a bet. One run answers every trigger and every shallower cut card.

    The running count is the sum of the seen cards' tags, and the true count is that for each deck that is unseen.

    Args:
        bet: A `Bet` or its name: any that sees the outcome, ranks or the opening.
        tags: Whole numbers: 10 of them, ace to ten, or 13, ace to king; or what `best_tags` returns.
        shoes, rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `CountStudy`.

    Raises:
        TypeError, ValueError: For a wrong argument, such as tags whose running count would take over 2,048 values.

    >>> import puntobanco as pb
    >>> study = pb.count("dragon7", pb.best_tags("dragon7"), 10**5, "las_vegas", seed=1)
    >>> print(study.at(4).win_per_shoe)
    0.681 ± 0.061
    """
    bet = as_bet(bet)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    _check_tags_fit(by_rank := as_tags(tags), run.shoes.rules)
    payoff = payoff_of(bet, run.shoes.rules)
    if len(payoff.floats) > _MOST_PAYOUTS:
        raise BadValueError(f"bet {bet.name!r} has {len(payoff.floats):,} payouts, and count takes {_MOST_PAYOUTS:,}")
    scale = payoff.whole_scale(2**31)
    question = {
        "bet": bet.name,
        "payoff": payoff.fingerprint,
        "tags": list(by_rank),
        "scale": str(scale),
        "largest": round(payoff.largest * scale),
        "moments": moments_of(payoff),
    }
    _check_sums_fit(question, run.shoes.rules, run.shoes.size)
    remember(payoff.fingerprint, bet)
    job = partial(_count, question, payoff.scaled(scale), payoff.table)
    study = run_job(job, run, checkpoint, seconds=8)  # the tables take a while to send
    # The odds are added last, so that no worker has to be sent them, or has to choose a trigger to send its part back.
    return CountStudy(study._provenance, question, _Totals(study._totals.tables, BetOdds.of(payoff, by_rank)))


def _count(
    question: dict[str, Any], payouts: Ints, table: PayTable | None, shoes: Shoes, workers: Workers
) -> CountStudy:
    planes = workers.backend.count(shoes, question["tags"], payouts, table, workers)
    return CountStudy(Provenance.of(shoes, workers), question, _Totals(Tables(*planes)))


def _check_tags_fit(by_rank: Sequence[int], rules: Rules) -> None:
    # An unbalanced count drifts through the shoe; around that it strays six standard deviations either way.
    drift = 4 * rules.decks * sum(by_rank)
    spread = math.sqrt(rules.decks * (sum(tag**2 for tag in by_rank) - sum(by_rank) ** 2 / 13))
    if (counts := round(abs(drift) + 12 * spread)) > _MOST_COUNTS:
        raise BadValueError(
            f"these tags are too large for the tally: with decks={rules.decks} the running count would take about "
            f"{counts} values, and the limit is {_MOST_COUNTS}. "
            f"Divide the tags by {math.ceil(counts / _MOST_COUNTS)} and round them."
        )
