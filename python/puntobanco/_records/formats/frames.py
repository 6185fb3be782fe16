"""Data frames as Arrow tables: pandas column by column, and any other through the Arrow PyCapsule interface."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from puntobanco._records.cells.values import as_cells
from puntobanco._records.context import ReadContext
from puntobanco._records.history import Records
from puntobanco._records.refusals import RecordError
from puntobanco._support.extras import require

from .limits import MAX_ROWS

_ROWS_IN_A_BATCH = 8192


def is_frame(source: object) -> bool:
    """Whether it is a table, or one column of a table."""
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")


def is_column(frame: Any) -> bool:
    """Whether the frame is a single column. That has one type, where a table has a type for each column."""
    kind = type(frame)
    is_an_arrow_array = hasattr(kind, "type") and hasattr(kind, "null_count")
    return is_an_arrow_array or hasattr(kind, "dtype")


def read_frame(frame: Any, context: ReadContext) -> Records:
    from .arrow import read_arrow  # Every call of `read` imports this module, and most have no use for these two.
    from .arrow_source import ArrowSource

    context.row_noun = "row"
    arrow = require("pyarrow", "arrow", "Reading a data frame")
    try:
        table = _as_table(frame, arrow)
    except arrow.ArrowException as error:
        raise RecordError(None, f"it cannot be converted to an Arrow table ({error})") from None

    def batches(names: list[str]) -> Iterator[Any]:
        yield from table.select(names).to_batches(max_chunksize=_ROWS_IN_A_BATCH)

    return read_arrow(ArrowSource(table.schema, table.num_rows, batches, is_a_file=False), context)


def _as_table(frame: Any, arrow: Any) -> Any:
    """The frame as an Arrow table. A single column with no name is taken for the winners."""
    pandas = sys.modules.get("pandas")  # Whoever has one of its objects has imported it, so we need not.
    if pandas is not None and isinstance(frame, pandas.Series):
        return _from_pandas(frame.to_frame("winner" if frame.name is None else frame.name), arrow)
    if pandas is not None and isinstance(frame, pandas.DataFrame):
        return _from_pandas(frame, arrow)
    is_a_stream = hasattr(frame, "__arrow_c_stream__")
    if is_column(frame):
        column = arrow.chunked_array(frame) if is_a_stream else arrow.array(frame)
        return arrow.table([column], [getattr(frame, "name", None) or "winner"])
    return _from_stream(frame, arrow) if is_a_stream else arrow.table(frame)


def _from_stream(frame: Any, arrow: Any) -> Any:
    """The rows are counted as they come, since a stream such as a query's may have no end."""
    stream = arrow.RecordBatchReader.from_stream(frame)
    batches = []
    rows = 0
    for batch in stream:
        rows += len(batch)
        if rows > MAX_ROWS:
            raise RecordError(None, f"its rows exceed the limit of {MAX_ROWS:,}")
        batches.append(batch)
    return arrow.Table.from_batches(batches, stream.schema)


def _from_pandas(frame: Any, arrow: Any) -> Any:
    """A level of the index becomes a column too, if it has a name that no column has."""
    names = [_name_as_text(name) for name in frame.columns]
    columns = [frame.iloc[:, index] for index in range(len(names))]
    for level, name in enumerate(frame.index.names):
        if name is not None and _name_as_text(name) not in names:
            names.append(_name_as_text(name))
            columns.append(frame.index.get_level_values(level).to_series())
    return arrow.table([_from_series(column, arrow) for column in columns], names)


def _name_as_text(name: object) -> str:
    """A name of several levels becomes a path, with dots between them."""
    if isinstance(name, tuple):
        return ".".join(str(level) for level in name if level != "")
    return str(name)


def _from_series(series: Any, arrow: Any) -> Any:
    """A column of Python objects may mix their types, so it becomes text, unless it holds arrays of card codes."""
    first = series.iloc[0] if len(series) else None
    holds_card_codes = isinstance(first, np.ndarray) and first.dtype.kind in "iu"
    if series.dtype != object or holds_card_codes:
        try:
            return arrow.array(series, from_pandas=True)
        except (arrow.ArrowException, TypeError):
            pass  # Arrow refuses categories of mixed types, for example, and so they become text too.
    values = series.astype(object).where(series.notna(), None).tolist()
    return arrow.array(as_cells(values), arrow.large_string())
