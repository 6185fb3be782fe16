"""Giving each row its shoe, and putting the rows in the order of their tables, shoes and coups.

Columns are by role, with "line". As they come, "shoe" and "table" are places in lists of names, or 0 if blank, and a
blank coup is -1. As they leave, "shoe" differs for every shoe, and is a place in the list of names that goes with them.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from puntobanco._support.arrays import Array

from .hints import hint
from .rows import Layout, Reading, RecordError


def by_headings(
    columns: dict[str, Array], names: Sequence[Any], layout: Layout
) -> tuple[dict[str, Array], Sequence[Any]]:
    """For shoes that start at a heading. A row that stands under no heading is a shoe by itself."""
    lines = columns["line"]
    own = lines < (layout.headings[0][0] if layout.headings else np.inf)
    labels = [names[place] for place in columns.get("shoe", 0 * lines)[own].tolist()]
    starts, names = zip(*zip(lines[own].tolist(), labels, strict=True), *layout.headings, strict=True)
    shoe = np.searchsorted(starts, lines, "right") - 1
    rows = np.bincount(shoe, minlength=len(starts))
    if not rows.all():
        raise RecordError(starts[rows.argmin()], f"shoe {names[rows.argmin()]} has no coups")
    if None in names and len(set(names)) > 1:
        cause = "it has no shoe's number, and other lines do. Give it one, or join it to its shoe's line"
        raise RecordError(starts[names.index(None)], cause)
    return _by_table(columns | {"shoe": shoe}), range(1, len(names) + 1) if None in names else names


def in_order(
    columns: dict[str, Array],
    names: Sequence[Any],
    reading: Reading,
    tables: Sequence[Any] = (),
    by_wager: bool = False,
    coups_are_named: bool = False,
) -> tuple[dict[str, Array], Sequence[Any]]:
    """For a row a coup, or with `by_wager` any number of rows. A table's shoes keep the order in which they appear.

    With `coups_are_named`, "coup" tells coups apart without numbering them, and rises as new ones appear.
    """
    if "coup" in columns and columns["coup"].min() < 0:
        line = int(columns["line"][columns["coup"].argmin()])
        raise RecordError(line, f"the coup has no number. Fill it in, or use {hint(coup=None)}")
    columns = _by_table(columns)
    lines, coup, table = columns["line"], columns.get("coup"), columns.get("table")
    starts_table = np.zeros(len(lines), bool) if table is None else np.diff(table, prepend=table[0]) != 0
    if "shoe" in columns:
        shoe = _shoes_filled_down(columns["shoe"], starts_table, lines)
        if table is not None:
            shoe, firsts = _as_they_appear(table.astype(np.int64) * len(names) + shoe)
            names = [names[place] for place in columns["shoe"][firsts].tolist()]
    else:
        shoe = _by_restarts(None if coups_are_named else coup, starts_table, lines, by_wager)
        names = range(1, len(lines) + 1)
    if coup is not None and coups_are_named:
        coup, _ = _as_they_appear(shoe.astype(np.int64) * len(lines) + coup)
        columns = columns | {"coup": coup}
    columns = columns | {"shoe": shoe}

    def shoe_at(row: int) -> str:
        at_table = f" of table {tables[table[row]]!r}" if table is not None and starts_table.any() else ""
        return f"shoe {names[shoe[row]]!r}{at_table}"

    steps = np.diff(shoe)
    if coup is None:
        if (steps < 0).any():
            row = int((steps < 0).argmax()) + 1
            raise RecordError(
                int(lines[row]),
                f"{shoe_at(row)} appears again after another. Give each shoe its own number, or name the coups' "
                f"numbers, as in {hint(coup='…')}. If shoes share a number, as from day to day, also give "
                f"{hint(shoe=None)}",
            )
        return columns, names
    if ((steps > 0) | ((steps == 0) & (np.diff(coup) >= (0 if by_wager else 1)))).all():
        return columns, names
    if coups_are_named:
        row = int(((steps < 0) | ((steps == 0) & (np.diff(coup) < 0))).argmax()) + 1
        raise RecordError(
            int(lines[row]),
            "it goes back to an earlier coup or shoe, and the coups have no numbers to order them by. Sort the rows by "
            f"time, or name a column that numbers the coups, as in {hint(coup='…')}",
        )
    order = np.lexsort((coup, shoe))
    twice = (np.diff(shoe[order]) == 0) & (np.diff(coup[order]) == 0)
    if not by_wager and twice.any():
        first, second = order[twice.argmax()], order[twice.argmax() + 1]
        raise RecordError(
            int(lines[second]),
            f"coup {coup[second]} of {shoe_at(second)} is already on {reading.unit} {lines[first]}. Remove or "
            f"renumber one. If the rows are wagers, name their columns, as in {hint(bet='…', stake='…')}. If they are "
            f"different coups, keep both with {hint(coup=None)}. If shoes share a number, as from day to day, "
            f"{hint(shoe=None)} starts a shoe wherever the coups' numbers start again",
        )
    reading.notes.append("the rows were out of order, and are read in the order of their shoe and coup numbers")
    return _rows_of(columns, order), names


def _rows_of(columns: Mapping[str, Array], rows: Array) -> dict[str, Array]:
    return {role: column[rows] for role, column in columns.items()}


def _as_they_appear(keys: Array) -> tuple[Array, Array]:
    """Numbers the different keys from 0 in the order in which they appear, and gives the first row of each."""
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[which], np.sort(firsts)


def _by_table(columns: dict[str, Array]) -> dict[str, Array]:
    """With each table's rows together, and otherwise as they were."""
    if "table" not in columns:
        return columns
    table = columns["table"]
    if not table.all():
        # A spreadsheet often names a table only on its first row. Where tables take turns, a blank could be any.
        named = table[table > 0]
        if not table[0] or (np.diff(named) < 0).any():
            line = int(columns["line"][table.argmin()])
            raise RecordError(line, f"the row has no table. Fill it in, or use {hint(table=None)}")
        return columns | {"table": _filled_down(table)}
    if (np.diff(table) >= 0).all():
        return columns
    return _rows_of(columns, table.argsort(kind="stable"))


def _filled_down(column: Array) -> Array:
    return np.asarray(column[np.maximum.accumulate(np.where(column, np.arange(len(column)), 0))])


def _shoes_filled_down(shoe: Array, starts_table: Array, lines: Array) -> Array:
    """A spreadsheet often names a shoe only on its first row."""
    if shoe.all():
        return shoe
    unnamed = starts_table & (shoe == 0)
    if not shoe[0] or unnamed.any():
        line = lines[unnamed.argmax() if shoe[0] else 0]
        raise RecordError(int(line), f"the first coup has no shoe. Fill it in, or use {hint(shoe=None)}")
    return _filled_down(shoe)


def _by_restarts(coup: Array | None, starts_table: Array, lines: Array, by_wager: bool) -> Array:
    """With no shoe column, a shoe starts with each table, and wherever the coups' numbers do."""
    if coup is None:
        return np.cumsum(starts_table)
    steps = np.diff(coup, prepend=coup[0] - 1)
    restarts = (steps < 0 if by_wager else steps <= 0) & ~starts_table
    unclear = restarts & ((coup > 1) | (steps == 0))
    if unclear.any():
        raise RecordError(
            int(lines[unclear.argmax()]),
            f"the coups' numbers go back to {coup[unclear.argmax()]}, and no column is known as the shoe. "
            f"Name it, as in {hint(shoe='…')}, or sort the rows",
        )
    return np.cumsum(restarts | starts_table)
