"""Knowing a bet again by what it pays."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from .._game.cards import NO_CARD
from .._game.coups import Coups
from .._game.rules import MOST_COUPS, Rules
from .._odds.bet import Bet
from .._odds.payouts import Listing, every_coup, every_opening, outcome_payouts
from .._support.arrays import Array, Floats

_CHUNK = 2**16
_known: WeakKeyDictionary[Bet, dict[tuple[Rules, str], str]] = WeakKeyDictionary()


def fingerprint(bet: Bet, rules: Rules) -> str:
    """A digest of what the bet pays on a fixed list of coups. It is part of the format of a saved result.

    The list has every coup that the bet can tell apart, unless the bet sees "cards": see `_probes`.
    """
    if bet.sees == "outcome":
        payouts = outcome_payouts(bet, rules)
        return _digest("outcome", [np.array(payouts.distinct, np.float64)[payouts.which]])
    # The full list takes a second, so it is remembered for as long as a sample still pays the same.
    known = _known.setdefault(bet, {})
    key = rules, _digest(bet.sees, map(bet.pays, _with_suits(every_coup(), 1, rules, step=397)))
    if key not in known:
        known[key] = _digest(bet.sees, map(bet.pays, _probes(bet.sees, rules)))
    return known[key]


def _digest(sees: str, payouts: Iterable[Floats]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for chunk in payouts:
        digest.update((chunk.round(9) + 0.0).astype("<f8").tobytes())  # adding 0 turns -0 into 0
    return f"{sees}:{digest.hexdigest()[:32]}"


def _probes(sees: str, rules: Rules) -> Iterator[Coups]:
    """For "cards": every coup by rank in four patterns of suits, then every opening by card, each played out once."""
    if sees != "cards":
        yield from (every_opening(suited=True) if sees == "opening" else every_coup()).chunks(rules)
        return
    for pattern in range(len(_SUIT_BITS)):
        yield from _with_suits(every_coup(), pattern, rules)
    yield from _played_out_openings(rules)


# For each pattern, the bit at which each of the six cards takes its suit from the coup's scattered number.
_SUIT_BITS = ((30, 30, 30, 30, 30, 30), (30, 28, 26, 24, 22, 20), (8, 10, 12, 14, 16, 18), (30, 30, 30, 28, 28, 28))
_OPENING = [0, 1, 3, 4]


def _scattered(start: int, count: int) -> Array:
    return np.arange(start, start + count, dtype=np.uint32) * np.uint32(0x9E3779B1)


def _suited(ranks: Array, scattered: Array, pattern: int) -> Array:
    suits = np.stack([(scattered >> bit & 3).astype(np.uint8) for bit in _SUIT_BITS[pattern]], axis=1)
    return np.where(ranks == NO_CARD, ranks, 4 * ranks + suits)


def _placed(cards: Array, cells: Array, scattered: Array, rules: Rules) -> Coups:
    """With shoe and coup numbers too, since a payoff may read those."""
    numbers = scattered.astype(np.int64)
    return Coups(rules, cards[:, :3], cards[:, 3:], cells, (numbers >> (numbers % 32), (numbers >> 5) % MOST_COUPS))


def _with_suits(listing: Listing, pattern: int, rules: Rules, step: int = 1) -> Iterator[Coups]:
    assert listing.cells is not None
    for start in range(0, len(listing.kinds), step * _CHUNK):
        rows = slice(start, start + step * _CHUNK, step)
        scattered = _scattered(start, len(listing.cells[rows]))
        yield _placed(_suited(listing.kinds[rows], scattered, pattern), listing.cells[rows], scattered, rules)


def _played_out_openings(rules: Rules) -> Iterator[Coups]:
    ranks, cells, _ = every_coup()
    assert cells is not None
    # The listing is in order of its openings, so each one's coups are a run of rows.
    weights = 13 ** np.arange(3, -1, -1, dtype=np.int32)
    bounds = (ranks[:, _OPENING] @ weights).searchsorted(np.arange(13**4 + 1))
    openings = every_opening(suited=True).kinds
    for start in range(0, len(openings), _CHUNK):
        opening = openings[start : start + _CHUNK, _OPENING]
        scattered, run = _scattered(start, len(opening)), (opening >> 2) @ weights
        rows = bounds[run] + (scattered >> 8) % (bounds[run + 1] - bounds[run])
        cards = _suited(ranks[rows], scattered, 1)
        cards[:, _OPENING] = opening
        yield _placed(cards, cells[rows], scattered, rules)
