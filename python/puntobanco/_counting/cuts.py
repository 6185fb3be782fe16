"""Slots, by which a run's coups are filed so that it can be cut again. csrc/analysis/batches.hpp explains them."""

import dataclasses

from .._game.rules import Rules, cut_range
from .._support.arguments import whole_number

GROUPS = 64
LEAD = 4


def slots_of(rules: Rules) -> int:
    """These rules deal just the coups in the slots below this."""
    strict = rules.last_coup in ("stop", "one_more")
    return 52 * rules.decks - cut_range(rules)[0] - strict + LEAD + 1


def recut(rules: Rules, cut_card: object) -> Rules:
    """The rules with a shallower cut, whose coups are the first of those that `rules` deal."""
    if cut_card is None:
        return rules
    if not isinstance(rules.cut_card, int):
        raise ValueError(f"this run's cut_card={rules.cut_card} is random, so it cannot be cut again. Run a fixed cut.")
    behind = whole_number("cut_card", cut_card, 0, 624)
    if behind < rules.cut_card:
        raise ValueError(
            f"cut_card={behind} is deeper than this run's {rules.cut_card}, so those coups were not dealt. "
            f"Choose {rules.cut_card} or more, or run again with the deeper cut."
        )
    return dataclasses.replace(rules, cut_card=behind)


def group_sizes(first: int, shoes: int) -> list[int]:
    """Shoe n is in group n mod GROUPS."""
    return [shoes // GROUPS + ((group - first) % GROUPS < shoes % GROUPS) for group in range(GROUPS)]
