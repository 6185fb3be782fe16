"""A payoff that is a list of named events."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._game.rules import MOST_PAYOUT, Rules
from .._support.arguments import exact_number, pair, shown, text
from .._support.arrays import Array, Flags

Condition: TypeAlias = Callable[[Any], Any]

LOSING = "anything else"


class Event(NamedTuple):
    label: str
    condition: Condition
    odds: float


def as_events(events: object) -> tuple[Event, ...]:
    if not isinstance(events, Mapping):
        raise TypeError(f"events must be a dict from each label to (condition, odds), not {shown(events)}")
    if not events:
        raise ValueError("events must have at least one event")
    found = []
    for label, entry in events.items():
        name = f"event {shown(text('each label of events', label))}"
        condition, odds = pair(name, entry, "a pair (condition, odds to 1)")
        if not callable(condition):
            raise TypeError(f"the condition of {name} must be a function of the coups' columns, not {shown(condition)}")
        if abs(exact := exact_number(f"the odds of {name}", odds)) > MOST_PAYOUT:
            raise ValueError(f"the odds of {name} must be within 10**12, not {shown(odds)}")
        found.append(Event(label, condition, float(exact)))
    return tuple(found)


def holds(what: str, condition: Condition, coups: Any) -> Flags:
    flags = np.asarray(condition(coups))
    if flags.dtype != bool:
        raise TypeError(f"{what} must be True or False for each coup, as a comparison is, not {flags.dtype}")
    if flags.shape not in ((), (len(coups),)):
        raise ValueError(f"{what} must be one flag a coup, in the shape ({len(coups)},), not the shape {flags.shape}")
    return np.broadcast_to(flags, len(coups))


@dataclass(frozen=True)
class Events:
    """The first event that holds is paid. If none does, the stake is lost."""

    events: tuple[Event, ...] | Callable[[Rules], tuple[Event, ...]]  # the main bets go by the rules

    def under(self, rules: Rules) -> tuple[Event, ...]:
        return self.events(rules) if callable(self.events) else self.events

    def __call__(self, coups: Any) -> Array:
        events = self.under(coups.rules)
        return self._first(events, [*(event.odds for event in events), -1], coups)

    def number(self, coups: Any) -> Array:
        """A payoff that pays each event its place in the list, and a loss the place after the last."""
        events = self.under(coups.rules)
        return self._first(events, list(range(len(events) + 1)), coups)

    @staticmethod
    def _first(events: tuple[Event, ...], values: list[float], coups: Any) -> Array:
        found = np.full(len(coups), values[-1], np.float64)
        for event, value in zip(events[::-1], values[-2::-1], strict=True):
            np.putmask(found, holds(f"the condition of event {event.label!r}", event.condition, coups), value)
        return found
