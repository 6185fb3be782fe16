"""Our own JSON. A document is plain data and NumPy columns. A ValueError has a cause to follow the caller's words."""

import base64
import json
import re
import zlib
from fractions import Fraction
from typing import Any

import numpy as np

from .arguments import shown
from .arrays import Array, frozen
from .errors import BadValueError
from .machine import check_fits

MOST_CHARACTERS = 2**31
# No run comes near this, and the square of anything below it is still a float.
_ABSURD = 10**100


def packed(document: Any) -> Any:
    """The document as JSON holds it, with each NumPy column compressed into text."""
    if isinstance(document, dict):
        return {name: packed(value) for name, value in document.items()}
    if isinstance(document, list | tuple):
        return [packed(value) for value in document]
    return _packed_column(document) if isinstance(document, np.ndarray) else document


def _packed_column(column: Array) -> dict[str, object]:
    data = zlib.compress(column.astype(column.dtype.newbyteorder("<")).tobytes(), 1)
    return {"dtype": column.dtype.name, "length": len(column), "zlib": base64.b64encode(data).decode()}


def parse(text: str | bytes) -> object:
    if len(text) > MOST_CHARACTERS:
        raise BadValueError("it is longer than the limit of 2 GiB")
    try:
        return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise BadValueError(f"its JSON is damaged ({error})") from None


def check_format(document: object, name: str, version: int) -> None:
    if not isinstance(document, dict) or document.get("format") != name:
        raise BadValueError(f'its JSON does not say "format": "{name}"')
    if field(document, "version", int) != version:
        raise BadValueError(
            f"it has format version {shown(document['version'])}, and this release reads version {version}. "
            "Upgrade puntobanco."
        )


def field(document: object, name: str, kind: type) -> Any:
    if not isinstance(document, dict) or name not in document:
        raise BadValueError(f"its field {name!r} is missing")
    if type(document[name]) is not kind:
        raise BadValueError(f"its field {name!r} should be of type {kind.__name__}, not {shown(document[name])}")
    if kind is int and abs(document[name]) >= _ABSURD:
        raise BadValueError(f"its field {name!r} cannot be {shown(document[name])}")
    return document[name]


def digits(document: object, name: str) -> int:
    """A whole number that is stored as text, since JavaScript would round it."""
    if not re.fullmatch(r"-?[0-9]{1,100}", written := field(document, name, str)):
        raise BadValueError(f"its field {name!r} should be a number's digits, not {shown(written)}")
    return int(written)


def counts(document: object, name: str, length: int) -> Array:
    given = field(document, name, list)
    if len(given) != length or not all(type(count) is int and count >= 0 for count in given) or sum(given) >= 2**63:
        raise BadValueError(f"its {name} is not {length} counts")
    return np.array(given, np.int64)


def fraction(document: object, name: str, signed: bool = False) -> str:
    """Positive, unless it is `signed`."""
    positive = r"[1-9][0-9]{0,200}(/[1-9][0-9]{0,200})?"
    written = field(document, name, str)
    if not re.fullmatch(f"0|-?{positive}" if signed else positive, written):
        raise BadValueError(f"its field {name!r} should be a fraction such as 1/20, not {shown(written)}")
    if written != "0" and not Fraction(1, _ABSURD) < abs(Fraction(written)) < _ABSURD:
        raise BadValueError(f"its field {name!r} cannot be {shown(written)}")
    return str(written)


def real(document: object, name: str, least: float = 0) -> float:
    """JavaScript writes 1.0 as 1, so either type will do."""
    value = document.get(name) if isinstance(document, dict) else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value < _ABSURD:
        raise BadValueError(f"its field {name!r} should be a number from {least:g} up, not {shown(value)}")
    return float(value)


def columns(document: object, name: str, dtypes: dict[str, str]) -> list[Array]:
    """A table's columns, packed as in JSON or as a pickle gives them."""
    table, found = field(document, name, dict), []
    for key, dtype in dtypes.items():
        if not isinstance(column := table.get(key), np.ndarray):
            column = field(table, key, dict)
            length = field(column, "length", int)
            size = length * np.dtype(dtype).itemsize
            check_fits(size, f"its column {key!r}", "Is it damaged?")
            try:
                unpacker = zlib.decompressobj()
                data = unpacker.decompress(base64.b64decode(field(column, "zlib", str), validate=True), size + 1)
            except (zlib.error, ValueError) as error:
                raise BadValueError(f"its column {key!r} is damaged ({error})") from None
            if len(data) != size or not unpacker.eof or column.get("dtype") != dtype:
                raise BadValueError(f"its column {key!r} is damaged: it is not {column['length']} of {dtype}")
            column = np.frombuffer(data, np.dtype(dtype).newbyteorder("<"))
        found.append(frozen(np.require(column, dtype, ["C", "A"])))
    if len(set(map(len, found))) > 1:
        raise BadValueError(f"the columns of its {name} differ in length")
    return found
