"""A document's main table as a pandas data frame."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from puntobanco._support.extras import require
from puntobanco._support.statistics.estimate import Estimate

from .document import Block, DataTable, Document, Figures, Section, Worded


def as_frame(document: Document) -> Any:
    return frame_of(frame_columns(document))


def frame_of(columns: dict[str, list[Any]]) -> Any:
    return require("pandas", "pandas", "to_pandas").DataFrame(columns)


def frame_columns(document: Document) -> dict[str, list[Any]]:
    """The document's first table or set of figures; or else the blocks that it names, side by side.

    An `Estimate` gives two columns, such as `profit` and `profit_se`. Exact fractions become floats.
    """
    columns: dict[str, list[Any]] = {}
    for block in document.frame or [next(_tables(document.blocks))]:
        for key, values in _values_by_key(block).items():
            columns.update(_plain_columns(key, values))
    return columns


def _tables(blocks: Iterable[Block]) -> Iterator[DataTable | Figures]:
    for block in blocks:
        if isinstance(block, Section):
            yield from _tables(block.blocks)
        elif isinstance(block, DataTable | Figures):
            yield block


def _values_by_key(block: DataTable | Figures) -> dict[str, list[Any]]:
    if isinstance(block, Figures):
        return {figure.key: [figure.value] for figure in block.figures if figure.key}
    return {column.key: [row[place] for row in block.rows] for place, column in enumerate(block.columns) if column.key}


def _plain_columns(key: str, values: Sequence[Any]) -> dict[str, list[Any]]:
    values = [value.value if isinstance(value, Worded) else value for value in values]
    if all(value is None for value in values):
        return {key: [math.nan] * len(values)}  # Pandas would not take a column of None for numbers.
    if any(isinstance(value, Estimate) for value in values):
        estimates = list(map(_as_estimate, values))
        return {
            key: [estimate.value for estimate in estimates],
            f"{key}_se": [estimate.standard_error for estimate in estimates],
        }
    return {key: [float(value) if isinstance(value, Fraction | Decimal) else value for value in values]}


def _as_estimate(value: Any) -> Estimate:
    """In a column of estimates, a plain number is exact and None is missing."""
    if value is None:
        return Estimate(math.nan, math.nan)
    return value if isinstance(value, Estimate) else Estimate(float(value), 0.0)
