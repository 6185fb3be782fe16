"""The checksum of a saved document. It is of the values, so it holds however a JSON tool writes them out again."""

import hashlib
import json
import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .errors import BadValueError
from .stored_json import field


def with_checksum(document: Mapping[str, Any], leaving_out: Collection[str] = ()) -> dict[str, Any]:
    """The document with the field `checksum`. That names the fields it covers, so others may be added beside them."""
    names = sorted(name for name in document if name not in leaving_out)
    return {**document, "checksum": {"fields": names, "sha256": _sha256(document, names)}}


def has_checksum(document: Mapping[str, Any]) -> bool:
    """Releases up to 1.1 wrote none."""
    return "checksum" in document


def check_checksum(document: Mapping[str, Any]) -> None:
    """Raises ValueError if the document has a checksum, and is not as it was when that was made."""
    if not has_checksum(document):
        return
    checksum = field(document, "checksum", dict)
    names = field(checksum, "fields", list)
    all_there = all(isinstance(name, str) and name in document for name in names)
    if not all_there or field(checksum, "sha256", str) != _sha256(document, names):
        raise BadValueError("it is damaged, since its checksum does not match. Use another copy, or run it again")


def _sha256(document: Mapping[str, Any], names: list[str]) -> str:
    covered = _canonical({name: document[name] for name in names})
    return hashlib.sha256(json.dumps(covered, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _canonical(value: Any) -> object:
    """Every number becomes a double, as most JSON tools hold it, so that 1 and 1.0 are the same."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Mapping):
        return {str(name): _canonical(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(entry) for entry in value]
    if isinstance(value, np.ndarray):  # a pickle holds a column as it is, and JSON holds it packed
        little_endian = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        return [value.dtype.name, hashlib.sha256(little_endian.data).hexdigest()]
    number = float(value) + 0.0  # adding 0 turns -0 into 0
    return number if math.isfinite(number) else None
