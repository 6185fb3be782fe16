"""Reading a history of shoes."""

import codecs
import csv
import dataclasses
import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice

from .._game.rules import MOST_COUPS
from .._support.arguments import file_path, flag, one_of, shown, text, whole_number
from .._support.display import printable
from .lines import read_lines
from .nested import IS_JSON, json_rows
from .parquet import read_parquet
from .records import Records
from .rows import MOST_BYTES, Reading, RecordError, Row, filled, words_of
from .survey import is_spaced_out, survey
from .table import read_table
from .text import SEPARATORS, batches_of_rows, guess_encoding, guess_separator
from .words import Names, Winners
from .workbook import workbook_rows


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
    """Reads shoes from text, CSV, JSON, a workbook or Parquet, of up to 1 GB or 50 million Parquet rows.

    It needs the `records` extra. What is ambiguous raises a ValueError that names the line, and the argument that
    settles it.

    Args:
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
    """
    file = file_path("path", path)
    numbered = None if numbered is None else flag("numbered", numbered)
    decimal = None if decimal is None else one_of("decimal", decimal, (".", ","))
    reading = Reading(Winners(winners), Names(columns), numbered, flag("skip_other_rows", skip_other_rows), decimal, [])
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
            records = _read_rows(workbook_rows(data, sheet), reading)
        elif sheet is not None:
            raise RecordError(None, f"it is not a workbook, so it has no sheet={sheet!r}")
        elif data.startswith(b"PAR1"):
            records = read_parquet(data, reading, _read_rows)
        else:
            records = _read_text(data, encoding, separator, reading)
    except RecordError as error:
        raise ValueError(printable(f"{file}{error}")) from None
    for name, value in ("encoding", encoding), ("separator", separator):
        if value is not None and records.encoding is None:
            warnings.warn(f"{name} is ignored: the file is not text", stacklevel=2)
    if numbered is not None and records.layout != "a shoe a line":
        warnings.warn(f"numbered is ignored: the file has {records.layout}", stacklevel=2)
    if decimal is not None and records._wagers is None:
        warnings.warn("decimal is ignored: the file has no stakes", stacklevel=2)
    records.notes.extend(_doubts(records))
    if isinstance(records._wagers, str):
        return dataclasses.replace(records, _wagers=printable(f"{file}{records._wagers}"))
    return records


def _read_text(data: bytes, named: str | None, separator: str | None, reading: Reading) -> Records:
    """A refusal names each guess that could be its cause."""
    encoding, guesses = codecs.lookup(named or guess_encoding(data)).name.replace("ascii", "utf-8"), ""
    name_it = f"name it, as in encoding={'big5' if encoding == 'gb18030' else 'gb18030'!r}"
    if not named and (encoding not in ("utf-8", "utf-8-sig", "utf-16") or 0 in data[:100]):
        guesses = f" (the encoding was guessed to be {encoding}: if not, {name_it})"
        reading.notes.extend([] if encoding.startswith("utf") else [guesses[2:-1]])
    limit = csv.field_size_limit(MOST_BYTES)  # a line of results is one field
    try:
        rest = io.TextIOWrapper(io.BytesIO(data), encoding)
        head = [rest.readline().removeprefix("\ufeff"), *islice(rest, 200)]
        sample = "\n".join(line[:300].rstrip("\n") for line in islice(filter(str.strip, head), 60)).replace("\0", "")
        if IS_JSON.search(sample):
            if separator is not None:
                warnings.warn("separator is ignored: the file is JSON", stacklevel=3)
            return dataclasses.replace(_read_json("".join(head) + rest.read(), reading), encoding=encoding)
        if separator is None:
            separator = guess_separator(sample)
            other = max((other for other in SEPARATORS + " " if other != separator), key=sample.count)
            is_plain = any(len({*map(reading.names.role_of, line.split(separator))} - {None}) > 1 for line in head[:9])
            if other in sample and not is_plain:
                guesses += (
                    f" (the separator was guessed to be {separator!r}: if not, name it, as in separator={other!r})"
                )
        rows = chain.from_iterable(batches_of_rows(chain(head, rest), separator))
        return dataclasses.replace(_read_rows(rows, reading), encoding=encoding)
    except RecordError as error:
        error.args = (f"{error}{guesses}",)
        raise
    except UnicodeError as error:
        raise RecordError(None, f"its encoding is not {encoding} ({error}): {name_it}") from None
    finally:
        csv.field_size_limit(limit)


def _read_json(text: str, reading: Reading) -> Records:
    """JSON's rows are numbered by record, and have no lines to point to."""
    by_record = partial(re.sub, r"\bline (?=\d+(?!\d| column))", "record ")
    try:
        rows = json_rows(text, reading)
        records = read_table(next(rows), rows, reading)
    except RecordError as error:
        error.args = (by_record(str(error)),)
        raise
    return dataclasses.replace(
        records,
        notes=list(map(by_record, records.notes)),
        _as_written={role: column for role, column in records._as_written.items() if role != "line"},
        _wagers=by_record(records._wagers) if isinstance(records._wagers, str) else records._wagers,
    )


def _read_rows(rows: Iterator[Row], reading: Reading) -> Records:
    if not (head := list(islice((row for row in rows if filled(row[1])), 50))):
        raise RecordError(None, "it is empty")
    if is_spaced_out(head, reading):
        spaced = ((line, words_of(cells)) for line, cells in chain(head, rows))
        head, rows = list(islice(spaced, 50)), spaced
    titles, headed = survey(head, reading)
    for row in head[:titles]:
        reading.skip(row, "a title")
    if headed:
        return read_table(head[titles], chain(head[titles + 1 :], rows), reading)
    if wanted := [name for name in reading.names.given.values() if name is not None]:
        raise RecordError(head[titles][0], f"columns names {shown(wanted)}, but no header has that")
    return read_lines(head[titles:], rows, reading)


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
