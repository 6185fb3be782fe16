"""The built-in bettors of the Python loop. Their native twins are in csrc/analysis/betting/built_in.cpp."""

import math
from abc import abstractmethod
from bisect import bisect_right
from collections import deque
from fractions import Fraction

from puntobanco._odds.bet import Bet
from puntobanco._run.engines import Money
from puntobanco._support.money import plain

from .bettor import Bettor, Situation
from .design import CENT, CounterDesign, On, ProgressionDesign
from .patterns import latest, pattern_mask
from .purse import Wager
from .shoe import PARTS


class _Progression(Bettor):
    """It makes one wager at a time, and moves on after a win or a loss."""

    on: On
    stake: Money  # the next, which the table may cut

    def __init__(self, design: ProgressionDesign) -> None:
        self.design = design
        self.on = design.states[0].on
        self.unit = design.states[0].stake
        self._bet_by_mask = {pattern_mask(pattern): bet for pattern, bet in design.patterns}
        self._lengths = sorted({len(pattern) for pattern, _ in design.patterns}, reverse=True)

    def decide(self, now: Situation) -> list[Wager]:
        bet = self._by_pattern(now) if isinstance(self.on, tuple) else now.bet_meant_by(self.on)
        return [] if bet is None else [Wager(bet, self.stake, CENT)]

    def _by_pattern(self, now: Situation) -> Bet | None:
        """The longest pattern that fits decides."""
        recent = now.shoe.recent[now.coup]
        for length in self._lengths:
            bet = self._bet_by_mask.get(latest(recent, length))
            if bet is not None:
                return bet
        return None

    def observe(self, result: str, wagers: list[Wager]) -> None:
        """A push leaves it where it was, and so does a stake for which nothing was left."""
        for wager in wagers:
            if wager.payout and (wager.taken or not wager.stake):
                self.move(wager.payout > 0, wager)

    @abstractmethod
    def move(self, won: bool, wager: Wager) -> None:
        """Finds the next stake."""


class _Machine(_Progression):
    """Moves between states, as a sequence and a Paroli do too. A stake of 0 watches the bet without making it."""

    def restart(self) -> None:
        self._enter(0)

    def move(self, won: bool, wager: Wager) -> None:
        self._enter(self._state.after_win if won else self._state.after_loss)

    def _enter(self, number: int) -> None:
        self._state = self.design.states[number]
        self.on = self._state.on
        self.stake = self._state.stake


class _Martingale(_Progression):
    def restart(self) -> None:
        self.stake = self.unit
        self._losses = 0

    def move(self, won: bool, wager: Wager) -> None:
        self._losses += 1
        if won or self._losses == self.design.steps:
            self.restart()
        else:
            self.stake *= self.design.factor


class _DAlembert(_Progression):
    def restart(self) -> None:
        self.stake = self.unit

    def move(self, won: bool, wager: Wager) -> None:
        self.stake = max(self.stake - self.unit, self.unit) if won else self.stake + self.unit


class _Fibonacci(_Progression):
    def restart(self) -> None:
        self.stake = self.unit
        self._previous: Money = 0

    def move(self, won: bool, wager: Wager) -> None:
        if not won:
            self._previous, self.stake = self.stake, self._previous + self.stake
            return
        for _ in range(2):
            if self._previous:
                self._previous, self.stake = self.stake - self._previous, self._previous


class _OscarsGrind(_Progression):
    def restart(self) -> None:
        self.stake = self.unit
        self._profit: Money = 0  # of this series, in PARTS

    def move(self, won: bool, wager: Wager) -> None:
        goal = self.unit * PARTS
        self._profit += wager.taken * wager.payout
        if self._profit >= goal:
            self.restart()
        elif won:
            enough_at_evens = math.ceil(Fraction(goal - self._profit, goal)) * self.unit
            self.stake = plain(min(self.stake + self.unit, enough_at_evens))


class _Labouchere(_Progression):
    def restart(self) -> None:
        self._line = deque(self.design.line)
        self._stake_both_ends()

    def move(self, won: bool, wager: Wager) -> None:
        if not won:
            self._line.append(wager.taken)
        elif len(self._line) > 2:
            self._line.popleft()
            self._line.pop()
        else:
            self._line = deque(self.design.line)
        self._stake_both_ends()

    def _stake_both_ends(self) -> None:
        self.stake = self._line[0] if len(self._line) == 1 else self._line[0] + self._line[-1]


_BY_KIND: dict[str, type[_Progression]] = {
    "martingale": _Martingale,
    "dalembert": _DAlembert,
    "fibonacci": _Fibonacci,
    "oscars_grind": _OscarsGrind,
    "labouchere": _Labouchere,
}


def progression_bettor(design: ProgressionDesign) -> Bettor:
    return _BY_KIND.get(design.kind, _Machine)(design)


class CounterBettor(Bettor):
    def __init__(self, design: CounterDesign) -> None:
        self._design = design
        self._true_counts = [true_count for true_count, _ in design.ramp]
        self._stake_by_steps_reached = (0, *design.stakes)

    def restart(self) -> None:
        """It remembers nothing."""

    def decide(self, now: Situation) -> list[Wager]:
        true_count = now.shoe.true_counts(self._design.tags)[now.coup]
        stake = self._stake_by_steps_reached[bisect_right(self._true_counts, true_count)]
        return [Wager(self._design.bet, stake, CENT)] if stake else []

    def observe(self, result: str, wagers: list[Wager]) -> None:
        """It goes by the cards alone."""
