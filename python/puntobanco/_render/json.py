"""A document as the JSON that the commands print. It holds whatever in the document has a key."""

import dataclasses
import json
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from puntobanco._support.statistics.estimate import Estimate, as_json as estimate_fields

from .document import Block, DataTable, Document, Facts, Figures, Section, Worded


def as_json(document: Document) -> str:
    return json.dumps(_plain(_fields(document.blocks)), allow_nan=False)


def _fields(blocks: Iterable[Block]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for block in blocks:
        if isinstance(block, Facts):
            fields.update(block.fields)
        elif isinstance(block, Figures):
            fields.update({figure.key: figure.value for figure in block.figures if figure.key})
        elif isinstance(block, DataTable) and block.key:
            fields[block.key] = _table(block)
        elif isinstance(block, Section) and block.key:
            fields.setdefault(block.key, []).append(_fields(block.blocks))
        elif isinstance(block, Section):
            fields.update(_fields(block.blocks))
    return fields


def _table(table: DataTable) -> object:
    places = {column.key: place for place, column in enumerate(table.columns) if column.key}
    if table.json_shape == "columns":
        return {key: [row[place] for row in table.rows] for key, place in places.items()}
    if table.json_shape == "named rows":
        return {row[0]: {key: row[place] for key, place in places.items() if place > 0} for row in table.rows}
    return [{key: row[place] for key, place in places.items()} for row in table.rows]


def _plain(value: Any) -> object:
    """The value in JSON's own types. JSON has no NaN or infinity, so they become null."""
    if isinstance(value, Worded):
        return _plain(value.value)
    if isinstance(value, Estimate):
        return _plain(estimate_fields(value))
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):  # a named tuple
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float | Fraction | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
