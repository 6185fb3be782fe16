"""A strategy as plain Python: the twin of csrc/analysis/watcher.hpp, and of what a compiled one is held to."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from puntobanco._game.outcomes import Winner
from puntobanco._odds.bet import Bet
from puntobanco._run.engines import Money
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import BadTypeError, BadValueError, NoSuchAttributeError, TooBigError
from puntobanco._support.money import MOST_MONEY, plain

from .layout import NO_RETURN, ROADS, Layout, lacks
from .stepping import Stepper, Wagers


class _Shown:
    """Each attribute is worked out when it is read."""

    def __init__(self, owner: str, fields: dict[str, Callable[[], object]]) -> None:
        vars(self).update(_owner=owner, _fields=fields)

    def __getattr__(self, name: str) -> Any:
        if name not in (fields := vars(self)["_fields"]):
            raise NoSuchAttributeError(lacks(self._owner, name, fields))
        return fields[name]()

    def __setattr__(self, name: str, value: object) -> None:
        raise NoSuchAttributeError(f"{self._owner}.{name} cannot be changed")


class _Numbers(np.ndarray[Any, Any]):
    """An array that gives Python's numbers, as a compiled one does. NumPy's compare to bools that add as `or`."""

    def __getitem__(self, index: Any) -> Any:
        return found.item() if isinstance(found := super().__getitem__(index), np.generic) else found

    def __array_wrap__(self, array: Array, *_: Any, **__: Any) -> Any:
        return array.view(_Numbers) if array.ndim else array.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.dtype.kind == "i" and np.asarray(value).dtype.kind == "f":
            raise BadTypeError("an array of ints is given a float: start it with floats")
        super().__setitem__(index, value)


class _Kept:
    """Each attribute keeps the type that it starts with."""

    __slots__ = ("__dict__", "_owner")
    _owner: str

    def __init__(self, owner: str, values: dict[str, Any]) -> None:
        object.__setattr__(self, "_owner", owner)
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise NoSuchAttributeError(lacks(self._owner, name, vars(self)))

    def __setattr__(self, name: str, value: Any) -> None:
        kind, whose = type(getattr(self, name)), f"{self._owner}.{name}"
        if kind not in (int, float, bool):
            raise BadTypeError(f"{whose} is an array of a fixed size: assign to {whose}[:]")
        if not hasattr(value, "__float__"):
            raise BadTypeError(f"{whose} must be a number, not {shown(value)}")
        if kind is int and not (hasattr(value, "__index__") or type(value).__name__.startswith("bool")):
            raise BadTypeError(f"{whose} is an int, and is given a float: start it at 0.0")
        if kind is int and not -(2**63) <= value < 2**63:
            raise TooBigError(f"{whose} is a 64-bit int, and is given {shown(value)}")
        vars(self)[name] = kind(value)


class Uncompiled:
    """Calls a strategy's function before each coup of one trial."""

    def __init__(self, function: Callable[..., object], layout: Layout, bets: tuple[Bet, ...], chip: Money) -> None:
        self._function, self._bets, self._chip, self._per_unit = function, bets, chip, float(1 / chip)
        fresh = {
            name: value.copy().view(_Numbers) if value.ndim else value.item() for name, value in layout.memory.items()
        }
        self._memory, self._stake = _Kept("memory", fresh), _Kept("stake", dict.fromkeys(layout.bets, 0.0))
        self._at: Stepper
        self._won = 0.0
        fields: dict[str, Callable[[], object]] = {
            "bankroll": lambda: self._at.bankroll,
            "won": lambda: self._won,
            "played": lambda: self._at.trial.length,
            "coup": lambda: self._at.coup,
            "results": lambda: _apart(self._at.shoe.winners[: self._at.coup]),
            "last": lambda: Winner("PBT".index(self._decided()[-1:] or "T")),
            "streak": lambda: len(decided := self._decided()) - len(decided.rstrip(decided[-1:])),
            **{road: partial(self._red, back) for back, road in enumerate(ROADS, 1)},
            "unseen": lambda: _apart(self._at.shoe.unseen[self._at.coup]),
            "cards": lambda: int(self._at.shoe.unseen[self._at.coup].sum()),
        }

        def by_name(owner: str, read: Callable[[Any], object], of: Iterable[tuple[str, Any]]) -> None:
            shown = _Shown(f"table.{owner}", {name: partial(read, what) for name, what in of})
            fields[owner] = lambda: shown

        if layout.counts:
            by_name("running_count", lambda tags: self._at.shoe.counts(tags)[0][self._at.coup], layout.counts.items())
            by_name("true_count", lambda tags: self._at.shoe.counts(tags)[1][self._at.coup], layout.counts.items())
        if layout.advantage:
            named = zip(layout.bets, bets, strict=True)
            by_name("advantage", lambda bet: self._at.shoe.advantages(bet, [self._at.coup]).item(), named)
        if layout.peek:
            fields["next"] = partial(self._next, layout.peek)
        self._table = _Shown("table", fields)

    def _decided(self) -> str:
        return self._at.shoe.results[: self._at.coup].replace("T", "")

    def _red(self, back: int) -> Winner:
        """Going on is blue just where the run so many back ended at this length, and changing is red just there."""
        decided = self._decided()
        runs = [len(list(run)) for _, run in groupby(decided)]
        return Winner((decided[-1] == "B") ^ (runs[-1] == runs[-1 - back])) if len(runs) > back else Winner.TIE

    def _next(self, cards: int) -> Ints:
        ranks, starts = self._at.shoe.in_dealing_order
        return _apart(ranks[starts[self._at.coup] :][:cards])

    @property
    def memory(self) -> dict[str, Any]:
        return vars(self._memory)

    def told(self, result: str, staked: float, won: float) -> None:
        self._won = won

    def __call__(self, stepper: Stepper) -> Wagers:
        self._at, asked = stepper, vars(self._stake)
        wagers: Wagers = [], []
        if self._function(self._table, self._stake, self._memory) is not None:
            raise BadTypeError(NO_RETURN)
        for (name, stake), bet in zip(asked.items(), self._bets, strict=True):
            if not 0 <= stake <= MOST_MONEY:
                endless = " In risk, table.bankroll is infinite." * (stepper.bankroll == math.inf)
                raise BadValueError(f"stake.{name} must be from 0 to 10**15, not {stake:g}.{endless}")
            # Down to a whole chip, unless it falls short of the next only by a float's error, as 0.29 * 100 does.
            chips = int((exact := stake * self._per_unit) + 0.5)
            chips -= float(chips) > exact * (1 + 2**-49)
            wagers[0].append(bet if chips else None)
            wagers[1].append(chips and plain(chips * self._chip))
            asked[name] = 0.0
        return wagers


def _apart(view: Ints) -> Ints:
    """A view would lead, by its base, to the rest of the shoe."""
    (copy := view.copy().view(_Numbers)).flags.writeable = False
    return copy
