"""Mispayments: wagers on which the recorded win is not what the rules pay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from puntobanco._records.records import Label, Records
from puntobanco._support.arrays import Array, Columns, Flags, Floats

from .joint import distinct
from .ledger import LEFT_OUT, Settled, tables_of_coups, unit_of_place

# A table may round a payment up or down to any of these. The smallest is for currencies with up to eight decimals.
_COINS = (1e-8, 0.01, 0.05, 0.1, 0.25, 0.5, 1.0)
_MOST_ROUNDING = 0.2  # as a share of the stake, so that a small stake cannot be rounded away


class Mispayment(NamedTuple):
    shoe: Label
    coup: int
    bet: str
    due: float
    paid: float
    table: str | None
    where: str  # such as "line 5"


class Payments(NamedTuple):
    """An entry for each amount that can be checked. One amount may pay all the wagers on its line."""

    first: Array  # the place of the first of those wagers
    stake: Floats
    winning_stake: Floats  # of those that won. A stake that is lost or returned needs no rounding
    due: Floats
    before_commission: Floats  # what would be due if each win paid the next whole number to 1
    paid: Floats

    @staticmethod
    def of(wagers: Settled) -> "Payments":
        assert wagers.paid is not None
        _, first, line = np.unique(wagers.line, return_index=True, return_inverse=True)
        is_unknown = np.isnan(wagers.paid) | (wagers.bet == LEFT_OUT)
        checked = np.flatnonzero(np.bincount(line, is_unknown) == 0)
        checked = checked[first[checked].argsort()]

        def by_line(amounts: Floats) -> Floats:
            return np.bincount(line, amounts)[checked].astype(np.float64)

        won = wagers.payout > 0
        return Payments(
            first=first[checked],
            stake=by_line(wagers.stake),
            winning_stake=by_line(wagers.stake * won),
            due=by_line(wagers.stake * wagers.payout),
            before_commission=by_line(wagers.stake * np.where(won, np.ceil(wagers.payout), wagers.payout)),
            paid=by_line(wagers.paid),
        )

    @property
    def noise(self) -> Floats:
        """Of floating point."""
        return 1e-12 * (self.stake + np.abs(self.due))

    def agree_with(self, paid: Floats) -> Flags:
        """Whether each amount is what was due, or that rounded to a coin, as a commission often is."""
        noise, error = self.noise, np.abs(paid - self.due)
        is_rounded = np.zeros(len(paid), bool)
        for coin in _COINS:
            is_in_coins = np.abs(paid - coin * np.rint(paid / coin)) <= noise
            is_rounded |= is_in_coins & (error < coin - noise)
        return np.asarray((error <= noise) | (is_rounded & (error < _MOST_ROUNDING * self.winning_stake)))


def _waived_commissions(payments: Payments, tables: Array) -> Flags:
    """On a small stake, the whole commission could be rounding. It is not, if it is mostly taken on that stake."""
    if not len(tables):
        return np.zeros(0, bool)
    has_commission = payments.before_commission - payments.due > payments.noise
    is_waived = has_commission & (np.abs(payments.paid - payments.before_commission) <= payments.noise)
    is_taken = has_commission & ~is_waived & payments.agree_with(payments.paid)
    kind = distinct([tables, payments.winning_stake])[1]
    return np.asarray(is_waived & (np.bincount(kind, is_taken) > np.bincount(kind, is_waived))[kind])


def unchecked_wagers(wagers: Settled) -> int:
    """How many have a blank for the amount paid, or share the amount with a bet that is left out."""
    if wagers.paid is None:
        return 0
    is_checked = np.isin(wagers.line, wagers.line[Payments.of(wagers).first])
    return int(np.count_nonzero(~is_checked & (wagers.bet != LEFT_OUT)))


def find_mispayments(wagers: Settled, records: Records) -> list[Mispayment]:
    if wagers.paid is None:
        return []
    payments = Payments.of(wagers)
    first, due, paid = payments.first, payments.due, payments.paid
    is_waived = _waived_commissions(payments, tables_of_coups(records)[wagers.row[first]])
    wrong = np.flatnonzero(~payments.agree_with(paid) | is_waived)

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
