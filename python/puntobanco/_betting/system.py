"""The base of every betting system."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._game.coups import Coups
from .._game.results import as_results
from .._game.rules import RulesLike, as_rules
from .._odds.catalogue import CATALOGUE, BetLike
from .._support.arguments import Number, shown
from .._support.arrays import frozen
from ..reference import _trials
from ..reference._trials import Money, Step, Terms, Trial, Wager
from .shoes import Shoe
from .terms import as_on, check_minimum, checked_terms, money
from .trials import Replay


class System(ABC):
    """A betting system written in Python. Each trial gets a fresh deep copy, so it may keep any state."""

    @abstractmethod
    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """What to bet on and how much, or None to sit the coup out. `history` is this shoe's results so far."""

    def replay(
        self,
        results: str | Coups | Iterable[str],
        bankroll: Number,
        *,
        target: Number | None = None,
        limits: tuple[Number, Number] | None = None,
        rules: RulesLike = None,
    ) -> Replay:
        """Plays one shoe, given as "BPT…" or as coups, and returns each coup's stake and the bankroll after it."""
        terms, least = checked_terms(bankroll, target, None, limits)
        letters = as_results("results", results)
        if isinstance(results, Coups):
            shoe = Shoe.dealt(results if rules is None else results._under(as_rules(rules)))
        else:
            shoe = Shoe(letters, as_rules(rules))
        trial = Trial(start(self, least), terms)
        steps = np.array([(stake, trial.bankroll) for stake in trial.play(shoe)], np.float64).reshape(-1, 2)
        return Replay(frozen(steps[:, 0].copy()), frozen(steps[:, 1].copy()), trial.ruined, trial.reached_target)


class Design(NamedTuple):
    """A system that runs natively. A machine has states; the others have one, for their bet and unit."""

    progression: str
    states: tuple[Step, ...]
    line: tuple[Money, ...] = ()

    def start(self) -> _trials.Progression:
        on, unit, *_ = self.states[0]
        if self.progression == "machine":
            return _trials.Machine(self.states)
        if self.progression == "labouchere":
            return _trials.Labouchere(on, self.line)
        return _IN_UNITS[self.progression](on, unit)

    @property
    def stakes(self) -> tuple[Money, ...]:
        """No stake is less than the least of these, and every stake is made of them."""
        return self.line or tuple(state.stake for state in self.states)


_IN_UNITS: dict[str, type[_trials.Martingale | _trials.DAlembert | _trials.Fibonacci | _trials.OscarsGrind]] = {
    "martingale": _trials.Martingale,
    "dalembert": _trials.DAlembert,
    "fibonacci": _trials.Fibonacci,
    "oscars_grind": _trials.OscarsGrind,
}


class NativeSystem(System):
    @abstractmethod
    def _design(self) -> Design: ...

    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """The next bet of a trial that began with `history`, under Spain's rules and with no limits."""
        results = as_results("history", history)
        trial = Trial(self._design().start(), Terms(bankroll=10**400))
        for _ in trial.play(Shoe(results, as_rules(None))):
            pass
        if not (wager := trial.next_wager(results)) or not wager[1]:
            return None
        on, stake = wager
        return next((name for name, bet in CATALOGUE.items() if bet is on), on), stake


def design_of(system: System) -> Design | None:
    """None for a system that runs in Python, as does a subclass of a native one with its own `bet`."""
    if isinstance(system, NativeSystem) and type(system).bet is NativeSystem.bet:
        return system._design()
    return None


def start(system: System, least: Money) -> _trials.Progression:
    """A progression for one trial."""
    if (design := design_of(system)) is None:
        return _InPython(copy.deepcopy(system), least)
    for stake in design.stakes:
        check_minimum(stake, least)
    return design.start()


class _InPython:
    def __init__(self, system: System, least: Money) -> None:
        self._system, self._least = system, least

    def wager(self, history: str, bankroll: Money) -> Wager | None:
        rounded = float(bankroll)
        answer: object = self._system.bet(history, rounded)
        if answer is None:
            return None
        name = f"{type(self._system).__name__}.bet"
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TypeError(f'{name} must return (bet, stake), such as ("player", 1), or None, not {shown(answer)}')
        on, asked = answer
        # Staking the bankroll as it was shown means all of it, whatever the float left off.
        all_in = isinstance(asked, float) and asked == rounded
        stake = bankroll if all_in else money(f"the stake from {name}", asked, allow_zero=True)
        if stake and bankroll < self._least:
            stake = self._least  # which it cannot cover, so the trial ends in ruin
        check_minimum(stake, self._least)
        return as_on(on), stake

    def settle(self, won: bool, stake: Money, net: Money) -> None:
        """A Python system reads the history instead."""
