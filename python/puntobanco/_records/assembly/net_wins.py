"""Checking that a column such as "Profit" holds the bettor's net win on each row.

It could instead be a running total, the house's win, or all that was handed over, with 0 for a loss. Many wagers would
then pass for mispaid. So most rows that won on a hand must have been paid roughly as usual, and so must most that lost.
"""

import numpy as np

from puntobanco._records.history import RecordedWagers
from puntobanco._records.refusals import RecordError, columns_hint
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array
from puntobanco._support.errors import Message

_MIN_ODD_PAYMENTS = 3  # Fewer than this show nothing about the column.
# Under any usual rules, a unit on the hand that wins is paid between these.
_MIN_PAID = 0.4
_MAX_PAID = 1.25


def check_paid_is_a_net_win(wagers: RecordedWagers, winners: Array, firsts: Array, column_name: str) -> None:
    """`winners` has the letter for each wager's coup, and `firsts` the index of the first wager of each row."""
    assert wagers.paid is not None
    if not len(firsts):
        return
    is_on_banker = wagers.bet == "banker"
    on_a_hand = (is_on_banker | (wagers.bet == "player")) & (winners != "")
    won = on_a_hand & (winners == np.where(is_on_banker, "B", "P"))
    pushed = on_a_hand & (winners == "T")
    lost = on_a_hand & ~won & ~pushed
    lost_on_the_tie = (wagers.bet == "tie") & (winners != "T")

    # Any other wager may have lost its stake, or won any amount.
    least_for_a_unit = np.select([won, pushed], [_MIN_PAID, 0], default=-1)
    most_for_a_unit = np.select([won, pushed, lost | lost_on_the_tie], [_MAX_PAID, 0, -1], default=np.inf)

    # From here on, each array has one entry for each row.
    least = np.add.reduceat(wagers.stake * least_for_a_unit, firsts)
    most = np.add.reduceat(wagers.stake * most_for_a_unit, firsts)
    paid = wagers.paid[firsts]
    is_too_little = (paid < least) & ~np.isclose(paid, least)
    is_too_much = (paid > most) & ~np.isclose(paid, most)
    for kind, is_of_kind in {"wagers": on_a_hand, "losing wagers": lost, "winning wagers": won}.items():
        is_judged = np.logical_or.reduceat(is_of_kind, firsts) & ~np.isnan(paid)
        judged = int(is_judged.sum())
        odd = int((is_judged & (is_too_little | is_too_much)).sum())
        if odd >= _MIN_ODD_PAYMENTS and 2 * odd > judged:
            raise RecordError(
                None,
                f"{shown(column_name)} is not the bettor's net win on {odd:,} of {judged:,} {kind} on the player or "
                "the banker, so it may be a running total, the house's win or a return that includes the stake",
                Message(
                    "Leave it out with ",
                    columns_hint(paid=None),
                    ", or if it is the net win, say so with ",
                    columns_hint(paid=column_name),
                ),
            )
