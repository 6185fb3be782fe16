"""An object of a user's subclass of `System`, as a bettor of the Python loop."""

import copy
import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._run.engines import Money
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadTypeError
from puntobanco._support.money import money, plain

from .advice import Advisers
from .bettor import Bettor, Situation
from .design import CENT, ClassDesign, as_on
from .purse import Wager, in_units, won_by
from .shoe import PARTS


class ClassBettor(Bettor):
    def __init__(self, design: ClassDesign) -> None:
        self._design = design
        self._name = type(design.system).__name__

    def restart(self) -> None:
        self._system = copy.deepcopy(self._design.system)
        self._advisers = Advisers() if self._design.asks_progressions else None

    def decide(self, now: Situation) -> list[Wager]:
        history = now.shoe.results[: now.coup]
        if self._advisers is None:
            answer = self._system.bet(history, now.bankroll)
        else:
            with self._advisers.following(now):
                answer = self._system.bet(history, now.bankroll)
        if answer is None:
            return []

        if not isinstance(answer, (tuple, list)) or len(answer) != 2:
            raise BadTypeError(
                f'{self._name}.bet must return (bet, stake), such as ("player", 1), or None, not {shown(answer)}'
            )
        on, stake = answer
        if type(stake) is not int or stake < 0:
            stake = self._exact_stake(stake, now)
        bet = CATALOGUE[on] if type(on) is str and on in CATALOGUE else now.bet_meant_by(as_on(on))
        return [] if bet is None else [Wager(bet, stake, CENT)]

    def _exact_stake(self, stake: object, now: Situation) -> Money:
        if isinstance(stake, float) and stake == now.bankroll and stake < math.inf:
            return plain(Fraction(now.purse.bankroll, PARTS))  # It means all of it, whatever the float left off.
        if type(stake) is Fraction and stake >= 0:
            return stake
        if type(stake) is float:
            return _checked_float_stake(self._name, stake)
        return _checked_stake(self._name, stake)

    def observe(self, result: str, wagers: list[Wager]) -> None:
        if self._design.observes:
            taken = float(wagers[0].taken) if wagers else 0.0
            self._system.after_coup(result, taken, in_units(won_by(wagers)))

    @property
    def memory(self) -> Mapping[str, Any]:
        return getattr(self._system, "__dict__", {})


def _checked_stake(system: str, stake: object) -> Money:
    return plain(money(f"the stake from {system}.bet", stake, allow_zero=True))


_checked_float_stake = lru_cache(maxsize=1024)(_checked_stake)
