"""Statistical tests of recorded shoes. A test is left out if there are too few coups for its p-value to hold."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from puntobanco._casino.sample import counters_leeway, shoes_with_ties_kept
from puntobanco._casino.source import Source
from puntobanco._casino.transcription import hands_of, shoe_of_each_coup
from puntobanco._casino.verdict import AuditTest
from puntobanco._game.cards import NO_CARD, RANK_NAMES, RANK_OF, SOME_TEN, SUIT_LETTERS, SUIT_OF, SUITLESS, VALUE_OF
from puntobanco._game.coups import HANDS, Coups, starts_of
from puntobanco._game.outcomes import WINNER_LETTERS, WINNER_NAMES, Winner
from puntobanco._odds.exact import off_the_top
from puntobanco._records.history import Records
from puntobanco._support.arrays import Array, Flags, Floats
from puntobanco._support.text import counted

from .repeats import shared_opening, shared_stretch

_LEAST_EXPECTED = 10  # in any cell of a χ² test
# How far a count can move the chance of a tie and of a pair, beside that of a card, each in its standard deviations.
_TIE_DRIFT, _PAIR_DRIFT = 0.3, 0.4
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


def _binomial(
    name: str, labels: Sequence[str], hits: Array, shoe: Array, chance: float, what: str, leeway: float = 0.0
) -> Tested:
    """With `leeway`, the true chance may be that many of a trial's standard deviations either side of `chance`."""
    count, trials = int(hits.sum()), len(hits)
    margin = leeway * math.sqrt(chance * (1 - chance))
    nearest = min(max(count / trials, chance - margin), chance + margin)
    what = f"{what}, of {trials:,}; {trials * chance:,.1f} expected"
    test = AuditTest(name, float(count), float(_stats().binomtest(count, trials, nearest).pvalue), what)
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


class Sample(NamedTuple):
    """What the records are a sample of."""

    source: Source
    chances: Array  # of player, banker and tie
    ties_kept: Flags  # by shoe
    leeway: Floats | None  # as `counters_leeway` gives it
    tests_ties_apart: bool  # and so banker against player, since the ties cannot be held to their exact chance

    def leeway_of(self, rows: Array | slice = slice(None)) -> float:
        """That of some coups together, or of all."""
        return 0.0 if self.leeway is None else math.sqrt(np.mean(self.leeway[rows] ** 2))

    @property
    def chances_without_ties(self) -> Array:
        return np.asarray(self.chances[:2] / self.chances[:2].sum())


def sample_of(records: Records, source: Source) -> Sample:
    chances = np.array([float(off_the_top(source.rules).probability(name)) for name in WINNER_NAMES])
    ties_kept = shoes_with_ties_kept(records, chances[Winner.TIE])
    leeway = counters_leeway(records, source.rules) if source.divided else None
    any_decided = bool((records._winners != Winner.TIE).any())
    return Sample(source, chances, ties_kept, leeway, any_decided and (leeway is not None or not ties_kept.all()))


def run_tests(records: Records, sample: Sample) -> _Outcomes:
    winners, shoe = records._winners, shoe_of_each_coup(records)
    decided, has_every_tie = winners != Winner.TIE, sample.ties_kept.all()
    if sample.tests_ties_apart:
        yield from _winners_and_ties_apart(winners, shoe, sample)
    else:
        yield from _winners(winners, shoe, sample.chances)
    succession = _succession(winners, shoe, 3) if has_every_tie else None
    yield succession or _succession(winners[decided], shoe[decided], 2) or Untested("independence", _FEW)
    yield _streaks(winners[decided], shoe[decided], sample.chances_without_ties)
    if has_every_tie:
        yield _repeats(records.results, winners, sample.chances)
    else:
        results = [results.replace("T", "") for results in records.results]
        yield _repeats(results, winners[decided], sample.chances_without_ties)

    if records.coups is None or not has_every_tie:
        why = "no cards are recorded" if records.coups is None else "the cards of the ties are missing"
        yield from (Untested(name, why) for name in ("pairs", "card ranks", "card suits"))
        return
    yield _pairs(records.coups, shoe, sample)
    yield from _cards(records, sample)
    if sample.leeway is not None:
        why = "coups are missing in stretches, which a counter could have chosen. The tests allow for that"
        yield Untested("small biases in ties, pairs and cards", why)


def _winners(winners: Array, shoe: Array, chances: Array) -> _Outcomes:
    expected = len(winners) * chances
    if expected.min() >= _LEAST_EXPECTED:
        statistic = ((np.bincount(winners, minlength=3) - expected) ** 2 / expected).sum()
        test = _chi_square("winners", statistic, 2, "against the exact odds")
        yield _tested(test, WINNER_NAMES, winners, shoe, expected[None])
    else:
        banker = winners == Winner.BANKER
        yield _binomial("winners", ("banker", "other"), banker, shoe, chances[Winner.BANKER], "banker wins")
        yield _binomial("ties", ("tie", "other"), winners == Winner.TIE, shoe, chances[Winner.TIE], "ties")


def _winners_and_ties_apart(winners: Array, shoe: Array, sample: Sample) -> _Outcomes:
    tied = winners == Winner.TIE
    chance, what = sample.chances_without_ties[Winner.BANKER], "banker wins against player wins"
    yield _binomial("winners", ("banker", "player"), winners[~tied] == Winner.BANKER, shoe[~tied], chance, what)
    if not sample.ties_kept.any():
        yield Untested("ties", "no ties are recorded. Banker is tested against player")
        return
    kept, chance = sample.ties_kept[shoe], sample.chances[Winner.TIE]
    if not sample.ties_kept.all():
        without = counted(int((~sample.ties_kept).sum()), "shoe")
        yield Untested(f"the ties of {without}", "none is recorded there. Banker is tested against player")
        # The other shoes were chosen for having a tie, which makes each of their coups a little likelier to be one.
        lengths = np.bincount(shoe)[shoe[kept]]
        chance = float(np.mean(chance / (1 - (1 - chance) ** lengths)).clip(max=1))
    yield _binomial("ties", ("tie", "other"), tied[kept], shoe[kept], chance, "ties", _TIE_DRIFT * sample.leeway_of())


def _succession(winners: Array, shoe: Array, kinds: int) -> Tested | None:
    same_shoe = shoe[1:] == shoe[:-1]
    cell = (kinds * winners[:-1] + winners[1:])[same_shoe]
    table = np.bincount(cell, minlength=kinds**2).reshape(kinds, kinds)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / max(table.sum(), 1)
    if expected.min() < _LEAST_EXPECTED:
        return None
    what = "each result against the next" if kinds == 3 else "each result against the next, ties skipped"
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
    labels = [
        label for n in range(1, len(excess) + 1) for label in (f"after {n}+" if n == classes else f"after {n}", "")
    ]
    return _tested(test, labels, 2 * length + ~goes_on[asked], shoe[1:][asked], expected)


def _repeats(results: list[str], winners: Array, chances: Array) -> Tested | Untested:
    """A shared opening is sought apart, since a shorter one is telling. The p-value allows for the two looks."""
    if sum(map(bool, results)) < 2:
        return Untested("repeated shoes", "there is only one shoe")
    alike, bounds = float((chances**2).sum()), np.cumsum([0, *map(len, results)])
    repeats = {"opening": shared_opening(results, alike), "stretch": shared_stretch(winners, bounds, alike)}
    kind, rarer = min(repeats.items(), key=lambda entry: entry[1].expected)
    p_value = -math.expm1(-2 * rarer.expected)
    test = AuditTest("repeated shoes", float(rarer.length), p_value, f"the longest {kind} that two shoes share")

    def sharing(level: float) -> list[int]:
        rarity = -math.log1p(-level) / 2
        return sorted({shoe for one in repeats.values() if one.expected <= rarity for shoe in one.sharing(rarity)})

    counts = {f"same {kind} of {one.length}": (one.pairs, one.expected) for kind, one in repeats.items() if one.length}
    return Tested(test, counts, sharing)


def _pairs(coups: Coups, shoe: Array, sample: Sample) -> Tested:
    """Where tens and faces are not told apart, only pairs of ace to nine count."""
    hands = np.vstack([coups._hands[hand][:, :2] for hand in HANDS])
    ranks, decks = RANK_OF.astype(np.int8)[hands], sample.source.rules.decks
    if max(coups._vaguest.values()) == SOME_TEN:
        told_apart, what = 9, "hands that open with a pair of ace to nine"
    else:
        told_apart, what = 13, "hands that open with a pair"
    pairs = (ranks[:, 0] == ranks[:, 1]) & (ranks[:, 0] >= 0) & (ranks[:, 0] < told_apart)
    chance = told_apart / 13 * (4 * decks - 1) / (52 * decks - 1)
    return _binomial(
        "pairs", ("pair", "other"), pairs, np.tile(shoe, 2), chance, what, _PAIR_DRIFT * sample.leeway_of()
    )


class _Drawn(NamedTuple):
    """Cards that are a fair sample of the pack."""

    cards: Array
    rows: Array  # of each card's coup
    shrinkage: float  # the variance of their counts, as a share of that of independent cards


def _from_the_top(records: Records, pack: int) -> _Drawn:
    """Equally many cards from the top of each shoe, since where a shoe stops depends on its cards.

    They are drawn without replacement, so they vary far less than independent cards would.
    """
    in_order = hands_of(records)[:, [0, 1, 3, 4, 2, 5]]
    dealt = np.append(0, (in_order != NO_CARD).sum(axis=1).cumsum())[records._bounds]
    taken = np.minimum(np.diff(dealt), min(int(np.quantile(np.diff(dealt), 0.05)), pack - 12))
    tops = np.repeat(dealt[:-1] - starts_of(taken), taken) + np.arange(taken.sum())
    places = np.flatnonzero(in_order != NO_CARD)[tops]
    shrinkage = (taken * (pack - taken)).sum() / (pack - 1) / max(taken.sum(), 1)
    return _Drawn(in_order.ravel()[places], places // 6, shrinkage)


def _openings(records: Records) -> _Drawn:
    """Each coup's first four cards. Wherever the shuffles fell, they vary no more than independent cards would."""
    cards = hands_of(records)[:, [0, 1, 3, 4]].ravel()
    return _Drawn(cards[cards != NO_CARD], np.flatnonzero(cards != NO_CARD) // 4, 1.0)


def _cards(records: Records, sample: Sample) -> _Outcomes:
    assert records.coups is not None
    source = sample.source
    cards, rows, shrinkage = _from_the_top(records, 52 * source.rules.decks) if source.divided else _openings(records)
    shoe, leeway = shoe_of_each_coup(records)[rows], sample.leeway_of(rows)

    vaguest = max(records.coups._vaguest.values())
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
        if leeway:
            noncentrality = len(cards) * leeway**2 / shrinkage
            test = test._replace(p_value=float(_stats().ncx2.sf(statistic, len(expected) - 1, noncentrality)))
        yield _tested(test, labels, cell, shoe, expected[None])


def detectable_bias(records: Records, sample: Sample, level: float, power: float) -> float:
    """The share of coups that, moved from player to banker, the winners test would catch with that power."""
    from scipy.optimize import brentq

    chances, tested = sample.chances, len(records._winners)
    if sample.tests_ties_apart:
        chances, tested = sample.chances_without_ties, int((records._winners != Winner.TIE).sum())
    stats, freedom = _stats(), len(chances) - 1
    critical = stats.chi2.isf(level, freedom)
    needed = brentq(lambda shift: stats.ncx2.sf(critical, freedom, shift) - power, 1e-9, 1e4)
    return math.sqrt(needed / (tested * (1 / chances[:2]).sum())) * tested / len(records._winners)
