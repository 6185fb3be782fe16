"""Compiling a strategy with Numba, against the table of csrc/analysis/watcher.hpp.

`table`, `stake` and `memory` are pointers with a type of their own, which notes the names that are read.
"""

import linecache
import re
from collections.abc import Mapping
from itertools import count
from types import FunctionType
from typing import Any, NamedTuple

from puntobanco import _core
from puntobanco._betting.layout import NO_RETURN, ROADS, Layout, lacks
from puntobanco._support.errors import BadTypeError

from .passes import jit, numba

types, extending, cgutils = numba.types, numba.extending, numba.core.cgutils
_serial = count()


class Field(NamedTuple):
    """An array has a `shape`, or else as many entries as the shoe has had coups."""

    offset: int
    type: Any
    shape: tuple[int, ...] | None = None


class Fields(types.Type):  # type: ignore[misc, name-defined]
    def __init__(self, owner: str, fields: Mapping[str, Field]) -> None:
        self.owner, self.fields, self.read = owner, fields, set[str]()
        super().__init__(f"{owner}_{next(_serial)}")


extending.register_model(Fields)(extending.models.OpaqueModel)


@extending.infer_getattr
class _Typing(numba.core.typing.templates.AttributeTemplate):  # type: ignore[misc]
    key = Fields

    def generic_resolve(self, owner: Fields, name: str) -> Any:
        if name not in owner.fields:
            raise numba.TypingError(lacks(owner.owner, name, owner.fields))
        owner.read.add(name)
        return owner.fields[name].type


def _place(context: Any, builder: Any, base: Any, offset: int, kind: Any) -> Any:
    return cgutils.pointer_add(builder, base, offset, context.get_data_type(kind).as_pointer())


@extending.lower_getattr_generic(Fields)  # type: ignore[untyped-decorator]
def _load(context: Any, builder: Any, owner: Fields, base: Any, name: str) -> Any:
    offset, kind, shape = owner.fields[name]
    if not isinstance(kind, types.Array):
        return context.unpack_value(builder, kind, _place(context, builder, base, offset, kind))
    size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
    strides = [size]
    for length in reversed((shape or ())[1:]):
        strides.insert(0, strides[0] * length)

    def whole(number: int) -> Any:
        return context.get_constant(types.intp, number)

    lengths = list(map(whole, shape)) if shape else [_load(context, builder, owner, base, "coup")]
    array = context.make_array(kind)(context, builder)
    data = _place(context, builder, base, offset, kind.dtype)
    steps = list(map(whole, strides))
    context.populate_array(array, data=data, shape=lengths, strides=steps, itemsize=whole(size), meminfo=None)
    return array._getvalue()


@extending.lower_setattr_generic(Fields)  # type: ignore[untyped-decorator]
def _store(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    offset, kind, _ = signature.args[0].fields[name]
    context.pack_value(builder, kind, arguments[1], _place(context, builder, arguments[0], offset, kind))


@extending.intrinsic  # type: ignore[untyped-decorator]
def _clear(_: Any, stake: Fields) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for offset, kind, _ in stake.fields.values():
            builder.store(context.get_constant(kind, 0), _place(context, builder, arguments[0], offset, kind))
        return context.get_dummy_value()

    return types.none(stake), generate


@extending.intrinsic  # type: ignore[untyped-decorator]
def _made(_: Any, stake: Fields) -> Any:
    """A bit for each stake that is not 0. On most paths through a strategy, the compiler finds it to be a constant."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = none = context.get_constant(types.int64, 0)
        for number, name in enumerate(stake.fields):
            value = _load(context, builder, stake, arguments[0], name)
            made = builder.fcmp_unordered("!=", value, value.type(0))
            bits = builder.or_(bits, builder.select(made, none.type(1 << number), none))
        return bits

    return types.int64(stake), generate


def _numbers(owner: str, names: Any, kind: Any) -> Fields:
    return Fields(owner, {name: Field(8 * i, kind) for i, name in enumerate(names)})


def _table(layout: Layout) -> Fields:
    """Winners are plain numbers, since Numba can do little with a member of an enum."""
    at = _core.TABLE_OFFSETS
    row = types.Array(types.int64, 1, "C", readonly=True)
    kinds = dict.fromkeys(("bankroll", "won"), types.float64) | {"results": row}
    kinds |= dict.fromkeys(("played", "coup", "last", "streak", "cards"), types.int64)
    if layout.counts:
        kinds["running_count"] = _numbers("table.running_count", layout.counts, types.int64)
        kinds["true_count"] = _numbers("table.true_count", layout.counts, types.float64)
    if layout.advantage:
        kinds["advantage"] = _numbers("table.advantage", layout.bets, types.float64)
    fields = {name: Field(at[name], kind) for name, kind in kinds.items()}
    fields |= {road: Field(at["roads"] + 8 * i, types.int64) for i, road in enumerate(ROADS)}
    fields["unseen"] = Field(at["unseen"], row, (13,))
    if layout.peek:
        fields["next"] = Field(at["next"], row, (layout.peek,))
    return Fields("table", fields)


def _memory(layout: Layout) -> Fields:
    fields = {}
    for name, offset in layout.packed()[1].items():
        kind, shape = numba.from_dtype(layout.memory[name].dtype), layout.memory[name].shape
        fields[name] = Field(offset, types.Array(kind, len(shape), "C") if shape else kind, shape)
    return Fields("memory", fields)


class MachineCode(NamedTuple):
    cfunc: Any
    reads: set[str]
    advantages: set[str]


def compile_function(function: FunctionType, layout: Layout) -> MachineCode:
    decide = jit(function)

    def guarded(table: Any, stake: Any, memory: Any) -> Any:
        _clear(stake)
        try:
            decide(table, stake, memory)
        except:  # noqa: E722  # a cfunc would print it and go on. The trial is played again in Python, to raise it
            return -1
        return _made(stake)

    table = _table(layout)
    signature = types.int64(table, _numbers("stake", layout.bets, types.float64), _memory(layout))
    try:
        cfunc = numba.cfunc(signature)(guarded)
        if decide.nopython_signatures[0].return_type != types.none:
            raise BadTypeError(NO_RETURN)
    except Exception as error:
        raise BadTypeError(_refusal(function, error)) from None
    advantages = table.fields["advantage"].type.read if layout.advantage else set()
    return MachineCode(cfunc, table.read, advantages)


def _refusal(function: FunctionType, error: Exception) -> str:
    """Numba's message runs to pages. This keeps its cause, and the user's line that it names first."""
    message = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith(("Failed in", "Internal error at"))), repr(error))
    if cause.endswith(("signature:", "found for signature:")) and len(lines) > lines.index(cause) + 1:
        cause = f"it has no {lines[lines.index(cause) + 1].lstrip('> ')}"
    code = function.__code__
    named = re.findall(r'File "([^"\n]+)", line (\d+)|(?:at|in) (\S[^\n]*?) \((\d+)\)', message)
    places = [(file or other, int(line or number)) for file, line, other, number in named]
    files = [
        (code.co_filename if code.co_filename.endswith(file.lstrip("./")) else file, line) for file, line in places
    ]
    found = ((file, line) for file, line in files if not re.search(r"(numba|puntobanco)[/\\]\w+[/\\]|^unknown", file))
    file, line = next(found, (code.co_filename, code.co_firstlineno))
    return (
        f"Numba cannot compile the strategy {function.__name__}: {cause[:300].rstrip('.')}.\n"
        f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}\n'
        "Rewrite that line with numbers, arrays and plain functions, or give compiled=False to run it slowly as it is."
    )
