"""Reading and writing our own JSON, which holds plain data and compressed NumPy columns.

Each reader takes a JSON object and a field's name. It raises ValueError for what cannot be right, with a cause that is
worded to follow the caller's own words, as in "cannot read the saved Result: its field 'tally' is missing".
"""

import base64
import json
import re
import zlib
from fractions import Fraction
from typing import Any

import numpy as np

from .arguments import shown
from .arrays import Array, Ints, frozen
from .errors import BadValueError
from .machine import check_fits

MAX_CHARACTERS = 2**31
# A stored number of this size is damage: no run comes near it. The square of anything below it still fits a float.
_TOO_LARGE = 10**100
_TOO_SMALL = Fraction(1, _TOO_LARGE)

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,100}")
_POSITIVE_FRACTION = re.compile(r"[1-9][0-9]{0,200}(/[1-9][0-9]{0,200})?")
_ANY_FRACTION = re.compile(f"0|-?{_POSITIVE_FRACTION.pattern}")


def packed(value: Any) -> Any:
    """The value as JSON holds it, with each NumPy column compressed into text."""
    if isinstance(value, dict):
        return {name: packed(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        if set(map(type, value)) == {int}:  # A tally has 1,600 counts, and a call for each would be slow.
            return list(value)
        return [packed(entry) for entry in value]
    if isinstance(value, np.ndarray):
        return _packed_column(value)
    return value


def _packed_column(values: Array) -> dict[str, object]:
    little_endian = values.astype(values.dtype.newbyteorder("<"))
    compressed = zlib.compress(little_endian.tobytes(), level=1)
    return {"dtype": values.dtype.name, "length": len(values), "zlib": base64.b64encode(compressed).decode()}


def parse(text: str | bytes) -> object:
    if len(text) > MAX_CHARACTERS:
        raise BadValueError("it is longer than the maximum of 2 GiB")
    if isinstance(text, str):
        text = text.removeprefix("\ufeff")  # the byte order mark that some editors add
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadValueError(f"its JSON is damaged ({error})") from None


def check_format(saved: object, name: str, version: int) -> None:
    if not isinstance(saved, dict) or saved.get("format") != name:
        raise BadValueError(f'its JSON does not say "format": "{name}"')
    if field(saved, "version", int) != version:
        raise BadValueError(
            f"it has format version {shown(saved['version'])}, and this release reads version {version}",
            remedy="Upgrade puntobanco.",
        )


def field(saved: object, name: str, kind: type) -> Any:
    """A field that must be there, and of exactly this type."""
    if not isinstance(saved, dict) or name not in saved:
        raise BadValueError(f"its field {name!r} is missing")
    value = saved[name]
    if type(value) is not kind:
        raise BadValueError(f"its field {name!r} should be of type {kind.__name__}, not {shown(value)}")
    if isinstance(value, int) and abs(value) >= _TOO_LARGE:
        raise BadValueError(f"its field {name!r} cannot be {shown(value)}")
    return value


def digits(saved: object, name: str) -> int:
    """A whole number that is stored as text, since JavaScript would round it."""
    written = field(saved, name, str)
    if not _WHOLE_NUMBER.fullmatch(written):
        raise BadValueError(f"its field {name!r} should be a whole number written as text, not {shown(written)}")
    return int(written)


def real(saved: object, name: str, least: float = 0) -> float:
    """A number from `least` up. JavaScript writes 1.0 as 1, so either type will do."""
    value = saved.get(name) if isinstance(saved, dict) else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value < _TOO_LARGE:
        raise BadValueError(f"its field {name!r} should be a number from {least:g} up, not {shown(value)}")
    return float(value)


def fraction(saved: object, name: str) -> Fraction:
    """A positive fraction that is stored as text, such as "1/20"."""
    return Fraction(_exact_number(field(saved, name, str), name, _POSITIVE_FRACTION))


def _exact_number(written: object, name: str, pattern: re.Pattern[str]) -> Fraction | int:
    """A whole number is given as an int, with which arithmetic is far quicker."""
    if not isinstance(written, str) or not pattern.fullmatch(written):
        raise BadValueError(f"its field {name!r} should be a fraction such as 1/20, not {shown(written)}")
    number: Fraction | int = Fraction(written) if "/" in written else int(written)
    if number and not _TOO_SMALL < max(number, -number) < _TOO_LARGE:
        raise BadValueError(f"its field {name!r} cannot be {shown(written)}")
    return int(number) if number.denominator == 1 else number


def exact_amounts(saved: object, name: str, length: int) -> Array:
    """A list of fractions of either sign, each stored as text. They are given in an array of objects."""
    written = field(saved, name, list)
    if len(written) != length:
        raise BadValueError(f"its field {name!r} should be a list of {length} amounts, one for each group")
    return np.array([_exact_number(text, name, _ANY_FRACTION) for text in written], object)


def counts(saved: object, name: str, length: int) -> Ints:
    """A list of counts, whose sum fits in 64 bits."""
    given = field(saved, name, list)
    are_counts = all(type(count) is int and count >= 0 for count in given)
    if len(given) != length or not are_counts or sum(given) >= 2**63:
        raise BadValueError(f"its field {name!r} should be a list of {length} counts")
    return np.array(given, np.int64)


def columns(saved: object, name: str, dtypes: dict[str, str]) -> list[Array]:
    """A table's equally long columns, in the order of `dtypes`."""
    table = field(saved, name, dict)
    found = [column(table, key, dtype) for key, dtype in dtypes.items()]
    if len({len(values) for values in found}) > 1:
        raise BadValueError(f"the columns of its {name} differ in length")
    return found


def column(table: dict[str, Any], name: str, dtype: str) -> Array:
    """A read-only column that native code can take. JSON holds it packed, and a pickle as an array."""
    values = table.get(name)
    if not isinstance(values, np.ndarray):
        values = _unpacked_column(field(table, name, dict), name, dtype)
    return frozen(np.require(values, dtype, ["C_CONTIGUOUS", "ALIGNED"]))


def _unpacked_column(saved: dict[str, Any], name: str, dtype: str) -> Array:
    length = field(saved, "length", int)
    size = length * np.dtype(dtype).itemsize
    check_fits(size, f"its column {name!r}", "Is it damaged?")
    decompressor = zlib.decompressobj()
    try:
        compressed = base64.b64decode(field(saved, "zlib", str), validate=True)
        data = decompressor.decompress(compressed, size + 1)  # one byte too many is enough to show that it is too long
    except (zlib.error, ValueError) as error:
        raise BadValueError(f"its column {name!r} is damaged ({error})") from None
    if len(data) != size or not decompressor.eof or saved.get("dtype") != dtype:
        raise BadValueError(f"its column {name!r} is damaged: it does not hold {length} values of type {dtype}")
    return np.frombuffer(data, np.dtype(dtype).newbyteorder("<"))
