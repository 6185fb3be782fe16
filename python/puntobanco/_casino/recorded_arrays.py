"""The recorded shoes and cards as plain arrays, in the form that the audit and the review both work on.

An array of `hands` has a row for each coup and six columns of card codes: the player's three places, and then the
banker's. A place with no card holds NO_CARD.
"""

import numpy as np

from puntobanco._game.cards import NO_CARD, RANK_OF, VALUE_OF
from puntobanco._game.coups import Coups, both_hands, ranks_are_known, suits_are_known
from puntobanco._records.history import Records, shoe_bounds
from puntobanco._support.arrays import Array, Bytes

# These name columns of an array of hands.
PLAYER_CARDS = slice(0, 3)
BANKER_CARDS = slice(3, 6)
FIRST_CARDS = [0, 3]
SECOND_CARDS = [1, 4]
THIRD_CARDS = [2, 5]
OPENING_CARDS = [0, 1, 3, 4]

# A card's code is one byte. The first 52 codes are the cards of one deck.
CODES = 256
DECK = 52


def coups_of(records: Records) -> Coups:
    """Returns the coups of records that the caller knows to have cards."""
    assert records.coups is not None
    return records.coups


def hands_of(records: Records) -> Bytes:
    """Returns a new array of hands, which the caller may change."""
    return both_hands(coups_of(records))


def shoe_lengths(records: Records) -> Array:
    """Returns the number of coups in each shoe."""
    return np.diff(shoe_bounds(records))


def shoe_of_each_coup(records: Records) -> Array:
    """Returns the index of each coup's shoe."""
    return np.repeat(np.arange(len(records), dtype=np.int32), shoe_lengths(records))


def table_of_each_coup(records: Records) -> Array:
    """Returns, for each coup, a number from 0 that stands for its table. Records that name no tables have one."""
    _, table_of_shoe = np.unique(records.tables or [""] * len(records), return_inverse=True)
    return table_of_shoe.repeat(shoe_lengths(records))


def cards_in_each_shoe(records: Records, hands: Bytes) -> Array:
    cards_before_each_coup = np.append(0, (hands != NO_CARD).sum(axis=1).cumsum())
    return np.diff(cards_before_each_coup[shoe_bounds(records)])


def max_coups_in_a_shoe(decks: int) -> int:
    """A coup takes at least four cards."""
    return DECK * decks // 4


def kinds_of_card(records: Records) -> Array:
    """Returns each card code's kind, as a number from 0.

    Cards are told apart only as far as all the recorded ones can be. So there are 52 kinds if every suit is known, 13
    if every rank is, and otherwise 10 values.
    """
    coups = coups_of(records)
    if suits_are_known(coups):
        return np.arange(CODES, dtype=np.int64)
    kind_of = RANK_OF if ranks_are_known(coups) else VALUE_OF
    return kind_of.astype(np.int64)


def kinds_in_a_deck(kind_of: Array) -> Array:
    """Returns how many cards of each kind one deck has, given each code's kind."""
    return np.bincount(kind_of[:DECK])


def joined_ranges(firsts: Array, lengths: Array) -> Array:
    """Returns some ranges of whole numbers, end to end. From [10, 20] and [2, 3], that is [10, 11, 20, 21, 22]."""
    place_of_each_range = lengths.cumsum() - lengths
    return np.asarray(np.repeat(firsts - place_of_each_range, lengths) + np.arange(lengths.sum()))
