"""Reading an Arrow table. The columns that `deal` writes are taken as numbers, and any other table as rows of text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from puntobanco._game.arrow import pyarrow
from puntobanco._game.columns import COLUMNS
from puntobanco._records.cells.values import as_cell, as_cells
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.layouts.dispatch import SAMPLED_ROWS, read_rows
from puntobanco._records.layouts.wager_clues import may_tell_of_wagers
from puntobanco._records.refusals import RecordError

from .arrow_source import ArrowSource
from .dealt import CODED_COLUMNS, codes_as_cells, has_dealt_columns, read_dealt, take_rules_and_seed
from .limits import MAX_CELLS

_LONGEST_UNNAMED_CELL = 2000  # characters that could be results, in a column whose name gives it no role
_MAX_SAMPLED_COLUMNS = 20
# These stand for cells that are not loaded. Like a spreadsheet's errors, they pass neither for values nor for blanks.
_UNREAD = "#UNREAD!"
_TOO_LONG = "#LONG!"


def read_arrow(source: ArrowSource, context: ReadContext) -> Records:
    source.check_size()
    is_dealt = has_dealt_columns(source.schema)
    if is_dealt:
        take_rules_and_seed(source.schema, context)
        added_columns = [name for name in source.schema.names if name not in COLUMNS]
        has_wagers = any(may_tell_of_wagers(name, context.winners) for name in added_columns)
        roles_are_changed = any(name != role for role, name in context.column_names.given.items())
        if not has_wagers and not roles_are_changed:
            return read_dealt(source, context)
    rows = _RowMaker(source, context, is_dealt).rows()
    if source.is_a_file:
        return read_rows(enumerate(rows, start=1), context)
    return read_rows(enumerate(rows), context, starts_with_header=True)


class _RowMaker:
    """Makes rows of text from a table, without converting the columns that will not be read.

    The columns that may have a role are *loaded* whole. Some others are *sampled*: their first rows are converted, so
    that a refusal can suggest them. The rest are only named in the header. Rows have the columns in that order.
    """

    def __init__(self, source: ArrowSource, context: ReadContext, is_dealt: bool) -> None:
        self._source = source
        self._context = context
        self._is_dealt = is_dealt
        header = source.schema.names
        role_of = context.column_names.role_of
        self._roles = {name: role_of(name) or role_of(f"{name} cards") for name in header}

        # Arrow selects columns by name, so those that share a name cannot be loaded.
        uniquely_named = [name for name, times in Counter(header).items() if times == 1]
        self._loaded = self._columns_to_load(uniquely_named)
        self._sampled = [name for name in uniquely_named if name not in self._loaded][:_MAX_SAMPLED_COLUMNS]
        self._unread = [name for name in header if name not in self._loaded and name not in self._sampled]

    def _columns_to_load(self, names: list[str]) -> list[str]:
        roles = set(self._roles.values())
        if "winner" not in roles or not roles & {"shoe", "coup"}:
            return names  # The winner or the shoe has to be sought by what the columns hold.
        return [name for name in names if self._roles[name] or may_tell_of_wagers(name, self._context.winners)]

    def rows(self) -> Iterator[list[str]]:
        """The header, and then each row."""
        source = self._source
        cells = source.rows * len(self._loaded)
        if cells > MAX_CELLS:
            raise RecordError(
                None, f"its {cells:,} cells exceed the limit of {MAX_CELLS:,}", "Split it into smaller parts"
            )
        yield [*self._loaded, *self._sampled, *self._unread]

        # A few unread columns get an empty sample, and so are filled with stand-ins. Then no row passes for blank.
        samples = self._samples() + [[] for _ in self._unread[:_MAX_SAMPLED_COLUMNS]]
        is_a_lone_column = len(source.schema.names) == 1 and not source.is_a_file
        rows_done = 0
        for batch in source.batches(self._loaded):
            columns = [self._cells(batch, name, rows_done) for name in self._loaded]
            for sample in samples:
                known = sample[rows_done : rows_done + len(batch)]
                columns.append(known + [_UNREAD] * (len(batch) - len(known)))
            if is_a_lone_column:  # A missing value there is a lost coup, and must not be skipped as a blank line.
                columns = [[cell or "NA" for cell in columns[0]]]
            yield from map(list, zip(*columns, strict=True))
            rows_done += len(batch)
        if rows_done != source.rows:
            raise RecordError(None, f"it is damaged: it has {rows_done:,} rows, and says that it has {source.rows:,}")

    def _samples(self) -> list[list[str]]:
        """The first cells of each sampled column."""
        if not self._sampled:
            return []
        samples: list[list[str]] = [[] for _ in self._sampled]
        for batch in self._source.batches(self._sampled):
            first_rows = batch.slice(0, SAMPLED_ROWS - len(samples[0]))
            for sample, name in zip(samples, self._sampled, strict=True):
                sample += self._cells(first_rows, name, rows_before=0)
            if len(samples[0]) == SAMPLED_ROWS:
                break
        return samples

    def _cells(self, batch: Any, name: str, rows_before: int) -> list[str]:
        if self._is_dealt and name in CODED_COLUMNS:
            return codes_as_cells(batch[name], name, self._context, rows_before)
        return _column_as_cells(batch[name], has_a_role=self._roles[name] is not None)


def _column_as_cells(column: Any, has_a_role: bool) -> list[str]:
    arrow = pyarrow()
    if arrow.types.is_dictionary(column.type):
        return _dictionary_as_cells(column, has_a_role)
    if arrow.types.is_float32(column.type):  # Going through its shortest digits keeps 0.95 from being 0.949999988.
        column = column.cast(arrow.string()).cast(arrow.float64())
    try:
        cells = as_cells(column.to_pylist())
    except (OverflowError, ValueError):
        cells = [_scalar_as_cell(scalar) for scalar in column]
    if has_a_role:
        return cells
    return [cell if len(cell) <= _LONGEST_UNNAMED_CELL else _TOO_LONG for cell in cells]


def _dictionary_as_cells(column: Any, has_a_role: bool) -> list[str]:
    """Each entry of the dictionary is converted once, and the cells that have it share one string."""
    arrow = pyarrow()
    entries = column.dictionary
    if arrow.types.is_string_view(entries.type):  # Polars gives this type, and `take` does not accept it.
        entries = entries.cast(arrow.large_string())
    used = column.indices.drop_null().unique()
    text_by_index = dict(zip(used.to_pylist(), _column_as_cells(entries.take(used), has_a_role), strict=True))
    return [text_by_index.get(index, "") for index in column.indices.to_pylist()]


def _scalar_as_cell(scalar: Any) -> str:
    """The value's text, or an error if Python cannot hold the value, as with the timestamp "infinity"."""
    try:
        return as_cell(scalar.as_py())
    except (OverflowError, ValueError):
        return "#VALUE!"
