"""Reading the wagers: each one's bet and stake, who made it, and what it was paid."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from puntobanco._records.bet_names import read_bet
from puntobanco._records.cells.amounts import AmountReader
from puntobanco._records.cells.identifiers import read_bettor
from puntobanco._records.cells.text import is_missing, is_sheet_error, plain
from puntobanco._records.context import ReadContext
from puntobanco._records.history import RecordedWagers
from puntobanco._records.refusals import RecordError, Unreadable, columns_hint, listed
from puntobanco._records.schema import BET_IN_ANOTHER_COLUMN, RowSchema, WagerColumns
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Flags, Floats
from puntobanco._support.errors import Message

from .net_wins import check_paid_is_a_net_win

_CALLED_OFF = re.compile(r"void|cancel|refund|reject|rolled back|anulad|取消|作[废廢]|[无無]效")
_LEAVE_OUT_PAID = Message("leave that column out with ", columns_hint(paid=None))


class WagerRows(NamedTuple):
    """A file's sorted rows, before those of one coup are merged. Each array has one entry for each row."""

    lines: Array
    coups: Array  # the index of the row's coup, among all the file's coups
    winners: Array  # "B", "P" or "T"; or "" if it is unknown
    cells: Mapping[int, Array]  # for each column of wagers, by its index, codes into `texts`
    texts: Sequence[str]

    def read_each(self, codes: Array, read: Callable[[str], object]) -> Array:
        """`read` of the text of each code. It is called once for each distinct text."""
        is_used = np.zeros(len(self.texts), bool)
        is_used[codes] = True
        values = np.array([read(self.texts[code]) for code in np.flatnonzero(is_used).tolist()])
        index_among_used = is_used.cumsum() - 1
        return np.asarray(values[index_among_used[codes]])


def read_wagers(rows: WagerRows, schema: RowSchema, context: ReadContext) -> RecordedWagers | Message | None:
    """The wagers, or None if no column holds stakes, or the reason why they cannot be read.

    That reason is not raised, since the coups are still good for an audit. It is noted, and is kept for whoever asks
    for the wagers.
    """
    if not schema.wagers.stakes:
        return None
    try:
        if schema.wagers.refusal is not None:
            raise schema.wagers.refusal
        return _read(rows, schema, context)
    except RecordError as error:
        context.notes.append(context.located("the wagers are not read", error))
        return context.located(context.source, error)


def _read(rows: WagerRows, schema: RowSchema, context: ReadContext) -> RecordedWagers:
    columns = schema.wagers
    # These three arrays have a row for each row of the file, and a column for each of its columns of stakes.
    stake_codes = np.stack([rows.cells[index] for index in columns.stakes], axis=1)
    amounts = _amount_reader(rows, stake_codes, columns.paid, context)
    stakes = _read_amounts(rows, stake_codes, amounts.stake)
    bets = _read_bets(rows, columns, stakes, context)

    has_stake = stakes.sum(axis=1) > 0
    _check_there_is_one_bettor(rows, has_stake, schema)
    _check_there_is_one_currency(rows, has_stake, schema)
    _check_none_was_called_off(rows, has_stake, schema)

    row, column = np.nonzero(stakes)  # Each stake that is not zero is a wager.
    wagers = RecordedWagers(
        row=rows.coups[row], line=rows.lines[row], bet=bets[row, column].astype(str), stake=stakes[row, column]
    )
    if columns.bettor is not None:
        wagers = replace(wagers, bettor=_read_bettors(rows, rows.cells[columns.bettor][row], wagers.line))
    if columns.paid is not None:
        paid_by_row = _read_paid(rows, rows.cells[columns.paid], has_stake, amounts)
        # A row's first wager carries all that the row was paid, and its others are paid 0.
        is_first_in_row = np.diff(row, prepend=-1) != 0
        paid = paid_by_row[row]
        wagers = replace(wagers, paid=np.where(is_first_in_row | np.isnan(paid), paid, 0.0))
        if "paid" not in context.column_names.given:
            firsts = np.flatnonzero(is_first_in_row)
            check_paid_is_a_net_win(wagers, rows.winners[row], firsts, schema.header[columns.paid])
    return wagers


def _amount_reader(rows: WagerRows, stake_codes: Array, paid_column: int | None, context: ReadContext) -> AmountReader:
    """A reader that has seen every stake and every amount paid, which together show the decimal mark."""
    codes = np.unique(stake_codes) if paid_column is None else np.union1d(stake_codes, rows.cells[paid_column])
    return AmountReader([rows.texts[code] for code in codes.tolist()], context.decimal)


def _read_amounts(rows: WagerRows, codes: Array, read: Callable[[str], float], remedy: str | Message = "") -> Floats:
    """The amount of each code. Distinct texts are read in the order of the rows, so a refusal names the first row."""
    distinct, first_positions = np.unique(codes, return_index=True)
    amounts = np.zeros(len(rows.texts))
    for position, code in sorted(zip(first_positions.tolist(), distinct.tolist(), strict=True)):
        try:
            amounts[code] = read(rows.texts[code])
        except Unreadable as error:
            row = np.unravel_index(position, codes.shape)[0]
            raise error.at_line(int(rows.lines[row]), remedy) from None
    return np.asarray(amounts[codes])


def _read_bets(rows: WagerRows, columns: WagerColumns, stakes: Floats, context: ReadContext) -> Array:
    """The name of the bet that each of the `stakes` is on."""
    bets = np.empty(stakes.shape, object)
    for position, (index, name) in enumerate(columns.stakes.items()):
        if name != BET_IN_ANOTHER_COLUMN:
            bets[:, position] = read_bet(name, context.winners)
            continue
        assert columns.bet is not None
        bet_codes = rows.cells[columns.bet]
        names = rows.read_each(bet_codes, lambda cell: read_bet(cell, context.winners))
        has_bet = names != ""
        has_a_digit = rows.read_each(rows.cells[index], lambda cell: bool(re.search(r"\d", cell)))
        faults = {
            "a bet whose cell has no value": rows.read_each(bet_codes, is_sheet_error),
            "a stake but no bet": ~has_bet & (stakes[:, position] > 0),
            "a bet but no stake": has_bet & ~has_a_digit,
        }
        for fault, has_fault in faults.items():
            _refuse_first(has_fault, rows.lines, f"the row has {fault}", "Fill it in, or clear both")
        bets[:, position] = names
    return bets


def _read_bettors(rows: WagerRows, codes: Array, lines: Array) -> Array | None:
    """Each wager's bettor, or None if the whole column is blank. `codes` and `lines` have an entry for each wager."""
    try:
        bettors = rows.read_each(codes, read_bettor)
    except Unreadable as error:
        raise RecordError(None, Message("the bettor ", error.cause_message), error.remedy_message) from None
    if not (bettors != "").any():
        return None
    remedy = Message(
        "Fill it in, as with 'unrated', or use ", columns_hint(bettor=None), " if the wagers are all one bettor's"
    )
    _refuse_first(bettors == "", lines, "the wager has no bettor", remedy)
    return bettors


def _read_paid(rows: WagerRows, codes: Array, has_stake: Flags, amounts: AmountReader) -> Floats:
    """Each row's net win, or NaN where it is missing."""
    paid = _read_amounts(rows, codes, amounts.net_win, Message("Correct it, or ", _LEAVE_OUT_PAID))
    is_paid_for_nothing = (np.nan_to_num(paid) != 0) & ~has_stake
    cause = "the row has an amount paid but no stake"
    _refuse_first(is_paid_for_nothing, rows.lines, cause, Message("Fill it in, or ", _LEAVE_OUT_PAID))
    return paid


def _check_there_is_one_bettor(rows: WagerRows, has_stake: Flags, schema: RowSchema) -> None:
    """Refuses wagers that a column such as "Seat" could divide among several bettors."""
    candidates = []
    for index in schema.wagers.possible_bettors:
        if len(_values_beside_stakes(rows, index, has_stake)) > 1:
            candidates.append(schema.header[index])
    if candidates:
        raise RecordError(
            None,
            f"no column is known as the bettor, but {listed(candidates, 'or')} could be",
            Message(
                "Say so with ",
                columns_hint(bettor=candidates[0]),
                ", or use ",
                columns_hint(bettor=None),
                " if the wagers are all one bettor's",
            ),
        )


def _check_there_is_one_currency(rows: WagerRows, has_stake: Flags, schema: RowSchema) -> None:
    for index in schema.wagers.currencies:
        currencies = _values_beside_stakes(rows, index, has_stake)
        if len(set(map(plain, currencies))) > 1:
            raise RecordError(
                None,
                f"{shown(schema.header[index])} has {listed(currencies)}, so the stakes differ in currency",
                "Convert them to one and remove that column, or keep the rows of one currency",
            )


def _check_none_was_called_off(rows: WagerRows, has_stake: Flags, schema: RowSchema) -> None:
    for index in schema.wagers.statuses:
        is_called_off = rows.read_each(rows.cells[index], lambda cell: bool(_CALLED_OFF.search(plain(cell))))
        cause = f"{shown(schema.header[index])} says that the wager was called off"
        _refuse_first(is_called_off & has_stake, rows.lines, cause, "Clear its bet and stake, or remove the row")


def _values_beside_stakes(rows: WagerRows, index: int, has_stake: Flags) -> list[str]:
    """The different values that a column has in the rows with a stake, sorted."""
    cells = [rows.texts[code] for code in np.unique(rows.cells[index][has_stake]).tolist()]
    return sorted({cell.strip() for cell in cells if not is_missing(cell)})


def _refuse_first(is_wrong: Array, lines: Array, cause: str, remedy: str | Message) -> None:
    """Refuses the first line that is wrong, if any is."""
    if is_wrong.any():
        raise RecordError(int(lines[is_wrong].min()), cause, remedy)
