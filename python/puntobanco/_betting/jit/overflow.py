"""Adding, subtracting and multiplying ints, with a check for overflow that needs no branch.

An overflow sets a flag in the shared record, and the function carries on with the wrong number. That is harmless,
since every index is checked, and its answer is thrown away. Without a branch here, LLVM can turn a user's
`if …: n += 1` into a select, which is never mispredicted.

Vectors have no overflow flag, so they have tests of their own. Those may raise a false alarm, which only has the lane
decided again by itself.
"""

from collections.abc import Callable
from typing import Any

from . import shared_record
from .faults import NEGATIVE_POWER
from .llvm import INT32, INT64, give_up_if, intrinsic, types


def note_if(builder: Any, has_overflowed: Any) -> None:
    flag = shared_record.field(builder, "has_overflowed")
    builder.store(builder.or_(builder.load(flag), has_overflowed), flag)


def is_beyond(builder: Any, number: Any, bits: int) -> Any:
    """Whether an int is outside the range from -2**bits up to 2**bits."""
    return builder.icmp_unsigned(">=", builder.add(number, INT64(2**bits)), INT64(2 ** (bits + 1)))


def _sum_overflows(builder: Any, left: Any, right: Any, total: Any) -> Any:
    """It has if its sign differs from those of both its terms."""
    return builder.icmp_signed("<", builder.and_(builder.xor(left, total), builder.xor(right, total)), INT64(0))


def _difference_overflows(builder: Any, left: Any, right: Any, difference: Any) -> Any:
    return _sum_overflows(builder, difference, right, left)


def _product_may_overflow(builder: Any, left: Any, right: Any, product: Any) -> Any:
    return builder.or_(is_beyond(builder, left, 31), is_beyond(builder, right, 31))


def _checked(instruction: str, test_in_vectors: Callable[[Any, Any, Any, Any], Any]) -> Any:
    def typed(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            left, right = arguments
            answer = getattr(builder, instruction)(left, right)
            in_vectors = test_in_vectors(builder, left, right, answer)
            by_itself = builder.extract_value(getattr(builder, f"s{instruction}_with_overflow")(left, right), 1)
            is_in_vectors = builder.load(shared_record.field(builder, "in_vectors"))
            note_if(builder, builder.select(is_in_vectors, in_vectors, by_itself))
            return answer

        return types.int64(types.int64, types.int64), generate

    return intrinsic(typed)


add = _checked("add", _sum_overflows)
subtract = _checked("sub", _difference_overflows)
multiply = _checked("mul", _product_may_overflow)


@intrinsic
def power_of_two(_: Any, base: Any, exponent: Any) -> Any:
    """For a base that is known to be 2. In vectors, a negative exponent counts as an overflow."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, exponent = arguments
        is_by_itself = builder.not_(builder.load(shared_record.field(builder, "in_vectors")))
        is_negative = builder.icmp_signed("<", exponent, INT64(0))
        give_up_if(builder, builder.and_(is_by_itself, is_negative), INT32(NEGATIVE_POWER))
        note_if(builder, builder.icmp_unsigned(">", exponent, INT64(62)))
        return builder.shl(INT64(1), builder.and_(exponent, INT64(63)))

    return types.int64(types.int64, types.int64), generate
