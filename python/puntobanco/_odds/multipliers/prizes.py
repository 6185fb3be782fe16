"""The exact law of what some multiplied bets win on a coup, given which of its cards are identical.

Weights are whole numbers, so that a par sheet can count combinations.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from puntobanco._run.engines import Money

from .deck import CARDS, MultiplierDeck
from .patterns import Pattern

MAX_STATES = 500_000

# For one card, how many times it counts for each of the winning bets.
_Powers: TypeAlias = tuple[int, ...]


class Winner(NamedTuple):
    """A bet that has won."""

    amount: Money  # which the product of its cards' multipliers multiplies
    places: int  # a bit for each place whose card counts


class TooManyPrizes(Exception):
    """The bets can win in more than `MAX_STATES` ways."""


def total_weight(deck: MultiplierDeck, cards: int) -> int:
    """The number of equally likely ways in which a draw can fall on so many different cards."""
    odds = deck.odds
    return sum(odds.count_weights) * math.perm(CARDS, cards) * int(sum(odds.level_weights) ** cards)


def prize_weights(deck: MultiplierDeck, winners: Sequence[Winner], pattern: Pattern, most_cards: int) -> Counter[Money]:
    """The weight of each sum of the winners' multiplied amounts. They add up to `total_weight(deck, most_cards)`.

    No more than `most_cards` different cards may count. The answer is shared, and must not be changed.
    """
    powers_by_card = []
    for group in pattern:
        powers = tuple(sum((winner.places >> place) & 1 for place in group) for winner in winners)
        if any(powers):
            powers_by_card.append(powers)
    amounts = tuple(winner.amount for winner in winners)
    return _prize_weights(deck, amounts, tuple(sorted(powers_by_card)), most_cards)


@lru_cache(maxsize=512)
def _prize_weights(
    deck: MultiplierDeck, amounts: tuple[Money, ...], powers_by_card: tuple[_Powers, ...], most_cards: int
) -> Counter[Money]:
    cards = len(powers_by_card)
    spare = total_weight(deck, most_cards) // total_weight(deck, cards)  # the ways of the cards that do not count
    weight_by_hits = [spare * _weight_of_hits(deck, cards, hits) for hits in range(cards + 1)]
    weights = Counter[Money]()
    for (hits, products), weight in _products_by_hits(deck, len(amounts), powers_by_card).items():
        if weight_by_hits[hits]:
            prize = sum(amount * product for amount, product in zip(amounts, products, strict=True))
            weights[prize] += weight * weight_by_hits[hits]
    return weights


def _weight_of_hits(deck: MultiplierDeck, cards: int, hits: int) -> int:
    """Of so many different cards, the ways in which a certain `hits` of them are drawn and the others are not.

    Think of the deck as shuffled, with the drawn cards on top. A card that is not drawn is still given a multiplier,
    which is ignored, so that every case has the same total.
    """
    odds = deck.odds
    misses = cards - hits
    ways = 0
    for count, weight in zip(odds.counts, odds.count_weights, strict=True):
        ways += weight * math.perm(count, hits) * math.perm(CARDS - count, misses)
    return ways * int(sum(odds.level_weights) ** misses)


def _products_by_hits(
    deck: MultiplierDeck, winners: int, powers_by_card: tuple[_Powers, ...]
) -> Counter[tuple[int, tuple[Money, ...]]]:
    """The weight of the multipliers, by how many of the cards are drawn and by each winner's product."""
    states = Counter[tuple[int, tuple[Money, ...]]]({(0, (1,) * winners): 1})
    for powers in powers_by_card:
        after = states.copy()  # These are the cases in which this card is not drawn.
        for multiplier, multiplier_weight in zip(deck.multipliers, deck.odds.level_weights, strict=True):
            factors = [multiplier**power for power in powers]
            for (hits, products), weight in states.items():
                raised = tuple(product * factor for product, factor in zip(products, factors, strict=True))
                after[hits + 1, raised] += weight * multiplier_weight
            if len(after) > MAX_STATES:
                raise TooManyPrizes
        states = after
    return states
