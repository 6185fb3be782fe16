"""Which shoes a study covers, under which rules, and how those shoes fall into chains and groups.

A chain is the consecutive shoes that are dealt from one pack of cards. Under a perfect shuffle, each shoe is a chain.
Chains are independent of each other, and chain n belongs to group n mod `GROUPS`. Error bars compare the groups.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from puntobanco._game.rules import Rules, chain_length, shoes_are_independent
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimator import Known

from .engines import GROUPS, Shoes, Workers


@returned
class ShoeRange(NamedTuple):
    """A range of consecutive shoes of one seed. A result's `ranges` lists the ranges that it covers.

    Attributes:
        seed: The seed that shuffled the shoes.
        first_shoe: The number of the first shoe in the range.
        shoes: The number of shoes in the range.

    >>> import puntobanco as pb
    >>> pb.simulate(10, seed=1, first_shoe=5).ranges
    (ShoeRange(seed=1, first_shoe=5, shoes=10),)
    """

    seed: int
    first_shoe: int
    shoes: int


@dataclass(frozen=True)
class Provenance:
    """Where a study's totals came from."""

    rules: Rules
    ranges: tuple[ShoeRange, ...]  # in order, with neighbours joined
    engine: str  # several are joined with "+"

    @classmethod
    def of(cls, shoes: Shoes, workers: Workers) -> Self:
        """The provenance of one batch. A batch of no shoes has no range and no engine."""
        if not shoes.size:
            return cls(shoes.rules, (), "")
        return cls(shoes.rules, (ShoeRange(shoes.seed, shoes.first, shoes.size),), workers.engine)

    def joined(self, other: "Provenance") -> "Provenance":
        """Both runs' shoes, under these rules. Raises ValueError if a shoe is in both."""
        engines = {*self.engine.split("+"), *other.engine.split("+")} - {""}
        return Provenance(self.rules, joined_ranges(self.ranges + other.ranges), "+".join(sorted(engines)))

    @property
    def shoes(self) -> int:
        return sum(part.shoes for part in self.ranges)

    @property
    def chains(self) -> int:
        """How many chains it covers, wholly or in part."""
        length = chain_length(self.rules)
        chains = 0
        for part in self.ranges:
            first_chain = part.first_shoe // length
            last_chain = (part.first_shoe + part.shoes - 1) // length
            chains += last_chain - first_chain + 1
        return chains

    def group_sizes(self) -> Ints:
        """How many of the shoes are in each group."""
        length = chain_length(self.rules)
        sizes = np.zeros(GROUPS, np.int64)
        for part in self.ranges:
            # The groups repeat after one chain each. Taking off whole rounds keeps the numbers within 64 bits.
            start = part.first_shoe % (GROUPS * length)
            sizes += _group_sizes_before(start + part.shoes, length) - _group_sizes_before(start, length)
        return sizes

    def chain_starts(self) -> Ints:
        """The row at which each chain starts, if the shoes are rows from 0 in the order of `ranges`."""
        length = chain_length(self.rules)
        starts = []
        row = 0
        latest_chain = None
        for part in self.ranges:
            # A range may begin part of the way through a chain, which then starts at the range's first row.
            rows = np.arange(row - part.first_shoe % length, row + part.shoes, length).clip(min=row)
            if latest_chain == (part.seed, part.first_shoe // length):  # the range before ended in this same chain
                rows = rows[1:]
            starts.append(rows)
            row += part.shoes
            latest_chain = (part.seed, (part.first_shoe + part.shoes - 1) // length)
        return np.concatenate(starts)


def _group_sizes_before(end: int, length: int) -> Ints:
    """How many of the shoes numbered below `end` are in each group, if chains have this length."""
    rounds, rest = divmod(end, GROUPS * length)
    return np.asarray(rounds * length + np.clip(rest - length * np.arange(GROUPS), 0, length))


def joined_ranges(ranges: Iterable[ShoeRange]) -> tuple[ShoeRange, ...]:
    """The ranges in order, with neighbours joined. Raises ValueError if two overlap."""
    joined: list[ShoeRange] = []
    for part in sorted(ranges):
        if not joined or joined[-1].seed != part.seed:
            joined.append(part)
            continue
        previous = joined[-1]
        previous_end = previous.first_shoe + previous.shoes
        if part.first_shoe < previous_end:
            raise BadValueError(
                f"they overlap: shoe {part.first_shoe} of seed {part.seed} would be counted twice",
                remedy="Give each run its own first_shoe or seed.",
            )
        if part.first_shoe == previous_end:
            joined[-1] = previous._replace(shoes=previous.shoes + part.shoes)
        else:
            joined.append(part)
    return tuple(joined)


def known_under(rules: Rules, known: Known) -> Known:
    """What still holds, under these rules' shuffle, of what a perfect shuffle's odds say about a variance."""
    return known if shoes_are_independent(rules) else known.in_chains(chain_length(rules))
