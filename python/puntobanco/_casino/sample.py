"""Which coups a record leaves out, and how far that could bias the rest."""

import math

import numpy as np

from puntobanco._game.coups import starts_of
from puntobanco._game.rules import MOST_COUPS, Rules
from puntobanco._records.history import Records
from puntobanco._support.arrays import Array, Flags, Floats

_TIES_DUE = 30  # of so many coups, one is a tie 95 times in 100
_BEYOND_CHANCE = 1e-4
_LAG = 3  # coups, over which a count hardly moves, but the last result is forgotten
_CARDS_A_COUP = 4.94


def shoes_with_ties_kept(records: Records, tie_chance: float) -> Flags:
    """All of them, unless too many have no tie for chance. Then it is those that have one, which may be none.

    Only long shoes can show it. Short ones without a tie say no more than that ties are few, which is to be tested.
    """
    from scipy.stats import poisson

    lengths = np.diff(records._bounds)
    has_tie = np.array(["T" in shoe for shoe in records.results])
    if not has_tie.any():
        return np.full(len(records), lengths.sum() < _TIES_DUE)
    long = lengths >= _TIES_DUE
    due_without = ((1 - tie_chance) ** lengths[long]).sum()
    too_many = poisson.sf((long & ~has_tie).sum() - 1, due_without) < _BEYOND_CHANCE
    return has_tie if too_many else np.ones(len(records), bool)


def counters_leeway(records: Records, rules: Rules) -> Floats | None:
    """By coup, how far its cards could be from a fair sample, if a counter chose the coups. None if none could have.

    The unit is the standard deviation of one card, under any tags. The bound is Cauchy and Schwarz's: the spread of
    the unseen cards' mean tag, times the relative spread of a coup's chance of being recorded. A count moves slowly, so
    only coups that are missing in stretches can have been chosen by it.
    """
    if records.coups is None or rules.max_coups == 1:
        return None
    pack, lengths, numbers = 52 * rules.decks, np.diff(records._bounds), records._coup_numbers
    whole_shoe = min(int(pack / _CARDS_A_COUP), rules.max_coups or MOST_COUPS)
    dealt = (_CARDS_A_COUP * np.arange(MOST_COUPS + 1)).clip(max=pack - 12)
    variances = dealt / (pack - dealt) / (pack - 1)  # of the unseen cards' mean tag, by a coup's place in its shoe

    if numbers is not None and numbers.max() <= MOST_COUPS:  # higher numbers are not places in a shoe
        places = numbers.astype(np.int64) - min(int(numbers.min()), 1)
        (share, persistence), variances = _by_numbers(places, lengths), variances[places]
    else:
        share, persistence = _by_lengths(lengths, whole_shoe)
        variances = np.full(lengths.sum(), variances[:whole_shoe].mean())
    return np.sqrt(variances * persistence * (1 - share) / share) if persistence else None


def _by_numbers(places: Array, lengths: Array) -> tuple[float, float]:
    """The share of coups that are recorded, up to each shoe's last; and how much of that choice lasts, from 0 to 1."""
    spans = np.maximum.reduceat(places, starts_of(lengths)) + 1
    recorded = np.zeros(spans.sum(), bool)
    recorded[starts_of(spans).repeat(lengths) + places] = True
    share = float(recorded.mean())
    if share == 1 or len(recorded) <= _LAG:
        return 1.0, 0.0
    late = np.mean(places > places.max() / 2)
    if late > max(2 / 3, 0.5 + 1.5 / math.sqrt(len(places))):  # as when a count pays only in a shoe's last few coups
        return share, 1.0
    correlation = float(np.mean((recorded[_LAG:] - share) * (recorded[:-_LAG] - share))) / (share * (1 - share))
    return share, correlation if correlation > 3 / math.sqrt(len(recorded)) else 0.0


def _by_lengths(lengths: Array, whole_shoe: int) -> tuple[float, float]:
    """The same without coup numbers. A counter's shoes are short and uneven, and those of an early cut are even."""
    share = float(lengths.mean()) / whole_shoe
    if share < 2 / 3 and lengths.std() > lengths.mean() / 4:
        return share, 1.0
    return 1.0, 0.0
