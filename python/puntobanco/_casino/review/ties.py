"""Where the records leave out ties, and the odds of the bets there.

A log that skips the ties has only coups that are not ties. A bettor in it must be held to the odds of those coups, or
any bet that loses on a tie would seem to win too often.
"""

from dataclasses import dataclass

import numpy as np

from puntobanco._casino.recorded_arrays import shoe_lengths, table_of_each_coup
from puntobanco._casino.sample import COUPS_FOR_A_TIE, shoes_with_ties_kept
from puntobanco._game.outcomes import Winner
from puntobanco._game.rules import Rules
from puntobanco._odds.exact import off_the_top
from puntobanco._odds.joint import JointLaw, joint_law, joint_law_without_ties
from puntobanco._records.history import Records, recorded_winners
from puntobanco._support.arrays import Array, Flags

from .settlement import SettledWagers

# The chance that this many coups have no tie is one in a million.
COUPS_SURE_OF_A_TIE = 140


@dataclass(frozen=True)
class RecordedOdds:
    """The odds of some bets together, and which odds hold for each coup of the records."""

    ties_kept: Flags  # This says for each coup whether the records of its shoe keep the ties.
    with_ties: JointLaw
    without_ties: JointLaw | None  # This is None if no coup needs it.

    def law(self, ties_kept: bool) -> JointLaw:
        if ties_kept:
            return self.with_ties
        assert self.without_ties is not None
        return self.without_ties

    def of_bets(self, columns: Array) -> "RecordedOdds":
        """Returns the odds of only some of the bets."""
        without_ties = None if self.without_ties is None else self.without_ties.of(columns)
        return RecordedOdds(self.ties_kept, self.with_ties.of(columns), without_ties)


def odds_as_recorded(records: Records, wagers: SettledWagers, rules: Rules) -> RecordedOdds:
    ties_kept = coups_with_ties_kept(records, rules)
    with_ties = joint_law(wagers.payoffs)
    if ties_kept.all():
        return RecordedOdds(ties_kept, with_ties, None)
    without_ties = joint_law_without_ties(wagers.payoffs)

    # One who backs the tie would record it. So at that table, a lack of ties is believed unless it goes on very long.
    bets_that_need_a_tie = np.flatnonzero(without_ties.payouts.max(axis=0) <= 0)
    table = table_of_each_coup(records)
    tables_where_it_is_backed = table[wagers.row[np.isin(wagers.bet, bets_that_need_a_tie)]]
    coups_without_ties = np.bincount(table, ~ties_kept)  # This has an entry for each table.
    is_believed = np.isin(table, tables_where_it_is_backed) & (coups_without_ties[table] < COUPS_SURE_OF_A_TIE)
    return RecordedOdds(ties_kept | is_believed, with_ties, without_ties)


def coups_with_ties_kept(records: Records, rules: Rules) -> Flags:
    """An audit's rule decides, except that a short shoe is taken to keep its ties if its table records any.

    Most short shoes have no tie by chance. To set those apart would strike out the losses of one who backs the tie,
    and leave the wins.
    """
    lengths = shoe_lengths(records)
    tie_chance = float(off_the_top(rules).probability("tie"))
    by_the_audits_rule = shoes_with_ties_kept(records, tie_chance).repeat(lengths)

    table = table_of_each_coup(records)
    table_has_ties = np.isin(table, table[recorded_winners(records) == Winner.TIE])
    shoe_is_short = (lengths < COUPS_FOR_A_TIE).repeat(lengths)
    return np.asarray(by_the_audits_rule | (table_has_ties & shoe_is_short))
