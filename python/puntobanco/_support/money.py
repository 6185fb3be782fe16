"""The one reader of money, for backtests and the table alike."""

import math
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from .arguments import exact_number, pair, shown, wrong_value
from .errors import BadValueError

MAX_MONEY = 10**15
_LARGEST_SIMPLE_DENOMINATOR = 10**6


def money(name: str, value: object, allow_zero: bool = False, decimal: bool = False) -> Fraction:
    """An exact amount of money.

    A float is read to fifteen digits, so that 0.1 + 0.2 is 3/10; and one such as 20 / 3 is the fraction that was meant.

    Args:
        decimal: Whether it is chips at a table. Those may be given as text, and their decimal digits must end.
    """
    amount = _as_written(name, value, accept_text=decimal)
    is_large_enough = amount >= 0 if allow_zero else amount > 0
    if not is_large_enough or amount > MAX_MONEY:
        lower_bound = "at least 0" if allow_zero else "above 0"
        raise wrong_value(name, f"must be {lower_bound} and at most 10**15, not {shown(value)}")
    if decimal:
        if decimal_places(amount) is None:
            raise wrong_value(name, f"must be a decimal amount such as 20 or 2.50, not {shown(value)}")
    elif isinstance(value, float) and amount.denominator > _LARGEST_SIMPLE_DENOMINATOR:
        simple = Fraction(value).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR)
        if math.isclose(simple, value, rel_tol=1e-15):
            return simple
    return amount


def _as_written(name: str, value: object, accept_text: bool) -> Fraction:
    if isinstance(value, float):
        value = float(f"{value:.15g}")
    elif accept_text and isinstance(value, str):
        try:
            value = Decimal(value)
        except InvalidOperation:
            raise wrong_value(name, f"must be an amount such as 20 or 2.50, not {shown(value)}") from None
    return exact_number(name, value)


def as_limits(limits: object, decimal: bool = False) -> tuple[Fraction, Fraction | None]:
    """The table's minimum stake, which may be 0, and its maximum, which is None if there is none."""
    if limits is None:
        return Fraction(0), None
    given_minimum, given_maximum = pair("limits", limits, "a pair (minimum, maximum)")
    minimum = Fraction(0)
    if given_minimum is not None:
        minimum = money("the minimum in limits", given_minimum, allow_zero=True, decimal=decimal)
    if given_maximum is None:
        return minimum, None
    maximum = money("the maximum in limits", given_maximum, decimal=decimal)
    if minimum > maximum:
        raise BadValueError(
            f"limits={shown(limits)} must be (minimum, maximum), but its minimum is above its maximum",
            argument="limits",
        )
    return minimum, maximum


def plain(amount: Fraction | int) -> Fraction | int:
    """The amount as an int if it is whole, since arithmetic on fractions is slow."""
    return int(amount) if amount.denominator == 1 else amount


def decimal_places(number: Fraction) -> int | None:
    """How many digits the number has after the point, or None if they never end.

    They end if the denominator has no prime factors but 2 and 5.
    """
    lowest_set_bit = number.denominator & -number.denominator
    twos = lowest_set_bit.bit_length() - 1
    fives = round(math.log(number.denominator >> twos, 5))
    if number.denominator != 2**twos * 5**fives:
        return None
    return max(twos, fives)


def as_decimal(number: Fraction) -> Decimal:
    """The amount as a `Decimal`. A whole one has no decimal places, and any other has at least two."""
    places = 0 if number.denominator == 1 else max(decimal_places(number) or 0, 2)
    # It is built from its digits, because a division would round it to the precision of the user's context.
    sign, digits, _ = Decimal(int(number * 10**places)).as_tuple()
    return Decimal((sign, digits, -places))


def amount_words(amount: float, thousands: str = ",") -> str:
    """An amount in plain digits, never with an exponent. It shows ten significant digits, and at least hundredths."""
    decimals = 2
    if amount:
        digits_before_the_point = math.floor(math.log10(abs(amount))) + 1
        decimals = max(10 - digits_before_the_point, 2)
    return f"{amount:{thousands}.{decimals}f}".rstrip("0").rstrip(".")
