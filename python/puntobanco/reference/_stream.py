"""The cards that a seed stands for."""

from collections.abc import Iterator

from puntobanco._game.rules import Rules

STREAM_VERSION = 1

_WORD = 2**32

# Each use of randomness has a purpose number, and so random words of its own.
FOR_CARDS, FOR_CUT_CARD, FOR_STEPS, FOR_BASKET, FOR_REHEARSAL, FOR_MULTIPLIERS = range(6)

FourWords = tuple[int, int, int, int]


def philox(counter: FourWords, key: int) -> FourWords:
    """Philox4x32-10, by Salmon, Moraes, Dror and Shaw."""
    a, b, c, d = counter
    key_high, key_low = divmod(key, _WORD)
    for _ in range(10):
        p_high, p_low = divmod(0xD2511F53 * a, _WORD)
        q_high, q_low = divmod(0xCD9E8D57 * c, _WORD)
        a, b, c, d = q_high ^ b ^ key_low, q_low, p_high ^ d ^ key_high, p_low
        key_low = (key_low + 0x9E3779B9) % _WORD
        key_high = (key_high + 0xBB67AE85) % _WORD
    return a, b, c, d


def xoshiro(state: FourWords) -> Iterator[int]:
    """The words of xoshiro128++, by Blackman and Vigna."""
    a, b, c, d = state
    while True:
        yield (_rotate((a + d) % _WORD, 7) + a) % _WORD
        shifted = (b << 9) % _WORD
        c ^= a
        d ^= b
        b ^= c
        a ^= d
        c ^= shifted
        d = _rotate(d, 11)


def _rotate(word: int, bits: int) -> int:
    return ((word << bits) % _WORD) | (word >> (32 - bits))


def words_for(seed: int, shoe: int, purpose: int, turn: int) -> Iterator[int]:
    """The random words for one purpose in one shoe. Philox makes a state from these numbers, and xoshiro goes on."""
    counter = (shoe % _WORD, shoe // _WORD, purpose, turn)
    return xoshiro(philox(counter, seed))


def uniform(words: Iterator[int], choices: int) -> int:
    """A uniform number below `choices`, by Lemire's method. Rejecting a few words leaves each with equally many."""
    while True:
        choice, rest = divmod(next(words) * choices, _WORD)
        if rest >= _WORD % choices:
            return choice


def cards_of(decks: int, seed: int, shoe: int, turn: int = 0) -> Iterator[int]:
    """Takes cards out of a sorted pack, two for each word."""
    words = words_for(seed, shoe, FOR_CARDS, turn)
    pack = sorted(list(range(52)) * decks)
    while pack:
        left = len(pack)
        first, second = divmod(uniform(words, left * (left - 1)), left - 1)
        yield pack.pop(first)
        yield pack.pop(second)


def shuffled(decks: int, seed: int, shoe: int, turn: int = 0) -> list[int]:
    """The cards of shoe number `shoe` of a `seed`, in dealing order. `decks` is the number of decks in the shoe.

    A backtest's trial may need several shoes. For those, `shoe` is the trial's number and `turn` counts its shoes
    from 0.

    >>> import puntobanco as pb
    >>> pb.reference.shuffled(decks=8, seed=1, shoe=0)[:6]
    [46, 24, 38, 11, 0, 21]
    """
    return list(cards_of(decks, seed, shoe, turn))


def cards_behind(rules: Rules, seed: int, shoe: int, turn: int = 0) -> int:
    """The number of cards that the `rules` put behind the cut card in shoe number `shoe` of a `seed`.

    `turn` has the same meaning as in `shuffled`.

    >>> import puntobanco as pb
    >>> pb.reference.cards_behind(pb.Rules(cut_card=(12, 20)), seed=1, shoe=0)
    15
    """
    if isinstance(rules.cut_card, int):
        return rules.cut_card
    low, high = rules.cut_card
    return low + uniform(words_for(seed, shoe, FOR_CUT_CARD, turn), high - low + 1)
