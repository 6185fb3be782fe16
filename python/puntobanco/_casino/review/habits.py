"""Amounts paid that differ from the rules' for everyone. They are the house's way, and no finding about a bettor."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._records.records import Records
from puntobanco._records.wagers import bet_key
from puntobanco._records.words import Winners
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import printable

from .joint import distinct
from .ledger import Settled, settle, tables_of_coups
from .payments import Payments

_LEAST_FOR_A_HABIT = 3  # wrong amounts, before they are put down to the meaning of the column
# A table has a paytable of its own if it pays it on this share of a bet's wins, so many times and to so many bettors.
_USUAL_SHARE, _LEAST_WINS, _LEAST_BETTORS = 0.75, 10, 3


def refuse_habits_of_the_house(
    records: Records, wagers: Settled, rules: Rules, named: Mapping[str, object] | None
) -> None:
    """Everyone's wagers decide, even if only one bettor's `wagers` are under review. `named` is the argument `bets`."""
    if wagers.paid is None:
        return
    payments = Payments.of(wagers)
    if payments.agree_with(payments.paid).all():
        return
    in_the_file = len(records._require_wagers()["row"])
    if len(wagers.row) < in_the_file:
        with suppress(ValueError):  # another bettor's wager that cannot be settled does not stop this review
            wagers = settle(records, np.ones(in_the_file, bool), rules, named)
            payments = Payments.of(wagers)
    _require_net_wins(payments)
    if len(wagers.row) == in_the_file:
        _require_these_payouts(records, wagers, payments, named or {})


def _require_net_wins(payments: Payments) -> None:
    """Refuses a column `paid` that plainly means something else. It would make honest payments look wrong."""
    stake, due, paid = payments.stake, payments.due, payments.paid
    wrong = np.count_nonzero(~payments.agree_with(paid))
    if wrong < _LEAST_FOR_A_HABIT:
        return
    net_wins_by_meaning = {
        "includes the returned stake": paid - stake,
        "includes the returned stake, and has 0 for a push": np.where(due == 0, paid, paid - stake),
        "has the house's win": -paid,
        "has 0 for a loss": np.where(due < 0, paid + due, paid),
        "has losses without their sign": np.where(due < 0, -paid, paid),
    }
    for meaning, net_wins in net_wins_by_meaning.items():
        if np.count_nonzero(~payments.agree_with(net_wins)) <= wrong / 10:
            raise BadValueError(
                f"the column of amounts paid {meaning}, and it must have the bettor's net win. Convert it, or leave "
                'it out when reading, with columns={"paid": None}'
            )


def _require_these_payouts(records: Records, wagers: Settled, payments: Payments, named: Mapping[str, object]) -> None:
    """Refuses a table that pays a bet at other odds than the rules'. A bet that the user names is taken as stated."""
    recorded, words = records._require_wagers(), Winners(None)
    if "bettor" not in recorded:
        return
    wins = np.flatnonzero((wagers.payout > 0) & np.isin(wagers.line, wagers.line[payments.first]))
    if len(wins) < _LEAST_WINS:
        return
    lines = wagers.line[payments.first]
    by_line = lines.argsort()
    payment = by_line[np.searchsorted(lines, wagers.line[wins], sorter=by_line)]
    is_wrong = ~payments.agree_with(payments.paid)[payment]
    odds_paid = (wagers.payout[wins] + (payments.paid - payments.due)[payment] / wagers.stake[wins]).round(2)

    stated = {bet_key(name, words) for name in named}
    group = distinct([tables_of_coups(records)[wagers.row[wins]], wagers.bet[wins]])[1]
    for number in np.unique(group[is_wrong]):
        at_the_table = group == number
        odds, times = np.unique(odds_paid[at_the_table & is_wrong], return_counts=True)
        usual = odds[times.argmax()]
        alike = wins[at_the_table & (odds_paid == usual)]  # of which those at small stakes may pass for rounding
        bettors, name = len(np.unique(recorded["bettor"][alike])), str(recorded["bet"][alike[0]])
        is_a_habit = len(alike) >= max(_USUAL_SHARE * at_the_table.sum(), _LEAST_WINS) and bettors >= _LEAST_BETTORS
        is_wrong_for_several = len(np.unique(recorded["bettor"][wins[at_the_table & is_wrong]])) > 1
        if not is_a_habit or not is_wrong_for_several or bet_key(name, words) in stated:
            continue
        first_wrong = wins[at_the_table & is_wrong & (odds_paid == usual)][0]
        shoe = int(records._shoe_of(wagers.row[first_wrong]))
        where = "" if records.tables is None else f" at table {shown(records.tables[shoe])}"
        raise BadValueError(
            printable(
                f"{len(alike):,} of {at_the_table.sum():,} wins on {shown(name)}{where}, by {bettors:,} bettors, are "
                f"paid at {usual:g} to 1, where the rules pay {wagers.payout[first_wrong]:g}. Give the table's own "
                "variant, commission or paytable. If the commission is collected later, leave the amounts out when "
                'reading, with columns={"paid": None}. To list them all as mispayments, confirm the bet with '
                f'bets={{"{name}": "{bet_key(name, words)}"}}'
            )
        )
