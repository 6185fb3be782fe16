"""Bytes to text, and text to rows. An argument of `read` overrides each guess."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

from .._support.extras import require
from .rows import Reading, RecordError, Row
from .words import heading

SEPARATORS = ",;\t|，；"
# Those in which English, Spanish and Chinese get saved, and what Spanish and Chinese look like in the right one.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030", "big5"]
_LEGIBLE = re.compile("(?i)[a-z][áéíóúñ][a-z]|(?<![a-z])[庄莊闲閒閑和]|，(?-i:(?![a-z]{2}))")


def guess_encoding(data: bytes) -> str:
    """Three winners over and over are noise to a detector, so it may not give up, and has only the casting vote."""

    def merit(match: Any) -> tuple[bool, int]:
        text = data[: 2**16].decode(match.encoding, "ignore")
        return "utf_8" in match.could_be_from_charset, len(_LEGIBLE.findall(text))

    library = require("charset_normalizer", "records", "Reading a text file")
    best = max(library.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0), key=merit, default=None)
    return "utf-8-sig" if best is None or data.startswith(codecs.BOM_UTF8) else str(best.encoding)


def lines_of(data: bytes, encoding: str) -> Iterator[str]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding)
    return chain([lines.readline().removeprefix("\ufeff")], lines)


def sample_of(lines: Iterator[str]) -> list[str]:
    return [line[:2000].rstrip("\n") for line in islice(filter(str.strip, lines), 60)]


def guess_separator(sample: list[str], reading: Reading) -> str:
    """From the header alone, if a line names columns: the rows below may hold other separators within their cells."""
    count_in = reading.winners.count_in
    for header, line in pairwise(sample):  # spaces, if a header of one cell stands over a coup of as many words
        names, words = (re.findall(r'"[^"]*"|\S+', text) for text in (header, line))
        is_coup = len(words) == len(names) and 1 in map(count_in, words) and not count_in(line) and not heading(line)
        if is_coup and set(header).isdisjoint(SEPARATORS) and "winner" in map(reading.names.role_of, names):
            return " "
    text = header_of(sample, reading) or "\n".join(line[:300] for line in sample)
    detector = require("clevercsv", "records", "Reading a text file").Detector()
    dialect = detector.detect(text.replace("\0", ""), SEPARATORS)
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def header_of(sample: list[str], reading: Reading) -> str:
    """The line of several cells that names the most columns, if any does."""

    def roles(line: str) -> int:
        names = re.split(f"[{SEPARATORS}]", line)
        return len(set(map(reading.names.role_of, names)) - {None}) if len(names) > 1 else 0

    return max(["", *sample], key=roles)


def at_one_width(lines: Iterator[str], separator: str, header: str) -> tuple[Iterator[str], str]:
    """A Chinese keyboard types full-width separators. Under those, a line that is short of them has plain ones."""
    usual, wide = ",，" if separator in ",，" else ";；"
    if separator not in (usual, wide) or wide not in header:
        return lines, separator
    needed = header.count(wide) + header.count(usual)

    def widened(line: str) -> str:
        """Under two names, all but the first may be between a shoe's results."""
        most = 1 if needed == 1 and '"' not in line else -1
        return line if line.count(wide) >= needed else line.replace(usual, wide, most)

    return map(widened, lines), wide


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
