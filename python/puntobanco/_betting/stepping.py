"""A trial that Python steps through, for replays and for whatever is not compiled. The engine settles each coup."""

import math
import operator
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from fractions import Fraction
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from puntobanco._game.rules import as_rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._run.engines import FOLLOW, Member, Money, Terms, Workers
from puntobanco._support.money import plain

from .design import Built, check_minimum
from .shoe import PARTS, Prices, Shoe

Wagers: TypeAlias = tuple[list[Any], list[Money]]  # each stake's bet, or None; and the stakes
# A coup's number in its shoe; its bets, the stakes that the table took, and their payouts; and the bankroll after it.
# The last two are in PARTS.
Played: TypeAlias = tuple[int, list[Any], list[Money], list[Money], Money]

CENT = Fraction(1, 100)  # to which a system that has no chip of its own goes all in
ENDLESS = 10**400  # a bankroll that is shown as infinite

_NO_SHOE = Shoe("", Prices(as_rules(None)), Workers("scalar", 1))
_stepping: ContextVar["Stepper | None"] = ContextVar("stepping", default=None)


class Player(NamedTuple):
    """A system within one trial. It has a stake for each of its `grains`.

    Attributes:
        told: Takes each coup's result, and the system's own stakes and net win.
        memory: What a user's code keeps from coup to coup, by name. It changes as the trial goes on.
    """

    decide: Built | Callable[["Stepper"], Wagers]
    grains: tuple[Money, ...] = (CENT,)
    told: Callable[[str, float, float], object] | None = None
    memory: Mapping[str, Any] | None = None


class Stepper:
    def __init__(self, terms: Terms, players: Sequence[Player], workers: Workers = _NO_SHOE.workers) -> None:
        members: list[Member] = []
        self._told = []
        for decide, grains, told, _ in players:
            self._told += [(slice(len(members), len(members) + len(grains)), told)] if told else []
            members += [Member(decide.design if isinstance(decide, Built) else None, grain) for grain in grains]
        start, target, loss = (end and plain(end * PARTS) for end in (terms.bankroll, terms.target, terms.stop_loss))
        in_parts = terms._replace(bankroll=start or 0, target=target, stop_loss=loss)
        self.trial, self.terms = workers.backend.Trial(in_parts, members, PARTS), terms
        self.shoe, self.coup = _NO_SHOE, 0
        self._players, self._last_winner = players, ""
        firsts = accumulate((len(player.grains) for player in players), initial=0)
        self._deciders = [
            partial(Stepper._progressing, built=decide, member=first) if isinstance(decide, Built) else decide
            for (decide, *_), first in zip(players, firsts, strict=False)
        ]
        self._endless = terms.bankroll == ENDLESS
        self.bankroll = math.inf if self._endless else float(terms.bankroll)  # as a system is shown it
        self._advisers: dict[int, tuple[weakref.ref[Any], Stepper]] = {}

    def money(self, name: str) -> Fraction:
        """The trial's "bankroll", "staked" or "drawdown", in units."""
        return Fraction(getattr(self.trial, name), PARTS)

    @property
    def memories(self) -> list[Mapping[str, Any] | None]:
        return [player.memory for player in self._players]

    def play(self, shoe: Shoe, until: int | None = None, every: bool = False) -> list[Played]:
        """Plays on through a shoe, or `until` a coup of it. Returns the coups that were bet on, or `every` one."""
        if shoe is not self.shoe:
            self._advisers = {key: entry for key, entry in self._advisers.items() if entry[0]() is not None}
            for _, adviser in self._advisers.values():
                adviser.play(self.shoe)
            self.shoe, self.coup = shoe, 0
        trial, played, token = self.trial, [], _stepping.set(self)
        decide = self._deciders[0] if len(self._deciders) == 1 and not self.terms.least_stake else Stepper.wagers
        try:
            for coup, result in enumerate(shoe.results[self.coup : until], self.coup):
                if not trial.playing:
                    break
                bets, asked = decide(self)
                if (stakes := trial.play(asked, payouts := shoe.payouts(bets, coup))) is None:
                    break
                for own, told in self._told:
                    told(
                        result,
                        float(sum(stakes[own])),
                        float(sum(map(operator.mul, stakes[own], payouts[own])) / PARTS),
                    )
                self.coup = coup + 1
                if result != "T":
                    self._last_winner = result
                if every or any(stakes):
                    played.append((coup, bets, stakes, payouts, after := trial.bankroll))
                    if not self._endless:
                        self.bankroll = float(after / PARTS)
        finally:
            _stepping.reset(token)
        return played

    def wagers(self) -> Wagers:
        wagers: Wagers = [], []
        for decide in self._deciders:
            bets, stakes = decide(self)
            wagers[0].extend(bets)
            wagers[1].extend(stakes)
        if (least := self.terms.least_stake) and least * PARTS <= self.trial.bankroll:  # with less, it is short instead
            for stake in wagers[1]:
                check_minimum(stake, least)
        return wagers

    def wager_on(self, on: Bet | str, stake: Money) -> Wagers:
        """One stake: on a bet, or to "follow" or "oppose" the last winner."""
        if not isinstance(on, str):
            return [on], [stake]
        side = "banker" if (self._last_winner == "B") == (on == "follow") else "player"
        return ([CATALOGUE[side]], [stake]) if self._last_winner else ([None], [0])

    def _progressing(self, built: Built, member: int) -> Wagers:
        number, stake = self.trial.wager(member)
        return self.wager_on(built.bets[number] if number >= 0 else "follow" if number == FOLLOW else "oppose", stake)

    def adviser(self, system: object, built: Built) -> "Stepper":
        """A progression that this trial's own system asks for its bet, brought up to date as if it made each one."""
        known, adviser = self._advisers.get(id(system), (lambda: None, self))
        if known() is not system or adviser._players[0].decide != built:
            adviser = Stepper(Terms(ENDLESS, most_stake=self.terms.most_stake), [Player(built)])
            self._advisers[id(system)] = weakref.ref(system), adviser
        adviser.play(self.shoe, self.coup)
        return adviser


def advice(system: object, built: Built, history: str, in_the_trial: bool) -> tuple[Bet | None, Money]:
    """A progression's next bet: within the trial that is being played, or after this history alone."""
    if in_the_trial and (trial := _stepping.get()) and history == trial.shoe.results[: trial.coup]:
        adviser = trial.adviser(system, built)
    else:
        adviser = Stepper(Terms(ENDLESS), [Player(built)])
        adviser.play(Shoe(history, Prices(as_rules(None)), _NO_SHOE.workers))
    (bet,), (stake,) = adviser.wagers()
    return bet, stake
