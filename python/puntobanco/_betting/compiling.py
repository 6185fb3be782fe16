"""Compiling a strategy with Numba, against the table of csrc/analysis/watcher.hpp.

`table`, `stake` and `memory` are pointers with a type of their own, which notes the names that are read.
"""

import linecache
import operator
import re
from collections.abc import Mapping
from itertools import count
from types import FunctionType
from typing import Any, NamedTuple

from .. import _core
from .._support.extras import require
from .layout import ROADS, Layout, lacks
from .snapshot import copied

numba = require("numba", "jit", "Compiling a strategy")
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
class _Typing(numba.core.typing.templates.AttributeTemplate):  # type: ignore[misc, name-defined]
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


def _as_numbers(array: Any, index: Any) -> Any:
    """If an array's index has a rank or a winner in it, which Numba would not take: a function that makes it plain."""
    parts = index.types if isinstance(index, types.BaseTuple) else (index,)
    if not (isinstance(array, types.Array) and any(isinstance(part, types.IntEnumMember) for part in parts)):
        return None
    plain = {1: lambda i: i + 0, 2: lambda i: (i[0] + 0, i[1] + 0), 3: lambda i: (i[0] + 0, i[1] + 0, i[2] + 0)}
    return numba.njit(plain[len(parts)]) if len(parts) in plain else None


@extending.overload(operator.getitem, jit_options={"boundscheck": True}, strict=False)  # type: ignore[untyped-decorator]
def _get(array: Any, index: Any) -> Any:
    plain = _as_numbers(array, index)
    return plain and (lambda array, index: array[plain(index)])


@extending.overload(operator.setitem, jit_options={"boundscheck": True}, strict=False)  # type: ignore[untyped-decorator]
def _set(array: Any, index: Any, value: Any) -> Any:
    def store(array: Any, index: Any, value: Any) -> None:
        array[plain(index)] = value

    plain = _as_numbers(array, index)
    return plain and store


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
    functions: dict[FunctionType, Any] = {}
    decide = copied(function, numba.njit(boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True), functions)

    def guarded(table: Any, stake: Any, memory: Any) -> int:
        try:
            decide(table, stake, memory)
        except:  # noqa: E722  # a cfunc would print it and go on. The trial is played again in Python, to raise it
            return 1
        return 0

    table = _table(layout)
    signature = types.intc(table, _numbers("stake", layout.bets, types.float64), _memory(layout))
    try:
        cfunc = numba.cfunc(signature)(guarded)
        for dispatcher in functions.values():
            for result in dispatcher.overloads.values():
                _check_meaning(result.type_annotation)
    except Exception as error:
        raise TypeError(_refusal(function, {own.__code__.co_filename for own in functions}, error)) from None
    advantages = table.fields["advantage"].type.read if layout.advantage else set()
    return MachineCode(cfunc, table.read, advantages)


def _check_meaning(typed: Any) -> None:
    """Without a word, Numba would cut a float down to an int, and find that no winner `is` a member of Winner."""
    for block in typed.blocks.values():
        for test in block.find_exprs("binop"):
            kinds = {type(typed.typemap[side.name]) for side in (test.lhs, test.rhs)}
            if test.fn in (operator.is_, operator.is_not) and kinds == {types.Integer, types.IntEnumMember}:
                raise numba.TypingError("compare winners and ranks with == or !=, not with `is`", test.loc)
        for statement in block.find_insts(numba.core.ir.SetAttr):
            owner, given = typed.typemap[statement.target.name], typed.typemap[statement.value.name]
            if not isinstance(owner, Fields):
                continue
            name, kind = f"{owner.owner}.{statement.attr}", owner.fields[statement.attr].type
            if owner.owner.startswith("table"):
                raise numba.TypingError(f"{name} cannot be changed", statement.loc)
            if isinstance(kind, types.Array):
                raise numba.TypingError(f"{name} is an array of a fixed size: assign to {name}[:]", statement.loc)
            if isinstance(kind, types.Integer) and isinstance(given, types.Float):
                raise numba.TypingError(f"{name} is an int, and is given a float: start it at 0.0", statement.loc)


def _refusal(function: FunctionType, files: set[str], error: Exception) -> str:
    """Numba's message runs to pages. This keeps its cause, and the user's line that it names first."""
    message = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith(("Failed in", "Internal error at"))), repr(error))
    if cause.endswith(("signature:", "found for signature:")) and len(lines) > lines.index(cause) + 1:
        cause = f"it has no {lines[lines.index(cause) + 1].lstrip('> ')}"
    code = function.__code__
    named = re.findall(r'File "([^"\n]+)", line (\d+)|(?:at|in) (\S[^\n]*?) \((\d+)\)', message)
    places = [(file or other, int(line or number)) for file, line, other, number in named]
    found = ((own, line) for file, line in places for own in files if own.endswith(file.lstrip("./")))
    file, line = next(found, (code.co_filename, code.co_firstlineno))
    return (
        f"Numba cannot compile the strategy {function.__name__}: {cause[:300].rstrip('.')}.\n"
        f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}\n'
        "Rewrite that line with numbers, arrays and plain functions, or give compiled=False to run it slowly as it is."
    )
