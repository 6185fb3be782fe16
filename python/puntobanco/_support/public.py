"""How public classes show themselves to `pickle` and to `help`."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)


def public(cls: _Class, module: str = "puntobanco") -> _Class:
    """Gives a class the public module that exports it, so that its pickles outlive any move of the private one."""
    cls.__module__ = module
    return cls


def public_in(module: str) -> Callable[[_Class], _Class]:
    """The decorator `public`, for a class of another public module, such as "puntobanco.shuffles"."""
    return lambda cls: public(cls, module)


def without_constructor(cls: _Class) -> _Class:
    """Hides the constructor's arguments from `help` and `inspect.signature`. Pickles and our own code still call it."""
    constructor: Any
    if issubclass(cls, tuple):
        constructor = cls.__new__
        first_parameter = "cls"
    else:
        constructor = cls.__init__
        first_parameter = "self"
    constructor.__signature__ = Signature([Parameter(first_parameter, Parameter.POSITIONAL_OR_KEYWORD)])
    constructor.__doc__ = "Not for calling directly. The class's docstring names the function that returns an instance."
    return cls


def returned(cls: _Class) -> _Class:
    """Marks a public class that users are given, and do not construct."""
    return public(without_constructor(cls))
