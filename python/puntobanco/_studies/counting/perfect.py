"""Perfect play: the ceiling for any count."""

from concurrent.futures import Executor
from fractions import Fraction
from functools import partial
from typing import Any, Self

import numpy as np

from puntobanco._game.rules import RulesLike, each_shoe_is_uniform, require_uniform_shoes
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.payoff import Payoff, by_rank
from puntobanco._render.grid import Grid
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._studies.old_study import Provenance
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.stored_json import fraction

from .play import BetStudy, GroupSums, Play, group_numbers, play_by_expectations, recut, restored, slots_of, stored

# Each expectation is rounded to a whole number of parts of the largest payout, so that sums are exact.
# A cell gets at most one from each shoe of its group, which bounds the shoes.
_PARTS = 2**34
_MOST_SHOES = 10**10
_SUMS = ("coups", "bets", "won")
_WAY_OUT = "count and risk add up what bets are paid under it, and track measures what it gives away."


@returned
class PerfectPlay(BetStudy):
    """What betting on every coup with a positive expectation is expected to win. `perfect_play` makes it.

    It has the four `Estimate`s of a `Play`, and it prints, adds, compares and saves as a `Result` does.

    >>> import puntobanco as pb
    >>> best = pb.perfect_play("dragon7", 1000, seed=1)
    >>> f"{best.bet}: bet on {best.frequency:.1%} of coups, at {best.advantage:.1%}"
    'dragon7: bet on 12.2% ± 0.5% of coups, at 7.9% ± 0.2%'
    >>> print(best.win_per_shoe, "a shoe, and", best.win_per_100, "per 100")
    0.787 ± 0.039 a shoe, and 0.962 ± 0.048 per 100
    """

    _FORMAT = "puntobanco-perfect-play"
    _totals: Ints  # by group and slot: the coups, the bets, and their expected wins in parts

    def at(self, *, cut_card: int | None = None) -> Play:
        """The `Play` that a run of the same shoes would give with a shallower `cut_card`, exactly.

        Raises:
            ValueError: If the cut is deeper than the run's, or the run cannot be cut again, as under a random cut.

        >>> import puntobanco as pb
        >>> print(pb.perfect_play("dragon7", 1000, seed=1).at(cut_card=52).win_per_shoe)
        0.317 ± 0.023
        """
        require_uniform_shoes(self.rules, "this saved study's win", _WAY_OUT)
        return play_by_expectations(self._groups(cut_card))

    def _groups(self, cut_card: int | None = None) -> GroupSums:
        coups, bets, parts = self._totals[:, : slots_of(recut(self.rules, cut_card))].astype(object).sum(axis=1).T
        won = parts * Fraction(self._question["part"])
        return GroupSums(self._group_sizes(), coups, bets, won, self._chains())

    @property
    def frequency(self) -> Estimate:
        """The share of coups that are bet on."""
        groups = self._groups()
        return groups.frequency(groups.bets.sum())

    @property
    def advantage(self) -> Estimate:
        """The win per unit bet. NaN if no bet was made."""
        return self.at().advantage

    @property
    def win_per_shoe(self) -> Estimate:
        """In units."""
        return self.at().win_per_shoe

    @property
    def win_per_100(self) -> Estimate:
        """In units, per 100 coups dealt."""
        return self.at().win_per_100

    def _added(self, other: Self) -> Ints:
        if self.shoes + other.shoes > _MOST_SHOES:
            raise BadValueError("they have more than 10**10 shoes between them")
        return self._totals + other._totals

    def _counted_the_same(self, other: Self) -> bool:
        return self._question["part"] == other._question["part"] and np.array_equal(self._totals, other._totals)

    def _fields(self) -> dict[str, Any]:
        table = stored(self._totals.swapaxes(0, 1), "group", group_numbers(self.rules), _SUMS)
        coups = sum(self._totals[..., 0].sum(axis=1).tolist())
        return self._question | {"coups": coups, "cautions": [], "by_group": table}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        table = restored(document, "by_group", "group", group_numbers(provenance.rules), _SUMS).swapaxes(0, 1)
        study = cls(provenance, {"part": str(fraction(document, "part"))}, table)
        return study._checked(document, table[..., 0].sum(axis=1))

    def _from_first_pickle(self, state: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        return {"bet": state["bet"], "payoff": None, "part": str(state["_part"])}, state["_table"]

    def _grid(self) -> Grid:
        caption = [f"Perfect play of {self.bet}.", f"{self._run_words()} ± is one standard error."]
        if each_shoe_is_uniform(self.rules):
            return self.at()._grid()._replace(caption=caption)
        # `perfect_play` refuses such rules, but an earlier release saved studies of them.
        caption.append(f"This procedure can change the odds, so the study cannot say what its bets win. {_WAY_OUT}")
        return Grid(caption, ["Frequency"], [[percent(self.frequency)]], labels=0)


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
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
) -> PerfectPlay:
    """Before each coup, works out a bet's exact expectation on the unseen cards, and bets one unit if it is positive.

    That is the ceiling for any count. It adds up each bet's expectation rather than its result, so it needs far fewer
    shoes than `count`. It looks at one shoe at a time: `track` measures what a procedure carries over to the next.

    Args:
        bet: A `Bet` or its name. It must not read suits.
        shoes: How many, up to 10**10.
        rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `PerfectPlay`.

    Raises:
        TypeError, ValueError: For a wrong argument, such as a bet that reads suits, or rules with a procedure that
            can change the odds.

    >>> import puntobanco as pb
    >>> print(pb.perfect_play("dragon7", 1000, "las_vegas", seed=1).win_per_shoe)
    0.711 ± 0.038
    """
    bet = as_bet(bet)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, most=_MOST_SHOES)
    require_uniform_shoes(run.shoes.rules, "perfect_play", _WAY_OUT)
    return run_job(partial(_play_perfectly, bet.name, by_rank(bet, run.shoes.rules)), run, checkpoint)


def _play_perfectly(name: str, payoff: Payoff, shoes: Shoes, workers: Workers) -> PerfectPlay:
    part, backend = Fraction(payoff.largest or 1, _PARTS), workers.backend
    table = backend.perfect_play(shoes, payoff.polynomial(backend), float(1 / (payoff.scale * part)), workers)
    question = {"bet": name, "payoff": payoff.fingerprint, "part": str(part)}
    return PerfectPlay(Provenance.of(shoes, workers), question, table)
