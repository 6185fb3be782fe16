"""A bet compiled over the smallest domain that it reads, and the distribution of what it pays."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from puntobanco import _core
from puntobanco._game.coups import UnknownError
from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._run.engines import PayTable
from puntobanco._support.arrays import Array, Ints
from puntobanco._support.errors import BadValueError

from .bet import UNLISTED, Bet, pays_all
from .draws import Draws
from .listing import Listing, digest, every_coup, every_opening, every_outcome, possible_cells

Domain: TypeAlias = Literal["outcome", "ranks", "opening", "suited opening"]


@lru_cache(maxsize=4096)
def as_fraction(payout: float) -> Fraction:
    """The nearest fraction with a denominator up to a million, so that 1 - 0.07 is 93/100."""
    return Fraction(payout).limit_denominator(10**6)


def _listing(domain: Domain) -> Listing:
    if domain == "outcome":
        return every_outcome()
    return every_coup() if domain == "ranks" else every_opening(suited=domain == "suited opening")


@dataclass(frozen=True)
class Payoff:
    """A value: two bets that pay the same under the same rules have equal payoffs."""

    rules: Rules
    domain: Domain
    floats: tuple[float, ...]  # the distinct payouts, ascending. A coup's kind is its payout's place among them
    packed_kinds: bytes  # by row of the domain's listing

    def __reduce__(self) -> tuple[Any, ...]:
        return Payoff, (self.rules, self.domain, self.floats, self.packed_kinds)

    @property
    def kinds(self) -> Array:
        return np.frombuffer(self.packed_kinds, np.min_scalar_type(len(self.floats)))

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """By kind. Close floats can be one fraction."""
        return tuple(map(as_fraction, self.floats))

    @property
    def largest(self) -> Fraction:
        return max(-self.payouts[0], self.payouts[-1])

    @property
    def denominator(self) -> int:
        return math.lcm(*(payout.denominator for payout in self.payouts))

    def whole_scale(self, most: int) -> Fraction:
        """A scale that keeps every payout within `most`, and makes them all whole numbers if any scale can."""
        return Fraction(self.denominator) if self.denominator * self.largest <= most else most / self.largest

    def scaled(self, scale: Fraction | int) -> Ints:
        """The payouts times `scale`, rounded, as the engines take them: by cell for an outcome bet, or by kind."""
        by_kind = np.array([round(payout * scale) for payout in self.payouts], np.int64)
        if self.domain != "outcome":
            return by_kind
        by_cell = np.zeros(CELLS, np.int64)
        by_cell[possible_cells()] = by_kind[self.kinds]
        return by_cell

    def of_tally(self, tally: Ints) -> Distribution:
        """For an outcome bet: of the coups, or the ways, in a tally."""
        return self._summed(self.kinds, tally.reshape(CELLS)[possible_cells()])

    def _summed(self, kinds: Array, ways: Ints) -> Distribution:
        sums = np.zeros(len(self.floats), np.int64)
        np.add.at(sums, kinds, ways)
        return Distribution(self.payouts, sums.tolist())

    def distribution(self, counts: Sequence[int]) -> Distribution:
        """From a shoe with these counts: 52 for a suited opening, and otherwise 13."""
        if self.domain == "outcome":
            return self.of_tally(_core.exact_ways(counts))
        ways = _core.ways_by_kind(_listing(self.domain).hands, self.kinds, len(self.floats), counts)
        return Distribution(self.payouts, ways.tolist())

    def of_draws(self, draws: Draws) -> Distribution:
        """Of anything but a suited opening about which something is given, which takes a sweep."""
        if self.domain == "outcome":
            return self.of_tally(draws.tally)
        if draws.given is None:
            return self.distribution(draws.shoe.cards or () if self.domain == "suited opening" else draws.shoe.ranks)
        rows, ways = draws.coups()
        if self.domain == "opening":
            rows = np.ravel_multi_index(tuple(every_coup().hands[rows][:, [0, 1, 3, 4]].T), (13,) * 4)
        return self._summed(self.kinds[rows], ways)

    @cached_property
    def off_the_top(self) -> Distribution:
        decks = self.rules.decks
        return self.distribution([decks] * 52 if self.domain == "suited opening" else [4 * decks] * 13)

    @cached_property
    def fingerprint(self) -> str:
        """Part of the stored formats. An opening is always listed by card."""
        kinds = self.kinds
        if self.domain == "opening":
            kinds = kinds.reshape((13,) * 4)[np.ix_(*[np.arange(52) // 4] * 4)].reshape(-1)
        payouts = np.array(self.payouts if self.domain == "outcome" else self.floats, np.float64)
        return digest(self.domain.split()[-1], map(payouts.take, np.array_split(kinds, len(kinds) // 2**16 + 1)))

    @property
    def digest(self) -> str:
        """A quicker `fingerprint`, which tells apart the same opening by rank and by card."""
        kinds = self.kinds.astype(self.kinds.dtype.newbyteorder("<"), copy=False)
        return f"{self.domain}:{self.floats}:{hashlib.sha256(kinds.data).hexdigest()}"

    @cached_property
    def table(self) -> PayTable | None:
        """None for an outcome bet. Hands that are always paid alike share a row, so the table stays in the cache."""
        if self.domain == "outcome":
            return None
        grid, keys = self.kinds, np.arange(52**2)
        if self.domain == "ranks":
            hands, grid = np.minimum(every_coup().hands, 13).reshape(-1, 2, 3), np.zeros(52**4, grid.dtype)
            player, banker = ((hands[..., 0].astype(np.int32) * 13 + hands[..., 1]) * 14 + hands[..., 2]).T
            grid[player * 52**2 + banker] = self.kinds
        elif self.domain == "opening":
            keys = np.minimum(keys // 14, 13**2 - 1)
        rows, grid = _distinct_rows(grid.reshape(math.isqrt(len(grid)), -1))
        columns, grid = _distinct_rows(np.ascontiguousarray(grid.T))
        return PayTable(self.domain == "suited opening", len(self.floats), rows[keys], columns[keys], grid.T)

    @property
    def scale(self) -> Fraction:
        """Of the polynomial, whose coefficients are whole numbers in doubles."""
        return self.whole_scale(2**52)

    @lru_cache(maxsize=32)  # noqa: B019
    def polynomial(self, backend: Any) -> object:
        """The expectation, times `scale`, as a function of the ranks left."""
        payouts = self.scaled(self.scale).astype(np.float64)
        if self.domain != "outcome":
            return backend.polynomial(13, _listing(self.domain).hands, payouts[self.kinds])
        # A bet that ignores pairs cannot tell tens from faces, which leaves about a quarter of the terms.
        cells = possible_cells()
        ranks = 10 if np.array_equal(payouts[cells], payouts[cells // 4 * 4]) else 13
        return backend.polynomial(ranks, every_coup(ranks).hands, payouts[every_coup(ranks).cells])


def _distinct_rows(grid: Array) -> tuple[Array, Array]:
    """Each row's place among the distinct ones, and those."""
    places: dict[bytes, int] = {}
    which = np.array([places.setdefault(row.tobytes(), len(places)) for row in grid], np.uint32)
    return which, np.frombuffer(b"".join(places), grid.dtype).reshape(len(places), -1)


def payoff_of(bet: Bet, rules: Rules) -> Payoff:
    """A user's function is called on its whole domain each time, since what it closes over may have changed."""
    return _of_the_catalogue(bet, rules) if bet._in_catalogue else _compiled(bet, rules)


def by_rank(bet: Bet, rules: Rules) -> Payoff:
    """For an analysis that needs the polynomial."""
    if (payoff := payoff_of(bet, rules)).domain == "suited opening":
        raise BadValueError(
            f'bet {bet.name!r} has sees="opening" and reads suits, but this analysis follows only ranks. '
            "Price it with exact(counts=) and 52 counts."
        )
    return payoff


def _compiled(bet: Bet, rules: Rules) -> Payoff:
    if bet.sees in UNLISTED:
        raise BadValueError(
            f'bet {bet.name!r} has sees="{bet.sees}", but this analysis follows only ranks and the suits of an '
            'opening. exact and simulate price it. If it reads less, give it sees="ranks" or sees="opening".'
        )
    domain: Any = bet.sees
    try:
        payouts = list(pays_all(bet, _listing(domain).chunks(rules)))
    except UnknownError:
        payouts = list(pays_all(bet, _listing(domain := "suited opening").chunks(rules)))
    floats = np.unique(np.concatenate([np.unique(chunk) for chunk in payouts]))
    kinds = (floats.searchsorted(chunk).astype(np.min_scalar_type(len(floats))).tobytes() for chunk in payouts)
    payoff = Payoff(rules, domain, tuple((floats + 0.0).tolist()), b"".join(kinds))
    return _known(payoff) if domain == "outcome" else payoff


@lru_cache(maxsize=256)
def _known(payoff: Payoff) -> Payoff:
    """The first of its equals, which may have worked its figures out already."""
    return payoff


_of_the_catalogue = lru_cache(maxsize=64)(_compiled)
