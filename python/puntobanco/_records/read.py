"""Reading a history of shoes."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import dropwhile

from .._game.rules import MOST_COUPS
from .._support.arguments import file_path, flag, shown, text, whole_number
from .._support.display import printable
from .free_form import read_free_form
from .headed import read_headed
from .parquet import read_parquet
from .records import Records
from .sheets import MOST_BYTES, RecordError, Sheet, Text, workbook
from .survey import Names, survey
from .words import Winners


def read(
    path: str | os.PathLike[str],
    *,
    winners: Mapping[str, str] | Mapping[int, str] | None = None,
    columns: Mapping[str, str | None] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    numbered: bool | None = None,
) -> Records:
    """Reads shoes from text, CSV, a workbook or Parquet, of up to 1 GB or 50 million Parquet rows.

    It needs the `records` extra. What is ambiguous raises a ValueError that names the line, and the argument that
    settles it.

    Args:
        winners: What the file's own codes mean, such as {"1": "B", "2": "P", "3": "T"}.
        columns: The names of columns that are not recognised, such as {"winner": "Res."}. The roles are shoe, coup,
            winner, player_cards, banker_cards, player_total and banker_total; or player_1 to banker_3 for a column
            a card. None leaves a role out.
        sheet: A workbook's sheet, by name or by its place from 0.
        encoding: A text file's encoding, if it is guessed wrongly.
        numbered: Whether each line starts with the shoe's number, if numeric winners leave that in doubt.
    """
    file = file_path("path", path)
    words, names = Winners(winners), Names(columns)
    numbered = None if numbered is None else flag("numbered", numbered)
    if sheet is not None and not isinstance(sheet, str):
        sheet = whole_number("sheet", sheet, 0, 2**16)
    if encoding is not None:
        try:
            "B".encode(text("encoding", encoding))
        except LookupError:
            raise ValueError(
                f"encoding must be one that Python knows, such as 'utf-8', not {shown(encoding)}"
            ) from None
    try:
        with file.open("rb") as opened:
            size = os.fstat(opened.fileno()).st_size
            if size > MOST_BYTES or len(data := opened.read(size + 1 if size else MOST_BYTES + 1)) > MOST_BYTES:
                raise RecordError(None, "it is larger than the limit of 1 GB. Split it into several files")
        found = _open(data, sheet, encoding, names, words)
        if encoding is not None and not isinstance(found, Text):
            warnings.warn("encoding is ignored: the file is not text", stacklevel=2)
        records = found if isinstance(found, Records) else _read_sheet(found, names, words, numbered)
        records.notes.extend(_doubts(records))
        return records
    except RecordError as error:
        raise ValueError(printable(f"{file}{error}")) from None
    except UnicodeError as error:
        raise ValueError(printable(f"{file}: {error}. Name the right encoding, as in encoding='cp1252'")) from None


def _doubts(records: Records) -> Iterator[str]:
    """Signs that the file's shoes are not divided as they were dealt."""
    longest, shoe = max(zip(map(len, records.results), records.shoes, strict=True), key=lambda pair: pair[0])
    if longest > MOST_COUPS:
        yield f"shoe {shown(shoe)} has {longest:,} coups, more than twelve decks can give. Is it several shoes?"
    shoe, times = Counter(records.shoes).most_common(1)[0]
    if times > 1:
        yield f"{times:,} shoes are numbered {shown(shoe)}, and are read as separate shoes"
    named = [shoe for shoe in records.shoes if isinstance(shoe, str)]
    if 0 < len(named) < len(records):
        yield f"{shown(named[0])} is read as a shoe's name, though other shoes have numbers"


def _open(
    data: bytes, sheet: str | int | None, encoding: str | None, names: Names, winners: Winners
) -> Sheet | Records:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbook(data, sheet)
    if sheet is not None:
        raise RecordError(None, f"it is not a workbook, so it has no sheet={sheet!r}")
    return read_parquet(data, names, winners) if data.startswith(b"PAR1") else Text(data, encoding)


def _read_sheet(sheet: Sheet, names: Names, winners: Winners, numbered: bool | None) -> Records:
    header, first, notes = survey(sheet, names, winners)
    if header:
        if numbered is not None:
            warnings.warn("numbered is ignored: the file has a header", stacklevel=3)
        return read_headed(sheet.table(header), names, winners, notes)
    if wanted := [name for name in names.given.values() if name is not None]:
        raise RecordError(first, f"columns names {shown(wanted)}, but no header has that")
    return read_free_form(dropwhile(lambda row: row[0] < first, sheet.lines()), winners, numbered, notes)
