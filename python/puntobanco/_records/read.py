"""Reading a history of shoes."""

import io
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from puntobanco._game.rules import MOST_COUPS
from puntobanco._support.arguments import file_path, flag, one_of, shown, text, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.text import printable

from .frames import is_frame, read_frame
from .hints import FRAME_ROUTE
from .history import Frame, Records
from .layouts import read_rows
from .parquet import read_parquet
from .rows import MOST_BYTES, Reading, RecordError
from .text import read_text
from .words import Names, Winners
from .workbook import workbook_rows

# What a file is, by its first bytes, if it is of a kind that is not read.
_OTHER_KINDS = {
    b"SQLite format 3\0": "an SQLite database",
    b"ARROW1": "an Arrow or Feather file",
    b"\x1f\x8b\x08": "compressed with gzip",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\x89HDF": "an HDF5 file",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"%PDF-": "a PDF",
}


def read(
    path: str | os.PathLike[str] | Frame,
    *,
    winners: Mapping[str, str | None] | Mapping[int, str | None] | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    numbered: bool | None = None,
    separator: str | None = None,
    skip_other_rows: bool = False,
    decimal: str | None = None,
) -> Records:
    """Reads a history of shoes. It needs the `records` extra, or for Parquet and data frames the `arrow` extra.

    The format and the layout are found from what the file holds: a shoe a line, shoes under headings, or a table with
    a row for each coup, shoe or wager. Winners may be in English, Spanish or Chinese.

    Args:
        path: A file of text, CSV, JSON, JSON Lines, a workbook or Parquet, of up to 1 GB or 50 million Parquet rows.
            Or a pandas or Polars data frame or an Arrow table, which has the same columns as a file would.
        winners: What the file's own codes mean, such as {"1": "B", "2": "P", "3": "T"}. None is a mark to pass over.
        columns: The names of columns that are not recognised, such as {"winner": "Res."}. The roles are table, shoe,
            coup, winner, player_cards, banker_cards, player_total and banker_total; player_1 to banker_3 for a column
            a card; and bettor, bet, stake and paid. stake may be a list, of a column a bet. None leaves a role out.
        sheet: A workbook's sheet, by name or by its place from 0.
        encoding: A text file's encoding, if it is guessed wrongly.
        numbered: Whether each line starts with the shoe's number, if numeric winners leave that in doubt.
        separator: The character between a text file's cells, if it is guessed wrongly.
        skip_other_rows: Whether to skip rows that have no winner, such as "shuffle", and list them in the notes.
        decimal: The stakes' decimal mark, "." or ",", if an amount such as 1.500 leaves it in doubt.

    Returns:
        Records, for `audit`, `review` or `backtest`. Their `notes` list whatever was not read as a coup.

    Raises:
        ValueError: If the file cannot be read, or could be read two ways. It names the line, and any argument that
            settles it.
        TypeError: If an argument is of the wrong type.
        OSError: If the file cannot be opened.

    >>> import pathlib
    >>> import puntobanco as pb
    >>> _ = pathlib.Path("shoes.csv").write_text("Table 3\\nShoe,Winner\\n7,Banker\\n7,Tie\\n8,Player\\n")
    >>> records = pb.read("shoes.csv")
    >>> records.shoes, records.results, records.notes
    ([7, 8], ['BT', 'P'], ["line 1 is skipped as a title: 'Table 3'"])
    """
    if not is_frame(path) and not isinstance(path, str | os.PathLike):
        raise BadTypeError(f"path must be a file's path, a data frame or an Arrow table, not {shown(path)}")
    file = None if is_frame(path) else file_path("path", path)
    numbered = None if numbered is None else flag("numbered", numbered)
    decimal = None if decimal is None else one_of("decimal", decimal, (".", ","))
    skip_other_rows = flag("skip_other_rows", skip_other_rows)
    reading = Reading(
        str(file or "the data frame"), Winners(winners), Names(columns), numbered, skip_other_rows, decimal
    )
    if separator is not None and (not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0'):
        raise BadValueError(f"separator must be one character, such as ';', not {shown(separator)}")
    if sheet is not None and not isinstance(sheet, str):
        sheet = whole_number("sheet", sheet, 0, 2**16)
    try:
        "B".encode("ascii" if encoding is None else text("encoding", encoding))
    except LookupError:
        raise BadValueError(f"encoding must be one that Python knows, such as 'utf-8', not {shown(encoding)}") from None
    try:
        if file is not None:
            records = _read_file(file, sheet, encoding, separator, reading)
        elif sheet is not None:
            raise RecordError(None, f"it is not a workbook, so it has no sheet={sheet!r}")
        else:
            reading.unit = "row"
            records = read_frame(path, reading)
    except RecordError as error:
        remarks = "".join(f" ({guess})" for guess in reading.guesses.values())
        if reading.last_resort and "columns=" not in error.cause and "data frame" not in error.cause:
            remarks += f". {reading.last_resort}"
        raise BadValueError(printable(f"{reading.source}{reading.explain(error)}{remarks}")) from None
    for name, value, is_used, why in (
        ("encoding", encoding, reading.encoding, "is not text"),
        ("separator", separator, reading.encoding, "is not text"),
        ("separator", separator, reading.unit != "record", "is JSON"),
        ("numbered", numbered, records.layout == "a shoe a line", f"has {records.layout}"),
        ("decimal", decimal, records._wagers, "has no stakes"),
    ):
        if value is not None and not is_used:
            warnings.warn(f"{name} is ignored: the {'file' if file else 'data frame'} {why}", stacklevel=2)
    records.notes.extend(_doubts(records))
    return records


def _read_file(
    file: Path, sheet: str | int | None, encoding: str | None, separator: str | None, reading: Reading
) -> Records:
    if file.is_dir():
        # This is both an OSError, as for any file that cannot be opened, and a ValueError, as for any other refusal.
        raise io.UnsupportedOperation(printable(f"{file}: it is a folder. Name one file in it, or {FRAME_ROUTE}"))
    too_large = RecordError(None, "it is larger than the limit of 1 GB. Split it into several files")
    with file.open("rb") as opened:
        size = os.fstat(opened.fileno()).st_size  # which is 0 for a pipe
        if size > MOST_BYTES:
            raise too_large
        data = opened.read(size + 1 if size else MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise too_large

    for opening, kind in _OTHER_KINDS.items():
        if data.startswith(opening):
            raise RecordError(None, f"it is {kind}, which is not read directly. Instead, {FRAME_ROUTE}")
    if data[8:12] == b"DUCK" and 0 in data[12:20]:
        raise RecordError(None, f"it is a DuckDB database, which is not read directly. Instead, {FRAME_ROUTE}")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_rows(workbook_rows(data, sheet), reading)
    if sheet is not None:
        raise RecordError(None, f"it is not a workbook, so it has no sheet={sheet!r}")
    if data.startswith(b"PAR1"):
        return read_parquet(data, reading)
    return read_text(data, encoding, separator, reading)


def _doubts(records: Records) -> Iterator[str]:
    """Signs that the file's shoes are not divided as they were dealt."""
    names = records.shoes if records.tables is None else list(map(records._shoe_name, range(len(records))))
    longest, shoe = max(zip(map(len, records.results), names, strict=True), key=lambda pair: pair[0])
    if longest > MOST_COUPS:
        yield f"shoe {shown(shoe)} has {longest:,} coups, more than twelve decks can give. Is it several shoes?"
    shoe, times = Counter(names).most_common(1)[0]
    if times > 1:
        yield f"{times:,} shoes are numbered {shown(shoe)}, and are read as separate shoes"
    named = [shoe for shoe in records.shoes if isinstance(shoe, str)]
    if 0 < len(named) < len(records):
        yield f"{shown(named[0])} is read as a shoe's name, though other shoes have numbers"
    first, *others = records.results[:3]
    shortest = min(map(len, others), default=0) if records.layout == "a shoe a line" else 0
    if len(first) < 7 and shortest > 30:
        yield f"the first shoe is only {first}"
