"""A workbook's sheet as rows.

calamine gives a blank for an error or a formula with no value, and allocates the whole rectangle round a sheet's
cells. So a sheet is looked over before calamine sees it, and .xls goes to xlrd, which does neither.
"""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from puntobanco._support.extras import require

from .hints import FRAME_ROUTE, listed
from .rows import MOST_BYTES, RecordError, Row, as_texts

_MOST_BLANKS = 4 * 10**6  # and 20 more for each cell that holds something
_COLUMN = re.compile(rb""" r=["']([A-Z]{1,3})\d[^<>]*+(?<!/)>""")  # of a cell that holds something
_ROW = re.compile(rb""" r=["'][A-Z]{1,3}+(\d{1,10})[^<>]*+(?<!/)>""")
_NO_VALUE = re.compile(  # a formula whose value is "" has t="str", and is a true blank
    rb"<((?:\w+:)?c)((?: (?!t=.str)[^\s<>]++)*+)>\s*<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?"
    rb"\s*(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</\1>"
)
# A number that is too large for a date or a duration, in a cell with a style. calamine raises or panics on one that is
# styled as either, so the style is taken off.
_HUGE = re.compile(
    rb"""( s=["']\d+["'])([^<>]*+>(?:<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?)?<(?:\w+:)?v>)"""
    rb"(?=-?(?:\d{9}|[\d.]++[eE]\+?\d))"
)
_ODS_TAG = re.compile(rb'<table:(?:covered-)?table(-row|-cell|)(?=[ />])(?:[^<>]*?-repeated="(\d{1,10})")?([^<>]*+)>')
_ODS_ERROR = re.compile(
    rb'<table:table-cell (?=[^<>]*value-type="error"|(?![^<>]*value-type=)[^<>]*:formula=[^<>]*/>)'
    rb'(?:[^<>]*?( ?table:number-columns-repeated="\d+"))?[^<>]*?(/?)>'
)
# A record of .xlsb opens with its kind and its size, seven bits to a byte.
_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")
_Vetted = tuple[bytes, int, int, int]  # with errors as text; the last row and column that hold something; the cells


def workbook_rows(data: bytes, sheet: str | int | None) -> Iterator[Row]:
    if not data.startswith(b"PK"):
        return _xls_rows(data, sheet)
    library = require("python_calamine", "records", "Reading a workbook")
    strays: list[str] = []
    try:
        book = library.CalamineWorkbook.from_filelike(_vetted(data, strays))
        hidden = [about.name for about in book.sheets_metadata if about.visible != library.SheetVisibleEnum.Visible]
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        chosen = load(_choose(book.sheet_names, hidden, sheet, lambda name: load(name).height))
    except (library.CalamineError, OSError, zipfile.BadZipFile, zlib.error, struct.error) as error:
        raise RecordError(None, strays[0] if strays else _unopened(error)) from None
    rows = enumerate(chosen.iter_rows() if chosen.height else (), start=1)
    return ((line, as_texts(row)) for line, row in rows if row.count("") < len(row))


def _xls_rows(data: bytes, sheet: str | int | None) -> Iterator[Row]:
    xlrd = require("xlrd", "records", "Reading an .xls workbook")
    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    except Exception as error:  # it raises whatever a damaged file trips
        raise RecordError(None, _unopened(error)) from None

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 10**6:
            return xlrd.xldate_as_datetime(cell.value, book.datemode).isoformat(" ").removesuffix(" 00:00:00")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return "#ERROR!"
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    hidden = [one.name for one in book.sheets() if one.visibility]
    chosen = book.sheet_by_name(_choose(book.sheet_names(), hidden, sheet, lambda name: book.sheet_by_name(name).nrows))
    rows = enumerate(chosen.get_rows(), start=1)
    return ((line, as_texts([*map(value, row)]) + [""] * (chosen.ncols - len(row))) for line, row in rows if row)


def _unopened(error: Exception) -> str:
    return f"it is not a workbook that can be opened ({error}). If it is an archive, unpack it, or {FRAME_ROUTE}"


def _choose(names: list[str], hidden: list[str], sheet: str | int | None, height: Callable[[str], int]) -> str:
    """The sheet that was asked for, or else the one that holds something. A hidden one counts only if no other does."""
    if not names:
        raise RecordError(None, "it is a workbook with no sheets, or a damaged one")
    if sheet is None:
        used = list(filter(height, names)) if len(names) > 1 else names
        used = [name for name in used if name not in hidden] or used
        if len(used) > 1:
            raise RecordError(None, f"it has the sheets {listed(used)}. Choose one, as in sheet={used[0]!r}")
        return (used or names)[0]
    if sheet not in (*names, *range(len(names))):
        raise RecordError(None, f"it has no sheet={sheet!r}. It has {listed(names)}")
    return sheet if isinstance(sheet, str) else names[sheet]


def _vetted(data: bytes, strays: list[str]) -> io.BytesIO:
    """With errors written as text, and without any part that has a stray cell: `strays` then says why."""
    with zipfile.ZipFile(io.BytesIO(data)) as book, zipfile.ZipFile(vetted := io.BytesIO(), "w") as copy:
        if sum(part.file_size for part in book.infolist()) > MOST_BYTES:
            raise RecordError(None, "it unpacks to more than the limit of 1 GB. Split it into several files")
        for name in dict.fromkeys(book.namelist()):
            vet = _ods if name == "content.xml" else _xlsb if re.search(r"sheets/[^/]*\.bin$", name) else _xlsx
            content, rows, columns, cells = vet(book.read(name))
            if rows * columns > _MOST_BLANKS + 20 * cells:
                reach = f"a sheet reaches row {rows:,} and column {columns:,}"
                strays.append(f"{reach}, past the limit of {_MOST_BLANKS:,} blank cells. Delete the stray cell")
            else:
                copy.writestr(name, content)
    vetted.seek(0)
    return vetted


def _xlsx(xml: bytes) -> _Vetted:
    last = max(set(_COLUMN.findall(xml)), key=lambda letters: (len(letters), letters), default=b"")
    columns, rows = sum((letter - ord("@")) * 26**n for n, letter in enumerate(last[::-1])), _ROW.findall(xml)
    if b"<f" in xml or b":f" in xml:
        xml = _NO_VALUE.sub(lambda cell: b'<c t="str"%b><v>#NO_VALUE!</v></c>' % re.sub(rb" t=\S+", b"", cell[2]), xml)
    xml = _HUGE.sub(rb"\2", xml)
    xml = xml.replace(b' t="e"', b' t="str"').replace(b" t='e'", b' t="str"')
    return xml, max(map(int, set(rows)), default=0), columns, len(rows)


def _xlsb(data: bytes) -> _Vetted:
    """Kind 0 opens a row, 2 to 11 are cells with a value, of which 3 and 11 are errors, and 6 is text."""
    vetted, start, row, rows, columns, cells = bytearray(), 0, 0, 0, 0, 0
    while record := _RECORD.match(data, start):
        kind, body = record[1][0], record.end()
        end = body + sum((byte & 127) << 7 * n for n, byte in enumerate(record[2]))
        if kind == 0:
            row = struct.unpack_from("<I", data, body)[0] + 1
        elif 2 <= kind <= 11:
            rows, columns, cells = max(rows, row), max(columns, struct.unpack_from("<I", data, body)[0] + 1), cells + 1
        if kind in (3, 11):
            vetted += struct.pack("<BB8sI14s", 6, 26, data[body : body + 8], 7, "#ERROR!".encode("utf-16-le"))
        else:
            vetted += data[start:end]
        start = end
    return bytes(vetted), rows, columns, cells


def _ods(xml: bytes) -> _Vetted:
    row = column = rows = columns = cells = 0
    for tag in _ODS_TAG.finditer(xml):
        if tag[1] == b"-cell":
            column += int(tag[2] or 1)
            if b"office:" in tag[0]:
                rows, columns, cells = max(rows, row), max(columns, column), cells + 1
        else:
            row, column = row + int(tag[2] or 1) if tag[1] else 0, 0
    return _ODS_ERROR.sub(rb'<table:table-cell office:string-value="#ERROR!" \1\2>', xml), rows, columns, cells
