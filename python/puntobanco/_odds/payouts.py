"""What a bet pays on every coup that it can tell apart."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._game.cards import NO_CARD, RANK_OF, SUITLESS, VALUE_OF
from .._game.coups import Coups
from .._game.outcomes import CELLS, SHAPE
from .._game.rules import Rules
from .._support.arrays import Array, Bytes, Floats, Ints, frozen
from .bet import Bet

_CHUNK = 2**16


@lru_cache(maxsize=4096)
def as_fraction(payout: float) -> Fraction:
    """The nearest fraction with a denominator up to a million, so that 1 - 0.07 is 93/100."""
    return Fraction(payout).limit_denominator(10**6)


class Payouts(NamedTuple):
    """A bet's distinct payouts, ascending, and which of them each coup in some list gets."""

    distinct: tuple[Fraction, ...]
    which: Array

    @property
    def denominator(self) -> int:
        return math.lcm(*(payout.denominator for payout in self.distinct))

    @property
    def largest(self) -> Fraction:
        return max(map(abs, self.distinct))

    def times(self, scale: Fraction | int) -> Ints:
        """Each coup's payout times `scale`, rounded."""
        return np.array([round(payout * scale) for payout in self.distinct], np.int64)[self.which]

    def whole_scale(self, most: int) -> Fraction:
        """A scale that keeps every payout within `most`, and makes them all whole numbers if any scale can."""
        return Fraction(self.denominator) if self.denominator * self.largest <= most else most / self.largest


def _classified(payouts: Floats) -> Payouts:
    floats = np.unique(payouts)
    fractions = [as_fraction(payout) for payout in floats.tolist()]
    distinct = tuple(dict.fromkeys(fractions))  # close floats can be one fraction
    place = {fraction: index for index, fraction in enumerate(distinct)}
    which = np.array([place[fraction] for fraction in fractions], np.uint32)[floats.searchsorted(payouts)]
    return Payouts(distinct, frozen(which))


@cache
def possible_cells() -> Array:
    """The 673 cells of a tally that a coup can fall in."""
    return frozen(np.flatnonzero(_core.exact_ways([32] * 13)))


@lru_cache(maxsize=16)
def _every_outcome(rules: Rules) -> Coups:
    no_cards = np.full((len(possible_cells()), 3), NO_CARD, np.uint8)
    return Coups(rules, no_cards, no_cards, possible_cells())


def outcome_payouts(bet: Bet, rules: Rules) -> Payouts:
    """For an outcome bet, by possible cell. The payoff is called each time, in case what it closes over changed."""
    return _classified_outcomes(bet.pays(_every_outcome(rules)).tobytes())


@lru_cache(maxsize=256)
def _classified_outcomes(payouts: bytes) -> Payouts:
    return _classified(np.frombuffer(payouts))


def by_cell(values: Array) -> Array:
    """Spreads values for the possible cells over all of a tally's. The others get 0."""
    table = np.zeros(CELLS, values.dtype)
    table[possible_cells()] = values
    return table


def sums_by_payout(payouts: Payouts, tally: Ints) -> dict[Fraction, int]:
    """An outcome bet's coups, or ways, for each of its payouts."""
    sums = np.zeros(len(payouts.distinct), np.int64)
    np.add.at(sums, payouts.which, tally.reshape(CELLS)[possible_cells()])
    return dict(zip(payouts.distinct, sums.tolist(), strict=True))


class Listing(NamedTuple):
    """Coups as rows of six kinds: the player's three cards, then the banker's. A kind is a card or a rank."""

    kinds: Bytes
    cells: Array | None  # None for openings, whose third cards are not dealt
    suited: bool

    def chunks(self, rules: Rules) -> Iterator[Coups]:
        for start in range(0, len(self.kinds), _CHUNK):
            kinds = self.kinds[start : start + _CHUNK]
            codes = kinds if self.suited else np.where(kinds == NO_CARD, kinds, kinds + np.uint8(SUITLESS))
            cells = _opening_cells(codes) if self.cells is None else self.cells[start : start + _CHUNK]
            yield Coups(rules, codes[:, :3], codes[:, 3:], cells)

    def payouts(self, bet: Bet, rules: Rules) -> Payouts:
        payouts, done = np.empty(len(self.kinds)), 0
        for coups in self.chunks(rules):
            payouts[done : done + len(coups)] = bet.pays(coups)
            done += len(coups)
        return _classified(payouts)


def _opening_cells(codes: Bytes) -> Array:
    """The cells of coups that stop at four cards: right for pairs and naturals, which is all an opening shows."""
    totals, pairs = [], []
    for first, second in (codes[:, 0], codes[:, 1]), (codes[:, 3], codes[:, 4]):
        totals.append((VALUE_OF.take(first) + VALUE_OF.take(second)) % 10)
        pairs.append(RANK_OF.take(first) == RANK_OF.take(second))
    return np.asarray(np.ravel_multi_index((*totals, 0, 0, *pairs), SHAPE))


@cache
def every_coup(ranks: int = 13) -> Listing:
    """Every coup by rank. With ten ranks, the last stands for all tens and faces."""
    kinds, cells = _core.every_coup(ranks)
    return Listing(frozen(kinds), frozen(cells), suited=False)


def every_opening(suited: bool) -> Listing:
    """Every first four cards, by card or by rank."""
    size = 52 if suited else 13
    kinds = np.full((size,) * 4 + (6,), NO_CARD, np.uint8)
    for column, axis in zip((0, 1, 3, 4), np.indices((size,) * 4, np.uint8, sparse=True), strict=True):
        kinds[..., column] = axis
    return Listing(kinds.reshape(-1, 6), None, suited)


def listing_for(bet: Bet, suited: bool) -> Listing:
    """The coups that price a bet which sees more than the outcome."""
    if bet.sees == "cards":
        raise ValueError(
            f'bet {bet.name!r} has sees="cards", so it has no exact odds: there are 52**6 ways to deal six cards with '
            'their suits. Simulate it with simulate(bets=[bet]), or give it sees="ranks" or sees="opening".'
        )
    return every_opening(suited) if bet.sees == "opening" else every_coup()
