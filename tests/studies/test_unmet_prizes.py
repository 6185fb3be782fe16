"""Error bars of bets whose coups are not independent, or whose largest prize a run may not have met."""

import math

import numpy as np
import pytest

import puntobanco as pb
from puntobanco.systems import Flat


def suited_8(total, suits):
    return (total == 8) & (suits == suits[:, :1]).all(axis=1)


def pays_eights(c):
    player = suited_8(c.player_total, c.player_suits)
    events = [player & suited_8(c.banker_total, c.banker_suits), player, (c.player_total == 8) & (c.banker_total == 8)]
    return np.select([*events, c.player_total == 8], [10_000, 25, 15, 4], -1)


@pytest.mark.slow
def test_a_jackpot_on_suits_that_was_not_met_is_in_every_error_bar():
    eights, edge = pb.Bet("eights", pays_eights, sees="suited"), 0.0876
    result = pb.simulate(1000, bets=[eights], seed=0)
    assert result.house_edge(eights).value == pytest.approx(0.1715, abs=1e-4)
    for estimate, truth in [
        (result.house_edge(eights), edge),
        (pb.Result.from_json(result.to_json()).house_edge("eights"), edge),
        (pb.risk(Flat(eights), 200, seed=0).advantage, -edge),
        (pb.backtest(Flat(eights), 200, bankroll=100, coups=80, seed=0).loss_per_unit_staked, edge),
    ]:
        low, high = estimate.confidence_interval()
        assert -1 < low < truth < high < 1
        assert abs(estimate.value - truth) > 0.03  # which the scatter alone could not explain


def test_a_jackpot_with_no_exact_odds_leaves_the_error_untold():
    def late_hearts(prize):
        def pays(c):
            hearts = (c.player_suits == 2).all(axis=1) & (c.banker_suits == 2).all(axis=1) & (c.player_total == 9)
            return np.where(hearts & (c.coup > 40), prize, np.where(c.natural, 2, -1))

        return pb.Bet("late hearts", pays, sees="cards")

    assert pb.simulate(100, bets=[late_hearts(10**5)], seed=1).house_edge("late hearts").standard_error == math.inf
    assert pb.simulate(100, bets=[late_hearts(3)], seed=1).house_edge("late hearts").standard_error < 0.03


@pytest.mark.slow
def test_a_bet_on_what_every_shoe_holds_has_the_shoe_as_its_unit():
    def any_ace(c):
        return np.where((c.player_ranks == 0).any(axis=1) | (c.banker_ranks == 0).any(axis=1), 2, -1)

    bet = pb.Bet("any ace", any_ace, sees="ranks")
    edges = [pb.simulate(200, bets=[bet], seed=seed).house_edge("any ace") for seed in range(32)]
    trials = pb.backtest(Flat(bet), 200, bankroll=100, coups=81, seed=1)
    scatter = np.std([edge.value for edge in edges], ddof=1)
    for error in np.mean([edge.standard_error for edge in edges]), trials.loss_per_unit_staked.standard_error:
        assert error == pytest.approx(scatter, rel=3 / math.sqrt(2 * len(edges)))
