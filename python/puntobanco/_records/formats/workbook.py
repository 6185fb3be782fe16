"""One sheet of a workbook as rows. calamine reads .xlsx, .xlsb and .ods, and xlrd reads .xls.

`workbook_screening` says why calamine is given a copy of the workbook. xlrd needs no such care.
"""

import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from puntobanco._records.cells.values import as_cells
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.layouts.dispatch import read_rows
from puntobanco._records.refusals import LOAD_AS_A_FRAME, RecordError, listed
from puntobanco._records.rows import Row
from puntobanco._support.errors import Argument, Message
from puntobanco._support.extras import require

from .workbook_screening import ERROR_CELL, screen_workbook

_LATEST_DATE = 10**6  # in days since 1900. A larger number is left as it is, whatever its style.


def read_workbook(data: bytes, is_zipped: bool, sheet: str | int | None, context: ReadContext) -> Records:
    """Reads the named sheet, or else the only one that is used. Every kind of workbook but .xls `is_zipped`."""
    rows = _zipped_rows(data, sheet) if is_zipped else _xls_rows(data, sheet)
    return read_rows(rows, context)


def _zipped_rows(data: bytes, sheet: str | int | None) -> Iterator[Row]:
    calamine = require("python_calamine", "records", "Reading a workbook")
    screened = None
    try:
        screened = screen_workbook(data)
        book = calamine.CalamineWorkbook.from_filelike(screened.file)

        def load(name: str) -> Any:
            return book.get_sheet_by_name(name, load_merged_cells=False)

        hidden = [about.name for about in book.sheets_metadata if about.visible != calamine.SheetVisibleEnum.Visible]
        chosen = load(_choose_sheet(book.sheet_names, hidden, sheet, lambda name: load(name).height))
    except (calamine.CalamineError, OSError, zipfile.BadZipFile, zlib.error, struct.error) as error:
        if screened is not None and screened.refusals:  # calamine has missed a sheet that the screening left out.
            raise screened.refusals[0] from None
        raise _cannot_be_opened(error) from None
    rows = enumerate(chosen.iter_rows() if chosen.height else (), start=1)
    return ((line, as_cells(values)) for line, values in rows if values.count("") < len(values))


def _xls_rows(data: bytes, sheet: str | int | None) -> Iterator[Row]:
    xlrd = require("xlrd", "records", "Reading an .xls workbook")
    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    except Exception as error:  # A damaged file can make xlrd raise an error of any class.
        raise _cannot_be_opened(error) from None
    hidden = [candidate.name for candidate in book.sheets() if candidate.visibility]
    name = _choose_sheet(book.sheet_names(), hidden, sheet, lambda name: book.sheet_by_name(name).nrows)
    chosen = book.sheet_by_name(name)

    def value_of(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _LATEST_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode).isoformat(" ").removesuffix(" 00:00:00")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ERROR_CELL
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def padded_cells(row: list[Any]) -> list[str]:
        return as_cells([value_of(cell) for cell in row]) + [""] * (chosen.ncols - len(row))

    return ((line, padded_cells(row)) for line, row in enumerate(chosen.get_rows(), start=1) if row)


def _cannot_be_opened(error: Exception) -> RecordError:
    return RecordError(
        None,
        f"it is not a workbook that can be opened ({error})",
        f"If it is an archive, unpack it, or {LOAD_AS_A_FRAME}",
        suggests_a_frame=True,
    )


def _choose_sheet(names: list[str], hidden: list[str], sheet: str | int | None, rows_in: Callable[[str], int]) -> str:
    """The sheet that was asked for, or else the one that holds something. A hidden one counts only if no other does."""
    if not names:
        raise RecordError(None, "it is a workbook with no sheets, or a damaged one")
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if isinstance(sheet, int) and sheet < len(names):
        return names[sheet]
    if sheet is not None:
        cause = Message("it has no ", Argument("sheet", sheet))
        raise RecordError(None, cause, f"It has {listed(names)}", argument="sheet")

    used = [name for name in names if rows_in(name)] if len(names) > 1 else names
    candidates = [name for name in used if name not in hidden] or used
    if len(candidates) > 1:
        remedy = Message("Choose one, as in ", Argument("sheet", candidates[0]))
        raise RecordError(None, f"it has the sheets {listed(candidates)}", remedy, argument="sheet")
    return candidates[0] if candidates else names[0]
