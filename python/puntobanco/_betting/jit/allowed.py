"""The pass that holds a typed function to the allow-list, and puts in the replacements and checks."""

import operator
import random
from typing import Any

import numpy as np
from numba.core import ir_utils

from . import container_rules, kinds, number_rules, small_ints, watchdog
from .fields import Fields
from .findings import Doubt
from .llvm import types
from .operations import Operation, calls_a_helper, ir, is_expression, kind_of, operation_of, statements_of
from .origins import Origin, own_origin, possible_ints

# These move values or control about, and work nothing out.
_PLAIN_STATEMENTS = (ir.Jump, ir.Branch, ir.Return, ir.Del, ir.StaticRaise, ir.DynamicRaise, ir.Raise)
_PLAIN_EXPRESSIONS = (
    *("phi", "cast", "null", "undef", "build_tuple", "build_list", "build_set", "build_map", "static_getitem"),
    *("iternext", "pair_first", "pair_second", "exhaust_iter"),
)
_PLAIN_ATTRIBUTES = ("size", "shape", "ndim", "dtype", "T")


def hold_to_the_allow_list(state: Any) -> None:
    """Raises `Doubt` at the first thing that is not known to agree with Python."""
    for statement in statements_of(state):
        if isinstance(statement, ir.Assign) and own_origin(state, statement.value) is Origin.NUMPY:
            state.findings.has_numpy_numbers = True
    state.possible_ints = possible_ints(state)
    small_types = small_ints.small_types(state)
    # The rules look up where values come from, so the blocks are changed only once all the rules have run.
    bodies = {label: _checked_body(state, block, small_types) for label, block in state.func_ir.blocks.items()}
    for label, body in bodies.items():
        state.func_ir.blocks[label].body = body
    state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)  # type: ignore[no-untyped-call]


def _checked_body(state: Any, block: Any, small_types: dict[str, Any]) -> list[Any]:
    body = []
    to_keep_apart = _arrays_awaiting_a_change(state, block)
    for statement in block.body:
        if isinstance(statement, ir.Assign):
            _check_type(kind_of(state, statement.target), statement.loc)
        operation = operation_of(state, statement)
        small_ints.check_use(state, statement, operation, small_types)
        if operation:
            _apply_rule(operation)
            if isinstance(statement, ir.Assign) and statement.target.name in to_keep_apart:
                operation.work_out_first()
            body += [*operation.before, statement, *operation.after]
        elif isinstance(statement, ir.SetAttr):
            body += _checked_assignment(state, statement)
        else:
            _check_plain(state, statement)
            body.append(statement)
    return body


def _arrays_awaiting_a_change(state: Any, block: Any) -> set[str]:
    """The names of the arrays that are worked out, and not yet used when some other array may be changed.

    Numba makes one loop of an expression of arrays, and runs it at the end. In `(h + 1) * helper(h)` it would read `h`
    only after the helper had changed it.
    """
    unused: set[str] = set()
    awaiting: set[str] = set()
    for statement in block.body:
        unused -= {variable.name for variable in statement.list_vars()}
        operation = operation_of(state, statement)
        if operation is None:
            continue
        changes_an_array = operation.is_in_place or operation.function in (operator.setitem, "fill", "sort")
        if changes_an_array or calls_a_helper(operation):
            awaiting |= unused
        if isinstance(statement, ir.Assign) and kinds.is_array(operation.result_kind):
            unused.add(statement.target.name)
    return awaiting


def _checked_assignment(state: Any, statement: Any) -> list[Any]:
    """The statements that set a stake or a number in memory."""
    operation = Operation(state, statement, setattr, [statement.target, statement.value])
    owner, given = operation.kinds
    operation.allow_if(isinstance(owner, Fields) and kinds.is_number(given))
    if owner.fields[statement.attr].kind == kinds.FLOAT and given == kinds.INT:
        statement.value = number_rules.as_float(operation, statement.value)
    return [*operation.before, statement]


def _check_type(kind: Any, place: Any) -> None:
    """NumPy and Numba have different rules for mixing smaller types of number."""
    for leaf in kinds.leaves(kind):
        if isinstance(leaf, types.Number) and leaf not in kinds.NUMBERS:
            raise Doubt(f"a number of the type {leaf}, rather than int64 or float64", place)


def _check_plain(state: Any, statement: Any) -> None:
    if isinstance(statement, _PLAIN_STATEMENTS):
        return
    if not isinstance(statement, ir.Assign):
        raise Doubt("print" if isinstance(statement, ir.Print) else "this sort of statement", statement.loc)
    value = statement.value
    if isinstance(value, ir.Const | ir.Global | ir.FreeVar | ir.Arg | ir.Var) or is_expression(
        value, *_PLAIN_EXPRESSIONS
    ):
        return
    if is_expression(value, "getiter") and not isinstance(kind_of(state, value.value), types.Set):
        return
    if not is_expression(value, "getattr"):
        raise Doubt("this sort of expression", statement.loc)
    is_a_method = isinstance(kind_of(state, statement.target), types.BoundFunction)  # the call will be checked
    has_plain_fields = isinstance(kind_of(state, value.value), Fields | types.Module | types.BaseNamedTuple)
    if not (is_a_method or has_plain_fields or value.attr in _PLAIN_ATTRIBUTES):
        raise Doubt(f"the attribute {value.attr}", statement.loc)


def _apply_rule(operation: Operation) -> None:
    if calls_a_helper(operation):
        _check_helper(operation)
        return
    if isinstance(operation.function, types.ExceptionClass):
        return
    if _draws_random_numbers(operation.function):
        operation.state.findings.draws_random_numbers = True
        return
    if operation.function is number_rules.pythons_round and set(operation.keywords) == {"ndigits"}:
        operation.operands.append(operation.keywords.pop("ndigits"))
    operation.allow_if(not operation.keywords or operation.function in container_rules.TAKING_KEYWORDS)

    is_on_numbers = all(map(kinds.is_number, operation.kinds)) and operation.function in number_rules.RULES
    rule = (number_rules.RULES if is_on_numbers else container_rules.RULES).get(operation.function)
    if rule is None:
        raise operation.doubt()
    expression = getattr(operation.statement, "value", None)
    rule(operation)
    keeps_numbas_code = getattr(operation.statement, "value", None) is expression
    if keeps_numbas_code:
        _check_conversions(operation)


def _check_helper(operation: Operation) -> None:
    """Numba compiles a function that is defined inside another with none of these passes, unless it can inline it."""
    if isinstance(operation.function, types.RecursiveCall):
        operation.call_first(watchdog.descend)
        operation.call_afterwards(watchdog.ascend)
    elif operation.function.dispatcher not in operation.state.findings.dispatchers.values():
        raise Doubt("a function that is defined inside another", operation.statement.loc)


def _draws_random_numbers(function: object) -> bool:
    generator = getattr(function, "__self__", None)
    is_a_method_of_a_generator = isinstance(generator, random.Random | np.random.RandomState)
    return is_a_method_of_a_generator and getattr(function, "__name__", None) != "seed"


def _check_conversions(operation: Operation) -> None:
    """Numba would cut a float down to an int if a function took nothing else, as in `2.5 in [1, 2]`."""
    if operation.signature is None or operation.function in (bool, operator.not_):
        return
    given = operation.kinds[1:] if isinstance(operation.function, str) else operation.kinds
    for kind, taken in zip(given, operation.signature.args, strict=False):
        operation.allow_if(not kinds.narrows(kind, taken))
