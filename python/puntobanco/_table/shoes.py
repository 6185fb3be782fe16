"""The table's supply of shoes. The core deals each one whole, and the table turns its coups over one by one."""

from typing import NamedTuple

from .. import _core
from .._dealing.deal import play, shuffle
from .._game.coups import Coups
from .._running.run import Source
from .._support.arrays import Bytes


class DealtShoe(NamedTuple):
    coups: Coups
    turned: int | None  # the card that set the burn
    hidden: int  # the cards burnt unseen
    starts: list[int]  # each coup's first position, and then the position after the last
    in_front: int  # the cards in front of the cut card


def dealt_shoe(source: Source, given: Bytes | None, number: int) -> DealtShoe:
    rules, seed = source
    if given is None:
        cards = shuffle(1, rules, seed=seed, first_shoe=number)[0]
    elif number < len(given):
        cards = given[number]
    else:
        raise ValueError(f"the table has played all {len(given)} of the shoes that it was given in cards")
    coups = play(cards, rules, seed=seed, first_shoe=number)
    behind, burnt = _core.layout(source.deals, number, int(cards[0]))
    turned = None if isinstance(rules.burn, int) else int(cards[0])
    ends = burnt + (4 + coups.player_drew.astype(int) + coups.banker_drew).cumsum()
    return DealtShoe(coups, turned, burnt - (turned is not None), [burnt, *ends.tolist()], len(cards) - behind)
