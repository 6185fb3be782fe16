"""A strategy's parameters: those keyword-only arguments of its function that are numbers."""

import numbers
from collections.abc import Mapping
from types import FunctionType
from typing import TypeAlias

import numpy as np

from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, BadTypeError, BadValueError, Message

Parameter: TypeAlias = bool | int | float

_HOW_TO_DECLARE = "Declare a parameter as a keyword-only number, as in def chase(table, stake, memory, *, run=3)."


def parameter_names(function: FunctionType) -> list[str]:
    """The keyword-only arguments that have a number for a default, or no default, in their order."""
    code = function.__code__
    keyword_only = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    defaults = function.__kwdefaults__ or {}
    return [name for name in keyword_only if name not in defaults or _is_number(defaults[name])]


def checked_parameters(function: FunctionType, given: Mapping[str, object]) -> dict[str, Parameter]:
    """The given values as Python's own numbers, in the order of the function's parameters."""
    names = parameter_names(function)
    for name in given:
        if name not in names:
            raise BadTypeError(
                f"{function.__name__} has no parameter {name!r}",
                argument=name,
                remedy=f"It has {', '.join(names)}." if names else _HOW_TO_DECLARE,
            )
    return {name: _plain_number(name, given[name]) for name in names if name in given}


def with_defaults(function: FunctionType, given: Mapping[str, Parameter]) -> dict[str, Parameter]:
    """The value of every parameter. An int in place of a float becomes a float, to keep the machine code."""
    defaults = function.__kwdefaults__ or {}
    values: dict[str, Parameter] = {}
    for name in parameter_names(function):
        if name not in given and name not in defaults:
            raise BadTypeError(
                f"the parameter {name!r} of {function.__name__} has no value",
                argument=name,
                remedy=Message(f"Give it a default, or call {function.__name__}(", Argument(name, 1), ")."),
            )
        value = given[name] if name in given else _plain_number(name, defaults[name])
        values[name] = float(value) if isinstance(defaults.get(name), float | np.floating) else value
    return values


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)


def _plain_number(name: str, value: object) -> Parameter:
    if not _is_number(value):
        raise BadTypeError(f"{name} must be an int, a float or a bool, not {shown(value)}", argument=name)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, numbers.Integral):
        return float(value)  # type: ignore[arg-type]
    if not -(2**63) <= int(value) < 2**63:
        raise BadValueError(f"{name} must fit in 64 bits, not {shown(value)}", argument=name, remedy="Give a float.")
    # A Winner stays one, since the function may ask whether it `is` the last winner.
    return value if isinstance(value, int) else int(value)
