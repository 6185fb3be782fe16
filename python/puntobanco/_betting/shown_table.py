"""The argument `table` of a strategy that runs in Python. Compiled code reads the same from rows of lanes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import NoSuchAttributeError

from .bettor import Situation
from .design import StrategyDesign
from .layout import ROADS, lacks
from .patterns import pattern_mask
from .shoe import Shoe
from .uncompiled import PlainArray

# The attributes of `table.previous`, and what each is before a shoe's first coup.
_PREVIOUS = {
    "player_total": -1,
    "banker_total": -1,
    "natural": False,
    "player_pair": False,
    "banker_pair": False,
    "player_drew": False,
    "banker_drew": False,
}


class _ReadOnly:
    """Each attribute is worked out when it is read."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise NoSuchAttributeError(f"{type(self).__name__}.{name} cannot be changed")


def _read_only(owner: str, readers: Mapping[str, Callable[[], object]]) -> Any:
    """An object of a class of its own, with a property for each reader. Those are much quicker than `__getattr__`."""

    def refuse(_: object, name: str) -> None:
        raise NoSuchAttributeError(lacks(owner, name, readers))

    def as_property(read: Callable[[], object]) -> property:
        return property(lambda _: read())

    members = {name: as_property(read) for name, read in readers.items()}
    return type(owner, (_ReadOnly,), {**members, "__getattr__": refuse, "__slots__": ()})()


class TableKeeper:
    """Works out what one strategy is shown.

    Attributes:
        table: The argument itself.
        now, won: Its bettor keeps these up to date.
    """

    now: Situation

    def __init__(self, design: StrategyDesign) -> None:
        self.won = 0.0
        self._layout = design.layout
        self._results = _ResultsSoFar()
        readers: dict[str, Callable[[], object]] = {
            "bankroll": lambda: self.now.bankroll,
            "won": lambda: self.won,
            "played": lambda: self.now.purse.length,
            "coup": lambda: self.now.coup,
            "results": lambda: self._results.before(self.now.shoe, self.now.coup),
            "last": lambda: self.now.shoe.runs[self.now.coup].last,
            "streak": lambda: self.now.shoe.runs[self.now.coup].streak,
            "ends_with": lambda: self._ends_with,
            **{road: partial(self._marking_red, number) for number, road in enumerate(ROADS)},
            "unseen": lambda: _copy_for_reading(self.now.shoe.unseen[self.now.coup]),
            "cards": lambda: self.now.shoe.cards_unseen[self.now.coup],
        }

        def add_group(name: str, read: Callable[[Any], object], arguments: Mapping[str, object]) -> None:
            group = _read_only(f"table.{name}", {key: partial(read, value) for key, value in arguments.items()})
            readers[name] = lambda: group

        add_group("previous", self._previous, {column: column for column in _PREVIOUS})
        if design.layout.counts:
            add_group("running_count", self._running_count, design.layout.counts)
            add_group("true_count", self._true_count, design.layout.counts)
        if design.layout.advantage:
            add_group("advantage", self._advantage, dict(zip(design.layout.bets, design.bets, strict=True)))
        if design.layout.peek:
            readers["next"] = self._next
        self.table = _read_only("table", readers)

    def _ends_with(self, pattern: str) -> bool:
        mask = pattern_mask(pattern)
        return self.now.shoe.recent[self.now.coup] & mask == mask

    def _marking_red(self, road: int) -> object:
        return self.now.shoe.runs[self.now.coup].red[road]

    def _previous(self, column: str) -> object:
        by_coup = self.now.shoe.outcome(column)
        return by_coup[self.now.coup - 1] if self.now.coup else _PREVIOUS[column]

    def _running_count(self, tags: tuple[int, ...]) -> int:
        return self.now.shoe.running_counts(tags)[self.now.coup]

    def _true_count(self, tags: tuple[int, ...]) -> float:
        return self.now.shoe.true_counts(tags)[self.now.coup]

    def _advantage(self, bet: Any) -> float:
        return self.now.shoe.advantage(bet, self.now.coup)

    def _next(self) -> Array:
        return _copy_for_reading(self.now.shoe.next_ranks(self.now.coup, self._layout.peek))


class _ResultsSoFar:
    """A shoe's winners, copied only as they come. So no array that is shown leads, by its base, to a later one."""

    def __init__(self) -> None:
        self._shoe: Shoe | None = None
        self._winners: Array = np.zeros(0, np.int64)
        self._copied = 0

    def before(self, shoe: Shoe, coup: int) -> Array:
        if shoe is not self._shoe or coup < self._copied:
            self._shoe = shoe
            self._winners = np.zeros(len(shoe.results), np.int64)
            self._copied = 0
        self._winners[self._copied : coup] = shoe.winners[self._copied : coup]
        self._copied = coup
        shown = self._winners[:coup].view(PlainArray)
        shown.flags.writeable = False
        return shown


def _copy_for_reading(view: Ints) -> Array:
    """A view would lead, by its base, to the rest of the shoe."""
    copy = view.copy().view(PlainArray)
    copy.flags.writeable = False
    return copy
