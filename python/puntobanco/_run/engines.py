"""What crosses into an engine. csrc/bindings/arguments.cpp reads these by name, and so does the reference."""

import functools
import importlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from puntobanco._game.coups import Coups
from puntobanco._game.rules import Rules, chain_length
from puntobanco._support.arrays import Array, Bytes, Floats, Ints

Money: TypeAlias = int | Fraction

EXPECTATION_STEPS = 2**24  # in a unit, to which `risk` rounds each exact expectation
GROUPS = 64  # chain n is in group n mod GROUPS, and error bars come from the scatter between groups
LEAD = 4  # a coup's slot is its deciding position plus this: see csrc/analysis/slots.hpp

# A backend is a module with the functions of `_core.pyi` that take `Workers`. Each engine not named here is native.
_BACKENDS = {"reference": "puntobanco.reference._backend", "cuda": "puntobanco._run.cuda"}


def group_of(rules: Rules, shoe: Any) -> Any:
    """Of a shoe's number, or an array of them."""
    return shoe // chain_length(rules) % GROUPS


@functools.cache
def _backend_of(engine: str) -> Any:
    return importlib.import_module(_BACKENDS.get(engine, "puntobanco._core"))


class Workers(NamedTuple):
    """An engine and its threads, on this machine."""

    engine: str
    threads: int
    progress: Callable[[int], object] | None = None  # given the chains done in this call

    @property
    def backend(self) -> Any:
        return _backend_of(self.engine)


class Recorded(NamedTuple):
    """Shoe i has the outcomes cells[bounds[i]:bounds[i + 1]], and the same rows of `coups` if those are given.

    Where `only_winners` are known, each cell is just some cell with the recorded winner. Where one trial is `carried`
    through all the shoes, `bounds` are those of that trial, and `carried` has those of its shoes.
    """

    cells: Array
    bounds: Ints
    coups: Coups | None = None
    only_winners: bool = False
    carried: Ints | None = None

    def part(self, start: int, size: int) -> "Recorded":
        """So many of its shoes, from this one on."""
        bounds = self.bounds[start : start + size + 1]
        rows = slice(bounds[0], bounds[-1])
        coups = None if self.coups is None else self.coups[rows]
        return Recorded(self.cells[rows], bounds - bounds[0], coups, self.only_winners, self.carried if size else None)

    def shoes_of_trial(self) -> Iterator["Recorded"]:
        """Each shoe by itself, of records that are one trial."""
        apart = self if self.carried is None else self._replace(bounds=self.carried, carried=None)
        for start in range(len(apart.bounds) - 1):
            yield apart.part(start, 1)


class Shoes(NamedTuple):
    """The numbers first … first + size - 1: of a seed's shuffles, unless `cards` or `recorded` has a shoe for each.

    Each number is a chain, unless the rules have a procedure, whose chains run from one change of cards to the next.
    """

    rules: Rules
    seed: int
    first: int
    size: int
    turn: int = 0  # at which the shuffled chains start
    cards: Bytes | None = None
    recorded: Recorded | None = None

    def part(self, first: int, size: int) -> "Shoes":
        """Some of these, with only their own cards or records."""
        start = first - self.first
        cards = None if self.cards is None else self.cards[start : start + size]
        recorded = None if self.recorded is None else self.recorded.part(start, size)
        return Shoes(self.rules, self.seed, first, size, self.turn, cards, recorded)

    def parts(self, size: int, workers: Workers) -> Iterator["Shoes"]:
        """For a loop in Python: `size` chains at a time, with progress reported after each part."""
        for done in range(0, self.size, size):
            yield self.part(self.first + done, min(size, self.size - done))
            if workers.progress:
                workers.progress(min(done + size, self.size))


class PayTable(NamedTuple):
    """Which of its `distinct` payouts a bet on cards makes: kinds[rows[player's hand], columns[banker's hand]].

    A hand is 52 * first + second by card if `suited`. If not, it is (13 * first + second) * 14 + third by rank,
    with 13 for no third.
    """

    suited: bool
    distinct: int
    rows: Array
    columns: Array
    kinds: Array


class Choice(NamedTuple):
    """A bet that a tracker may make: its mean payout in each cell, and off the top. An outcome bet has no table."""

    worth: Floats
    edge: float
    table: PayTable | None
