"""A name that lives in `bet_names`."""

from .bet_names import canonical_bet

bet_key = canonical_bet
