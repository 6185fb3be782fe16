"""NumPy columns as Arrow record batches."""

import json
from collections.abc import Mapping
from typing import Any

from .._support.arrays import Array
from .._support.extras import require


def pyarrow() -> Any:
    return require("pyarrow", "arrow", "Arrow export")


def to_batch(columns: Mapping[str, Array], metadata: Mapping[str, object] | None = None) -> Any:
    """Numbers and cards are shared with NumPy. Flags are copied, since Arrow packs them into bits."""
    arrow = pyarrow()
    arrays = {
        name: arrow.array(column)
        if column.ndim == 1
        else arrow.FixedSizeListArray.from_arrays(arrow.array(column.reshape(-1)), 3)
        for name, column in columns.items()
    }
    return arrow.RecordBatch.from_pydict(arrays, metadata=metadata and {"puntobanco": json.dumps(metadata)})
