"""Questions about Numba's types."""

from typing import Any

from .llvm import types

BOOL, INT, FLOAT = types.boolean, types.int64, types.float64
NUMBERS = (BOOL, INT, FLOAT)


def plain(kind: Any) -> Any:
    """The type of the value, whether or not that is a constant, a default, or possibly None."""
    kind = types.unliteral(kind)
    return plain(kind.type) if isinstance(kind, types.Optional) else kind


def is_number(kind: Any) -> bool:
    return plain(kind) in NUMBERS


def is_whole(kind: Any) -> bool:
    return plain(kind) in (BOOL, INT)


def is_text(kind: Any) -> bool:
    return isinstance(plain(kind), types.UnicodeType)


def is_array(kind: Any) -> bool:
    return isinstance(kind, types.Array)


def is_row(kind: Any) -> bool:
    """Whether it is an array of one dimension."""
    return is_array(kind) and kind.ndim == 1


def is_list(kind: Any) -> bool:
    return isinstance(plain(kind), types.List)


def is_tuple(kind: Any) -> bool:
    return isinstance(kind, types.BaseTuple)


def is_sequence_of_numbers(kind: Any) -> bool:
    """Whether it is a row, a list or a tuple, with numbers of one type."""
    is_sequence = is_row(kind) or isinstance(plain(kind), types.List | types.UniTuple)
    return is_sequence and is_number(plain(kind).dtype)


def leaves(kind: Any) -> set[Any]:
    """The types of all that a container holds, however deep. Anything else is its own leaf."""
    kind = plain(kind)
    if is_tuple(kind):
        parts = list(kind.types)
    elif isinstance(kind, types.Array | types.List | types.Set):
        parts = [kind.dtype]
    elif isinstance(kind, types.DictType):
        parts = [kind.key_type, kind.value_type]
    else:
        return {kind}
    return set().union(*map(leaves, parts))


def narrows(given: Any, kept: Any) -> bool:
    """Whether values would lose something in becoming of the type `kept`, as a float does in becoming an int."""
    if leaves(kept) == {INT}:
        return FLOAT in leaves(given)
    return leaves(kept) == {BOOL} and not leaves(given).isdisjoint({INT, FLOAT})


def described(kind: Any) -> str:
    """Its name for a user."""
    kind = plain(kind)
    if is_array(kind):
        return f"array of {described(kind.dtype)}"
    if is_list(kind):
        return "list"
    if is_tuple(kind):
        return "tuple"
    return {BOOL: "bool", INT: "int", FLOAT: "float", types.unicode_type: "str"}.get(kind, str(kind))
