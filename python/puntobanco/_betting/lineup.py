"""The systems on one bankroll, put into the whole numbers that the engines take."""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._odds.identity import identity_of
from puntobanco._odds.payoff import Payoff
from puntobanco._run.engines import Backtest, Compiled, Design, Member, Money, Paid, Ramp, Terms, Watch
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import combined, identify

from .design import Built, check_minimum
from .layout import ROADS
from .shoe import LISTED, Prices
from .stepping import CENT

MOST_STAKES = 32
_MOST = 2**61


class Prepared(NamedTuple):
    """A backtest that can be sent to a worker: all but the polynomials, which each process builds for itself."""

    test: Backtest
    payoffs: list[Payoff]

    def here(self) -> Backtest:
        bets = [
            paid._replace(polynomial=payoff.polynomial(_core)) if paid.shown or paid.expected else paid
            for paid, payoff in zip(self.test.bets, self.payoffs, strict=True)
        ]
        return self.test._replace(bets=bets)


class Lineup:
    """Systems join it one by one. Money is in units until it is `prepared`."""

    def __init__(self, terms: Terms, prices: Prices) -> None:
        self.terms, self.prices = terms, prices
        self.bets = {CATALOGUE["player"]: 0, CATALOGUE["banker"]: 1}
        self.used: set[Bet] = set()
        self.alone: Built | None = None  # the progression, if one is all that there is
        self.peek = 0
        self._counts: list[tuple[int, ...]] = []
        self._members: list[Member] = []
        self._descriptions: list[object] = []  # of each system, as plain data
        self._code: list[str] = []  # the identities of users' code
        self._stakes = 0

    def numbers(self, bets: Iterable[Bet]) -> tuple[int, ...]:
        self.used.update(bets := list(bets))
        return tuple(self.bets.setdefault(bet, len(self.bets)) for bet in bets)

    def counts(self, tags: Sequence[tuple[int, ...]]) -> int:
        """The number of the first of them."""
        self._counts += tags
        return len(self._counts) - len(tags)

    def add(self, system: Design | Ramp | Compiled | None, description: object, grain: Money = CENT) -> None:
        """`description` is plain data, whose repr goes into the digest."""
        for stake in _stakes_of(system):
            check_minimum(stake, self.terms.least_stake)
        self._stakes += len(system.on) if isinstance(system, Compiled) else 1
        if self._stakes > MOST_STAKES:
            raise BadValueError(f"these systems have more than the limit of {MOST_STAKES} stakes between them")
        self._members.append(Member(system, grain))
        self._descriptions.append(description)
        if isinstance(system, Compiled):
            self._code.append(system.function.identity)
        self.alone = None

    def add_progression(self, built: Built) -> None:
        states = []
        for state in built.design.states:
            (number, *_) = self.numbers([built.bets[state.on]] if state.on >= 0 else built.bets[:2])
            states.append(state._replace(on=number) if state.on >= 0 else state)
        self.add(design := built.design._replace(states=tuple(states)), design)
        self.alone = built if len(self._members) == 1 else None

    def add_uncompiled(self, system: object) -> None:
        """Adds an object of a user's class."""
        self.add(None, "class")
        self._code.append(identify(system))

    def digest(self) -> str:
        """The identity of the systems, by whichever route they run. Take it once for a run, since it may be denied.

        That of built-in systems on listed bets is a digest of plain data, and is part of the stored formats.
        """
        payoffs = [self.prices[bet].digest if bet.sees in LISTED else bet.sees for bet in self.bets]
        data = hashlib.sha256(ascii([self._descriptions, self._counts, payoffs]).encode()).hexdigest()[:32]
        code = self._code + [identity_of(bet, self.prices.rules) for bet in self.bets if bet.sees not in LISTED]
        return combined(data, code) if code else data

    def is_native(self, engine: str, coups: int) -> bool:
        """Whether an engine can run it, or Python must step through it. It compiles what it has to."""
        if any(system is None for system, _ in self._members) or any(bet.sees not in LISTED for bet in self.bets):
            return False
        if engine == "reference":
            return self.alone is not None and not self.terms.all_in and self.sees_only_outcomes
        return all(system.function.compile(coups) for system in self._compiled)

    @property
    def _compiled(self) -> list[Compiled]:
        return [system for system, _ in self._members if isinstance(system, Compiled)]

    def _watch(self) -> tuple[Watch, set[int]]:
        """What is read, and the bets whose advantage is."""
        read = {name for system in self._compiled for name in system.function.reads}
        counted = any(isinstance(system, Ramp) for system, _ in self._members) or read & {"running_count", "true_count"}
        watch = Watch(
            money=bool(read & {"bankroll", "won"}),
            results=bool(read & {"results", "last", "streak"}),
            roads=max((number for number, road in enumerate(ROADS, 1) if road in read), default=0),
            unseen=bool(read & {"unseen", "cards"}),
            peek=self.peek * ("next" in read),
            counts=tuple(self._counts) if counted else (),
        )
        return watch, {system.on[stake] for system in self._compiled for stake in system.function.advantages}

    @property
    def sees_only_outcomes(self) -> bool:
        watch, shown = self._watch()
        return not (watch.unseen or watch.peek or watch.counts or shown) and {b.sees for b in self.bets} == {"outcome"}

    def prepared(self, expected: Callable[[Bet], bool] = lambda _: False) -> Prepared:
        terms, payoffs, (watch, shown) = self.terms, [self.prices[bet] for bet in self.bets], self._watch()
        members = [
            Member(system, grain if terms.all_in or isinstance(system, Compiled) else 0)
            for system, grain in self._members
        ]
        stakes = [stake for system, grain in members for stake in (*_stakes_of(system), grain)]
        least = terms.least_stake if terms.all_in or self._compiled else 0  # nothing else can go below it
        units = [system.states[0].stake for system, _ in members if isinstance(system, Design)]
        chips = math.lcm(*(amount.denominator for amount in (*stakes, *units, least, terms.most_stake or 1)))
        parts = math.lcm(*(payoff.denominator for payoff in payoffs), (Fraction(terms.bankroll) * chips).denominator)
        leverage = self._stakes * max(payoff.largest + 2 for payoff in payoffs)
        if max(*stakes, least, terms.bankroll, 1) * leverage * chips * parts > _MOST:
            raise BadValueError(
                f"the bankroll and stakes are too large to count exactly in steps of 1/{chips * parts}, which their "
                "fractions and the bet's payouts need. Use smaller or rounder amounts."
            )

        def whole(amount: Money | None, scale: int = chips) -> int:
            return 2 * _MOST if amount is None else min(math.ceil(amount * scale), 2 * _MOST)

        def in_chips(system: Design | Ramp | Compiled | None) -> Design | Ramp | Compiled | None:
            if isinstance(system, Design):
                states = tuple(state._replace(stake=whole(state.stake)) for state in system.states)
                return system._replace(states=states, line=tuple(map(whole, system.line)))
            if isinstance(system, Ramp):
                return system._replace(steps=tuple((start, whole(stake)) for start, stake in system.steps))
            return system._replace(count=system.count if watch.counts else 0) if system else None

        bankroll, target, loss = (whole(end, chips * parts) for end in (terms.bankroll, terms.target, terms.stop_loss))
        bets = [
            Paid(payoff.scaled(parts), payoff.table, None, float(payoff.scale), number in shown, expected(bet))
            for (bet, number), payoff in zip(self.bets.items(), payoffs, strict=True)
        ]
        test = Backtest(
            [Member(in_chips(system), whole(grain) or 1) for system, grain in members],
            Terms(bankroll, target, terms.coups, whole(terms.most_stake), whole(least), loss, terms.all_in),
            bets,
            np.array([self.prices.covariance(one, other) / chips**2 for one in self.bets for other in self.bets]),
            parts,
            chips * parts,
            watch,
        )
        return Prepared(test, payoffs)


def _stakes_of(system: Design | Ramp | Compiled | None) -> Sequence[Money]:
    """No stake is less than the least of these, and every stake is made of them."""
    if isinstance(system, Design):
        return system.line or [state.stake for state in system.states]
    return [stake for _, stake in system.steps] if isinstance(system, Ramp) else []
