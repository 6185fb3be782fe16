"""From numbered rows to `Records`: skip the titles, find the layout, and read the rest of the rows by it.

A file needs `tabular` or `headerless`, and never both, so each is imported only when it is needed.
"""

from collections.abc import Iterator
from itertools import chain, islice

from puntobanco._records.assembly.assemble import assemble
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.refusals import RecordError
from puntobanco._records.rows import Row, is_blank, split_at_spaces
from puntobanco._support.arguments import shown

from .header import Preamble, columns_are_set_apart_by_spaces, find_preamble

_ROWS_TO_FIND_THE_HEADER = 50
_ROWS_TO_JUDGE_THE_COLUMNS = 2000
SAMPLED_ROWS = _ROWS_TO_FIND_THE_HEADER + _ROWS_TO_JUDGE_THE_COLUMNS


def read_rows(rows: Iterator[Row], context: ReadContext, starts_with_header: bool = False) -> Records:
    """Reads the rows in one pass. Only a sample from the top is held in memory, to find the layout."""
    sample = list(islice(_without_blank_rows(rows), SAMPLED_ROWS))
    if not sample:
        raise RecordError(None, "it is empty")

    if starts_with_header:
        preamble = Preamble(titles=0, has_header=True)
    else:
        if columns_are_set_apart_by_spaces(sample[:_ROWS_TO_FIND_THE_HEADER], context):
            sample = [(line, split_at_spaces(cells)) for line, cells in sample]
            rows = ((line, split_at_spaces(cells)) for line, cells in rows)
        preamble = find_preamble(sample[:_ROWS_TO_FIND_THE_HEADER], context)
    for title in sample[: preamble.titles]:
        context.skip(title, "a title")
    sample = sample[preamble.titles :]

    if preamble.has_header:
        return _read_under_header(sample[0], sample[1:], rows, context)
    names = [column.name for column in context.column_names.named_columns]
    if names:
        first_line, _ = sample[0]
        raise RecordError(first_line, f"columns names {shown(names)}, but no header row has that", argument="columns")

    from .headerless import read_headerless

    return read_headerless(sample[: _ROWS_TO_FIND_THE_HEADER + 1], chain(sample, rows), context)


def _without_blank_rows(rows: Iterator[Row]) -> Iterator[Row]:
    return ((line, cells) for line, cells in rows if not all(map(is_blank, cells)))


def _read_under_header(header: Row, sample: list[Row], other_rows: Iterator[Row], context: ReadContext) -> Records:
    from .tabular import schema_under_header

    line, names = header
    roles = {context.column_names.role_of(name) for name in names} - {None}
    if len(roles) > 1:  # The header was split into known names, so the separator was guessed rightly.
        context.guesses.pop("separator", None)
    if not sample:
        raise RecordError(line, "there are no coups below the header")
    schema = schema_under_header(header, sample, context)
    return assemble(chain(sample, other_rows), schema, sample, context)
