"""`simulate`, the main job, and the `Result` that it finds."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._game.outcomes import BY_CELL, CELLS, SHAPE, WINNER_NAMES
from puntobanco._game.rules import Rules, RulesLike, chain_length, describe, most_coups, shoes_are_independent
from puntobanco._odds.bet import UNLISTED, Bet
from puntobanco._odds.catalogue import CATALOGUE, BetLike, as_bet, as_bets
from puntobanco._odds.identity import identity_of
from puntobanco._odds.listing import possible_cells
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._odds.spread import Spread, spread_of
from puntobanco._render.grid import Grid
from puntobanco._run.deal import chunk_size, coups_of
from puntobanco._run.engines import GROUPS, PayTable, Shoes, Workers, group_of
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._studies.old_study import Provenance, Study, check_summaries
from puntobanco._support.arguments import exact_number, shown
from puntobanco._support.arrays import Ints, frozen
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import denial, require_comparable
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.stored_json import columns, counts, field
from puntobanco._support.text import counted

from .priced import PricedBet, Sums, added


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
        return self._estimates(self._find(bet))[0]

    def house_edge(self, bet: BetLike) -> Estimate:
        """The loss per unit staked on `bet`, a `Bet` or its name, as an `Estimate`. Pushes are counted.

        Raises:
            ValueError: If it sees more than the outcome, and was not among the `bets` of `simulate`.

        >>> import puntobanco as pb
        >>> f"{pb.simulate(1000, seed=1).house_edge('tie'):.1%}"
        '14.8% ± 0.9%'
        """
        return self._estimates(self._find(bet))[1]

    def _estimates(self, bet: PricedBet) -> tuple[Estimate, Estimate]:
        """Its probability and its house edge."""
        independent_coups = self.coups if shoes_are_independent(self.rules) else self._chains()
        return bet.probability(independent_coups), bet.house_edge(self.rules)

    def _find(self, bet: BetLike) -> PricedBet:
        """A name is first sought among the run's bets."""
        name = bet if isinstance(bet, str) else as_bet(bet).name
        found = [priced for priced in self._totals[1] if priced.name == bet]
        if not found:
            bet = as_bet(bet)
            if bet.sees == "outcome":
                return PricedBet.from_tally(name, payoff_of(bet, self.rules), self._totals[0])
            found = self._same_as(bet)
        if len({priced.sums for priced in found}) > 1:
            raise BadValueError(
                f"bet {name!r} could be any of {len(found)} bets in this result. Give each its own name."
            )
        return found[0]

    def _same_as(self, bet: Bet) -> list[PricedBet]:
        """Those of the run's bets that are known to pay as this one does; of its name too, if there are any."""
        bets = self._totals[1]
        identity = identity_of(bet, self.rules) if bets else ""
        same = [priced for priced in bets if priced.payoff == identity or (denial(identity) and priced.bet is bet)]
        if same:
            return [priced for priced in same if priced.name == bet.name] or same
        for namesake in (priced for priced in bets if priced.name == bet.name):
            if reason := denial(identity) or denial(namesake.payoff):
                raise BadValueError(
                    f"it cannot be known that bet {bet.name!r} is the one in this result, since {reason}. "
                    f"Ask for the result's own by its name, {bet.name!r}."
                )
        raise BadValueError(
            f'bet {bet.name!r} has sees="{bet.sees}", so a tally cannot price it, and this run had no bet with '
            "its payoff. Simulate it with simulate(..., bets=[bet])."
        )

    def _by_payoff(self) -> list[PricedBet]:
        """The order in which two runs' bets are matched. Bets with one fingerprint keep theirs."""
        return sorted(self._totals[1], key=lambda priced: priced.payoff)

    def _check_same_question(self, other: Self) -> None:
        ours, theirs = ([priced.payoff for priced in result._by_payoff()] for result in (self, other))
        require_comparable("bet", ours, theirs)
        if ours != theirs:
            names = [[priced.name for priced in result._totals[1]] for result in (self, other)]
            raise BadValueError(f"different bets: {names[0]} and {names[1]} are not known to pay the same")

    def _added(self, other: Self) -> tuple[Ints, tuple[PricedBet, ...]]:
        if self.coups + other.coups >= 2**63:
            raise BadValueError("they have 2**63 coups or more between them")
        theirs, bets = other._by_payoff(), []
        for ours in self._totals[1]:
            match = theirs.pop([priced.payoff for priced in theirs].index(ours.payoff))
            alike = len(ours.groups) == len(match.groups)
            pairs = zip(ours.groups, match.groups, strict=True) if alike else [(ours.sums, match.sums)]
            bets.append(ours._replace(groups=tuple(map(added, pairs))))
        return self._totals[0] + other._totals[0], tuple(bets)

    def _counted_the_same(self, other: Self) -> bool:
        ours, theirs = (sorted(map(_what_was_counted, result._totals[1])) for result in (self, other))
        return ours == theirs and np.array_equal(self._totals[0], other._totals[0])

    def _fields(self) -> dict[str, Any]:
        bets = [bet.document() for bet in self._totals[1]]
        summaries = {"coups": self.coups, "wins": self.wins, "cautions": self._cautions()}
        groups = {"by_group": {"coups": self._totals[0].ravel()}} if self.rules.shuffle else {}
        return summaries | {"bets": bets, "tally": self.tally.ravel().tolist()} | groups

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        cells = counts(document, "tally", CELLS)
        bets = tuple(PricedBet.read(entry, int(cells.sum())) for entry in field(document, "bets", list))
        result = cls(provenance, {}, (_read_groups(document, cells) if provenance.rules.shuffle else cells, bets))
        if cells[possible_cells()].sum() != result.coups:
            raise BadValueError("its tally counts coups that the tableau cannot give")
        if not result.shoes <= result.coups <= result.shoes * most_coups(result.rules):
            raise BadValueError(f"its {result.shoes} shoes cannot have held its {result.coups} coups")
        check_summaries(document, coups=result.coups, wins=result.wins)
        return result

    def __repr__(self) -> str:
        return f"<Result: {counted(self.shoes, 'shoe')}, {counted(self.coups, 'coup')}, seed {self.seed}>"

    def _caption(self) -> list[str]:
        return [
            f"{self._covering()}, {counted(self.coups, 'coup')}. Rules: {describe(self.rules)}.",
            f"{self._seed_words().capitalize()}, engine {self.engine}. ± is one standard error.",
        ]

    def _grid(self) -> Grid:
        bets = dict.fromkeys([*(self._find(CATALOGUE[name]) for name in WINNER_NAMES), *self._totals[1]])
        rows = [[bet.name, f"{bet.sums.wins:,}", *map(percent, self._estimates(bet))] for bet in bets]
        return Grid(self._caption(), ["Bet", "Hits", "Probability", "House edge"], rows)


def _what_was_counted(bet: PricedBet) -> tuple[str, Sums]:
    """A bet that is known by its code may be written in many ways, so only its sums say whether results are equal."""
    sees = bet.payoff.partition(":")[0]
    return sees if sees in UNLISTED else bet.payoff, bet.sums


def _read_groups(document: object, cells: Ints) -> Ints:
    (groups,) = columns(document, "by_group", {"coups": "int64"})
    if len(groups) != GROUPS * CELLS or groups.min() < 0 or (groups.reshape(GROUPS, CELLS).sum(axis=0) != cells).any():
        raise BadValueError("its groups do not add up to its tally")
    return groups.reshape(GROUPS, CELLS)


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
        raise BadValueError(f"precision must be a standard error above 0, such as 1e-5, not {shown(precision)}")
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
        return _Plan(PricedBet(bet.name, identity_of(bet, rules), spread_of(bet, rules), (Sums(),) * GROUPS, bet))
    payoff = payoff_of(bet, rules)
    blank = PricedBet(bet.name, payoff.fingerprint, Spread.of(payoff.off_the_top), (Sums(),))
    return _Plan(blank, None, payoff.table, payoff.floats) if payoff.table else _Plan(blank, payoff)


def _simulate(plans: Sequence[_Plan], shoes: Shoes, workers: Workers) -> Result:
    called = [plan.blank for plan in plans if plan.blank.bet]
    if called:  # on one thread, since they are users' own Python
        for part in shoes.parts(16 if workers.engine == "reference" else chunk_size(shoes.rules), workers):
            called = _pay(called, part, workers)
        workers = workers._replace(progress=None)
    tally, by_kind = workers.backend.tally(shoes, [plan.table for plan in plans if plan.table], workers)
    if not shoes.rules.shuffle:  # an outcome bet's coups are then all but independent, so its tally needs no groups
        tally = tally.reshape(-1, CELLS).sum(axis=0)

    def priced(plan: _Plan) -> PricedBet:
        if plan.by_outcome:
            return PricedBet.from_tally(plan.blank.name, plan.by_outcome, tally)
        if plan.table:
            rows = np.atleast_2d(by_kind.pop(0)).tolist()
            return plan.blank._replace(groups=tuple(Sums.of(plan.payouts, row) for row in rows))
        return called.pop(0)

    return Result(Provenance.of(shoes, workers), {}, (tally, tuple(map(priced, plans))))


def _pay(bets: Sequence[PricedBet], shoes: Shoes, workers: Workers) -> list[PricedBet]:
    """Adds some shoes to the sums of bets that are called."""
    coups, paid = coups_of(shoes, workers), []
    group = group_of(shoes.rules, coups.shoe).astype(np.uint8)
    by_group, group_ends = group.argsort(kind="stable"), np.bincount(group, minlength=GROUPS).cumsum()[:-1]
    for priced in bets:
        assert priced.bet
        payouts = np.split(priced.bet.pays(coups)[by_group], group_ends)
        groups = []
        for sums, own in zip(priced.groups, payouts, strict=True):
            distinct, times = np.unique(own, return_counts=True)
            groups.append(added([sums, Sums.of(distinct.tolist(), times.tolist())]))
        paid.append(priced._replace(groups=tuple(groups)))
    return paid
