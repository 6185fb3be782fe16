"""Data frames as Arrow tables: pandas column by column, and any other through the Arrow PyCapsule interface."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from puntobanco._support.extras import require

from .columnar import MOST_ROWS, Columnar, read_columnar
from .history import Records
from .rows import Reading, RecordError, as_texts


def _is_pandas(source: object, kind: str) -> bool:
    """Without importing pandas: whoever has one of its objects has done so."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, getattr(pandas, kind))


def is_frame(source: object) -> bool:
    """Whether it is a table, or one column of a table."""
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")


def is_column(frame: Any) -> bool:
    """A series has one type, where a table has one for each column."""
    kind = type(frame)
    is_arrows = hasattr(kind, "type") and hasattr(kind, "null_count")
    return is_arrows or hasattr(kind, "dtype")


def read_frame(frame: Any, reading: Reading) -> Records:
    arrow = require("pyarrow", "arrow", "Reading a data frame")
    try:
        table = _as_table(frame, arrow)
    except arrow.ArrowException as error:
        raise RecordError(None, f"it cannot be converted to an Arrow table ({error})") from None

    def batches(names: list[str]) -> Iterator[Any]:
        yield from table.select(names).to_batches(max_chunksize=8192)

    return read_columnar(Columnar(table.schema, table.num_rows, batches, is_a_file=False), reading)


def _as_table(frame: Any, arrow: Any) -> Any:
    if _is_pandas(frame, "Series"):
        return _from_pandas(frame.to_frame("winner" if frame.name is None else frame.name), arrow)
    if _is_pandas(frame, "DataFrame"):
        return _from_pandas(frame, arrow)
    if is_column(frame):
        column = arrow.chunked_array(frame) if hasattr(frame, "__arrow_c_stream__") else arrow.array(frame)
        return arrow.table([column], [getattr(frame, "name", None) or "winner"])
    if not hasattr(frame, "__arrow_c_stream__"):
        return arrow.table(frame)
    stream, batches, rows = arrow.RecordBatchReader.from_stream(frame), [], 0
    for batch in stream:
        rows += len(batch)
        if rows > MOST_ROWS:
            raise RecordError(None, f"its rows are past the limit of {MOST_ROWS:,}")
        batches.append(batch)
    return arrow.Table.from_batches(batches, stream.schema)


def _from_pandas(frame: Any, arrow: Any) -> Any:
    """A level of the index is a column if it has a name of its own. A name of several levels is joined by dots."""
    names = [_joined(name) for name in frame.columns]
    columns = [frame.iloc[:, place] for place in range(len(names))]
    for level, name in enumerate(frame.index.names):
        if name is not None and _joined(name) not in names:
            names.append(_joined(name))
            columns.append(frame.index.get_level_values(level).to_series())
    return arrow.table([_from_series(column, arrow) for column in columns], names)


def _joined(name: object) -> str:
    return ".".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)


def _from_series(series: Any, arrow: Any) -> Any:
    """A column of Python objects may mix their types, so it becomes text, unless it is of card codes in arrays."""
    holds_arrays = len(series) and isinstance(series.iloc[0], np.ndarray) and series.iloc[0].dtype.kind in "iu"
    if series.dtype != object or holds_arrays:
        try:
            return arrow.array(series, from_pandas=True)
        except (arrow.ArrowException, TypeError):
            pass  # as for categories of mixed types
    return arrow.array(as_texts(series.astype(object).where(series.notna(), None).tolist()), arrow.large_string())
