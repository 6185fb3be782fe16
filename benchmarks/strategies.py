"""The strategies that the benchmark times, written as a user would write them."""

from typing import Any

import puntobanco as pb
from puntobanco import systems


def opposing(length: int, compiled: bool = True) -> systems.System:
    @systems.strategy(bets=["player", "banker"], compiled=compiled)
    def oppose_a_run(table: Any, stake: Any, memory: Any) -> None:
        if table.streak >= length:
            if table.last == pb.Winner.BANKER:
                stake.player = 1
            else:
                stake.banker = 1

    return oppose_a_run


class Opposing(systems.System):
    def bet(self, history: str, bankroll: float) -> tuple[str, int] | None:
        return {"BBB": ("player", 1), "PPP": ("banker", 1)}.get(history.replace("T", "")[-3:])


@systems.strategy(bets=["player"], memory={"stake": 1})
def martingale(table: Any, stake: Any, memory: Any) -> None:
    if table.won > 0:
        memory.stake = 1
    elif table.won < 0:
        memory.stake = min(2 * memory.stake, 512)
    stake.player = memory.stake


@systems.strategy(bets=["player", "banker"])
def big_eye_boy(table: Any, stake: Any, memory: Any) -> None:
    if table.big_eye == pb.Winner.PLAYER:
        stake.player = 1
    elif table.big_eye == pb.Winner.BANKER:
        stake.banker = 1


@systems.strategy(bets=["dragon7"], tags={"dragon": [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]})
def ramp(table: Any, stake: Any, memory: Any) -> None:
    if table.true_count.dragon >= 4:
        stake.dragon7 = 25 * min(int(table.true_count.dragon) - 3, 4)


def chasing(banker_stake: float) -> systems.System:
    """Each `banker_stake` is compiled anew, since it is not one of the strategy's parameters."""

    @systems.strategy(bets=["player", "banker"], memory={"size": 0})
    def chase(table: Any, stake: Any, memory: Any, *, run: int = 2, most: int = 500) -> None:
        if table.won:
            memory.size = min(2 * memory.size + 1, most) if table.won < 0 else 0
        if table.last == pb.Winner.BANKER and table.streak >= run:
            stake.player = memory.size + 1
        elif table.last == pb.Winner.PLAYER and table.bankroll > 50:
            stake.banker = banker_stake

    return chase


chase = chasing(2.5)


@systems.strategy(bets=["player", "banker"])
def majority(table: Any, stake: Any, memory: Any) -> None:
    lead = 0
    for winner in table.results[-9:]:
        lead += (winner == pb.Winner.BANKER) - (winner == pb.Winner.PLAYER)
    if lead >= 3:
        stake.banker = 1
    elif lead <= -3:
        stake.player = 1


STRATEGIES = {
    "Oppose a run of three": opposing(3),
    "A Martingale": martingale,
    "Two sides, a capped progression and a test of the bankroll": chase,
    "A loop over the last nine results": majority,
    "Follow the big eye boy": big_eye_boy,
    "A true-count ramp": ramp,
}
