"""Reading a history of shoes."""

import codecs
import csv
import io
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice

from .._game.rules import MOST_COUPS
from .._support.arguments import file_path, flag, one_of, shown, text, whole_number
from .._support.display import printable
from .lines import read_lines
from .nested import IS_JSON, json_chunks
from .parquet import read_parquet
from .records import Records
from .rows import MOST_BYTES, Reading, RecordError, Sheet, in_chunks, words_of
from .survey import is_spaced_out, survey
from .table import read_table
from .text import SEPARATORS, guess_encoding, guess_separator, text_chunks
from .words import Names, Winners
from .workbook import workbook_rows

_NAME_THE_ENCODING = "name it, as in encoding='gb18030', 'big5', 'cp1252' or 'utf-16-le'"


def read(
    path: str | os.PathLike[str],
    *,
    winners: Mapping[str, str] | Mapping[int, str] | None = None,
    columns: Mapping[str, str | None] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    numbered: bool | None = None,
    separator: str | None = None,
    skip_other_rows: bool = False,
    decimal: str | None = None,
) -> Records:
    """Reads a history of shoes. It needs the `records` extra, and for Parquet the `arrow` extra.

    The format and the layout are found from what the file holds: a shoe a line, shoes under headings, or a table with
    a row for each coup, shoe or wager. Winners may be in English, Spanish or Chinese.

    Args:
        path: A file of text, CSV, JSON, JSON Lines, a workbook or Parquet, of up to 1 GB or 50 million Parquet rows.
        winners: What the file's own codes mean, such as {"1": "B", "2": "P", "3": "T"}.
        columns: The names of columns that are not recognised, such as {"winner": "Res."}. The roles are shoe, coup,
            winner, player_cards, banker_cards, player_total and banker_total; player_1 to banker_3 for a column
            a card; and bet and stake. None leaves a role out.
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
    file = file_path("path", path)
    numbered = None if numbered is None else flag("numbered", numbered)
    decimal = None if decimal is None else one_of("decimal", decimal, (".", ","))
    skip_other_rows = flag("skip_other_rows", skip_other_rows)
    reading = Reading(file, Winners(winners), Names(columns), numbered, skip_other_rows, decimal)
    if separator is not None and (not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0'):
        raise ValueError(f"separator must be one character, such as ';', not {shown(separator)}")
    if sheet is not None and not isinstance(sheet, str):
        sheet = whole_number("sheet", sheet, 0, 2**16)
    try:
        "B".encode("ascii" if encoding is None else text("encoding", encoding))
    except LookupError:
        raise ValueError(f"encoding must be one that Python knows, such as 'utf-8', not {shown(encoding)}") from None
    try:
        with file.open("rb") as opened:
            size = os.fstat(opened.fileno()).st_size
            if size > MOST_BYTES or len(data := opened.read(size + 1 if size else MOST_BYTES + 1)) > MOST_BYTES:
                raise RecordError(None, "it is larger than the limit of 1 GB. Split it into several files")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            records = _read_sheet(Sheet(in_chunks(workbook_rows(data, sheet))), reading)
        elif sheet is not None:
            raise RecordError(None, f"it is not a workbook, so it has no sheet={sheet!r}")
        elif data.startswith(b"PAR1"):
            records = read_parquet(data, reading, _read_sheet)
        else:
            records = _read_text(data, encoding, separator, reading)
    except RecordError as error:
        guesses = "".join(f" ({guess})" for guess in reading.guesses.values())
        raise ValueError(printable(f"{file}{reading.explain(error)}{guesses}")) from None
    for name, value, is_used, why in (
        ("encoding", encoding, reading.encoding, "is not text"),
        ("separator", separator, reading.encoding, "is not text"),
        ("separator", separator, reading.unit == "line", "is JSON"),
        ("numbered", numbered, records.layout == "a shoe a line", f"has {records.layout}"),
        ("decimal", decimal, records._wagers, "has no stakes"),
    ):
        if value is not None and not is_used:
            warnings.warn(f"{name} is ignored: the file {why}", stacklevel=2)
    records.notes.extend(_doubts(records))
    return records


def _read_text(data: bytes, named: str | None, separator: str | None, reading: Reading) -> Records:
    encoding = reading.encoding = codecs.lookup(named or guess_encoding(data)).name.replace("ascii", "utf-8")
    if not named and (encoding not in ("utf-8", "utf-8-sig", "utf-16") or 0 in data[:100]):
        reading.guesses["encoding"] = f"the encoding was guessed to be {encoding}: if not, {_NAME_THE_ENCODING}"
        reading.notes.extend([] if encoding.startswith("utf") else reading.guesses.values())
    limit = csv.field_size_limit(MOST_BYTES)  # a line of results is one field
    try:
        rest = io.TextIOWrapper(io.BytesIO(data), encoding)
        head = [rest.readline().removeprefix("\ufeff"), *islice(rest, 200)]
        sample = "\n".join(line[:300].rstrip("\n") for line in islice(filter(str.strip, head), 60)).replace("\0", "")
        if IS_JSON.search(sample):
            reading.unit = "record"
            names, chunks = json_chunks("".join(head) + rest.read(), reading)
            return read_table((0, names), Sheet(chunks), reading)
        if separator is None:
            separator = guess_separator(sample)
            if (other := max(SEPARATORS.replace(separator, "") + " ", key=sample.count)) in sample:
                guess = f"the separator was guessed to be {separator!r}: if not, name it, as in separator={other!r}"
                reading.guesses["separator"] = guess
        return _read_sheet(Sheet(text_chunks(chain(head, rest), separator)), reading)
    except UnicodeError as error:
        reading.guesses.clear()
        raise RecordError(None, f"its encoding is not {encoding} ({error}): {_NAME_THE_ENCODING}") from None
    finally:
        csv.field_size_limit(limit)


def _read_sheet(sheet: Sheet, reading: Reading) -> Records:
    if not sheet.ahead(1):
        raise RecordError(None, "it is empty")
    if is_spaced_out(sheet.ahead(50), reading):
        sheet = Sheet(in_chunks((line, words_of(cells)) for line, cells in sheet))
    titles, headed = survey(sheet.ahead(50), reading)
    for _ in range(titles):
        reading.skip(sheet.take(), "a title")
    if headed:
        return read_table(sheet.take(), sheet, reading)
    if wanted := [name for name in reading.names.given.values() if name is not None]:
        raise RecordError(sheet.take()[0], f"columns names {shown(wanted)}, but no header has that")
    return read_lines(sheet, reading)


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
    first, *others = records.results[:3]
    shortest = min(map(len, others), default=0) if records.layout == "a shoe a line" else 0
    if (sorted(first) == [*"BPT"] and shortest > 3) or (len(first) < 7 and shortest > 30):
        yield f"the first shoe is only {first}. Is it a title or a legend?"
