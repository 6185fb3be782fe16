"""Where the records leave out ties, and the odds of the bets there."""

import numpy as np

from puntobanco._casino.sample import shoes_with_ties_kept
from puntobanco._game.outcomes import Winner
from puntobanco._game.rules import Rules
from puntobanco._odds.exact import off_the_top
from puntobanco._records.records import Records
from puntobanco._support.arrays import Flags

from .joint import Joint, joint_odds, joint_odds_without_ties
from .ledger import Settled, tables_of_coups

_TIES_DUE = 30  # so many coups have no tie once in twenty times
_TIES_SURELY_DUE = 140  # and so many, once in a million times


def odds_as_recorded(records: Records, wagers: Settled, rules: Rules) -> tuple[Flags, dict[bool, Joint]]:
    """For each coup, whether its shoe's records keep ties; and the odds of the bets, by whether they do.

    One who backs a tie would record it, so at that table a short run without any is taken as it stands.
    """
    ties_kept = _coups_with_ties_kept(records, rules)
    joints = {True: joint_odds(wagers.bets, rules)}
    if not ties_kept.all():
        joints[False] = joint_odds_without_ties(wagers.bets, rules)
        win_only_on_a_tie = np.flatnonzero(joints[False].payouts.max(axis=0) <= 0)
        table = tables_of_coups(records)
        tie_is_backed = np.isin(table, table[wagers.row[np.isin(wagers.bet, win_only_on_a_tie)]])
        ties_kept |= tie_is_backed & (np.bincount(table, ~ties_kept)[table] < _TIES_SURELY_DUE)
    return ties_kept, joints


def _coups_with_ties_kept(records: Records, rules: Rules) -> Flags:
    """An audit's rule decides, but a short shoe goes with its table.

    Most short shoes have no tie by chance. To set those apart would strike out the losses of one who backs the tie,
    and leave the wins.
    """
    lengths = np.diff(records._bounds)
    ties_kept = shoes_with_ties_kept(records, float(off_the_top(rules).probability("tie"))).repeat(lengths)
    table = tables_of_coups(records)
    table_has_ties = np.isin(table, table[records._winners == Winner.TIE])
    return np.asarray(ties_kept | (table_has_ties & (lengths < _TIES_DUE).repeat(lengths)))
