"""Refuses `table.last == "B"` and its like in a strategy that Python plays. It would be False, and so never bet.

A winner must stay a real `Winner`, or `table.last is Winner.BANKER` would go wrong. So it is the text that is
replaced: the function runs as a copy, in which text that spells winners refuses to be compared with a number.

A list, set or dict of such text, in a global or in the closure, is replaced by a view that refuses a search for a
number. It is a view and not a copy, since the function may change the container. A dict that the function builds for
itself cannot be guarded: its `get` goes by hashes, and never compares the text with the number.
"""

import re
from collections import UserDict, UserList
from collections.abc import Iterable, Iterator, MutableSet
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from puntobanco._support.errors import BadTypeError
from puntobanco._support.identity.bytecode import closure_of, instructions, nested_codes
from puntobanco._support.identity.libraries import users_function

from .jit.snapshot import copied, names_in
from .layout import TEXT_FOR_A_WINNER

_SPELLS_WINNERS = re.compile(r"[BPT]+|banker|player|tie|banco|punto", re.IGNORECASE)
_SPELLS_ONE_WINNER = re.compile(r"[BPT]|banker|player|tie|banco|punto", re.IGNORECASE)


def _refuse_a_number(other: object) -> None:
    if isinstance(other, int | np.integer):
        raise BadTypeError(TEXT_FOR_A_WINNER)


class _GuardedText(str):
    """When an int cannot compare itself with text, Python asks the text."""

    def __eq__(self, other: object) -> bool:
        _refuse_a_number(other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        _refuse_a_number(other)
        return super().__ne__(other)

    def __contains__(self, other: object) -> bool:
        _refuse_a_number(other)
        return super().__contains__(other)  # type: ignore[operator]

    def __getitem__(self, index: Any) -> Any:
        """The letters of a pattern are guarded too, here and in a loop over them."""
        return _guarded(super().__getitem__(index))

    def __iter__(self) -> Iterator[str]:
        return map(_guarded, super().__iter__())

    __hash__ = str.__hash__


class _GuardedSet(frozenset[str]):
    def __contains__(self, other: object) -> bool:
        _refuse_a_number(other)
        return super().__contains__(other)


class _ListView(UserList[Any]):
    def __contains__(self, item: object) -> bool:
        _refuse_a_number(item)
        return item in self.data

    def __getitem__(self, index: Any) -> Any:
        return _guarded(super().__getitem__(index))


class _DictView(UserDict[Any, Any]):
    """The inherited `get` calls `__contains__` or `__getitem__`, so it is guarded too."""

    def __contains__(self, key: object) -> bool:
        _refuse_a_number(key)
        return key in self.data

    def __getitem__(self, key: object) -> Any:
        _refuse_a_number(key)
        return self.data[key]

    def __iter__(self) -> Iterator[Any]:
        return map(_guarded, self.data)


class _SetView(MutableSet[Any]):
    """The standard library has no UserSet."""

    def __init__(self, data: set[Any]) -> None:
        self._data = data

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> set[Any]:
        """The inherited operators, such as `|`, make their results with this."""
        return set(items)

    def __contains__(self, item: object) -> bool:
        _refuse_a_number(item)
        return item in self._data

    def __iter__(self) -> Iterator[Any]:
        return map(_guarded, self._data)

    def __len__(self) -> int:
        return len(self._data)

    def add(self, item: object) -> None:
        self._data.add(item)

    def discard(self, item: object) -> None:
        self._data.discard(item)

    def __getattr__(self, name: str) -> Any:
        """A set's other methods, such as `update`."""
        return getattr(self._data, name)


def with_text_guarded(function: FunctionType) -> FunctionType:
    """A function that does the same, but raises TypeError where it compares a number with text that spells winners."""
    functions = _with_helpers(function)
    values = [value for each in functions for value in _values_in(each)]
    if not any(_spells_winners(value) or _is_container_of_winners(value) for value in values):
        return function
    if any(map(_assigns_outside_itself, functions)):
        # A copy with its own globals would hide those assignments, so only this function's constants are guarded.
        code = _guarded(function.__code__)
        copy = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, function.__closure__)
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy
    # A view is not a real list, set or dict, so a function that asks for types must be given the originals.
    asks_for_types = not names_in(function).isdisjoint({"isinstance", "type"})
    convert = _guarded if asks_for_types else _guarded_or_viewed
    guarded: FunctionType = copied(function, _with_guarded_constants, {}, convert)
    return guarded


def _guarded_or_viewed(value: Any) -> Any:
    if not _is_container_of_winners(value):
        return _guarded(value)
    if isinstance(value, set):
        return _SetView(value)
    view: Any = _ListView() if isinstance(value, list) else _DictView()
    view.data = value  # Their constructors would copy it.
    return view


def _is_container_of_winners(value: Any) -> bool:
    """Whether it is a list or a set whose entries, or a dict whose keys, each spell one winner."""
    if type(value) not in (list, set, dict) or not value:
        return False
    return all(isinstance(entry, str) and _SPELLS_ONE_WINNER.fullmatch(entry) for entry in value)


def _with_guarded_constants(copy: FunctionType) -> FunctionType:
    copy.__code__ = _guarded(copy.__code__)
    copy.__defaults__ = copy.__defaults__ and tuple(map(_guarded, copy.__defaults__))
    copy.__kwdefaults__ = {name: _guarded(value) for name, value in (copy.__kwdefaults__ or {}).items()}
    return copy


def _guarded(value: Any) -> Any:
    if isinstance(value, CodeType):
        return value.replace(co_consts=tuple(map(_guarded, value.co_consts)))
    if not _spells_winners(value):
        return value
    if isinstance(value, str):
        return _GuardedText(value)
    return tuple(map(_guarded, value)) if isinstance(value, tuple) else _GuardedSet(value)


def _spells_winners(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return bool(value) and all(map(_spells_winners, value))
    return type(value) is str and _SPELLS_WINNERS.fullmatch(value) is not None


def _values_in(function: FunctionType) -> list[object]:
    """Its constants, its defaults, its closure, and the globals that it may read."""
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *closure_of(function).values()]
    for code in nested_codes(function.__code__):
        values += code.co_consts
        values += [function.__globals__[name] for name in code.co_names if name in function.__globals__]
    return values


def _with_helpers(function: FunctionType) -> list[FunctionType]:
    """The function, and all the user's functions that it may call."""
    functions = [function]
    for each in functions:  # the list grows as it is walked
        for helper in map(users_function, _values_in(each)):
            if helper and helper not in functions:
                functions.append(helper)
    return functions


def _assigns_outside_itself(function: FunctionType) -> bool:
    """Whether it assigns to a global, or to a variable of its closure."""
    for code in nested_codes(function.__code__):
        for step in instructions(code):
            is_to_the_closure = step.opname == "STORE_DEREF" and step.argval in function.__code__.co_freevars
            if step.opname == "STORE_GLOBAL" or is_to_the_closure:
                return True
    return False
