"""Old names, which stay until their last users have moved to `_odds.payoff`."""

from .payoff import NoExactOddsError, UnknownSuitsError

__all__ = ["NoExactOddsError", "UnknownSuitsError"]
