"""Sending users' code to other processes, and making sure that what runs there is the same code."""

import importlib
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import attrgetter
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from puntobanco._support.errors import RunError

from .bytecode import references, resolve
from .identify import PYTHON, identify
from .libraries import is_library, users_function


class ByValue:
    """A value that may hold functions and classes of a script or a notebook, which a worker could not import.

    Even plain `pickle` then stores their code. Unpickling or copying it gives the value itself.
    """

    def __init__(self, value: object) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # type: ignore[import-untyped]

        return _opened, (cloudpickle.dumps(self.value), PYTHON)


def _opened(data: bytes, python: str) -> Any:
    """Unpickles data that holds bytecode of this version of Python."""
    if python != PYTHON:
        raise RunError(
            f"a function of yours was sent or saved by {python}, and this process runs {PYTHON}, which cannot run "
            "that bytecode",
            remedy=f"Use {python} on every worker.",
        )
    return pickle.loads(data)


class Parcel:
    """A job for an executor. It is called as the job is, and raises RuntimeError on a worker that would run other code.

    The job travels as bytes, and is opened only when it is called. So a refusal is an ordinary failure of the task,
    where an error in unpickling would break a process pool, and a scheduler passes the job on without opening it.
    """

    def __init__(self, job: Callable[..., Any]) -> None:
        self._job = job

    def __call__(self, *arguments: object) -> Any:
        return self._job(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Sealed, self._contents

    @cached_property
    def _contents(self) -> tuple[bytes, str | None, list["_Import"]]:
        """The arguments of `_Sealed`. They are made once, however many tasks carry the job."""
        import cloudpickle

        codes: list[CodeType] = []
        imports: list[_Import] = []

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, ByValue):  # this pickler does that anyway, and must see what is inside
                    return _itself, (value.value,)
                recipe = super().reducer_override(value)
                if isinstance(value, CodeType):
                    codes.append(value)
                elif recipe is NotImplemented and _is_users(value):  # pickle stores only its name
                    imports.append(_Import(value.__module__, value.__qualname__, identify(value)))
                elif isinstance(value, FunctionType) and _is_users(value):
                    imports.extend(_read_from_modules(value))
                return recipe

        with io.BytesIO() as file:
            Pickler(file).dump(self._job)
            needed_python = PYTHON if codes else None
            return file.getvalue(), needed_python, imports


def _itself(value: object) -> object:
    return value


def _is_users(value: Any) -> bool:
    if isinstance(value, type):
        return not is_library(value.__module__)
    return isinstance(value, FunctionType) and users_function(value) is not None


class _Import(NamedTuple):
    """Something in a user's module, which a worker imports for itself, and its identity where the run began."""

    module: str
    name: str
    identity: str


def _read_from_modules(function: FunctionType) -> Iterator[_Import]:
    for reference in references(function):
        found = resolve(function, reference)
        if found and found.module and _is_imported(found.module):
            yield _Import(found.module.__name__, found.name, identify(found.value))


def _is_imported(module: ModuleType) -> bool:
    """Whether it is a user's, and travels as a name. One that was made on the spot travels whole."""
    return not is_library(module.__name__) and sys.modules.get(module.__name__) is module


class _Sealed:
    """A job on its way. `python` is the version that it needs, or None if it holds no bytecode."""

    def __init__(self, data: bytes, python: str | None, imports: list[_Import]) -> None:
        self._data = data
        self._python = python
        self._imports = imports

    def __call__(self, *arguments: object) -> Any:
        job = pickle.loads(self._data) if self._python is None else _opened(self._data, self._python)
        for imported in self._imports:
            _check_the_same(imported)
        return job(*arguments)


# Code may fill a cache of its own as it runs, so what was found to be the same once is not compared again.
_found_the_same: set[_Import] = set()


def _check_the_same(imported: _Import) -> None:
    """Only known identities under one version of Python can be compared."""
    if imported in _found_the_same or not imported.identity.startswith(f"code:{PYTHON}:"):
        return
    here = identify(attrgetter(imported.name)(importlib.import_module(imported.module)))
    if here != imported.identity:
        raise RunError(
            f"a worker imports {imported.module}.{imported.name} for itself, and its code or a value that it reads is "
            "different there",
            remedy="If the file was edited, restart this program and the workers. If the program changes a value "
            "that the code reads, pass that value as an attribute or an argument instead.",
        )
    _found_the_same.add(imported)
