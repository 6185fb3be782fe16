"""The section `multipliers`: exact odds, simulations and backtests of bets on randomly multiplied cards."""

from collections.abc import Callable
from typing import Any

import puntobanco as pb
from puntobanco._support.timing import Work, three_digits
from timing import against, duration, show

TREE = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2)
COUPS_A_SHOE = 80
SHOES_A_TRIAL = 10


def multipliers(bench: Any) -> None:
    run = {"seed": 1, "threads": 1, "engine": bench.engine}

    def exact(bet: pb.Bet) -> Work:
        # The odds of a full shoe are remembered, so a card is taken out.
        return Work(lambda size: [pb.exact(removed="5h").house_edge(bet) for _ in range(size)], 1)

    def simulated(bet: pb.Bet) -> Work:
        return Work(lambda size: pb.simulate(size, bets=[bet], **run), 50_000)

    def flat(play: Callable[[Any, int], object]) -> Work:
        return Work(lambda size: play(pb.systems.Flat(on=TREE.player()), size), 50_000)

    def backtest(system: Any, shoes: int) -> object:
        trials = max(shoes // SHOES_A_TRIAL, 1)
        return pb.backtest(system, trials, bankroll=10**6, coups=SHOES_A_TRIAL * COUPS_A_SHOE, **run)

    all_five = TREE.player() + TREE.banker() + TREE.tie() + TREE.player_pair() + TREE.banker_pair()
    works_with_targets = {
        "Exact odds of the player": (exact(TREE.player()), "1,000,000"),
        "Exact odds of the tie": (exact(TREE.tie()), "1,000,000"),
        "Exact odds of all five bets on one coup": (exact(all_five), ""),
        "`simulate` the player, a shoe": (simulated(TREE.player()), "3"),
        "`simulate` the tie, a shoe": (simulated(TREE.tie()), "3"),
        "`simulate` the sum of all five, a shoe": (simulated(all_five), ""),
        "`backtest` a flat bet on the player, a shoe": (flat(backtest), "3"),
        "`risk` of the same, a shoe": (flat(lambda system, shoes: pb.risk(system, shoes, **run)), "3"),
    }
    timings = against(bench.textbook, {name: work for name, (work, _) in works_with_targets.items()}, bench.turns)
    rows = [
        [name, duration(timings[name].seconds), three_digits(timings[name].ratio), target]
        for name, (_, target) in works_with_targets.items()
    ]
    show("Multipliers", ["Work", "Time", "T", "Target"], rows)
