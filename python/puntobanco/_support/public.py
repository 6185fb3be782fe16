"""How public classes show themselves to `pickle` and to `help`."""

from inspect import Parameter, Signature
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


class _ModuleName(str):
    """`pickle` writes a class's `__module__`, and `inspect` looks it up in `sys.modules` to find the source.
    So this reads as the public module's name, but as a key it finds the module that defines the class."""

    home: str

    def __hash__(self) -> int:
        return hash(self.home)

    def __eq__(self, other: object) -> bool:
        return other in (str(self), self.home)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def public(cls: _Class, module: str = "puntobanco") -> _Class:
    """Pickles then say `puntobanco.Name`, and so outlive any move of the private module."""
    name, line = _ModuleName(module), vars(cls).get("__firstlineno__")
    name.home, cls.__module__ = cls.__module__, name
    if line:  # from Python 3.13, `inspect` needs this, and setting `__module__` deletes it
        type.__setattr__(cls, "__firstlineno__", line)
    return cls


def without_constructor(cls: _Class) -> _Class:
    """`help` and `inspect.signature` then offer no arguments to make it with. Pickles and our own code still can."""
    constructor, first = (cls.__new__, "cls") if issubclass(cls, tuple) else (cls.__init__, "self")
    vars(constructor)["__signature__"] = Signature([Parameter(first, Parameter.POSITIONAL_OR_KEYWORD)])
    constructor.__doc__ = "Not for calling. The help of the class says what makes one."
    return cls


def returned(cls: _Class) -> _Class:
    """A public class that users are given, and do not construct."""
    return public(without_constructor(cls))
