"""What each stake at a table wins or loses on a coup."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from puntobanco._game.coups import Coup
from puntobanco._game.outcomes import Winner
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import MAKERS
from puntobanco._odds.payoff import as_fraction
from puntobanco._support.money import decimal_places

from .offer import check_collectable, hand_backed

_SMALLEST_AMOUNT = Fraction(1, 10**8)  # A win that no decimal can hold is rounded down to a multiple of this.
_BANKER_BEFORE_COMMISSION = MAKERS["banker"](pays=1)


@dataclass
class Purse:
    """One person's money."""

    chips: Fraction  # without the stakes
    stakes: dict[Bet, Fraction] = field(default_factory=dict)


@dataclass(frozen=True)
class Settlement:
    """What becomes of one stake."""

    name: str  # of the person
    bet: Bet
    stake: Fraction
    net_win: Fraction  # after the commission
    commission: Fraction
    stays: bool  # A tie leaves a stake on the player or the banker where it is.


def settlements(purses: Mapping[str, Purse], coup: Coup, commission_step: Fraction | None) -> list[Settlement]:
    """Works out every stake's settlement. It moves no money, so a payoff that fails leaves the purses as they were."""
    found = []
    for name, purse in purses.items():
        for bet, stake in purse.stakes.items():
            found.append(_settlement(name, bet, stake, coup, commission_step))
    return found


def _settlement(name: str, bet: Bet, stake: Fraction, coup: Coup, commission_step: Fraction | None) -> Settlement:
    payout = as_fraction(bet.pays(coup))
    check_collectable(bet, payout)
    net_win = stake * payout
    if decimal_places(net_win) is None:  # as at odds of 7 to 6
        net_win = math.floor(net_win / _SMALLEST_AMOUNT) * _SMALLEST_AMOUNT

    hand = hand_backed(bet)
    commission = Fraction(0)
    if hand == "banker" and net_win > 0:
        gross_win = stake * as_fraction(_BANKER_BEFORE_COMMISSION.pays(coup))
        if net_win < gross_win:
            commission = min(_rounded_up(gross_win - net_win, commission_step), gross_win)
            net_win = gross_win - commission

    stays = hand is not None and coup.winner == Winner.TIE and net_win == 0
    return Settlement(name, bet, stake, net_win, commission, stays)


def _rounded_up(amount: Fraction, step: Fraction | None) -> Fraction:
    return amount if step is None else math.ceil(amount / step) * step
