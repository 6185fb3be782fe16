"""The one loop over a file's rows, which turns their cells into codes.

The loop itself is `_core.code_rows`. It looks each cell up in its column's `_Codebook`, and calls Python only for a row
that has a cell which it has not met, or has too many cells. So each distinct cell is read once.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._game.columns import HANDS
from puntobanco._records.cells.cards import read_hand
from puntobanco._records.cells.column_names import whole_hand_role
from puntobanco._records.cells.headings import read_heading
from puntobanco._records.cells.identifiers import read_coup_name, read_number, read_shoe, read_table
from puntobanco._records.cells.pair_marks import check_no_pair_is_marked
from puntobanco._records.cells.text import CellCache, is_sheet_error, plain
from puntobanco._records.cells.winners import as_bpt, conflicting_initials
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import RecordError, Unreadable, columns_hint
from puntobanco._records.remarks import HORIZONTAL_RULE, is_remark
from puntobanco._records.rows import Row, cell_at, filled, is_blank, is_comment
from puntobanco._records.schema import RowSchema
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Message

from .coded_rows import CodedRows, wager_key

_ONLY_PUNCTUATION = re.compile(r"[-./:!\[\]\s]+")


class _Codebook(CellCache[int]):
    """Maps a cell to the code of its value. Cells with the same value, such as "7" and "7.0", share a code."""

    def __init__(self, read_value: Callable[[str], Hashable], first_values: Sequence[Hashable] = ()) -> None:
        codes: dict[Any, int] = {value: code for code, value in enumerate(first_values)}
        super().__init__(lambda cell: codes.setdefault(read_value(cell), len(codes)))
        self._codes = codes

    def distinct_values(self) -> list[Any]:
        """The value of each code."""
        return list(self._codes)


class _EncodedColumn(NamedTuple):
    position: int  # its index in a row
    codebook: _Codebook


def encode_rows(rows: Iterator[Row], schema: RowSchema, sample: Sequence[Row], context: ReadContext) -> CodedRows:
    """Reads every row. One that is no coup is skipped with a note, or refused."""
    return _RowEncoder(schema, sample, context).encode(rows)


class _RowEncoder:
    def __init__(self, schema: RowSchema, sample: Sequence[Row], context: ReadContext) -> None:
        self._schema = schema
        self._context = context
        self._conflicting_initials = self._initials_ruled_out_by(sample)
        self._last_column_runs_on = schema.rows_hold_runs and schema.roles["winner"] == len(schema.header) - 1

        self._results = _Codebook(self._read_run if schema.rows_hold_runs else self._read_one_winner)
        self._numbers = _Codebook(read_number)
        self._texts = _Codebook(str)
        # The first value of each of these is that of a blank cell, which so has `BLANK_CODE`.
        self._shoes = _Codebook(read_shoe, [None])
        self._tables = _Codebook(read_table, [None])
        self._hands = _Codebook(read_hand, [()])
        self._columns = self._columns_to_encode()

    def _initials_ruled_out_by(self, sample: Sequence[Row]) -> str:
        if "winner" not in self._schema.roles:
            return ""
        winners = self._context.winners
        cells = [cell_at(cells, self._schema.roles["winner"]) for _, cells in sample]
        return conflicting_initials("".join(winners.results_in(cell) for cell in cells if winners.count_in(cell)))

    def _columns_to_encode(self) -> dict[str, _EncodedColumn]:
        """By their keys in `CodedRows.columns`. The winner is first, since it shows whether a row is a coup at all."""
        roles = self._schema.roles
        codebooks = {
            "winner": self._results,
            "table": self._tables,
            "shoe": self._shoes,
            "coup": _Codebook(read_coup_name) if self._schema.coups_are_named else self._numbers,
        }
        for hand in HANDS:
            codebooks[f"{hand}_total"] = self._numbers
            parts = ["cards"] if f"{hand}_cards" in roles else ["1", "2", "3"]
            for part in parts:
                codebooks[f"{hand}_{part}"] = self._hands

        columns = {role: _EncodedColumn(roles[role], book) for role, book in codebooks.items() if role in roles}
        for index in self._schema.wagers.indices_loaded:
            columns[wager_key(index)] = _EncodedColumn(index, self._texts)
        return columns

    def encode(self, rows: Iterator[Row]) -> CodedRows:
        # The compiled loop hands every row that is wider than this to Python. Without a winner it must hand over all,
        # since a blank row would otherwise pass for a coup with blank hands.
        widest = len(self._schema.header) if "winner" in self._schema.roles else 0
        codes = _core.code_rows(rows, list(self._columns.values()), widest, self._encode_row)
        if not len(codes):
            raise RecordError(None, "it has no coups")

        keys = ["line", *self._columns]
        by_row = codes.reshape(-1, len(keys))
        columns = {key: by_row[:, position].copy() for position, key in enumerate(keys)}
        for key, column in self._columns.items():
            if column.codebook is self._numbers:  # Later steps compare numbers, so these columns are decoded.
                columns[key] = np.array(self._numbers.distinct_values())[columns[key]]
        return CodedRows(
            columns,
            results=self._results.distinct_values(),
            shoe_names=self._shoes.distinct_values(),
            table_names=self._tables.distinct_values(),
            hands=self._hands.distinct_values(),
            texts=self._texts.distinct_values(),
        )

    def _encode_row(self, row: Row) -> list[int] | None:
        """The codes of a row that the compiled loop could not look up, or None if the row is skipped."""
        line, cells = row
        width = len(self._schema.header)
        if all(map(is_blank, cells)):
            return None
        if self._last_column_runs_on:  # A run of results may have a cell for each, past the end of the header.
            run = "\n".join(cells[width - 1 :])
            cells = [*cells[: width - 1], run]
            if "\n\n" in run.strip():
                doubt = "has empty cells between its results. Is one missing, or is it a scoreboard?"
                self._context.note_line(line, doubt)
        if len(cells) > width and filled(cells[width:]):
            raise RecordError(
                line,
                f"it has {len(cells)} cells and the header has {width}",
                "Put quotation marks round any cell that holds the separator",
            )
        codes = []
        for role, (position, codebook) in self._columns.items():
            cell = cell_at(cells, position)
            try:
                codes.append(codebook[cell])
            except Unreadable as error:
                self._skip_or_refuse(row, role, cell, error)
                return None
        return codes

    def _read_one_winner(self, cell: str) -> str:
        results = self._context.winners.results_in(cell)
        if not results:
            raise Unreadable("the row has no winner")
        if len(results) > 1:
            raise Unreadable(f"{shown(cell)} is not one winner")
        return as_bpt(results, self._conflicting_initials)

    def _read_run(self, cell: str) -> str:
        """The cell's raw results. They become B, P and T when all the shoes have been gathered."""
        results = self._context.winners.results_in(cell)
        if not results:
            raise Unreadable("the row has no results")
        check_no_pair_is_marked(cell, results, self._context.winners)
        return results

    def _skip_or_refuse(self, row: Row, role: str, cell: str, error: Unreadable) -> None:
        """Deals with a row whose `cell`, in the column of that role, cannot be read."""
        line, cells = row
        schema = self._schema
        taken_for = self._kind_of_harmless_row(cells, role)
        if taken_for is not None:
            self._context.skip(row, taken_for)
            return
        if role != "winner":
            leave_out = Message("To leave that column out, use ", columns_hint(**{whole_hand_role(role): None}))
            raise error.at_line(line, leave_out) from None
        shoes_are_known = schema.rows_hold_runs or "shoe" in schema.roles or "coup" in schema.roles
        if not shoes_are_known and read_heading("".join(cells)):
            raise RecordError(
                line, "the row starts a new shoe, but the file has no column for the shoe", "Add a shoe column"
            ) from None
        self._context.skip_or_refuse(row, error, self._may_be_no_coup(cell))

    def _kind_of_harmless_row(self, cells: list[str], role: str) -> str | None:
        """What the row is, if it is of a kind that is always skipped."""
        if list(map(plain, filled(cells))) == list(map(plain, filled(self._schema.header))):
            return "the header again"
        if is_comment(cells) and role in ("winner", "shoe"):
            return "a comment"
        text = "".join(cells)
        if HORIZONTAL_RULE.fullmatch(text) or (self._schema.rows_hold_runs and _ONLY_PUNCTUATION.fullmatch(text)):
            return "a rule"
        return None

    def _may_be_no_coup(self, cell: str) -> bool:
        """Whether a winner's cell that cannot be read may be a remark, such as "shuffle", and so safe to skip.

        A result that is mistyped, lost to a spreadsheet's error or written in an unknown code must never be skipped.
        """
        winners = self._context.winners
        if not self._schema.rows_hold_runs:
            is_a_number = re.fullmatch(r"-?\d+", plain(cell))
            return not (winners.count_in(cell) > 1 or is_sheet_error(cell) or is_a_number)
        if "#" in cell:
            return False
        could_have_results = any(character.isdigit() or winners.count_in(character) for character in set(cell))
        return not could_have_results or is_remark([cell], winners)
