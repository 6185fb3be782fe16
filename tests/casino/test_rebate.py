"""Loss rebates, against plain value iteration and against backtests."""

import doctest
import pickle
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb


@pytest.mark.parametrize("rate, win, down, up", [(0.1, 0.0530, 1.75, 1.70), (0.2, 0.2253, 4.25, 3.95)])
def test_the_bankers_figures(rate, win, down, up):
    offer, larger = pb.rebate("banker", rate), pb.rebate("banker", rate, stake=500)
    assert (round(offer.win, 4), offer.quit_down, offer.quit_up) == (win, down, up)
    assert (larger.win, larger.quit_down, larger.coups) == pytest.approx((500 * offer.win, 500 * down, offer.coups))


def iterated(bet, rate, threshold, least_coups, step, reach=2500):
    """Every win has its own choice, so this does not assume that play goes on within one interval."""
    rows = [(int(row.payout / step), float(row.probability)) for row in pb.exact().paytable(bet)]
    places = np.arange(2 * reach + 1)
    wins = (places - reach) / step.denominator

    def round_of(later, leaving):
        on = sum(chance * later[:, (places + move).clip(0, 2 * reach)] for move, chance in rows)
        plays = (on[0] > leaving + 1e-13) & (abs(places - reach) < 0.9 * reach)
        return np.where(plays, on + np.array([[0], [1]]), [leaving, 0 * wins]), plays

    refunded = np.where(wins <= -threshold, wins * (1 - rate), wins)
    figures = np.array([refunded, 0 * wins])
    for _ in range(600):
        figures, plays = round_of(figures, refunded)
    for _ in range(least_coups):
        figures, _ = round_of(figures, wins)
    ends = (wins[plays].max() + step, step - wins[plays].min()) if figures[1, reach] else (0, 0)
    return *figures[:, reach], *ends


@pytest.mark.parametrize(
    "bet, rate, threshold, least_coups, step",
    [
        ("banker", 0.15, 5.52, 0, Fraction(1, 20)),
        ("banker", 0.15, 1, 12, Fraction(1, 20)),
        ("banker", 0.1, 40, 0, Fraction(1, 20)),
        ("player", 0.15, 4, 9, Fraction(1)),
        ("tie", 0.5, 0, 3, Fraction(1)),
        ("tie", 0.02, 0, 0, Fraction(1)),
        ("dragon7", 0.2, 35, 70, Fraction(1)),
        ("tie_on_1", 0.05, 0, 0, Fraction(1)),
        (pb.bets.player() + 0.5 * pb.bets.tiger_pair(), 0.3, 2, 2, Fraction(1, 2)),
    ],
)
def test_against_value_iteration(bet, rate, threshold, least_coups, step):
    offer = pb.rebate(bet, rate, threshold=threshold, least_coups=least_coups)
    expected = iterated(bet, rate, threshold, least_coups, step, reach=700)
    assert (offer.win, offer.coups, offer.quit_up, offer.quit_down) == pytest.approx(expected, rel=1e-5)


def test_against_a_backtest_that_stops_at_the_quit_points():
    offer = pb.rebate("banker", 0.2, stake=20, threshold=120)
    stops = {"target": 1000 + offer.quit_up, "stop_loss": offer.quit_down}
    trials = pb.backtest(pb.systems.Flat("banker", 20), 10**5, bankroll=1000, seed=1, **stops)
    won = trials.final - 1000
    for found, expected in (np.where(won <= -120, 0.8 * won, won), offer.win), (trials.length, offer.coups):
        assert abs(found.mean() - expected) < 4 * found.std() / len(found) ** 0.5


def test_an_offer_that_is_not_worth_a_coup():
    never_wins = pb.Bet("fee", lambda c: -1.0 * c.natural)
    for offer in pb.rebate("banker", 0), pb.rebate("banker", least_coups=10**9), pb.rebate(never_wins, 0.9):
        assert (offer.win, offer.quit_up, offer.quit_down, offer.coups) == (0, 0, 0, 0)
        assert "not worth" in str(offer)
        assert {dtype.kind for dtype in offer.to_pandas().dtypes} == {"f"}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"rate": 1}, "100%.*never leave"),
        ({"rate": 20}, "0.2 is 20%"),
        ({"rate": -0.1}, "at least 0"),
        ({"stake": 0}, "stake"),
        ({"threshold": -5}, "threshold"),
        ({"least_coups": 2.5}, "least_coups"),
        ({"bet": pb.bets.tie(10)}, "favours the bettor by 4.6716%"),
        ({"bet": 0 * pb.bets.tie()}, "no house edge"),
        ({"rules": pb.Rules(commission=0.0275)}, "too large to solve.*different values"),
        ({"rate": 0.99, "least_coups": 10**5}, "too large to solve: least_coups"),
    ],
)
def test_what_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pb.rebate(**{"bet": "banker"} | arguments)


def test_it_prints_and_pickles(command):
    offer = pb.rebate(pb.bets.lucky6((12, 23)), 0.3, stake=5, threshold=20, least_coups=4)
    line = "rebate lucky6:12,23 --rate 0.3 --stake 5 --threshold 20 --least-coups 4"
    assert command(*line.split()).stdout == f"{offer}\n"
    assert pickle.loads(pickle.dumps(offer)) == offer
    example = doctest.DocTestParser().get_doctest(pb.rebate.__doc__, {}, "", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 2)


def test_the_frame_and_the_notebook():
    offer = pb.rebate("banker", 0.2, stake=1000)
    expected = {"win": offer.win, "quit_up": 3950, "quit_down": 4250, "coups": offer.coups}
    assert offer.to_pandas().to_dict("records") == [expected]
    assert ">225.32<" in offer._repr_html_()
