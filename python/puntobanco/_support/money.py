"""The one reader of money, for backtests and the table alike."""

import math
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from .arguments import exact_number, pair, shown
from .errors import BadValueError

MOST_MONEY = 10**15


def money(name: str, value: object, allow_zero: bool = False, decimal: bool = False) -> Fraction:
    """An exact amount. A float is read to fifteen digits, so that 0.1 + 0.2 is 3/10, and 20 / 3 is the fraction that
    was meant. Chips at a table are `decimal`: they may be given as text, and must have a last digit."""
    try:
        written = Decimal(value) if decimal and isinstance(value, str) else value
    except InvalidOperation:
        raise BadValueError(f"{name} must be an amount such as 20 or 2.50, not {shown(value)}") from None
    amount = exact_number(name, float(f"{written:.15g}") if isinstance(written, float) else written)
    if not (0 < amount <= MOST_MONEY or (allow_zero and amount == 0)):
        raise BadValueError(
            f"{name} must be {'at least' if allow_zero else 'above'} 0 and at most 10**15, not {shown(value)}"
        )
    if decimal and decimal_places(amount) is None:
        raise BadValueError(f"{name} must be a decimal amount, which {shown(value)} is not")
    if not decimal and isinstance(value, float) and amount.denominator > 10**6:
        simple = Fraction(value).limit_denominator(10**6)
        return simple if math.isclose(simple, value, rel_tol=1e-15) else amount
    return amount


def as_limits(limits: object, decimal: bool = False) -> tuple[Fraction, Fraction | None]:
    """The least stake, and the most if there is one."""
    ends = (None, None) if limits is None else pair("limits", limits, "a pair (least, most)")
    least = money("the least of limits", 0 if ends[0] is None else ends[0], True, decimal)
    most = None if ends[1] is None else money("the most of limits", ends[1], False, decimal)
    if most is not None and least > most:
        raise BadValueError(f"limits={shown(limits)} must be (least, most)")
    return least, most


def plain(amount: Fraction | int) -> Fraction | int:
    """Whole amounts as int, which is much the faster."""
    return int(amount) if amount.denominator == 1 else amount


def decimal_places(number: Fraction) -> int | None:
    twos = (number.denominator & -number.denominator).bit_length() - 1
    fives = round(math.log(number.denominator >> twos, 5))
    return max(twos, fives) if number.denominator == 2**twos * 5**fives else None


def as_decimal(number: Fraction) -> Decimal:
    """Whole amounts have no decimal places, and others at least two."""
    places = max(decimal_places(number) or 0, 2 * (number.denominator > 1))
    sign, digits, _ = Decimal(int(number * 10**places)).as_tuple()
    return Decimal((sign, digits, -places))


def amount_words(amount: float, thousands: str = ",") -> str:
    """An amount in plain digits, never with an exponent: to ten of them, or to hundredths if that takes more."""
    decimals = max(9 - math.floor(math.log10(abs(amount))), 2) if amount else 2
    return f"{amount:{thousands}.{decimals}f}".rstrip("0").rstrip(".")
