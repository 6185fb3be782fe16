"""The base of every betting system."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._engines.arguments import RUIN, TARGET, Money, Terms
from .._game.coups import Coups
from .._game.results import as_results
from .._game.rules import RulesLike, as_rules
from .._odds.catalogue import CATALOGUE, BetLike
from .._support.arguments import Number, shown
from .._support.arrays import frozen
from .._support.money import money, plain
from .design import Built, as_on, check_minimum, checked_terms
from .stepping import Shoe, Stepper, Wager, advice
from .trials import Replay


class System(ABC):
    """A betting system written in Python. Each trial gets a fresh deep copy, so it may keep any state."""

    @abstractmethod
    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """What to bet on and how much, or None to sit the coup out.

        `history` is this shoe's results so far, so it never shows a shoe's last one: `after_coup` is told them all.
        """

    def after_coup(self, result: str, stake: float, won: float) -> None:  # noqa: B027
        """Is told of every coup: "P", "B" or "T", the stake that the table took or 0, and the net win."""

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
        stepper = start(self, *checked_terms(bankroll, target, None, limits))
        coups = results if isinstance(results, Coups) else None
        paid_by = as_rules(coups.rules if rules is None and coups is not None else rules)
        steps: list[tuple[Money, Money]] = []
        stepper.play(Shoe(as_results("results", results), paid_by, coups and coups._under(paid_by)), steps=steps)
        stakes, after = frozen(np.array(steps, np.float64).reshape(-1, 2).T.copy())
        return Replay(stakes, after, stepper.trial.ending == RUIN, stepper.trial.ending == TARGET)


class NativeSystem(System):
    @abstractmethod
    def _built(self) -> Built: ...

    def bet(self, history: str, bankroll: float) -> tuple[BetLike, Number] | None:
        """The next bet, had it made each of its own so far.

        Asked by a system in a trial, it follows that trial from shoe to shoe, under its rules and the table's most.
        Asked alone, it begins with `history`, under Spain's rules and with no limits.
        """
        if not (wager := advice(self, self._built(), as_results("history", history))) or not wager[1]:
            return None
        on, stake = wager
        return on.name if CATALOGUE.get(on.name) is on else on, stake


def built_of(system: System) -> Built | None:
    """None for a system that runs in Python, as does a subclass of a native one with methods of its own."""
    unchanged = (type(system).bet, type(system).after_coup) == (NativeSystem.bet, System.after_coup)
    return system._built() if isinstance(system, NativeSystem) and unchanged else None


def start(system: System, terms: Terms, least: Money, backend: Any = _core) -> Stepper:
    """A trial that has not begun."""
    if built := built_of(system):
        for stake in built.stakes:
            check_minimum(stake, least)
        return Stepper(terms, built, None, backend)
    own = copy.deepcopy(system)
    told = None if type(own).after_coup is System.after_coup else own.after_coup
    return Stepper(terms, partial(_ask, own, least), told, backend)


def _ask(system: System, least: Money, history: str, bankroll: Money) -> Wager | None:
    answer: Any = system.bet(history, rounded := float(bankroll))
    if answer is None:
        return None
    name = f"{type(system).__name__}.bet"
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise TypeError(f'{name} must return (bet, stake), such as ("player", 1), or None, not {shown(answer)}')
    on, stake = answer
    if isinstance(stake, float) and stake == rounded:
        stake = bankroll  # all of it, whatever the float left off
    elif type(stake) not in (int, Fraction) or stake < 0:
        stake = plain(money(f"the stake from {name}", stake, allow_zero=True))
    if stake and least and bankroll < least:
        stake = least  # which it cannot cover, so the trial ends in ruin
    check_minimum(stake, least)
    return as_on(on), stake
