"""Bytes to text, and text to rows. Each guess is one call of a library, and an argument of `read` overrides it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from operator import methodcaller

from .._support.extras import require
from .rows import CHUNK, Chunk, RecordError, Row, in_chunks
from .words import plain

SEPARATORS = ",;\t|，；"
# Those in which English, Spanish and Chinese get saved.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5"]
# How much chardet reads: up to the 16th byte that is not ASCII. From there on it rules out Chinese that has fewer than
# four different characters, and a history may hold only its three winners. A fixed size would miss a late accent.
_SAMPLE = re.compile(rb"(?:[\0-\x7f]*+[\x80-\xff]?){15}[\0-\x7f]*+")


def guess_encoding(data: bytes) -> str:
    chardet = require("chardet", "records", "Reading a text file")
    size = next(_SAMPLE.finditer(data)).end() or 1
    return chardet.detect(data, max_bytes=size, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def guess_separator(sample: str) -> str:
    dialect = require("clevercsv", "records", "Reading a text file").Detector().detect(sample, SEPARATORS)
    return getattr(dialect, "delimiter", "") or ","


def text_chunks(lines: Iterator[str], separator: str) -> Iterator[Chunk]:
    """Nearly all chunks have a line for each row, and need no look at each to be numbered."""
    if separator in "，；":  # a Chinese keyboard types these and the plain ones by turns
        lines, separator = map(methodcaller("replace", separator, plain(separator)), lines), plain(separator)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    while rows := list(islice(reader, CHUNK)):
        numbers = range(line, reader.line_num + 1)
        yield from [(numbers, rows)] if len(numbers) == len(rows) else in_chunks(_numbered(rows, line, separator))
        line = numbers.stop


def _numbered(rows: list[list[str]], line: int, separator: str) -> Iterator[Row]:
    """A cell may run over several lines, unless one of them looks like a whole row."""
    for cells in rows:
        if len(cells) == 1 and "\n" in cells[0]:
            yield from enumerate((part.split(separator) for part in cells[0].split("\n")), line)
        elif any(part.count(separator) >= len(cells) - 1 for cell in cells for part in cell.splitlines()[1:]):
            raise RecordError(line, "a quotation mark is not closed, and swallows the lines below it")
        else:
            yield line, cells
        line += 1 + "".join(cells).count("\n")
