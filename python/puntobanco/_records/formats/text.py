"""Bytes to text, and text to rows. Each guess is one call of a library, and an argument of `read` overrides it."""

import codecs
import importlib.util
import io
import re
import threading
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

from puntobanco._records.cells.text import plain
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.layouts.dispatch import read_rows
from puntobanco._records.refusals import LOAD_AS_A_FRAME, RecordError
from puntobanco._records.rows import Row
from puntobanco._support.errors import Argument, Message
from puntobanco._support.extras import require

from .limits import MAX_BYTES

_FULL_WIDTH_SEPARATORS = ("，", "；")
_SEPARATORS = (",", ";", "\t", "|", *_FULL_WIDTH_SEPARATORS)
# These are the encodings in which English, Spanish and Chinese get saved.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5"]
_SURE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")  # Other text is seldom valid in these, or they open with a mark.
_NAME_THE_ENCODING = Message("name it, as in ", Argument("encoding", "gb18030"), ", 'big5', 'cp1252' or 'utf-16-le'")
# Text such as "[Table 3]", "[2024-03-01]" or "[B, P]" is not JSON, though it opens with a bracket.
_OPENING_OF_JSON = re.compile(r'\s*(?:\{\s*["}]|\[[\s\[]*(?:["{\]]|-?\d\s*,)|\[{9})')
_LINE_THAT_OPENS_AN_OBJECT = re.compile(r'(?m)^[ \[]*\{\s*"[^"\n]+"\s*:')
# CleverCSV changes a limit of its own while it guesses, so threads take turns.
_GUESSING_A_SEPARATOR = threading.Lock()


def read_text(data: bytes, encoding: str | None, separator: str | None, context: ReadContext) -> Records:
    """Reads JSON or delimited text. Its `encoding` and `separator` are guessed if they are None."""
    encoding = _guess_encoding(data, context) if encoding is None else _standard_name(encoding)
    context.encoding = encoding
    try:
        return _read_decoded(io.TextIOWrapper(io.BytesIO(data), encoding), b'"' in data, separator, context)
    except UnicodeError as error:
        context.guesses.clear()  # The cause is known, and so no guess is suspected of it.
        cause = Message(f"its encoding is not {encoding} ({error}): ", _NAME_THE_ENCODING)
        raise RecordError(None, cause, argument="encoding") from None


def _read_decoded(text: io.TextIOWrapper, has_quotes: bool, separator: str | None, context: ReadContext) -> Records:
    first_lines = [text.readline().removeprefix("\ufeff"), *islice(text, 200)]
    sample = _sample_of(first_lines)
    if _looks_like_json(sample):
        from .nested_json import json_rows

        context.row_noun = "record"
        context.last_resort = f"If the JSON's structure is the cause, {LOAD_AS_A_FRAME}"
        return read_rows(json_rows("".join(first_lines) + text.read(), context), context, starts_with_header=True)
    if sample.lstrip().startswith("<"):
        context.last_resort = f"If it is XML or a web page, {LOAD_AS_A_FRAME}"
    separator = separator or _guess_separator(sample, context)
    return read_rows(_split(chain(first_lines, text), separator, has_quotes), context)


def _looks_like_json(sample: str) -> bool:
    """Whether the text is meant as JSON. If only a later line opens an object, it is JSON that is damaged."""
    return bool(_OPENING_OF_JSON.match(sample) or _LINE_THAT_OPENS_AN_OBJECT.search(sample))


def _sample_of(lines: list[str]) -> str:
    """The openings of the first lines that are not blank, which are enough to guess a format and a separator by."""
    openings = [line[:300].rstrip("\n") for line in lines if line.strip()]
    return "\n".join(openings[:60]).replace("\0", "")


def _standard_name(encoding: str) -> str:
    """Python's own name for the encoding. ASCII is read as UTF-8, of which it is a part."""
    return codecs.lookup(encoding).name.replace("ascii", "utf-8")


def _guess_encoding(data: bytes, context: ReadContext) -> str:
    """The likeliest encoding. A guess that could be wrong is left in the context, for notes and refusals."""
    chardet = require("chardet", "records", "Reading a text file")
    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    encoding = _standard_name(found["encoding"] or "utf-8")
    if not encoding.startswith("utf") and data.isascii():
        encoding = "utf-8"  # A control character such as ESC puts chardet off, but ASCII is the same in all of these.

    may_be_utf16 = b"\0" in data[:100]
    if encoding not in _SURE_ENCODINGS or may_be_utf16:
        guess = Message(f"the encoding was guessed to be {encoding}: if not, ", _NAME_THE_ENCODING)
        context.guesses["encoding"] = guess
        if not encoding.startswith("utf"):
            context.notes.append(guess)
    return encoding


def _guess_separator(sample: str, context: ReadContext) -> str:
    """The likeliest separator, which is empty if a line seems to be one cell."""
    clevercsv = require("clevercsv", "records", "Reading a text file")
    with _GUESSING_A_SEPARATOR:
        dialect = clevercsv.Detector().detect(sample, "".join(_SEPARATORS))
    separator: str = "," if dialect is None else dialect.delimiter

    in_effect = separator or ","
    rivals = [other for other in (*_SEPARATORS, " ") if other != in_effect]
    commonest_rival = max(rivals, key=sample.count)
    if commonest_rival in sample:
        context.guesses["separator"] = Message(
            f"the separator was guessed to be {in_effect!r}: if not, name it, as in ",
            Argument("separator", commonest_rival),
        )
    return separator


@cache
def _own_csv_module() -> Any:
    """An instance of Python's CSV module that nothing else uses, with room for a line of results in one field.

    The limit on a field's size belongs to the instance, so the one that `csv.field_size_limit` shows is left alone.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_BYTES)
    return module


def _split(lines: Iterator[str], separator: str, has_quotes: bool) -> Iterator[Row]:
    """The lines as rows. With no separator, quotation marks are kept, since they may hold a name's words together."""
    if separator in _FULL_WIDTH_SEPARATORS:  # A Chinese keyboard types these and the plain ones by turns.
        full_width = separator
        separator = plain(full_width)
        lines = (line.replace(full_width, separator) for line in lines)
    quote = '"' if separator else None
    reader = _own_csv_module().reader(lines, delimiter=separator or ",", quotechar=quote, skipinitialspace=True)
    if has_quotes:
        return _rows_that_may_span_lines(reader, separator)
    return enumerate(reader, start=1)


def _rows_that_may_span_lines(reader: Any, separator: str) -> Iterator[Row]:
    """The reader's rows, each numbered by its first line. A cell in quotation marks may run over several lines."""
    line = 1
    for cells in reader:
        last_line = reader.line_num
        if last_line == line:
            yield line, cells
        elif len(cells) == 1:  # Several whole lines were put in one pair of quotation marks.
            for offset, text in enumerate(cells[0].split("\n")):
                yield line + offset, text.split(separator)
        elif _has_swallowed_a_row(cells, separator):
            raise RecordError(line, "a quotation mark is not closed, so the lines below it would be read as one cell")
        else:
            yield line, cells
        line = last_line + 1


def _has_swallowed_a_row(cells: list[str], separator: str) -> bool:
    """Whether a later line of some cell has enough separators to be a whole row."""
    for cell in cells:
        for later_line in cell.splitlines()[1:]:
            if later_line.count(separator) >= len(cells) - 1:
                return True
    return False
