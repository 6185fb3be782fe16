"""Effects of removal: how a bet's expectation changes when one card leaves the shoe."""

import math
from dataclasses import dataclass
from fractions import Fraction

from .draws import Draws
from .payoff import Payoff


@dataclass(frozen=True)
class _Removal:
    """One card that could leave the shoe."""

    rank: int
    copies: int  # how many cards like it the shoe holds
    after: Draws


def effects_of_removal(payoff: Payoff, draws: Draws) -> tuple[float, ...]:
    """The effect for each rank, ace to king. It is NaN for a rank of which no card can be removed."""
    removals = _removals(payoff, draws)
    before, *afterwards = payoff.distributions([draws, *(removal.after for removal in removals)])

    # Each card counts by the chance that it was the one removed, now that what is given has happened.
    weighted_changes = [Fraction(0)] * 13
    weights = [0] * 13
    for removal, after in zip(removals, afterwards, strict=True):
        weight = removal.copies * after.total
        if weight:
            weighted_changes[removal.rank] += weight * (after.mean - before.mean)
            weights[removal.rank] += weight
    return tuple(float(weighted_changes[rank] / weights[rank]) if weights[rank] else math.nan for rank in range(13))


def _removals(payoff: Payoff, draws: Draws) -> list[_Removal]:
    """One for each rank that is left; or one for each card, if suits are known and can matter."""
    shoe = draws.shoe
    if shoe.cards is None or not (payoff.may_read_suits or draws.names_suits):
        ranks = [rank for rank in range(13) if shoe.ranks[rank]]
        return [_Removal(rank, shoe.ranks[rank], Draws(shoe.without_rank(rank), draws.given)) for rank in ranks]

    codes = [code for code in range(52) if shoe.cards[code]]
    suits_are_alike = all(shoe.cards[suit::4] == shoe.cards[::4] for suit in range(4))
    if suits_are_alike and payoff.treats_suits_alike and not draws.names_suits:
        codes = codes[::4]  # nothing tells a rank's cards apart, so its club stands for them all
    return [_Removal(code // 4, shoe.cards[code], Draws(shoe.without_card(code), draws.given)) for code in codes]
