"""What a way of choosing when to bet would win."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._game.rules import Rules, cut_range, most_coups
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._render.grid import Grid, Tabulated
from puntobanco._run.engines import GROUPS, LEAD
from puntobanco._studies.old_study import Study, check_summaries, known_under
from puntobanco._support.arguments import whole_number
from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.statistics.estimator import Batches, Known, positive_ratio, ratio, share
from puntobanco._support.stored_json import columns, field

from .odds import at_advantage

HEADER = ("Frequency", "Advantage", "Win a shoe", "Win per 100 coups")
_BETS_TO_A_LARGE_ONE = 3  # perfect play's advantage is the mean of its bets' sizes, and rests on the larger of them


@returned
@dataclass(frozen=True)
class Play(Tabulated):
    """The figures for betting one unit on chosen coups. `at`, of a `CountStudy` or a `PerfectPlay`, makes it.

    The first four are `Estimate`s, whose error bars take the shoe as the unit, or a procedure's chain.

    Attributes:
        frequency: The share of coups that are bet on.
        advantage: The win per unit bet. NaN if no bet was made.
        win_per_shoe: In units.
        win_per_100: In units, per 100 coups dealt.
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

    def _cells(self) -> list[str]:
        return [percent(self.frequency), percent(self.advantage), str(self.win_per_shoe), str(self.win_per_100)]

    def _grid(self) -> Grid:
        return Grid([], HEADER, [self._cells()], labels=0)


def slots_of(rules: Rules) -> int:
    """These rules deal just the coups in the slots below this."""
    strict = rules.last_coup in ("stop", "one_more")
    return 52 * rules.decks - cut_range(rules)[0] - strict + LEAD + 1


def recut(rules: Rules, cut_card: object) -> Rules:
    """The rules with a shallower cut, whose coups are the first of those that `rules` deal."""
    if cut_card is None:
        return rules
    if not isinstance(rules.cut_card, int):
        raise BadValueError(
            f"this run's cut_card={rules.cut_card} is random, so it cannot be cut again. Run a fixed cut."
        )
    behind = whole_number("cut_card", cut_card, 0, 624)
    if behind < rules.cut_card:
        raise BadValueError(
            f"cut_card={behind} is deeper than this run's {rules.cut_card}, so those coups were not dealt. "
            f"Choose {rules.cut_card} or more, or run again with the deeper cut."
        )
    if behind > rules.cut_card and rules.shuffle and rules.shuffle.change_every > 1 and rules.shuffle.pickup != "dealt":
        raise BadValueError(
            f"with pickup={rules.shuffle.pickup!r}, the cut card decides how a shoe is gathered, and so the next shoe. "
            f"This run cannot be cut again: run it with cut_card={behind}."
        )
    return dataclasses.replace(rules, cut_card=behind)


class BetStudy(Study):
    """A study of one bet, whose coups are filed by slot and by group."""

    @property
    def bet(self) -> str:
        """The bet's name."""
        return str(self._question["bet"])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.bet!r}: {self._covering()}, {self._seed_words()}>"

    def _checked(self, document: dict[str, Any], coups: Any) -> Self:
        """For a stored study, given each group's coups."""
        shoes, payoff = self._group_sizes(), document.get("payoff") and field(document, "payoff", str)
        if not np.all((shoes <= coups) & (coups <= shoes * float(most_coups(self.rules)))):
            raise BadValueError("its shoes cannot have held its coups")
        check_summaries(document, coups=sum(coups.tolist()))
        self._question = {"bet": field(document, "bet", str), "payoff": payoff} | self._question
        return self


def stored(table: Ints, across: str, labels: Ints, sums: Sequence[str]) -> dict[str, Array]:
    """A table by slot and label, as columns with a row for each cell that has coups."""
    slot, column = table[..., 0].nonzero()
    keys = {"position": (slot - LEAD).astype(np.int16), across: labels[slot, column].astype(np.int16)}
    return keys | dict(zip(sums, table[slot, column].T, strict=True))


def restored(document: object, name: str, across: str, labels: Ints, sums: Sequence[str]) -> Ints:
    """Undoes `stored`. Each slot's labels must be consecutive numbers."""
    dtypes = {"position": "int16", across: "int16"} | dict.fromkeys(sums, "int64")
    (position, label, *found), table = columns(document, name, dtypes), np.zeros((*labels.shape, len(sums)), np.int64)
    try:
        table[position + LEAD, label - labels[position + LEAD, 0]] = np.transpose(found)
    except IndexError:
        raise BadValueError("it counts coups that its rules cannot deal") from None
    return table


def group_numbers(rules: Rules) -> Ints:
    """By slot and group."""
    return np.broadcast_to(np.arange(GROUPS), (slots_of(rules), GROUPS))


class GroupSums(NamedTuple):
    """A play's sums for each group of shoes."""

    shoes: Array
    coups: Array
    bets: Array
    won: Array
    chains: int  # in all

    def batches(self, top: Fraction | int, tops: Array, bottoms: Array, hidden: float = 0) -> Batches:
        """`top` is the exact sum of `tops`, which may be rounded."""
        found = Batches.of(tops, bottoms, dealt=self.shoes, bets=self.bets)
        return found._replace(top=top, hidden=hidden)

    def frequency(self, bets: int, hidden: float = 0) -> Estimate:
        return share(self.batches(bets, self.bets, self.coups, hidden), self.chains)


def play_by_results(
    bets: int, won: Fraction, groups: GroupSums, shared: float, payouts: Distribution, rules: Rules
) -> Play:
    """From what the bets were paid.

    Args:
        shared: Bets that could not be told apart by group were shared out, which hides this much variance in them.
        payouts: The law of one payout, off the top.
    """
    advantage = float(won / bets) if bets else 0.0
    # A few bets that all lost, or all won, must not be given the small variance of a bet that always does so.
    fair, as_found = (at_advantage(payouts, max(mean, payouts.mean)) for mean in (0.0, advantage))
    payout = as_found if as_found.variance > fair.variance else fair
    hidden = shared * (payout.variance + advantage**2)

    def of(batches: Batches, times: int = 1) -> Estimate:
        known = Known(times**2 * bets * payout.variance if bets else None, due=bets / payout.kurtosis)
        return ratio(batches, known_under(rules, known))

    return Play(
        groups.frequency(bets, shared),
        of(groups.batches(won, groups.won, groups.bets, shared * payout.variance)._replace(bottom=bets)),
        of(groups.batches(won, groups.won, groups.shoes, hidden)),
        of(groups.batches(100 * won, 100 * groups.won, groups.coups, 100**2 * hidden), times=100),
        bets,
        sum(groups.coups.tolist()),
    )


def play_by_expectations(groups: GroupSums) -> Play:
    """From the positive expectations of the bets."""
    bets, won = sum(groups.bets.tolist()), sum(groups.won.tolist())
    return Play(
        groups.frequency(bets),
        positive_ratio(groups.batches(won, groups.won, groups.bets), due=bets / _BETS_TO_A_LARGE_ONE),
        positive_ratio(groups.batches(won, groups.won, groups.shoes), due=bets),
        positive_ratio(groups.batches(100 * won, 100 * groups.won, groups.coups), due=bets),
        bets,
        sum(groups.coups.tolist()),
    )
