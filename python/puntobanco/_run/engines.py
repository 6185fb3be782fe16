"""What crosses into an engine. csrc/bindings/arguments.cpp reads these by name, and so does the reference."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from puntobanco._game.coups import Coups
from puntobanco._game.rules import Rules, chain_length
from puntobanco._support.arrays import Array, Bytes, Floats, Ints

Money: TypeAlias = int | Fraction

FOLLOW, OPPOSE = -1, -2  # in place of a bet's number. Bet 0 is then the player, and 1 the banker
LENGTH, TARGET, RUIN, STOP_LOSS = range(4)  # how a trial ended
EXPECTATION_STEPS = 2**24  # in a unit, to which `risk` rounds each exact expectation
GROUPS = 64  # chain n is in group n mod GROUPS, and error bars come from the scatter between groups
LEAD = 4  # a coup's slot is its deciding position plus this: see csrc/analysis/slots.hpp

# A backend is a module with the functions of `_core.pyi` that take `Workers`. Each engine not named here is native.
_BACKENDS = {"reference": "puntobanco.reference._backend", "cuda": "puntobanco._run.cuda"}


def group_of(rules: Rules, shoe: Any) -> Any:
    """Of a shoe's number, or an array of them."""
    return shoe // chain_length(rules) % GROUPS


class Workers(NamedTuple):
    """An engine and its threads, on this machine."""

    engine: str
    threads: int
    progress: Callable[[int], object] | None = None  # given the chains done in this call

    @property
    def backend(self) -> Any:
        return importlib.import_module(_BACKENDS.get(self.engine, "puntobanco._core"))


class Recorded(NamedTuple):
    """Shoe i has the outcomes cells[bounds[i]:bounds[i + 1]], and the same rows of `coups` if those are known."""

    cells: Array
    bounds: Ints
    coups: Coups | None = None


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
        start, recorded = first - self.first, self.recorded
        if recorded:
            bounds = recorded.bounds[start : start + size + 1]
            rows = slice(bounds[0], bounds[-1])
            recorded = Recorded(recorded.cells[rows], bounds - bounds[0], recorded.coups and recorded.coups[rows])
        cards = None if self.cards is None else self.cards[start : start + size]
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


class Step(NamedTuple):
    """A state of a system: the number of its bet, its stake, and the states that follow."""

    on: int
    stake: Money
    after_win: int = 0
    after_loss: int = 0


class Design(NamedTuple):
    """A built-in system. A machine or a ladder has states; the others have one, for their bet and their unit."""

    progression: str
    states: tuple[Step, ...]
    line: tuple[Money, ...] = ()


class Ramp(NamedTuple):
    """A counter: the numbers of its bet and of its count, and from each true count up a stake."""

    on: int
    count: int  # type: ignore[assignment]
    steps: tuple[tuple[float, Money], ...]


class Compiled(NamedTuple):
    """A strategy: its function, which has an `address`; its bets; the number of its first count; its fresh memory."""

    function: Any
    on: tuple[int, ...]
    count: int  # type: ignore[assignment]
    memory: Ints


class Member(NamedTuple):
    """One of the systems on a bankroll. A strategy's stakes, and any that go all in, are multiples of `grain`."""

    system: Design | Ramp | Compiled | None
    grain: Money


class Terms(NamedTuple):
    """Of a trial. None is no limit."""

    bankroll: Money
    target: Money | None = None
    coups: int | None = None
    most_stake: Money | None = None
    least_stake: Money = 0
    stop_loss: Money | None = None
    all_in: bool = False


class Watch(NamedTuple):
    """What the systems read before a coup. Each count is 13 tags."""

    money: bool = False
    results: bool = False
    roads: int = 0  # how many of the three, from the first
    unseen: bool = False
    peek: int = 0
    counts: tuple[tuple[int, ...], ...] = ()


class Paid(NamedTuple):
    """A bet: the parts that one chip wins, by cell or by the table's kind.

    Its polynomial gives its expectation times `scale`, which may be `shown` to a strategy, or `expected` by `risk`.
    """

    payouts: Ints
    table: PayTable | None = None
    polynomial: object = None
    scale: float = 1
    shown: bool = False
    expected: bool = False


class Backtest(NamedTuple):
    """In whole numbers: stakes in chips, and all other money in parts of a chip."""

    members: Sequence[Member]
    terms: Terms
    bets: Sequence[Paid]
    covariances: Floats  # flat, for each two bets: of one chip's wins, in units
    parts: int
    parts_per_unit: int
    watch: Watch = Watch()
