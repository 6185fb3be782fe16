"""What recorded cards were dealt from: shoes of so many decks, or a continuous shuffler.

A shoe is dealt without replacement, so the deeper it goes, the more evenly it has given each kind of card.
Its χ² is that of independent cards, times the share of the pack that is left. That share tells the size of the pack.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from puntobanco._game.cards import NO_CARD
from puntobanco._game.rules import MOST_COUPS, Rules
from puntobanco._records.history import Records
from puntobanco._support.arrays import Array, Floats

from .transcription import hands_of, kinds_of_card, shoe_of_each_coup

_LEAST_CARDS = 25  # in a shoe, for its χ² to be used
_MOST_SHOES = 2000  # which settle the question as well as more would
_LEAST_FREEDOM = 50  # with less, a few shoes that were tampered with could pass for another source
_MISFIT = 1e-4  # the p-value below which a source is ruled out
_DOUBTFUL, _IMPOSSIBLE = 0.05, 1e-6  # the same, for the source that was assumed


class Source(NamedTuple):
    rules: Rules
    divided: bool  # whether the cards are shuffled only between the recorded shoes


class Rival(NamedTuple):
    """A source that the records fit better than they do the one that was assumed."""

    source: Source
    is_certain: bool


def assumed_source(records: Records, rules: Rules) -> Source:
    longest = int(np.diff(records._bounds).max())
    is_one_list = len(records) == 1 and longest > MOST_COUPS
    return Source(rules, not is_one_list and longest <= (rules.max_coups or longest))


def rival_source(records: Records, assumed: Source) -> Rival | None:
    if not assumed.divided or assumed.rules.max_coups == 1:
        return None
    rival = None if records.coups is None else _by_cards(records, range(len(records)), assumed.rules)
    most_are_too_long = np.mean(np.diff(records._bounds) > 13 * assumed.rules.decks) > 0.5
    if rival is None and most_are_too_long:
        return Rival(Source(assumed.rules, divided=False), is_certain=True)
    return rival


def rivals_by_table(records: Records, assumed: Source) -> Iterator[tuple[str, Rules]]:
    """Each table whose own cards are plainly from another source, if there are several."""
    if records.coups is None or not records._has_several_tables or not assumed.divided:
        return
    first = 0
    for table, shoes in groupby(records.tables or ()):
        end = first + len(list(shoes))
        rival = _by_cards(records, range(first, end), assumed.rules)
        if rival is not None and rival.is_certain:
            yield table, rival.source.rules
        first = end


def _by_cards(records: Records, shoes: range, rules: Rules) -> Rival | None:
    from scipy.stats import chi2

    held = _held(records, shoes[:_MOST_SHOES])
    if not len(held):
        return None
    sizes, in_a_deck = held.sum(axis=1), np.bincount(kinds_of_card(records)[:52])
    statistics, freedom = _unevenness(held, in_a_deck)
    if not freedom:
        return None

    def share_left(decks: int | None) -> Floats:
        """In each shoe. None stands for a continuous shuffler, whose cards are never used up."""
        if decks is None:
            return np.ones(len(sizes))
        return np.asarray((52 * decks - sizes).clip(min=1) / (52 * decks - 1))

    def log_likelihood(decks: int | None) -> float:
        return float(-(statistics / share_left(decks) + freedom * np.log(share_left(decks))).sum() / 2)

    possible = [None, *(decks for decks in range(1, 13) if (held <= decks * in_a_deck).all())]
    best = max(possible, key=log_likelihood)
    if best == rules.decks or not _fits(statistics / share_left(best), freedom):
        return None

    total_freedom = freedom * max(len(held) - 1, 1)
    below = chi2.cdf((statistics / share_left(rules.decks)).mean() / freedom * total_freedom, total_freedom)
    p_value = 2 * min(below, 1 - below)  # of the assumed number of decks
    if p_value > _DOUBTFUL and (rules.decks in possible or best is not None):
        return None
    is_certain = len(held) > 1 and total_freedom >= _LEAST_FREEDOM and p_value < _IMPOSSIBLE
    if best is None:
        return Rival(Source(replace(rules, max_coups=1), divided=False), is_certain)
    return Rival(Source(Rules(decks=best), divided=True), is_certain)


def _held(records: Records, shoes: range) -> Array:
    """The number of each kind of card, in each of those shoes that has enough."""
    rows = slice(records._bounds[shoes.start], records._bounds[shoes.stop])
    hands, shoe = hands_of(records)[rows], shoe_of_each_coup(records)[rows] - shoes.start
    kind_of = kinds_of_card(records)
    kinds = int(kind_of[:52].max()) + 1
    cells = (kinds * shoe[:, None] + kind_of[hands])[hands != NO_CARD]
    held = np.bincount(cells, minlength=len(shoes) * kinds).reshape(len(shoes), kinds)
    return np.asarray(held[held.sum(axis=1) >= _LEAST_CARDS])


def _unevenness(held: Array, in_a_deck: Array) -> tuple[Floats, int]:
    """Each shoe's χ², and its degrees of freedom.

    Several shoes are compared with each other, so that a pack which always has the same wrong cards is still a pack.
    """
    sizes = held.sum(axis=1)
    if len(held) == 1:
        shares, own_weight = in_a_deck / 52, np.zeros(1)
    else:
        held = held[:, held.any(axis=0)]
        shares, own_weight = held.sum(axis=0) / sizes.sum(), sizes / sizes.sum()
    expected = np.outer(sizes, shares)
    return ((held - expected) ** 2 / expected).sum(axis=1) / (1 - own_weight), len(shares) - 1


def _fits(statistics: Floats, freedom: int) -> bool:
    """Whether the shoes are neither too even nor too uneven, and no one of them is far more uneven than the rest."""
    from scipy.stats import chi2

    shoes = len(statistics)
    if shoes == 2:  # each is then compared with the other, so that the two say the same
        statistics, shoes = statistics[:1], 1
    too_even = chi2.sf(-2 * chi2.logcdf(statistics, freedom).sum(), 2 * shoes)  # by Fisher's method
    too_uneven = chi2.sf(statistics.sum(), freedom * shoes)
    one_stands_out = shoes * chi2.sf(statistics.max(), freedom)
    return bool(min(too_even, too_uneven, one_stands_out) >= _MISFIT)
