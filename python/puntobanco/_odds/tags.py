"""The best tags for counting a bet. A tag is what a counter adds to the running count on seeing a card of a rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._game.cards import RANK_NAMES
from puntobanco._game.rules import RulesLike, as_rules, require_uniform_shoes
from puntobanco._render.document import Column, DataTable, Document
from puntobanco._render.documented import Documented
from puntobanco._support.arguments import items, whole_number
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned

from .catalogue import BetLike, as_bet
from .exact import off_the_top

MAX_LEVEL = 12
MAX_TAG = 127


@returned
@dataclass(frozen=True)
class Tags(Documented):
    """A balanced card counting system. `best_tags` returns it.

    It prints as a table, and any function that takes tags accepts it.

    Attributes:
        tags: The count value of each card. There are 10, from ace to ten, or 13 if the bet treats tens and picture
            cards differently.
        correlation: The betting correlation: the correlation between the tags and the bet's effects of removal.

    >>> import puntobanco as pb
    >>> round(pb.best_tags("dragon7").correlation, 3)
    0.964
    """

    tags: tuple[int, ...]
    correlation: float

    def _document(self) -> Document:
        cards = RANK_NAMES if len(self.tags) == 13 else [*RANK_NAMES[:9], "10 J Q K"]
        columns = [Column("card", "Card", is_label=True), Column("tag", "Tag", _signed)]
        caption = f"A balanced count. Its correlation with the effects of removal is {self.correlation:.3f}."
        return Document([DataTable(columns, list(zip(cards, self.tags, strict=True)), [caption])])


def _signed(tag: int) -> str:
    return f"{tag:+}" if tag else "0"


def as_tags(tags: object) -> tuple[int, ...]:
    """A tag for each of the 13 ranks. If ten are given, the last serves the faces too."""
    wanted = "10 whole numbers, ace to ten, or 13, ace to king"
    given = items("tags", tags.tags if isinstance(tags, Tags) else tags, wanted)
    checked = [whole_number("each of tags", tag, -MAX_TAG, MAX_TAG) for tag in given]
    if len(checked) not in (10, 13):
        raise BadValueError(f"tags must be {wanted}, not {len(checked)}", argument="tags")
    while len(checked) < 13:
        checked.append(checked[-1])
    return tuple(checked)


def best_tags(bet: BetLike, level: int = 2, rules: RulesLike = None) -> Tags:
    """Finds the best balanced card counting system for a bet.

    Its tags are the whole numbers that correlate best with the bet's effects of removal.

    Args:
        bet: A `Bet` or its name.
        level: The level of the count, which is the maximum absolute value of a tag, from 1 to 12.
        rules: A `Rules`, a preset's name, or None for the default (Spanish) rules.

    Returns:
        `Tags`, which you can pass to `count` or `systems.Counter`.

    Raises:
        ValueError: If every rank has the same effect of removal, as on a pair bet, or the rules' shuffle procedure
            could change the effects.

    >>> import puntobanco as pb
    >>> pb.best_tags("dragon7").tags
    (0, 0, 0, -1, -1, -1, -1, 2, 2, 0)
    """
    bet = as_bet(bet)
    level = whole_number("level", level, 1, MAX_LEVEL)
    rules = as_rules(rules)
    require_uniform_shoes(rules, "The choice of the best tags", "Use count to test tags of your own on those shoes.")
    found = tags_for(off_the_top(rules).effects_of_removal(bet), level)
    if found is None:
        raise BadValueError(
            f"every rank has the same effect of removal on bet {bet.name!r}, so no count can track it",
            argument="bet",
            remedy="Use perfect_play to see what knowing every unseen card could win.",
        )
    return found


def tags_for(effects: Sequence[float], level: int) -> Tags | None:
    """The best tags for these 13 effects of removal, or None if the effects are all the same.

    Once the effects are centred and scaled to length 1, the correlation of balanced tags with them is their dot product
    over the root of the tags' sum of squares. So it is enough to know the largest dot product for each sum of tags and
    each sum of squares. Dynamic programming finds those, one tag at a time, and so the answer is the true best.
    """
    if len(set(effects)) == 1:
        return None
    centred = np.array(effects) - np.mean(effects)
    centred /= np.linalg.norm(centred)
    tens_are_alike = len(set(effects[9:])) == 1
    ranks_by_tag = [1] * 9 + [4] if tens_are_alike else [1] * 13  # how many ranks share each tag

    # A row is a sum of tags, with 0 in the middle. A column is a sum of squares.
    balanced_row = 13 * level
    most_squares = 13 * level**2
    best_dots = np.full((2 * balanced_row + 1, most_squares + 1), -np.inf)
    best_dots[balanced_row, 0] = 0
    choices = []
    for place, ranks in enumerate(ranks_by_tag):
        best_dots, choice = _with_one_more_tag(best_dots, centred[place], ranks, level)
        choices.append(choice)

    correlations = best_dots[balanced_row, 1:] / np.sqrt(np.arange(1, most_squares + 1))
    best = int(np.argmax(correlations >= correlations.max() - 1e-12))  # of equally good tags, the smallest
    sum_of_squares = best + 1  # The correlations leave out column 0, where every tag is 0.
    tags = _traced_back(choices, ranks_by_tag, balanced_row, sum_of_squares)
    return Tags(tags, min(float(correlations[best]), 1.0))


def _with_one_more_tag(best_dots: Floats, effect: float, ranks: int, level: int) -> tuple[Floats, Array]:
    """The table of largest dot products after one more tag, and the tag that gives each of its entries."""
    after = np.full_like(best_dots, -np.inf)
    choice = np.zeros(best_dots.shape, np.int8)
    for tag in range(-level, level + 1):
        # No sum reaches the table's edge before the last tag, so nothing finite rolls round.
        with_tag = np.roll(best_dots, (ranks * tag, ranks * tag**2), axis=(0, 1)) + ranks * tag * effect
        np.copyto(choice, tag, where=with_tag > after)
        np.maximum(after, with_tag, out=after)
    return after, choice


def _traced_back(choices: Sequence[Array], ranks_by_tag: Sequence[int], row: int, column: int) -> tuple[int, ...]:
    """The tags that led to this entry of the last table."""
    tags = []
    for choice, ranks in zip(reversed(choices), reversed(ranks_by_tag), strict=True):
        tag = int(choice[row, column])
        tags.append(tag)
        row -= ranks * tag
        column -= ranks * tag**2
    return tuple(reversed(tags))
