"""What a counter sees, what perfect play expects, and how streaks run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from math import perm, prod
from typing import NamedTuple

from .._game.rules import Rules
from ._game import Coup, deal
from ._stream import shuffled

# Four to six ranks, sorted, and the sum of a bet's payouts, scaled to whole numbers, over every coup of just those.
PayoutSums = Mapping[tuple[int, ...], int]


class Moment(NamedTuple):
    """The moment before a coup."""

    seen: tuple[int, ...]  # the cards seen so far, by rank
    deciding: int  # the position that decides whether a shallower cut would still deal the coup
    coup: Coup


def watch(rules: Rules, seed: int, shoe: int) -> Iterator[Moment]:
    """A counter sees the turned burn card and every card dealt, but none of the coup that is bet on."""
    seen = [0] * 13
    if rules.burn == "first_card":
        seen[shuffled(rules.decks, seed, shoe)[0] // 4] += 1
    before = None
    for coup in deal(rules, seed, shoe):
        deciding = coup.start
        if rules.last_coup in ("one_more", "always_one_more"):
            deciding = coup.start - 4 if before is None else before.start
        yield Moment(tuple(seen), deciding, coup)
        for card in coup.player + coup.banker:
            seen[card // 4] += 1
        before = coup


def running_count(seen: Sequence[int], tags: Sequence[int]) -> int:
    return sum(cards * tag for cards, tag in zip(seen, tags, strict=True))


def expectation(sums: PayoutSums, unseen: Sequence[int]) -> Fraction:
    """A bet's exact expectation on the unseen cards: each coup's payout, times the chance of its cards."""
    falling = [[perm(count, taken) for taken in range(7)] for count in unseen]
    by_length: Counter[int] = Counter()
    for ranks, payouts in sums.items():
        by_length[len(ranks)] += payouts * prod(falling[rank][ranks.count(rank)] for rank in set(ranks))
    return sum((Fraction(total, perm(sum(unseen), length)) for length, total in by_length.items()), Fraction())


def streaks(rules: Rules, seed: int, shoe: int) -> list[tuple[str, int]]:
    """The runs of one winner in a shoe, with their lengths. Ties are skipped."""
    results = (coup.result for coup in deal(rules, seed, shoe))
    return [(winner, len(list(run))) for winner, run in groupby(result for result in results if result != "T")]
