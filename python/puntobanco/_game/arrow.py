"""Columns of coups as an Arrow record batch."""

import json
from collections.abc import Mapping
from typing import Any

from puntobanco._support.arrays import Array
from puntobanco._support.extras import require

# The name and the version in the metadata of an exported file. docs/formats.md describes it.
COUPS_FORMAT = "puntobanco-coups", 1


def pyarrow() -> Any:
    return require("pyarrow", "arrow", "Arrow export")


def to_batch(columns: Mapping[str, Array], metadata: Mapping[str, object] | None = None) -> Any:
    """A record batch. It shares numbers and cards with NumPy, but copies flags, since Arrow packs those into bits."""
    arrow = pyarrow()
    arrays = {}
    for name, column in columns.items():
        if column.ndim == 1:
            arrays[name] = arrow.array(column)
        else:  # A hand is a list of three cards.
            arrays[name] = arrow.FixedSizeListArray.from_arrays(arrow.array(column.reshape(-1)), 3)
    schema_metadata = {"puntobanco": json.dumps(metadata)} if metadata else None
    return arrow.RecordBatch.from_pydict(arrays, metadata=schema_metadata)
