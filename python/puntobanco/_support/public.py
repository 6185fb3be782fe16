"""Giving public classes their public name."""

from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


def public(cls: _Class) -> _Class:
    """Pickles then say `puntobanco.Name`, and so outlive any move of the private module."""
    cls.__module__ = "puntobanco"
    return cls
