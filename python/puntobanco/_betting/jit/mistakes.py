"""What is surely a mistake in a strategy. Each is refused, with its line and the way out."""

import operator
from typing import Any

from numba.core import analysis

from puntobanco._betting.layout import FLOAT_IN_INTS, TEXT_FOR_A_WINNER, fixed_array, float_in_int, lacks

from . import kinds
from .fields import Fields
from .findings import Mistake
from .operations import Operation, ir, is_expression, kind_of, operation_of, sources_of, statements_of
from .origins import is_a_winner


def refuse_unset_variables(state: Any) -> None:
    """Numba would read such a variable as 0, or as whatever was there."""
    blocks = state.func_ir.blocks
    uses = analysis.compute_use_defs(blocks)  # type: ignore[no-untyped-call]
    for name in sorted(set().union(*uses.usemap.values())):
        if name.startswith("$"):  # one of Numba's own
            continue
        # Follow every path from the start, for as long as it has not given the variable a value.
        waiting = [min(blocks)]
        seen = set()
        while waiting:
            label = waiting.pop()
            seen.add(label)
            if name in uses.usemap[label]:
                users_name = name.partition(".")[0]
                raise Mistake(
                    f"{users_name} may have no value: give it one at the top of the function",
                    _first_use(blocks[label], name),
                )
            if name not in uses.defmap[label]:
                waiting += set(blocks[label].terminator.get_targets()) - seen


def _first_use(block: Any, name: str) -> Any:
    for statement in block.body:
        if any(variable.name == name for variable in statement.list_vars()):
            return statement.loc
    return block.loc


def refuse_mistakes(state: Any) -> None:
    """The function may have been typed only in part."""
    for statement in statements_of(state):
        operation = operation_of(state, statement)
        if operation:
            mistake = _mistake_in_operation(operation)
        elif isinstance(statement, ir.SetAttr):
            mistake = _mistake_in_assignment(state, statement)
        elif isinstance(statement, ir.Assign) and is_expression(statement.value, "getattr"):
            mistake = _missing_field(kind_of(state, statement.value.value), statement.value.attr)
        else:
            mistake = None
        if mistake:
            raise Mistake(mistake, statement.loc)


def _missing_field(owner: Any, name: str) -> str | None:
    if not isinstance(owner, Fields) or name in owner.fields:
        return None
    return lacks(owner.owner, name, [other for other, field in owner.fields.items() if field.kind is not None])


def _mistake_in_assignment(state: Any, statement: Any) -> str | None:
    owner = kind_of(state, statement.target)
    if not isinstance(owner, Fields):
        return None
    if statement.attr not in owner.fields:
        return _missing_field(owner, statement.attr)
    attribute = f"{owner.owner}.{statement.attr}"
    kept = owner.fields[statement.attr].kind
    if owner.owner.startswith("table") or kept is None:
        return f"{attribute} cannot be changed"
    if kinds.is_array(kept):
        return fixed_array(attribute)
    if kept == kinds.INT and kinds.plain(kind_of(state, statement.value)) == kinds.FLOAT:
        return float_in_int(attribute)
    return None


def _mistake_in_operation(operation: Operation) -> str | None:
    function = operation.function
    operands = operation.plain_kinds
    if function is operator.invert and operands == [kinds.BOOL]:
        return "~ on True or False does not negate it in Python: write `not`"
    if function in (operator.eq, operator.ne, operator.contains) and _are_text_and_numbers(operands):
        return TEXT_FOR_A_WINNER
    if function in (operator.is_, operator.is_not) and _is_of_a_plain_int(operation):
        return "compare winners and ranks with == or !=, not with `is`"
    if (function is operator.setitem or operation.is_in_place) and kinds.is_array(operands[0]):
        array = operands[0]
        if not array.mutable:
            return "this array is read-only: only those in memory, or made by the function, can be changed"
        gives_floats = kinds.FLOAT in kinds.leaves(operands[-1]) or function is operator.truediv
        if array.dtype == kinds.INT and gives_floats:
            return FLOAT_IN_INTS
    return None


def _are_text_and_numbers(operands: list[Any]) -> bool:
    leaves = [kinds.leaves(operand) for operand in operands if kinds.leaves(operand)]
    has_text = any(all(map(kinds.is_text, each)) for each in leaves)
    has_numbers = any(all(map(kinds.is_number, each)) for each in leaves)
    return has_text and has_numbers


def _is_of_a_plain_int(operation: Operation) -> bool:
    """Whether `is` compares a `Winner` with an int that was worked out here, such as an entry of an array."""
    state = operation.state
    others = [operand for operand in operation.operands if not is_a_winner(state, operand)]
    if len(others) != 1 or operation.plain_kinds != [kinds.INT, kinds.INT]:
        return False
    for source in sources_of(state, others[0]):
        is_read = is_expression(source, "getitem", "static_getitem")
        if is_read and kinds.is_array(kind_of(state, source.value)):
            return True
        if is_expression(source, "getattr", "binop") and not is_a_winner(state, source):
            return True
    return False
