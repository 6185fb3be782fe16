"""Quicker arithmetic for the vectorised loop, which is right only for numbers of an ordinary size.

Vectors cannot divide ints, call `pow`, or with AVX2 convert between ints and floats,
except a lane at a time. Each function here has a way round that. Where a lane's numbers are too big for it, the
function gives up with `RETRY`, and that lane is decided again by itself, with the exact arithmetic. So a shortcut
never changes an answer.

Whether it is in vectors is a constant once the code is inlined, so each loop keeps only its own half.
"""

from typing import Any

from . import arithmetic, overflow, shared_record
from .faults import RETRY
from .llvm import (
    DOUBLE,
    INT64,
    inlined,
    intrinsic,
    require,
    round_down,
    round_towards_zero,
    types,
)
from .words import EXPONENTS

_BITS_IN_SMALL = 50
_SMALL = 2**_BITS_IN_SMALL
_MIN_EXPONENT = EXPONENTS.start
_END_OF_EXPONENTS = EXPONENTS.stop

# Floats from 2**52 to 2**53 are one apart. So adding a small whole number to this one adds the same to its bits.
_MIDDLE_FLOAT = DOUBLE(1.5 * 2**52)
_BITS_OF_MIDDLE_FLOAT = INT64(0x4338_0000_0000_0000)


def small_float_to_int(builder: Any, number: Any) -> Any:
    """Writes the conversion of a whole float below 2**51."""
    return builder.sub(builder.bitcast(builder.fadd(number, _MIDDLE_FLOAT), INT64), _BITS_OF_MIDDLE_FLOAT)


def _small_int_to_float(builder: Any, number: Any) -> Any:
    return builder.fsub(builder.bitcast(builder.add(number, _BITS_OF_MIDDLE_FLOAT), DOUBLE), _MIDDLE_FLOAT)


@intrinsic
def _small_to_int(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return small_float_to_int(builder, arguments[0])

    return types.int64(types.float64), generate


@intrinsic
def _small_to_float(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _small_int_to_float(builder, arguments[0])

    return types.float64(types.int64), generate


@intrinsic
def in_vectors(_: Any) -> Any:
    """Only a user's function has the shared record, so it asks this and passes the answer to the functions below."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(shared_record.field(builder, "in_vectors"))

    return types.boolean(), generate


@intrinsic
def tabulated_power(_: Any, table: Any, exponent: Any) -> Any:
    """The power from the table of this number, or else some other entry if the exponent is beyond it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, exponent = arguments
        column = builder.urem(builder.sub(exponent, INT64(_MIN_EXPONENT)), INT64(len(EXPONENTS)))
        place = builder.add(builder.mul(table, INT64(len(EXPONENTS))), column)
        return builder.load(builder.gep(builder.load(shared_record.field(builder, "powers")), [place], inbounds=True))

    return types.float64(types.int64, types.int64), generate


@intrinsic
def to_float(_: Any, number: Any) -> Any:
    """It is so common that it does without a branch: in vectors, a big int counts as an overflow."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (number,) = arguments
        is_in_vectors = builder.load(shared_record.field(builder, "in_vectors"))
        overflow.note_if(builder, builder.and_(is_in_vectors, overflow.is_beyond(builder, number, _BITS_IN_SMALL)))
        return builder.select(is_in_vectors, _small_int_to_float(builder, number), builder.sitofp(number, DOUBLE))

    return types.float64(types.int64), generate


@inlined
def truncate(is_in_vectors: bool, number: float) -> int:
    if not is_in_vectors:
        return arithmetic.truncate(number)
    require(abs(number) < _SMALL, RETRY)
    return _small_to_int(round_towards_zero(number))  # type: ignore[no-any-return]


@inlined
def divmod_ints(is_in_vectors: bool, left: int, right: int) -> tuple[int, int]:
    """For small ints, a quotient in floats is never rounded up to a whole number."""
    if not is_in_vectors:
        return arithmetic.divmod_ints(left, right)
    require((left > -_SMALL) & (left < _SMALL) & (right > -_SMALL) & (right < _SMALL) & (right != 0), RETRY)
    dividend = _small_to_float(left)
    divisor = _small_to_float(right)
    quotient = round_down(dividend / divisor)
    return _small_to_int(quotient), _small_to_int(dividend - quotient * divisor)


@inlined
def floor_divide_ints(is_in_vectors: bool, left: int, right: int) -> int:
    return divmod_ints(is_in_vectors, left, right)[0]


@inlined
def remainder_of_ints(is_in_vectors: bool, left: int, right: int) -> int:
    return divmod_ints(is_in_vectors, left, right)[1]


@inlined
def power_of_float(is_in_vectors: bool, base: float, exponent: int, tabulated: float) -> float:
    """A table has an infinity where Python gives no finite float."""
    if (exponent >= _MIN_EXPONENT) & (exponent < _END_OF_EXPONENTS) & (abs(tabulated) < 1e308):
        return tabulated
    require(not is_in_vectors, RETRY)
    return arithmetic.power_of_floats(base, float(exponent))


@inlined
def power_of_int(is_in_vectors: bool, base: int, exponent: int, tabulated: float) -> int:
    if (exponent >= 0) & (exponent < _END_OF_EXPONENTS) & (abs(tabulated) < _SMALL):
        return _small_to_int(tabulated)  # type: ignore[no-any-return]
    require(not is_in_vectors, RETRY)
    return arithmetic.power_of_ints(base, exponent)
