"""Which code is a library's rather than a user's, and which of it gives the same answer on every call."""

import importlib
import inspect
import os
import sys
from types import FunctionType
from typing import Any

import numpy as np

_PACKAGES = {"numba", "numpy", "puntobanco", "scipy"}

# What these return depends only on their arguments, apart from the exceptions below. Logging only writes.
_REPEATABLE_MODULES = {
    *("abc", "array", "bisect", "builtins", "cmath", "collections", "collections_abc", "contextlib", "copy", "copyreg"),
    *("dataclasses", "decimal", "enum", "fractions", "functools", "hashlib", "heapq", "itertools", "json", "logging"),
    *("math", "numbers", "numpy", "operator", "puntobanco", "re", "reprlib", "scipy", "statistics", "string"),
    *("struct", "textwrap", "types", "typing", "warnings"),
}
_UNREPEATABLE_MODULES = ("numpy.random", "numpy.ctypeslib", "scipy.io", "scipy.datasets", "puntobanco._records")
_UNREPEATABLE_NAMES = {
    "builtins": {"__import__", "breakpoint", "compile", "eval", "exec", "globals", "hash", "id", "input", "open"},
    "decimal": {"getcontext", "localcontext", "setcontext"},
    "numpy": {"DataSource", "datetime64", "fromfile", "fromregex", "genfromtxt", "load", "loadtxt", "memmap"},
}
_PARAMETERS_OF_CHANCE = {"seed", "rng", "random_state"}


def is_library(module: object) -> bool:
    """Whether the module of this name belongs to Python, to this package, or to the numerical libraries under it."""
    package = str(module).partition(".")[0]
    if package in _PACKAGES:
        return True
    if package not in sys.stdlib_module_names or package == "__main__":
        return False
    # A user's own file may have the name of a standard module, such as statistics.py.
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return not file.endswith(".py") or file.startswith(os.path.dirname(inspect.__file__))


def home_of(function: FunctionType) -> str:
    """The module that defines it. Its `__module__` will not do, since `functools.wraps` overwrites that."""
    return str(function.__globals__.get("__name__"))


def users_function(value: Any) -> FunctionType | None:
    """The value if it is a user's function, or the Python function under it if Numba's `njit` wraps one."""
    function = value.py_func if type(value).__name__ == "CPUDispatcher" else value
    if isinstance(function, FunctionType) and not is_library(home_of(function)):
        return function
    return None


def library_name(value: Any) -> tuple[str, str] | None:
    """The module and the name under which a library offers this very function or class, if one does."""
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    if not isinstance(name, str):
        return None
    # A ufunc need not say which module it is from.
    modules = ["numpy", "scipy.special"] if isinstance(value, np.ufunc) else [getattr(value, "__module__", None)]
    for module in modules:
        if isinstance(module, str) and is_library(module):
            if module.startswith("puntobanco."):  # a public module is imported only when it is first used
                importlib.import_module(str(module))
            found = sys.modules.get(str(module))
            for part in name.split("."):
                found = getattr(found, part, None)
            if found is value:
                return str(module), name
    return None


def is_repeatable(module: str, name: str, value: Any) -> bool:
    """Whether a library's function or class is free of random state, clocks, files and the like."""
    package = module.partition(".")[0].lstrip("_")  # _operator is the C half of operator
    if package not in _REPEATABLE_MODULES or name in _UNREPEATABLE_NAMES.get(package, ()):
        return False
    if module.startswith(_UNREPEATABLE_MODULES):
        return False
    function = value.__init__ if isinstance(value, type) else value  # type: ignore[misc]
    if package in ("puntobanco", "scipy") and isinstance(function, FunctionType):
        takes_a_seed = not _PARAMETERS_OF_CHANCE.isdisjoint(inspect.signature(function).parameters)
        return not takes_a_seed and not home_of(function).startswith(_UNREPEATABLE_MODULES)
    return True
