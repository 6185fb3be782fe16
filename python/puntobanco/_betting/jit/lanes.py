"""The C function `decide`, which calls a compiled strategy for each of the engine's lanes.

    int64 decide(const double* due, const int32* table, const int32* counts, int64* seat, uint8* arrays,
                 const int64* results, const int64* parameters, const Poll* poll, int64 lanes);

`due`, `table`, `counts` and `seat` are rows with an entry for each lane, as the core lays them out. A lane's entries
are copied to local records, the strategy is inlined to work on those, and they are copied back. LLVM then keeps the
records in registers. It returns the OR of the lanes' signals.

Straight code is run in every lane, due or not, so that LLVM can turn its branches into selects and vectorise the loop.
Other code is run for the lanes that are due, one at a time. Code is straight if it has no loop, and calls nothing but
simple arithmetic.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import callconv

from puntobanco import _core
from puntobanco._betting.layout import Layout

from . import shared_record, words
from .faults import CAUSE_SHIFT, FAULT, INT_OVERFLOW, LEAVE
from .fields import Fields, address_of
from .kinds import FLOAT
from .llvm import BIT, BYTE, DOUBLE, INT32, INT64, POINTER, cgutils, types
from .shortcuts import small_float_to_int
from .vectorising import VectorisingLibrary, is_straight, loop_metadata

_ROW_LENGTH = 64
_LANES_IN_A_GROUP = 8  # the engine passes a whole number of groups
_CARDS_IN_A_DECK = 52
_TO_RETRY = 4  # a signal that the engine has no part in

_ARGUMENTS = {
    "due": DOUBLE.as_pointer(),
    "table": INT32.as_pointer(),
    "counts": INT32.as_pointer(),
    "seat": INT64.as_pointer(),
    "arrays": POINTER,
    "results": INT64.as_pointer(),
    "parameters": INT64.as_pointer(),
    "poll": shared_record.POLL.as_pointer(),
    "lanes": INT64,
}
_FIRST_STAKE_ROW = _core.SEAT_ROWS["stakes"]


def library_with_decide(result: Any, layout: Layout, name: str) -> Any:
    """Numba's finished library of machine code, in which `decide` has this name.

    `result` is Numba's record of compiling the strategy for one lane.
    """
    context = result.target_context
    module = context.create_module(name)
    decide = ir.Function(module, ir.FunctionType(INT64, _ARGUMENTS.values()), name)
    for argument in decide.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
    writer = _Writer(result, layout, decide)
    # A change to an array in memory could not be taken back for a lane that is not due.
    if not words.arrays_in(layout) and is_straight(result.library.get_function(result.fndesc.llvm_func_name)):
        writer.write_for_every_lane()
        library = VectorisingLibrary(context.codegen(), name)  # type: ignore[no-untyped-call]
    else:
        writer.write_for_the_due_lanes()
        library = context.codegen().create_library(name)
    library.add_linking_library(result.library)  # type: ignore[no-untyped-call]
    library.add_ir_module(module)  # type: ignore[no-untyped-call]
    library.finalize()  # type: ignore[no-untyped-call]
    return library


class _Writer:
    """Writes the body of `decide`. Its methods take and give LLVM's values."""

    def __init__(self, result: Any, layout: Layout, decide: Any) -> None:
        self._result = result
        self._layout = layout
        self._context = result.target_context
        self._builder = ir.IRBuilder(decide.append_basic_block("entry"))
        self._given = dict(zip(_ARGUMENTS, decide.args, strict=True))
        self._table, self._stake, self._memory = result.signature.args[:3]
        self._first_advantage_row = _FIRST_STAKE_ROW + len(self._layout.bets)
        self._first_memory_row = self._first_advantage_row + len(self._layout.bets)
        self._signal_row = self._in_seat(_core.SEAT_ROWS["signal"], INT64(0), INT64)

    # The two loops

    def write_for_every_lane(self) -> None:
        """The lanes that give up in vectors, for whatever cause, are then decided again one at a time."""
        builder = self._builder
        shared = self._new_shared_record(in_vectors=True)
        # This changes nothing, but tells LLVM that no lanes are left over after the last vector.
        lanes = builder.and_(self._given["lanes"], INT64(-_LANES_IN_A_GROUP))
        with cgutils.for_range(builder, lanes) as loop:
            due = builder.load(builder.gep(self._given["due"], [loop.index], inbounds=True))
            is_due = builder.fcmp_ordered(">", due, DOUBLE(0))
            self._decide_one(loop.index, is_due, shared, lambda status: INT64(_TO_RETRY))
            last_block = builder.block
        last_block.terminator.set_metadata("llvm.loop", loop_metadata(builder.module))

        signals = self._all_signals()
        with builder.if_then(cgutils.is_null(builder, builder.and_(signals, INT64(_TO_RETRY))), likely=True):
            builder.ret(signals)
        self._write_one_at_a_time(self._lanes_with(self._signal_row, INT64(_TO_RETRY)))

    def write_for_the_due_lanes(self) -> None:
        self._write_one_at_a_time(self._lanes_with(self._given["due"], DOUBLE(1)))

    def _write_one_at_a_time(self, lanes: Any) -> None:
        """It walks the bits of this mask, since a branch on each lane would often be mispredicted."""
        builder = self._builder
        shared = self._new_shared_record(in_vectors=False)
        waiting = cgutils.alloca_once_value(builder, lanes)
        test, body, end = (builder.append_basic_block(name) for name in ("test", "body", "end"))
        builder.branch(test)

        builder.position_at_end(test)
        mask = builder.load(waiting)
        builder.cbranch(cgutils.is_null(builder, mask), end, body)

        builder.position_at_end(body)
        builder.store(builder.and_(mask, builder.sub(mask, INT64(1))), waiting)  # without its lowest bit
        self._decide_one(builder.cttz(mask, BIT(1)), BIT(1), shared, self._signal_of_fault)
        builder.branch(test)

        builder.position_at_end(end)
        builder.ret(self._all_signals())

    @contextmanager
    def _each_group(self, row: Any) -> Iterator[tuple[Any, Any]]:
        """Writes a loop over a row. Its body is given a group's first lane, and a vector of the group's entries."""
        builder = self._builder
        vector = ir.VectorType(row.type.pointee, _LANES_IN_A_GROUP)
        with cgutils.for_range(builder, builder.udiv(self._given["lanes"], INT64(_LANES_IN_A_GROUP))) as loop:
            first = builder.mul(loop.index, INT64(_LANES_IN_A_GROUP))
            place = builder.bitcast(builder.gep(row, [first], inbounds=True), vector.as_pointer())
            yield first, builder.load(place, align=words.WORD)

    def _lanes_with(self, row: Any, value: Any) -> Any:
        """A mask with a bit for each lane that has this value in the row."""
        builder = self._builder
        mask = cgutils.alloca_once(builder, INT64)
        compare = builder.fcmp_ordered if value.type == DOUBLE else builder.icmp_signed
        with self._each_group(row) as (first, entries):
            matches = builder.bitcast(compare("==", entries, ir.Constant(entries.type, value)), BYTE)
            builder.store(builder.or_(builder.load(mask), builder.shl(builder.zext(matches, INT64), first)), mask)
        return builder.load(mask)

    def _all_signals(self) -> Any:
        """Their OR. Gathering it in the loop over lanes would often keep that loop from being vectorised."""
        builder = self._builder
        gathered = cgutils.alloca_once(builder, ir.VectorType(INT64, _LANES_IN_A_GROUP))
        with self._each_group(self._signal_row) as (_, entries):
            builder.store(builder.or_(builder.load(gathered), entries), gathered)
        parts = [builder.extract_element(builder.load(gathered), INT32(lane)) for lane in range(_LANES_IN_A_GROUP)]
        return reduce(builder.or_, parts)

    def _new_shared_record(self, in_vectors: bool) -> Any:
        builder = self._builder
        parameters = sum(not isinstance(kind, types.Omitted) for kind in self._result.signature.args[3:])
        powers = builder.bitcast(builder.gep(self._given["parameters"], [INT64(parameters)]), DOUBLE.as_pointer())
        return shared_record.new_record(builder, poll=self._given["poll"], in_vectors=BIT(in_vectors), powers=powers)

    # One lane

    def _decide_one(self, lane: Any, is_due: Any, shared: Any, signal_of_failure: Callable[[Any], Any]) -> None:
        builder = self._builder
        table, stake, memory = (self._new_record(kind) for kind in (self._table, self._stake, self._memory))
        self._fill_table(table, lane)
        self._fill_memory(memory, lane)
        status = self._call(shared, table, stake, memory)
        has_returned = builder.or_(
            builder.icmp_signed("==", status, callconv.RETCODE_OK),
            builder.icmp_signed("==", status, callconv.RETCODE_NONE),
        )

        for number, name in enumerate(self._layout.bets):
            asked = builder.load(address_of(builder, self._stake, stake, name, DOUBLE))
            builder.store(asked, self._in_seat(_FIRST_STAKE_ROW + number, lane, DOUBLE))
        # LLVM would turn a select on the status alone back into a branch, and so make the stores conditional.
        is_decided = builder.and_(is_due, has_returned)
        has_failed = builder.xor(is_due, is_decided)
        self._keep_memory(memory, lane, is_decided)
        signal = builder.or_(
            builder.select(is_decided, self._signal_to_leave(stake), INT64(0)),
            builder.select(has_failed, signal_of_failure(status), INT64(0)),
        )
        builder.store(signal, builder.gep(self._signal_row, [lane], inbounds=True))

    def _new_record(self, kind: Fields) -> Any:
        """One that is zeroed at this point in the code."""
        words_of_record = ir.ArrayType(INT64, max(kind.words, 1))
        record = cgutils.alloca_once(self._builder, words_of_record)
        self._builder.store(words_of_record(None), record)
        return self._builder.bitcast(record, POINTER)

    def _call(self, shared: Any, *records: Any) -> Any:
        """Calls the strategy by Numba's convention, and returns its status."""
        builder, context = self._builder, self._context
        kinds = self._result.signature.args
        callee = context.declare_function(builder.module, self._result.fndesc)
        arguments = context.get_arg_packer(kinds).as_arguments(builder, [*records, *self._other_arguments(kinds[3:])])
        place_for_result = cgutils.alloca_once(builder, callee.args[0].type.pointee)
        place_for_exception = builder.bitcast(shared, callee.args[1].type)
        has_overflowed = shared_record.field_of(builder, shared, "has_overflowed")
        builder.store(BIT(0), has_overflowed)
        status = builder.call(callee, [place_for_result, place_for_exception, *arguments])
        return builder.select(builder.load(has_overflowed), INT32(INT_OVERFLOW), status)

    def _other_arguments(self, kinds: Sequence[Any]) -> list[Any]:
        """The parameters, and placeholders for the arguments that keep their defaults."""
        builder = self._builder
        values = []
        number = 0
        for kind in kinds:
            if isinstance(kind, types.Omitted):
                values.append(self._context.get_constant_null(kind))
                continue
            word = builder.load(builder.gep(self._given["parameters"], [INT64(number)], inbounds=True))
            if kind == FLOAT:
                values.append(builder.bitcast(word, DOUBLE))
            else:
                values.append(builder.trunc(word, self._context.get_value_type(kind)))
            number += 1
        return values

    def _signal_to_leave(self, stake: Any) -> Any:
        if "leave" in self._layout.bets:
            return INT64(0)
        has_left = self._builder.load(address_of(self._builder, self._stake, stake, "leave", INT64))
        return self._builder.mul(has_left, INT64(LEAVE))

    def _signal_of_fault(self, status: Any) -> Any:
        builder = self._builder
        cause = builder.zext(builder.trunc(status, BYTE), INT64)
        return builder.or_(builder.shl(cause, INT64(CAUSE_SHIFT)), INT64(FAULT))

    # The rows

    def _entry(self, rows: Any, row: int, lane: Any) -> Any:
        return self._builder.gep(
            self._builder.gep(rows, [INT64(row * _ROW_LENGTH)], inbounds=True), [lane], inbounds=True
        )

    def _in_seat(self, row: int, lane: Any, holding: Any) -> Any:
        return self._builder.bitcast(self._entry(self._given["seat"], row, lane), holding.as_pointer())

    def _from_table(self, name: str, lane: Any, rows_on: int = 0) -> Any:
        entry = self._entry(self._given["table"], _core.TABLE_ROWS[name] + rows_on, lane)
        return self._builder.sext(self._builder.load(entry), INT64)

    def _set(self, owner: Fields, record: Any, name: str, value: Any) -> None:
        self._builder.store(value, address_of(self._builder, owner, record, name, value.type))

    def _fill_table(self, record: Any, lane: Any) -> None:
        """Only the fields that the strategy reads."""
        table = self._table
        for name in sorted(table.read | {"coup"}):
            kind = table.fields[name].kind
            if isinstance(kind, Fields):
                group = address_of(self._builder, table, record, name, BYTE)
                for member in sorted(kind.read):
                    self._set(kind, group, member, self._member_of_group(name, member, lane))
            else:
                self._set(table, record, name, self._field_of_table(name, lane))

    def _field_of_table(self, name: str, lane: Any) -> Any:
        builder = self._builder
        if name in ("bankroll", "won", "played"):
            value = builder.load(self._in_seat(_core.SEAT_ROWS[name], lane, DOUBLE))
            return small_float_to_int(builder, value) if name == "played" else value
        if name == "results":
            return builder.gep(self._given["results"], [builder.mul(lane, INT64(_core.RESULTS_STRIDE))], inbounds=True)
        if name in ("unseen", "next"):
            (length,) = self._table.fields[name].shape
            copy = cgutils.alloca_once(builder, ir.ArrayType(INT64, length))
            for place in range(length):
                builder.store(self._from_table(name, lane, place), cgutils.gep_inbounds(builder, copy, 0, place))
            return builder.bitcast(copy, INT64.as_pointer())
        return self._from_table("recent" if name == "ends_with" else name, lane)

    def _member_of_group(self, group: str, name: str, lane: Any) -> Any:
        builder = self._builder
        if group == "previous":
            return self._from_table(name, lane)
        if group == "advantage":
            return builder.load(self._in_seat(self._first_advantage_row + self._layout.bets.index(name), lane, DOUBLE))
        running = builder.load(self._entry(self._given["counts"], list(self._layout.counts).index(name), lane))
        if group == "running_count":
            return builder.sext(running, INT64)
        scaled = builder.fmul(builder.sitofp(running, DOUBLE), DOUBLE(_CARDS_IN_A_DECK))
        return builder.fdiv(scaled, builder.sitofp(self._from_table("cards", lane), DOUBLE))

    def _memory_places(self, lane: Any) -> dict[str, Any]:
        """Where the seat keeps each plain number of this lane's memory."""
        places = {}
        for number, name in enumerate(words.scalars_in(self._layout)):
            holding = DOUBLE if self._memory.fields[name].kind == FLOAT else INT64
            places[name] = self._in_seat(self._first_memory_row + number, lane, holding)
        return places

    def _fill_memory(self, record: Any, lane: Any) -> None:
        builder = self._builder
        for name, place in self._memory_places(lane).items():
            self._set(self._memory, record, name, builder.load(place))
        sizes = {name: words.padded_size(array) for name, array in words.arrays_in(self._layout).items()}
        offset = builder.mul(lane, INT64(sum(sizes.values())))
        for name, size in sizes.items():
            self._set(self._memory, record, name, builder.gep(self._given["arrays"], [offset], inbounds=True))
            offset = builder.add(offset, INT64(size))

    def _keep_memory(self, record: Any, lane: Any, is_changed: Any) -> None:
        """It stores to every lane, since a store under a condition is several times slower in vectors."""
        builder = self._builder
        for name, place in self._memory_places(lane).items():
            value = builder.load(address_of(builder, self._memory, record, name, place.type.pointee))
            if value.type == DOUBLE:
                value = builder.fadd(value, DOUBLE(0))  # -0.0 becomes 0.0, since the engine compares memories by bits
            builder.store(builder.select(is_changed, value, builder.load(place)), place)
