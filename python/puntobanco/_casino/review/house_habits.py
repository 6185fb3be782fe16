"""Amounts paid that differ from the rules' for everyone. They are the house's way, and no finding about a bettor.

`read` checks the column of amounts paid too, but it asks something else. It knows no rules, and only tests its own
guess that a column is the net win, roughly. The checks here know what was due, and hold also for a column that the
user named.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.recorded_arrays import table_of_each_coup
from puntobanco._game.rules import Rules
from puntobanco._odds.joint import distinct_rows
from puntobanco._records.bet_names import canonical_bet
from puntobanco._records.history import Records, require_wagers, shoe_of
from puntobanco._records.messages import printable_message
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Flags, Floats
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.text import printable

from .payments import Payments, payment_is_checked
from .settlement import SettledWagers, settle

# It takes this many wrong amounts before they are put down to the meaning of the column.
_MIN_FOR_A_HABIT = 3
# A table has a paytable of its own if it pays it on this share of a bet's wins, so many times and to so many bettors.
_USUAL_SHARE = 0.75
_MIN_WINS = 10
_MIN_BETTORS = 3

_WITHOUT_AMOUNTS_PAID = Argument("columns", {"paid": None})


def refuse_habits_of_the_house(
    records: Records, wagers: SettledWagers, rules: Rules, bets_argument: Mapping[str, object] | None
) -> None:
    """Everyone's wagers decide, even if only one bettor's `wagers` are under review."""
    if wagers.paid is None:
        return
    payments = Payments.of(wagers)
    if payments.are_right().all():
        return

    wagers_in_file = len(require_wagers(records).row)
    if len(wagers.row) < wagers_in_file:
        with suppress(ValueError):  # Another bettor's wager that cannot be settled does not stop this review.
            wagers = settle(records, np.ones(wagers_in_file, bool), rules, bets_argument)
            payments = Payments.of(wagers)

    _refuse_other_than_net_wins(payments)
    if len(wagers.row) == wagers_in_file:
        confirmed_bets = set(map(canonical_bet, bets_argument or {}))
        _refuse_other_paytables(records, wagers, payments, confirmed_bets)


def _refuse_other_than_net_wins(payments: Payments) -> None:
    """Refuses a column of amounts that plainly means something else. It would make honest payments look wrong."""
    wrong = np.count_nonzero(~payments.are_right())
    if wrong < _MIN_FOR_A_HABIT:
        return

    paid = payments.paid
    lost = payments.due < 0
    pushed = payments.due == 0
    net_wins_by_meaning = {
        "includes the returned stake": paid - payments.stake,
        "includes the returned stake, and has 0 for a push": np.where(pushed, paid, paid - payments.stake),
        "has the house's win": -paid,
        "has 0 for a loss": np.where(lost, paid + payments.due, paid),
        "has losses without their sign": np.where(lost, -paid, paid),
    }
    for meaning, net_wins in net_wins_by_meaning.items():
        still_wrong = np.count_nonzero(~payments.would_be_right(net_wins))
        if still_wrong <= wrong / 10:
            raise BadValueError(
                f"the column of amounts paid {meaning}, but it must have the bettor's net win",
                argument="records",
                remedy=Message("Convert the column, or leave it out when reading, with ", _WITHOUT_AMOUNTS_PAID),
            )


@dataclass(frozen=True)
class _PaidWins:
    """Winning wagers whose payment can be checked. Each array has an entry for each."""

    wager: Array  # This is its index among all the wagers in the file.
    bettor: Array
    odds_paid: Floats  # These are rounded to two decimals.
    is_wrong: Flags

    def only(self, wanted: Flags) -> "_PaidWins":
        return _PaidWins(self.wager[wanted], self.bettor[wanted], self.odds_paid[wanted], self.is_wrong[wanted])

    def count_bettors(self) -> int:
        return len(np.unique(self.bettor))


def _paid_wins(wagers: SettledWagers, payments: Payments, bettors: Array) -> _PaidWins:
    """Any error in the amount on a line is put down to each win on that line."""
    wins = np.flatnonzero((wagers.payout > 0) & payment_is_checked(wagers, payments))
    line_of_payment = wagers.line[payments.first_wager]
    by_line = line_of_payment.argsort()
    payment_of_win = by_line[np.searchsorted(line_of_payment, wagers.line[wins], sorter=by_line)]

    excess = (payments.paid - payments.due)[payment_of_win]
    odds_paid = (wagers.payout[wins] + excess / wagers.stake[wins]).round(2)
    return _PaidWins(wins, bettors[wins], odds_paid, is_wrong=~payments.are_right()[payment_of_win])


def _refuse_other_paytables(
    records: Records, wagers: SettledWagers, payments: Payments, confirmed_bets: set[str]
) -> None:
    """Refuses a table that pays a bet at other odds than the rules'. `wagers` are all those in the file.

    A bet that the user has named in the argument `bets` is confirmed, and is taken to pay as stated.
    """
    recorded = require_wagers(records)
    if recorded.bettor is None:
        return
    every_win = _paid_wins(wagers, payments, recorded.bettor)
    if len(every_win.wager) < _MIN_WINS:
        return

    tables = table_of_each_coup(records)[wagers.row[every_win.wager]]
    _, table_and_bet = distinct_rows([tables, wagers.bet[every_win.wager]])
    for group in np.unique(table_and_bet[every_win.is_wrong]):
        wins = every_win.only(table_and_bet == group)
        habitual = _paid_at_habitual_odds(wins)
        if habitual is None:
            continue
        bet_name = str(recorded.bet[habitual.wager[0]])
        if canonical_bet(bet_name) not in confirmed_bets:
            raise _other_paytable_error(records, wagers, bet_name, habitual, len(wins.wager))


def _paid_at_habitual_odds(wins: _PaidWins) -> _PaidWins | None:
    """Of one bet's wins at one table, returns those paid at the commonest wrong odds, if that amounts to a habit."""
    mispaid = wins.only(wins.is_wrong)
    odds, times = np.unique(mispaid.odds_paid, return_counts=True)
    # These include wins at small stakes, where the same odds pass for rounding and so are not wrong.
    alike = wins.only(wins.odds_paid == odds[times.argmax()])

    is_usual = len(alike.wager) >= max(_USUAL_SHARE * len(wins.wager), _MIN_WINS)
    is_for_everyone = alike.count_bettors() >= _MIN_BETTORS and mispaid.count_bettors() > 1
    return alike if is_usual and is_for_everyone else None


def _other_paytable_error(
    records: Records, wagers: SettledWagers, bet_name: str, habitual: _PaidWins, wins_in_all: int
) -> BadValueError:
    example = habitual.wager[habitual.is_wrong][0]
    shoe = int(shoe_of(records, wagers.row[example]))
    where = "" if records.tables is None else f" at table {shown(records.tables[shoe])}"
    cause = (
        f"{len(habitual.wager):,} of {wins_in_all:,} wins on {shown(bet_name)}{where}, by "
        f"{habitual.count_bettors():,} bettors, are paid at {habitual.odds_paid[0]:g} to 1, where the rules pay "
        f"{wagers.payout[example]:g}"
    )
    remedy = Message(
        "Give the table's own variant, commission or paytable. If the commission is collected later, leave the amounts "
        "out when reading, with ",
        _WITHOUT_AMOUNTS_PAID,
        ". To list them all as mispayments, confirm the bet with ",
        Argument("bets", {bet_name: canonical_bet(bet_name)}),
    )
    return BadValueError(printable(cause), argument="rules", remedy=printable_message(remedy))
