"""The allow-list for operations on numbers.

A rule returns if Numba's own code agrees with Python, or once it has put in code that does.
Otherwise it raises `Doubt`.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from numba import extending

from . import arithmetic, overflow, shortcuts
from .kinds import BOOL, FLOAT, INT, is_number, is_whole, plain
from .llvm import round_down, round_half_to_even, round_towards_zero, round_up, square_root, types
from .operations import Operation, ir, kind_of, sources_of
from .origins import Origin, is_a_winner, may_be_a_bool, origin_of

Rule: TypeAlias = Callable[[Operation], None]

# These replacements are told first whether the code is in vectors.
_SHORTCUTS_FOR_INTS = (shortcuts.floor_divide_ints, shortcuts.remainder_of_ints, shortcuts.divmod_ints)


def as_it_is(operation: Operation) -> None:
    """The rule for what Numba does just as Python does."""


def require_pythons_own(operation: Operation, *operands: Any) -> None:
    """For an operation that gives something else on NumPy's numbers."""
    origin = max(origin_of(operation.state, operand) for operand in operands)
    if origin is Origin.PYTHON:
        return
    doubt = operation.doubt()
    doubt.what += " on NumPy scalars (convert them with int(), float() or bool())"
    if origin is Origin.NUMPY:
        raise doubt
    operation.state.findings.doubt_if_numpy = doubt


def _require_pythons_bools(operation: Operation) -> None:
    """For arithmetic, if all of its operands may be bools. NumPy's True + True is True."""
    if all(may_be_a_bool(operation.state, operand) for operand in operation.operands):
        require_pythons_own(operation, *operation.operands)


def _all_whole(operation: Operation) -> bool:
    return all(map(is_whole, operation.kinds))


def _shortcut(operation: Operation, function: Any, *operands: Any) -> Any:
    """Puts a call of one of the `shortcuts` before the statement, and returns the variable with its result."""
    return operation.call_first(function, operation.call_first(shortcuts.in_vectors), *operands)


def _as_int(operation: Operation, variable: Any) -> Any:
    """A variable that has the value of this bool or int, as an int."""
    if types.unliteral(kind_of(operation.state, variable)) == INT:
        return variable
    return operation.call_first(arithmetic.unchanged, variable, taking=INT)


def as_float(operation: Operation, variable: Any) -> Any:
    """A variable that has the value of this number, as a float."""
    kind = kind_of(operation.state, variable)
    if kind == FLOAT:
        return variable
    if kind == INT:
        return operation.call_first(shortcuts.to_float, variable)
    return operation.call_first(arithmetic.unchanged, variable, taking=FLOAT)


def _on_ints(replacement: Any, operation: Operation) -> None:
    """A bool counts as an int. With None for the replacement, Numba's own code for ints is used."""
    operation.allow_if(_all_whole(operation))
    _require_pythons_bools(operation)
    if replacement in _SHORTCUTS_FOR_INTS:
        operands = [_as_int(operation, operand) for operand in operation.operands]
        operation.give(_shortcut(operation, replacement, *operands))
    else:
        operation.replace(replacement or operation.function, taking=INT)


def _on_floats(replacement: Any, operation: Operation) -> None:
    """An int beside a float counts as a float."""
    operands = [as_float(operation, operand) for operand in operation.operands]
    operation.replace(replacement or operation.function, *operands)


def _arithmetic(for_ints: Any, for_floats: Any, operation: Operation) -> None:
    if _all_whole(operation):
        _on_ints(for_ints, operation)
        return
    _require_pythons_bools(operation)
    _on_floats(for_floats, operation)
    # Python may be working with ints here. Floats give the same only while they hold those exactly.
    if all(operand.name in operation.state.possible_ints for operand in operation.operands):
        for number in *operation.operands, operation.statement.target:
            if is_number(kind_of(operation.state, number)):
                operation.call_afterwards(arithmetic.check_exact, number, taking=FLOAT)


def _remainder(operation: Operation) -> None:
    """That of an int by a constant power of two is its lowest bits, however big it is."""
    divisor = operation.kinds[1].literal_value if isinstance(operation.kinds[1], types.IntegerLiteral) else 0
    if operation.kinds[0] == INT and divisor > 0 and divisor.bit_count() == 1:
        operation.replace(operator.and_, operation.operands[0], operation.constant(divisor - 1))
    else:
        _arithmetic(shortcuts.remainder_of_ints, arithmetic.remainder_of_floats, operation)


def _bitwise(operation: Operation) -> None:
    operation.allow_if(_all_whole(operation))


def _power(operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 2)
    base, exponent = operation.operands
    fixed_base = _fixed_value(operation.state, base)
    if operation.kinds[0] == types.literal(2) and _all_whole(operation):
        _on_ints(overflow.power_of_two, operation)
    elif fixed_base is not None and operation.kinds[1] == INT:
        bases = operation.state.findings.bases
        bases.append(fixed_base)
        tabulated = operation.call_first(shortcuts.tabulated_power, operation.constant(len(bases) - 1), exponent)
        power = shortcuts.power_of_int if _all_whole(operation) else shortcuts.power_of_float
        operation.give(_shortcut(operation, power, base, exponent, tabulated))
    else:
        _arithmetic(arithmetic.power_of_ints, arithmetic.power_of_floats, operation)


def _fixed_value(state: Any, variable: Any) -> int | float | str | None:
    """Its value if it is a constant int or float, or its name if it is such a parameter."""
    sources = sources_of(state, variable)
    if len(sources) != 1 or types.unliteral(kind_of(state, variable)) not in (INT, FLOAT):
        return None
    (source,) = sources
    if isinstance(source, ir.Const | ir.Global | ir.FreeVar) and type(source.value) in (int, float):
        return source.value  # type: ignore[no-any-return]
    if isinstance(source, ir.Arg) and state.func_id.func is state.findings.strategy:
        return state.findings.parameters.get(source.index)  # type: ignore[no-any-return]
    return None


def _comparison(operation: Operation) -> None:
    may_be_none = any(isinstance(kind, types.Optional) for kind in operation.kinds)
    if may_be_none and operation.function in (operator.eq, operator.ne):
        operation.replace(
            arithmetic.optional_equals if operation.function is operator.eq else arithmetic.optional_differs
        )
    elif not may_be_none and set(operation.plain_kinds) == {INT, FLOAT}:
        place_of_int = operation.plain_kinds.index(INT)
        kind = operation.kinds[place_of_int]
        is_a_small_constant = isinstance(kind, types.Literal) and float(kind.literal_value) == kind.literal_value
        if not is_a_small_constant:
            whole, real = operation.operands[place_of_int], operation.operands[1 - place_of_int]
            operation.call_first(arithmetic.check_comparable, whole, real)


def _identity(operation: Operation) -> None:
    """`is` means `==` between Python's bools, and between Winners."""
    if operation.plain_kinds == [BOOL, BOOL]:
        require_pythons_own(operation, *operation.operands)
    else:
        operation.allow_if(all(is_a_winner(operation.state, operand) for operand in operation.operands))
    operation.allow_if(not any(isinstance(kind, types.Optional) for kind in operation.kinds))
    operation.replace(operator.eq if operation.function is operator.is_ else operator.ne)


def _to_int(rounding: Any, operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 1)
    (number,) = operation.operands
    if _all_whole(operation):
        operation.give(_as_int(operation, number))
    else:
        operation.give(_shortcut(operation, shortcuts.truncate, operation.call_first(rounding, number, taking=FLOAT)))


def pythons_round(number: float, ndigits: int | None = None) -> float:
    """Stands for `round` while a function is typed, since Numba would take round(n, -1) for a float."""
    return round(number, ndigits)


@extending.type_callable(pythons_round)
def _type_of_round(_: Any) -> Any:
    def result(number: Any, ndigits: Any = None) -> Any:
        if not isinstance(plain(number), types.Number | types.Boolean):
            return None
        return FLOAT if isinstance(plain(number), types.Float) and ndigits is not None else INT

    return result


pythons_round.__name__ = "round"


def _round(operation: Operation) -> None:
    if len(operation.operands) == 1:
        _to_int(round_half_to_even, operation)
        return
    operation.allow_if(operation.kinds[1] == INT or isinstance(operation.kinds[1], types.IntegerLiteral))
    require_pythons_own(operation, operation.operands[0])
    if _all_whole(operation):
        operation.replace(arithmetic.round_int, taking=INT)
    else:
        operation.replace(arithmetic.round_float)


def _extreme(choose: Any, operation: Operation) -> None:
    """`min` or `max` of several numbers."""
    chosen, *others = operation.operands
    operation.allow_if(bool(others))
    if _all_whole(operation) and BOOL not in operation.plain_kinds:
        return
    if operation.result_kind == FLOAT:
        chosen, *others = (as_float(operation, operand) for operand in operation.operands)
    for other in others:
        chosen = operation.call_first(choose, chosen, other, taking=operation.result_kind)
    operation.give(chosen)


def _math(replacement: Any, operation: Operation) -> None:
    """A function of one float. Unless it is replaced, Python and Numba call the same C library for it."""
    operation.allow_if(len(operation.operands) == 1)
    number = as_float(operation, operation.operands[0])
    operation.replace(replacement or operation.function, number)
    operation.call_afterwards(arithmetic.check_math, operation.statement.target, number)


def _only_ints(operation: Operation) -> None:
    operation.allow_if(set(operation.plain_kinds) <= {INT})


COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_C_FUNCTIONS = (
    *(math.exp, math.expm1, math.log, math.log2, math.log10, math.log1p, math.erf, math.erfc),
    *(math.sin, math.cos, math.tan, math.asin, math.acos, math.atan, math.sinh, math.cosh, math.tanh),
)

RULES: dict[object, Rule] = {
    operator.add: partial(_arithmetic, overflow.add, None),
    operator.sub: partial(_arithmetic, overflow.subtract, None),
    operator.mul: partial(_arithmetic, overflow.multiply, None),
    operator.truediv: partial(_arithmetic, arithmetic.divide_ints, None),
    operator.floordiv: partial(_arithmetic, shortcuts.floor_divide_ints, arithmetic.floor_divide_floats),
    operator.mod: _remainder,
    divmod: partial(_arithmetic, shortcuts.divmod_ints, arithmetic.divmod_floats),
    operator.neg: partial(_arithmetic, arithmetic.negate, None),
    operator.pos: partial(_arithmetic, None, None),
    abs: partial(_arithmetic, arithmetic.absolute, None),
    operator.pow: _power,
    pow: _power,
    operator.lshift: partial(_on_ints, arithmetic.shift_left),
    operator.rshift: partial(_on_ints, arithmetic.shift_right),
    **dict.fromkeys((operator.and_, operator.or_, operator.xor, operator.invert), _bitwise),
    **dict.fromkeys(COMPARISONS, _comparison),
    **dict.fromkeys((operator.is_, operator.is_not), _identity),
    **dict.fromkeys((bool, operator.not_, operator.truth), as_it_is),
    float: partial(_on_floats, arithmetic.unchanged),
    **dict.fromkeys((int, math.trunc), partial(_to_int, round_towards_zero)),
    math.floor: partial(_to_int, round_down),
    math.ceil: partial(_to_int, round_up),
    pythons_round: _round,
    min: partial(_extreme, arithmetic.lesser),
    max: partial(_extreme, arithmetic.greater),
    **dict.fromkeys(_C_FUNCTIONS, partial(_math, None)),
    math.sqrt: partial(_math, square_root),
    math.pow: partial(_on_floats, arithmetic.power_of_floats),
    **dict.fromkeys((math.fabs, math.isnan, math.isinf, math.isfinite), partial(_on_floats, None)),
    **dict.fromkeys((range, math.gcd), _only_ints),
}
