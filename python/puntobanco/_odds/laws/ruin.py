"""The chance that independent draws of an amount ruin a bankroll.

The bankroll is a walk on the whole numbers. It is ruined below 0, and leaves on reaching its top.
"""

import math
from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .distribution import Distribution
from .lattice import common_step
from .passage import ruin_by_contour
from .walk import MOST_CELLS, Moves, TooLargeError, after_a_move, can_solve, totals_until_exit

_QUICK_WORK, _MOST_WORK = 10**8, 2 * 10**9  # multiplications, in working back coup by coup
_GRIDS = (4096, 2048, 1024, 512, 256, 128, 96, 64, 48, 32, 24, 16, 12)  # steps in the largest loss
_AGREEMENT = 0.01  # between two grids, as a share of the chance
_FEW_WINS = 10
_MOST_LISTED = 10**7  # bankrolls, over all the coups
_MARGIN = 23  # exp(-23), which is 1e-10, is the share of the answer that an end brought nearer can change


class _Walk(NamedTuple):
    moves: Moves
    start: int
    top: int | None


class _Question(NamedTuple):
    law: Distribution
    loss: Fraction  # the largest
    bankroll: Fraction
    coups: int | None
    target: Fraction | None

    def walk(self, step: Fraction) -> _Walk:
        start = math.floor((self.bankroll - self.loss) / step)
        top = None if self.target is None else start + math.ceil((self.target - self.bankroll) / step)
        return _Walk(_moves(self.law, step), start, top)

    def on_grid(self, step: Fraction) -> float:
        if self.bankroll < self.loss:
            return 1.0
        if self.target is not None and self.bankroll >= self.target:
            return 0.0
        if self.coups is not None and self.bankroll - self.coups * self.loss >= self.loss:
            return 0.0
        walk = self.walk(step)
        return min(max(_ever(walk) if self.coups is None else _within(walk, self.coups), 0.0), 1.0)


def chance_of_ruin(law: Distribution, bankroll: Fraction, coups: int | None, target: Fraction | None) -> float:
    """That the bankroll comes to less than the largest loss, within `coups` and before it reaches `target`.

    Raises:
        TooLargeError: Within a few seconds.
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

    question = _Question(law, loss, bankroll, coups, target)
    step = common_step(law.ways, loss / 10**12)
    fault = TooLargeError("the bet's payouts have no usable step, and no grid is both small and fine enough")
    if step:
        try:
            return question.on_grid(step)
        except TooLargeError as error:
            fault = error
    found = _on_coarser_grids(question, step or Fraction(0))
    if found is None and step:
        found = _by_listing(question.walk(step), coups)
    if found is None:
        raise fault
    return found


def _on_coarser_grids(question: _Question, step: Fraction) -> float | None:
    """The chance on the finest grid that can be solved. None unless the next agrees, and no tie could mislead both."""
    found = []
    for grid in (question.loss / steps for steps in _GRIDS if question.loss / steps > step):
        try:
            found.append((grid, question.on_grid(grid)))
        except TooLargeError:
            continue
        if len(found) == 2:
            (finest, chance), (_, check) = found
            agrees = math.isclose(chance, check, rel_tol=_AGREEMENT)
            return chance if agrees and not _hangs_on_a_tie(question, finest) else None
    return None


def _hangs_on_a_tie(question: _Question, grid: Fraction) -> bool:
    """Whether the answer turns on differences that are too fine for the grid, in which two grids can err alike."""
    law, loss, bankroll, _, target = question
    fewest_coups = bankroll // loss  # in which the play can end
    if target is not None and max(law.ways) > 0:
        fewest_wins = (target - bankroll) // max(law.ways)
        fewest_coups = min(fewest_coups, fewest_wins)
        # A few wins may come to the very target.
        if fewest_wins < _FEW_WINS and _differ([question._replace(target=target + n * grid) for n in (-2, 2)], grid):
            return True
    # Payouts such as 0.999999 and -1 nearly share a coarse step, so the bankroll often comes within a hair of an end.
    for steps in range(1, loss // grid // 4 + 1):
        coarse = loss / steps
        misses = (abs(amount - round(amount / coarse) * coarse) for amount in law.ways)
        if all(miss < grid and miss * fewest_coups < 10 * grid for miss in misses):
            shift = min(coarse / 2, 10 * grid)
            return _differ([question._replace(bankroll=bankroll + by) for by in (-shift, shift)], grid)
    return False


def _differ(pair: list[_Question], grid: Fraction) -> bool:
    """True, too, if either cannot be solved."""
    try:
        return not math.isclose(pair[0].on_grid(grid), pair[1].on_grid(grid), rel_tol=_AGREEMENT)
    except TooLargeError:
        return True


def _by_listing(walk: _Walk, coups: int | None) -> float | None:
    """Follows each place that the walk can reach, however fine its step. None if there are too many."""
    moves, chances = list(walk.moves), list(walk.moves.values())
    longest = max(map(abs, moves))
    places = np.array([walk.start])
    reached: Array = np.ones(1)  # the chance of being at each place, and still playing
    ruined, listed, played = 0.0, 0, 0
    while played != coups and reached.sum() > math.exp(-_MARGIN) * ruined:
        played += 1
        listed += len(moves) * len(places) + 1000  # NumPy's overhead
        if listed > _MOST_LISTED or walk.start + played * longest >= 2**63:
            return None
        places, which = np.unique(np.add.outer(moves, places).ravel(), return_inverse=True)
        reached = np.bincount(which, np.outer(chances, reached).ravel())
        ruined += float(reached[places < 0].sum())
        playing = (places >= 0) & (places < (walk.top or math.inf))
        places, reached = places[playing], reached[playing]
    return min(ruined, 1.0)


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
    down = -min(moves)
    safe = coups * down if top is None else min(top, coups * down)  # from here up, there is no ruin in time
    staying = {move: chance for move, chance in moves.items() if move < safe}  # a jackpot ends the matter
    up = max(*staying, 0)
    # A walk that rises by more than this is as good as never ruined in time, beside one that does not.
    rise = math.ceil(5 * Distribution(staying, staying.values()).std * math.sqrt(coups)) + 12 * max(up, down)
    size = min(start + min(rise, coups * up) + 1, safe)
    work = coups * len(moves) * (size + 2000)  # a call of NumPy costs about as much as 2,000 places
    if work > _QUICK_WORK:
        found = ruin_by_contour(moves, start, top, coups)
        if found is not None:
            return found
        unfinished = _chance_unfinished(staying, start, coups)
        if unfinished < math.exp(-_MARGIN):  # the limit of time may then make no difference
            with suppress(TooLargeError):
                ever = _ever(_Walk(moves, start, safe))
                if unfinished <= math.exp(-_MARGIN) * ever:
                    return ever
    if work > _MOST_WORK or 4 * size > MOST_CELLS:
        raise TooLargeError(f"the bankroll could take {size:,} different values in each of {coups:,} coups")

    at_once, ruin = _ruin_at_once(moves, int(size)), np.zeros(int(size))
    for _ in range(coups):
        ruin = after_a_move(moves, ruin)
        ruin[:down] += at_once[:down]
    return float(ruin[start])


def _chance_unfinished(moves: Moves, start: int, coups: int) -> float:
    """Chernoff's bound on the chance of making only these moves, so many times, and not ending below 0."""
    sizes, chances = np.array(list(moves), float), np.array(list(moves.values()))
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
