"""`risk` gives the long run of continuous play, yet starts each shoe afresh so that shoes can be played apart.

The two are the same only for a system that takes nothing from one shoe into the next, and never goes by its bankroll.
Any other is refused here. A progression is judged by its states. Users' code is played both ways: it must make the
same stakes, and come to the same memory, or else a difference could build up for longer than the run. For a compiled
strategy that is done by `ShadowedStrategy` in csrc/analysis/betting/strategy.cpp.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np

from puntobanco._run.engines import Shoes
from puntobanco._support.errors import BadValueError, TooBigError
from puntobanco._support.identity.identify import identify

from .design import Design, ProgressionDesign, StrategyDesign
from .lineup import Lineup
from .python_loop import Played, Trial, located
from .shoe import Shoe
from .system import System, name_of, parts_of
from .terms import LEFT

_USE_BACKTEST = "Use backtest, which carries one bankroll from shoe to shoe."

_MAX_SHOES_APART = 32  # that may end with different memories, since some entries are written only now and then
SHOES_TO_SHOW_CARRYING_OVER = 4 * _MAX_SHOES_APART

_COUPS_AT_ONE_BANKROLL = 4
_BANKROLLS = (1.01, 1000, 10, 10**9, 100, 10**6, 3)  # times the shoe's largest stakes


def carries_over(name: str) -> BadValueError:
    return BadValueError(
        f"risk cannot give the long run of {name}: its stakes or its memory depend on the previous shoe, on its "
        "bankroll, or on random numbers",
        argument="system",
        remedy=f"{_USE_BACKTEST} Or reset all the system's memory on the first coup of each shoe.",
    )


def _has_no_long_run(name: str, reason: str) -> BadValueError:
    return BadValueError(
        f"risk cannot give the long run of {name}, which {reason}", argument="system", remedy=_USE_BACKTEST
    )


def check_before_playing(system: System, lineup: Lineup) -> None:
    """Refuses what can be seen to carry over, or to read the bankroll."""
    for part, design in zip(parts_of(system), lineup.designs, strict=True):
        reason = _reason_to_refuse(design)
        if reason is not None:
            raise _has_no_long_run(name_of(part), reason)


def _reason_to_refuse(design: Design) -> str | None:
    if isinstance(design, ProgressionDesign) and not design.has_no_memory:
        return "carries over from one shoe to the next"
    if isinstance(design, StrategyDesign):
        names = design.function.names
        if "bankroll" in names:
            return "reads its bankroll"
        if "played" in names:
            return "reads table.played (the coups of the whole trial) rather than table.coup (those of this shoe)"
    return None


class BothWays:
    """Plays a lineup in Python afresh on each shoe, and holds users' code to a shadow that is never restarted.

    The first is shown an infinite bankroll. The shadow is shown many finite ones, each of which covers its stakes.
    """

    def __init__(self, lineup: Lineup, name: str) -> None:
        self._lineup = lineup
        self._name = name
        self._bettors = lineup.bettors()
        self._shadow = Trial(lineup.terms, lineup.bettors()) if lineup.has_users_code else None
        self._bankrolls = cycle(_BANKROLLS)
        self._shoes_apart = 0

    def play(self, chain: Shoes, shoe: Shoe) -> list[Played]:
        """The coups of the shoe that a fresh trial bets on."""
        afresh = Trial(self._lineup.terms, self._bettors)
        with located(chain, afresh):
            try:
                played = afresh.play(shoe)
            except (ArithmeticError, ValueError) as error:
                if self._plays_with_a_finite_bankroll(shoe):
                    raise carries_over(self._name) from error
                raise
            if afresh.purse.ending == LEFT:
                raise _has_no_long_run(self._name, "leaves the table")
            if self._shadow is not None:
                self._compare(self._shadow, afresh, shoe, played)
        if not afresh.purse.playing:
            raise TooBigError(
                "the amounts in one shoe are too large to count exactly: give limits=, or use smaller stakes"
            )
        return played

    def _plays_with_a_finite_bankroll(self, shoe: Shoe) -> bool:
        trial = Trial(self._lineup.terms, self._lineup.bettors())
        trial.now.bankroll = 1e6
        with suppress(Exception):
            trial.play(shoe)
            return True
        return False

    def _compare(self, shadow: Trial, afresh: Trial, shoe: Shoe, played: list[Played]) -> None:
        largest = float(max((coup.staked for coup in played), default=1))
        played_on = []
        try:
            for first in range(0, len(shoe.results), _COUPS_AT_ONE_BANKROLL):
                shadow.now.bankroll = largest * next(self._bankrolls)
                played_on += shadow.play(shoe, until=first + _COUPS_AT_ONE_BANKROLL)
        except Exception as error:  # The restarted system did not raise it on the same cards.
            raise carries_over(self._name) from error

        pairs = zip(shadow.bettors, afresh.bettors, strict=True)
        if all(_same_memory(ours.memory, theirs.memory) for ours, theirs in pairs):
            self._shoes_apart = 0
        else:
            self._shoes_apart += 1
        has_left = not shadow.purse.playing
        if has_left or _stakes_of(played_on) != _stakes_of(played) or self._shoes_apart > _MAX_SHOES_APART:
            raise carries_over(self._name)


def _same_memory(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> bool:
    return ours.keys() == theirs.keys() and all(_same_value(value, theirs[name]) for name, value in ours.items())


def _same_value(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, np.ndarray):
        return np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == "f")
    if ours is theirs or (isinstance(ours, int | float | str) and ours == theirs):
        return True
    return identify(ours) == identify(theirs)


def _stakes_of(played: list[Played]) -> list[object]:
    """Each stake, with its coup and its payout. That stands for the bet, which a system may make anew each time."""
    return [(coup.coup, wager.taken, wager.payout) for coup in played for wager in coup.wagers]
