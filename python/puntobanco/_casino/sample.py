"""Which coups a record leaves out, and how far that could bias the rest.

Two omissions matter. Many records leave out the ties. And a bettor's log may have only the coups that were bet on,
which are not a fair sample of the cards if the bettor was counting them.
"""

import math
from dataclasses import dataclass

import numpy as np

from puntobanco._game.places import starts_of
from puntobanco._game.rules import MAX_COUPS, Rules
from puntobanco._records.history import Records, coup_numbers
from puntobanco._support.arrays import Array, Flags, Floats

from .recorded_arrays import DECK, shoe_lengths

# This many coups include a tie 95 times in 100.
COUPS_FOR_A_TIE = 30
_BEYOND_CHANCE = 1e-4
# Whether a coup is recorded is correlated with whether the one so many before it was. Over this gap a count hardly
# moves, so a counter shows a correlation. A bettor who goes only by the last result shows none.
_AUTOCORRELATION_LAG = 3
_CARDS_A_COUP = 4.94
_MIN_CARDS_LEFT = 12


def shoes_with_ties_kept(records: Records, tie_chance: float) -> Flags:
    """Says for each shoe whether its ties are taken to be recorded.

    That is true of every shoe, unless more of them have no tie than chance explains. Then it is true only of those
    that have one, which may be none. Only long shoes count as evidence. Short ones without a tie say no more than that
    ties are few, and that is for the audit to test.
    """
    from scipy.special import pdtrc  # This is Poisson's upper tail, and imports much faster than scipy.stats.

    lengths = shoe_lengths(records)
    has_tie = np.array(["T" in shoe for shoe in records.results])
    if not has_tie.any():
        return np.full(len(records), lengths.sum() < COUPS_FOR_A_TIE)

    is_long = lengths >= COUPS_FOR_A_TIE
    seen_without_a_tie = (is_long & ~has_tie).sum()
    expected_without_a_tie = ((1 - tie_chance) ** lengths[is_long]).sum()
    if seen_without_a_tie and pdtrc(seen_without_a_tie - 1, expected_without_a_tie) < _BEYOND_CHANCE:
        return has_tie
    return np.ones(len(records), bool)


@dataclass(frozen=True)
class _Selection:
    """How the recorded coups were picked from those that were dealt."""

    share: float  # This share of the coups is recorded.
    persistence: float  # This runs from 0, if the gaps are scattered, to 1, if they come in long stretches.


_EVERY_COUP = _Selection(share=1.0, persistence=0.0)


def counters_leeway(records: Records, rules: Rules) -> Floats | None:
    """Says for each coup how far its cards could be from a fair sample, if a counter chose which coups to record.

    The unit is the standard deviation of one card, under any tags. The bound is the Cauchy–Schwarz inequality: the
    spread of the unseen cards' mean tag, times the relative spread of a coup's chance of being recorded.

    A count moves slowly, so only coups that are missing in stretches can have been chosen by it. If there are no such
    stretches, this returns None.
    """
    if records.coups is None or rules.max_coups == 1:
        return None
    pack = DECK * rules.decks
    lengths = shoe_lengths(records)
    variance_by_place = _variance_of_the_mean_tag(pack)

    numbers = coup_numbers(records)
    if numbers is not None and numbers.max() <= MAX_COUPS:  # Higher numbers cannot be places in a shoe.
        first_number = min(int(numbers.min()), 1)
        places = numbers.astype(np.int64) - first_number
        selection = _selection_by_places(places, lengths)
        variances = variance_by_place[places]
    else:
        coups_in_a_whole_shoe = min(int(pack / _CARDS_A_COUP), rules.max_coups or MAX_COUPS)
        selection = _selection_by_lengths(lengths, coups_in_a_whole_shoe)
        variances = np.full(lengths.sum(), variance_by_place[:coups_in_a_whole_shoe].mean())

    if not selection.persistence:
        return None
    return np.sqrt(variances * selection.persistence * (1 - selection.share) / selection.share)


def _variance_of_the_mean_tag(pack: int) -> Floats:
    """Returns the variance of the unseen cards' mean tag before each coup of a shoe, for tags of variance 1."""
    dealt = (_CARDS_A_COUP * np.arange(MAX_COUPS + 1)).clip(max=pack - _MIN_CARDS_LEFT)
    return np.asarray(dealt / (pack - dealt) / (pack - 1))


def _selection_by_places(places: Array, lengths: Array) -> _Selection:
    """Judges by each coup's place in its shoe. A shoe is taken to end at its last recorded coup."""
    coups_dealt = np.maximum.reduceat(places, starts_of(lengths)) + 1
    is_recorded = np.zeros(coups_dealt.sum(), bool)
    is_recorded[starts_of(coups_dealt).repeat(lengths) + places] = True
    share = float(is_recorded.mean())
    if share == 1 or len(is_recorded) <= _AUTOCORRELATION_LAG:
        return _EVERY_COUP

    # A count that pays only in a shoe's last few coups leaves a log that is mostly from late in the shoe.
    share_late = np.mean(places > places.max() / 2)
    if share_late > max(2 / 3, 0.5 + 1.5 / math.sqrt(len(places))):
        return _Selection(share, persistence=1.0)

    deviations = is_recorded - share
    covariance = float(np.mean(deviations[_AUTOCORRELATION_LAG:] * deviations[:-_AUTOCORRELATION_LAG]))
    autocorrelation = covariance / (share * (1 - share))
    is_beyond_chance = autocorrelation > 3 / math.sqrt(len(is_recorded))
    return _Selection(share, persistence=autocorrelation if is_beyond_chance else 0.0)


def _selection_by_lengths(lengths: Array, coups_in_a_whole_shoe: int) -> _Selection:
    """Judges without coup numbers. A counter's shoes are short and uneven, while an early cut makes them even."""
    share = float(lengths.mean()) / coups_in_a_whole_shoe
    if share < 2 / 3 and lengths.std() > lengths.mean() / 4:
        return _Selection(share, persistence=1.0)
    return _EVERY_COUP
