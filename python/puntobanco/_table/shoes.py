"""The table's supply of shoes. The core deals each one whole, and the table turns its coups over one by one."""

from typing import NamedTuple

from .. import _core
from .._dealing.deal import play, shuffle
from .._game.coups import Coups
from .._game.rules import Rules
from .._support.arrays import Bytes


class DealtShoe(NamedTuple):
    coups: Coups
    turned: int | None  # the card that set the burn
    hidden: int  # the cards burnt unseen
    starts: list[int]  # each coup's first position, and then the position after the last
    in_front: int  # the cards in front of the cut card


def dealt_shoe(rules: Rules, seed: int, given: Bytes | None, number: int) -> DealtShoe:
    if given is None:
        cards = shuffle(1, rules, seed=seed, first_shoe=number)[0]
    elif number < len(given):
        cards = given[number]
    else:
        raise ValueError(f"the table has played all {len(given)} of the shoes that it was given in cards")
    coups = play(cards, rules, seed=seed, first_shoe=number)
    turned, starts = None if isinstance(rules.burn, int) else int(cards[0]), coups.position.tolist()
    end = starts[-1] + 4 + coups[-1].player_drew + coups[-1].banker_drew
    in_front = len(cards) - _core.cards_behind(rules, seed, number)
    return DealtShoe(coups, turned, starts[0] - (turned is not None), [*starts, end], in_front)
