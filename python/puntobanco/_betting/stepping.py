"""A trial that Python steps through, for replays and for whatever is not compiled. The engine settles each coup."""

import operator
import weakref
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from .._engines.arguments import FOLLOW, Member, Money, Terms, Workers
from .._game.rules import as_rules
from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE
from .design import Built, check_minimum
from .shoe import Prices, Shoe

Wager: TypeAlias = tuple[Bet | str | None, Money]

CENT = Fraction(1, 100)  # to which a system that has no chip of its own goes all in
ENDLESS = 10**60  # a bankroll that is shown as infinite

_NO_SHOE = Shoe("", Prices(as_rules(None)), Workers("scalar", 1))
_stepping: ContextVar["Stepper | None"] = ContextVar("stepping", default=None)


class Player(NamedTuple):
    """A system within one trial. It has a stake for each of its `grains`.

    Attributes:
        told: Takes each coup's result, and the system's own stakes and net win.
    """

    decide: Built | Callable[["Stepper"], Sequence[Wager]]
    grains: tuple[Money, ...] = (CENT,)
    told: Callable[[str, float, float], object] | None = None


class Played(NamedTuple):
    """One coup of a shoe: the stakes that the table took, each with its bet and payout; and the bankroll after it."""

    coup: int
    stakes: list[tuple[Bet, Money, Money]]
    bankroll: Money


class Stepper:
    def __init__(self, terms: Terms, players: Sequence[Player], workers: Workers = _NO_SHOE.workers) -> None:
        members: list[Member] = []
        self._told = []
        for decide, grains, told in players:
            self._told += [(slice(len(members), len(members) + len(grains)), told)] if told else []
            members += [Member(decide.design if isinstance(decide, Built) else None, grain) for grain in grains]
        self.trial, self.terms = workers.backend.Trial(terms, members), terms
        self.shoe, self.coup = _NO_SHOE, 0
        self._deciders, self._last_winner = [player.decide for player in players], ""
        self._advisers: dict[int, tuple[weakref.ref[Any], Stepper]] = {}

    @property
    def bankroll(self) -> float:
        return float("inf") if self.terms.bankroll == ENDLESS else float(self.trial.bankroll)

    def play(self, shoe: Shoe, until: int | None = None, every: bool = False) -> list[Played]:
        """Plays on through a shoe, or `until` a coup of it. Returns the coups that were bet on, or `every` one."""
        if shoe is not self.shoe:
            self._advisers = {key: entry for key, entry in self._advisers.items() if entry[0]() is not None}
            for _, adviser in self._advisers.values():
                adviser.play(self.shoe)
            self.shoe, self.coup = shoe, 0
        trial, played, token = self.trial, [], _stepping.set(self)
        try:
            for coup, result in enumerate(shoe.results[self.coup : until], self.coup):
                if not trial.playing:
                    break
                bets, asked = self.wagers()
                payouts = [shoe.payouts(bet)[coup] if bet else 0 for bet in bets]
                if (stakes := trial.play(asked, payouts)) is None:
                    break
                for own, told in self._told:
                    told(result, float(sum(stakes[own])), float(sum(map(operator.mul, stakes[own], payouts[own]))))
                self.coup = coup + 1
                if result != "T":
                    self._last_winner = result
                if every or any(stakes):
                    made: Any = [stake for stake in zip(bets, stakes, payouts, strict=True) if stake[1]]
                    played.append(Played(coup, made, trial.bankroll))
        finally:
            _stepping.reset(token)
        return played

    def wagers(self) -> tuple[list[Bet | None], list[Money]]:
        bets: list[Bet | None] = []
        stakes: list[Money] = []
        for decide in self._deciders:
            for on, stake in [self._progressing(decide, len(bets))] if type(decide) is Built else decide(self):  # type: ignore[operator]
                if isinstance(on, str):
                    side = "banker" if (self._last_winner == "B") == (on == "follow") else "player"
                    on, stake = (CATALOGUE[side], stake) if self._last_winner else (None, 0)
                if stake and (least := self.terms.least_stake) and least <= self.trial.bankroll:
                    check_minimum(stake, least)  # with less than the least, it is short instead
                bets.append(on)
                stakes.append(stake)
        return bets, stakes

    def _progressing(self, built: Built, member: int) -> Wager:
        number, stake = self.trial.wager(member)
        return built.bets[number] if number >= 0 else "follow" if number == FOLLOW else "oppose", stake

    def adviser(self, system: object, built: Built, history: str) -> "Stepper":
        """A progression that this trial's own system asks for its bet, brought up to date as if it made each one."""
        endless = Terms(10**400, most_stake=self.terms.most_stake)
        if history != self.shoe.results[: self.coup]:
            (adviser := Stepper(endless, [Player(built)])).play(Shoe(history, self._prices(), self.shoe.workers))
            return adviser
        known, adviser = self._advisers.get(id(system), (lambda: None, self))
        if known() is not system or adviser._deciders != [built]:
            _, adviser = self._advisers[id(system)] = weakref.ref(system), Stepper(endless, [Player(built)])
        adviser.play(self.shoe, self.coup)
        return adviser

    def _prices(self) -> Prices:
        return Prices(self.shoe.prices.rules) if self.shoe is _NO_SHOE else self.shoe.prices


def advice(system: object, built: Built, history: str) -> tuple[Bet | None, Money]:
    """A progression's next bet: within the trial that is being played, if there is one."""
    (bet,), (stake,) = (_stepping.get() or Stepper(Terms(1), [])).adviser(system, built, history).wagers()
    return bet, stake
