"""The checksum of a saved JSON object. It is of the values, so it holds however another tool writes them out."""

import json
import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .errors import BadValueError
from .hashing import sha256
from .stored_json import field


def with_checksum(saved: Mapping[str, Any], leaving_out: Collection[str] = ()) -> dict[str, Any]:
    """The object with the field `checksum`. That names the fields it covers, so others may be added beside them."""
    names = sorted(name for name in saved if name not in leaving_out)
    return {**saved, "checksum": {"fields": names, "sha256": _sha256(saved, names)}}


def check_checksum(saved: Mapping[str, Any]) -> None:
    """Raises ValueError if the object has a checksum, and is not as it was when that was made."""
    if "checksum" not in saved:
        return
    checksum = field(saved, "checksum", dict)
    names = field(checksum, "fields", list)
    all_there = all(isinstance(name, str) and name in saved for name in names)
    if not all_there or field(checksum, "sha256", str) != _sha256(saved, names):
        raise BadValueError(
            "it is damaged, since its checksum does not match", remedy="Use another copy, or repeat the run"
        )


def _sha256(saved: Mapping[str, Any], names: list[str]) -> str:
    covered = _canonical({name: saved[name] for name in names})
    text = json.dumps(covered, sort_keys=True, separators=(",", ":"))
    return sha256(text.encode()).hexdigest()


def _canonical(value: Any) -> object:
    """Every number becomes a double, as most JSON tools hold it, so that 1 and 1.0 are the same."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Mapping):
        return {str(name): _canonical(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        if set(map(type, value)) == {int}:  # A tally has 1,600 counts, and a call for each would be slow.
            return list(map(float, value))
        return [_canonical(entry) for entry in value]
    if isinstance(value, np.ndarray):  # a pickle holds a column as it is, and JSON holds it packed
        little_endian = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        return [value.dtype.name, sha256(little_endian.data).hexdigest()]
    number = float(value) + 0.0  # adding 0 turns -0 into 0
    return number if math.isfinite(number) else None
