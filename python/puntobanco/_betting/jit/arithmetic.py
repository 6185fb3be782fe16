"""Python's arithmetic on numbers, for compiled code. Each function gives just what Python does, or else a fault.

They use no loops and no calls that LLVM cannot vectorise. In them an operator has Numba's meaning, not Python's.
"""

import math

import numpy as np

from .faults import INEXACT_INT, INT_OVERFLOW, NEGATIVE_POWER, NOT_A_NUMBER, PYTHON_RAISES, SMALL_INT_OVERFLOW
from .llvm import (
    fused_multiply_add,
    inlined,
    library_power,
    require,
    round_down,
    round_half_to_even,
    wrapping_multiply,
)

_MIN_INT = -(2**63)
_END_OF_INTS = 2.0**63
# A product that is worked out in floats may be off by a few roundings. One that is below this surely fits in an int.
_SAFE_PRODUCT = _END_OF_INTS * (1 - 2.0**-44)
# Every whole number up to this is a float too.
_MAX_EXACT = 2**53

# These are all the powers of ten that are exact as floats, and as ints.
_FLOAT_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
_INT_POWERS_OF_TEN = np.array([10**power for power in range(19)], np.int64)


@inlined
def negate(number: int) -> int:
    require(number != _MIN_INT, INT_OVERFLOW)
    return -number


@inlined
def absolute(number: int) -> int:
    require(number != _MIN_INT, INT_OVERFLOW)
    return abs(number)


@inlined
def divide_ints(left: int, right: int) -> float:
    """Python rounds the exact quotient. Floats do the same as long as they hold both ints exactly."""
    require((-_MAX_EXACT <= left <= _MAX_EXACT) & (-_MAX_EXACT <= right <= _MAX_EXACT), INEXACT_INT)
    return left / right


@inlined
def divmod_ints(left: int, right: int) -> tuple[int, int]:
    require((left != _MIN_INT) | (right != -1), INT_OVERFLOW)
    return divmod(left, right)


@inlined
def shift_left(number: int, places: int) -> int:
    require(places >= 0, PYTHON_RAISES)
    places = min(places, 63) if number == 0 else places
    require(places < 64, INT_OVERFLOW)
    shifted = number << places
    require(shifted >> places == number, INT_OVERFLOW)
    return shifted


@inlined
def shift_right(number: int, places: int) -> int:
    require(places >= 0, PYTHON_RAISES)
    return number >> min(places, 63)


@inlined
def power_of_ints(base: int, exponent: int) -> int:
    """By repeated squaring. The same is done in floats, which show whether the ints have wrapped round."""
    require(exponent >= 0, NEGATIVE_POWER)
    if exponent > 63:
        require(-1 <= base <= 1, INT_OVERFLOW)
        exponent = 2 + (exponent & 1)
    power = 1
    size = 1.0
    size_of_base = abs(float(base))
    for bit in range(6):  # LLVM unrolls this
        if exponent >> bit & 1:
            power = wrapping_multiply(power, base)
            size *= size_of_base
        base = wrapping_multiply(base, base)
        size_of_base *= size_of_base
    require(size < _SAFE_PRODUCT, INT_OVERFLOW)
    return power


@inlined
def power_of_floats(base: float, exponent: float) -> float:
    """Numba would multiply repeatedly for an int exponent, which rounds differently."""
    power: float = library_power(base, exponent)
    # Where the operands are finite and the power is not, Python raises an exception or gives a complex number.
    require(math.isfinite(power) | (not math.isfinite(base)) | (not math.isfinite(exponent)), NOT_A_NUMBER)
    return power


@inlined
def _truncated_remainder(left: float, right: float) -> float:
    """C's `fmod`, of a number that is not negative by one that is positive."""
    quotient = round_down(left / right)
    require((left < _MAX_EXACT) & (quotient < _MAX_EXACT), INEXACT_INT)
    # The division may have rounded up to a whole number. With the true quotient, the remainder is exact.
    if fused_multiply_add(-quotient, right, left) < 0:
        quotient -= 1
    return left if left < right else fused_multiply_add(-quotient, right, left)


@inlined
def divmod_floats(left: float, right: float) -> tuple[float, float]:
    """The remainder takes the divisor's sign, and the quotient is worked out from it, as in CPython."""
    require(right != 0, NOT_A_NUMBER)
    remainder = math.copysign(_truncated_remainder(abs(left), abs(right)), left)
    quotient = (left - remainder) / right
    if remainder == 0:
        remainder = math.copysign(0.0, right)
    elif (remainder < 0) != (right < 0):
        remainder += right
        quotient -= 1
    if quotient == 0:
        return math.copysign(0.0, left / right), remainder
    whole = round_down(quotient)
    if quotient - whole > 0.5:
        whole += 1
    return whole, remainder


@inlined
def floor_divide_floats(left: float, right: float) -> float:
    return divmod_floats(left, right)[0]


@inlined
def remainder_of_floats(left: float, right: float) -> float:
    return divmod_floats(left, right)[1]


@inlined
def check_exact(number: float) -> None:
    """For a float that may stand for an int."""
    require((abs(number) < _MAX_EXACT) | (not math.isfinite(number)), INEXACT_INT)


@inlined
def check_fits(number: int, least: int, most: int) -> None:
    """For an int that may stand for one of a smaller type."""
    require((number >= least) & (number <= most), SMALL_INT_OVERFLOW)


@inlined
def check_comparable(whole: int, real: float) -> None:
    """Python compares an int with a float exactly. Numba rounds the int, which matters only if they then look equal."""
    require((-_MAX_EXACT <= whole <= _MAX_EXACT) | (float(whole) != real), INEXACT_INT)


@inlined
def optional_equals(left: float | None, right: float | None) -> bool:
    """Numba would raise an exception for None."""
    if left is None:
        return right is None
    if right is None:
        return False
    return left == right


@inlined
def optional_differs(left: float | None, right: float | None) -> bool:
    return not optional_equals(left, right)


@inlined
def truncate(number: float) -> int:
    require(abs(number) < _END_OF_INTS, INT_OVERFLOW)
    return int(number)


@inlined
def unchanged(number: float) -> float:
    """A call of this converts its argument to the type that the call is compiled for."""
    return number


@inlined
def round_float(number: float, digits: int) -> float:
    """Python rounds the float's exact value, so 2.675 becomes 2.67 although 2.675 * 100 is 267.5 in floats."""
    if not math.isfinite(number):
        return number
    require(-22 <= digits <= 22, INEXACT_INT)
    scale = _FLOAT_POWERS_OF_TEN[abs(digits)]
    if digits >= 0:
        scaled = number * scale
        lost = fused_multiply_add(number, scale, -scaled)
    else:
        scaled = number / scale
        lost = fused_multiply_add(-scaled, scale, number)
    if abs(scaled) >= _MAX_EXACT * 2:  # the digits asked for are finer than the float's own
        return number
    require(abs(scaled) < _MAX_EXACT / 2, INEXACT_INT)
    whole = round_half_to_even(scaled)
    if abs(scaled - whole) == 0.5 and lost != 0:  # it looks like a tie only because the scaling was rounded
        whole = math.copysign(scaled + math.copysign(0.5, lost), number)
    return whole / scale if digits >= 0 else whole * scale  # type: ignore[no-any-return]


@inlined
def round_int(number: int, digits: int) -> int:
    """To the nearest ten, hundred and so on. A tie goes to the even one."""
    if digits >= 0:
        return number
    require(digits >= -18, INT_OVERFLOW)
    step = _INT_POWERS_OF_TEN[-digits]
    steps, rest = divmod(number, step)
    if 2 * rest > step or (2 * rest == step and steps & 1):
        steps += 1
    require(abs(float(steps) * float(step)) < _SAFE_PRODUCT, INT_OVERFLOW)
    return steps * step  # type: ignore[no-any-return]


@inlined
def lesser(first: float, second: float) -> float:
    """Python keeps the first unless the second is less, and so it does with a NaN."""
    return second if second < first else first


@inlined
def greater(first: float, second: float) -> float:
    return second if second > first else first


@inlined
def check_math(answer: float, argument: float) -> None:
    """Where the C library answers with a NaN or an infinity of its own making, Python's `math` raises an exception."""
    made_a_nan = math.isnan(answer) & (not math.isnan(argument))
    made_an_infinity = math.isinf(answer) & math.isfinite(argument)
    require(not (made_a_nan | made_an_infinity), PYTHON_RAISES)
