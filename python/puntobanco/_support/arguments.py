"""Checking arguments. A wrong type is a TypeError and a wrong value a ValueError.

Each check takes a `name` for its message, and returns the value in a standard form. The name is usually the argument's
own. For a part of an argument, it is a phrase that ends in the argument's name, such as "each stake of ramp".
"""

import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import TypeAlias

from .errors import BadTypeError, BadValueError
from .text import printable

Number: TypeAlias = int | float | Decimal | Fraction

_MAX_DIGITS = 1000  # Without a limit, "1e999999999" would be quick to type and slow to expand.
_LONGEST_SHOWN = 70


def argument_in(name: str) -> str | None:
    """The argument that a check's `name` is about: "ramp" for "ramp" or "each stake of ramp". Otherwise None."""
    *before, last_word = name.split(" ")
    if last_word.isidentifier() and (not before or before[-1] in ("of", "in")):
        return last_word
    return None


def wrong_type(name: str, complaint: str, remedy: str = "") -> BadTypeError:
    """The error whose cause is the name followed by the complaint, as in "seed must be a number"."""
    return BadTypeError(f"{name} {complaint}", argument=argument_in(name), remedy=remedy)


def wrong_value(name: str, complaint: str, remedy: str = "") -> BadValueError:
    """As `wrong_type`, for a value of the right type."""
    return BadValueError(f"{name} {complaint}", argument=argument_in(name), remedy=remedy)


def set_fields(instance: object, **values: object) -> None:
    """Lets a frozen dataclass's `__post_init__` replace its fields with their checked forms."""
    for name, value in values.items():
        object.__setattr__(instance, name, value)


def shown(value: object) -> str:
    """A value for an error message: on one line, and short."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"a number of about {round(value.bit_length() * math.log10(2))} digits"
    one_line = printable(" ".join(line.strip() for line in repr(value).splitlines()))
    if len(one_line) <= _LONGEST_SHOWN:
        return one_line
    return one_line[: _LONGEST_SHOWN - len("...")] + "..."


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def exact_number(name: str, value: object) -> Fraction:
    """A finite number as it was written: the float 0.1 is 1/10."""
    if not is_number(value):
        raise wrong_type(name, f"must be a number, not {shown(value)}")
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    written = Decimal(str(value))
    if not written.is_finite():
        raise wrong_value(name, f"must be a finite number, not {shown(value)}")
    power_of_ten = written.adjusted()
    decimal_places = -int(written.as_tuple().exponent)
    if max(power_of_ten, decimal_places) > _MAX_DIGITS:
        raise wrong_value(name, f"must have at most {_MAX_DIGITS} digits, not {shown(value)}")
    return Fraction(written)


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Any whole number in a range, 1e7 and NumPy's integers included."""
    if type(value) is int and least <= value <= most:
        return value
    complaint = f"must be a whole number from {_bound_as_text(least)} to {_bound_as_text(most)}, not {shown(value)}"
    if not is_number(value):
        raise wrong_type(name, complaint)
    try:
        number = Fraction(value) if isinstance(value, float) else exact_number(name, value)
    except (ValueError, OverflowError):
        raise wrong_value(name, complaint) from None
    if number.denominator != 1 or not least <= number <= most:
        raise wrong_value(name, complaint)
    return int(number)


def _bound_as_text(number: int) -> str:
    """A large round number is written as a power, such as 10**16 or 2**64 - 1."""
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
    complaint = f"must be one of {', '.join(map(repr, choices))}, not {shown(value)}"
    if not isinstance(value, str):
        raise wrong_type(name, complaint)
    import difflib

    close = difflib.get_close_matches(value.lower()[:100], choices, n=1)
    raise wrong_value(name, complaint, f"Did you mean {close[0]!r}?" if close else "")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(name, f"must be True or False, not {shown(value)}")
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, f"must be text, not {shown(value)}")
    if not value.strip():
        raise wrong_value(name, f"must not be blank, but it is {value!r}")
    return value


def items(name: str, value: object, what: str, most: int = 10_000) -> list[object]:
    """The members of a list, tuple, array or the like. Text is not a list of letters. `what` says what is wanted."""
    if isinstance(value, str | bytes | dict | set | frozenset) or not isinstance(value, Iterable):
        raise wrong_type(name, f"must be {what}, not {shown(value)}")
    try:
        members = list(islice(value, most + 1))  # An iterator may be endless.
    except TypeError:  # A NumPy array of no dimensions claims to be iterable, and is not.
        raise wrong_type(name, f"must be {what}, not {shown(value)}") from None
    if len(members) > most:
        raise wrong_value(name, f"must be {what}, but it has more than {most} entries, which is the maximum")
    return members


def pair(name: str, value: object, what: str) -> tuple[object, object]:
    members = items(name, value, what)
    if len(members) != 2:
        raise wrong_value(name, f"must be {what}, not {shown(value)}")
    return members[0], members[1]


def number_or_range(name: str, value: object, what: str, least: int, most: int) -> int | tuple[int, int]:
    """A whole number, or a pair (low, high) of them. A pair with equal ends is given as one number."""
    if is_number(value):
        return whole_number(name, value, least, most)
    ends = pair(name, value, f"{what} or a pair (low, high)")
    low, high = (whole_number(name, end, least, most) for end in ends)
    if low > high:
        raise BadValueError(f"{name}={shown(value)} must be (low, high): did you mean ({high}, {low})?", argument=name)
    return low if low == high else (low, high)
