"""A progression as the engines take it, and the terms of a trial."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE, SPANISH, as_bet
from puntobanco._odds.payoff import Payoff
from puntobanco._run.engines import FOLLOW, OPPOSE, Design, Money, Step, Terms
from puntobanco._support.arguments import one_of, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import as_limits, money, plain

RELATIVE = {"follow": FOLLOW, "oppose": OPPOSE}


def as_on(on: object) -> Bet | str:
    """A bet, "follow" or "oppose"."""
    if isinstance(on, str) and on not in CATALOGUE and one_of("on", on, [*RELATIVE, *CATALOGUE, *SPANISH]) in RELATIVE:
        return on
    return as_bet(on, "on")


class Built(NamedTuple):
    """A design, and the bets that it knows by number."""

    design: Design
    bets: tuple[Bet, ...]

    @classmethod
    def of(
        cls, progression: str, states: Sequence[tuple[Bet | str, Money, int, int]], line: Iterable[Money] = ()
    ) -> "Built":
        bets = tuple(
            dict.fromkeys([CATALOGUE["player"], CATALOGUE["banker"], *(on for on, *_ in states if isinstance(on, Bet))])
        )
        numbers = {bet: number for number, bet in enumerate(bets)}
        steps = (
            Step(RELATIVE[on] if isinstance(on, str) else numbers[on], plain(stake), won, lost)
            for on, stake, won, lost in states
        )
        return cls(Design(progression, tuple(steps), tuple(map(plain, line))), bets)

    @property
    def stakes(self) -> tuple[Money, ...]:
        """No stake is less than the least of these, and every stake is made of them."""
        return self.design.line or tuple(state.stake for state in self.design.states)

    def can_get_stuck(self, payoffs: Sequence[Payoff]) -> bool:
        """Whether it can reach a state from which it never wins or loses money again."""
        following: dict[int, set[int]] = defaultdict(set)
        preceding: dict[int, set[int]] = defaultdict(set)
        moving_money = []
        for number, state in enumerate(self.design.states):
            paid = payoffs[max(state.on, 0)].off_the_top.ways
            moves = [state.after_win] * (max(paid) > 0) + [state.after_loss] * (min(paid) < 0)
            for after in moves:
                following[number].add(after)
                preceding[after].add(number)
            if state.stake and moves:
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


def checked_terms(
    bankroll: object,
    target: object,
    coups: object,
    limits: object,
    stop_loss: object = None,
    when_short: object = "stop",
) -> Terms:
    start = plain(money("bankroll", bankroll))
    goal = None if target is None else plain(money("target", target))
    if goal is not None and goal <= start:
        raise BadValueError(
            f"target={target} must be above bankroll={bankroll}: it is the bankroll to reach, not the profit"
        )
    length = None if coups is None else whole_number("coups", coups, 1, 10**9)
    least, most = as_limits(limits)
    loss = None if stop_loss is None else plain(money("stop_loss", stop_loss))
    all_in = one_of("when_short", when_short, ["stop", "all_in"]) == "all_in"
    return Terms(start, goal, length, most and plain(most), plain(least), loss, all_in)


def check_minimum(stake: Money, least: Money) -> None:
    if least and 0 < stake < least:
        raise BadValueError(
            f"the system can stake as little as {float(stake):g}, which is below the least of limits, "
            f"{float(least):g}. Raise its unit or its stakes."
        )
