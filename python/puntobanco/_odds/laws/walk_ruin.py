"""The chance that a random walk on the whole numbers falls below 0, which is ruin, before it reaches its top."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .distribution import Distribution
from .passage import MIN_EXPONENT, ruin_by_contour
from .walk import MAX_CELLS, Moves, TooLargeError, after_a_move, can_solve, totals_until_exit

# In multiplications, of working back move by move. Beyond the first, other methods are tried before that one.
_QUICK_WORK = 10**8
_MAX_WORK = 2 * 10**9

_MAX_LISTED = 10**7  # places, over all the moves

# A short cut may change the answer by exp(-23) of itself, which is 1e-10.
_MARGIN = 23
_NEGLIGIBLE = math.exp(-_MARGIN)
_LOST_IN_ROUNDING = 40  # A float cannot tell 1 - exp(-40) from 1.


@dataclass(frozen=True)
class Walk:
    moves: Moves
    start: int
    top: int | None  # the walk leaves on reaching this place or any above it


def ruin_ever(walk: Walk) -> float:
    """With no limit of time. Lundberg's bound either settles the matter, or brings a far end near enough to solve."""
    moves = walk.moves
    if max(moves) <= 0:
        return 1.0
    law = Distribution(moves, moves.values())
    start = walk.start
    top = walk.top

    # If the walk drifts up, it hardly ever comes back from far above its start. So the top can be put there.
    root = law.lundberg_root()
    if root:
        if -root * start < MIN_EXPONENT:
            return 0.0
        far_enough = start - min(moves) + math.ceil(_MARGIN / root)
        top = far_enough if top is None else min(top, far_enough)
    if top is None:
        return 1.0

    # If it drifts down, it hardly ever comes back from far below. So 0 can be put there.
    root_against = Distribution(-law.amounts, law.chances).lundberg_root()
    if root_against:
        if root_against * (top - start) > _LOST_IN_ROUNDING:  # the top is as good as never reached
            return 1.0
        needless = max(start - math.ceil(_MARGIN / root_against), 0)
        start -= needless
        top -= needless

    if not can_solve(moves, top):
        raise TooLargeError(f"the bankroll could take {top:,} different values that matter")
    return float(totals_until_exit(moves, _ruin_at_once(moves, top))[0, start])


def ruin_within(walk: Walk, coups: int) -> float:
    """Within so many moves."""
    moves = walk.moves
    down = -min(moves)
    safe = coups * down  # from this place up, there is no ruin in time
    if walk.top is not None:
        safe = min(safe, walk.top)
    staying = {move: chance for move, chance in moves.items() if move < safe}  # a jackpot ends the matter

    up = max(*staying, 0)
    # Places more than `rise` above the start are left out, since a negligible share of the ruin comes by way of them.
    rise = math.ceil(5 * Distribution(staying, staying.values()).std * math.sqrt(coups)) + 12 * max(up, down)
    size = min(walk.start + min(rise, coups * up) + 1, safe)

    work = coups * len(moves) * (size + 2000)  # a call of NumPy costs about as much as 2,000 places
    if work > _QUICK_WORK:
        found = ruin_by_contour(moves, walk.start, walk.top, coups)
        if found is None:
            found = _if_time_does_not_matter(Walk(moves, walk.start, safe), staying, coups)
        if found is not None:
            return found
    if work > _MAX_WORK or 4 * size > MAX_CELLS:
        raise TooLargeError(f"the bankroll could take {size:,} different values in each of {coups:,} coups")
    return float(_by_working_back(moves, int(size), coups)[walk.start])


def _by_working_back(moves: Moves, size: int, coups: int) -> Floats:
    """From each place, the chance of ruin within no moves, then within one, and so on up to `coups`."""
    down = -min(moves)
    at_once = _ruin_at_once(moves, size)[:down]
    ruin = np.zeros(size)
    for _ in range(coups):
        ruin = after_a_move(moves, ruin)
        ruin[:down] += at_once
    return ruin


def _if_time_does_not_matter(walk: Walk, staying: Moves, coups: int) -> float | None:
    """The chance of ruin at any time, if the walk is as good as certain to have ended by then. Otherwise None."""
    unfinished = _chance_unfinished(staying, walk.start, coups)
    if unfinished < _NEGLIGIBLE:
        with suppress(TooLargeError):
            ever = ruin_ever(walk)
            if unfinished <= _NEGLIGIBLE * ever:
                return ever
    return None


def _chance_unfinished(moves: Moves, start: int, coups: int) -> float:
    """Chernoff's bound on the chance of making only these moves, so many times, and not ending below 0."""
    sizes = np.array(list(moves), float)
    chances = np.array(list(moves.values()))
    tilts = 2.0 ** -np.arange(-3, 30, 0.25) / np.abs(sizes).max()
    exponents = tilts * start + coups * np.log(np.exp(np.outer(tilts, sizes)) @ chances)
    return math.exp(min(exponents.min(), 0))


def _ruin_at_once(moves: Moves, size: int) -> Floats:
    """From each place, the chance that the next move ends below 0."""
    chances = np.zeros(size)
    for move, chance in moves.items():
        if move < 0:
            chances[:-move] += chance
    return chances


def ruin_by_listing(walk: Walk, coups: int | None) -> float | None:
    """Follows each place that the walk can reach, however far apart they lie. None if there are too many."""
    moves = list(walk.moves)
    chances = list(walk.moves.values())
    longest = max(map(abs, moves))
    places = np.array([walk.start])
    still_playing: Array = np.ones(1)  # the chance of being at each of those places, and not having left
    ruined = 0.0
    listed = 0
    played = 0
    while played != coups and still_playing.sum() > _NEGLIGIBLE * ruined:
        played += 1
        listed += len(moves) * len(places) + 1000  # the last is NumPy's overhead
        if listed > _MAX_LISTED or walk.start + played * longest >= 2**63:
            return None
        places, destinations = np.unique(np.add.outer(moves, places).ravel(), return_inverse=True)
        reached = np.bincount(destinations, np.outer(chances, still_playing).ravel())
        ruined += float(reached[places < 0].sum())
        is_inside = (places >= 0) & (places < (walk.top or math.inf))
        places = places[is_inside]
        still_playing = reached[is_inside]
    return min(ruined, 1.0)
