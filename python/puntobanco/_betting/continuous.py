"""`risk` gives the long run of continuous play, yet starts each shoe afresh so that shoes can be played apart.

The two are the same only for a system that takes nothing from one shoe into the next, and never goes by its bankroll.
Any other is refused here. A progression is judged by its states. Users' code is played both ways and compared, which
for a compiled strategy is done by `PlayingOn` in csrc/analysis/syndicate.cpp.
"""

import math
from types import FunctionType
from typing import Any, NoReturn

from .._engines.arguments import Terms, Workers
from .design import Built
from .shoe import Shoe
from .snapshot import copied, names_in
from .stepping import ENDLESS, Played, Stepper
from .strategy import Strategy
from .system import BuiltSystem, System, is_native, name_of, parts_of, start

_USE_BACKTEST = "Use backtest, which plays on from shoe to shoe with a real bankroll."


def carries_over(system: System) -> ValueError:
    return ValueError(
        f"risk cannot give the long run of {name_of(system)}: its stakes in one shoe depend on the shoe before, or on "
        f"random numbers. {_USE_BACKTEST} Or have it start afresh on each shoe's first coup."
    )


def check_before_playing(system: System) -> None:
    """Refuses what can be seen to carry over, or to read the bankroll."""
    for part in filter(is_native, parts_of(system)):
        if isinstance(part, BuiltSystem) and not _is_flat(part._built()):
            raise ValueError(
                f"risk cannot give the long run of {name_of(part)}, which goes on from one shoe into the next. "
                f"{_USE_BACKTEST}"
            )
        if isinstance(part, Strategy) and "bankroll" in _names_read(part):
            raise _goes_by_the_bankroll(name_of(part))


def has_users_code(system: System) -> bool:
    return any(isinstance(part, Strategy) or not is_native(part) for part in parts_of(system))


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


def _may_remember(part: System) -> bool:
    if not is_native(part):
        return True
    return isinstance(part, Strategy) and bool(part._layout.memory or {"won", "played"} & _names_read(part))


def _goes_by_the_bankroll(name: str) -> ValueError:
    return ValueError(f"risk plays with no end to its money, and {name} goes by its bankroll. {_USE_BACKTEST}")


class _EndlessBankroll(float):
    """What a class in Python is shown. It covers any stake, and refuses to be used in any other way."""

    def _refuse(self, *_: object) -> NoReturn:
        raise _goes_by_the_bankroll("this system")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __int__ = __round__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __floor__ = __ceil__ = _refuse
    __hash__ = float.__hash__

    def _exceeds(self, amount: Any) -> bool:
        """To compare it with an earlier bankroll is to go by the profit, which it does not show."""
        if isinstance(amount, float) and math.isinf(amount):
            self._refuse()
        return True

    def _is_within(self, amount: Any) -> bool:
        return not self._exceeds(amount)

    __gt__ = __ge__ = __ne__ = _exceeds
    __lt__ = __le__ = __eq__ = _is_within


def start_endless(system: System, terms: Terms, workers: Workers) -> Stepper:
    stepper = start(system, terms._replace(bankroll=ENDLESS), workers)
    stepper.bankroll = _EndlessBankroll("inf")
    return stepper


class PlayingOn:
    """A system in Python that is never restarted, to compare with the one that is."""

    def __init__(self, system: System, terms: Terms, workers: Workers) -> None:
        self._system = system
        self._stepper = start_endless(system, terms, workers) if any(map(_may_remember, parts_of(system))) else None

    def check(self, shoe: Shoe, afresh: list[Played]) -> None:
        """Plays the next shoe, and raises unless it makes the bets that were made `afresh`."""
        if self._stepper is None:
            return
        try:
            played = self._stepper.play(shoe)
        except Exception as error:  # which the restarted system did not raise on the same cards
            raise carries_over(self._system) from error
        if _wagers(played) != _wagers(afresh):
            raise carries_over(self._system)


def _wagers(played: list[Played]) -> list[object]:
    """Each coup's stakes and their payouts. Those stand for the bets, which a system may make anew each time."""
    return [(coup, stakes, payouts) for coup, _, stakes, payouts, _ in played]
