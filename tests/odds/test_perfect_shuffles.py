"""A procedure is answered as a perfect shuffle only where that cannot change the answer."""

import pytest

import puntobanco as pb
from puntobanco import shuffles as sh
from puntobanco._game.rules import each_shoe_is_uniform, shoes_are_independent

RIFFLES = [sh.Riffle(2), sh.Cut()]


@pytest.mark.parametrize(
    "procedure, uniform, independent",
    [
        (None, True, True),
        (sh.Procedure([sh.Wash(), sh.Cut()], start="new", pickup="hands"), True, True),
        (sh.Procedure(RIFFLES, change_every=1), True, True),
        (sh.Procedure(RIFFLES), True, False),
        (sh.Procedure([sh.Slug(50)]), True, False),
        (sh.Procedure(RIFFLES, pickup="hands"), False, False),
        (sh.Procedure(RIFFLES, pickup="basket"), False, False),
        (sh.Procedure(RIFFLES, start="new", change_every=1), False, False),
        (sh.Procedure([sh.Zones(steps=[sh.Wash()])], start="new"), False, False),
    ],
)
def test_which_procedures_are_as_good_as_perfect(procedure, uniform, independent):
    rules = pb.Rules(shuffle=procedure)
    assert (each_shoe_is_uniform(rules), shoes_are_independent(rules)) == (uniform, independent)


def test_a_strategy_is_not_shown_a_perfect_shuffles_advantage():
    @pb.systems.strategy(["player_pair"], advantage=True, compiled=False)
    def when_ahead(table, stake, memory):
        stake.player_pair = table.advantage.player_pair > 0

    new_packs = pb.Rules(shuffle=sh.Procedure(RIFFLES, start="new", change_every=1))
    for call in (
        lambda: pb.risk(when_ahead, 2, new_packs),
        lambda: pb.backtest(when_ahead, 2, bankroll=9, coups=9, rules=new_packs),
        lambda: when_ahead.replay(pb.deal(1, new_packs), bankroll=9),
    ):
        with pytest.raises(ValueError, match="table.advantage rests on a perfect shuffle.*tags="):
            call()
    assert len(pb.backtest(when_ahead, 2, bankroll=9, coups=9, rules=pb.Rules(shuffle=sh.Procedure(RIFFLES)))) == 2
