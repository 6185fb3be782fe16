"""Refusing trials that could go on for ever."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from .._game.rules import Rules
from .._odds.bet import Bet
from .._odds.exact import off_the_top
from ..reference._trials import Terms, Trial
from .system import Design


def check_it_ends(design: Design | None, terms: Terms, rules: Rules) -> None:
    """A system in Python cannot be examined, so it is watched as it runs instead."""
    if terms.coups is not None:
        return
    if terms.target is None:
        first = design and Trial(design.start(), terms).next_wager("")
        if first and first[1] > terms.bankroll:
            return  # ruin before the first coup
        raise ValueError("with neither target nor coups, a trial that keeps winning would never end. Give one or both.")
    if design is None:
        return

    following: dict[int, set[int]] = defaultdict(set)
    preceding: dict[int, set[int]] = defaultdict(set)
    moving_money = []
    for number, state in enumerate(design.states):
        wins, loses = _can_win_and_lose(state.on, rules)
        for after in [state.after_win] * wins + [state.after_loss] * loses:
            following[number].add(after)
            preceding[after].add(number)
        if state.stake and (wins or loses):
            moving_money.append(number)
    if _reachable([0], following) - _reachable(moving_money, preceding):
        raise ValueError(
            "the system can reach a state from which it never wins or loses again, so a trial might never end. "
            "Give coups= to bound it."
        )


def _can_win_and_lose(on: Bet | str, rules: Rules) -> tuple[bool, bool]:
    if isinstance(on, str):
        return True, True
    paytable = off_the_top(rules).paytable(on)
    return paytable[0].payout > 0, paytable[-1].payout < 0


def _reachable(starts: Iterable[int], moves: Mapping[int, set[int]]) -> set[int]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        fresh = moves[waiting.pop()] - reached
        reached |= fresh
        waiting += fresh
    return reached
