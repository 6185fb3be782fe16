"""Statistical tests of recorded shoes. A test is left out if there are too few coups for its p-value to hold."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._game.cards import NO_CARD, RANK_NAMES, RANK_OF, SOME_TEN, SUIT_LETTERS, SUIT_OF, SUITLESS, VALUE_OF
from .._game.coups import HANDS, Coups
from .._game.outcomes import WINNER_LETTERS, WINNER_NAMES, Winner
from .._game.rules import Rules
from .._odds.exact import off_the_top
from .._support.arrays import Array
from .records import Records
from .repeats import shared_opening, shared_stretch
from .verdict import AuditTest as AuditTest

_LEAST_EXPECTED = 10  # in any cell of a χ² test
_TIES_DUE = 30  # of so many coups, one is a tie 95 times in 100
_FEW = "there are too few coups"


class Tested(NamedTuple):
    test: AuditTest
    counts: dict[str, tuple[int, float]]  # of each thing, how many were seen and how many expected
    shoes: Callable[[float], list[int]]  # the places of those that stand out by themselves, at a significance
    coups: Callable[[float], list[str]] = lambda _: []  # and where in them, in words, if the test can tell


class Untested(NamedTuple):
    name: str
    why: str


_Outcomes = Iterator[Tested | Untested]


def _stats() -> Any:
    from scipy import stats  # which is slow to import

    return stats


def _chi_square(name: str, statistic: float, freedom: int, what: str) -> AuditTest:
    return AuditTest(name, float(statistic), float(_stats().chi2.sf(statistic, freedom)), f"{what}; χ², {freedom} d.f.")


def _binomial(name: str, labels: Sequence[str], hits: Array, shoe: Array, chance: float, what: str) -> Tested:
    count, trials = int(hits.sum()), len(hits)
    what = f"{what}, of {trials:,}; {trials * chance:,.1f} expected"
    test = AuditTest(name, float(count), float(_stats().binomtest(count, trials, chance).pvalue), what)
    return _tested(test, labels, (~hits).view(np.uint8), shoe, trials * np.array([[chance, 1 - chance]]))


def _tested(test: AuditTest, labels: Sequence[str], cell: Array, shoe: Array, expected: Array) -> Tested:
    """Each observation has a shoe, and a cell of `expected`: a row for what was given, a column for what followed."""
    kinds, flat = expected.shape[1], expected.ravel()
    seen = np.bincount(cell, minlength=expected.size)

    def shoes(level: float) -> list[int]:
        """Those that are far out in some cell, on the same side as the whole."""
        places, found, binom = np.flatnonzero(flat), set(), _stats().binom
        for place in places:
            trials = np.bincount(shoe[cell // kinds == place // kinds])
            hits = np.bincount(shoe[cell == place], minlength=len(trials))
            chance = flat[place] / expected[place // kinds].sum()
            tails = binom.sf(hits - 1, trials, chance) if seen[place] > flat[place] else binom.cdf(hits, trials, chance)
            found.update(np.flatnonzero(tails < level / len(trials) / len(places)).tolist())
        return sorted(found)

    counts = {label: (int(n), float(due)) for label, n, due in zip(labels, seen, flat, strict=True) if label and due}
    return Tested(test, counts, shoes)


def chances_of(records: Records, rules: Rules) -> Array:
    """Of player, banker and tie; or of the first two alone, if it is plain that ties were not recorded."""
    chances = np.array([float(off_the_top(rules).probability(name)) for name in WINNER_NAMES])
    kept = sum(map(len, records.results)) < _TIES_DUE or any("T" in shoe for shoe in records.results)
    return chances if kept else chances[:2] / chances[:2].sum()


def run_tests(records: Records, rules: Rules, chances: Array) -> _Outcomes:
    winners, bounds = records._winners, records._bounds
    shoe = np.repeat(np.arange(len(records), dtype=np.int32), np.diff(bounds))
    decided = winners != Winner.TIE
    yield from _winners(winners, shoe, chances)
    succession = _succession(winners, shoe, 3) or _succession(winners[decided], shoe[decided], 2)
    yield succession or Untested("independence", _FEW)
    yield _streaks(winners[decided], shoe[decided], chances[:2] / chances[:2].sum())
    yield _repeats(records.results, winners, bounds, chances)
    if records.coups is None or len(chances) == 2:
        why = "no cards are recorded" if records.coups is None else "the cards of the ties are missing"
        yield from (Untested(name, why) for name in ("pairs", "card ranks", "card suits"))
    else:
        yield _pairs(records.coups, shoe, rules)
        yield from _cards(records.coups, bounds, rules)


def _winners(winners: Array, shoe: Array, chances: Array) -> _Outcomes:
    expected, banker = len(winners) * chances, winners == Winner.BANKER
    if len(chances) == 2:
        what = "banker wins against player wins"
        yield _binomial("winners", ("banker", "player"), banker, shoe, chances[Winner.BANKER], what)
        yield Untested("ties", "no ties are recorded. Banker is tested against player")
    elif expected.min() >= _LEAST_EXPECTED:
        statistic = ((np.bincount(winners, minlength=3) - expected) ** 2 / expected).sum()
        test = _chi_square("winners", statistic, 2, "against the exact odds")
        yield _tested(test, WINNER_NAMES, winners, shoe, expected[None])
    else:
        yield _binomial("winners", ("banker", "other"), banker, shoe, chances[Winner.BANKER], "banker wins")
        yield _binomial("ties", ("tie", "other"), winners == Winner.TIE, shoe, chances[Winner.TIE], "ties")


def _succession(winners: Array, shoe: Array, kinds: int) -> Tested | None:
    same_shoe = shoe[1:] == shoe[:-1]
    cell = (kinds * winners[:-1] + winners[1:])[same_shoe]
    table = np.bincount(cell, minlength=kinds**2).reshape(kinds, kinds)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / max(table.sum(), 1)
    if expected.min() < _LEAST_EXPECTED:
        return None
    what = "each result against the next" + ", ties skipped" * (kinds == 2)
    test = _chi_square("independence", ((table - expected) ** 2 / expected).sum(), (kinds - 1) ** 2, what)
    labels = [first + second for first in WINNER_LETTERS[:kinds] for second in WINNER_LETTERS[:kinds]]
    return _tested(test, labels, cell, shoe[1:][same_shoe], expected)


def _streaks(winners: Array, shoe: Array, chances: Array) -> Tested | Untested:
    """How often a run of each length goes on. Unlike a count of whole runs, a shoe's end does not bias this."""
    asked = shoe[1:] == shoe[:-1]
    if asked.sum() < 4 * _LEAST_EXPECTED:
        return Untested("streaks", _FEW)
    goes_on = asked & (winners[1:] == winners[:-1])
    places = np.arange(len(goes_on))
    before = (places - np.maximum.accumulate(np.where(np.append(False, goes_on[:-1]), 0, places)))[asked]
    # Each length is half as common as the last. The last class takes all longer runs.
    classes = min(int(math.log2(len(before) / (4 * _LEAST_EXPECTED))) + 1, 12)
    length, chance = np.minimum(before, classes - 1).astype(np.uint8), chances[winners[:-1][asked]]
    excess, variance = np.bincount(length, goes_on[asked] - chance), np.bincount(length, chance * (1 - chance))
    test = _chi_square("streaks", (excess**2 / variance).sum(), len(excess), "how often runs of each length go on")
    expected = np.column_stack([np.bincount(length, chance), np.bincount(length, 1 - chance)])
    labels = [label for n in range(1, len(excess) + 1) for label in (f"after {n}" + "+" * (n == classes), "")]
    return _tested(test, labels, 2 * length + ~goes_on[asked], shoe[1:][asked], expected)


def _repeats(results: list[str], winners: Array, bounds: Array, chances: Array) -> Tested | Untested:
    """A shared opening is sought apart, since a shorter one is telling. The p-value allows for the two looks."""
    if sum(map(bool, results)) < 2:
        return Untested("repeated shoes", "there is only one shoe")
    alike = float((chances**2).sum())
    repeats = {"opening": shared_opening(results, alike), "stretch": shared_stretch(winners, bounds, alike)}
    kind, rarer = min(repeats.items(), key=lambda entry: entry[1].expected)
    p_value = -math.expm1(-2 * rarer.expected)
    test = AuditTest("repeated shoes", float(rarer.length), p_value, f"the longest {kind} that two shoes share")

    def sharing(level: float) -> list[int]:
        rarity = -math.log1p(-level) / 2
        return sorted({shoe for one in repeats.values() if one.expected <= rarity for shoe in one.sharing(rarity)})

    counts = {f"same {kind} of {one.length}": (one.pairs, one.expected) for kind, one in repeats.items() if one.length}
    return Tested(test, counts, sharing)


def _pairs(coups: Coups, shoe: Array, rules: Rules) -> Tested:
    """Where tens and faces are not told apart, only pairs of ace to nine count."""
    hands = np.vstack([coups._hands[hand][:, :2] for hand in HANDS])
    ranks, vague = RANK_OF.astype(np.int8)[hands], max(coups._vaguest.values()) == SOME_TEN
    pairs = (ranks[:, 0] == ranks[:, 1]) & (ranks[:, 0] >= 0) & (ranks[:, 0] < (9 if vague else 13))
    chance = (9 if vague else 13) / 13 * (4 * rules.decks - 1) / (52 * rules.decks - 1)
    what = "hands that open with a pair" + " of ace to nine" * vague
    return _binomial("pairs", ("pair", "other"), pairs, np.tile(shoe, 2), chance, what)


def _cards(coups: Coups, bounds: Array, rules: Rules) -> _Outcomes:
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
    shoe = np.repeat(np.arange(len(taken), dtype=np.int32), taken)
    shrinkage = (taken * (pack - taken)).sum() / (pack - 1) / max(taken.sum(), 1)

    vaguest = max(coups._vaguest.values())
    kinds: list[tuple[str, Array, Sequence[str]]] = [("card ranks", RANK_OF, RANK_NAMES)]
    if vaguest == SOME_TEN:
        kinds = [("card values", VALUE_OF, "0123456789")]
        yield Untested("card ranks", "tens and faces are not told apart")
    if vaguest < SUITLESS:
        kinds.append(("card suits", SUIT_OF, SUIT_LETTERS))
    else:
        yield Untested("card suits", "not every card has its suit")
    for name, kind_of, labels in kinds:
        expected, cell = len(cards) * np.bincount(kind_of[:52]) / 52, kind_of.astype(np.int8)[cards]
        if expected.min() < _LEAST_EXPECTED:
            yield Untested(name, _FEW)
            continue
        statistic = ((np.bincount(cell, minlength=len(expected)) - expected) ** 2 / expected).sum() / shrinkage
        test = _chi_square(name, statistic, len(expected) - 1, "their frequencies")
        yield _tested(test, labels, cell, shoe, expected[None])


def detectable_bias(coups: int, chances: Array, level: float, power: float) -> float:
    """The share of coups that, moved from player to banker, the winners test would catch with that power."""
    from scipy.optimize import brentq

    stats, freedom = _stats(), len(chances) - 1
    critical = stats.chi2.isf(level, freedom)
    needed = brentq(lambda shift: stats.ncx2.sf(critical, freedom, shift) - power, 1e-9, 1e4)
    return math.sqrt(needed / (coups * (1 / chances[:2]).sum()))
