"""The bets that a table offers, and its limits."""

import warnings
from fractions import Fraction

from .._dealing.deal import deal
from .._game.coups import HANDS
from .._game.rules import Rules
from .._odds.bet import Bet
from .._odds.catalogue import SPANISH, as_bets
from .._odds.payoff import payoff_of
from .._support.arguments import shown
from .._support.money import as_decimal, as_limits


class Layout:
    def __init__(self, bets: object, limits: object, rules: Rules) -> None:
        self._offered: dict[str, Bet] = {}
        for bet in as_bets(bets):
            if self._offered.setdefault(bet.name, bet) != bet:
                raise ValueError(f"bets has two different bets called {bet.name!r}")
            bet.pays(deal(1, rules, seed=1))  # which refuses a faulty payoff before anyone stakes on it
            if bet.sees == "outcome":  # the others are checked as they are paid
                collectable(bet, payoff_of(bet, rules).payouts[0])
        if not self._offered:
            raise ValueError("bets must offer at least one bet")

        self._least, self._most = as_limits(limits, decimal=True)

    def find(self, bet: object) -> Bet:
        """A name such as "lucky6" also finds that bet with another paytable, if it is the only one."""
        if not isinstance(bet, Bet | str):
            raise TypeError(f"bet must be a Bet or a bet's name, not {shown(bet)}")
        name = bet.name if isinstance(bet, Bet) else bet
        found = [self._offered[name]] if name in self._offered else []
        if isinstance(bet, str) and not found:
            found = [offered for offered in self._offered.values() if _family(offered) == SPANISH.get(name, name)]
        if len(found) != 1:
            raise ValueError(
                f"bet {shown(name)} is not offered at this table, which has {', '.join(map(repr, self._offered))}"
            )
        if isinstance(bet, Bet) and bet != found[0] and vars(bet) != vars(found[0]):  # a copy has the same fields
            if bet._in_catalogue or found[0]._in_catalogue:
                raise ValueError(f"this table offers a different bet called {name!r}. List yours in the table's bets.")
            warnings.warn(f"this Bet is not the table's {name!r}, whose payoff is the one that is paid", stacklevel=3)
        return found[0]

    def check_limits(self, stake: Fraction) -> None:
        if stake < self._least:
            raise ValueError(
                f"a stake of {as_decimal(stake):f} is below the table's limit of {as_decimal(self._least):f}"
            )
        if self._most and stake > self._most:
            raise ValueError(
                f"a stake of {as_decimal(stake):f} is above the table's limit of {as_decimal(self._most):f}"
            )

    @staticmethod
    def hand_of(bet: Bet) -> str | None:
        """The hand that the bet backs, if it is the catalogue's player or banker bet, at any odds."""
        return _family(bet) if bet._in_catalogue and _family(bet) in HANDS else None

    def takes_commission(self, rules: Rules) -> bool:
        """Whether a banker bet on offer ever pays less than it would with no commission."""
        return any(
            payoff_of(bet, rules).payouts[-1] < 1 for bet in self._offered.values() if self.hand_of(bet) == "banker"
        )


def collectable(bet: Bet, payout: Fraction) -> Fraction:
    if payout < -1:
        raise ValueError(f"bet {bet.name!r} can lose more than its stake, which a table cannot collect")
    return payout


def _family(bet: Bet) -> str:
    return bet.name.partition(" (")[0]
