"""A file as numbered rows of cells, whether it is text or a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Protocol, TypeAlias

from .._support.arguments import shown
from .._support.extras import require

MOST_BYTES = 10**9
Row: TypeAlias = tuple[int, list[str]]  # a line's number from 1, and its cells

# Those in which English, Spanish and Chinese get saved.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030", "big5"]
_BATCH = 128  # rows
_SEPARATORS = ",;\t|"
_NARROW = str.maketrans("，；", ",;")


class RecordError(ValueError):
    """Why a file cannot be read. `read` adds its name."""

    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(f", line {line}: {cause}" if line else f": {cause}")


class Sheet(Protocol):
    def lines(self) -> Iterator[Row]:
        """Every line, cut at anything that could separate cells."""

    def table(self, header: int) -> Iterator[Row]:
        """The header on that line and all that follows, cut exactly."""


class Text:
    def __init__(self, data: bytes, encoding: str | None) -> None:
        if encoding is None:
            # A page of B and P looks like noise to the library. So it must not give up on that account,
            # nor rank another encoding above UTF-8 for turning the noise into letters.
            library = require("charset_normalizer", "records", "Reading a text file")
            matches = library.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
            if not matches:
                raise RecordError(None, "it does not look like text. If it is, name it, as in encoding='cp1252'")
            encoding = max(matches, key=lambda match: "utf_8" in match.could_be_from_charset).encoding
        self._data, self._encoding = data, encoding

    def _raw(self) -> Iterator[str]:
        lines = io.TextIOWrapper(io.BytesIO(self._data), self._encoding)
        return chain([lines.readline().removeprefix("\ufeff")], lines)

    def lines(self) -> Iterator[Row]:
        return enumerate(map(re.compile(f"[{_SEPARATORS}，；]").split, map(str.rstrip, self._raw())), start=1)

    def table(self, header: int) -> Iterator[Row]:
        lines: Iterator[str] = islice(self._raw(), header - 1, None)
        first, second = next(lines), next(lines, "")
        names, lines = first.translate(_NARROW), chain([second], lines)
        # Spaces separate columns only if nothing else does, and the next line has as many words.
        candidates = "".join(set(names) & set(_SEPARATORS)) or " " * (len(names.split()) == len(second.split()) > 1)
        sniffer = csv.Sniffer()
        sniffer.preferred = list("\t;,| ")  # a name is likelier to hold a comma than a tab or a semicolon
        try:
            delimiter = sniffer.sniff(names, candidates).delimiter if candidates else ","
        except csv.Error as error:
            raise RecordError(header, f"what separates its columns is unclear ({error})") from None
        below = lines if names == first else (line.translate(_NARROW) for line in lines)
        return chain.from_iterable(_batches(chain([names], below), header, delimiter, names.count(delimiter)))


def _batches(lines: Iterator[str], first: int, delimiter: str, delimiters: int) -> Iterator[Iterable[Row]]:
    """Numbers the rows. Nearly all batches have a line for each row, and need no look at each."""
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), first
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, _BATCH))
        except csv.Error as error:
            raise RecordError(line + sum(map(_height, rows)), f"{error}. Is a quotation mark not closed?") from None
        if not rows:
            return
        if first + reader.line_num == line + len(rows):
            yield enumerate(rows, line)
            line += len(rows)
            continue
        for cells in rows:
            if _holds_a_row(cells, delimiter, delimiters):
                raise RecordError(line, "a quotation mark is not closed, and swallows the lines below it")
            yield [(line, cells)]
            line += _height(cells)


def _height(cells: list[str]) -> int:
    return 1 + "".join(cells).count("\n")


def _holds_a_row(cells: list[str], delimiter: str, delimiters: int) -> bool:
    """Whether a cell that runs over several lines has taken in what looks like a whole row."""
    return any(part.count(delimiter) >= delimiters for cell in cells for part in cell.splitlines()[1:])


class Cells:
    """Rows that are already cut."""

    def __init__(self, rows: Sequence[Sequence[object]]) -> None:
        self._rows = rows

    def lines(self) -> Iterator[Row]:
        return enumerate((list(map(_as_text, row)) for row in self._rows), start=1)

    def table(self, header: int) -> Iterator[Row]:
        return islice(self.lines(), header - 1, None)


def _as_text(value: object) -> str:
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)


def workbook(data: bytes, sheet: str | int | None) -> Cells:
    library = require("python_calamine", "records", "Reading a workbook")
    try:
        if (
            data.startswith(b"PK")
            and sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_BYTES
        ):
            raise RecordError(None, "it unpacks to more than the limit of 1 GB. Split it into several files")
        book = library.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names: list[str] = book.sheet_names
        if not names:
            raise RecordError(None, "it is a workbook with no sheets, or a damaged one")
        if sheet is None:
            filled = [name for name in names if book.get_sheet_by_name(name).height] if len(names) > 1 else names
            if len(filled) > 1:
                raise RecordError(None, f"it has the sheets {shown(filled)}. Choose one, as in sheet={filled[0]!r}")
            sheet = (filled or names)[0]
        if sheet not in (*names, *range(len(names))):
            raise RecordError(None, f"it has no sheet={sheet!r}. It has {shown(names)}")
        chosen = book.get_sheet_by_name(sheet if isinstance(sheet, str) else names[sheet])
        return Cells(chosen.to_python(skip_empty_area=False))
    except (library.CalamineError, zipfile.BadZipFile) as error:
        raise RecordError(None, f"it is not a workbook that can be opened ({error})") from None
