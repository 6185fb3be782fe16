"""Numbered rows to Records: skip the titles, settle the layout, and read the rest as a table."""

from collections.abc import Iterator
from itertools import chain, islice

from puntobanco._support.arguments import shown

from .columns import layout_under
from .history import Records
from .lines import read_lines
from .rows import Reading, RecordError, Row, is_blank, words_of
from .survey import is_spaced_out, survey
from .table import Table

_SURVEYED, _JUDGED = 50, 2000  # rows, to find the header and to see what its columns hold
SAMPLED_ROWS = _SURVEYED + _JUDGED


def read_rows(rows: Iterator[Row], reading: Reading, headed: bool = False) -> Records:
    head = list(islice((row for row in rows if not all(map(is_blank, row[1]))), SAMPLED_ROWS))
    if not head:
        raise RecordError(None, "it is empty")
    if not headed and is_spaced_out(head[:_SURVEYED], reading):
        head, rows = [(line, words_of(cells)) for line, cells in head], ((n, words_of(cells)) for n, cells in rows)
    titles, headed = (0, True) if headed else survey(head[:_SURVEYED], reading)
    for title in head[:titles]:
        reading.skip(title, "a title")
    first, *below = head[titles:]
    if not headed:
        if wanted := [name for _, name in reading.names.wanted]:
            raise RecordError(first[0], f"columns names {shown(wanted)}, but no header has that")
        return read_lines([first, *below[:_SURVEYED]], chain([first], below, rows), reading)
    if len({*map(reading.names.role_of, first[1])} - {None}) > 1:
        reading.guesses.pop("separator", None)  # it was right
    if not below:
        raise RecordError(first[0], "there are no coups below the header")
    return Table(layout_under(first, below, reading), below, reading).read(chain(below, rows))
