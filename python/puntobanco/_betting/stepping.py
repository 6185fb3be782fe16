"""A trial that Python steps through, for replays and for systems written in Python. The engine settles each coup."""

import weakref
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._engines.arguments import FOLLOW, Money, Terms
from .._game.coups import Coups
from .._game.outcomes import BY_CELL, WINNER_LETTERS
from .._game.rules import Rules, as_rules
from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE
from .._odds.listing import possible_cells
from .._odds.payoff import as_fraction, payoff_of
from .._support.money import plain
from .design import Built

Wager: TypeAlias = tuple[Bet | str, Money]

_exactly = lru_cache(maxsize=4096)(lambda payout: plain(as_fraction(payout)))
_stepping: ContextVar["Stepper | None"] = ContextVar("stepping", default=None)


class Shoe:
    """Results as they were recorded, and the coups behind them if those are known."""

    def __init__(self, results: str, rules: Rules, coups: Coups | None = None) -> None:
        self.results, self.rules, self._coups = results, rules, coups
        self._payouts: dict[Bet, list[Money]] = {}

    def payouts(self, bet: Bet) -> list[Money]:
        if (known := self._payouts.get(bet)) is None:
            known = self._payouts[bet] = self._work_out(bet)
        return known

    def _work_out(self, bet: Bet) -> list[Money]:
        if self._coups is not None and self._coups._results() == self.results:
            return list(map(_exactly, bet.pays(self._coups).tolist()))
        if (pays := payouts_by_winner(bet, self.rules)) is None:
            variant = "" if self.rules.variant == "standard" else f' under variant="{self.rules.variant}"'
            unknown = "are unknown: only winners were given"
            cause = unknown if self._coups is None else "contradict a recorded winner: see audit"
            raise ValueError(f"bet {bet.name!r}{variant} depends on the cards, which {cause}")
        return [pays[result] for result in self.results]


def payouts_by_winner(bet: Bet, rules: Rules) -> dict[str, Money] | None:
    """None unless the winner alone settles the bet."""
    if bet.sees != "outcome":
        return None
    payoff, winners = payoff_of(bet, rules), BY_CELL["winner"][possible_cells()]
    found = [{payoff.payouts[kind] for kind in np.unique(payoff.kinds[winners == side])} for side in range(3)]
    return None if max(map(len, found)) > 1 else {w: plain(min(p)) for w, p in zip(WINNER_LETTERS, found, strict=True)}


class Stepper:
    """One trial: of a built-in system, or of the functions that `decide` each bet and are `told` how it went."""

    def __init__(
        self,
        terms: Terms,
        decide: Built | Callable[[str, Money], Wager | None],
        told: Callable[[str, float, float], object] | None = None,
        backend: Any = _core,
    ) -> None:
        self.trial = backend.Trial(terms, decide.design if isinstance(decide, Built) else None)
        self.squared_stakes: dict[Bet, float] = defaultdict(float)
        self.last_change = 0  # the trial's length when it last won or lost
        self._terms, self._decide, self._told = terms, decide, told
        self._shoe, self._coup, self._last_winner = Shoe("", as_rules(None)), 0, ""
        self._advisers: dict[int, tuple[weakref.ref[Any], Stepper]] = {}

    def play(self, shoe: Shoe, until: int | None = None, steps: list[tuple[Money, Money]] | None = None) -> None:
        """Plays on through a shoe, or `until` a coup of it. Each stake and the bankroll after it go to `steps`."""
        if shoe is not self._shoe:
            self._advisers = {key: entry for key, entry in self._advisers.items() if entry[0]() is not None}
            for _, adviser in self._advisers.values():
                adviser.play(self._shoe)
            self._shoe, self._coup = shoe, 0
        trial, token = self.trial, _stepping.set(self)
        try:
            for result in shoe.results[self._coup : until]:
                if not trial.playing:
                    break
                bet, asked = self.wager() or (None, 0)
                payout = 0 if bet is None else shoe.payouts(bet)[self._coup]
                if (stake := trial.play(asked, payout)) is None:
                    break
                self._coup += 1
                self._last_winner = self._last_winner if result == "T" else result
                if bet and stake:
                    self.squared_stakes[bet] += float(stake) ** 2
                    self.last_change = trial.length if payout else self.last_change
                if self._told:
                    self._told(result, float(stake), float(stake * payout))
                if steps is not None:
                    steps.append((stake, trial.bankroll))
        finally:
            _stepping.reset(token)

    def wager(self) -> tuple[Bet, Money] | None:
        if isinstance(self._decide, Built):
            number, stake = self.trial.wager()
            on = self._decide.bets[number] if number >= 0 else "follow" if number == FOLLOW else "oppose"
        elif wager := self._decide(self._shoe.results[: self._coup], self.trial.bankroll):
            on, stake = wager
        else:
            return None
        if isinstance(on, Bet):
            return on, stake
        side = "banker" if (self._last_winner == "B") == (on == "follow") else "player"
        return (CATALOGUE[side], stake) if self._last_winner else None

    def adviser(self, system: object, built: Built, history: str) -> "Stepper":
        """A built-in system that this trial's own asks for its bet, brought up to date as if it made each one."""
        endless = Terms(10**400, most_stake=self._terms.most_stake)
        if history != self._shoe.results[: self._coup]:
            (adviser := Stepper(endless, built)).play(Shoe(history, self._shoe.rules))
            return adviser
        known, adviser = self._advisers.get(id(system), (lambda: None, self))
        if known() is not system or adviser._decide != built:
            _, adviser = self._advisers[id(system)] = weakref.ref(system), Stepper(endless, built)
        adviser.play(self._shoe, self._coup)
        return adviser


def advice(system: object, built: Built, history: str) -> tuple[Bet, Money] | None:
    """A built-in system's next bet: within the trial that is being played, if there is one."""
    return (_stepping.get() or Stepper(Terms(1), built)).adviser(system, built, history).wager()
