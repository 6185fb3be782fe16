"""A strategy's function as plain Python, with its `stake` and `memory`. Compiled code is held to what this does."""

from collections import UserList
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadTypeError, NoSuchAttributeError, TooBigError

from .layout import FLOAT_IN_INTS, NO_RETURN, TEXT_FOR_A_WINNER, Layout, fixed_array, float_in_int, lacks


class PlainArray(np.ndarray[Any, Any]):
    """An array whose entries and totals are Python's numbers, as they are in compiled code.

    NumPy's own numbers compare to NumPy's bools, for which True + True is True.
    """

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found.item() if isinstance(found, np.generic) else found

    def __array_wrap__(self, array: Array, *_: Any, **__: Any) -> Any:
        return array.view(PlainArray) if array.ndim else array.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.dtype.kind == "i" and type(value) is not int and np.asarray(value).dtype.kind == "f":
            raise BadTypeError(FLOAT_IN_INTS)
        super().__setitem__(index, value)

    def __eq__(self, other: object) -> Any:
        _refuse_text(other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        _refuse_text(other)
        return super().__ne__(other)

    def __contains__(self, other: object) -> bool:
        _refuse_text(other)
        return super().__contains__(other)


def _refuse_text(other: object) -> None:
    first = other[0] if isinstance(other, list | tuple | UserList) and other else other
    if isinstance(first, str):
        raise BadTypeError(TEXT_FOR_A_WINNER)


class _Attributes:
    """An object with a fixed set of attributes, each of which keeps the type that it starts with.

    Its `__dict__` is the dict that it is given, so whoever made it can read and reset the values there.
    """

    __slots__ = ("__dict__", "_owner")
    _owner: str

    def __init__(self, owner: str, values: dict[str, Any]) -> None:
        object.__setattr__(self, "_owner", owner)
        object.__setattr__(self, "__dict__", values)

    def __getattr__(self, name: str) -> Any:
        raise NoSuchAttributeError(lacks(self._owner, name, self.__dict__))

    def __setattr__(self, name: str, value: Any) -> None:
        values = self.__dict__
        if name not in values:
            raise NoSuchAttributeError(lacks(self._owner, name, values))
        kind = type(values[name])
        is_ordinary = type(value) is kind or (kind is float and type(value) is int)
        if not is_ordinary or kind is PlainArray:
            _check_assignment(f"{self._owner}.{name}", kind, value)
        if kind is int and not -(2**63) <= value < 2**63:
            raise TooBigError(f"{self._owner}.{name} is a 64-bit int, and is given {shown(value)}")
        values[name] = kind(value)


def _check_assignment(attribute: str, kind: type, value: object) -> None:
    if kind is PlainArray:
        raise BadTypeError(fixed_array(attribute))
    if not hasattr(value, "__float__"):
        raise BadTypeError(f"{attribute} must be a number, not {shown(value)}")
    if kind is int and not (hasattr(value, "__index__") or isinstance(value, np.bool_)):
        raise BadTypeError(float_in_int(attribute))


class _Stake(_Attributes):
    __slots__ = ("_on_leaving",)
    _on_leaving: Callable[[], None]

    def __init__(self, stakes: dict[str, float], on_leaving: Callable[[], None]) -> None:
        super().__init__("stake", stakes)
        object.__setattr__(self, "_on_leaving", on_leaving)

    def leave(self) -> None:
        """Ends the trial before this coup, once the function has returned."""
        self._on_leaving()


class Uncompiled:
    """Calls a strategy's function in Python, once a coup, through one trial after another."""

    def __init__(self, function: Callable[..., object], layout: Layout, parameters: Mapping[str, object]) -> None:
        self._function = function
        self._parameters = dict(parameters)
        self._fresh_memory = layout.memory
        self._float_names = [name for name, value in layout.memory.items() if isinstance(value[()], float)]
        self._no_stakes = dict.fromkeys(layout.bets, 0.0)
        self._stakes = dict(self._no_stakes)
        self._stake_argument = _Stake(self._stakes, self._leave)
        self._has_left = False
        self.restart()

    def restart(self) -> None:
        """Gives it the memory with which a trial starts."""
        self._memory: dict[str, Any] = {}
        for name, value in self._fresh_memory.items():
            self._memory[name] = value.copy().view(PlainArray) if value.ndim else value.item()
        self._memory_argument = _Attributes("memory", self._memory)

    @property
    def memory(self) -> Mapping[str, Any]:
        """What it remembers now, by name."""
        return self._memory

    def decide(self, table: object) -> list[float] | None:
        """The stakes for the coming coup, as the function left them, or None if it leaves the table."""
        self._stakes.update(self._no_stakes)
        self._has_left = False
        if self._function(table, self._stake_argument, self._memory_argument, **self._parameters) is not None:
            raise BadTypeError(NO_RETURN)
        for name in self._float_names:
            self._memory[name] += 0.0  # -0.0 is remembered as 0.0, as it is by compiled code
        return None if self._has_left else list(self._stakes.values())

    def _leave(self) -> None:
        self._has_left = True
