"""What tells one bet from another in a study."""

from puntobanco._game.rules import Rules
from puntobanco._support.identity.identify import identify

from .bet import UNLISTED, Bet, payoff_function
from .payoff import payoff_of


def identity_of(bet: Bet, rules: Rules) -> str:
    """Text that is equal for two bets only if they pay the same under these rules. The name has no part in it.

    A listed bet is known by what it pays on every coup. One that sees "suited" or "cards" has too many coups for that,
    so it is known by its code, or else its identity is denied: see `_support.identity`. Either way the text starts
    with what the bet sees.
    """
    if bet.sees in UNLISTED:
        return f"{bet.sees}:{identify(payoff_function(bet))}"
    return payoff_of(bet, rules).fingerprint
