"""`simulate`, the main job, and the `Result` that it finds."""

import math
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from .._dealing.deal import chunk_size, coups_of, deal
from .._engines.arguments import GROUPS, PayTable, Shoes, Workers, group_of
from .._game.coups import OF_THE_SHOE
from .._game.outcomes import BY_CELL, CELLS, SHAPE, WINNER_NAMES
from .._game.rules import Rules, RulesLike, chain_length, describe, most_coups
from .._odds.bet import UNLISTED, Bet, evaluate
from .._odds.catalogue import CATALOGUE, BetLike, as_bet, as_bets
from .._odds.listing import possible_cells, sampled_fingerprint
from .._odds.payoff import Payoff, payoff_of
from .._running.loop import run_job
from .._running.run import PathLike, ProgressLike, SeedLike, plan_run
from .._running.study import Provenance, Study, check_summaries
from .._support.arguments import exact_number, shown
from .._support.arrays import Ints, frozen
from .._support.display import Grid, counted
from .._support.documents import columns, counts, digits, field, real
from .._support.estimate import Estimate, percent, ratio, scatter_of
from .._support.public import returned

_WELL_MET = 100  # times that a payout is expected to have occurred
_PARTS = 2**64  # payouts are added as whole numbers of these, so that the sums do not depend on their order


class Sums(NamedTuple):
    """Some coups, those on which a bet won, and the sums of its payouts and of their squares, in parts."""

    coups: int = 0
    wins: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, payouts: Iterable[Fraction | float], counts: Iterable[int]) -> "Sums":
        parts = [(int(payout * _PARTS), coups) for payout, coups in zip(payouts, counts, strict=True) if coups]
        return added(cls(n, n * (paid > 0), n * paid, n * paid**2) for paid, n in parts)


def added(sums: Iterable[Sums]) -> Sums:
    return Sums(*map(sum, zip(*sums, strict=True)))


class Spread(NamedTuple):
    """A bet's exact chance of a win, its variance, and the chance of its rarest payout."""

    chance: float
    variance: float
    rarest: float

    @classmethod
    def of(cls, payoff: Payoff) -> "Spread":
        exact = payoff.off_the_top
        return cls(float(exact.chance), float(exact.variance), min(exact.ways.values()) / exact.total)


class PricedBet(NamedTuple):
    name: str
    payoff: str  # the fingerprint
    spread: Spread | None  # None if that would take a long sum
    groups: tuple[Sums, ...]  # one; or one for each group of chains, if what it pays on a chain's coups is related
    bet: Bet | None = None  # the one that was run, if it is called on dealt coups and is still known

    @property
    def sums(self) -> Sums:
        return added(self.groups)

    def estimates(self) -> tuple[Estimate, Estimate]:
        """The probability and the edge."""
        coups, wins, total, squares = self.sums
        chance, variance, rarest = self.spread or (0, 0, 0)
        units = sum(group.coups > 0 for group in self.groups) if self.groups[1:] else coups
        scatters: list[Any] = [wins - Fraction(wins**2, coups), squares - Fraction(total**2, coups)]
        if self.groups[1:]:
            coups_in, *sums_in, _ = np.array(self.groups, object).T
            scatters = [scatter_of(tops, coups_in) for tops in sums_in]

        def estimate(top: Fraction, scatter: Any, exact: float, least_chance: float) -> Estimate:
            """A sample that has hardly met some payout says little of the variance, so then the exact one is used.
            That is of independent coups, so between groups it is only a floor."""
            unmet = self.spread and (exact == 0 or coups * least_chance < _WELL_MET)
            trusted_from = 0 if not unmet else 1 if self.groups[1:] else math.inf
            return ratio(top, coups, units, scatter or math.inf, implied=coups * exact, trusted_from=trusted_from)

        return (
            estimate(Fraction(wins), scatters[0], chance * (1 - chance), min(chance, 1 - chance)),
            estimate(Fraction(-total, _PARTS), scatters[1] / _PARTS**2, variance, rarest),
        )


def _price(name: str, payoff: Payoff, tally: Ints) -> PricedBet:
    """An outcome bet, from a tally or from one for each group."""
    groups = (payoff.of_tally(row).ways for row in tally.reshape(-1, CELLS))
    return PricedBet(
        name, payoff.fingerprint, Spread.of(payoff), tuple(Sums.of(ways, ways.values()) for ways in groups)
    )


@returned
class Result(Study):
    """The tally of a simulation, from which any outcome bet is priced. `simulate` makes it, and it prints as a table.

    Results add with `+` if they have the same rules and bets and no shoe in common, and otherwise raise ValueError.
    They are equal if they cover the same shoes and counted the same, whatever the engine or threads.

    >>> import puntobanco as pb
    >>> result = pb.simulate(600, seed=1) + pb.simulate(400, seed=1, first_shoe=600)
    >>> result.coups, result.wins, result.tally.shape
    (81849, {'player': 36587, 'banker': 37516, 'tie': 7746}, (10, 10, 2, 2, 2, 2))
    """

    _FORMAT = "puntobanco-result"
    _totals: tuple[Ints, tuple[PricedBet, ...]]  # under a procedure, the cells have a row for each group

    @property
    def tally(self) -> Ints:
        """Coups by player_total, banker_total, player_drew, banker_drew, player_pair and banker_pair."""
        return frozen(np.asarray(self._totals[0].reshape(-1, *SHAPE).sum(axis=0)))

    @property
    def coups(self) -> int:
        """How many were dealt."""
        return int(self.tally.sum())

    @property
    def wins(self) -> dict[str, int]:
        """The hits of "player", "banker" and "tie": how many coups had each result."""
        cells = self.tally.ravel()
        return {name: int(cells[BY_CELL["winner"] == side].sum()) for side, name in enumerate(WINNER_NAMES)}

    def probability(self, bet: BetLike) -> Estimate:
        """The share of the coups on which `bet`, a `Bet` or its name, wins something, as an `Estimate`.

        Raises:
            ValueError: If it sees more than the outcome, and was not among the `bets` of `simulate`.

        >>> import puntobanco as pb
        >>> f"{pb.simulate(1000, seed=1).probability('tie'):.2%}"
        '9.46% ± 0.10%'
        """
        return self._find(bet).estimates()[0]

    def house_edge(self, bet: BetLike) -> Estimate:
        """The loss per unit staked on `bet`, a `Bet` or its name, as an `Estimate`. Pushes are counted.

        Raises:
            ValueError: If it sees more than the outcome, and was not among the `bets` of `simulate`.

        >>> import puntobanco as pb
        >>> f"{pb.simulate(1000, seed=1).house_edge('tie'):.1%}"
        '14.8% ± 0.9%'
        """
        return self._find(bet).estimates()[1]

    def _find(self, bet: BetLike) -> PricedBet:
        """A name is first sought among the run's bets."""
        name, bets = bet if isinstance(bet, str) else as_bet(bet).name, self._totals[1]
        if not (found := [priced for priced in bets if priced.name == bet]):
            if (bet := as_bet(bet)).sees == "outcome":
                return _price(name, payoff_of(bet, self.rules), self._totals[0])
            payoff = fingerprint(bet, self.rules) if bets else ""
            if not (found := [priced for priced in bets if priced.payoff == payoff]):
                raise ValueError(
                    f'bet {name!r} has sees="{bet.sees}", so a tally cannot price it, and this run had no bet with '
                    "its payoff. Simulate it with simulate(..., bets=[bet])."
                )
            if bet.sees in UNLISTED and not any(priced.bet is bet for priced in found):
                _warn_of_the_sample(name, bet.sees)
            found = [priced for priced in found if priced.name == name] or found
        if len({priced.sums for priced in found}) > 1:
            raise ValueError(f"bet {name!r} could be any of {len(found)} bets in this result. Give each its own name.")
        return found[0]

    def _by_payoff(self) -> list[PricedBet]:
        """The order in which two runs' bets are matched. Bets with one fingerprint keep theirs."""
        return sorted(self._totals[1], key=lambda priced: priced.payoff)

    def _check_same_question(self, other: Self) -> None:
        if [priced.payoff for priced in self._by_payoff()] != [priced.payoff for priced in other._by_payoff()]:
            names = [[priced.name for priced in result._totals[1]] for result in (self, other)]
            raise ValueError(f"different bets: {names[0]} and {names[1]} do not pay the same")

    def _warn_of_doubts(self) -> None:
        for priced in self._totals[1]:
            if priced.payoff.startswith(UNLISTED):
                _warn_of_the_sample(priced.name, priced.payoff.partition(":")[0])

    def _added(self, other: Self) -> tuple[Ints, tuple[PricedBet, ...]]:
        if self.coups + other.coups >= 2**63:
            raise ValueError("they have 2**63 coups or more between them")
        theirs, bets = other._by_payoff(), []
        for ours in self._totals[1]:
            match = theirs.pop([priced.payoff for priced in theirs].index(ours.payoff))
            alike = len(ours.groups) == len(match.groups)
            pairs = zip(ours.groups, match.groups, strict=True) if alike else [(ours.sums, match.sums)]
            bets.append(ours._replace(groups=tuple(map(added, pairs))))
        return self._totals[0] + other._totals[0], tuple(bets)

    def _counted_the_same(self, other: Self) -> bool:
        ours, theirs = ([(priced.payoff, priced.sums) for priced in each._by_payoff()] for each in (self, other))
        return ours == theirs and np.array_equal(self._totals[0], other._totals[0])

    def _fields(self) -> dict[str, Any]:
        """Sums of payouts are strings, since JavaScript would round them."""

        def written(sums: Sums) -> dict[str, object]:
            return {"wins": sums.wins, "total": str(sums.total), "squares": str(sums.squares)}

        bets = [
            {"name": bet.name, "payoff": bet.payoff, **written(bet.sums), "exact": bet.spread and bet.spread._asdict()}
            | ({"groups": [{"coups": sums.coups} | written(sums) for sums in bet.groups]} if bet.groups[1:] else {})
            for bet in self._totals[1]
        ]
        summaries = {"coups": self.coups, "wins": self.wins, "cautions": self._cautions()}
        groups = {"by_group": {"coups": self._totals[0].ravel()}} if self.rules.shuffle else {}
        return summaries | {"bets": bets, "tally": self.tally.ravel().tolist()} | groups

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        cells = counts(document, "tally", CELLS)
        bets = tuple(_read_bet(entry, int(cells.sum())) for entry in field(document, "bets", list))
        result = cls(provenance, {}, (_read_groups(document, cells) if provenance.rules.shuffle else cells, bets))
        if cells[possible_cells()].sum() != result.coups:
            raise ValueError("its tally counts coups that the tableau cannot give")
        if not result.shoes <= result.coups <= result.shoes * most_coups(result.rules):
            raise ValueError(f"its {result.shoes} shoes cannot have held its {result.coups} coups")
        check_summaries(document, coups=result.coups, wins=result.wins)
        return result

    def __repr__(self) -> str:
        return f"<Result: {counted(self.shoes, 'shoe')}, {counted(self.coups, 'coup')}, seed {self.seed}>"

    def _cautions(self) -> list[str]:
        return self._few_chains() + [
            f"Bet {bet.name!r} sees cards: prizes that this run has not met are not in its edge or its error bar."
            for bet in self._totals[1]
            if bet.payoff.startswith(UNLISTED)
        ]

    def _caption(self) -> list[str]:
        return [
            f"{self._covering()}, {counted(self.coups, 'coup')}. Rules: {describe(self.rules)}.",
            f"{self._seed_words().capitalize()}, engine {self.engine}. ± is one standard error.",
            *self._cautions(),
        ]

    def _grid(self) -> Grid:
        bets = dict.fromkeys([*(self._find(CATALOGUE[name]) for name in WINNER_NAMES), *self._totals[1]])
        rows = [[bet.name, f"{bet.sums.wins:,}", *map(percent, bet.estimates())] for bet in bets]
        return Grid(self._caption(), ["Bet", "Hits", "Probability", "House edge"], rows)


def fingerprint(bet: Bet, rules: Rules) -> str:
    return sampled_fingerprint(bet, rules) if bet.sees in UNLISTED else payoff_of(bet, rules).fingerprint


def _warn_of_the_sample(name: str, sees: str) -> None:
    warnings.warn(
        f'bet {name!r} has sees="{sees}", so it was matched on only a sample of coups. '
        "If a rare prize has changed between the runs, their figures are of different bets.",
        stacklevel=4,
    )


def _read_groups(document: object, cells: Ints) -> Ints:
    (groups,) = columns(document, "by_group", {"coups": "int64"})
    if len(groups) != GROUPS * CELLS or groups.min() < 0 or (groups.reshape(GROUPS, CELLS).sum(axis=0) != cells).any():
        raise ValueError("its groups do not add up to its tally")
    return groups.reshape(GROUPS, CELLS)


def _read_bet(entry: Any, coups: int) -> PricedBet:
    def read(sums: object, coups: int) -> Sums:
        found = Sums(coups, field(sums, "wins", int), digits(sums, "total"), digits(sums, "squares"))
        if not (0 <= found.wins <= coups and found.total**2 <= coups * found.squares):
            raise ValueError(f"the sums of its bet {shown(name)} cannot be right")
        return found

    name = field(entry, "name", str)
    groups: tuple[Sums, ...] = (whole := read(entry, coups),)
    if "groups" in entry:
        groups = tuple(read(group, field(group, "coups", int)) for group in field(entry, "groups", list))
    if len(groups) not in (1, GROUPS) or added(groups) != whole:
        raise ValueError(f"the groups of its bet {shown(name)} do not add up")
    spread = None if (exact := entry.get("exact")) is None else Spread(*(real(exact, key) for key in Spread._fields))
    if spread and max(spread.chance, spread.rarest) > 1:
        raise ValueError(f"the exact odds of its bet {shown(name)} cannot be right")
    return PricedBet(name, field(entry, "payoff", str), spread, groups)


def simulate(
    shoes: int | float = 10**7,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    bets: Iterable[BetLike] | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    precision: float | None = None,
) -> Result:
    """Shuffles and plays shoes, and counts the outcomes. The result depends only on the rules and the shoes.

    Args:
        shoes: How many: any whole number, 1e7 included.
        rules: A `Rules`, a preset's name, or None for Spain's.
        seed: An integer below 2**64, a NumPy SeedSequence or Generator to draw one from, or None for a fresh one.
        first_shoe: The number of the first shoe, for splitting a seed's shoes between runs.
        threads: By default, every CPU that the process may use; or one for each of an executor's tasks.
        engine: "auto", one of `engines()`, "reference" or "cuda".
        progress: None shows a bar if the run is long and someone is watching; True and False force it.
            A function is called with (shoes_done, shoes_total).
        bets: Bets to price as well. Only those that see more than the outcome need to be listed.
        executor: Spreads the run over a process pool, a Dask cluster or any other Executor.
        checkpoint: A file to save progress in, and to resume from. `seed=None` adopts its seed.
        precision: Stops early, once the banker's house edge has this standard error. Warns if `shoes` run out first.

    Returns:
        A `Result`.

    Raises:
        TypeError, ValueError: For a wrong argument, or a checkpoint that is damaged or is of another run.
        OSError: If the checkpoint cannot be written.

    >>> import puntobanco as pb
    >>> result = pb.simulate(10**5, "macau", seed=1)
    >>> f"{result.house_edge('banker'):.2%}"
    '1.05% ± 0.03%'
    """
    listed = [] if bets is None else list(dict.fromkeys(as_bets(bets)))
    on_outcomes = all(bet.sees == "outcome" for bet in listed)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, gpu=on_outcomes)
    goal = None if precision is None else exact_number("precision", precision)
    if goal is not None and goal <= 0:
        raise ValueError(f"precision must be a standard error above 0, such as 1e-5, not {shown(precision)}")
    job = partial(_simulate, [_plan(bet, run.shoes.rules) for bet in listed])
    if goal is None:
        return run_job(job, run, checkpoint)

    # The precision is tested only after whole strides, so where a run stops depends on nothing but its shoes.
    # A stride is about a hundredth of the shoes needed, and enough coups for their standard error to be trusted.
    stride = 1 << (max(int(1 / goal**2) // 64, 2048) // most_coups(run.shoes.rules)).bit_length() - 1
    if run.shoes.rules.shuffle:  # the standard error needs a chain in every group
        stride = max(stride, GROUPS * chain_length(run.shoes.rules))
    result = run_job(job, run, checkpoint, stride=stride, enough=lambda found: _banker_error(found) <= goal)
    if (error := _banker_error(result)) > goal:
        needed = Decimal(int(result.shoes * (Fraction(error) / goal) ** 2))
        warnings.warn(
            f"all {result.shoes:,} shoes were played, and the banker's edge has a standard error of {error:.2g}. "
            f"The precision that was asked for needs about {needed:.1e} shoes.",
            stacklevel=2,
        )
    return result


def _banker_error(result: Result) -> float:
    return result.house_edge(CATALOGUE["banker"]).standard_error


class _Plan(NamedTuple):
    """How a bet is priced: from the tally, from a table in the engine, or by calling it on dealt coups."""

    blank: PricedBet
    by_outcome: Payoff | None = None
    table: PayTable | None = None
    payouts: Sequence[float] = ()  # of the table's kinds


def _plan(bet: Bet, rules: Rules) -> _Plan:
    if bet.sees in UNLISTED:
        read: set[str] = set()
        evaluate(bet, deal(64, rules, seed=1), read)
        groups = (Sums(),) * (1 if read.isdisjoint(OF_THE_SHOE) and not rules.shuffle else GROUPS)
        return _Plan(PricedBet(bet.name, fingerprint(bet, rules), None, groups, bet))
    payoff = payoff_of(bet, rules)
    blank = PricedBet(bet.name, payoff.fingerprint, Spread.of(payoff), (Sums(),))
    return _Plan(blank, None, payoff.table, payoff.floats) if payoff.table else _Plan(blank, payoff)


def _simulate(plans: Sequence[_Plan], shoes: Shoes, workers: Workers) -> Result:
    called = [plan.blank for plan in plans if plan.blank.bet]
    if called:  # on one thread, since they are users' own Python
        for part in shoes.parts(16 if workers.engine == "reference" else chunk_size(shoes.rules), workers):
            called = _pay(called, part, workers)
        workers = workers._replace(progress=None)
    tally, by_kind = workers.backend.tally(shoes, [plan.table for plan in plans if plan.table], workers)

    def priced(plan: _Plan) -> PricedBet:
        if plan.by_outcome:
            return _price(plan.blank.name, plan.by_outcome, tally)
        if plan.table:
            rows = np.atleast_2d(by_kind.pop(0)).tolist()
            return plan.blank._replace(groups=tuple(Sums.of(plan.payouts, row) for row in rows))
        return called.pop(0)

    return Result(Provenance.of(shoes, workers), {}, (tally, tuple(map(priced, plans))))


def _pay(bets: Sequence[PricedBet], shoes: Shoes, workers: Workers) -> list[PricedBet]:
    """Adds some shoes to the sums of bets that are called."""
    coups, paid = coups_of(shoes, workers), []
    for priced in bets:
        assert priced.bet
        payouts, groups = priced.bet.pays(coups), list(priced.groups)
        in_group = group_of(shoes.rules, coups.shoe) if groups[1:] else None
        for group, sums in enumerate(groups):
            distinct, counts = np.unique(payouts[... if in_group is None else in_group == group], return_counts=True)
            groups[group] = added([sums, Sums.of(distinct.tolist(), counts.tolist())])
        paid.append(priced._replace(groups=tuple(groups)))
    return paid
