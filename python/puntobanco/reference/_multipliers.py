"""The multiplied cards that a seed stands for."""

from collections.abc import Iterator, Sequence

from puntobanco._run.drawn import DrawnTable, DrawOdds

from ._stream import FOR_MULTIPLIERS, uniform, words_for


def _by_weight(words: Iterator[int], weights: Sequence[int]) -> int:
    """The place of one of the weights, which is chosen in proportion to its size."""
    ticket = uniform(words, sum(weights))
    place = 0
    while ticket >= weights[place]:
        ticket -= weights[place]
        place += 1
    return place


def drawn_levels(odds: DrawOdds, seed: int, shoe: int, turn: int, coup: int) -> dict[int, int]:
    """The level of each card that is drawn before one coup."""
    words = words_for(seed ^ odds.salt, shoe, FOR_MULTIPLIERS + 256 * coup, turn)
    count = odds.counts[_by_weight(words, odds.count_weights)]
    cards: set[int] = set()
    for highest in range(52 - count, 52):  # This is Floyd's algorithm, under which every set is equally likely.
        card = uniform(words, highest + 1)
        cards.add(highest if card in cards else card)
    return {card: 1 + _by_weight(words, odds.level_weights) for card in sorted(cards)}


def drawn_kind(table: DrawnTable, seed: int, shoe: int, turn: int, coup: int, cell: int, cards: Sequence[int]) -> int:
    """The kind of a multiplied bet's payout on one coup. `cards` are by place."""
    levels = drawn_levels(table.odds, seed, shoe, turn, coup)
    kind = int(table.first_kinds[cell])
    for place, card in enumerate(cards):
        if (table.places[cell] >> place) & 1:
            kind = int(table.next_kinds[kind, levels.get(card, 0)])
    return kind
