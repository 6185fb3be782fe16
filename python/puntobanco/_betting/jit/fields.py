"""`table`, `stake` and `memory` in compiled code.

Each is a pointer to a local record of words, which `lanes` fills for one lane. Each has a type of its own, which
knows its fields and notes those that are read. A bool's word is 0 or 1, and an array's word is its address.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numba
from numba import extending
from numba.core.typing import templates

from puntobanco._betting.layout import ROADS, Layout
from puntobanco._betting.patterns import LONGEST_PATTERN, pattern_mask
from puntobanco._support.errors import Error

from .faults import PYTHON_RAISES
from .kinds import BOOL, FLOAT, INT
from .llvm import INT64, require, types
from .words import WORD

RANKS = 13
PREVIOUS = {
    "player_total": INT,
    "banker_total": INT,
    "natural": BOOL,
    "player_pair": BOOL,
    "banker_pair": BOOL,
    "player_drew": BOOL,
    "banker_drew": BOOL,
}

_serial_numbers = count()


@dataclass(frozen=True)
class Field:
    """An attribute.

    Attributes:
        word: Its place in the record. A group of fields, such as `table.previous`, has a record within the record.
        kind: Its type. That of a method is None, and its word is for the method's own use.
        shape: An array's. That of `table.results` is None, since its length is `table.coup`.
    """

    word: int
    kind: Any
    shape: tuple[int, ...] | None = None


class Fields(types.Type):  # type: ignore[misc]
    """The type of one argument of one strategy, or of a group of fields in `table`."""

    def __init__(self, owner: str) -> None:
        """`owner` is what the user calls it."""
        self.owner = owner
        self.fields: dict[str, Field] = {}
        self.words = 0
        self.read: set[str] = set()
        super().__init__(f"{owner}_{next(_serial_numbers)}")

    def add(self, name: str, kind: Any, shape: tuple[int, ...] | None = None) -> None:
        self.fields[name] = Field(self.words, kind, shape)
        self.words += kind.words if isinstance(kind, Fields) else 1


def _group(owner: str, names: Iterable[str], kind: Any) -> Fields:
    group = Fields(owner)
    for name in names:
        group.add(name, kind)
    return group


def table_type(layout: Layout) -> Fields:
    """Winners are plain ints in it, since Numba can do little with a member of an enum."""
    table = _group("table", ("played", "coup", "last", "streak", *ROADS, "cards"), INT)
    table.add("bankroll", FLOAT)
    table.add("won", FLOAT)
    table.add("ends_with", None)
    previous = Fields("table.previous")
    for name, kind in PREVIOUS.items():
        previous.add(name, kind)
    table.add("previous", previous)
    row = types.Array(INT, 1, "C", readonly=True)
    table.add("results", row)
    table.add("unseen", row, (RANKS,))
    if layout.peek:
        table.add("next", row, (layout.peek,))
    if layout.counts:
        table.add("running_count", _group("table.running_count", layout.counts, INT))
        table.add("true_count", _group("table.true_count", layout.counts, FLOAT))
    if layout.advantage:
        table.add("advantage", _group("table.advantage", layout.bets, FLOAT))
    return table


def stake_type(layout: Layout) -> Fields:
    """A bet that is called "leave" hides the method."""
    stake = _group("stake", layout.bets, FLOAT)
    if "leave" not in layout.bets:
        stake.add("leave", None)
    return stake


def memory_type(layout: Layout) -> Fields:
    memory = Fields("memory")
    for name, value in layout.memory.items():
        kind = numba.from_dtype(value.dtype)
        if value.ndim:
            memory.add(name, types.Array(kind, value.ndim, "C"), value.shape)
        else:
            memory.add(name, kind)
    return memory


def address_of(builder: Any, owner: Fields, record: Any, name: str, holding: Any) -> Any:
    """A pointer to a field's word, as one to the LLVM type `holding`."""
    word = builder.gep(builder.bitcast(record, INT64.as_pointer()), [INT64(owner.fields[name].word)], inbounds=True)
    return builder.bitcast(word, holding.as_pointer())


# From here on, these types are made known to Numba.

extending.register_model(Fields)(extending.models.OpaqueModel)


class _EndsWith(templates.AbstractTemplate):
    key = "table.ends_with"
    prefer_literal = True

    def generic(self, arguments: Any, keywords: Any) -> Any:
        if keywords or len(arguments) != 1 or types.unliteral(arguments[0]) != types.unicode_type:
            return None
        return templates.Signature(BOOL, arguments, recvr=self.this)  # type: ignore[attr-defined, no-untyped-call]


class _Leave(templates.AbstractTemplate):
    key = "stake.leave"

    def generic(self, arguments: Any, keywords: Any) -> Any:
        if keywords or arguments:
            return None
        return templates.Signature(types.none, (), recvr=self.this)  # type: ignore[attr-defined, no-untyped-call]


_METHODS = {"ends_with": _EndsWith, "leave": _Leave}


@extending.infer_getattr
class _AttributeTypes(templates.AttributeTemplate):
    key = Fields

    def generic_resolve(self, owner: Fields, name: str) -> Any:  # type: ignore[override]
        if name not in owner.fields:
            return None
        owner.read.add(name)
        kind = owner.fields[name].kind
        return types.BoundFunction(_METHODS[name], owner) if kind is None else kind


@extending.lower_getattr_generic(Fields)  # type: ignore[no-untyped-call, untyped-decorator]
def _load(context: Any, builder: Any, owner: Fields, record: Any, name: str) -> Any:
    kind = owner.fields[name].kind
    if isinstance(kind, Fields):
        return builder.bitcast(address_of(builder, owner, record, name, INT64), record.type)
    if isinstance(kind, types.Array):
        return _load_array(context, builder, owner, record, name)
    if kind == BOOL:
        return builder.icmp_signed("!=", builder.load(address_of(builder, owner, record, name, INT64)), INT64(0))
    return builder.load(address_of(builder, owner, record, name, context.get_value_type(kind)))


def _load_array(context: Any, builder: Any, owner: Fields, record: Any, name: str) -> Any:
    field = owner.fields[name]
    entry = context.get_data_type(field.kind.dtype)
    entry_size = context.get_abi_sizeof(entry)
    if field.shape is None:
        lengths = [_load(context, builder, owner, record, "coup")]
        strides = [WORD]
    else:
        lengths = [INT64(length) for length in field.shape]
        strides = [entry_size * math.prod(field.shape[axis + 1 :]) for axis in range(len(field.shape))]
    array = context.make_array(field.kind)(context, builder)
    context.populate_array(
        array,
        data=builder.load(address_of(builder, owner, record, name, entry.as_pointer())),
        shape=lengths,
        strides=[INT64(stride) for stride in strides],
        itemsize=INT64(entry_size),
        meminfo=None,
    )
    return array._getvalue()


@extending.lower_setattr_generic(Fields)  # type: ignore[no-untyped-call, untyped-decorator]
def _store(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    owner = signature.args[0]
    record, value = arguments
    if owner.fields[name].kind == BOOL:
        value = builder.zext(value, INT64)
    builder.store(value, address_of(builder, owner, record, name, value.type))


@extending.lower_builtin(_Leave.key, Fields)  # type: ignore[no-untyped-call, untyped-decorator]
def _leave(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(INT64(1), address_of(builder, signature.args[0], arguments[0], "leave", INT64))
    return context.get_dummy_value()


@extending.lower_builtin(_EndsWith.key, Fields, types.Any)  # type: ignore[no-untyped-call, untyped-decorator]
def _ends_with(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The method's word holds the shoe's latest results, as the bits that patterns.py describes."""
    table, pattern = signature.args
    mask = _constant_mask(pattern)
    if mask is None:
        text = context.cast(builder, arguments[1], pattern, types.unicode_type)
        mask = context.compile_internal(builder, _mask_as_it_runs, INT(types.unicode_type), [text])
    recent = builder.load(address_of(builder, table, arguments[0], "ends_with", INT64))
    return builder.icmp_unsigned("==", builder.and_(recent, mask), mask)


def _constant_mask(pattern: Any) -> Any:
    """None unless the pattern is a constant, and a right one. A wrong one is a fault only if it is ever asked."""
    if not isinstance(pattern, types.StringLiteral):
        return None
    try:
        return INT64(pattern_mask(pattern.literal_value))
    except Error:
        return None


def _mask_as_it_runs(pattern: str) -> int:
    """The compiled twin of `pattern_mask`."""
    require(1 <= len(pattern) <= LONGEST_PATTERN, PYTHON_RAISES)
    mask = 0
    for letter in pattern:
        require(letter == "B" or letter == "P", PYTHON_RAISES)
        mask = mask << 1 | (1 if letter == "B" else 1 << LONGEST_PATTERN)
    return mask
