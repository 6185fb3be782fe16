"""A bet's function that is a list of named events, of which the first that holds is paid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from puntobanco._game.rules import MAX_PAYOUT, Rules
from puntobanco._support.arguments import exact_number, pair, shown, text
from puntobanco._support.arrays import Flags, Floats
from puntobanco._support.errors import BadTypeError, BadValueError

# It takes the columns of `Coups`, and returns True or False for each coup.
Condition: TypeAlias = Callable[[Any], Any]

LOSING = "anything else"  # the label of the coups on which no event holds


@dataclass(frozen=True)
class Event:
    label: str
    condition: Condition
    odds: float  # to 1


def as_events(events: object) -> tuple[Event, ...]:
    """Checks the argument of `Bet.from_events`."""
    if not isinstance(events, Mapping):
        raise BadTypeError(
            f"events must be a dict from each label to (condition, odds), not {shown(events)}", argument="events"
        )
    if not events:
        raise BadValueError("events must have at least one event", argument="events")
    return tuple(_as_event(label, entry) for label, entry in events.items())


def _as_event(label: str, entry: object) -> Event:
    name = f"event {shown(text('each label of events', label))}"
    condition, odds = pair(name, entry, "a pair (condition, odds to 1)")
    if not callable(condition):
        raise BadTypeError(
            f"the condition of {name} must be a function of the coups' columns, not {shown(condition)}",
            argument="events",
        )
    exact_odds = exact_number(f"the odds of {name}", odds)
    if abs(exact_odds) > MAX_PAYOUT:
        raise BadValueError(f"the odds of {name} must be within 10**12, not {shown(odds)}", argument="events")
    return Event(label, condition, float(exact_odds))


def holds(what: str, condition: Condition, coups: Any) -> Flags:
    """Calls a condition, and checks that it gives a flag for each coup. `what` names it in a refusal."""
    flags = np.asarray(condition(coups))
    if flags.dtype != bool:
        raise BadTypeError(f"{what} must be True or False for each coup, as a comparison is, not {flags.dtype}")
    if flags.shape not in ((), (len(coups),)):
        raise BadValueError(
            f"{what} must be one True or False per coup, in the shape ({len(coups)},), not the shape {flags.shape}"
        )
    return np.broadcast_to(flags, len(coups))


@dataclass(frozen=True)
class Events:
    """A bet's function. The first event that holds is paid, and if none does, the stake is lost."""

    # The events, or a function that gives them for some rules, since the main bets' odds depend on the rules.
    events: tuple[Event, ...] | Callable[[Rules], tuple[Event, ...]]

    def under(self, rules: Rules) -> tuple[Event, ...]:
        return self.events(rules) if callable(self.events) else self.events

    def __call__(self, coups: Any) -> Floats:
        events = self.under(coups.rules)
        return _value_of_first(events, [event.odds for event in events], -1, coups)

    def number(self, coups: Any) -> Floats:
        """Another bet's function, which pays each event its place in the list, and a loss the place after the last."""
        events = self.under(coups.rules)
        return _value_of_first(events, range(len(events)), len(events), coups)


def _value_of_first(events: Sequence[Event], values: Sequence[float], otherwise: float, coups: Any) -> Floats:
    """For each coup, the value of the first event that holds. The last is written first, so that earlier ones win."""
    found = np.full(len(coups), otherwise, np.float64)
    for event, value in zip(reversed(events), reversed(values), strict=True):
        np.putmask(found, holds(f"the condition of event {event.label!r}", event.condition, coups), value)
    return found
