"""Bytes to text, and text to rows. Each guess is one call of a library, and an argument of `read` overrides it."""

import codecs
import importlib.util
import io
import threading
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from operator import methodcaller
from typing import Any

from puntobanco._support.extras import require

from .hints import FRAME_ROUTE
from .history import Records
from .layouts import read_rows
from .nested import IS_JSON, json_rows
from .rows import MOST_BYTES, Reading, RecordError, Row
from .words import plain

_SEPARATORS = ",;\t|，；"
# Those in which English, Spanish and Chinese get saved.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5"]
_NAME_THE_ENCODING = "name it, as in encoding='gb18030', 'big5', 'cp1252' or 'utf-16-le'"
# CleverCSV changes a limit of its own while it guesses, so threads take turns.
_GUESSING_A_SEPARATOR = threading.Lock()


def read_text(data: bytes, named: str | None, separator: str | None, reading: Reading) -> Records:
    encoding = reading.encoding = codecs.lookup(named or _guess_encoding(data)).name.replace("ascii", "utf-8")
    if not named and (encoding not in ("utf-8", "utf-8-sig", "utf-16") or 0 in data[:100]):
        reading.guesses["encoding"] = f"the encoding was guessed to be {encoding}: if not, {_NAME_THE_ENCODING}"
        reading.notes.extend([] if encoding.startswith("utf") else reading.guesses.values())
    try:
        rest = io.TextIOWrapper(io.BytesIO(data), encoding)
        head = [rest.readline().removeprefix("\ufeff"), *islice(rest, 200)]
        sample = "\n".join(line[:300].rstrip("\n") for line in islice(filter(str.strip, head), 60)).replace("\0", "")
        if IS_JSON.search(sample):
            reading.unit = "record"
            reading.last_resort = f"If its shape is the cause, {FRAME_ROUTE}"
            return read_rows(json_rows("".join(head) + rest.read(), reading), reading, headed=True)
        if sample.lstrip().startswith("<"):
            reading.last_resort = f"If it is XML or a web page, {FRAME_ROUTE}"
        rows = _split(chain(head, rest), separator or _guess_separator(sample, reading), quoted=b'"' in data)
        return read_rows(rows, reading)
    except UnicodeError as error:
        reading.guesses.clear()
        raise RecordError(None, f"its encoding is not {encoding} ({error}): {_NAME_THE_ENCODING}") from None


def _guess_encoding(data: bytes) -> str:
    chardet = require("chardet", "records", "Reading a text file")
    found = chardet.detect(data, max_bytes=MOST_BYTES, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    return found["encoding"] or "utf-8"


def _guess_separator(sample: str, reading: Reading) -> str:
    """Empty if a line seems to be one cell."""
    clevercsv = require("clevercsv", "records", "Reading a text file")
    with _GUESSING_A_SEPARATOR:
        dialect = clevercsv.Detector().detect(sample, _SEPARATORS)
    separator: str = getattr(dialect, "delimiter", ",")
    if (other := max(_SEPARATORS.replace(separator or ",", "") + " ", key=sample.count)) in sample:
        remedy = f"if not, name it, as in separator={other!r}"
        reading.guesses["separator"] = f"the separator was guessed to be {separator or ','!r}: {remedy}"
    return separator


@cache
def _own_csv() -> Any:
    """An instance of Python's CSV parser that nothing else uses, with room for a line of results in one field.

    The limit on a field's size belongs to the instance, so the one that `csv.field_size_limit` shows is left alone.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MOST_BYTES)
    return parser


def _split(lines: Iterator[str], separator: str, quoted: bool) -> Iterator[Row]:
    """With no separator the quotation marks stay, since they may hold a name together among words."""
    if separator in ("，", "；"):  # a Chinese keyboard types these and the plain ones by turns
        lines, separator = map(methodcaller("replace", separator, plain(separator)), lines), plain(separator)
    reader = _own_csv().reader(
        lines, delimiter=separator or ",", quotechar='"' if separator else None, skipinitialspace=True
    )
    return _numbered(reader, separator) if quoted else enumerate(reader, start=1)


def _numbered(reader: Any, separator: str) -> Iterator[Row]:
    """A cell in quotation marks may run over several lines, unless one of them looks like a whole row."""
    line = 1
    for cells in reader:
        if (last := reader.line_num) == line:
            yield line, cells
        elif len(cells) == 1:
            yield from enumerate((part.split(separator) for part in cells[0].split("\n")), line)
        elif any(part.count(separator) >= len(cells) - 1 for cell in cells for part in cell.splitlines()[1:]):
            raise RecordError(line, "a quotation mark is not closed, and swallows the lines below it")
        else:
            yield line, cells
        line = last + 1
