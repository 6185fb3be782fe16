"""Multiplied cards, as they cross into an engine. csrc/bindings/arguments.cpp and the reference read these by name.

The six places of a coup are here the player's first two cards, the banker's first two, and the fifth and sixth cards.
"""

from typing import NamedTuple

from puntobanco._support.arrays import Array


class DrawOdds(NamedTuple):
    """How the multiplied cards of a coup are drawn. A chance is a weight, as a share of the sum of its list.

    A card's level is 0 if it was not drawn. Otherwise it is the place of its multiplier, from 1 for the smallest.
    """

    salt: int  # It is mixed into the seed, so that different games have independent draws.
    counts: tuple[int, ...]  # the numbers of cards that may be drawn, ascending
    count_weights: tuple[int, ...]
    level_weights: tuple[int, ...]  # from level 1


class DrawnTable(NamedTuple):
    """Which of its `distinct` payouts a multiplied bet makes. An engine takes it wherever `tally` takes a `PayTable`.

    A coup starts with the kind of its cell. Each card that counts then moves it on, to next_kinds[kind, card's level].
    """

    odds: DrawOdds
    distinct: int
    first_kinds: Array  # by cell
    places: Array  # by cell: a bit for each place whose card counts
    next_kinds: Array
