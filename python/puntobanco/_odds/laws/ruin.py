"""The chance that independent draws of an amount ruin a bankroll.

The bankroll is measured in steps, which makes it a walk on the whole numbers: see walk_ruin.py. That is exact if every
amount is a whole number of steps. If there is no such step, or it is too fine, a coarser grid stands in for it. The
answer is then given only if a second grid confirms it.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction

from .distribution import Distribution
from .lattice import common_step
from .walk import Moves, TooLargeError
from .walk_ruin import Walk, ruin_by_listing, ruin_ever, ruin_within

_GRIDS = (4096, 2048, 1024, 512, 256, 128, 96, 64, 48, 32, 24, 16, 12)  # each is the steps in the largest loss
_AGREEMENT = 0.01  # how near two answers must be, as a share of the chance
_FEW_WINS = 10


def chance_of_ruin(law: Distribution, bankroll: Fraction, coups: int | None, target: Fraction | None) -> float:
    """That the bankroll comes to less than the largest loss, within `coups` and before it reaches `target`.

    Raises:
        TooLargeError: If no method can solve it. That is known within a few seconds.
    """
    question = _Question(law, -min(law.ways), bankroll, coups, target)
    if question.largest_loss <= 0:
        return 0.0
    if question.is_ruined_already:
        return 1.0
    if question.outlasts_the_coups:
        return 0.0
    if coups is None and target is None and law.mean <= 0:
        return 1.0

    step = common_step(law.ways, question.largest_loss / 10**12)
    if not step:
        found = _on_coarser_grids(question, Fraction(0))
        if found is None:
            raise TooLargeError("the bet's payouts have no usable step, and no grid is both small and fine enough")
        return found

    try:
        return question.on_grid(step)
    except TooLargeError:
        found = _on_coarser_grids(question, step)
        if found is None:
            found = ruin_by_listing(question.walk(step), coups)
        if found is None:
            raise
        return found


@dataclass(frozen=True)
class _Question:
    law: Distribution
    largest_loss: Fraction
    bankroll: Fraction
    coups: int | None
    target: Fraction | None

    @property
    def is_ruined_already(self) -> bool:
        return self.bankroll < self.largest_loss

    @property
    def outlasts_the_coups(self) -> bool:
        """Whether the bankroll survives even the largest loss on every coup."""
        return self.coups is not None and self.bankroll - self.coups * self.largest_loss >= self.largest_loss

    def walk(self, step: Fraction) -> Walk:
        """The walk's 0 is the least bankroll that still covers the largest loss."""
        start = math.floor((self.bankroll - self.largest_loss) / step)
        top = None if self.target is None else start + math.ceil((self.target - self.bankroll) / step)
        return Walk(_moves(self.law, step), start, top)

    def on_grid(self, step: Fraction) -> float:
        if self.is_ruined_already:
            return 1.0
        if self.outlasts_the_coups or (self.target is not None and self.bankroll >= self.target):
            return 0.0
        walk = self.walk(step)
        chance = ruin_ever(walk) if self.coups is None else ruin_within(walk, self.coups)
        return min(max(chance, 0.0), 1.0)


def _moves(law: Distribution, step: Fraction) -> Moves:
    """An amount between two steps is shared between them, so as to keep its mean."""
    moves: dict[int, float] = defaultdict(float)
    for amount, chance in zip(law.ways, law.chances.tolist(), strict=True):
        below, share_above = divmod(amount / step, 1)
        moves[below] += chance * float(1 - share_above)
        if share_above:
            moves[below + 1] += chance * float(share_above)
    return dict(moves)


def _on_coarser_grids(question: _Question, step: Fraction) -> float | None:
    """The chance on the finest grid that is coarser than `step` and can be solved.

    It is None unless the next such grid agrees, and no near tie could mislead them both.
    """
    finest_grid = None
    finest_chance = 0.0
    for steps in _GRIDS:
        grid = question.largest_loss / steps
        if grid <= step:
            continue
        try:
            chance = question.on_grid(grid)
        except TooLargeError:
            continue
        if finest_grid is None:
            finest_grid = grid
            finest_chance = chance
        elif math.isclose(finest_chance, chance, rel_tol=_AGREEMENT) and not _hangs_on_a_tie(question, finest_grid):
            return finest_chance
        else:
            return None
    return None


def _hangs_on_a_tie(question: _Question, grid: Fraction) -> bool:
    """Whether the answer turns on differences that are too fine for the grid, in which two grids can err alike."""
    fewest_coups = question.bankroll // question.largest_loss  # in which the play can end
    largest_win = max(question.law.ways)
    if question.target is not None and largest_win > 0:
        fewest_wins = (question.target - question.bankroll) // largest_win
        fewest_coups = min(fewest_coups, fewest_wins)
        # A few wins may come to the very target.
        nearer = replace(question, target=question.target - 2 * grid)
        farther = replace(question, target=question.target + 2 * grid)
        if fewest_wins < _FEW_WINS and _answers_differ(nearer, farther, grid):
            return True

    # Payouts such as 0.999999 and -1 nearly share a coarse step, so the bankroll often comes within a hair of an end.
    coarse_step = _nearly_shared_step(question, grid, fewest_coups)
    if coarse_step is None:
        return False
    shift = min(coarse_step / 2, 10 * grid)
    poorer = replace(question, bankroll=question.bankroll - shift)
    richer = replace(question, bankroll=question.bankroll + shift)
    return _answers_differ(poorer, richer, grid)


def _nearly_shared_step(question: _Question, grid: Fraction, fewest_coups: int) -> Fraction | None:
    """The coarsest step, of four grids or more, that every payout misses by too little for the grid to follow."""
    for steps in range(1, question.largest_loss // grid // 4 + 1):
        step = question.largest_loss / steps
        misses = (abs(amount - round(amount / step) * step) for amount in question.law.ways)
        if all(miss < grid and miss * fewest_coups < 10 * grid for miss in misses):
            return step
    return None


def _answers_differ(one: _Question, other: _Question, grid: Fraction) -> bool:
    """True, too, if either cannot be solved."""
    try:
        return not math.isclose(one.on_grid(grid), other.on_grid(grid), rel_tol=_AGREEMENT)
    except TooLargeError:
        return True
