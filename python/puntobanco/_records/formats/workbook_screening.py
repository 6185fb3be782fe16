"""Making a copy of a zipped workbook that calamine can safely read.

calamine has two habits that would do harm. It gives a blank for a cell with an error, or for a formula with no value,
so a coup could vanish unnoticed. And it allocates the whole rectangle round a sheet's cells, so one stray cell far away
could fill the memory. So in the copy such cells hold text, and a sheet with a stray cell is left out.
"""

import io
import re
import struct
import zipfile
from dataclasses import dataclass
from typing import NamedTuple

from puntobanco._records.refusals import RecordError

from .limits import MAX_BYTES

ERROR_CELL = "#ERROR!"
_MAX_BLANKS = 4 * 10**6
_MORE_BLANKS_FOR_EACH_CELL = 20

# In .xlsx, a cell is <c r="B7" s="style" t="type"><f>formula</f><v>value</v></c>, and any tag may have a prefix.
# The first two patterns find the column and the row of each cell that is not an empty tag.
_XLSX_COLUMN = re.compile(rb""" r=["']([A-Z]{1,3})\d[^<>]*+(?<!/)>""")
_XLSX_ROW = re.compile(rb""" r=["'][A-Z]{1,3}+(\d{1,10})[^<>]*+(?<!/)>""")
_XLSX_FORMULA = rb"<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?"
# A formula whose value is "" has the type "str". It is a true blank, and is not matched.
_XLSX_FORMULA_WITHOUT_VALUE = re.compile(
    rb"<(?P<tag>(?:\w+:)?c)(?P<attributes>(?: (?!t=.str)[^\s<>]++)*+)>\s*"
    + _XLSX_FORMULA
    + rb"\s*(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?P=tag)>"
)
# calamine raises or panics on a number that is styled as a date or a duration and is too large for one.
_XLSX_STYLE_OF_A_HUGE_NUMBER = re.compile(
    rb""" s=["']\d+["'](?P<up_to_the_value>[^<>]*+>(?:"""
    + _XLSX_FORMULA
    + rb")?<(?:\w+:)?v>)(?=-?(?:\d{9}|[\d.]++[eE]\+?\d))"
)

# In .ods, a table, a row and a cell each have a tag, and a row or a cell may say how often it is repeated.
_ODS_TAG = re.compile(
    rb"<table:(?:covered-)?table(?P<kind>-row|-cell|)(?=[ />])"
    rb'(?:[^<>]*?-repeated="(?P<repeats>\d{1,10})")?[^<>]*+>'
)
_ODS_CELL_WITHOUT_VALUE = re.compile(
    rb'<table:table-cell (?=[^<>]*value-type="error"|(?![^<>]*value-type=)[^<>]*:formula=[^<>]*/>)'
    rb'(?:[^<>]*?(?P<repeats> ?table:number-columns-repeated="\d+"))?[^<>]*?(?P<closing>/?)>'
)

# In .xlsb, a sheet is a series of records. Each opens with its kind and its size, with seven bits to a byte.
_XLSB_SHEET_NAME = re.compile(r"sheets/[^/]*\.bin$")
_XLSB_RECORD_HEADER = re.compile(rb"(?P<kind>[\x80-\xff]?[\0-\x7f])(?P<size>[\x80-\xff]{0,3}[\0-\x7f])")
_XLSB_ROW = 0
_XLSB_CELLS_WITH_A_VALUE = range(2, 12)
_XLSB_CELLS_WITH_AN_ERROR = (3, 11)
_XLSB_CELL_WITH_TEXT = 6


class ScreenedWorkbook(NamedTuple):
    file: io.BytesIO
    refusals: list[RecordError]  # why each sheet was left out, to be raised if calamine needs that sheet


@dataclass
class _Extent:
    """How far the cells that hold something reach in a sheet, and how many they are."""

    rows: int = 0
    columns: int = 0
    cells: int = 0

    def add_cell(self, row: int, column: int) -> None:
        """Counts a cell. Rows and columns are numbered from 1."""
        if row > self.rows:
            self.rows = row
        if column > self.columns:
            self.columns = column
        self.cells += 1


def screen_workbook(data: bytes) -> ScreenedWorkbook:
    """A copy with errors written as text, and without any sheet that has a stray cell."""
    file = io.BytesIO()
    refusals = []
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(file, "w") as copy:
        if sum(part.file_size for part in original.infolist()) > MAX_BYTES:
            raise RecordError(None, "it unpacks to more than the limit of 1 GB", "Split it into several files")
        for name in dict.fromkeys(original.namelist()):
            content, extent = _screen_part(name, original.read(name))
            if extent.rows * extent.columns <= _MAX_BLANKS + _MORE_BLANKS_FOR_EACH_CELL * extent.cells:
                copy.writestr(name, content)
                continue
            cause = (
                f"a sheet reaches row {extent.rows:,} and column {extent.columns:,}, "
                f"past the limit of {_MAX_BLANKS:,} blank cells"
            )
            refusals.append(RecordError(None, cause, "Delete the stray cell"))
    file.seek(0)
    return ScreenedWorkbook(file, refusals)


def _screen_part(name: str, content: bytes) -> tuple[bytes, _Extent]:
    """One file of the archive, with its errors as text. A part that is no sheet has no cells, and is not changed."""
    if name == "content.xml":
        return _ods_with_errors_as_text(content), _ods_extent(content)
    if _XLSB_SHEET_NAME.search(name):
        return _screen_xlsb(content)
    return _xlsx_with_errors_as_text(content), _xlsx_extent(content)


def _xlsx_extent(xml: bytes) -> _Extent:
    rows = _XLSX_ROW.findall(xml)
    last_row = max(map(int, set(rows)), default=0)
    last_column = max(map(_column_number, set(_XLSX_COLUMN.findall(xml))), default=0)
    return _Extent(last_row, last_column, cells=len(rows))


def _column_number(letters: bytes) -> int:
    """1 for A, 26 for Z, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _xlsx_with_errors_as_text(xml: bytes) -> bytes:
    def as_text_cell(cell: re.Match[bytes]) -> bytes:
        attributes_but_type = re.sub(rb" t=\S+", b"", cell["attributes"])
        return b'<c t="str"%b><v>#NO_VALUE!</v></c>' % attributes_but_type

    if b"<f" in xml or b":f" in xml:  # This spares a slow search of a sheet that has no formulas.
        xml = _XLSX_FORMULA_WITHOUT_VALUE.sub(as_text_cell, xml)
    xml = _XLSX_STYLE_OF_A_HUGE_NUMBER.sub(rb"\g<up_to_the_value>", xml)
    return xml.replace(b' t="e"', b' t="str"').replace(b" t='e'", b' t="str"')


def _ods_extent(xml: bytes) -> _Extent:
    """The extent of all the sheets, which are in one part."""
    extent = _Extent()
    row = 0
    column = 0
    for tag in _ODS_TAG.finditer(xml):
        kind = tag["kind"]
        repeats = int(tag["repeats"] or 1)
        if kind == b"-cell":
            column += repeats
            if b"office:" in tag[0]:  # Only a cell with a value has an attribute of that namespace.
                extent.add_cell(row, column)
        else:
            row = row + repeats if kind == b"-row" else 0
            column = 0
    return extent


def _ods_with_errors_as_text(xml: bytes) -> bytes:
    text_cell = rb'<table:table-cell office:string-value="%b" \g<repeats>\g<closing>>' % ERROR_CELL.encode()
    return _ODS_CELL_WITHOUT_VALUE.sub(text_cell, xml)


def _screen_xlsb(data: bytes) -> tuple[bytes, _Extent]:
    screened = bytearray()
    extent = _Extent()
    row = 0
    header = _XLSB_RECORD_HEADER.match(data)
    while header is not None:
        kind = header["kind"][0]
        body = header.end()
        end = body + _seven_bit_number(header["size"])
        # The body of a row opens with the row's index, and that of a cell with its column's.
        if kind == _XLSB_ROW:
            row = struct.unpack_from("<I", data, body)[0] + 1
        elif kind in _XLSB_CELLS_WITH_A_VALUE:
            extent.add_cell(row, struct.unpack_from("<I", data, body)[0] + 1)
        if kind in _XLSB_CELLS_WITH_AN_ERROR:
            screened += _xlsb_error_as_text(column_and_style=data[body : body + 8])
        else:
            screened += data[header.start() : end]
        header = _XLSB_RECORD_HEADER.match(data, end)
    return bytes(screened), extent


def _seven_bit_number(encoded: bytes) -> int:
    """The number whose bits are the low seven of each byte, with the lowest first."""
    number = 0
    for byte in reversed(encoded):
        number = (number << 7) | (byte & 0x7F)
    return number


def _xlsb_error_as_text(column_and_style: bytes) -> bytes:
    """The record of a cell whose text is `ERROR_CELL`."""
    body = struct.pack("<8sI", column_and_style, len(ERROR_CELL)) + ERROR_CELL.encode("utf-16-le")
    return bytes([_XLSB_CELL_WITH_TEXT, len(body)]) + body
