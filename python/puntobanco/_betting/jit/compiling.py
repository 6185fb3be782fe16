"""From a strategy's function to machine code, or to the reason why there is none."""

import inspect
import linecache
from collections.abc import Mapping
from itertools import count
from types import FunctionType
from typing import Any

from numba.core.compiler_lock import global_compiler_lock

from puntobanco._betting.layout import NO_RETURN, Layout
from puntobanco._support.errors import BadTypeError

from . import kinds
from .fields import memory_type, stake_type, table_type
from .findings import Doubt, Findings, Mistake, Obstacle
from .lanes import library_with_decide
from .llvm import types
from .machine_code import MachineCode, NotCompiled
from .pipeline import dispatcher_for

_LONGEST_CAUSE = 300  # characters

_serial_numbers = count()


def compile_strategy(
    function: FunctionType, layout: Layout, parameter_types: Mapping[str, type]
) -> MachineCode | NotCompiled:
    """Compiles it for parameters of these types, unless it does something that is not known to agree with Python.

    Raises:
        TypeError: If the function has a mistake, or Numba cannot compile it.
    """
    findings = Findings()
    with global_compiler_lock:
        try:
            result = _compile_for_one_lane(function, layout, parameter_types, findings)
        except Doubt as doubt:
            return NotCompiled(_warning(function, doubt))
        except Mistake as mistake:
            raise _refusal(function, mistake) from None
        except Exception as error:
            raise _refusal(function, findings.failure or Mistake(repr(error))) from None
        name = f"puntobanco_decide_{next(_serial_numbers)}"
        library = library_with_decide(result, layout, name)
        address = library.get_pointer_to_function(name)

    table = result.signature.args[0]
    advantages = table.fields["advantage"].kind.read if layout.advantage else ()
    return MachineCode(
        address=address,
        library=library,
        functions=tuple(dispatcher.py_func for dispatcher in findings.dispatchers.values()),
        reads=frozenset(table.read),
        advantages=frozenset(advantages),
        bases=tuple(findings.bases),
        draws_random_numbers=findings.draws_random_numbers,
    )


def _compile_for_one_lane(
    function: FunctionType, layout: Layout, parameter_types: Mapping[str, type], findings: Findings
) -> Any:
    """Numba's record of the compilation."""
    dispatcher = dispatcher_for(function, findings)
    findings.strategy = dispatcher.py_func
    argument_types = [table_type(layout), stake_type(layout), memory_type(layout)]
    for argument in list(inspect.signature(dispatcher.py_func, follow_wrapped=False).parameters.values())[3:]:
        if argument.name in parameter_types:
            findings.parameters[len(argument_types)] = argument.name
            argument_types.append(_numbas_type(parameter_types[argument.name]))
        else:
            argument_types.append(types.Omitted(argument.default))
    dispatcher.compile(tuple(argument_types))
    result = dispatcher.overloads[tuple(argument_types)]
    if result.signature.return_type != types.none:
        raise Mistake(NO_RETURN)
    if findings.doubt_if_numpy and findings.has_numpy_numbers:
        raise findings.doubt_if_numpy
    return result


def _numbas_type(parameter_type: type) -> Any:
    if issubclass(parameter_type, bool):
        return kinds.BOOL
    return kinds.INT if issubclass(parameter_type, int) else kinds.FLOAT


def _quoted_line(function: FunctionType, obstacle: Obstacle) -> str:
    """As a traceback gives it. Where the place is not known, that is the function's first line."""
    if obstacle.place is not None and obstacle.place.line > 0:
        file, line = obstacle.place.filename, obstacle.place.line
    else:
        file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    return f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}'


def _refusal(function: FunctionType, mistake: Mistake) -> BadTypeError:
    return BadTypeError(
        f"Numba cannot compile the strategy {function.__name__}: {mistake.what[:_LONGEST_CAUSE].rstrip('.')}.\n"
        f"{_quoted_line(function, mistake)}\nThat line is the cause",
        remedy="Rewrite it with numbers, arrays and plain functions, or give compiled=False to run it as plain Python.",
    )


def _warning(function: FunctionType, doubt: Doubt) -> str:
    return (
        f"the strategy {function.__name__} runs uncompiled, hundreds of times slower, since compiled code is not known "
        f"to agree with Python about {doubt.what}.\n{_quoted_line(function, doubt)}\n"
        "Rewrite that line with plain numbers and loops, or give compiled=False to accept this."
    )
