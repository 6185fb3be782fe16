"""A system's design: what it is, as checked and exact values, from which either loop makes a bettor."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE, OTHER_NAMES, as_bet, catalogue_name
from puntobanco._odds.payoff import Payoffs
from puntobanco._run.engines import Money
from puntobanco._support.arguments import one_of
from puntobanco._support.errors import BadValueError

from .layout import Layout
from .patterns import pattern_mask

if TYPE_CHECKING:
    from .function import Function

MAX_STAKES = 32  # on one bankroll
CENT = Fraction(1, 100)  # a system that has no chip of its own goes all in with whole ones of these

PLAYER = CATALOGUE["player"]
BANKER = CATALOGUE["banker"]
FOLLOW = "follow"
OPPOSE = "oppose"

# Each pattern with its bet, in the order of the patterns.
Patterns: TypeAlias = tuple[tuple[str, Bet], ...]

# What a progression bets on: a bet, FOLLOW, OPPOSE, or patterns.
On: TypeAlias = Bet | str | Patterns


def as_on(on: object) -> Bet | str:
    """A bet, FOLLOW or OPPOSE."""
    if isinstance(on, str) and catalogue_name(on) is None:
        name = one_of("on", on, [FOLLOW, OPPOSE, *CATALOGUE, *OTHER_NAMES])
        if name in (FOLLOW, OPPOSE):
            return name
    return as_bet(on, "on")


def as_patterns(on: Mapping[Any, object]) -> Patterns:
    """From a dict. A pattern that is to be followed or opposed has the last winner in its last letter."""
    if not on:
        raise BadValueError('on must have at least one pattern, as in {"BB": "player"}', argument="on")
    bets = {}
    for pattern, given in on.items():
        pattern_mask(pattern, argument="on")
        bet = as_on(given)
        bets[pattern] = side_after(pattern[-1], bet) if isinstance(bet, str) else bet
    return tuple((pattern, bets[pattern]) for pattern in sorted(bets))


def side_after(winner: str, on: str) -> Bet:
    """The bet that FOLLOW or OPPOSE means, after "B" or "P" has won."""
    return BANKER if (winner == "B") == (on == FOLLOW) else PLAYER


def bets_of(on: On) -> list[Bet]:
    """Those that it may come to."""
    if isinstance(on, Bet):
        return [on]
    if isinstance(on, str):
        return [PLAYER, BANKER]
    return list(dict.fromkeys(bet for _, bet in on))


class Step(NamedTuple):
    """A state of a progression, with the numbers of the states that follow it."""

    on: On
    stake: Money
    after_win: int = 0
    after_loss: int = 0


@dataclass(frozen=True)
class ProgressionDesign:
    """A built-in progression or a machine.

    Attributes:
        kind: Its name, as stored identities have it.
        states: A machine's, or the stakes that a Paroli or a sequence goes through. Any other progression has one,
            which gives its bet and its unit.
        line: Labouchère's.
        factor, steps: A Martingale's.
    """

    kind: str
    states: tuple[Step, ...]
    line: tuple[Money, ...] = ()
    factor: Money = 2
    steps: int | None = None

    @property
    def bets(self) -> list[Bet]:
        """Those that it may make, in the order of its states."""
        choices = dict.fromkeys(state.on for state in self.states)
        return list(dict.fromkeys(bet for on in choices for bet in bets_of(on)))

    @property
    def stakes(self) -> tuple[Money, ...]:
        """No stake is less than the least of these. Every stake is made of them, unless the factor is not whole."""
        return self.line or tuple(state.stake for state in self.states)

    @property
    def patterns(self) -> Patterns:
        """Those that it bets on, if any."""
        on = self.states[0].on
        return on if isinstance(on, tuple) else ()

    @property
    def has_no_memory(self) -> bool:
        """Whether its stakes owe nothing to earlier shoes. To follow or oppose a winner, it must remember one."""
        first = self.states[0]
        stays_the_same = all(state.on == first.on and state.stake == first.stake for state in self.states)
        goes_by_its_states = self.kind in ("paroli", "sequence", "machine")
        return goes_by_its_states and stays_the_same and not isinstance(first.on, str)

    def can_get_stuck(self, payoffs: Payoffs) -> bool:
        """Whether it can reach a state from which it never wins or loses money again."""
        following: dict[int, set[int]] = defaultdict(set)
        preceding: dict[int, set[int]] = defaultdict(set)
        moving_money = []
        for number, state in enumerate(self.states):
            payouts = [payout for bet in bets_of(state.on) for payout in payoffs[bet].off_the_top.ways]
            if max(payouts) > 0:
                following[number].add(state.after_win)
            if min(payouts) < 0:
                following[number].add(state.after_loss)
            for after in following[number]:
                preceding[after].add(number)
            if state.stake and following[number]:
                moving_money.append(number)
        return bool(_reachable([0], following) - _reachable(moving_money, preceding))


def _reachable(starts: Iterable[int], moves: Mapping[int, set[int]]) -> set[int]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        fresh = moves[waiting.pop()] - reached
        reached |= fresh
        waiting += fresh
    return reached


@dataclass(frozen=True)
class CounterDesign:
    bet: Bet
    tags: tuple[int, ...]
    ramp: tuple[tuple[float, Money], ...]  # from each true count up, a stake; ascending

    @property
    def bets(self) -> list[Bet]:
        return [self.bet]

    @property
    def stakes(self) -> tuple[Money, ...]:
        return tuple(stake for _, stake in self.ramp)


@dataclass(frozen=True)
class StrategyDesign:
    function: "Function"
    layout: Layout
    bets: tuple[Bet, ...]  # of each stake that the layout names
    chip: Money


@dataclass(frozen=True)
class ClassDesign:
    """An object of a user's subclass of `System`, which only the Python loop can play.

    Attributes:
        observes: Whether it has an `after_coup` of its own.
        asks_progressions: Whether it is a progression or holds one, and so may ask that for its `bet`.
    """

    system: Any
    observes: bool
    asks_progressions: bool

    @property
    def bets(self) -> list[Bet]:
        """None is known until it makes one."""
        return []


Design: TypeAlias = ProgressionDesign | CounterDesign | StrategyDesign | ClassDesign
