"""Mispayments: wagers on which the recorded win is not what the rules pay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._records.records import Label, Records
from .._support.arrays import Array, Columns, Flags, Floats
from .ledger import LEFT_OUT, Settled, unit_of_place

_COINS = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)  # to which a table may round a payment, up or down
_MOST_ROUNDING = 0.2  # as a share of the stake, so that a small stake cannot be rounded away
_LEAST_FOR_A_HABIT = 3  # wrong amounts, before they are put down to the meaning of the column


class Mispayment(NamedTuple):
    shoe: Label
    coup: int
    bet: str
    due: float
    paid: float
    table: str | None
    where: str  # such as "line 5"


class _Payments(NamedTuple):
    """An entry for each amount that can be checked. One amount may pay all the wagers on its line."""

    first: Array  # the place of the first of those wagers
    stake: Floats
    due: Floats
    paid: Floats


def _payments(wagers: Settled) -> _Payments:
    assert wagers.paid is not None
    _, first, line = np.unique(wagers.line, return_index=True, return_inverse=True)
    is_unknown = np.isnan(wagers.paid) | (wagers.bet == LEFT_OUT)
    checked = np.flatnonzero(np.bincount(line, is_unknown) == 0)
    checked = checked[first[checked].argsort()]
    amounts = wagers.stake, wagers.stake * wagers.payout, wagers.paid
    stake, due, paid = (np.bincount(line, amount)[checked].astype(np.float64) for amount in amounts)
    return _Payments(first[checked], stake, due, paid)


def _agrees(paid: Floats, due: Floats, stake: Floats) -> Flags:
    """Whether each amount is what was due, or that rounded to a coin, as a commission often is."""
    noise = 1e-12 * (stake + np.abs(due))  # of floating point
    error = np.abs(paid - due)
    is_rounded = np.zeros(len(paid), bool)
    for coin in _COINS:
        is_in_coins = np.abs(paid - coin * np.rint(paid / coin)) <= noise
        is_rounded |= is_in_coins & (error < coin - noise)
    is_a_win = due > 0  # a stake that is lost or returned needs no rounding
    return np.asarray((error <= noise) | (is_rounded & is_a_win & (error < _MOST_ROUNDING * stake)))


def require_net_wins(wagers: Settled) -> None:
    """Refuses a column `paid` that plainly means something else. It would make honest payments look wrong."""
    if wagers.paid is None:
        return
    _, stake, due, paid = _payments(wagers)
    wrong = np.count_nonzero(~_agrees(paid, due, stake))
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
        if np.count_nonzero(~_agrees(net_wins, due, stake)) <= wrong / 10:
            raise ValueError(
                f"the column of amounts paid {meaning}, and it must have the bettor's net win. Convert it, or leave "
                'it out when reading, with columns={"paid": None}'
            )


def unchecked_wagers(wagers: Settled) -> int:
    """How many have a blank for the amount paid, or share the amount with a bet that is left out."""
    if wagers.paid is None:
        return 0
    is_checked = np.isin(wagers.line, wagers.line[_payments(wagers).first])
    return int(np.count_nonzero(~is_checked & (wagers.bet != LEFT_OUT)))


def find_mispayments(wagers: Settled, records: Records) -> list[Mispayment]:
    if wagers.paid is None:
        return []
    first, stake, due, paid = _payments(wagers)
    wrong = np.flatnonzero(~_agrees(paid, due, stake))

    names_by_line: dict[int, list[str]] = {line: [] for line in wagers.line[first[wrong]].tolist()}
    for wager in np.flatnonzero(np.isin(wagers.line, [*names_by_line])):
        names_by_line[wagers.line[wager]].append(wagers.bets[wagers.bet[wager]].name)

    found = []
    for payment in wrong:
        row, line = wagers.row[first[payment]], wagers.line[first[payment]]
        shoe = int(records._shoe_of(row))
        found.append(
            Mispayment(
                shoe=records.shoes[shoe],
                coup=records._place(row)[1],
                bet=" + ".join(names_by_line[line]),
                due=round(float(due[payment]), 9) + 0.0,
                paid=round(float(paid[payment]), 9) + 0.0,
                table=None if records.tables is None else records.tables[shoe],
                where=f"{unit_of_place(records)} {line}",
            )
        )
    return found


def as_columns(mispayments: Sequence[Mispayment]) -> Columns:
    columns = Columns(
        shoe=np.array([each.shoe for each in mispayments]),
        coup=np.array([each.coup for each in mispayments], np.int64),
        bet=np.array([each.bet for each in mispayments], str),
        due=np.array([each.due for each in mispayments], np.float64),
        paid=np.array([each.paid for each in mispayments], np.float64),
    )
    if any(each.table is not None for each in mispayments):
        columns["table"] = np.array([each.table for each in mispayments], str)
    return columns
