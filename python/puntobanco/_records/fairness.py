"""Statistical tests of recorded shoes. A test is left out if there are too few coups for its p-value to hold."""

import math
import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUIT_OF, SUITLESS, VALUE_OF
from .._game.coups import HANDS, Coups
from .._game.outcomes import WINNER_NAMES, Winner
from .._game.rules import Rules
from .._odds.exact import off_the_top
from .._support.arrays import Array
from .._support.extras import require
from .._support.public import public
from .records import Records

_LEAST_EXPECTED = 10  # in any cell of a χ² test


@public
class AuditTest(NamedTuple):
    """One statistical test. Its p-value is not corrected for the others."""

    name: str
    statistic: float
    p_value: float
    description: str


def _stats() -> Any:
    return require("scipy.stats", "records", "audit")


def _chi_square(name: str, statistic: float, freedom: int, what: str) -> AuditTest:
    return AuditTest(name, float(statistic), float(_stats().chi2.sf(statistic, freedom)), f"{what}; χ², {freedom} d.f.")


def _binomial(name: str, count: int, trials: int, chance: float, what: str) -> AuditTest:
    p_value = float(_stats().binomtest(int(count), int(trials), chance).pvalue)
    return AuditTest(name, float(count), p_value, f"{what}, of {trials:,}; {trials * chance:,.1f} expected")


def chances_of(rules: Rules) -> Array:
    return np.array([float(off_the_top(rules).probability(name)) for name in WINNER_NAMES])


def run_tests(records: Records, rules: Rules) -> list[AuditTest]:
    winners, chances = records._winners, chances_of(rules)
    shoe = np.repeat(np.arange(len(records), dtype=np.int32), np.diff(records._bounds))
    decided = winners != Winner.TIE
    tests = [
        *_winners(winners, chances),
        *(list(_succession(winners, shoe, 3)) or _succession(winners[decided], shoe[decided], 2)),
        *_streaks(winners[decided], shoe[decided], chances[:2] / chances[:2].sum()),
        *_repeats(records.results, chances),
    ]
    if records.coups is not None:
        tests += [*_pairs(records.coups, rules), *_cards(records.coups, records._bounds, rules)]
    return tests


def _winners(winners: Array, chances: Array) -> Iterator[AuditTest]:
    counts, expected = np.bincount(winners, minlength=3), len(winners) * chances
    if expected.min() >= _LEAST_EXPECTED:
        yield _chi_square("winners", ((counts - expected) ** 2 / expected).sum(), 2, "against the exact odds")
    else:
        yield _binomial("winners", counts[Winner.BANKER], len(winners), chances[Winner.BANKER], "banker wins")
        yield _binomial("ties", counts[Winner.TIE], len(winners), chances[Winner.TIE], "ties")


def _succession(winners: Array, shoe: Array, kinds: int) -> Iterator[AuditTest]:
    same_shoe = shoe[1:] == shoe[:-1]
    table = np.bincount((kinds * winners[:-1] + winners[1:])[same_shoe], minlength=kinds**2).reshape(kinds, kinds)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / max(table.sum(), 1)
    if expected.min() >= _LEAST_EXPECTED:
        what = "each result against the next" + ", ties skipped" * (kinds == 2)
        yield _chi_square("independence", ((table - expected) ** 2 / expected).sum(), (kinds - 1) ** 2, what)


def _streaks(winners: Array, shoe: Array, chances: Array) -> Iterator[AuditTest]:
    """How often a run of each length goes on. Unlike a count of whole runs, a shoe's end does not bias this."""
    if len(winners) < 2:
        return
    asked = shoe[1:] == shoe[:-1]
    goes_on = asked & (winners[1:] == winners[:-1])
    places = np.arange(len(goes_on))
    before = (places - np.maximum.accumulate(np.where(np.append(False, goes_on[:-1]), 0, places)))[asked]
    # Each length is half as common as the last. The last class takes all longer runs.
    classes = min(int(math.log2(max(len(before), 1) / (4 * _LEAST_EXPECTED))) + 1, 12)
    if len(before) < 4 * _LEAST_EXPECTED:
        return
    length, chance = np.minimum(before, classes - 1), chances[winners[:-1][asked]]
    excess, variance = np.bincount(length, goes_on[asked] - chance), np.bincount(length, chance * (1 - chance))
    seen = variance > 0
    yield _chi_square(
        "streaks", (excess[seen] ** 2 / variance[seen]).sum(), int(seen.sum()), "how often runs of each length go on"
    )


def _repeats(results: list[str], chances: Array) -> Iterator[AuditTest]:
    if len(results) < 2:
        return
    shared = max(len(os.path.commonprefix(neighbours)) for neighbours in pairwise(sorted(results)))  # noqa: RUF071
    pairs = math.comb(sum(len(shoe) >= shared for shoe in results), 2)
    p_value = float(_stats().binom.sf(0, pairs, (chances**2).sum() ** shared))
    yield AuditTest("repeated shoes", float(shared), p_value, "the longest opening that two shoes share")


def _pairs(coups: Coups, rules: Rules) -> Iterator[AuditTest]:
    """Where tens and faces are not told apart, only pairs of ace to nine count."""
    hands = np.vstack([coups._hands[hand][:, :2] for hand in HANDS])
    ranks, vague = RANK_OF.astype(np.int8)[hands], max(coups._vaguest.values()) == SOME_TEN
    pairs = (ranks[:, 0] == ranks[:, 1]) & (ranks[:, 0] >= 0) & (ranks[:, 0] < (9 if vague else 13))
    chance = (9 if vague else 13) / 13 * (4 * rules.decks - 1) / (52 * rules.decks - 1)
    yield _binomial("pairs", pairs.sum(), len(hands), chance, "hands that open with a pair" + " of ace to nine" * vague)


def _cards(coups: Coups, bounds: Array, rules: Rules) -> Iterator[AuditTest]:
    """Takes equally many cards from the top of each shoe, since where a shoe stops depends on its cards.

    They are drawn without replacement, so they vary far less than independent cards would.
    """
    player, banker = (coups._hands[hand] for hand in HANDS)
    in_order = np.hstack([player[:, :2], banker[:, :2], player[:, 2:], banker[:, 2:]])
    dealt = np.append(0, (in_order != NO_CARD).sum(axis=1).cumsum())[bounds]
    pack = 52 * rules.decks
    taken = np.minimum(np.diff(dealt), min(int(np.quantile(np.diff(dealt), 0.05)), pack - 12))
    cards = in_order[in_order != NO_CARD]
    cards = np.concatenate(
        [cards[start : start + count] for start, count in zip(dealt.tolist(), taken.tolist(), strict=False)]
    )
    shrinkage = (taken * (pack - taken)).sum() / (pack - 1) / max(taken.sum(), 1)

    vaguest = max(coups._vaguest.values())
    kinds = [("card values", VALUE_OF)] if vaguest == SOME_TEN else [("card ranks", RANK_OF)]
    for name, kind_of in kinds + [("card suits", SUIT_OF)] * (vaguest < SUITLESS):
        expected = len(cards) * np.bincount(kind_of[:52]) / 52
        counts = np.bincount(kind_of.astype(np.int8)[cards], minlength=len(expected))
        if expected.min() >= _LEAST_EXPECTED:
            statistic = ((counts - expected) ** 2 / expected).sum() / shrinkage
            yield _chi_square(name, statistic, len(expected) - 1, "their frequencies")


def detectable_bias(coups: int, chances: Array, level: float, power: float) -> float:
    """The share of coups that, moved from player to banker, the winners test would catch with that power."""
    stats = _stats()
    critical = stats.chi2.isf(level, 2)
    needed = require("scipy.optimize", "records", "audit").brentq(
        lambda shift: stats.ncx2.sf(critical, 2, shift) - power, 1e-9, 1e4
    )
    return math.sqrt(needed / (coups * (1 / chances[:2]).sum()))
