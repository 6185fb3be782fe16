"""An old name, which stays until its last users have moved to `Payoff.identity`."""

from puntobanco._game.rules import Rules

from .bet import Bet
from .payoff import payoff_of


def identity_of(bet: Bet, rules: Rules) -> str:
    return payoff_of(bet, rules).identity
