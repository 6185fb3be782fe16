"""Whether a bet can be paid when only the values of the cards are known, as when every ten and face is typed as 0."""

from functools import cache

import numpy as np

from puntobanco._game.cards import SOME_TEN, Rank
from puntobanco._game.columns import UnknownError
from puntobanco._game.coups import Coups

from .bet import evaluate
from .listing import Listing, every_coup, suitless_codes
from .payoff import Payoff


def is_settled_by_values(payoff: Payoff) -> bool:
    """The bet is tried on every such coup. The columns that need a ten's rank, or any suit, refuse to be read."""
    if not payoff.is_settled_by_cards:
        return False
    listing = _example_coups() if payoff.is_priced_by_tally else every_coup(10)
    assert listing.cells is not None
    codes = np.where(listing.hands == int(Rank.TEN), SOME_TEN, suitless_codes(listing.hands))
    try:
        evaluate(payoff.bet, Coups(payoff.rules, codes[:, :3], codes[:, 3:], listing.cells))
    except UnknownError:
        return False
    return True


@cache
def _example_coups() -> Listing:
    """One coup for each cell and each placing of the tens, which is enough for a bet that a tally prices."""
    listing = every_coup(10)
    assert listing.cells is not None
    tens_as_bits = (listing.hands == int(Rank.TEN)) @ 2 ** np.arange(6)
    _, examples = np.unique(listing.cells.astype(np.int64) * 2**6 + tens_as_bits, return_index=True)
    return listing.only(examples)
