"""Coups as Arrow record batches."""

import json
from collections.abc import Mapping
from typing import Any

from .._support.arrays import Array
from .._support.extras import require
from .coups import HANDS, Coups, UnknownError
from .outcomes import BY_CELL


def pyarrow() -> Any:
    return require("pyarrow", "arrow", "Arrow export")


def to_batch(coups: Coups, metadata: Mapping[str, object] | None = None) -> Any:
    """Numbers and cards are shared with NumPy. Flags are copied, since Arrow packs them into bits.

    Of coups read from a file, a column that is unknown is left out, and each hand is the best that is known.
    """
    arrow = pyarrow()
    columns = {}
    for names in (
        *([name] for name in ("shoe", "coup", *BY_CELL)),
        *([f"{hand}_{kind}" for kind in ("cards", "ranks", "values")] for hand in HANDS),
    ):
        columns.update(_first_known(coups, names))
    arrays = {
        name: arrow.array(column)
        if column.ndim == 1
        else arrow.FixedSizeListArray.from_arrays(arrow.array(column.reshape(-1)), 3)
        for name, column in columns.items()
    }
    return arrow.RecordBatch.from_pydict(arrays, metadata=metadata and {"puntobanco": json.dumps(metadata)})


def _first_known(coups: Coups, names: list[str]) -> dict[str, Array]:
    for name in names:
        try:
            return {name: getattr(coups, name)}
        except UnknownError:
            continue
    return {}
