"""A listed bet's payouts as plain data, in the shapes that the engines take.

A domain is a fixed list of coups: see listing.py. A bet's distinct payouts are kept in ascending order, and a coup's
kind is the place of its payout among them. So a bet is its payouts, and one small number for each row of its domain.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from puntobanco import _core
from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules
from puntobanco._odds.draws import Draws
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.listing import Domain, every_coup, listing_of, opening_rows, possible_cells, without_pairs
from puntobanco._run.engines import PayTable, Workers
from puntobanco._support.arrays import Array, Floats, Ints
from puntobanco._support.hashing import sha256

# A pay table has a key for each hand: see `PayTable`. There are so many by card, and fewer by rank.
_HAND_KEYS = 52**2
_NO_THIRD_CARD = 13


@lru_cache(maxsize=4096)
def as_fraction(payout: float) -> Fraction:
    """The nearest fraction with a denominator up to a million, so that 1 - 0.07 is 93/100."""
    return Fraction(payout).limit_denominator(10**6)


@dataclass(frozen=True)
class EngineForm:
    """It is a value, and holds none of the user's code. So it can be a cache's key, or be sent to another process."""

    rules: Rules
    domain: Domain
    floats: tuple[float, ...]  # the payout of each kind, just as the bet's function returned it
    packed_kinds: bytes  # the kind of each row of the domain

    @classmethod
    def of_payouts(cls, rules: Rules, domain: Domain, chunks: Sequence[Floats]) -> "EngineForm":
        """From the payout on every row of the domain, a chunk of rows at a time."""
        floats = np.unique(np.concatenate([np.unique(chunk) for chunk in chunks]))
        kind_type = np.min_scalar_type(len(floats))
        packed_kinds = b"".join(floats.searchsorted(chunk).astype(kind_type).tobytes() for chunk in chunks)
        return cls(rules, domain, tuple((floats + 0.0).tolist()), packed_kinds)  # adding 0 turns -0 into 0

    def __reduce__(self) -> tuple[Any, ...]:
        """The figures that were worked out are left behind."""
        return EngineForm, (self.rules, self.domain, self.floats, self.packed_kinds)

    @property
    def reads_suits(self) -> bool:
        return self.domain == "suited opening"

    # The payouts

    @property
    def kinds(self) -> Array:
        """The kind of each row of the domain."""
        return np.frombuffer(self.packed_kinds, np.min_scalar_type(len(self.floats)))

    @property
    def payout_by_row(self) -> Floats:
        """The payout on each row of the domain."""
        return np.asarray(np.take(self.floats, self.kinds))

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """The payout of each kind as a fraction. Two floats that are close can give the same one."""
        return tuple(map(as_fraction, self.floats))

    @property
    def largest(self) -> Fraction:
        """The largest win or loss."""
        return max(-self.payouts[0], self.payouts[-1])

    @property
    def denominator(self) -> int:
        """The least number that makes every payout whole."""
        return math.lcm(*(payout.denominator for payout in self.payouts))

    @cached_property
    def kind_by_cell(self) -> Array:
        """The kind of each cell of a tally, for a bet that a tally prices. It is 0 where no coup can fall."""
        assert self.domain == "outcome"
        kinds = np.zeros(CELLS, self.kinds.dtype)
        kinds[possible_cells()] = self.kinds
        return kinds

    def kind_by_coup(self) -> Array:
        """The kind of each row of `every_coup()`, for a bet that reads no suits."""
        assert not self.reads_suits
        if self.domain == "outcome":
            return np.asarray(self.kind_by_cell[every_coup().cells])
        if self.domain == "opening":
            return np.asarray(self.kinds[opening_rows()])
        return self.kinds

    # For the engines, which add payouts as whole numbers

    def whole_scale(self, most: int) -> Fraction:
        """A scale that keeps every payout within `most`, and makes them all whole numbers if any scale can."""
        if self.denominator * self.largest <= most:
            return Fraction(self.denominator)
        return most / self.largest

    def scaled(self, scale: Fraction | int) -> Ints:
        """The payouts times `scale`, rounded. They are by kind if there is a `table`, and by cell if there is none."""
        by_kind = np.array([round(payout * scale) for payout in self.payouts], np.int64)
        if self.domain != "outcome":
            return by_kind
        by_cell = np.zeros(CELLS, np.int64)
        by_cell[possible_cells()] = by_kind[self.kinds]
        return by_cell

    @cached_property
    def table(self) -> PayTable | None:
        """Where an engine looks up a coup's kind. None if a tally prices the bet.

        Hands that are always paid alike share a row or a column, so that the table stays in the processor's cache.
        """
        if self.domain == "outcome":
            return None
        rows, merged = _merge_equal_rows(self._kinds_by_hands())
        columns, merged = _merge_equal_rows(np.ascontiguousarray(merged.T))
        keys = np.arange(_HAND_KEYS)
        if self.domain == "opening":
            # A key by rank ends in the third card, which is dropped here. Keys past the last hand are never looked up.
            keys = np.minimum(keys // 14, 13**2 - 1)
        return PayTable(self.reads_suits, len(self.floats), rows[keys], columns[keys], merged.T)

    def _kinds_by_hands(self) -> Array:
        """A square of kinds, with a row for each of the player's hands and a column for each of the banker's."""
        if self.domain != "ranks":
            return self.kinds.reshape(math.isqrt(len(self.kinds)), -1)
        hands = np.minimum(every_coup().hands, _NO_THIRD_CARD).reshape(-1, 2, 3)
        keys = (hands[..., 0].astype(np.int32) * 13 + hands[..., 1]) * 14 + hands[..., 2]
        square = np.zeros(_HAND_KEYS**2, self.kinds.dtype)
        square[keys[:, 0] * _HAND_KEYS + keys[:, 1]] = self.kinds
        return square.reshape(_HAND_KEYS, _HAND_KEYS)

    # Its expectation, as a polynomial in the ranks that are left

    @property
    def scale(self) -> Fraction:
        """The scale of the polynomial, whose coefficients are whole numbers that a double holds exactly."""
        return self.whole_scale(2**52)

    @lru_cache(maxsize=32)  # noqa: B019 (the cache is meant to outlive the form, and to serve its equals)
    def polynomial(self, backend: Any) -> object:
        """The expectation times `scale`, as the backend evaluates it. The bet must read no suits."""
        assert not self.reads_suits
        payouts = self.scaled(self.scale).astype(np.float64)
        if self.domain != "outcome":
            return backend.polynomial(13, listing_of(self.domain).hands, payouts[self.kinds])
        # A bet that ignores pairs cannot tell tens from faces, which leaves about a quarter of the terms.
        ignores_pairs = np.array_equal(payouts[possible_cells()], payouts[without_pairs(possible_cells())])
        ranks = 10 if ignores_pairs else 13
        return backend.polynomial(ranks, every_coup(ranks).hands, payouts[every_coup(ranks).cells])

    def expectations(self, unseen: Ints, workers: Workers) -> Floats:
        """The exact mean on each of many shoes, from a contiguous row of 13 counts for each."""
        backend = workers.backend
        scaled_means: Floats = backend.expectations(self.polynomial(backend), unseen, workers)
        return scaled_means / float(self.scale)

    def averaged_over_suits(self) -> "EngineForm":
        """A form that reads no suits, and pays on any ranks what this one pays on them on average, off the top.

        That is all of a bet that a count can follow.
        """
        if not self.reads_suits:
            return self
        decks = self.rules.decks
        payouts = np.array(self.floats)
        kinds = self.kinds.reshape((52,) * 4)
        paid = np.zeros((13,) * 4)
        ways = np.zeros((13,) * 4)
        second, third, fourth = np.ix_(range(52), range(52), range(52))
        for first in range(52):
            # Each card is drawn from the copies of it that the earlier ones have left.
            draws = (
                (decks - (second == first))
                * (decks - (third == first) - (third == second))
                * (decks - (fourth == first) - (fourth == second) - (fourth == third))
            )
            ways[first // 4] += _summed_over_suits(draws)
            paid[first // 4] += _summed_over_suits(draws * payouts[kinds[first]])
        return EngineForm.of_payouts(self.rules, "opening", [(paid / ways).ravel()])

    # Its distribution

    def distribution(self, draws: Draws) -> Distribution:
        """On the next coup of a shoe. If the bet reads suits, the shoe's must be known, and nothing may be given."""
        if self.domain == "outcome":
            return self.of_tally(draws.tally)
        if draws.given is None:
            counts = draws.shoe.cards if self.reads_suits else draws.shoe.ranks
            assert counts is not None
            return self._of_counts(counts)
        rows, ways = draws.coups()
        return self._of_kinds(self.kind_by_coup()[rows], ways)

    @cached_property
    def off_the_top(self) -> Distribution:
        decks = self.rules.decks
        return self._of_counts([decks] * 52 if self.reads_suits else [4 * decks] * 13)

    def of_tally(self, tally: Ints) -> Distribution:
        """Over the coups, or the ways, that a tally counts. The bet must be one that a tally prices."""
        return self._of_kinds(self.kinds, tally.reshape(CELLS)[possible_cells()])

    def _of_counts(self, counts: Sequence[int]) -> Distribution:
        """From a shoe's counts: 52 if the bet reads suits, and otherwise 13."""
        if self.domain == "outcome":
            return self.of_tally(_core.exact_ways(counts))
        ways = _core.ways_by_kind(listing_of(self.domain).hands, self.kinds, len(self.floats), counts)
        return Distribution(self.payouts, ways.tolist())

    def _of_kinds(self, kinds: Array, ways: Ints) -> Distribution:
        """From the kinds of some coups, and the ways of each."""
        ways_by_kind = np.zeros(len(self.floats), np.int64)
        np.add.at(ways_by_kind, kinds, ways)
        return Distribution(self.payouts, ways_by_kind.tolist())

    # What it is known by. Both of these are part of the stored formats.

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the payout on each row, to nine decimals. An opening is always listed by card."""
        kinds = self.kinds
        if self.domain == "opening":
            rank_of_card = np.arange(52) // 4
            kinds = kinds.reshape((13,) * 4)[np.ix_(*[rank_of_card] * 4)].reshape(-1)
        payouts = np.array(self.payouts if self.domain == "outcome" else self.floats, np.float64)
        rounded = (payouts.round(9) + 0.0).astype("<f8")  # adding 0 turns -0 into 0
        digest = sha256()
        for start in range(0, len(kinds), 2**16):
            digest.update(rounded.take(kinds[start : start + 2**16]).data)
        return f"{self.domain.removeprefix('suited ')}:{digest.hexdigest()[:32]}"

    @cached_property
    def digest(self) -> str:
        """It is quicker than `fingerprint`, but tells an opening that is listed by rank from the same one by card."""
        little_endian = self.kinds.astype(self.kinds.dtype.newbyteorder("<"), copy=False)
        return f"{self.domain}:{self.floats}:{sha256(little_endian.data).hexdigest()}"


def _merge_equal_rows(grid: Array) -> tuple[Array, Array]:
    """Each row's place among the distinct rows, and those rows."""
    places: dict[bytes, int] = {}
    place_by_row = np.array([places.setdefault(row.tobytes(), len(places)) for row in grid], np.uint32)
    return place_by_row, np.frombuffer(b"".join(places), grid.dtype).reshape(len(places), -1)


def _summed_over_suits(by_card: Array) -> Array:
    """From an array with three axes of 52 cards to one with three axes of 13 ranks."""
    return np.asarray(by_card.reshape((13, 4) * 3).sum(axis=(1, 3, 5)))
