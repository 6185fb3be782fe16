"""Patterns such as "BBP", with which a shoe's results may end. Ties are skipped.

Both loops keep a shoe's latest results as the bits of one number, called `recent`. Bit k is set if the banker won
the k-th last decided coup, counting from 0, and bit 16 + k if the player did.
"""

from functools import lru_cache

from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadTypeError, BadValueError

LONGEST_PATTERN = 16

_LATEST_BIT = {"B": 1, "P": 1 << LONGEST_PATTERN}
_ALL_BUT_THE_LATEST_BITS = 0xFFFE_FFFE


def with_result(recent: int, winner: str) -> int:
    """What `recent` becomes after a coup that "B" or "P" won."""
    return (recent << 1) & _ALL_BUT_THE_LATEST_BITS | _LATEST_BIT[winner]


def pattern_mask(pattern: object, argument: str | None = None) -> int:
    """The bits of `recent` that are all set just when the results end with this pattern."""
    if not isinstance(pattern, str):
        raise BadTypeError(f'a pattern must be text such as "BBP", not {shown(pattern)}', argument=argument)
    mask = _mask_of(pattern)
    if mask is None:
        raise BadValueError(
            f"a pattern must be from 1 to {LONGEST_PATTERN} of the letters B and P, with ties left out, "
            f"not {shown(pattern)}",
            argument=argument,
        )
    return mask


@lru_cache(maxsize=4096)
def _mask_of(pattern: str) -> int | None:
    if not 1 <= len(pattern) <= LONGEST_PATTERN or not set(pattern) <= _LATEST_BIT.keys():
        return None
    mask = 0
    for winner in pattern:
        mask = with_result(mask, winner)
    return mask


def banker_bits(recent: int) -> int:
    """The half of `recent`, or of a pattern's mask, that has the banker's wins."""
    return recent % (1 << LONGEST_PATTERN)


def latest(recent: int, results: int) -> int:
    """`recent`, with only so many of its latest results."""
    kept = (1 << results) - 1
    return recent & (kept | kept << LONGEST_PATTERN)
