"""What a procedure does to threads of cards, learnt by rehearsing it. csrc/analysis/tracker.hpp says what a link is.

A rehearsal shuffles many packs. `orders[pack, position]` is where the card at that position lay in the old pack.

    follower  A card's follower is the first card after it that lay within some reach of it in the old pack. A riffle
              is best told by a reach of 1, and a shelf machine by a long one. Followers in turn make a thread.
    gap       How many cards later the follower comes.
    offset    Where a later card of the thread lay in the old pack, counted from this one.
    age       How many cards have come since this one, while it awaits its follower.
    ahead     How many cards after the next one a prediction is for.
    mode      How this card followed another: not at all, backwards, forwards, or as the second, third or a later card
              of an unbroken run.

A link is the chance, for one mode and age, that the card at some offset comes so far ahead.
"""

import math
from functools import lru_cache

import numpy as np

from puntobanco import _core
from puntobanco._game.rules import Rules
from puntobanco._run.options import local_workers
from puntobanco._support.arrays import Array, frozen

_MODES = 6
_STRAY = 0  # the mode of a card that followed none
_BACKWARDS = 1
_FORWARDS = 2  # The modes above this are those of an unbroken run.
_AGES = 64
_AHEAD = 6
_FURTHEST = 128  # offset, either way
_OFFSETS = 2 * _FURTHEST + 1
_SHAPE = (_MODES, _AGES, _AHEAD, _OFFSETS)

_REACHES = (1, 2, 4, 8, 16, 32, 64)
_REHEARSED_CARDS = 2**19
_PRIOR_CARDS = 200  # A rare mode's chances are shrunk towards those of all the modes, as if by so many more cards.
_MIN_GAIN = 1.5  # A link is kept only if it beats a perfect shuffle's chance by this factor.


@lru_cache(maxsize=16)
def links_of(rules: Rules) -> Array:
    """Rows of (mode, age, ahead, offset, next mode, chance in 65,536ths), the likeliest first."""
    assert rules.shuffle
    if rules.shuffle.pickup == "basket":  # Then no card that was shown has a known place.
        return frozen(np.zeros((0, 6), np.int32))
    cards = 52 * rules.decks
    orders = _core.rehearse(rules, _REHEARSED_CARDS // cards, local_workers(threads=1)).astype(np.int16)
    gaps = _gaps(orders, _best_reach(orders[: len(orders) // 8]))
    modes = _modes(orders, gaps)

    arrivals = _thread_counts(orders, gaps, modes)
    waiting = _waiting_counts(gaps, modes)
    # Most strays belong to a thread that was lost, so their mode stands for all the modes together.
    arrivals[_STRAY] = arrivals.sum(axis=0)
    waiting[_STRAY] = waiting.sum(axis=0)
    chances_of_any_mode = arrivals[_STRAY] / waiting[_STRAY].clip(min=1)
    chances = (arrivals + _PRIOR_CARDS * chances_of_any_mode) / (waiting + _PRIOR_CARDS)

    significant = _is_significant(arrivals, waiting, cards)
    kept = (significant | significant[_STRAY]) & (chances > _MIN_GAIN * _perfect_shuffle_chance(cards))
    return _link_rows(kept, chances)


def _link_rows(kept: Array, chances: Array) -> Array:
    mode, age, ahead, offset_index = kept.nonzero()
    offset = offset_index - _FURTHEST
    next_mode = _mode_after(mode, age + 1 + ahead, offset)
    whole_chances = (chances[kept] * 2**16).astype(int)
    rows = np.column_stack([mode, age, ahead, offset, next_mode, whole_chances])
    return frozen(rows[np.argsort(-whole_chances, kind="stable")].astype(np.int32))


def _best_reach(orders: Array) -> int:
    """The shortest reach that tells nearly as much as any."""
    distances = {reach: _distance_from_perfect(orders, reach) for reach in _REACHES}
    enough = 0.9 * max(distances.values())
    return min(reach for reach in _REACHES if distances[reach] >= enough)


def _distance_from_perfect(orders: Array, reach: int) -> float:
    """The squared Hellinger distance of the followers within that reach from those of a perfect shuffle."""
    cards = orders.shape[1]
    gaps = _gaps(orders, reach)
    cells = (gaps - 1) * _OFFSETS + _follower_offsets(orders, gaps) + _FURTHEST
    arrivals = np.bincount(cells[gaps > 0], minlength=_AGES * _OFFSETS).reshape(_AGES, 1, _OFFSETS)
    waiting = _waiting_counts(gaps, _STRAY)[_STRAY]  # with every card in one mode
    differences = np.sqrt(arrivals) - np.sqrt(waiting * _perfect_shuffle_chance(cards))
    return math.fsum(differences[_is_significant(arrivals, waiting, cards)] ** 2)


def _gaps(orders: Array, reach: int) -> Array:
    """Each card's gap, or 0 if it has no follower."""
    gaps = np.zeros(orders.shape, np.int16)
    longest = min(_AGES, orders.shape[1] - 1)
    for gap in range(longest, 0, -1):  # downwards, so that the shortest gap is the one that stays
        is_near = abs(orders[:, gap:] - orders[:, :-gap]) <= reach
        # This sets the gap wherever `is_near`. It is several times quicker than assigning through the mask.
        gaps[:, :-gap] += is_near * (gap - gaps[:, :-gap])
    return gaps


def _follower_offsets(orders: Array, gaps: Array) -> Array:
    """The offset of each card's follower, or 0 if it has none."""
    followers_positions = np.arange(orders.shape[1]) + gaps
    return np.asarray(np.take_along_axis(orders, followers_positions, axis=1) - orders)


def _mode_after(mode: Array, gap: Array, offset: Array) -> Array:
    """The mode of a card that follows one of this mode. A run is unbroken if the cards are as far apart as before."""
    longer_run = np.minimum(np.maximum(mode, _FORWARDS) + offset, _MODES - 1)
    return np.select([offset < 0, offset == gap], [_BACKWARDS, longer_run], _FORWARDS)


def _modes(orders: Array, gaps: Array) -> Array:
    """Each card's mode. It goes down all the packs together, since a card's mode gives its follower's."""
    offsets = _follower_offsets(orders, gaps)
    modes = np.full(orders.shape, _STRAY)
    packs = np.arange(len(orders))
    for position in range(orders.shape[1]):
        gap = gaps[:, position]
        own_mode = modes[:, position]
        # With no follower the gap is 0, so the card is given its own mode again.
        modes[packs, position + gap] = np.where(gap, _mode_after(own_mode, gap, offsets[:, position]), own_mode)
    return modes


def _waiting_counts(gaps: Array, modes: Array | int) -> Array:
    """By mode and age: how many cards still awaited a follower, with some of the pack to come.

    It has two more axes of length 1, so that it broadcasts against `_thread_counts`.
    """
    cards_after = np.arange(gaps.shape[1])[::-1]
    waits = np.where(gaps, gaps, cards_after.clip(max=_AGES))
    cells = modes * (_AGES + 1) + waits
    by_wait = np.bincount(cells.ravel(), minlength=_MODES * (_AGES + 1)).reshape(_MODES, _AGES + 1)
    waited_longer = np.flip(np.flip(by_wait[:, 1:], axis=1).cumsum(axis=1), axis=1)
    return waited_longer[:, :, None, None]


def _thread_counts(orders: Array, gaps: Array, modes: Array) -> Array:
    """By mode, age, ahead and offset: how often a waiting card's follower came there, or its follower's, and so on."""
    orders = orders.ravel()
    gaps = gaps.ravel()
    starts = np.flatnonzero(gaps)

    # Every thread is followed at once, a card at a time. A start is filed under its age just before its follower came.
    origins = orders[starts]
    first_cells = (modes.ravel()[starts] * _AGES + gaps[starts] - 1) * _AHEAD * _OFFSETS + _FURTHEST
    positions = starts + gaps[starts]
    ahead = np.zeros(len(starts), np.int16)
    cells = [np.zeros(0, np.int64)]
    while len(positions):
        offsets = orders[positions] - origins
        in_range = abs(offsets) <= _FURTHEST
        cells.append((first_cells + ahead * _OFFSETS + offsets)[in_range])

        gap = gaps[positions]
        going_on = np.flatnonzero(in_range & (gap > 0) & (ahead + gap < _AHEAD))
        positions = (positions + gap)[going_on]
        ahead = (ahead + gap)[going_on]
        first_cells = first_cells[going_on]
        origins = origins[going_on]
    arrivals = np.bincount(np.concatenate(cells), minlength=math.prod(_SHAPE)).reshape(_SHAPE)

    # One card earlier, the start was one younger, and the same cards were one further ahead.
    for further in range(1, _AHEAD):
        arrivals[:, :-1, further] += arrivals[:, 1:, further - 1]
    return arrivals


def _perfect_shuffle_chance(cards: int) -> Array:
    """By age: the chance that a given card comes next, after a perfect shuffle."""
    cards_left = (cards - 1 - np.arange(_AGES)).clip(min=1)
    return np.asarray(1 / cards_left)[:, None, None]


def _is_significant(arrivals: Array, waiting: Array, cards: int) -> Array:
    """Whether a count is more than luck would give, by five standard deviations and a few more for small counts."""
    expected = waiting * _perfect_shuffle_chance(cards)
    return np.asarray(arrivals > np.maximum(_MIN_GAIN * expected, expected + 5 * np.sqrt(expected) + 6))
