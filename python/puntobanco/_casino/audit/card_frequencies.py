"""The tests of how often pairs, ranks and suits come. They find cards that were taken from the pack or added to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.recorded_arrays import (
    DECK,
    OPENING_CARDS,
    THIRD_CARDS,
    cards_in_each_shoe,
    coups_of,
    hands_of,
    joined_ranges,
    kinds_in_a_deck,
    shoe_of_each_coup,
)
from puntobanco._game.cards import NO_CARD, RANK_NAMES, RANK_OF, SUIT_LETTERS, SUIT_OF, VALUE_OF
from puntobanco._game.columns import HANDS
from puntobanco._game.coups import hand_codes, ranks_are_known, suits_are_known
from puntobanco._game.places import starts_of
from puntobanco._records.history import Records
from puntobanco._support.arrays import Array

from .baseline import Baseline
from .checks import (
    MIN_EXPECTED,
    NO_CARDS,
    TOO_FEW_COUPS,
    Check,
    Untested,
    binomial_test,
    chi_square_test,
    pearson_statistic,
    with_counts,
)

# A count moves the chance of a pair at most this share as far as that of a card, each in its own standard deviations.
_PAIR_DRIFT = 0.4
_MIN_CARDS_LEFT = 12


def card_frequency_tests(records: Records, baseline: Baseline) -> list[Check]:
    if records.coups is None or not baseline.has_every_tie:
        reason = NO_CARDS if records.coups is None else "the cards of the ties are missing"
        return [Untested(name, reason) for name in ("pairs", "card ranks", "card suits")]

    checks = [_pairs(records, baseline), *_ranks_and_suits(records, baseline)]
    if baseline.leeway_by_coup is not None:
        reason = "coups are missing in stretches, which a counter could have chosen. The tests allow for that"
        checks.append(Untested("small biases in ties, pairs and cards", reason))
    return checks


def _pairs(records: Records, baseline: Baseline) -> Check:
    """Where tens and faces are not told apart, only pairs of ace to nine count."""
    coups = coups_of(records)
    if ranks_are_known(coups):
        ranks_counted = 13
        subject = "hands that open with a pair"
    else:
        ranks_counted = 9
        subject = "hands that open with a pair of ace to nine"

    # All the player's hands come first, and then all the banker's.
    openings = np.vstack([hand_codes(coups, hand)[:, :2] for hand in HANDS])
    shoe = np.tile(shoe_of_each_coup(records), 2)
    first, second = RANK_OF.astype(np.int8)[openings].T
    is_pair = (first == second) & (first >= 0) & (first < ranks_counted)

    decks = baseline.source.rules.decks
    chance = ranks_counted / 13 * (4 * decks - 1) / (DECK * decks - 1)
    return binomial_test("pairs", subject, ("pair", "other"), is_pair, shoe, chance, _PAIR_DRIFT * baseline.leeway())


@dataclass(frozen=True)
class _FairSample:
    """Recorded cards that are a fair sample of the pack."""

    cards: Array
    shoe: Array  # This has the index of each card's shoe.
    variance_ratio: float  # Their counts have this share of the variance that independent cards would give.
    leeway: float  # A counter's choice of coups could bias them by this many standard deviations of one card.


def _ranks_and_suits(records: Records, baseline: Baseline) -> list[Check]:
    coups = coups_of(records)
    sample = _tops_of_shoes(records, baseline) if baseline.source.is_divided else _openings(records, baseline)

    left_out: list[Check] = []
    made = []
    if ranks_are_known(coups):
        made.append(_frequencies("card ranks", sample, RANK_OF, RANK_NAMES))
    else:
        made.append(_frequencies("card values", sample, VALUE_OF, "0123456789"))
        left_out.append(Untested("card ranks", "tens and faces are not told apart"))
    if suits_are_known(coups):
        made.append(_frequencies("card suits", sample, SUIT_OF, SUIT_LETTERS))
    else:
        left_out.append(Untested("card suits", "not every card has its suit"))
    return left_out + made


def _tops_of_shoes(records: Records, baseline: Baseline) -> _FairSample:
    """Takes equally many cards from the top of each shoe, since where a shoe stops depends on its cards.

    They are drawn without replacement, so their counts vary far less than those of independent cards would.
    """
    pack = DECK * baseline.source.rules.decks
    as_dealt = hands_of(records)[:, [*OPENING_CARDS, *THIRD_CARDS]]
    sizes = cards_in_each_shoe(records, as_dealt)
    depth = min(int(np.quantile(sizes, 0.05)), pack - _MIN_CARDS_LEFT)
    taken = np.minimum(sizes, depth)  # The few shortest shoes give all that they have.

    # These index first the list of all the recorded cards, and then the flattened array of hands.
    among_cards = joined_ranges(starts_of(sizes), taken)
    among_places = np.flatnonzero(as_dealt != NO_CARD)[among_cards]
    rows = among_places // as_dealt.shape[1]

    # This is the finite population correction, averaged over the cards.
    variance_ratio = (taken * (pack - taken)).sum() / (pack - 1) / max(taken.sum(), 1)
    cards = as_dealt.ravel()[among_places]
    return _FairSample(cards, shoe_of_each_coup(records)[rows], variance_ratio, baseline.leeway(rows))


def _openings(records: Records, baseline: Baseline) -> _FairSample:
    """Takes each coup's first four cards. Wherever the shuffles fell, they vary no more than independent cards."""
    cards = hands_of(records)[:, OPENING_CARDS].ravel()
    rows = np.flatnonzero(cards != NO_CARD) // len(OPENING_CARDS)
    return _FairSample(cards[cards != NO_CARD], shoe_of_each_coup(records)[rows], 1.0, baseline.leeway(rows))


def _frequencies(name: str, sample: _FairSample, kind_of: Array, labels: Sequence[str]) -> Check:
    """Makes the χ² test of how often each kind of card comes. `kind_of` gives each card code's kind."""
    from scipy.stats import ncx2

    expected = len(sample.cards) * kinds_in_a_deck(kind_of) / DECK
    if expected.min() < MIN_EXPECTED:
        return Untested(name, TOO_FEW_COUPS)

    kinds = kind_of.astype(np.int8)[sample.cards]
    statistic = pearson_statistic(np.bincount(kinds, minlength=len(expected)), expected) / sample.variance_ratio
    freedom = len(expected) - 1
    test = chi_square_test(name, statistic, freedom, "their frequencies")
    if sample.leeway:
        # The largest bias that a counter could cause makes an honest statistic noncentral.
        noncentrality = len(sample.cards) * sample.leeway**2 / sample.variance_ratio
        test = test._replace(p_value=float(ncx2.sf(statistic, freedom, noncentrality)))
    return with_counts(test, labels, kinds, sample.shoe, expected[np.newaxis])
