"""Giving each row its shoe, and putting the rows in the order of their tables, shoes and coups.

Both ways to do so change `CodedRows` in place. Afterwards every row has a code in the column "shoe", each shoe has a
code of its own even if it shares its name with another, and a shoe's rows follow one another.
"""

from collections.abc import Sequence

import numpy as np

from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import RecordError, columns_hint
from puntobanco._records.schema import ShoeStart
from puntobanco._support.arrays import Array, Flags
from puntobanco._support.errors import Message

from .coded_rows import BLANK_CODE, CodedRows, ColumnsByRole, select_rows


def divide_at_headings(coded: CodedRows, headings: Sequence[ShoeStart]) -> None:
    """Starts a shoe at each heading. A row that stands under no heading is a shoe by itself."""
    lines = coded.columns["line"]
    is_a_shoe = lines < headings[0].line if headings else np.ones(len(lines), bool)
    shoe_codes = coded.columns.get("shoe", np.full(len(lines), BLANK_CODE))
    first_lines = lines[is_a_shoe].tolist() + [heading.line for heading in headings]
    names = [coded.shoe_names[code] for code in shoe_codes[is_a_shoe].tolist()] + [heading.shoe for heading in headings]

    shoe = np.searchsorted(first_lines, lines, "right") - 1
    rows_in_shoe = np.bincount(shoe, minlength=len(first_lines))
    if not rows_in_shoe.all():
        empty = rows_in_shoe.argmin()
        raise RecordError(first_lines[empty], f"shoe {names[empty]} has no coups")
    if None in names and len(set(names)) > 1:
        raise RecordError(
            first_lines[names.index(None)],
            "the line has no shoe number, but other lines do",
            "Give it one, or join it to its shoe's line",
        )
    coded.columns = _grouped_by_table(coded.columns | {"shoe": shoe})
    coded.shoe_names = range(1, len(names) + 1) if None in names else names


def sort_into_shoes(
    coded: CodedRows, context: ReadContext, row_is_a_wager: bool = False, coups_are_named: bool = False
) -> None:
    """Sorts rows that each hold a coup, or a wager on one. A table's shoes keep the order in which they appear.

    With `coups_are_named`, the column "coup" tells coups apart without numbering them.
    """
    _check_every_coup_has_a_number(coded.columns)
    coded.columns = _grouped_by_table(coded.columns)
    _assign_shoes(coded, row_is_a_wager, coups_are_named)
    columns = coded.columns
    if "coup" not in columns:
        _check_no_shoe_comes_back(coded)
        return
    if coups_are_named:  # Each coup of each shoe is given a number, which rises as new coups appear.
        shoe_and_coup = columns["shoe"].astype(np.int64) * len(columns["line"]) + columns["coup"]
        columns["coup"], _ = _numbered_as_they_appear(shoe_and_coup)

    shoe_steps = np.diff(columns["shoe"])
    coup_steps = np.diff(columns["coup"])
    least_coup_step = 0 if row_is_a_wager else 1
    is_out_of_order = (shoe_steps < 0) | ((shoe_steps == 0) & (coup_steps < least_coup_step))
    if not is_out_of_order.any():
        return
    if coups_are_named:
        raise RecordError(
            int(columns["line"][is_out_of_order.argmax() + 1]),
            "the row goes back to an earlier coup or shoe, and the coups have no numbers to order them by",
            Message("Sort the rows by time, or name a column that numbers the coups, as in ", columns_hint(coup="…")),
        )
    order = np.lexsort((columns["coup"], columns["shoe"]))
    if not row_is_a_wager:
        _check_no_coup_is_repeated(coded, order, context)
    context.notes.append("the rows were out of order, and are read in the order of their shoe and coup numbers")
    coded.columns = select_rows(columns, order)


def _check_every_coup_has_a_number(columns: ColumnsByRole) -> None:
    if "coup" in columns and columns["coup"].min() < 0:
        line = int(columns["line"][columns["coup"].argmin()])
        raise RecordError(line, "the coup has no number", _fill_in_or_leave_out("coup"))


def _fill_in_or_leave_out(role: str) -> Message:
    return Message("Fill it in, or use ", columns_hint(**{role: None}))


def _grouped_by_table(columns: ColumnsByRole) -> ColumnsByRole:
    """The columns with each table's rows together, and otherwise in the order that they had."""
    if "table" not in columns:
        return columns
    table = columns["table"]
    is_named = table != BLANK_CODE
    if not is_named.all():
        # A spreadsheet often names a table only on its first row. But where tables take turns, a blank could be any.
        tables_take_turns = (np.diff(table[is_named]) < 0).any()
        if not is_named[0] or tables_take_turns:
            line = int(columns["line"][is_named.argmin()])
            raise RecordError(line, "the row has no table", _fill_in_or_leave_out("table"))
        return columns | {"table": _filled_down(table)}
    if (np.diff(table) >= 0).all():
        return columns
    return select_rows(columns, table.argsort(kind="stable"))


def _assign_shoes(coded: CodedRows, row_is_a_wager: bool, coups_are_named: bool) -> None:
    """Gives each row the code of its shoe, in rows that are grouped by table."""
    columns = coded.columns
    lines = columns["line"]
    table = columns.get("table")
    starts_table = np.zeros(len(lines), bool) if table is None else np.diff(table, prepend=table[0]) != 0

    if "shoe" not in columns:
        starts_shoe = starts_table
        if "coup" in columns and not coups_are_named:
            starts_shoe = starts_table | _where_coup_numbers_restart(columns, starts_table, row_is_a_wager)
        columns["shoe"] = np.cumsum(starts_shoe)
        coded.shoe_names = range(1, len(lines) + 1)
        return

    shoe = _shoes_filled_down(columns["shoe"], starts_table, lines)
    if table is None:
        columns["shoe"] = shoe
        return
    table_and_shoe = table.astype(np.int64) * len(coded.shoe_names) + shoe  # Two tables may each have a shoe 1.
    columns["shoe"], first_rows = _numbered_as_they_appear(table_and_shoe)
    coded.shoe_names = [coded.shoe_names[code] for code in shoe[first_rows].tolist()]


def _where_coup_numbers_restart(columns: ColumnsByRole, starts_table: Flags, row_is_a_wager: bool) -> Flags:
    """The rows at which the coups' numbers go back to 0 or 1 within a table. Going back to any other is refused."""
    coup = columns["coup"]
    steps = np.diff(coup, prepend=coup[0] - 1)
    goes_back = steps < 0 if row_is_a_wager else steps <= 0
    restarts: Flags = goes_back & ~starts_table
    is_repeated = steps == 0  # Coup 1 after coup 1 may be a row written twice, rather than a new shoe.
    is_unclear = restarts & ((coup > 1) | is_repeated)
    if is_unclear.any():
        row = is_unclear.argmax()
        raise RecordError(
            int(columns["line"][row]),
            f"the coups' numbers go back to {coup[row]}, and no column is known as the shoe",
            Message("Name it, as in ", columns_hint(shoe="…"), ", or sort the rows"),
        )
    return restarts


def _shoes_filled_down(shoe: Array, starts_table: Flags, lines: Array) -> Array:
    """The codes with each blank filled from above, since a spreadsheet often names a shoe only on its first row."""
    is_blank = shoe == BLANK_CODE
    if not is_blank.any():
        return shoe
    has_nothing_above = is_blank & starts_table
    has_nothing_above[0] = is_blank[0]
    if has_nothing_above.any():
        line = int(lines[has_nothing_above.argmax()])
        raise RecordError(line, "the first coup has no shoe", _fill_in_or_leave_out("shoe"))
    return _filled_down(shoe)


def _filled_down(codes: Array) -> Array:
    """The codes with each blank replaced by the nearest code above it."""
    own_row_unless_blank = np.where(codes != BLANK_CODE, np.arange(len(codes)), 0)
    return np.asarray(codes[np.maximum.accumulate(own_row_unless_blank)])


def _numbered_as_they_appear(keys: Array) -> tuple[Array, Array]:
    """Numbers the different keys from 0 in the order in which they appear.

    It returns each row's number, and the first row of each number.
    """
    _, first_rows, which = np.unique(keys, return_index=True, return_inverse=True)
    rank_by_first_row = first_rows.argsort().argsort()
    return rank_by_first_row[which], np.sort(first_rows)


def _check_no_shoe_comes_back(coded: CodedRows) -> None:
    """Refuses a shoe whose rows are not all together, where the coups have no numbers to sort them by."""
    goes_back = np.diff(coded.columns["shoe"]) < 0
    if goes_back.any():
        row = int(goes_back.argmax()) + 1
        raise RecordError(
            int(coded.columns["line"][row]),
            f"{_shoe_in_words(coded, row)} appears again after another shoe",
            Message(
                "Give each shoe its own number, or name the coups' numbers, as in ",
                columns_hint(coup="…"),
                ". If shoes share a number, as from day to day, also give ",
                columns_hint(shoe=None),
            ),
        )


def _check_no_coup_is_repeated(coded: CodedRows, order: Array, context: ReadContext) -> None:
    """Refuses two rows with the same shoe and coup. `order` sorts the rows by those."""
    lines = coded.columns["line"]
    coup = coded.columns["coup"]
    is_repeated = (np.diff(coded.columns["shoe"][order]) == 0) & (np.diff(coup[order]) == 0)
    if not is_repeated.any():
        return
    position = is_repeated.argmax()
    first, second = order[position : position + 2]
    raise RecordError(
        int(lines[second]),
        f"coup {coup[second]} of {_shoe_in_words(coded, second)} is already on {context.row_noun} {lines[first]}",
        Message(
            "Remove or renumber one of the rows. If the rows are wagers, name their columns, as in ",
            columns_hint(bet="…", stake="…"),
            ". If they are different coups, keep both with ",
            columns_hint(coup=None),
            ". If shoes share a number, as from day to day, ",
            columns_hint(shoe=None),
            " starts a shoe wherever the coups' numbers start again",
        ),
    )


def _shoe_in_words(coded: CodedRows, row: int) -> str:
    """The row's shoe for a message, with its table if the file has several."""
    words = f"shoe {coded.shoe_names[coded.columns['shoe'][row]]!r}"
    table = coded.columns.get("table")
    if table is not None and (table != table[0]).any():
        words += f" of table {coded.table_names[table[row]]!r}"
    return words
