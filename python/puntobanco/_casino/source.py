"""What recorded cards were dealt from: shoes of so many decks, or a continuous shuffler.

A shoe is dealt without replacement, so the deeper it goes, the more evenly it has given each kind of card. Its χ² is
that of independent cards, times the share of the pack that is left. So the χ² tells the size of the pack.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from puntobanco._game.cards import NO_CARD
from puntobanco._game.rules import MAX_COUPS, Rules
from puntobanco._records.history import Records, has_several_tables, shoe_bounds
from puntobanco._support.arrays import Array, Floats

from .recorded_arrays import (
    DECK,
    hands_of,
    kinds_in_a_deck,
    kinds_of_card,
    max_coups_in_a_shoe,
    shoe_lengths,
    shoe_of_each_coup,
)

_MAX_DECKS = 12
# A shoe's χ² is used only if it has this many cards.
_MIN_CARDS = 25
# This many shoes settle the question as well as more would.
_MAX_SHOES = 2000
# With fewer degrees of freedom, a few shoes that were tampered with could pass for another source.
_MIN_FREEDOM = 50
# Another source is ruled out if its p-value is below this.
_P_VALUE_OF_A_MISFIT = 1e-4
# The source that was assumed is in doubt below the first of these p-values, and ruled out below the second.
_P_VALUE_FOR_DOUBT = 0.05
_P_VALUE_FOR_CERTAINTY = 1e-6


@dataclass(frozen=True)
class Source:
    """What the cards came from. Rules with `max_coups=1` stand for a continuous shuffler."""

    rules: Rules
    is_divided: bool  # This is true if the cards are shuffled between the recorded shoes, and nowhere else.

    @property
    def is_a_shuffler(self) -> bool:
        return self.rules.max_coups == 1


@dataclass(frozen=True)
class Rival:
    """A source that the records fit better than they fit the one that was assumed."""

    source: Source
    is_certain: bool


def assumed_source(records: Records, rules: Rules) -> Source:
    """Returns the source that the rules describe."""
    longest = int(shoe_lengths(records).max())
    is_one_long_list = len(records) == 1 and longest > MAX_COUPS
    is_shuffled_within_a_shoe = rules.max_coups is not None and longest > rules.max_coups
    return Source(rules, is_divided=not is_one_long_list and not is_shuffled_within_a_shoe)


def rival_source(records: Records, assumed: Source) -> Rival | None:
    """Returns a source that fits the records better, if there is one."""
    if not assumed.is_divided or assumed.is_a_shuffler:
        return None
    if records.coups is not None:
        rival = _rival_by_cards(records, range(len(records)), assumed.rules)
        if rival is not None:
            return rival
    is_too_long = shoe_lengths(records) > max_coups_in_a_shoe(assumed.rules.decks)
    if is_too_long.mean() > 0.5:
        return Rival(Source(assumed.rules, is_divided=False), is_certain=True)
    return None


def rivals_by_table(records: Records, assumed: Source) -> Iterator[tuple[str, Source]]:
    """If there are several tables, yields each whose own cards are plainly from another source, with that source."""
    if records.coups is None or not has_several_tables(records) or not assumed.is_divided:
        return
    first = 0
    for table, shoes in groupby(records.tables or ()):
        end = first + len(list(shoes))
        rival = _rival_by_cards(records, range(first, end), assumed.rules)
        if rival is not None and rival.is_certain:
            yield table, rival.source
        first = end


@dataclass(frozen=True)
class _Unevenness:
    """How unevenly some shoes gave each kind of card. In the methods, `decks` is None for a continuous shuffler."""

    cards: Array  # This has the number of cards that each shoe gave.
    chi_squares: Floats
    freedom: int  # Each shoe's χ² has this many degrees of freedom.

    def share_left(self, decks: int | None) -> Floats:
        """Returns the share of the pack that each shoe left undealt. A shuffler's cards are never used up."""
        if decks is None:
            return np.ones(len(self.cards))
        return np.asarray((DECK * decks - self.cards).clip(min=1) / (DECK * decks - 1))

    def scaled(self, decks: int | None) -> Floats:
        """Returns statistics that follow the χ² distribution if the cards came from this source."""
        return self.chi_squares / self.share_left(decks)

    def log_likelihood(self, decks: int | None) -> float:
        return float(-(self.scaled(decks) + self.freedom * np.log(self.share_left(decks))).sum() / 2)

    @property
    def total_freedom(self) -> int:
        """Several shoes are compared with each other, which uses up the freedom of one."""
        return self.freedom * max(len(self.cards) - 1, 1)

    def p_value(self, decks: int) -> float:
        """Tests the shoes together against so many decks. The test is two-sided."""
        from scipy.stats import chi2

        below = chi2.cdf(self.scaled(decks).mean() / self.freedom * self.total_freedom, self.total_freedom)
        return float(2 * min(below, 1 - below))

    def fits(self, decks: int | None) -> bool:
        """Whether the shoes are neither too even nor too uneven, and none is far more uneven than the rest."""
        from scipy.stats import chi2

        statistics = self.scaled(decks)
        if len(statistics) == 2:  # Each is then compared with the other, so the two say the same.
            statistics = statistics[:1]
        shoes = len(statistics)
        too_even = chi2.sf(-2 * chi2.logcdf(statistics, self.freedom).sum(), 2 * shoes)  # This is Fisher's method.
        too_uneven = chi2.sf(statistics.sum(), self.freedom * shoes)
        one_stands_out = shoes * chi2.sf(statistics.max(), self.freedom)
        return bool(min(too_even, too_uneven, one_stands_out) >= _P_VALUE_OF_A_MISFIT)


def _rival_by_cards(records: Records, shoes: range, assumed: Rules) -> Rival | None:
    """Finds the likeliest source of these shoes. It is a rival if it fits them, and the assumed one is in doubt."""
    counts = _counts_by_shoe_and_kind(records, shoes[:_MAX_SHOES])
    if not len(counts):
        return None
    in_a_deck = kinds_in_a_deck(kinds_of_card(records))
    unevenness = _unevenness(counts, in_a_deck)
    if not unevenness.freedom:
        return None

    possible_decks = [decks for decks in range(1, _MAX_DECKS + 1) if (counts <= decks * in_a_deck).all()]
    candidates: list[int | None] = [None, *possible_decks]
    likeliest = max(candidates, key=unevenness.log_likelihood)
    if likeliest == assumed.decks or not unevenness.fits(likeliest):
        return None

    p_value = unevenness.p_value(assumed.decks)
    only_a_shuffler_explains_the_copies = likeliest is None and assumed.decks not in possible_decks
    if p_value > _P_VALUE_FOR_DOUBT and not only_a_shuffler_explains_the_copies:
        return None
    is_certain = len(counts) > 1 and unevenness.total_freedom >= _MIN_FREEDOM and p_value < _P_VALUE_FOR_CERTAINTY
    if likeliest is None:
        return Rival(Source(replace(assumed, max_coups=1), is_divided=False), is_certain)
    return Rival(Source(Rules(decks=likeliest), is_divided=True), is_certain)


def _counts_by_shoe_and_kind(records: Records, shoes: range) -> Array:
    """Counts each kind of card in these shoes. Shoes with too few cards get no row."""
    bounds = shoe_bounds(records)
    rows = slice(bounds[shoes.start], bounds[shoes.stop])
    hands = hands_of(records)[rows]
    shoe = shoe_of_each_coup(records)[rows] - shoes.start
    kind_of = kinds_of_card(records)
    kinds = len(kinds_in_a_deck(kind_of))

    cells = (kinds * shoe[:, None] + kind_of[hands])[hands != NO_CARD]
    counts = np.bincount(cells, minlength=len(shoes) * kinds).reshape(len(shoes), kinds)
    return np.asarray(counts[counts.sum(axis=1) >= _MIN_CARDS])


def _unevenness(counts: Array, in_a_deck: Array) -> _Unevenness:
    """One shoe is compared with a deck.

    Several are compared with each other, so that a pack which always has the same wrong cards still shows its size.
    """
    cards = counts.sum(axis=1)
    if len(counts) == 1:
        shares = in_a_deck / DECK
        own_weight = np.zeros(1)
    else:
        counts = counts[:, counts.any(axis=0)]
        shares = counts.sum(axis=0) / cards.sum()
        own_weight = cards / cards.sum()  # A shoe pulls the shares towards its own, which shrinks its χ².
    expected = np.outer(cards, shares)
    chi_squares = ((counts - expected) ** 2 / expected).sum(axis=1) / (1 - own_weight)
    return _Unevenness(cards, chi_squares, freedom=len(shares) - 1)
