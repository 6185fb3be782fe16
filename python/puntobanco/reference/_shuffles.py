"""What each step of a procedure does to a pack, which is a list from the top down. No step looks at a card.

The order in which random words are used is a stored format: see docs/shuffles.md.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from puntobanco._game.steps import Cut, Riffle, Shelf, Slug, Step, Stepladder, Strip, Wash, Zones, packet_range

from ._stream import uniform

Pack = list[int]
Words = Iterator[int]


def between(words: Words, low: int, high: int) -> int:
    """A uniform number from `low` to `high`, both included."""
    return low + uniform(words, high - low + 1)


def coins(words: Words, tosses: int) -> list[int]:
    """Tosses of 0 or 1. Each word gives thirty-two, lowest bit first."""
    drawn = [next(words) for _ in range(0, tosses, 32)]
    return [(drawn[toss // 32] >> (toss % 32)) & 1 for toss in range(tosses)]


def riffle(pack: Pack, words: Words) -> Pack:
    """A coin says which hand each card of the new pack comes from, and so also where the cut was."""
    tosses = coins(words, len(pack))
    cut = tosses.count(0)
    upper, lower = iter(pack[:cut]), iter(pack[cut:])
    return [next(upper) if toss == 0 else next(lower) for toss in tosses]


def riffle_in_packets(pack: Pack, words: Words, drops: Sequence[float]) -> Pack:
    """Packets fall from the bottom of each hand in turn. When one hand is empty, the other's cards fall on top."""
    cut = coins(words, len(pack)).count(0)
    dropping, waiting = pack[:cut], pack[cut:]
    if uniform(words, 2) == 1:
        dropping, waiting = waiting, dropping
    cumulative_chances = list(accumulate(drops[:-1]))
    fallen: Pack = []
    while dropping and waiting:
        size = 1 + bisect(cumulative_chances, next(words) / 2**32)
        fallen = dropping[-size:] + fallen
        del dropping[-size:]
        dropping, waiting = waiting, dropping
    return dropping + waiting + fallen


def strip(pack: Pack, words: Words, fewest: int, most: int) -> Pack:
    """The pack is broken once between the middles of every two even packets, and the packets are reversed."""
    packets = min(between(words, fewest, most), len(pack))
    middles = [(2 * packet + 1) * len(pack) // (2 * packets) for packet in range(packets)]
    breaks = [between(words, above + 1, below) for above, below in pairwise(middles)]
    stripped: Pack = []
    for start, end in pairwise([0, *breaks, len(pack)]):
        stripped = pack[start:end] + stripped
    return stripped


def cut(pack: Pack, words: Words, margin: int) -> Pack:
    margin = min(margin, len(pack) // 4)
    place = between(words, margin, len(pack) - margin)
    return pack[place:] + pack[:place]


def take(pile: Pack, words: Words, grab: int) -> Pack:
    """Takes a grab off the pile, give or take a sixth; or the whole pile, if less than half a grab would be left."""
    size = between(words, grab - grab // 6, grab + grab // 6)
    if 2 * (len(pile) - size) < grab:
        size = len(pile)
    taken = pile[:size]
    del pile[:size]
    return taken


def halves_of(pack: Pack) -> tuple[Pack, Pack]:
    middle = len(pack) // 2
    return pack[:middle], pack[middle:]


def zones(pack: Pack, words: Words, grab: int, steps: Sequence[Step]) -> Pack:
    upper, lower = halves_of(pack)
    stack: Pack = []
    while upper or lower:
        joined = take(upper, words, grab) + take(lower, words, grab)
        stack = perform(steps, joined, words) + stack
    return stack


def stepladder(pack: Pack, words: Words, grab: int, steps: Sequence[Step]) -> Pack:
    upper, lower = halves_of(pack)
    joined = take(upper, words, grab) + take(lower, words, grab)
    stack = perform(steps, joined, words)
    while upper or lower:
        for half in (upper, lower):
            if half:
                joined = take(half, words, grab) + take(stack, words, grab)
                stack = perform(steps, joined, words) + stack
    return stack


def shelf(pack: Pack, words: Words, shelves: int) -> Pack:
    piles: list[Pack] = [[] for _ in range(shelves)]
    for card in reversed(pack):
        number, underneath = divmod(uniform(words, 2 * shelves), 2)
        if underneath:
            piles[number].append(card)
        else:
            piles[number].insert(0, card)
    stack: Pack = []
    for number in wash(list(range(shelves)), words):
        stack += piles[number]
    return stack


def wash(pack: Pack, words: Words) -> Pack:
    """Fisher and Yates's shuffle, from the bottom up."""
    pack = pack.copy()
    for place in reversed(range(1, len(pack))):
        other = uniform(words, place + 1)
        pack[place], pack[other] = pack[other], pack[place]
    return pack


def perform(steps: Sequence[Step], pack: Pack, words: Words) -> Pack:
    """The pack after the steps. Fewer than two cards are left alone."""
    if len(pack) < 2:
        return pack
    for step in steps:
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
