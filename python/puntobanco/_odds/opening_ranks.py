"""What the ranks of the first four cards say about a coup, off the top of a perfectly shuffled shoe.

The places of an opening are 0 and 1 for the player's two cards, and 2 and 3 for the banker's.
"""

from functools import lru_cache

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._support.arrays import Array, Floats

from .catalogue import CATALOGUE
from .draws import chance_by_coup
from .listing import opening_rows
from .payoff import EngineForm, Payoff, payoff_of


def gain_from_ranks(payoff: Payoff, places: tuple[int, ...]) -> Floats:
    """What knowing the ranks in these places adds to a bet's expectation. There is an axis of 13 for each place."""
    payoff.require_only_ranks()
    return _gain_from_ranks(payoff.engine_form, places)


@lru_cache(maxsize=8)
def chance_of_no_tie(rules: Rules, cards: int) -> Floats:
    """Given the ranks in so many places from the start of the opening. There is an axis of 13 for each place."""
    tie = payoff_of(CATALOGUE["tie"], rules)
    on_a_loss, on_a_win = tie.engine_form.floats
    expected = gain_from_ranks(tie, tuple(range(cards))) + float(tie.off_the_top.mean)
    return (on_a_win - expected) / (on_a_win - on_a_loss)


@lru_cache(maxsize=64)
def _gain_from_ranks(form: EngineForm, places: tuple[int, ...]) -> Floats:
    shares, chances = _by_opening(form)
    others = tuple(place for place in range(4) if place not in places)
    expected_given_ranks = shares.sum(axis=others) / chances.sum(axis=others)
    return np.asarray(expected_given_ranks - shares.sum()).round(12)


@lru_cache(maxsize=32)
def _by_opening(form: EngineForm) -> tuple[Array, Array]:
    """For each opening by rank: its share of the bet's expectation, and its chance."""
    by_coup = chance_by_coup(form.rules.decks)
    shares = np.bincount(opening_rows(), by_coup * np.take(form.floats, form.kind_by_coup()))
    chances = np.bincount(opening_rows(), by_coup)
    return np.asarray(shares).reshape((13,) * 4), np.asarray(chances).reshape((13,) * 4)
