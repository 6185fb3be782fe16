"""The names that a strategy's three arguments have."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Ints

NO_RETURN = "a strategy returns nothing: it bets by setting stakes, as in stake.player = 1"
ROADS = ("big_eye", "small", "cockroach")
_GRANTED_BY = {"running_count": "tags=", "true_count": "tags=", "advantage": "advantage=True", "next": "peek="}


def lacks(owner: str, name: str, names: Iterable[str]) -> str:
    if owner == "table" and name in _GRANTED_BY:
        return f"table.{name} needs {_GRANTED_BY[name]} among the arguments of strategy"
    return f"{owner} has no {name!r}. It has {', '.join(names) or 'nothing'}"


class Layout(NamedTuple):
    bets: tuple[str, ...]
    counts: dict[str, tuple[int, ...]]
    memory: dict[str, Array]  # of no dimensions for a plain number
    advantage: bool
    peek: int

    def packed(self) -> tuple[Ints, dict[str, int]]:
        """The memory as words, and each entry's offset in bytes."""
        words, offsets = b"", {}
        for name, value in self.memory.items():
            offsets[name] = len(words)
            words += value.tobytes() + bytes(-value.nbytes % 8)
        return np.frombuffer(words, np.int64), offsets
