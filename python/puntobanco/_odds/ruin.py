"""The chance that independent draws of an amount ruin a bankroll.

The bankroll is a walk on the whole numbers. It is ruined below 0, and leaves on reaching its top.
"""

import math
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats
from .distribution import Distribution
from .lattice import common_step
from .passage import ruin_by_contour
from .walk import MOST_CELLS, Moves, TooLargeError, after_a_move, can_solve, totals_until_exit

_QUICK_WORK, _MOST_WORK = 10**8, 2 * 10**9  # multiplications, in working back coup by coup
_GRIDS = (4096, 2048, 1024, 512, 256, 128, 96, 64, 48, 32, 24, 16, 12)  # steps in the largest loss
_AGREEMENT = 0.01  # between two grids, as a share of the chance
_MARGIN = 23  # exp(-23), which is 1e-10, is the share of the answer that an end brought nearer can change


class _Walk(NamedTuple):
    moves: Moves
    start: int
    top: int | None


def chance_of_ruin(law: Distribution, bankroll: Fraction, coups: int | None, target: Fraction | None) -> float:
    """That the bankroll comes to less than the largest loss, within `coups` and before it reaches `target`.

    Raises:
        TooLargeError: Before any long work.
    """
    loss = -min(law.ways)
    if loss <= 0:
        return 0.0
    if bankroll < loss:
        return 1.0
    if coups is not None and bankroll - coups * loss >= loss:
        return 0.0
    if coups is None and target is None and law.mean <= 0:
        return 1.0

    def on_grid(step: Fraction) -> float:
        start = math.floor((bankroll - loss) / step)
        top = None if target is None else start + math.ceil((target - bankroll) / step)
        walk = _Walk(_moves(law, step), start, top)
        return min(max(_ever(walk) if coups is None else _within(walk, coups), 0.0), 1.0)

    step = common_step(law.ways, loss / 10**12)
    fault = TooLargeError("the bet's payouts have no usable step, and no grid is both small and fine enough")
    if step:
        try:
            return on_grid(step)
        except TooLargeError as error:
            fault = error

    found = []
    for grid in (loss / steps for steps in _GRIDS if loss / steps > (step or 0)):
        try:
            found.append(on_grid(grid))
        except TooLargeError:
            continue
        if len(found) == 2:
            if math.isclose(*found, rel_tol=_AGREEMENT):
                return found[0]
            break
    raise fault


def _moves(law: Distribution, step: Fraction) -> Moves:
    """An amount between two steps is shared between them, so as to keep its mean."""
    moves: dict[int, float] = defaultdict(float)
    for amount, chance in zip(law.ways, law.chances.tolist(), strict=True):
        below, share = divmod(amount / step, 1)
        moves[below] += chance * float(1 - share)
        if share:
            moves[below + 1] += chance * float(share)
    return dict(moves)


def _ever(walk: _Walk) -> float:
    """With no limit of time. Lundberg's bound brings a far end near, or settles the matter."""
    moves, start, top = walk
    if max(moves) <= 0:
        return 1.0
    law = Distribution(moves, moves.values())
    root = law.lundberg_root()
    if root:
        if root * start > 745:  # the chance is too small for a float
            return 0.0
        far_enough = start - min(moves) + math.ceil(_MARGIN / root)
        top = far_enough if top is None else min(top, far_enough)
    if top is None:
        return 1.0
    root_against = Distribution(-law.amounts, law.chances).lundberg_root()
    if root_against:
        if root_against * (top - start) > 40:
            return 1.0
        needless = max(start - math.ceil(_MARGIN / root_against), 0)
        start, top = start - needless, top - needless
    if not can_solve(moves, top):
        raise TooLargeError(f"the bankroll could take {top:,} different values that matter")
    return float(totals_until_exit(moves, _ruin_at_once(moves, top))[0, start])


def _within(walk: _Walk, coups: int) -> float:
    moves, start, top = walk
    down, up = -min(moves), max(*moves, 0)
    # A walk that rises by more than this is as good as never ruined in time, beside one that does not.
    rise = math.ceil(5 * Distribution(moves, moves.values()).std * math.sqrt(coups)) + 12 * max(up, down)
    size = min(start + min(rise, coups * up) + 1, coups * down, math.inf if top is None else top)
    work = coups * len(moves) * (size + 2000)  # a call of NumPy costs about as much as 2,000 places
    if work > _QUICK_WORK:
        found = ruin_by_contour(moves, start, top, coups)
        if found is not None:
            return found
    if work > _MOST_WORK or 4 * size > MOST_CELLS:
        raise TooLargeError(f"the bankroll could take {size:,} different values in each of {coups:,} coups")

    at_once, ruin = _ruin_at_once(moves, int(size)), np.zeros(int(size))
    for _ in range(coups):
        ruin = after_a_move(moves, ruin)
        ruin[:down] += at_once[:down]
    return float(ruin[start])


def _ruin_at_once(moves: Moves, size: int) -> Floats:
    """From each place, the chance that the next move ends below 0."""
    chances = np.zeros(size)
    for move, chance in moves.items():
        if move < 0:
            chances[:-move] += chance
    return chances
