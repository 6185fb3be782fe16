"""A trial's money, and the one settlement in Python. Its native twin is csrc/kernels/portable/betting.inl."""

import math
from dataclasses import dataclass
from fractions import Fraction

from puntobanco._odds.bet import Bet
from puntobanco._run.engines import Money
from puntobanco._support.money import plain

from .shoe import PARTS
from .terms import LEFT, LENGTH, RUIN, STOP_LOSS, TARGET, Terms


@dataclass(slots=True)
class Wager:
    """A stake on one coup. A bettor gives the first three, and the loop fills in the rest.

    Attributes:
        stake: What the bettor asks for, in units. With 0 it only watches the bet.
        denomination: The stake is a multiple of this, if it is cut to what is left.
        taken: What the table took, in units.
        payout: What one unit on the bet won, in PARTS. It is net of any fee.
        fee: What the bankroll must cover for each unit besides the unit itself, in PARTS.
    """

    bet: Bet
    stake: Money
    denomination: Money
    taken: Money = 0
    payout: Money = 0
    fee: Money = 0


class Purse:
    """Money here is exact, and in PARTS of a unit."""

    __slots__ = ("_floor", "_target", "_terms", "bankroll", "drawdown", "ending", "length", "peak", "playing", "staked")

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._floor = plain(terms.floor * PARTS)
        self._target = math.inf if terms.target is None else plain(terms.target * PARTS)
        self.bankroll = plain(terms.bankroll * PARTS)
        self.peak = self.bankroll
        self.drawdown: Money = 0
        self.staked: Money = 0
        self.length = 0  # in coups
        self.ending = LENGTH
        self.playing = True

    def settle(self, wagers: list[Wager], with_fees: bool = False) -> bool:
        """Takes the stakes of one coup, and pays them. If it cannot cover them, it ends the trial and returns False.

        The wagers' fees are read only `with_fees`, since most games have none.
        """
        terms = self._terms
        total: Money = 0
        for wager in wagers:
            taken = wager.stake
            if terms.most_stake is not None and taken > terms.most_stake:
                taken = terms.most_stake
            elif terms.least_stake and 0 < taken < terms.least_stake:
                taken = terms.least_stake
            wager.taken = taken
            total += taken

        if total:
            cost = total * PARTS
            needed = cost + sum(wager.taken * wager.fee for wager in wagers) if with_fees else cost
            if needed > self.bankroll:
                cost = self._cut_to_what_is_left(wagers) * PARTS if terms.all_in else 0
                if not cost:
                    self._end(RUIN)
                    return False
            self._pay(wagers, cost)

        self.length += 1
        if self.length == terms.coups:
            self.playing = False
        return True

    def leave(self) -> None:
        self._end(LEFT)

    def _cut_to_what_is_left(self, wagers: list[Wager]) -> Money:
        """Each stake in turn gets what is left, in whole denominations, unless that is below the table's least.

        It returns their sum.
        """
        left = Fraction(self.bankroll, PARTS)
        for wager in wagers:
            with_fee = 1 + Fraction(wager.fee, PARTS)
            if wager.taken * with_fee > left:
                affordable = plain(left // (wager.denomination * with_fee) * wager.denomination)
                wager.taken = affordable if affordable >= self._terms.least_stake else 0
            left -= wager.taken * with_fee
        return sum(wager.taken for wager in wagers)

    def _pay(self, wagers: list[Wager], cost: Money) -> None:
        bankroll = self.bankroll
        for wager in wagers:
            bankroll += wager.taken * wager.payout
        if type(bankroll) is Fraction:
            bankroll = plain(bankroll)
        self.bankroll = bankroll
        self.staked += cost

        if bankroll > self.peak:
            self.peak = bankroll
        elif self.peak - bankroll > self.drawdown:
            self.drawdown = self.peak - bankroll

        if bankroll <= self._floor:
            self._end(RUIN if bankroll <= 0 else STOP_LOSS)
        elif bankroll >= self._target:
            self._end(TARGET)

    def _end(self, ending: int) -> None:
        self.ending = ending
        self.playing = False


def in_units(parts: Money) -> float:
    """The float that is nearest to an amount of PARTS."""
    return float(parts / PARTS)


def won_by(wagers: list[Wager]) -> Money:
    """Their net win, in PARTS."""
    won: Money = 0
    for wager in wagers:
        won += wager.taken * wager.payout
    return won
