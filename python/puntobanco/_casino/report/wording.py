"""How a report writes money, lists and sentences."""

import math
import unicodedata
from fractions import Fraction

from puntobanco._render.document import Paragraph
from puntobanco._support.statistics.estimate import Estimate

TOO_FEW = "too few shoes"  # It stands for a figure whose error the run cannot measure.
NO_BET = "no bet"
_MAX_DECIMALS = 6


def paragraph(*sentences: str) -> Paragraph:
    """The sentences run together. With none, it shows nothing."""
    return Paragraph([" ".join(sentences)] if sentences else [])


def in_full(number: Fraction) -> str:
    """A number that the user gave, such as a stake, with all its digits."""
    return f"{float(number):,.15g}"


def in_currency(money: str, currency: str | None) -> str:
    """Such as "HKD 500" or "€500". A sign stands against its digits. A word does not, or "Rs.500" would seem a half."""
    if currency is None:
        return money
    ends_with_a_sign = unicodedata.category(currency[-1]) == "Sc"  # This is Unicode's class of currency symbols.
    return f"{currency}{money}" if ends_with_a_sign else f"{currency} {money}"


def amount(money: float) -> str:
    """Money that is known exactly."""
    return f"{money:,.{_decimals(money)}f}"


def rough_amount(money: float) -> str:
    """Money that is known to a few per cent, and so is rounded to three digits."""
    return amount(float(f"{money:.3g}"))


def amount_with_error(money: Estimate) -> str:
    decimals = _decimals(money.value)
    while 0 < money.standard_error < 10**-decimals:  # The error must keep a digit.
        decimals += 1
    return f"{money:,.{decimals}f}"


def is_measured(estimate: Estimate) -> bool:
    """Whether the run was long enough to give the estimate an error."""
    return math.isfinite(estimate.standard_error)


def _decimals(money: float) -> int:
    """Enough to show three digits, or two of an amount below 1."""
    if not money:
        return 0
    exponent = math.floor(math.log10(abs(money)))
    if exponent >= 0:
        return max(2 - exponent, 0)
    return min(1 - exponent, _MAX_DECIMALS)
