"""Perfect play: the ceiling for any count."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._game.rules import Rules, RulesLike, describe
from .._odds.catalogue import BetLike, as_bet
from .._odds.polynomial import Polynomial, merged
from .._running.job import Job, carry_out, one_by_one
from .._running.run import ProgressLike, SeedLike, Setting, Source, engine_label, plan_run
from .._support.arrays import Ints
from .._support.display import Grid, Tabulated, counted
from .._support.estimate import Estimate
from .._support.public import public
from .cuts import GROUPS, LEAD, group_sizes, recut, slots_of
from .play import Groups, Play, estimate_play

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Each expectation is rounded to a whole number of parts of the largest payout, so that sums are exact.
# A cell gets at most one from each shoe of its group, which bounds the shoes.
_PARTS = 2**34
_MOST_SHOES = 10**10


@public
class PerfectPlay(Tabulated):
    """What betting on every coup with a positive expectation is expected to win. `perfect_play` makes it.

    It has the four figures of a `Play`, and `bet`, `rules`, `seed`, `first_shoe`, `shoes` and `engine`.
    """

    bet: str
    rules: Rules
    seed: int
    first_shoe: int
    shoes: int
    engine: str
    _table: Ints  # by group and slot: the coups, the bets, and their expected wins in parts
    _part: Fraction

    def __init__(self, **_fields: Any) -> None:
        vars(self).update(_fields)

    def at(self, *, cut_card: int | None = None) -> Play:
        """Exactly what a run of the same shoes with that shallower cut would give."""
        sums = self._table[:, : slots_of(recut(self.rules, cut_card))].astype(object).sum(axis=1)
        coups, bets, won = sums.T.astype(np.float64)
        groups = Groups(group_sizes(self.first_shoe, self.shoes), coups, bets, won * float(self._part))
        all_coups, all_bets, all_won = sums.sum(axis=0)
        return estimate_play(all_coups, all_bets, all_won * self._part, groups)

    @property
    def frequency(self) -> Estimate:
        return self.at().frequency

    @property
    def advantage(self) -> Estimate:
        return self.at().advantage

    @property
    def win_per_shoe(self) -> Estimate:
        return self.at().win_per_shoe

    @property
    def win_per_100(self) -> Estimate:
        return self.at().win_per_100

    def __eq__(self, other: object) -> bool:
        """Whatever the engine or threads."""
        if not isinstance(other, PerfectPlay):
            return NotImplemented
        fields = ("rules", "seed", "first_shoe", "shoes", "_part")
        return all(getattr(self, name) == getattr(other, name) for name in fields) and np.array_equal(
            self._table, other._table
        )

    def __repr__(self) -> str:
        return f"<PerfectPlay of {self.bet!r}: {counted(self.shoes, 'shoe')}, seed {self.seed}>"

    def _grid(self) -> Grid:
        run = (
            f"{counted(self.shoes, 'shoe')}, seed {self.seed}. Rules: {describe(self.rules)}. ± is one standard error."
        )
        return self.at()._grid()._replace(caption=[f"Perfect play of {self.bet}.", run])


@dataclass(frozen=True)
class _PlayingPerfectly(Job[Ints]):
    source: Source
    polynomial: Polynomial
    part: Fraction

    in_order = False

    def perform(self, first: int, size: int, setting: Setting) -> Ints:
        parts = 1 / (self.polynomial.scale * self.part)
        if setting.engine != "reference":
            return _core.perfect_play(self.source.deals, first, size, self.polynomial.native(), float(parts), setting)
        from ..reference import _studies

        rules, seed = self.source
        variables, sums = self.polynomial.for_reference()
        table = np.zeros((GROUPS, slots_of(rules), 3), np.int64)
        for shoe in one_by_one(first, size, setting):
            for seen, deciding, _ in _studies.watch(rules, seed, shoe):
                unseen = merged([4 * rules.decks - cards for cards in seen], variables)
                won = max(int(_studies.expectation(sums, unseen) * parts + Fraction(1, 2)), 0)
                table[shoe % GROUPS, deciding + LEAD] += 1, won > 0, won
        return table

    def merge(self, total: Ints, part: Ints) -> Ints:
        return total + part


def perfect_play(
    bet: BetLike,
    shoes: int | float = 10**5,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: "Executor | None" = None,
) -> PerfectPlay:
    """Before each coup, works out the bet's exact expectation on the unseen cards, and bets if it is positive.

    It adds up expected wins rather than actual ones, so it needs far fewer shoes than `count`.
    It serves any bet that does not read suits. The other arguments are those of `simulate`.
    """
    bet = as_bet(bet)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, most=_MOST_SHOES)
    polynomial = Polynomial.of(bet, run.source.rules)
    part = Fraction(polynomial.largest or 1, _PARTS)
    finished = carry_out(_PlayingPerfectly(run.source, polynomial, part), run)
    return PerfectPlay(
        bet=bet.name,
        rules=run.source.rules,
        seed=run.source.seed,
        first_shoe=run.first,
        shoes=run.size,
        engine=engine_label(finished.engines),
        _table=finished.totals,
        _part=part,
    )
