"""Numbers as they are typed on the command line."""

import re
from decimal import Decimal, InvalidOperation
from typing import Any

from typer import BadParameter, Option

_MAX_WHOLE_DIGITS = 100  # A larger number stays a float, since 1e999999999 would be slow to expand.


def could_be_thousands(text: str) -> bool:
    """Whether the text is ambiguous: 1.000 is a thousand in Spanish, and 1,000 is one in English."""
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text.strip()))


def number(text: str) -> int | float:
    """Reads a number such as 7, 0.05, 1e7 or 10_000. The function that takes it says whether it is in range."""
    if could_be_thousands(text):
        as_thousands = re.sub("[.,]", "", text)
        as_decimal = text.replace(",", ".") + "0"
        raise BadParameter(f"{text!r} could be thousands or a decimal. Write {as_thousands}, or {as_decimal}.")
    try:
        value = Decimal(text)
    except InvalidOperation:
        raise BadParameter(f"{text!r} is not a number. Write it as 1000000 or 1e6.") from None
    if value.is_snan():
        raise BadParameter(f"{text!r} is not a number")
    if value.is_finite() and value.adjusted() < _MAX_WHOLE_DIGITS and value == int(value):
        return int(value)
    return float(value)


def numbers(text: str) -> list[int | float]:
    """Reads a list of numbers that are set apart by commas or spaces, perhaps in brackets."""
    return [number(part) for part in re.findall(r"[^\s,\[\]]+", text.replace("−", "-"))]


def number_or_range(text: str) -> int | float | tuple[int | float, ...]:
    """Reads one number, or two that are written as 7-14, 7,14, 7:14 or 7..14."""
    ends = [number(end) for end in re.split(r"(?<=\d)\s*(?:-|,|:|\.\.|\s)\s*(?=\d)", text.strip("() "))]
    if len(ends) == 1:
        return ends[0]
    return tuple(ends)


def numeric(help: str, *names: str) -> Any:
    """An option that takes a number. Typer gives the parser the option's default too, which is not text."""
    return Option(*names, parser=lambda value: number(str(value)), metavar="NUMBER", help=help)
