"""What a procedure does to threads of cards, learnt by rehearsing it. csrc/analysis/tracker.hpp says what a link is.

A card's follower is the first after it that lay within some reach of it in the old pack. A riffle is best told by a
reach of 1, and a shelf machine by a long one. A card's mode is how it followed another: not at all, backwards,
forwards, or as the second, third or a later card of an unbroken run.
"""

import math
from functools import lru_cache

import numpy as np

from puntobanco import _core
from puntobanco._game.rules import Rules
from puntobanco._run.options import local_workers
from puntobanco._support.arrays import Array, frozen

_MODES, _AGES, _FURTHEST, _AHEAD = 6, 64, 128, 6
_STRAY, _BACKWARDS, _FORWARDS = range(3)
_SHAPE = _MODES, _AGES, _AHEAD, 2 * _FURTHEST + 1
_REHEARSED = 2**19  # cards
_BORROWED = 200  # what all the modes together are worth to a rare one, in cards


@lru_cache(maxsize=16)
def links_of(rules: Rules) -> Array:
    """Rows of (mode, age, ahead, offset, next mode, chance in 65,536ths), the likeliest first."""
    assert rules.shuffle
    if rules.shuffle.pickup == "basket":  # then no card that was shown has a known place
        return frozen(np.zeros((0, 6), np.int32))
    cards = 52 * rules.decks
    orders = _core.rehearse(rules, _REHEARSED // cards, local_workers(threads=1)).astype(np.int16)
    telling = {reach: _telling(orders[: len(orders) // 8], reach) for reach in (1, 2, 4, 8, 16, 32, 64)}
    gaps = _gaps(orders, next(reach for reach in telling if telling[reach] >= 0.9 * max(telling.values())))
    modes = _modes(orders, gaps)

    seen, waiting = _threads(orders, gaps, modes), _waiting(gaps, modes)
    seen[_STRAY], waiting[_STRAY] = seen.sum(axis=0), waiting.sum(axis=0)  # most strays are of a thread that was lost
    chances = (seen + _BORROWED * (seen[_STRAY] / waiting[_STRAY].clip(min=1))) / (waiting + _BORROWED)
    real = _beyond_chance(seen, waiting, cards)
    kept = (real | real[_STRAY]) & (chances > 1.5 * _by_chance(cards))
    mode, age, ahead, offset = kept.nonzero()
    offset, chances = offset - _FURTHEST, (chances[kept] * 2**16).astype(int)
    rows = np.column_stack([mode, age, ahead, offset, _mode_after(mode, age + 1 + ahead, offset), chances])
    return frozen(rows[np.argsort(-chances, kind="stable")].astype(np.int32))


def _gaps(orders: Array, reach: int) -> Array:
    """How many cards later each card's follower comes, or 0 if it has none."""
    gaps = np.zeros(orders.shape, np.int16)
    for gap in range(min(_AGES, orders.shape[1] - 1), 0, -1):
        gaps[:, :-gap] += (abs(orders[:, gap:] - orders[:, :-gap]) <= reach) * (gap - gaps[:, :-gap])
    return gaps


def _jumps(orders: Array, gaps: Array) -> Array:
    return np.asarray(np.take_along_axis(orders, np.arange(orders.shape[1]) + gaps, axis=1) - orders)


def _mode_after(mode: Array, gap: Array, offset: Array) -> Array:
    run = np.minimum(np.maximum(mode, _FORWARDS) + offset, _MODES - 1)
    return np.where(offset < 0, _BACKWARDS, np.where(offset == gap, run, _FORWARDS))


def _modes(orders: Array, gaps: Array) -> Array:
    modes, packs = np.full(orders.shape, _STRAY), np.arange(len(orders))
    for at, (gap, jump) in enumerate(zip(gaps.T, _jumps(orders, gaps).T, strict=True)):
        modes[packs, at + gap] = np.where(gap, _mode_after(modes[:, at], gap, jump), modes[:, at])
    return modes


def _waiting(gaps: Array, modes: Array | int) -> Array:
    """By mode and age: the cards that still await a follower, with some of the pack to come."""
    waits = np.where(gaps, gaps, np.arange(gaps.shape[1])[::-1].clip(max=_AGES))
    ended = np.bincount((modes * (_AGES + 1) + waits).ravel(), minlength=_MODES * (_AGES + 1)).reshape(_MODES, -1)
    return ended[:, :0:-1].cumsum(axis=1)[:, ::-1, None, None]


def _threads(orders: Array, gaps: Array, modes: Array) -> Array:
    """By mode, age, ahead and offset: how often a waiting card's follower came there, or its follower's, and so on."""
    orders, gaps, modes = orders.ravel(), gaps.ravel(), modes.ravel()
    starts = np.flatnonzero(gaps)
    at, later, cells = starts + gaps[starts], np.zeros(len(starts), np.int16), []
    firsts = (modes[starts] * _AGES + gaps[starts] - 1) * _AHEAD * _SHAPE[-1] + _FURTHEST
    origins = orders[starts]
    while len(at):
        offsets, gap = orders[at] - origins, gaps[at]
        near = abs(offsets) <= _FURTHEST
        cells.append((firsts + later * _SHAPE[-1] + offsets)[near])
        going = np.flatnonzero(near & (gap > 0) & (later + gap < _AHEAD))
        at, later, firsts, origins = (at + gap)[going], (later + gap)[going], firsts[going], origins[going]
    came = np.bincount(np.concatenate([at, *cells]), minlength=math.prod(_SHAPE)).reshape(_SHAPE)
    for ahead in range(1, _AHEAD):  # what is due next is one further ahead for a card that has waited one less
        came[:, :-1, ahead] += came[:, 1:, ahead - 1]
    return came


def _by_chance(cards: int) -> Array:
    """By age: that a given card comes next, after a perfect shuffle."""
    return np.asarray(1 / (cards - 1 - np.arange(_AGES)).clip(min=1))[:, None, None]


def _beyond_chance(seen: Array, waiting: Array, cards: int) -> Array:
    due = waiting * _by_chance(cards)
    return np.asarray(seen > np.maximum(1.5 * due, due + 5 * np.sqrt(due) + 6))


def _telling(orders: Array, reach: int) -> float:
    """How far the followers within that reach are from those of a perfect shuffle, as Hellinger measures it."""
    gaps, cards = _gaps(orders, reach), orders.shape[1]
    cells = ((gaps - 1) * _SHAPE[-1] + _jumps(orders, gaps) + _FURTHEST)[gaps > 0]
    seen, waiting = np.bincount(cells, minlength=_AGES * _SHAPE[-1]).reshape(_AGES, 1, -1), _waiting(gaps, 0)[0]
    apart = np.sqrt(seen) - np.sqrt(waiting * _by_chance(cards))
    return math.fsum(apart[_beyond_chance(seen, waiting, cards)] ** 2)
