"""Mispayments: wagers on which the recorded win is not what the rules pay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.recorded_arrays import table_of_each_coup
from puntobanco._odds.joint import distinct_rows
from puntobanco._records.history import Label, Records, locate, shoe_of
from puntobanco._support.arrays import Array, Columns, Flags, Floats

from .settlement import SettledWagers, place_in_file

# A table may round a payment up or down to any of these. The smallest is for currencies with up to eight decimals.
_COINS = (1e-8, 0.01, 0.05, 0.1, 0.25, 0.5, 1.0)
# Rounding must be less than this share of the stake, so that a small stake cannot be rounded away.
_MAX_ROUNDING = 0.2


@dataclass(frozen=True)
class Mispayment:
    """One wrong amount. Its fields are those that the command's JSON gives it."""

    shoe: Label
    coup: int
    bet: str
    due: float
    paid: float
    table: str | None
    where: str  # This is its place in the file, such as "line 5".


@dataclass(frozen=True)
class Payments:
    """The recorded amounts that can be checked. One amount pays all the wagers on its line of the file.

    Attributes:
        first_wager: The index of the first of those wagers.
        stake: The sum of their stakes.
        winning_stake: The sum of those that won. A stake that is lost or returned needs no rounding.
        due: What the rules pay them.
        due_without_commission: What would be due if each win were paid at the next whole number to 1.
        paid: The amount as recorded.
    """

    first_wager: Array
    stake: Floats
    winning_stake: Floats
    due: Floats
    due_without_commission: Floats
    paid: Floats

    @staticmethod
    def of(wagers: SettledWagers) -> "Payments":
        """A line cannot be checked if its amount is blank, or if one of its bets is left out."""
        assert wagers.paid is not None
        _, first_wager_of_line, line_of_wager = np.unique(wagers.line, return_index=True, return_inverse=True)
        is_unknown = np.isnan(wagers.paid) | ~wagers.is_reviewed
        checked_lines = np.flatnonzero(np.bincount(line_of_wager, is_unknown) == 0)
        checked_lines = checked_lines[first_wager_of_line[checked_lines].argsort()]  # These follow the records' order.

        def sum_by_line(amounts: Floats) -> Floats:
            return np.bincount(line_of_wager, amounts)[checked_lines].astype(np.float64)

        won = wagers.payout > 0
        return Payments(
            first_wager=first_wager_of_line[checked_lines],
            stake=sum_by_line(wagers.stake),
            winning_stake=sum_by_line(np.where(won, wagers.stake, 0.0)),
            due=sum_by_line(wagers.stake * wagers.payout),
            due_without_commission=sum_by_line(wagers.stake * np.where(won, np.ceil(wagers.payout), wagers.payout)),
            paid=sum_by_line(wagers.paid),
        )

    @property
    def tolerance(self) -> Floats:
        """Floating-point error could put each amount out by this much."""
        return 1e-12 * (self.stake + np.abs(self.due))

    def are_right(self) -> Flags:
        return self.would_be_right(self.paid)

    def would_be_right(self, amounts: Floats) -> Flags:
        """Says whether each amount is what was due, or that rounded to a coin, as a commission often is."""
        tolerance = self.tolerance
        error = np.abs(amounts - self.due)
        is_rounded = np.zeros(len(amounts), bool)
        for coin in _COINS:
            is_whole_coins = np.abs(amounts - coin * np.rint(amounts / coin)) <= tolerance
            is_rounded |= is_whole_coins & (error < coin - tolerance)
        return np.asarray((error <= tolerance) | (is_rounded & (error < _MAX_ROUNDING * self.winning_stake)))


def payment_is_checked(wagers: SettledWagers, payments: Payments) -> Flags:
    """Says for each wager whether it is on the line of one of these payments."""
    return np.isin(wagers.line, wagers.line[payments.first_wager])


def count_unchecked_wagers(wagers: SettledWagers) -> int:
    """Counts the reviewed wagers whose amount paid is blank, or is shared with a bet that is left out."""
    if wagers.paid is None:
        return 0
    return int(np.count_nonzero(wagers.is_reviewed & ~payment_is_checked(wagers, Payments.of(wagers))))


def find_mispayments(wagers: SettledWagers, records: Records) -> list[Mispayment]:
    if wagers.paid is None:
        return []
    payments = Payments.of(wagers)
    rows = wagers.row[payments.first_wager]
    lines = wagers.line[payments.first_wager]
    is_waived = _waived_commissions(payments, table_of_each_coup(records)[rows])
    wrong = np.flatnonzero(~payments.are_right() | is_waived)
    names_by_line = _names_of_bets_by_line(wagers, lines[wrong])

    mispayments = []
    for payment in wrong:
        shoe = int(shoe_of(records, rows[payment]))
        mispayments.append(
            Mispayment(
                shoe=records.shoes[shoe],
                coup=locate(records, rows[payment]).coup,
                bet=" + ".join(names_by_line[lines[payment]]),
                due=_without_float_error(payments.due[payment]),
                paid=_without_float_error(payments.paid[payment]),
                table=None if records.tables is None else records.tables[shoe],
                where=place_in_file(records, lines[payment]),
            )
        )
    return mispayments


def _waived_commissions(payments: Payments, tables: Array) -> Flags:
    """Finds the payments from which no commission was taken, although that table mostly takes it on that stake.

    On a small stake the whole commission is less than a coin, so to waive it would otherwise pass for rounding.
    """
    if not len(tables):
        return np.zeros(0, bool)
    has_commission = payments.due_without_commission - payments.due > payments.tolerance
    is_waived = has_commission & (np.abs(payments.paid - payments.due_without_commission) <= payments.tolerance)
    is_taken = has_commission & ~is_waived & payments.are_right()

    _, group = distinct_rows([tables, payments.winning_stake])
    is_mostly_taken = np.bincount(group, is_taken) > np.bincount(group, is_waived)
    return np.asarray(is_waived & is_mostly_taken[group])


def _names_of_bets_by_line(wagers: SettledWagers, lines: Array) -> dict[int, list[str]]:
    names: dict[int, list[str]] = {line: [] for line in lines.tolist()}
    for wager in np.flatnonzero(np.isin(wagers.line, lines)):
        names[wagers.line[wager]].append(wagers.payoffs[wagers.bet[wager]].bet.name)
    return names


def _without_float_error(amount: float) -> float:
    return round(float(amount), 9) + 0.0  # Adding zero turns −0.0 into 0.0.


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
