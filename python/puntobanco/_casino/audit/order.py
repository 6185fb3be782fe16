"""Tests of the order of cards: against the shoe before, and against a new pack.

A record says neither how the hands were dealt nor how they were picked up, so each way is tried, and the p-values
allow for that. Either deal leaves an honest shoe in uniform order, since it only swaps cards within an opening.

If each hand's first two cards are written sorted, runs are sought in them as written, and allow for being likelier.
Neighbours are counted once those two are back in a random order.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, product
from typing import NamedTuple

import numpy as np

from puntobanco._casino.transcription import hands_of, kinds_of_card
from puntobanco._casino.verdict import AuditTest, corrected
from puntobanco._game.cards import NO_CARD
from puntobanco._records.history import Records
from puntobanco._support.arrays import Array

from .fairness import Tested, Untested

_NAMES = _RUNS, _NEIGHBOURS, _FACTORY = "shared runs", "neighbours", "factory order"
# The order of a coup's cards. The player's are 0 to 2, and the banker's 3 to 5.
_DEALS = {"pairs": [0, 1, 3, 4, 2, 5], "alternate": [0, 3, 1, 4, 2, 5]}
_ORDERS = _DEALS | {"hands": [0, 1, 2, 3, 4, 5]}
_WAYS = [(deal, pickup, back) for deal in _DEALS for pickup in (deal, "hands") for back in (False, True)]
_NEW_PACK = np.arange(52).reshape(13, 4).T.ravel()
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_CARDS_AT_ONCE, _MOST_AT_ONCE = 2**14, 512  # cards and shoes, which keep the tables small
_MOST_COPIES = 48  # of a run in one shoe that are followed up: as many as twelve new decks have, without suits
# Leaving out the ties adds up to about 0.1% to a count of neighbours. This much is allowed for.
_WITHOUT_TIES = 0.003
_LEAST_CARDS = 20  # in a shoe, for a count of its neighbours


class _Cards(NamedTuple):
    """Of some shoes, end to end."""

    kinds: Array
    shoe: Array
    row: Array  # of each card's coup

    def runs(self, length: int, kinds: int, backwards: bool = False) -> Array:
        """The run of that many cards from each place as a number, whose top digit is the shoe."""
        starts = max(len(self.shoe) - length + 1, 0)
        numbers = self.shoe[:starts].copy()
        for card in reversed(range(length)) if backwards else range(length):
            numbers *= kinds
            numbers += self.kinds[card : card + starts]
        return numbers

    def within_a_shoe(self, length: int) -> Array:
        """Which of those runs are."""
        return np.asarray(self.shoe[: max(len(self.shoe) - length + 1, 0)] == self.shoe[length - 1 :])


class _Run(NamedTuple):
    cards: int
    shoe: int
    rows: Array  # of its first and last coups
    rows_before: Array | None  # in the shoe before; or None, for a new pack
    backwards: bool


def order_tests(
    records: Records, unsorted: Records | None = None, lacks_ties: bool = False
) -> Iterator[Tested | Untested]:
    """`unsorted` is given if the hands of `records` are sorted. It has them in a random order."""
    if records.coups is None:
        yield from (Untested(name, "no cards are recorded") for name in _NAMES)
        return
    written = _Shoes(records, are_sorted=unsorted is not None)
    shoes = written if unsorted is None else _Shoes(unsorted, are_sorted=False)
    allowance = _WITHOUT_TIES if lacks_ties else 0.0
    if not shoes.counted.any():
        yield from (Untested(name, f"no shoe has {_LEAST_CARDS} cards") for name in _NAMES)
        return
    if not (shoes.counted[1:] * shoes.counted[:-1]).any():
        why = f"no two shoes in a row have {_LEAST_CARDS} cards" if len(records) > 1 else "there is only one shoe"
        yield from (Untested(name, why) for name in (_RUNS, _NEIGHBOURS))
    else:
        yield _shared_runs(written)
        yield _neighbours(shoes, allowance)
    yield _factory_order(written, shoes, allowance)


class _Shoes:
    """Recorded cards, by their kinds."""

    def __init__(self, records: Records, are_sorted: bool) -> None:
        self.records, self._hands, self.kind_of = records, hands_of(records), kinds_of_card(records)
        self._are_sorted = are_sorted
        self.chances = np.bincount(self.kind_of[:52]) / 52
        self.kinds, self.alike = len(self.chances), float((self.chances**2).sum())
        self.sizes = np.diff(np.append(0, (self._hands != NO_CARD).sum(axis=1).cumsum())[records._bounds])
        self.counted = np.where(self.sizes >= _LEAST_CARDS, self.sizes - 1.0, 0)  # the neighbours in each

    def parts(self, overlap: int) -> Iterator[tuple[slice, dict[str, _Cards]]]:
        """A few shoes at a time, counted from 0, in each order."""
        step = int(np.clip(_CARDS_AT_ONCE / max(self.sizes.mean(), 1), 1, _MOST_AT_ONCE))
        for first in range(0, len(self.sizes) - overlap, step):
            bounds = self.records._bounds[first : first + step + overlap + 1]
            hands, some = self._hands[bounds[0] : bounds[-1]], slice(first, first + len(bounds) - 1)
            row = bounds[0] + np.nonzero(hands != NO_CARD)[0]
            shoe = np.repeat(np.arange(len(bounds) - 1), self.sizes[some])
            codes = {name: hands[:, order].ravel() for name, order in _ORDERS.items()}
            yield some, {name: _Cards(self.kind_of.take(c[c != NO_CARD]), shoe, row) for name, c in codes.items()}

    def likelier(self, run: int) -> float:
        """The most by which sorting multiplies the chance of a run of that length: twice for each hand in it."""
        return float(2 ** (run / 2 + 1)) if self._are_sorted else 1.0

    def pairs_of_places(self, run: int) -> float:
        """Where a run of that length could start in a shoe and in the one before."""
        places = (self.sizes - run + 1.0).clip(min=0)
        return float((places[1:] * places[:-1]).sum())

    def held(self, cards: _Cards, shoes: int) -> Array:
        """By shoe and kind."""
        return np.bincount(cards.shoe * self.kinds + cards.kinds, minlength=shoes * self.kinds).reshape(shoes, -1)

    def by_chance(self, cards: _Cards, shoes: int) -> Array:
        """By shoe and two kinds: how often those lie together, on average over all orders of the shoe's cards."""
        held = self.held(cards, shoes)
        share = held / held.sum(axis=1, keepdims=True).clip(min=1)
        pairs: Array = (share[:, :, None] * held[:, None, :]).reshape(shoes, -1)
        pairs[:, :: self.kinds + 1] -= share
        return pairs

    def words(self, run: _Run) -> str:
        def coups(rows: Array) -> str:
            (shoe, first, _), (_, last, _) = (self.records._place(row) for row in rows)
            return f"shoe {shoe}, " + (f"coup {first}" if first == last else f"coups {first} to {last}")

        source = "a new pack" if run.rows_before is None else coups(run.rows_before)
        order = "reverse order" if run.backwards else "order"
        return f"{run.cards} cards of {coups(run.rows)}, are in the {order} of {source}"


def _shared_runs(shoes: _Shoes) -> Tested:
    def expected(length: int) -> float:
        """A longer run holds several of this length, so one counts only where the cards before it differ."""
        places = shoes.pairs_of_places(length) - shoes.alike * shoes.pairs_of_places(length + 1)
        return len(_WAYS) * places * shoes.alike**length * shoes.likelier(length)

    least, runs = _surely_met(expected), []
    for some, orders in shoes.parts(overlap=1):
        news, shoe = {deal: orders[deal].runs(least, shoes.kinds) for deal in _DEALS}, orders["hands"].shoe
        row, whole = orders["hands"].row, orders["hands"].within_a_shoe(least)
        for deal, pickup, back in _WAYS:
            olds = orders[pickup].runs(least, shoes.kinds, back) + shoes.kinds**least
            at_old, at_new = _matches(olds, news[deal], whole, sign := -1 if back else 1)
            for first, last in _longest_stretches(shoe[at_new], at_new, sign * at_old):
                rows, before = (row[np.sort(at[[first, last]]) + np.array([0, least - 1])] for at in (at_new, at_old))
                runs.append(_Run(last - first + least, some.start + int(shoe[at_new[first]]), rows, before, back))
    return _longest(_RUNS, "the longest run of cards from the shoe before", shoes, runs, expected)


def _surely_met(expected: Callable[[int], float]) -> int:
    """A length of run that honest shoes have too, so that no shorter one need be sought."""
    return next(length for length in count(2) if expected(length + 1) < 30)


def _matches(olds: Array, news: Array, whole: Array, sign: int) -> tuple[Array, Array]:
    """The places where two runs are equal. The matches within a longer run are consecutive."""
    # A table of hashes leaves only a few to be sorted.
    bits = len(olds).bit_length() + 4
    old_slots, slots = (
        (runs.view(np.uint64) * _SCATTER >> np.uint64(64 - bits)).view(np.int64) for runs in (olds, news)
    )
    met = np.zeros(1 << bits, np.uint8)
    met[old_slots] = 1
    at = np.flatnonzero(met.take(slots) & whole)
    met[slots[at]] = 2
    at_old = np.flatnonzero((met.take(old_slots) == 2) & whole)

    at_old = at_old[np.argsort(olds[at_old], kind="stable")]
    firsts, ends = (olds[at_old].searchsorted(news[at], side) for side in ("left", "right"))
    copies = np.minimum(ends - firsts, _MOST_COPIES)
    at_old = at_old[np.repeat(firsts - copies.cumsum() + copies, copies) + np.arange(copies.sum())]
    at = at.repeat(copies)
    order = np.lexsort((at, at - sign * at_old))
    return at_old[order], at[order]


def _longest_stretches(shoe: Array, *places: Array) -> Iterator[tuple[int, int]]:
    """For each shoe, the first and last entries of its longest stretch in which all the places go up by one."""
    if not len(shoe):
        return iter(())
    firsts = np.flatnonzero(np.append(True, np.any(np.diff(places) != 1, axis=0)))
    lengths = np.append(firsts[1:], len(shoe)) - firsts
    order = np.argsort(-lengths, kind="stable")
    best = order[np.unique(shoe[firsts[order]], return_index=True)[1]]
    return zip(firsts[best].tolist(), (firsts + lengths - 1)[best].tolist(), strict=True)


def _longest(name: str, what: str, shoes: _Shoes, runs: list[_Run], expected: Callable[[int], float]) -> Tested:
    by_shoe = {run.shoe: run for run in sorted(runs, key=lambda run: (run.shoe, run.cards))}
    longest, expected = max((run.cards for run in runs), default=0), cache(expected)

    def rare(level: float) -> list[_Run]:
        return [run for run in by_shoe.values() if -math.expm1(-expected(run.cards)) < level]

    def behind(level: float) -> list[int]:
        return sorted({run.shoe - back for run in rare(level) for back in (0, run.rows_before is not None)})

    test = AuditTest(name, float(longest), -math.expm1(-expected(longest)) if runs else 1.0, what)
    counts = {f"run of {longest}": (sum(run.cards == longest for run in runs), expected(longest))} if runs else {}
    return Tested(test, counts, behind, lambda level: [shoes.words(run) for run in rare(level)])


def _neighbours(shoes: _Shoes, allowance: float) -> Tested:
    """Each two cards that lie together count once for each time that such a two did in the shoe before.

    If only values are known, a ten counts a quarter. Otherwise the count would turn on how often tens lie together.
    """
    weights = shoes.chances.min() / shoes.chances
    weights = np.outer(weights, weights).ravel()
    variance = np.append(0, shoes.counted[1:] * shoes.counted[:-1]) * (shoes.kinds - 1) ** 2 * shoes.chances.min() ** 4
    seen, due = np.zeros((2, len(_WAYS), len(shoes.sizes)))
    for some, orders in shoes.parts(overlap=1):
        size, whole = some.stop - some.start, orders["hands"].within_a_shoe(2)
        by_chance = shoes.by_chance(orders["hands"], size + 1).ravel()
        held = {deal: np.bincount(orders[deal].runs(2, shoes.kinds)[whole], None, len(by_chance)) for deal in _DEALS}
        ends = np.append(0, (shoes.sizes[some] - 1).clip(min=0).cumsum())[:-1]
        for way, (deal, pickup, back) in enumerate(_WAYS):
            olds = orders[pickup].runs(2, shoes.kinds, back)[whole] + shoes.kinds**2
            weight = weights.take(olds % len(weights)) if weights.min() < 1 else 1
            for sums, table in (seen, held[deal]), (due, by_chance):
                sums[way, some][1:] = np.diff(np.append(0, (weight * table.take(olds)).cumsum())[ends])
    what = "cards that lie together as in the shoe before"
    return _excess(_NEIGHBOURS, what, seen, due, variance, allowance, before=True)


def _excess(name: str, what: str, seen: Array, due: Array, variance: Array, allowance: float, before: bool) -> Tested:
    """Of counts by way and shoe. Their tails are taken from a Poisson count with the same variance.

    An honest count may be above what is due by the share `allowance`. `before` is whether the shoe before has a part.
    """
    counted = np.flatnonzero(variance)
    seen, due, variance = seen[:, counted], due[:, counted], variance[counted]

    def chance(excess: Array, variance: Array) -> Array:
        from scipy.stats import gamma

        tail = gamma.cdf(variance, (excess + variance).clip(min=1e-9))  # Poisson's, for counts that need not be whole
        return np.asarray(-np.expm1(-len(seen) * tail))

    def behind(level: float) -> list[int]:
        far = counted[chance((seen - due).max(axis=0), variance) < level / len(counted)]
        return sorted({*far.tolist(), *(far - before).tolist()})

    found, expected = max(zip(seen.sum(axis=1), due.sum(axis=1), strict=True), key=lambda way: way[0] - way[1])
    test = AuditTest(name, float(found), float(chance(found - expected * (1 + allowance), variance.sum())), what)
    return Tested(test, {"neighbours": (round(found), float(expected))}, behind)


def _factory_order(written: _Shoes, unsorted: _Shoes, allowance: float) -> Tested:
    """A pack that was never shuffled has a long run, and one that was barely shuffled has many short ones."""
    run, together = _like_a_new_pack(written, allowance)
    if unsorted is not written:
        _, together = _like_a_new_pack(unsorted, allowance)
    rarer = min(run.test, together.test, key=lambda test: test.p_value)
    return Tested(
        rarer._replace(p_value=corrected(rarer.p_value, 2)),
        run.counts | together.counts,
        lambda level: sorted({*run.shoes(level / 2), *together.shoes(level / 2)}),
        lambda level: run.coups(level / 2),
    )


def _like_a_new_pack(shoes: _Shoes, allowance: float) -> tuple[Tested, Tested]:
    """The longest run, and the count of neighbours."""
    chances, pack, follows = shoes.chances, shoes.kind_of[_NEW_PACK], np.zeros((shoes.kinds, shoes.kinds), bool)
    follows[pack, np.roll(pack, -1)] = True
    ways = list(product(_DEALS, (False, True)))

    def expected(length: int) -> float:
        def runs(cards: int) -> float:
            chance = (chances @ np.linalg.matrix_power(follows * chances, cards - 1)).sum()
            return float(chance * (shoes.sizes - cards + 1).clip(min=0).sum())

        return len(ways) * (runs(length) - runs(length + 1)) * shoes.likelier(length)

    least, runs, (seen, due) = _surely_met(expected), [], np.zeros((2, len(ways), len(shoes.sizes)))
    for some, orders in shoes.parts(overlap=0):
        size = some.stop - some.start
        held = shoes.held(orders["hands"], size)
        due[:, some] = (held * (held @ follows - follows.diagonal())).sum(axis=1) / shoes.sizes[some].clip(min=1)
        for way, (deal, back) in enumerate(ways):
            cards = orders[deal]
            pairs = (follows.T if back else follows).take(shoes.kinds * cards.kinds[:-1] + cards.kinds[1:])
            at = np.flatnonzero(pairs & cards.within_a_shoe(2))
            seen[way, some] = np.bincount(cards.shoe[at], minlength=size)
            for first, last in _longest_stretches(cards.shoe[at], at):
                if last - first + 2 >= least:
                    rows = cards.row[[at[first], at[last] + 1]]
                    runs.append(_Run(last - first + 2, some.start + int(cards.shoe[at[first]]), rows, None, back))

    centred = follows - (follows @ chances)[:, None] - chances @ follows + chances @ follows @ chances
    variance = shoes.counted * (chances @ centred**2 @ chances)
    run = _longest(_FACTORY, "the longest run of cards as in a new pack", shoes, runs, expected)
    what = "cards that lie together as in a new pack"
    return run, _excess(_FACTORY, what, seen, due, variance, allowance, before=False)
