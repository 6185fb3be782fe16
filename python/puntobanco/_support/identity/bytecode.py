"""What a function's bytecode does, and which names outside the function it reads."""

import builtins
import dis
from collections import ChainMap
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from types import CodeType, FunctionType, ModuleType
from typing import NamedTuple

_LOADS_A_GLOBAL = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_LOADS_A_CELL = {"LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF"}
_LOADS_AN_ATTRIBUTE = {"LOAD_ATTR", "LOAD_METHOD"}


class Reference(NamedTuple):
    """A global or a variable of the closure, and the attributes that directly follow it, as in `np.random.rand`."""

    name: str
    attributes: tuple[str, ...]
    is_global: bool


class Referent(NamedTuple):
    """What a reference stands for. If it went through modules, `module` is the last, and has `value` under `name`."""

    value: object
    name: str
    module: ModuleType | None


def instructions(code: CodeType) -> tuple[dis.Instruction, ...]:
    """Its instructions, without the prefixes that only widen an argument."""
    try:
        return _instructions(code)
    except TypeError:  # Code that was made by hand may have a constant with no hash.
        return _instructions.__wrapped__(code)


@lru_cache(maxsize=256)  # since a search over a strategy's parameters reads the same code for every run
def _instructions(code: CodeType) -> tuple[dis.Instruction, ...]:
    return tuple(step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    """The code itself, and that of every function, class and comprehension that is defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def references(function: FunctionType) -> list[Reference]:
    """Everything that it reads from its globals, the built-ins and its closure, once each and in order."""
    code = function.__code__
    return list(dict.fromkeys(_references(code, set(code.co_freevars))))


def _references(code: CodeType, closure: set[str]) -> Iterator[Reference]:
    """`closure` has the names that, in this code, mean variables of the outermost function's closure."""
    steps = instructions(code)
    for place, step in enumerate(steps):
        is_global = step.opname in _LOADS_A_GLOBAL
        if is_global or (step.opname in _LOADS_A_CELL and step.argval in closure):
            following = (steps[later] for later in range(place + 1, len(steps)))
            attributes = takewhile(lambda later: later.opname in _LOADS_AN_ATTRIBUTE, following)
            yield Reference(step.argval, tuple(attribute.argval for attribute in attributes), is_global)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _references(constant, closure & set(constant.co_freevars))


def resolve(function: FunctionType, reference: Reference) -> Referent | None:
    """The value that the name has now, followed through as many attributes as are a module's. None if it has none."""
    scope = ChainMap(function.__globals__, builtins.__dict__) if reference.is_global else closure_of(function)
    if reference.name not in scope:
        return None
    found = Referent(scope[reference.name], reference.name, None)
    for attribute in reference.attributes:
        if not isinstance(found.value, ModuleType):
            break
        if not hasattr(found.value, attribute):
            return None
        found = Referent(getattr(found.value, attribute), attribute, found.value)
    return found


def closure_of(function: FunctionType) -> dict[str, object]:
    """The variables of its closure. One that has no value yet is left out."""
    variables = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            variables[name] = cell.cell_contents
        except ValueError:
            continue
    return variables
