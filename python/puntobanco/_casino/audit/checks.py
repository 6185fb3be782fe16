"""What each of an audit's tests returns, and the two standard tests that most of them are built on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._support.arrays import Array, Flags

# A χ² test is made only if this many are expected in every cell. With fewer, its p-value would not hold.
MIN_EXPECTED = 10
TOO_FEW_COUPS = "there are too few coups"
NO_CARDS = "no cards are recorded"


def _no_coups(level: float) -> list[str]:
    return []


@dataclass(frozen=True)
class Tested:
    """A test that was made.

    Attributes:
        test: Its statistic and p-value.
        counts: For each thing that it counted, how many were seen and how many were expected.
        shoes_behind: Takes a level of significance, and returns the indices of the shoes that stand out by themselves.
            It is a function because that search is slow, and is wanted only if the test fails.
        coups_behind: Takes the same level, and says in words which coups stand out, if the test can tell.
    """

    test: AuditTest
    counts: dict[str, tuple[int, float]]
    shoes_behind: Callable[[float], list[int]]
    coups_behind: Callable[[float], list[str]] = _no_coups


@dataclass(frozen=True)
class Untested:
    """A test that the records cannot bear. The reason is worded to follow the word "as"."""

    name: str
    reason: str


Check: TypeAlias = Tested | Untested


def pearson_statistic(seen: Array, expected: Array) -> float:
    return float(((seen - expected) ** 2 / expected).sum())


def chi_square_test(name: str, statistic: float, freedom: int, subject: str) -> AuditTest:
    from scipy.stats import chi2

    return AuditTest(name, float(statistic), float(chi2.sf(statistic, freedom)), f"{subject}; χ², {freedom} d.f.")


def binomial_test(
    name: str, subject: str, labels: tuple[str, str], hits: Flags, shoe: Array, chance: float, leeway: float = 0.0
) -> Tested:
    """Makes the exact, two-sided test of how often something happens.

    Args:
        subject: The words for the hits, such as "ties".
        labels: The names of a hit and of a miss, among the counts.
        hits, shoe: For each trial, whether it is a hit, and the index of its shoe.
        leeway: An honest chance may be this many of one trial's standard deviations either side of `chance`. The count
            is tested against the nearest such chance.
    """
    from scipy.stats import binomtest

    count = int(hits.sum())
    trials = len(hits)
    margin = leeway * math.sqrt(chance * (1 - chance))
    nearest_chance = min(max(count / trials, chance - margin), chance + margin)
    p_value = float(binomtest(count, trials, nearest_chance).pvalue)

    test = AuditTest(name, float(count), p_value, f"{subject}, of {trials:,}; {trials * chance:,.1f} expected")
    cell = np.logical_not(hits).astype(np.uint8)  # A hit is in cell 0, and a miss in cell 1.
    return with_counts(test, labels, cell, shoe, expected=trials * np.array([[chance, 1 - chance]]))


def with_counts(test: AuditTest, labels: Sequence[str | None], cell: Array, shoe: Array, expected: Array) -> Tested:
    """Adds to a test the table of counts that it was made from.

    Args:
        labels: The name of each cell, row by row; or None for a cell that is not worth reporting.
        cell, shoe: For each observation, the index of its cell in the flattened table, and that of its shoe.
        expected: The expected counts. There is a row for each condition, such as the last result, and a column for
            each outcome. A test with no conditions has one row.
    """
    seen = np.bincount(cell, minlength=expected.size)
    counts = {}
    for label, times_seen, times_expected in zip(labels, seen, expected.ravel(), strict=True):
        if label is not None and times_expected:
            counts[label] = (int(times_seen), float(times_expected))
    return Tested(test, counts, partial(_outlying_shoes, cell, shoe, seen, expected))


def _outlying_shoes(cell: Array, shoe: Array, seen: Array, expected: Array, level: float) -> list[int]:
    """Finds the shoes whose own count in some cell is far out, on the same side as that of all the shoes.

    The level is shared among the shoes and the cells, by Bonferroni's rule.
    """
    from scipy.stats import binom

    outcomes = expected.shape[1]
    possible_cells = np.flatnonzero(expected)
    outlying: set[int] = set()
    for index in possible_cells:
        condition, outcome = divmod(index, outcomes)
        trials = np.bincount(shoe[cell // outcomes == condition])
        hits = np.bincount(shoe[cell == index], minlength=len(trials))
        chance = expected[condition, outcome] / expected[condition].sum()
        if seen[index] > expected[condition, outcome]:
            tails = binom.sf(hits - 1, trials, chance)
        else:
            tails = binom.cdf(hits, trials, chance)
        outlying.update(np.flatnonzero(tails < level / len(trials) / len(possible_cells)).tolist())
    return sorted(outlying)
