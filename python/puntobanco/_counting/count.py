"""Card counting: reading a run at any trigger and any shallower cut, and turning its advantages into stakes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self, TypeAlias

import numpy as np

from .._engines.arguments import GROUPS, LEAD, PayTable, Shoes, Workers
from .._game.rules import Rules, RulesLike, chain_length, most_coups
from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE, BetLike, as_bet
from .._odds.payoff import payoff_of
from .._odds.tags import Tags, as_tags
from .._running.loop import run_job
from .._running.run import PathLike, ProgressLike, SeedLike, plan_run
from .._running.study import Provenance
from .._support.arguments import Number, exact_number, whole_number
from .._support.arrays import Columns, Floats, Ints
from .._support.display import Grid
from .._support.documents import field, fraction, real
from .._support.public import returned
from ..systems import Counter
from .kelly import kelly_ramp
from .play import HEADER, BetStudy, Play, estimate_play, group_numbers, recut, restored, slots_of, stored

# By running count, as csrc/analysis/count.hpp has them. The last axis is the coups, then their scaled payouts.
Planes: TypeAlias = dict[int, Ints]

_NO_BET = -(2**40)
_SUMS = ("coups", "won")
_MOST_PAYOUTS = 65_535
_MOST_COUNTS = 2048  # each running count that occurs takes about half a megabyte
_counted: dict[str, Bet] = {}  # the latest bets, by fingerprint: a study is data, and holds no function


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
    _totals: tuple[Planes, Planes]  # of shape (slots, gaps, 2), and of shape (groups, slots, 2)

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
            raise TypeError("give either a true-count trigger or running_count, as in at(4) or at(running_count=32)")
        rules = recut(self.rules, cut_card)
        unseen = _unseen_cards(rules)
        if trigger is None:
            needed = [exact_number("running_count", running_count)] * (unseen.max() + 1)
        else:
            true_count = exact_number("trigger", trigger)
            if isinstance(trigger, float):  # so that 52 / 12 is 13/3, and not a shade above or below it
                true_count = true_count.limit_denominator(10**9)
            needed = [true_count * cards / 52 for cards in range(unseen.max() + 1)]
        least = np.array([min(max(math.ceil(count), -(2**30)), 2**30) for count in needed])[unseen]
        return self._plays(rules, lambda running: np.where(running >= least, 0, _NO_BET), always=[0])[0]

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
        rules = recut(self.rules, cut_card)
        plays = self._plays(rules, _floored_true_count(rules))
        return Columns(
            true_count=np.array(list(plays), np.int64),
            frequency=np.array([play.frequency.value for play in plays.values()]),
            advantage=np.array([play.advantage.value for play in plays.values()]),
            standard_error=np.array([play.advantage.standard_error for play in plays.values()]),
        )

    @cached_property
    def best_trigger(self) -> int:
        """The whole true count that won most in this run. If none won, it is one above the highest that occurred."""
        won: dict[int, int] = defaultdict(int)
        floored = _floored_true_count(self.rules)
        for running, plane in self._totals[0].items():
            occurs = plane[..., 0] > 0
            for true_count, (_, sums) in _sums_by_label(floored(running)[occurs], plane[occurs]).items():
                won[true_count] += sums
        best, most, above = max(won) + 1, 0, 0
        for true_count in sorted(won, reverse=True):
            above += won[true_count]
            if above > most:
                best, most = true_count, above
        return best

    def ramp(self, bankroll: Number, limits: tuple[Number, Number], chip: Number = 1, kelly: Number = 1) -> Counter:
        """The `Counter` that stakes by Kelly's rule at each true count, from advantages smoothed over the counts.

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
        ramp = kelly_ramp(self.by_true_count(), self._variance_at, bankroll, limits, chip, kelly)
        if bet := _bet_known_as(self._question["payoff"], self.bet, self.rules):
            return Counter(bet, self.tags, ramp)
        raise ValueError(
            f"this study was saved without its bet, {self.bet!r}, or the bet has changed. "
            f"Make the counter yourself: systems.Counter(bet, {list(self.tags)}, {ramp})"
        )

    def _variance_at(self, advantage: float) -> float:
        """A payout's variance moves with its mean. This is exact for a bet with two payouts."""
        mean, variance, third = self._question["moments"].values()
        shift = advantage - mean
        return float(variance and max(variance + shift * third / variance - shift**2, variance / 2))

    def _cautions(self) -> list[str]:
        notes, best = self._few_chains(), self.at(self.best_trigger)
        if total := sum(self.tags):
            notes.append(f"These tags add up to {total:+}, not 0, so the true count drifts. Bet by the running count.")
        _, variance, third = self._question["moments"].values()
        if best.bets and variance:
            # Bennett's bound on the chance that so many fair bets win so much, which holds at long odds too.
            # It must be below 1 in 10,000, since the best of some hundred triggers was picked. A poor shuffle may
            # repeat each bet in every shoe of a chain.
            bets = best.bets / chain_length(self.rules)
            odds = max(third / variance, math.sqrt(variance))
            luck = odds * best.advantage.value / variance
            if bets * variance / odds**2 * ((1 + luck) * math.log1p(luck) - luck) < math.log(10_000):
                notes.append("The best trigger was picked from this run, and its win may be chance.")
        return notes

    def _plays(self, rules: Rules, labels_for: Callable[[int], Ints], always: Sequence[int] = ()) -> dict[int, Play]:
        """A play for each label, which bets on the cells that `labels_for(running count)` gives that label.

        The estimates come from the exact table. The table by group lacks the gap, and so the exact number of unseen
        cards: for the error bars, each of its cells counts by the share of that cell's coups that are bet on.
        """
        slots = slots_of(rules)
        group_coups = np.zeros(GROUPS, np.int64)
        sums: dict[int, _Sums] = defaultdict(_Sums, {label: _Sums() for label in always})
        by_gap, by_group = self._totals
        for running in sorted(by_gap):
            plane, groups = by_gap[running][:slots], by_group[running][:, :slots]
            group_coups += groups[..., 0].sum(axis=1)
            labels = labels_for(running)
            chosen = (plane[..., 0] > 0) & (labels != _NO_BET)
            if not chosen.any():
                continue
            present, row = np.unique(labels[chosen], return_inverse=True)
            bets = np.zeros((len(present), slots))
            np.add.at(bets, (row, chosen.nonzero()[0]), plane[chosen][:, 0])
            share = bets / np.maximum(plane[..., 0].sum(axis=1), 1)
            shared_out = share @ groups.astype(np.float64)  # by group, label, and bets or payouts
            for index, (label, (count, won)) in enumerate(_sums_by_label(labels[chosen], plane[chosen]).items()):
                sums[label].add(count, won, shared_out[:, index], float((bets[index] * (1 - share[index])).sum()))
        return {label: self._play(sums[label], group_coups) for label in sorted(sums)}

    def _play(self, sums: "_Sums", group_coups: Ints) -> Play:
        scale = Fraction(self._question["scale"])
        won = sums.won / scale
        variance = self._variance_at(float(won / sums.bets) if sums.bets else self._question["moments"]["mean"])
        bets_in, won_in = sums.by_group[:, 0], sums.by_group[:, 1] / float(scale)
        return estimate_play(sums.bets, won, self._group_sizes(), group_coups, bets_in, won_in, sums.shared, variance)

    def _added(self, other: Self) -> tuple[Planes, ...]:
        _check_sums_fit(self._question, self.rules, self.shoes + other.shoes)
        return tuple(
            ours | theirs | {running: ours[running] + theirs[running] for running in ours.keys() & theirs.keys()}
            for ours, theirs in zip(self._totals, other._totals, strict=True)
        )

    def _counted_the_same(self, other: Self) -> bool:
        return all(self._question[name] == other._question[name] for name in ("tags", "scale")) and all(
            ours.keys() == theirs.keys() and all(np.array_equal(ours[running], theirs[running]) for running in ours)
            for ours, theirs in zip(self._totals, other._totals, strict=True)
        )

    def _fields(self) -> dict[str, Any]:
        (by_gap, by_group), unseen, groups = self._totals, _unseen_cards(self.rules), group_numbers(self.rules)
        counts = [
            {
                "running_count": running,
                "by_cards": stored(by_gap[running], "unseen", unseen, _SUMS),
                "by_group": stored(by_group[running].swapaxes(0, 1), "group", groups, _SUMS),
            }
            for running in sorted(by_gap)
        ]
        return self._question | {"coups": sum(int(plane[..., 0].sum()) for plane in by_gap.values()), "counts": counts}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        tags, moments = field(document, "tags", list), field(document, "moments", dict)
        if len(tags) != 13 or {type(tag) for tag in tags} != {int}:
            raise ValueError("its tags are not 13 whole numbers")
        reach = 4 * provenance.rules.decks * sum(map(abs, as_tags(tags)))
        question = {
            "tags": tags,
            "scale": fraction(document, "scale"),
            "largest": whole_number("its largest", field(document, "largest", int), 0, 2**31),
            "moments": {name: real(moments, name, -1e299) for name in ("mean", "variance", "third")},
        }
        rules, by_gap, by_group = provenance.rules, Planes(), Planes()
        for entry in field(document, "counts", list):
            running = whole_number("its running_count", field(entry, "running_count", int), -reach, reach)
            by_gap[running] = restored(entry, "by_cards", "unseen", _unseen_cards(rules), _SUMS)
            by_group[running] = restored(entry, "by_group", "group", group_numbers(rules), _SUMS).swapaxes(0, 1).copy()
            if not np.array_equal(by_gap[running].sum(axis=1), by_group[running].sum(axis=0)):
                raise ValueError(f"its two tables for the running count {running} do not agree")
        coups = sum(plane[..., 0].sum(axis=1) for plane in by_group.values())
        return cls(provenance, question, (by_gap, by_group))._checked(document, coups)

    def _from_first_pickle(self, state: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        question = {"bet": state["bet"], "payoff": None, "tags": list(state["tags"]), "scale": str(state["_scale"])}
        moments = dict(zip(("mean", "variance", "third"), state["_moments"], strict=True))
        return question | {"largest": 2**31, "moments": moments}, state["_tables"]

    def _caption(self) -> list[str]:
        tags = " ".join(map(str, self.tags))
        return [
            f"Counting {self.bet} with the tags {tags}, ace to king.",
            f"{self._run_words()} ± is one standard error.",
        ]

    def _grid(self) -> Grid:
        best = self.best_trigger
        rows = [
            [f"{trigger:+}{' (best)' * (trigger == best)}", *self.at(trigger)._cells()]
            for trigger in range(best - 2, best + 3)
        ]
        return Grid([*self._caption(), *self._cautions()], ["Trigger", *HEADER], rows)


class _Sums:
    def __init__(self) -> None:
        self.bets, self.won, self.shared = 0, 0, 0.0
        self.by_group: Floats = np.zeros((GROUPS, 2))

    def add(self, bets: int, won: int, by_group: Floats, shared: float) -> None:
        self.bets, self.won, self.shared = self.bets + bets, self.won + won, self.shared + shared
        self.by_group += by_group


def _check_sums_fit(question: dict[str, Any], rules: Rules, shoes: int) -> None:
    if shoes > (most := 2**63 // (question["largest"] * most_coups(rules) or 1)):
        raise ValueError(f"shoes={shoes} is too many to add up the payouts of {question['bet']!r}: the most is {most}")


def _unseen_cards(rules: Rules) -> Ints:
    """By slot and gap, which is how far a coup's deciding position is ahead of the cards seen."""
    least, most = (rules.burn, rules.burn) if isinstance(rules.burn, int) else (1, 10)
    gaps = np.arange(least - 6, most - 3) if rules.last_coup.endswith("one_more") else np.arange(least, most + 1)
    return 52 * rules.decks - (np.arange(slots_of(rules))[:, None] - LEAD - gaps)


def _floored_true_count(rules: Rules) -> Callable[[int], Ints]:
    unseen = np.maximum(_unseen_cards(rules), 1)
    return lambda running: 52 * running // unseen


def _sums_by_label(labels: Ints, cells: Ints) -> dict[int, list[int]]:
    """The coups and payouts of each label, in ascending order of label."""
    present, row = np.unique(labels, return_inverse=True)
    sums = np.zeros((len(present), 2), np.int64)
    np.add.at(sums, row, cells)
    return dict(zip(present.tolist(), sums.tolist(), strict=True))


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
        raise ValueError(f"bet {bet.name!r} has {len(payoff.floats):,} payouts, and count takes {_MOST_PAYOUTS:,}")
    scale, exact = payoff.whole_scale(2**31), payoff.off_the_top
    question = {
        "bet": bet.name,
        "payoff": payoff.fingerprint,
        "tags": list(by_rank),
        "scale": str(scale),
        "largest": round(payoff.largest * scale),
        "moments": {"mean": float(exact.mean), "variance": float(exact.variance), "third": float(exact.third_moment)},
    }
    _check_sums_fit(question, run.shoes.rules, run.shoes.size)
    _remember(payoff.fingerprint, bet)
    job = partial(_count, question, payoff.scaled(scale), payoff.table)
    return run_job(job, run, checkpoint, seconds=8)  # the tables take a while to send


def _count(
    question: dict[str, Any], payouts: Ints, table: PayTable | None, shoes: Shoes, workers: Workers
) -> CountStudy:
    planes = workers.backend.count(shoes, question["tags"], payouts, table, workers)
    return CountStudy(Provenance.of(shoes, workers), question, planes)


def _check_tags_fit(by_rank: Sequence[int], rules: Rules) -> None:
    # An unbalanced count drifts through the shoe; around that it strays six standard deviations either way.
    drift = 4 * rules.decks * sum(by_rank)
    spread = math.sqrt(rules.decks * (sum(tag**2 for tag in by_rank) - sum(by_rank) ** 2 / 13))
    if (counts := round(abs(drift) + 12 * spread)) > _MOST_COUNTS:
        raise ValueError(
            f"these tags are too large for the tally: with decks={rules.decks} the running count would take about "
            f"{counts} values, and the limit is {_MOST_COUNTS}. "
            f"Divide the tags by {math.ceil(counts / _MOST_COUNTS)} and round them."
        )


def _remember(fingerprint: str, bet: Bet) -> None:
    _counted.pop(fingerprint, None)
    _counted[fingerprint] = bet
    for stale in list(_counted)[:-256]:
        _counted.pop(stale, None)


def _bet_known_as(fingerprint: str | None, name: str, rules: Rules) -> Bet | None:
    for bet in CATALOGUE.get(name), _counted.get(fingerprint or ""):
        if bet and fingerprint in (None, payoff_of(bet, rules).fingerprint):
            return bet
    return None
