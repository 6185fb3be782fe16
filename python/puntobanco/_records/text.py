"""Bytes to text, and text to rows. Each guess is one call of a library, and an argument of `read` overrides it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from .._support.extras import require
from .rows import RecordError, Row

SEPARATORS = ",;\t|，；"
# Those in which English, Spanish and Chinese get saved.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5"]
# Shown 16 bytes that are not ASCII, chardet expects more variety of Chinese than three winners have.
_EVIDENCE = re.compile(rb"(?:[\0-\x7f]*+[\x80-\xff]?){15}[\0-\x7f]*+")


def guess_encoding(data: bytes) -> str:
    """chardet has no answer for ASCII with control characters in it."""
    library = require("chardet", "records", "Reading a text file")
    size = max(next(_EVIDENCE.finditer(data)).end(), 1)
    return str(library.detect(data, max_bytes=size, include_encodings=_ENCODINGS)["encoding"] or "utf-8").lower()


def lines_of(data: bytes, encoding: str) -> Iterator[str]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding)
    return chain([lines.readline().removeprefix("\ufeff")], lines)


def sample_of(lines: Iterator[str]) -> str:
    return "\n".join(line[:300].rstrip("\n") for line in islice(filter(str.strip, lines), 60))


def guess_separator(sample: str) -> str:
    dialect = (
        require("clevercsv", "records", "Reading a text file").Detector().detect(sample.replace("\0", ""), SEPARATORS)
    )
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def text_rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    return chain.from_iterable(_batches(lines, separator))


def _batches(lines: Iterator[str], separator: str) -> Iterator[Iterable[Row]]:
    """Numbers the rows. Nearly all batches have a line for each row, and need no look at each."""
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    while rows := list(islice(reader, 128)):
        if reader.line_num + 1 == line + len(rows):
            yield enumerate(rows, line)
            line += len(rows)
            continue
        for cells in rows:  # a cell may run over several lines, unless one of them looks like a whole row
            if len(cells) == 1 and "\n" in cells[0]:
                yield enumerate((part.split(separator) for part in cells[0].split("\n")), line)
            elif any(part.count(separator) >= len(cells) - 1 for cell in cells for part in cell.splitlines()[1:]):
                raise RecordError(line, "a quotation mark is not closed, and swallows the lines below it")
            else:
                yield [(line, cells)]
            line += 1 + "".join(cells).count("\n")
