"""Perfect play: the ceiling for any count."""

from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated

import numpy as np

from puntobanco._game.rules import Rules, RulesLike, each_shoe_is_uniform, require_uniform_shoes
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.payoff import EngineForm, payoff_of
from puntobanco._render.document import DataTable, Document
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.forms import ArrayForm, Ratio, Saved
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._run.totals import Totals
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate

from .bet_study import BetQuestion, BetStudy, check_coups_by_group
from .play import PLAY_COLUMNS, GroupSums, Play, play_by_expectations, play_document
from .slots import SparseTable, recut, slots_of

# Expectations are added in fixed point, with so many parts to the largest payout, so that sums are exact.
_PARTS = 2**34
# A cell of the table gets at most one expectation from each shoe of its group. So this many shoes cannot overflow it.
_MAX_SHOES = 10**10
_SUMS = ("coups", "bets", "won")
_WAY_OUT = "Use count or risk, which settle bets on the cards dealt, or track, which measures shuffle tracking."


@dataclass(frozen=True, eq=False)
class PerfectPlayQuestion(BetQuestion):
    part: Ratio  # of a unit. Winnings are whole numbers of it

    def check_size(self, rules: Rules, shoes: int) -> None:
        if shoes > _MAX_SHOES:
            raise BadValueError("together they have more than the maximum of 10**10 shoes")


class _TableForm(ArrayForm):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> Ints:
        return SparseTable.by_group(provenance.rules, _SUMS).read(saved, name).swapaxes(0, 1)

    def write(self, name: str, value: Ints, provenance: Provenance) -> Saved:
        return {name: SparseTable.by_group(provenance.rules, _SUMS).write(value.swapaxes(0, 1))}

    def add(self, name: str, ours: Ints, theirs: Ints) -> Ints:
        return ours + theirs


@dataclass(frozen=True, eq=False)
class PerfectPlayTotals(Totals):
    by_group: Annotated[Ints, _TableForm()]  # by group and slot: the coups, the bets, and their expected wins in parts

    @property
    def coups_by_group(self) -> Ints:
        return np.asarray(self.by_group[..., 0].sum(axis=1))

    def summaries(self) -> Saved:
        return {"coups": sum(self.coups_by_group.tolist())}

    def check(self, provenance: Provenance) -> None:
        check_coups_by_group(self.coups_by_group, provenance)


@returned
class PerfectPlay(BetStudy):
    """The expected win from betting one unit on every coup with a positive expected value. `perfect_play` returns it.

    It has the four `Estimate`s of a `Play`. It can be printed, added, compared and saved like a `Result`.

    >>> import puntobanco as pb
    >>> best = pb.perfect_play("dragon7", 1000, seed=1)
    >>> f"{best.bet}: bet on {best.frequency:.1%} of coups, at {best.advantage:.1%}"
    'dragon7: bet on 12.2% ± 0.5% of coups, at 7.9% ± 0.2%'
    >>> print(best.win_per_shoe, "a shoe, and", best.win_per_100, "per 100")
    0.787 ± 0.039 a shoe, and 0.962 ± 0.048 per 100
    """

    _FORMAT = "puntobanco-perfect-play"
    _question: PerfectPlayQuestion
    _totals: PerfectPlayTotals

    def at(self, *, cut_card: int | None = None) -> Play:
        """The `Play` at a shallower penetration. It is exactly what the same shoes would give with this `cut_card`.

        Raises:
            ValueError: If the cut is deeper than the run's, or the run's cut cannot be moved, as when it is random.

        >>> import puntobanco as pb
        >>> print(pb.perfect_play("dragon7", 1000, seed=1).at(cut_card=52).win_per_shoe)
        0.317 ± 0.023
        """
        require_uniform_shoes(self.rules, "this saved study's win", _WAY_OUT)
        return play_by_expectations(self._groups(cut_card))

    def _groups(self, cut_card: int | None = None) -> GroupSums:
        slots = slots_of(recut(self.rules, cut_card))
        table = self._totals.by_group[:, :slots].astype(object)  # Python's integers, whose sums cannot overflow
        coups, bets, parts = table.sum(axis=1).T
        won = parts * self._question.part
        return GroupSums(self._provenance.group_sizes(), coups, bets, won, self._provenance.chains)

    @property
    def frequency(self) -> Estimate:
        """The share of coups that are bet on."""
        groups = self._groups()
        return groups.frequency(groups.bets.sum())

    @property
    def advantage(self) -> Estimate:
        """The expected win per unit staked. It is NaN if no bet was made."""
        return self.at().advantage

    @property
    def win_per_shoe(self) -> Estimate:
        """The expected win per shoe, in units."""
        return self.at().win_per_shoe

    @property
    def win_per_100(self) -> Estimate:
        """The expected win per 100 coups dealt, in units."""
        return self.at().win_per_100

    def _document(self) -> Document:
        caption = [f"Perfect play of {self.bet}.", f"{self._run_in_words()} ± is one standard error."]
        if each_shoe_is_uniform(self.rules):
            return play_document(self.at(), caption).extended(self._run_facts())
        # `perfect_play` refuses such rules, but a saved study may have them. Only its frequency means anything.
        caption.append(f"This procedure can change the odds, so the study cannot say what its bets win. {_WAY_OUT}")
        return Document([DataTable(PLAY_COLUMNS[:1], [[self.frequency]], caption)])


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
    """Simulates computer-perfect play of a bet, which is the upper bound for any card counting system.

    Before each coup it computes the bet's exact expected value from the unseen cards, and stakes one unit if that is
    positive. It adds up expected values rather than results, so it needs far fewer shoes than `count`. It uses nothing
    from the previous shoe: `track` measures what shuffle tracking wins.

    Args:
        bet: A `Bet` or its name. It must not depend on suits.
        shoes: How many shoes to play, up to 10**10.
        rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `PerfectPlay`.

    Raises:
        TypeError, ValueError: For a wrong argument, such as a bet that depends on suits, or a shuffle procedure that
            can change the odds.

    >>> import puntobanco as pb
    >>> print(pb.perfect_play("dragon7", 1000, "las_vegas", seed=1).win_per_shoe)
    0.711 ± 0.038
    """
    bet = as_bet(bet)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, most=_MAX_SHOES)
    require_uniform_shoes(run.shoes.rules, "perfect_play", _WAY_OUT)
    payoff = payoff_of(bet, run.shoes.rules)
    payoff.require_only_ranks()
    return run_job(partial(_play_perfectly, bet.name, payoff.engine_form), run, checkpoint)


def _play_perfectly(name: str, payoff: EngineForm, shoes: Shoes, workers: Workers) -> PerfectPlay:
    """The job: the study of one batch of shoes."""
    part = Fraction(payoff.largest or 1, _PARTS)
    polynomial = payoff.polynomial(workers.backend)
    to_parts = float(1 / (payoff.scale * part))  # The polynomial gives the expectation times the payoff's scale.
    table = workers.backend.perfect_play(shoes, polynomial, to_parts, workers)
    question = PerfectPlayQuestion(name, payoff.fingerprint, part)
    return PerfectPlay(Provenance.of(shoes, workers), question, PerfectPlayTotals(table))
