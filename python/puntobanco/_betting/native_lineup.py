"""A lineup in the whole numbers that the native loop takes. csrc/bindings/lineup_argument.cpp reads these by name.

Stakes are in chips, and all other money is in parts of a chip. Both are chosen so that every amount is a whole number.
A lane holds its money in doubles, so the terms are cut to what those count exactly. A trial that comes to one of the
cuts ends as OUTGROWN, and the Python loop plays it instead.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from puntobanco import _core
from puntobanco._odds.bet import Bet
from puntobanco._odds.payoff import DrawnForm, EngineForm, Payoff
from puntobanco._run.drawn import DrawnTable
from puntobanco._run.engines import Money, PayTable
from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadValueError

from . import python_loop
from .design import CENT, CounterDesign, Design, ProgressionDesign, StrategyDesign
from .layout import ROADS
from .lineup import Lineup
from .patterns import banker_bits, pattern_mask
from .shoe import fee_to_cover
from .strategy_bettor import chips_a_unit
from .terms import ENDLESS
from .theoretical import mean_of
from .variance import covariance_of

OUTGROWN = 255  # an ending

_MAX_EXACT = 2**52  # parts, up to which a lane can add and round
_MAX_PARTS = 2**61  # past which amounts are refused, since the Python loop would have to play every trial

# Under a factor that is not whole, a Martingale's chips are made smaller for each loss. That stops at a stake of so
# many bankrolls, or where a lane would no longer have room for so many times the money that is at stake.
_LARGEST_LIKELY_STAKE = 8
_ROOM_TO_GROW = 2**10
_MAX_UNITS_AT_STAKE = 2**16  # The rest of a bankroll is seldom needed, and can stay in reserve.


class NativeState(NamedTuple):
    on: int
    stake: int
    after_win: int = 0
    after_loss: int = 0


class NativePattern(NamedTuple):
    length: int
    bankers: int
    on: int


class NativeProgression(NamedTuple):
    progression: str
    states: Sequence[NativeState]
    denomination: int = 1
    patterns: Sequence[NativePattern] = ()
    line: Sequence[int] = ()
    factor: float = 2
    steps: int = 0
    most_exact_stake: int | None = None


class NativeCounter(NamedTuple):
    on: int
    count: int  # type: ignore[assignment]
    ramp: Sequence[tuple[float, int]]
    denomination: int = 1


class NativeStrategy(NamedTuple):
    function: Any
    on: Sequence[int]
    first_count: int
    denomination: int
    denominations_a_unit: float


class NativeBet(NamedTuple):
    """Its payouts are the parts that one chip wins. Its polynomial gives its expectation times `scale`."""

    payouts: Floats  # by cell, or by the table's kind
    table: PayTable | DrawnTable | None = None
    by_winner: Sequence[int] | None = None
    polynomial: object = None
    scale: float = 1
    by_expectation: bool = False  # whether `risk` adds up that expectation in place of the result
    fee: int = 0  # in parts for one chip, which the bankroll must cover too
    mean: float = 0  # the exact expectation of one unit, off the top


class Watched(NamedTuple):
    """What the systems read of the table. Each count is 13 tags."""

    coup: bool = False
    results: bool = False
    streak: bool = False
    recent: bool = False
    roads: bool = False
    previous: bool = False
    cards: bool = False
    unseen: bool = False
    next: bool = False
    counts: Sequence[tuple[int, ...]] = ()

    @property
    def needs_cards(self) -> bool:
        """Whether the coups' outcomes are not enough."""
        return self.cards or self.unseen or self.next or bool(self.counts)


class NativeTerms(NamedTuple):
    bankroll: int  # that a lane starts with
    reserve: int  # the rest of a bankroll that is too large for a lane
    target: int
    floor: int
    coups: float
    least_stake: int
    most_stake: int
    most_bankroll: int
    most_staked: int = _MAX_EXACT
    parts: int = 1  # in a chip
    parts_a_unit: int = 1
    all_in: bool = False
    most_idle: int = 0


class NativeLineup(NamedTuple):
    members: Sequence[NativeProgression | NativeCounter | NativeStrategy]
    terms: NativeTerms
    bets: Sequence[NativeBet]
    covariances: Sequence[float]  # flat, for each two bets: of one chip's wins, in units squared
    watched: Watched = Watched()


@dataclass(frozen=True)
class Portable:
    """A native lineup that can be sent to a worker. Its polynomials cannot, so each process builds its own."""

    lineup: NativeLineup
    polynomials_of: dict[int, EngineForm]  # by the number of the bet

    def here(self) -> NativeLineup:
        if not self.polynomials_of:
            return self.lineup
        bets = list(self.lineup.bets)
        for number, form in self.polynomials_of.items():
            bets[number] = bets[number]._replace(polynomial=form.polynomial(_core), scale=float(form.scale))
        return self.lineup._replace(bets=bets)


def watched_by(lineup: Lineup) -> Watched:
    """Its strategies must have been compiled."""
    reads = {name for strategy in lineup.strategies for name in strategy.function.reads}
    has_patterns = any(isinstance(design, ProgressionDesign) and design.patterns for design in lineup.designs)
    has_counter = any(isinstance(design, CounterDesign) for design in lineup.designs)
    return Watched(
        coup=bool(reads & {"coup", "results"}),
        results="results" in reads,
        streak=bool(reads & {"last", "streak"}),
        recent=has_patterns or "ends_with" in reads,
        roads=bool(reads & set(ROADS)),
        previous="previous" in reads,
        cards="cards" in reads,
        unseen="unseen" in reads or bool(_bets_with_advantages(lineup)),
        next="next" in reads,
        counts=lineup.counts if has_counter or reads & {"running_count", "true_count"} else (),
    )


def _bets_with_advantages(lineup: Lineup) -> set[Bet]:
    return {strategy.bets[number] for strategy in lineup.strategies for number in strategy.function.advantages}


def native_lineup(lineup: Lineup, by_expectation: Callable[[Bet], bool] = lambda _: False) -> Portable | None:
    """None if a lane could not hold even the first stakes. The lineup must be one that `compiles`.

    Args:
        by_expectation: Whether `risk` adds up a bet's expectations in place of its results.
    """
    scale = _Scale(lineup)
    terms = scale.terms()
    if terms is None:
        return None

    expected = {bet for bet in lineup.staked_bets if by_expectation(bet)}
    watched = watched_by(lineup)
    if expected:
        watched = watched._replace(unseen=True)
    members = [
        _member(design, first_count if watched.counts else 0, lineup, scale)
        for design, first_count in zip(lineup.designs, lineup.first_counts, strict=True)
    ]

    payoffs = lineup.payoffs
    bets = []
    covariances = []
    for bet in lineup.bet_numbers:
        form = _settling_form(payoffs[bet])
        fee = int(fee_to_cover(payoffs[bet]) * scale.parts)
        by_winner = None if fee else payoffs[bet].by_winner  # The settlement by winner alone covers no fee.
        in_parts = None if by_winner is None else [int(payout * scale.parts) for payout in by_winner]
        payouts = _payouts_in_parts(form, scale.parts)
        mean = mean_of(payoffs[bet])
        bets.append(NativeBet(payouts, form.table, in_parts, by_expectation=bet in expected, fee=fee, mean=mean))
        covariances += [covariance_of(bet, other, payoffs) / scale.chips**2 for other in lineup.bet_numbers]

    with_polynomials = expected | _bets_with_advantages(lineup)
    forms = {lineup.bet_numbers[bet]: payoffs[bet].engine_form for bet in with_polynomials}
    return Portable(NativeLineup(members, terms, bets, covariances, watched), forms)


@lru_cache(maxsize=8)
def _payouts_in_parts(form: EngineForm | DrawnForm, parts: int) -> Floats:
    """The thousands of systems in a search share a few of these arrays, so they are read-only."""
    payouts = form.scaled(parts).astype(float)
    payouts.flags.writeable = False
    return payouts


def _settling_form(payoff: Payoff) -> EngineForm | DrawnForm:
    form = payoff.settling_form
    assert form is not None, "the lineup must be one that compiles"
    return form


class _Scale:
    """The size of a lineup's chips and parts.

    Attributes:
        chips: In a unit.
        parts: In a chip.
        most_exact_stakes: For each Martingale with a stake that is no whole number of chips, its last one that is.
    """

    def __init__(self, lineup: Lineup) -> None:
        self._lineup = lineup
        terms = lineup.terms
        payoffs = [lineup.payoffs[bet] for bet in lineup.bet_numbers]
        forms = [_settling_form(payoff) for payoff in payoffs]
        # A coup cannot take a bankroll past so many times itself.
        self._leverage = math.ceil(max(form.largest for form in forms)) + 2
        self._start = 1 if terms.bankroll == ENDLESS else terms.bankroll

        # Only a strategy, or a stake that is cut to what is left, can come below the table's least.
        self._least_stake = terms.least_stake if terms.all_in or lineup.strategies else 0
        amounts = [self._least_stake]
        for design in lineup.designs:
            amounts += _amounts_of(design, terms.all_in)
        self.chips = math.lcm(*(amount.denominator for amount in (*amounts, terms.most_stake or 1)))
        start_in_chips = Fraction(self._start) * self.chips
        fee_denominators = [fee_to_cover(payoff).denominator for payoff in payoffs]
        self.parts = math.lcm(*(form.denominator for form in forms), *fee_denominators, start_in_chips.denominator)
        self._check_fits(max(*amounts, self._start, 1))

        self.most_exact_stakes: dict[ProgressionDesign, Money] = {}
        for design in lineup.designs:
            if isinstance(design, ProgressionDesign) and design.factor.denominator > 1:
                self._make_room_for_powers(design)

    def _check_fits(self, largest: Money) -> None:
        parts_a_unit = self.chips * self.parts
        if largest * self._leverage * self._lineup.stake_count * parts_a_unit > _MAX_PARTS:
            raise BadValueError(
                f"the bankroll and stakes are too large to count exactly in steps of 1/{parts_a_unit}, which their "
                "fractions and the bet's payouts need",
                remedy="Use smaller or rounder amounts.",
            )

    def _make_room_for_powers(self, martingale: ProgressionDesign) -> None:
        """Makes the chips so small that the Martingale's stakes are whole, for as many losses as there is room for."""
        most_stake = self._lineup.terms.most_stake or math.inf
        stake = martingale.states[0].stake
        at_stake = min(self._start, stake * _MAX_UNITS_AT_STAKE)
        losses = 1
        while losses != martingale.steps and stake * martingale.factor < most_stake:
            chips = math.lcm(self.chips, (stake * martingale.factor).denominator)
            fits_a_lane = max(at_stake, stake) * _ROOM_TO_GROW * chips * self.parts <= _MAX_EXACT
            fits_the_reserve = self._start * chips * self.parts <= _MAX_PARTS
            if not fits_a_lane or not fits_the_reserve or stake > _LARGEST_LIKELY_STAKE * self._start:
                self.most_exact_stakes[martingale] = stake
                return
            self.chips = chips
            stake *= martingale.factor
            losses += 1

    def in_chips(self, amount: Money) -> int:
        return math.ceil(amount * self.chips)

    def _in_parts(self, amount: Money) -> Money:
        return amount * self.chips * self.parts

    def terms(self) -> NativeTerms | None:
        """None if lanes are of no use."""
        terms = self._lineup.terms
        most_bankroll = _MAX_EXACT // self._leverage
        if self._in_parts(1) > _MAX_EXACT or self.parts > most_bankroll // 2:
            return None
        for martingale, stake in self.most_exact_stakes.items():
            if stake * (martingale.factor - 1) * self.chips < 1:
                return None  # A lane would round its first inexact stake down to this one, and not notice.

        # A lane holds as much of the bankroll as leaves it room to double. The target and the floor move with it.
        start = most_bankroll if terms.bankroll == ENDLESS else int(self._in_parts(terms.bankroll))
        held = min(start, most_bankroll // 2)
        reserve = start - held
        target = most_bankroll + 1
        if terms.target is not None:
            target = min(target, math.ceil(self._in_parts(terms.target)) - reserve)
        floor = max(math.floor(self._in_parts(terms.floor)) - reserve, 0)

        most_stake = most_bankroll // self.parts + 1  # which no lane can cover
        if terms.most_stake is not None:
            most_stake = min(most_stake, self.in_chips(terms.most_stake))
        may_idle = terms.coups is not None or self._lineup.is_known_to_keep_betting
        return NativeTerms(
            bankroll=held,
            reserve=reserve,
            target=target,
            floor=floor,
            coups=terms.coups or math.inf,
            least_stake=self.in_chips(self._least_stake),
            most_stake=most_stake,
            most_bankroll=most_bankroll,
            parts=self.parts,
            parts_a_unit=self.chips * self.parts,
            all_in=terms.all_in and not reserve,  # A lane that has a reserve is not short when its own money is.
            most_idle=0 if may_idle else python_loop.MAX_IDLE_COUPS,
        )


def _amounts_of(design: Design, all_in: bool) -> list[Money]:
    """Those of which its stakes are made."""
    if isinstance(design, StrategyDesign):
        return [design.chip]
    assert isinstance(design, ProgressionDesign | CounterDesign)
    amounts = list(design.stakes)
    if isinstance(design, ProgressionDesign):
        amounts.append(design.states[0].stake)
    if all_in:
        amounts.append(CENT)
    return amounts


def _member(
    design: Design, first_count: int, lineup: Lineup, scale: _Scale
) -> NativeProgression | NativeCounter | NativeStrategy:
    if isinstance(design, StrategyDesign):
        on = [lineup.bet_numbers[bet] for bet in design.bets]
        return NativeStrategy(design.function, on, first_count, scale.in_chips(design.chip), chips_a_unit(design.chip))
    if isinstance(design, CounterDesign):
        ramp = [(true_count, scale.in_chips(stake)) for true_count, stake in design.ramp]
        return NativeCounter(lineup.bet_numbers[design.bet], first_count, ramp, scale.in_chips(CENT))

    assert isinstance(design, ProgressionDesign)
    states = [
        NativeState(lineup.number_of(state.on), scale.in_chips(state.stake), state.after_win, state.after_loss)
        for state in design.states
    ]
    patterns = [
        NativePattern(len(pattern), banker_bits(pattern_mask(pattern)), lineup.bet_numbers[bet])
        for pattern, bet in design.patterns
    ]
    most_exact_stake = scale.most_exact_stakes.get(design)
    return NativeProgression(
        progression="sequence" if design.kind == "one_three_two_six" else design.kind,
        states=states,
        denomination=scale.in_chips(CENT),
        patterns=patterns,
        line=[scale.in_chips(stake) for stake in design.line],
        factor=float(design.factor),
        steps=design.steps or 0,
        most_exact_stake=None if most_exact_stake is None else scale.in_chips(most_exact_stake),
    )
