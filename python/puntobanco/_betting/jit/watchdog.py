"""Keeps a strategy from outliving Ctrl-C, and from overflowing the stack.

Every turn of a loop and every recursive call is counted. Now and then the engine is asked whether the run must stop.
"""

from typing import Any

from numba.core import analysis, ir_utils

from . import shared_record
from .faults import DEEPEST_RECURSION, INT_OVERFLOW, STOPPED, TOO_DEEP
from .llvm import INT32, INT64, cgutils, give_up_if, inlined, intrinsic, types, wrapping_subtract
from .operations import add_call, is_expression, kind_of, sources_of

_TURNS_BETWEEN_POLLS = 2**12
_LONGEST_UNWATCHED = 2**12


def watch_the_loops(state: Any) -> None:
    """The pass that makes a function's loops count their turns.

    Counting would keep LLVM from unrolling or vectorising a loop. So it is left out of an innermost loop that soon
    ends anyway: one over an array, a tuple or a short range.
    """
    blocks = state.func_ir.blocks
    loops = analysis.compute_cfg_from_blocks(blocks).loops()  # type: ignore[no-untyped-call]
    for header, loop in loops.items():
        block = blocks[header]
        is_innermost = all(label == header or label not in loops for label in loop.body)
        iterated = _iterated_by(state, block) if is_innermost else None
        kind = kind_of(state, iterated) if iterated else None
        if isinstance(kind, types.Array | types.BaseTuple):
            continue
        added: list[Any] = []
        if isinstance(kind, types.RangeType):
            must_count = add_call(state, added, block.loc, _is_long, [iterated])
        else:
            must_count = add_call(state, added, block.loc, _always)
        add_call(state, added, block.loc, _count_a_turn_if, [must_count])
        block.body[-1:-1] = added  # just before the jump that ends the block
    state.func_ir._definitions = ir_utils.build_definitions(blocks)  # type: ignore[no-untyped-call]


def _iterated_by(state: Any, header: Any) -> Any:
    """The variable that a `for` loop with this first block goes through. None for a `while` loop."""
    for step in header.find_exprs("iternext"):
        sources = sources_of(state, step.value)
        if len(sources) == 1 and is_expression(sources[0], "getiter"):
            return sources[0].value
    return None


def _add_to(builder: Any, count: str, amount: int) -> Any:
    """Changes a count in the shared record, and returns its new value."""
    place = shared_record.field(builder, count)
    value = builder.add(builder.load(place), INT64(amount))
    builder.store(value, place)
    return value


def _count_a_turn(builder: Any) -> None:
    since_the_last_poll = builder.urem(_add_to(builder, "turns", 1), INT64(_TURNS_BETWEEN_POLLS))
    with builder.if_then(cgutils.is_null(builder, since_the_last_poll), likely=False):
        # A loop may be endless only because it has carried on after an overflow.
        give_up_if(builder, builder.load(shared_record.field(builder, "has_overflowed")), INT32(INT_OVERFLOW))
        poll = builder.load(builder.load(shared_record.field(builder, "poll")))
        must_stop = builder.call(builder.extract_value(poll, 0), [builder.extract_value(poll, 1)])
        give_up_if(builder, cgutils.is_not_null(builder, must_stop), INT32(STOPPED))


@intrinsic
def _count_a_turn_if(_: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.if_then(arguments[0]):
            _count_a_turn(builder)
        return context.get_dummy_value()

    return types.none(types.boolean), generate


@inlined
def _always() -> bool:
    return True


@inlined
def _is_long(numbers: range) -> bool:
    return not -_LONGEST_UNWATCHED <= wrapping_subtract(numbers.stop, numbers.start) <= _LONGEST_UNWATCHED


@intrinsic
def descend(_: Any) -> Any:
    """Goes before a recursive call."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        depth = _add_to(builder, "depth", 1)
        give_up_if(builder, builder.icmp_signed(">", depth, INT64(DEEPEST_RECURSION)), INT32(TOO_DEEP))
        _count_a_turn(builder)
        return context.get_dummy_value()

    return types.none(), generate


@intrinsic
def ascend(_: Any) -> Any:
    """Goes after a recursive call."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _add_to(builder, "depth", -1)
        return context.get_dummy_value()

    return types.none(), generate
