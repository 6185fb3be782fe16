"""`Play`: what a way of choosing when to bet would win, and how its error bars are found."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from fractions import Fraction

from puntobanco._game.rules import Rules
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._render.document import Column, DataTable, Document, Facts
from puntobanco._render.documented import Documented
from puntobanco._run.provenance import known_under
from puntobanco._support.arrays import Array
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.statistics.estimator import Batches, Known, positive_ratio, ratio, share

from .odds import at_advantage

# The columns of a table of plays. `play_row` gives their values.
PLAY_COLUMNS = (
    Column("frequency", "Frequency", percent),
    Column("advantage", "Advantage", percent),
    Column("win_per_shoe", "Win per shoe"),
    Column("win_per_100", "Win per 100 coups"),
)
# A data frame has these as well.
COUNT_COLUMNS = (Column("bets", None), Column("coups", None))

# Perfect play's advantage is the mean of its bets' expectations, and most of that comes from the larger ones. About one
# bet in so many is large, and the estimator gives an error only once enough of those are due.
_BETS_FOR_A_LARGE_ONE = 3


@returned
@dataclass(frozen=True)
class Play(Documented):
    """What betting one unit on selected coups wins. `CountStudy.at` and `PerfectPlay.at` return it.

    The first four attributes are `Estimate`s. Their error bars allow for the dependence between the coups of a shoe,
    and between the shoes that a shuffle procedure links.

    Attributes:
        frequency: The share of coups that are bet on.
        advantage: The mean win per unit staked. It is NaN if no bet was made.
        win_per_shoe: The mean win per shoe, in units.
        win_per_100: The mean win per 100 coups dealt, in units.
        bets: How many bets were made.
        coups: How many coups were dealt.

    >>> import puntobanco as pb
    >>> play = pb.perfect_play("dragon7", 1000, seed=1).at()
    >>> play.bets, play.coups
    (9960, 81849)
    """

    frequency: Estimate
    advantage: Estimate
    win_per_shoe: Estimate
    win_per_100: Estimate
    bets: int
    coups: int

    def _document(self) -> Document:
        return play_document(self)


def play_row(play: Play) -> list[Estimate]:
    return [play.frequency, play.advantage, play.win_per_shoe, play.win_per_100]


def play_document(play: Play, caption: Sequence[str] = ()) -> Document:
    """A table of one row. JSON has the play's fields at its top level."""
    table = DataTable([*PLAY_COLUMNS, *COUNT_COLUMNS], [[*play_row(play), play.bets, play.coups]], caption)
    return Document([table, Facts({field.name: getattr(play, field.name) for field in fields(play)})])


@dataclass(frozen=True)
class GroupSums:
    """A play's sums for each group of shoes."""

    shoes: Array
    coups: Array
    bets: Array
    won: Array
    chains: int  # in all the groups together

    def batches(self, top: Fraction | int, tops: Array, bottoms: Array, hidden_variance: float = 0) -> Batches:
        """The groups as the estimator takes them. `top` is the exact sum of `tops`, which may be rounded."""
        batches = Batches.of(tops, bottoms, dealt=self.shoes, bets=self.bets)
        return batches._replace(top=top, hidden=hidden_variance)

    def frequency(self, bets: int, hidden_variance: float = 0) -> Estimate:
        return share(self.batches(bets, self.bets, self.coups, hidden_variance), self.chains)


def play_by_results(
    bets: int, won: Fraction, groups: GroupSums, hidden_variance: float, payouts: Distribution, rules: Rules
) -> Play:
    """The play of a count, from what its bets were paid.

    Args:
        bets, won: The exact totals.
        groups: The same sums by group, which may be rounded.
        hidden_variance: Bets that could not be told apart by group were shared out between the groups. That hides
            this much variance in the number of bets.
        payouts: The law of one payout, off the top.
        rules: Those of the run.
    """
    advantage = float(won / bets) if bets else 0.0
    payout = _cautious_law(payouts, advantage)

    def estimate(batches: Batches, times: int = 1) -> Estimate:
        variance = times**2 * bets * payout.variance if bets else None
        return ratio(batches, known_under(rules, Known(variance, due=bets / payout.kurtosis)))

    # The win varies both with the payouts and with the number of bets. The win per bet varies only with the payouts.
    hidden_in_win = hidden_variance * (payout.variance + advantage**2)
    hidden_in_advantage = hidden_variance * payout.variance
    per_bet = groups.batches(won, groups.won, groups.bets, hidden_in_advantage)._replace(bottom=bets)
    per_shoe = groups.batches(won, groups.won, groups.shoes, hidden_in_win)
    per_100_coups = groups.batches(100 * won, 100 * groups.won, groups.coups, 100**2 * hidden_in_win)
    return Play(
        frequency=groups.frequency(bets, hidden_variance),
        advantage=estimate(per_bet),
        win_per_shoe=estimate(per_shoe),
        win_per_100=estimate(per_100_coups, times=100),
        bets=bets,
        coups=sum(groups.coups.tolist()),
    )


def _cautious_law(payouts: Distribution, advantage: float) -> Distribution:
    """The law of one payout at this advantage, or at a fair one if that varies more.

    A few bets that all lost, or all won, must not be given the small variance of a bet that always does so.
    """
    fair = at_advantage(payouts, max(0.0, payouts.mean))
    as_found = at_advantage(payouts, max(advantage, payouts.mean))
    return as_found if as_found.variance > fair.variance else fair


def play_by_expectations(groups: GroupSums) -> Play:
    """Perfect play, from the positive expectations of its bets."""
    bets = sum(groups.bets.tolist())
    won = sum(groups.won.tolist())
    return Play(
        frequency=groups.frequency(bets),
        advantage=positive_ratio(groups.batches(won, groups.won, groups.bets), due=bets / _BETS_FOR_A_LARGE_ONE),
        win_per_shoe=positive_ratio(groups.batches(won, groups.won, groups.shoes), due=bets),
        win_per_100=positive_ratio(groups.batches(100 * won, 100 * groups.won, groups.coups), due=bets),
        bets=bets,
        coups=sum(groups.coups.tolist()),
    )
