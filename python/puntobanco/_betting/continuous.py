"""`risk` gives the long run of continuous play, yet starts each shoe afresh so that shoes can be played apart.

The two are the same only for a system that takes nothing from one shoe into the next, and never goes by its bankroll.
Any other is refused here. A progression is judged by its states. Users' code is played both ways: it must make the
same stakes, and come to the same memory, or else a difference could build up for longer than the run. For a compiled
strategy that is done by `PlayingOn` in csrc/analysis/playing_on.hpp.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from types import FunctionType
from typing import Any

import numpy as np

from puntobanco._betting.jit.snapshot import copied, names_in
from puntobanco._run.engines import Terms, Workers
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import identify

from .design import Built
from .playing import has_users_code
from .shoe import Shoe
from .stepping import ENDLESS, Played, Stepper
from .strategy import Strategy
from .system import BuiltSystem, System, is_native, name_of, parts_of, start

_USE_BACKTEST = "Use backtest, which plays on from shoe to shoe with a real bankroll."
_MOST_SHOES_APART = 32  # that may end with different memories, since some entries are written only now and then
_COUPS_AT_ONE_BANKROLL = 4
_BANKROLLS = (1.01, 1000, 10, 10**9, 100, 10**6, 3)  # times the shoe's largest stakes


def carries_over(system: System) -> ValueError:
    return BadValueError(
        f"risk cannot give the long run of {name_of(system)}: its stakes or its memory depend on the shoe before, on "
        f"its bankroll, or on random numbers. {_USE_BACKTEST} Or reset all its memory on each shoe's first coup."
    )


def check_before_playing(system: System) -> None:
    """Refuses what can be seen to carry over, or to read the bankroll."""
    for part in filter(is_native, parts_of(system)):
        if isinstance(part, BuiltSystem) and not _is_flat(part._built()):
            cause = "goes on from one shoe into the next"
        elif isinstance(part, Strategy) and "bankroll" in _names_read(part):
            cause = "goes by its bankroll"
        elif isinstance(part, Strategy) and "played" in _names_read(part):
            cause = "goes by table.played, the coups of all its shoes, rather than table.coup"
        else:
            continue
        raise BadValueError(f"risk cannot give the long run of {name_of(part)}, which {cause}. {_USE_BACKTEST}")


def _is_flat(built: Built) -> bool:
    """Whether it always makes the same stake on the same bet. To follow or oppose a winner, it must remember one."""
    first, *others = built.design.states
    same = all((state.on, state.stake) == (first.on, first.stake) for state in others)
    return built.design.progression in ("paroli", "machine") and same and first.on >= 0


def _names_read(strategy: Strategy) -> set[str]:
    """The globals and attributes in its function, and in those of the user's that it calls."""
    functions: dict[FunctionType, FunctionType] = {}
    copied(strategy.__wrapped__, lambda copy: copy, functions)
    return {name for function in functions for name in names_in(function)}


class BothWays:
    """Plays a system in Python afresh on each shoe, and holds it to a twin that is never restarted.

    The first is shown an infinite bankroll. The twin is shown many finite ones, each of which covers its stakes.
    """

    def __init__(self, system: System, terms: Terms, workers: Workers) -> None:
        self._system, self._terms, self._workers = system, terms._replace(bankroll=ENDLESS), workers
        self._twin = self.start() if has_users_code(system) else None
        self._bankrolls, self._shoes_apart = cycle(_BANKROLLS), 0

    def start(self) -> Stepper:
        return start(self._system, self._terms, self._workers)

    def play(self, afresh: Stepper, shoe: Shoe) -> list[Played]:
        """What a stepper that has just started plays on this shoe."""
        try:
            played = afresh.play(shoe)
        except (ArithmeticError, ValueError) as error:
            if self._plays_with_a_finite_bankroll(shoe):
                raise carries_over(self._system) from error
            raise
        if self._twin is not None:
            self._compare(self._twin, afresh, shoe, played)
        return played

    def _plays_with_a_finite_bankroll(self, shoe: Shoe) -> bool:
        stepper = self.start()
        stepper.bankroll = 1e6
        with suppress(Exception):
            stepper.play(shoe)
            return True
        return False

    def _compare(self, twin: Stepper, afresh: Stepper, shoe: Shoe, played: list[Played]) -> None:
        largest = float(max((sum(stakes) for _, _, stakes, _, _ in played), default=1))
        played_on = []
        try:
            for first in range(0, len(shoe.results), _COUPS_AT_ONE_BANKROLL):
                twin.bankroll = largest * next(self._bankrolls)
                played_on += twin.play(shoe, until=first + _COUPS_AT_ONE_BANKROLL)
        except Exception as error:  # which the restarted system did not raise on the same cards
            raise carries_over(self._system) from error
        same_memory = all(map(_same_memory, twin.memories, afresh.memories))
        self._shoes_apart = 0 if same_memory else self._shoes_apart + 1
        if _wagers(played_on) != _wagers(played) or self._shoes_apart > _MOST_SHOES_APART:
            raise carries_over(self._system)


def _same_memory(ours: Mapping[str, Any] | None, theirs: Mapping[str, Any] | None) -> bool:
    if ours is None or theirs is None:
        return True
    return ours.keys() == theirs.keys() and all(_same_value(value, theirs[name]) for name, value in ours.items())


def _same_value(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, np.ndarray):
        return np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == "f")
    if ours is theirs or (isinstance(ours, int | float | str) and ours == theirs):
        return True
    return identify(ours) == identify(theirs)


def _wagers(played: list[Played]) -> list[object]:
    """Each coup's stakes and their payouts. Those stand for the bets, which a system may make anew each time."""
    return [(coup, stakes, payouts) for coup, _, stakes, payouts, _ in played]
