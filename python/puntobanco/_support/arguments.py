"""Checking arguments. A wrong type is a TypeError and a wrong value a ValueError."""

import math
import numbers
import os
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

from .errors import BadTypeError, BadValueError
from .text import printable

Number: TypeAlias = int | float | Decimal | Fraction

_MOST_DIGITS = 1000  # "1e999999999" is quick to type and slow to expand


def shown(value: object) -> str:
    """A value for an error message: on one line, and short."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"a number of about {round(value.bit_length() * math.log10(2))} digits"
    text = printable(" ".join(line.strip() for line in repr(value).splitlines()))
    return text if len(text) <= 70 else text[:67] + "..."


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def exact_number(name: str, value: object) -> Fraction:
    """A finite number as it was written: the float 0.1 is 1/10."""
    if not is_number(value):
        raise BadTypeError(f"{name} must be a number, not {shown(value)}", argument=name)
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    written = Decimal(str(value))
    if not written.is_finite():
        raise BadValueError(f"{name} must be a finite number, not {shown(value)}", argument=name)
    if max(written.adjusted(), -int(written.as_tuple().exponent)) > _MOST_DIGITS:
        raise BadValueError(f"{name} must have at most {_MOST_DIGITS} digits, not {shown(value)}", argument=name)
    return Fraction(written)


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Any whole number in a range, 1e7 and NumPy's integers included."""
    if type(value) is int and least <= value <= most:
        return value
    bounds = f"{name} must be a whole number from {_bound(least)} to {_bound(most)}, not {shown(value)}"
    if not is_number(value):
        raise BadTypeError(bounds, argument=name)
    try:
        number = Fraction(value) if isinstance(value, float) else exact_number(name, value)
    except (ValueError, OverflowError):
        raise BadValueError(bounds, argument=name) from None
    if number.denominator != 1 or not least <= number <= most:
        raise BadValueError(bounds, argument=name)
    return int(number)


def _bound(number: int) -> str:
    digits = str(number)
    if len(digits) > 5 and digits.rstrip("0") == "1":
        return f"10**{len(digits) - 1}"
    if number > 2**30 and (number + 1).bit_count() == 1:
        return f"2**{number.bit_length()} - 1"
    return digits


def one_of(name: str, value: object, allowed: Iterable[str]) -> str:
    choices = list(allowed)
    if isinstance(value, str) and value in choices:
        return str(value)
    message = f"{name} must be one of {', '.join(map(repr, choices))}, not {shown(value)}"
    if not isinstance(value, str):
        raise BadTypeError(message, argument=name)
    import difflib

    close = difflib.get_close_matches(value.lower()[:100], choices, n=1)
    raise BadValueError(message + (f". Did you mean {close[0]!r}?" if close else ""), argument=name)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise BadTypeError(f"{name} must be True or False, not {shown(value)}", argument=name)
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise BadTypeError(f"{name} must be text, not {shown(value)}", argument=name)
    if not value.strip():
        raise BadValueError(f"{name} must not be blank, as {value!r} is", argument=name)
    return value


def items(name: str, value: object, what: str, most: int = 10_000) -> list[object]:
    """The members of a list, tuple, array or the like. Text is not a list of letters."""
    from itertools import islice

    try:
        if isinstance(value, str | bytes | dict | set | frozenset) or not isinstance(value, Iterable):
            raise TypeError
        members = list(islice(value, most + 1))
    except TypeError:
        raise BadTypeError(f"{name} must be {what}, not {shown(value)}", argument=name) from None
    if len(members) > most:
        raise BadValueError(f"{name} must be {what}, and has more than {most} entries", argument=name)
    return members


def pair(name: str, value: object, what: str) -> tuple[object, object]:
    members = items(name, value, what)
    if len(members) != 2:
        raise BadValueError(f"{name} must be {what}, not {shown(value)}", argument=name)
    return members[0], members[1]


def file_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise BadTypeError(f"{name} must be a file's path, not {shown(value)}", argument=name)
    if not Path(value).name:
        raise BadValueError(f"{name} must name a file, not {shown(value)}", argument=name)
    return Path(value)
