"""The best tags for counting a bet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._game.rules import RulesLike, as_rules, require_uniform_shoes
from puntobanco._support.arguments import items, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned

from .catalogue import BetLike, as_bet
from .exact import off_the_top

MOST_LEVEL = 12
MOST_TAG = 127


@returned
@dataclass(frozen=True)
class Tags:
    """A balanced count. `best_tags` makes it, and it will do wherever tags are taken.

    Attributes:
        tags: 10 of them, ace to ten, unless the bet tells tens from faces: then there are 13.
        correlation: With the bet's effects of removal.

    >>> import puntobanco as pb
    >>> round(pb.best_tags("dragon7").correlation, 3)
    0.964
    """

    tags: tuple[int, ...]
    correlation: float


def as_tags(tags: object) -> tuple[int, ...]:
    """By rank, ace to king."""
    wanted = "10 whole numbers, ace to ten, or 13, ace to king"
    given = items("tags", tags.tags if isinstance(tags, Tags) else tags, wanted)
    whole = [whole_number("each of tags", tag, -MOST_TAG, MOST_TAG) for tag in given]
    if len(whole) not in (10, 13):
        raise BadValueError(f"tags must be {wanted}, not {len(whole)}")
    return (*whole, *whole[-1:] * (13 - len(whole)))


def best_tags(bet: BetLike, level: int = 2, rules: RulesLike = None) -> Tags:
    """The balanced whole tags that correlate best with a bet's effects of removal.

    Args:
        bet: A `Bet` or its name.
        level: The largest tag, from 1 to 12.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        `Tags`, for `count` or a `systems.Counter`.

    Raises:
        ValueError: If every rank has the same effect, as on a pair bet; or if the rules' shuffle procedure could change
            the effects.

    >>> import puntobanco as pb
    >>> pb.best_tags("dragon7").tags
    (0, 0, 0, -1, -1, -1, -1, 2, 2, 0)
    """
    bet, level = as_bet(bet), whole_number("level", level, 1, MOST_LEVEL)
    rules = as_rules(rules)
    require_uniform_shoes(
        rules, "The choice of the best tags", "count measures any tags that you give it on those shoes."
    )
    found = tags_for(off_the_top(rules).effects_of_removal(bet), level)
    if found is None:
        raise BadValueError(
            f"every rank has the same effect of removal on bet {bet.name!r}, so no tags can follow it. "
            "perfect_play shows what tracking the cards could win."
        )
    return found


def tags_for(effects: Sequence[float], level: int) -> Tags | None:
    """None if the effects are all the same.

    The correlation is dot / sqrt(squares), so it is enough to know the largest dot product for each sum of tags
    and sum of squares. That is built up one tag at a time, which finds the true best.
    """
    if len(set(effects)) == 1:
        return None
    centred = np.array(effects) - np.mean(effects)
    centred /= np.linalg.norm(centred)
    ranks = [1] * 9 + [4] if len(set(effects[9:])) == 1 else [1] * 13  # that share each tag
    zero, most_squares = 13 * level, 13 * level**2

    dots = np.full((2 * zero + 1, most_squares + 1), -np.inf)
    dots[zero, 0] = 0
    choices = []
    for effect, weight in zip(centred, ranks, strict=False):
        better, choice = np.full_like(dots, -np.inf), np.zeros(dots.shape, np.int8)
        for tag in range(-level, level + 1):
            # No sum reaches the edge before the last tag, so nothing finite rolls round.
            moved = np.roll(dots, (weight * tag, weight * tag**2), axis=(0, 1)) + weight * tag * effect
            np.copyto(choice, tag, where=moved > better)
            np.maximum(better, moved, out=better)
        dots = better
        choices.append(choice)

    correlations = dots[zero, 1:] / np.sqrt(np.arange(1, most_squares + 1))
    squares = 1 + int(np.argmax(correlations >= correlations.max() - 1e-12))  # the smallest of equals
    correlation, total, tags = float(correlations[squares - 1]), zero, []
    for choice, weight in zip(reversed(choices), reversed(ranks), strict=True):
        tags.append(tag := int(choice[total, squares]))
        total, squares = total - weight * tag, squares - weight * tag**2
    return Tags(tuple(reversed(tags)), min(correlation, 1.0))
