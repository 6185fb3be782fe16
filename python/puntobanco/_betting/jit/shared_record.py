"""A record that `decide` shares with all of the user's functions.

No argument can be added to those. But Numba already passes each function a pointer to a place for its exception. So
that place is made the first field of this record, and each function hands on the pointer that it was given.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]

from .llvm import BIT, DOUBLE, INT64, POINTER, cgutils

# The engine's `Poll`: a function that says whether the run must stop, and its argument.
POLL = ir.LiteralStructType([ir.FunctionType(INT64, [POINTER]).as_pointer(), POINTER])

_FIELDS = {
    "exception": POINTER,
    "turns": INT64,  # of loops, and recursive calls, so far
    "depth": INT64,  # of recursion
    "poll": POLL.as_pointer(),
    "in_vectors": BIT,  # whether the function may take the shortcuts
    "has_overflowed": BIT,  # in the lane that is being decided
    "powers": DOUBLE.as_pointer(),  # the tables of powers
}
_RECORD = ir.LiteralStructType(list(_FIELDS.values()))

# Numba's calling convention puts the place for the result first, and that for the exception second.
_EXCEPTION_ARGUMENT = 1


def new_record(builder: Any, **values: Any) -> Any:
    """A record on the stack. The fields that are not given are 0."""
    record = cgutils.alloca_once(builder, _RECORD)
    for name, value in values.items():
        builder.store(value, field_of(builder, record, name))
    return record


def field(builder: Any, name: str) -> Any:
    """A pointer to a field of the record that the function being written is given."""
    return field_of(builder, builder.function.args[_EXCEPTION_ARGUMENT], name)


def field_of(builder: Any, record: Any, name: str) -> Any:
    return cgutils.gep_inbounds(builder, builder.bitcast(record, _RECORD.as_pointer()), 0, list(_FIELDS).index(name))


def hand_on(function: Any) -> None:
    """Makes an LLVM function give its callees its own place for an exception, where Numba made a new one for each."""
    instructions = [instruction for block in function.blocks for instruction in block.instructions]
    places = [each for each in instructions if each.opname == "alloca" and each.name.partition(".")[0] == "excinfo"]
    for call in instructions:
        if call.opname == "call" and len(call.args) > _EXCEPTION_ARGUMENT:
            place = call.args[_EXCEPTION_ARGUMENT]
            if any(place is each for each in places):
                call.replace_usage(place, function.args[_EXCEPTION_ARGUMENT])
