"""Betting systems, and a trial of one. Money is exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import Any

from puntobanco._run.engines import LENGTH, RUIN, STOP_LOSS, TARGET, Design, Member, Money, Step, Terms

# Each system gives its `wager()`, and is told of a win or a loss but never of a push. `stake` is what the table took,
# and `net` is in the same unit.


class Machine:
    """Moves between states. A stake of 0 watches the bet without making it."""

    def __init__(self, states: Sequence[Step]) -> None:
        self.states, self.state = states, states[0]

    def wager(self) -> tuple[int, Money]:
        return self.state.on, self.state.stake

    def settle(self, won: bool, stake: Money, net: Money) -> None:
        self.state = self.states[self.state.after_win if won else self.state.after_loss]


@dataclass
class _InUnits:
    on: int
    unit: Money
    units: int = 1

    def wager(self) -> tuple[int, Money]:
        return self.on, self.units * self.unit


class Martingale(_InUnits):
    def settle(self, won: bool, stake: Money, net: Money) -> None:
        self.units = 1 if won else 2 * self.units


class DAlembert(_InUnits):
    def settle(self, won: bool, stake: Money, net: Money) -> None:
        self.units = max(self.units - 1, 1) if won else self.units + 1


class Fibonacci(_InUnits):
    previous = 0

    def settle(self, won: bool, stake: Money, net: Money) -> None:
        if not won:
            self.previous, self.units = self.units, self.previous + self.units
            return
        for _ in range(2):
            if self.previous:
                self.previous, self.units = self.units - self.previous, self.previous


class OscarsGrind(_InUnits):
    profit: Money = 0

    def settle(self, won: bool, stake: Money, net: Money) -> None:
        self.profit += net
        if self.profit >= self.unit:
            self.profit, self.units = 0, 1
        elif won:
            self.units = min(self.units + 1, ceil(Fraction(self.unit - self.profit, self.unit)))


class Labouchere:
    def __init__(self, on: int, line: Sequence[Money]) -> None:
        self.on, self.start, self.line = on, line, list(line)

    def wager(self) -> tuple[int, Money]:
        return self.on, self.line[0] if len(self.line) == 1 else self.line[0] + self.line[-1]

    def settle(self, won: bool, stake: Money, net: Money) -> None:
        self.line = (self.line[1:-1] or list(self.start)) if won else [*self.line, stake]


def _start(design: Design) -> Any:
    on, unit, *_ = design.states[0]
    if design.progression == "labouchere":
        return Labouchere(on, design.line)
    in_units = {"martingale": Martingale, "dalembert": DAlembert, "fibonacci": Fibonacci, "oscars_grind": OscarsGrind}
    return in_units[design.progression](on, unit) if design.progression in in_units else Machine(design.states)


class Trial:
    """One bankroll, played until it reaches the target or the stop loss, the coups run out, or it is short.

    Each member has one stake. Stakes are in chips, and all other money in `parts` of a chip.
    """

    def __init__(self, terms: Terms, members: Sequence[Member], parts: int) -> None:
        self.terms, self.members, self.parts = terms, members, parts
        self.systems: list[Any] = [_start(system) if isinstance(system, Design) else None for system, _ in members]
        self.bankroll = self.peak = terms.bankroll
        self.staked: Money = 0
        self.drawdown: Money = 0
        self.length, self.ending = 0, LENGTH

    @property
    def playing(self) -> bool:
        return self.ending == LENGTH and self.length != self.terms.coups

    def wager(self, member: int) -> Any:
        return self.systems[member].wager()

    def play(self, asked: list[Money], payouts: list[Money]) -> list[Money] | None:
        """Settles one coup. Returns the stakes that the table took, or None if they could not be covered."""
        terms = self.terms
        stakes = [stake and max(min(stake, terms.most_stake or stake), terms.least_stake) for stake in asked]
        if sum(stakes) * self.parts > self.bankroll and not (terms.all_in and any(stakes := self._all_in(stakes))):
            self.ending = RUIN
            return None
        self.length += 1
        for system, stake, payout in zip(self.systems, stakes, payouts, strict=True):
            self.staked += stake * self.parts
            self.bankroll += stake * payout
            if payout and system:
                system.settle(payout > 0, stake, Fraction(stake * payout, self.parts))
        self.peak = max(self.peak, self.bankroll)
        self.drawdown = max(self.drawdown, self.peak - self.bankroll)
        if self.bankroll <= 0:
            self.ending = RUIN
        elif terms.target is not None and self.bankroll >= terms.target:
            self.ending = TARGET
        elif terms.stop_loss is not None and self.bankroll <= terms.bankroll - terms.stop_loss:
            self.ending = STOP_LOSS
        return stakes

    def _all_in(self, asked: list[Money]) -> list[Money]:
        """Each stake in turn gets what is left, in whole grains, unless that is below the table's least."""
        left, stakes = Fraction(self.bankroll, self.parts), []
        for stake, (_, grain) in zip(asked, self.members, strict=True):
            covered = stake if stake <= left else left // grain * grain
            stakes.append(covered if covered >= self.terms.least_stake else 0)
            left -= stakes[-1]
        return stakes
