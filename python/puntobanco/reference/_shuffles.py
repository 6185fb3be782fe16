"""What each step of a procedure does to a pack, which is a list from the top down. No step looks at a card.

The order in which random words are used is a stored format: see docs/shuffles.md.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, cycle, pairwise

from puntobanco._game.procedure import Cut, Riffle, Shelf, Slug, Step, Stepladder, Strip, Wash, Zones, packet_range

from ._stream import uniform

Pack = list[int]
Words = Iterator[int]


def between(words: Words, low: int, high: int) -> int:
    return low + uniform(words, high - low + 1)


def coins(words: Words, tosses: int) -> list[int]:
    """Thirty-two from a word, lowest bit first."""
    drawn = [next(words) for _ in range(0, tosses, 32)]
    return [drawn[toss // 32] >> toss % 32 & 1 for toss in range(tosses)]


def riffle(pack: Pack, words: Words) -> Pack:
    """A coin says which hand each card of the new pack comes from, and so also where the cut was."""
    tosses = coins(words, len(pack))
    cut = tosses.count(0)
    hands = iter(pack[:cut]), iter(pack[cut:])
    return [next(hands[toss]) for toss in tosses]


def riffle_in_packets(pack: Pack, words: Words, drops: Sequence[float]) -> Pack:
    """Packets fall from the bottom of each hand in turn. When one hand is empty, the other's cards fall on top."""
    cut = coins(words, len(pack)).count(0)
    hands, turn, fallen = [pack[:cut], pack[cut:]], uniform(words, 2), Pack()
    limits = list(accumulate(drops[:-1]))
    while all(hands):
        size = 1 + bisect(limits, next(words) / 2**32)
        hands[turn], fallen = hands[turn][:-size], hands[turn][-size:] + fallen
        turn = 1 - turn
    return hands[0] + hands[1] + fallen


def strip(pack: Pack, words: Words, fewest: int, most: int) -> Pack:
    """The pack is broken once between the middles of every two even packets."""
    packets = min(between(words, fewest, most), len(pack))
    middles = [(2 * packet + 1) * len(pack) // (2 * packets) for packet in range(packets)]
    breaks = [0, *(between(words, above + 1, below) for above, below in pairwise(middles)), len(pack)]
    return [card for start, end in reversed(list(pairwise(breaks))) for card in pack[start:end]]


def cut(pack: Pack, words: Words, margin: int) -> Pack:
    margin = min(margin, len(pack) // 4)
    place = between(words, margin, len(pack) - margin)
    return pack[place:] + pack[:place]


def take(pile: Pack, words: Words, grab: int) -> Pack:
    """Takes a grab off the pile, give or take a sixth; or the whole pile, if less than half a grab would be left."""
    size = between(words, grab - grab // 6, grab + grab // 6)
    if 2 * (len(pile) - size) < grab:
        size = len(pile)
    taken, pile[:] = pile[:size], pile[size:]
    return taken


def zones(pack: Pack, words: Words, grab: int, steps: Sequence[Step]) -> Pack:
    upper, lower, stack = pack[: len(pack) // 2], pack[len(pack) // 2 :], Pack()
    while upper or lower:
        stack = perform(steps, take(upper, words, grab) + take(lower, words, grab), words) + stack
    return stack


def stepladder(pack: Pack, words: Words, grab: int, steps: Sequence[Step]) -> Pack:
    upper, lower = pack[: len(pack) // 2], pack[len(pack) // 2 :]
    stack, halves = perform(steps, take(upper, words, grab) + take(lower, words, grab), words), cycle([upper, lower])
    while upper or lower:
        if half := next(halves):
            joined = take(half, words, grab) + take(stack, words, grab)
            stack = perform(steps, joined, words) + stack
    return stack


def shelf(pack: Pack, words: Words, shelves: int) -> Pack:
    piles = [Pack() for _ in range(shelves)]
    for card in reversed(pack):
        number, underneath = divmod(uniform(words, 2 * shelves), 2)
        piles[number].insert(len(piles[number]) if underneath else 0, card)
    return [card for number in wash(list(range(shelves)), words) for card in piles[number]]


def wash(pack: Pack, words: Words) -> Pack:
    """Fisher and Yates's shuffle, from the bottom up."""
    pack = pack.copy()
    for place in reversed(range(1, len(pack))):
        other = uniform(words, place + 1)
        pack[place], pack[other] = pack[other], pack[place]
    return pack


def perform(steps: Sequence[Step], pack: Pack, words: Words) -> Pack:
    """The pack after the steps. Fewer than two cards are left alone."""
    for step in steps if len(pack) > 1 else ():
        match step:
            case Riffle(times, drops):
                for _ in range(times):
                    pack = riffle_in_packets(pack, words, drops) if drops else riffle(pack, words)
            case Strip():
                pack = strip(pack, words, *packet_range(step))
            case Cut(margin):
                pack = cut(pack, words, margin)
            case Zones(grab, inside):
                pack = zones(pack, words, grab, inside)
            case Stepladder(grab, inside):
                pack = stepladder(pack, words, grab, inside)
            case Shelf(shelves):
                pack = shelf(pack, words, shelves)
            case Slug(cards, inside):
                pack = pack[:cards] + perform(inside, pack[cards:], words)
            case Wash():
                pack = wash(pack, words)
    return pack
