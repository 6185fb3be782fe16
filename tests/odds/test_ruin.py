"""The chance of ruin from flat stakes, against published figures, closed forms and brute force."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco._odds.laws.passage import ruin_by_contour

ODDS = pb.exact()
BANKER, PLAYER = pb.bets.banker(), pb.bets.player()


def by_every_path(bet, bankroll, coups, target, rules=None):
    rows = [(row.payout, float(row.probability)) for row in pb.exact(rules).paytable(bet)]
    loss, playing, ruined = -rows[-1][0], {Fraction(str(bankroll)): 1.0}, 0.0
    for _ in range(coups):
        before, playing = playing, Counter()
        for purse, chance in before.items():
            for payout, odds in rows:
                if purse + payout < loss:
                    ruined += chance * odds
                elif target is None or purse + payout < target:
                    playing[purse + payout] += chance * odds
    return ruined


def test_the_known_answers():
    found = pb.ruin("player", 20, 250), pb.ruin("player", 20, 250, 30), pb.ruin("player", bankroll=40, target=80)
    assert found == pytest.approx((0.238526, 0.228495, 0.748766), abs=5e-7)
    assert pb.ruin("player", bankroll=500, coups=250, target=750, stake=25) == found[1]
    assert pb.ruin(-1 * BANKER, 188) < 0.01 < pb.ruin(-1 * BANKER, 187)
    assert math.log(pb.ruin(-1 * BANKER, 200) / pb.ruin(-1 * BANKER, 300)) / 100 == pytest.approx(0.024610, abs=5e-7)


@pytest.mark.parametrize("target", [None, Fraction(119, 10)])
@pytest.mark.parametrize(
    "bet, bankroll",
    [("banker", 3.5), ("big", 5), ("tiger_pair", 7), (-1 * pb.bets.tie(), 9), (BANKER + 0.2 * pb.bets.dragon7(), 6.1)],
    ids=str,
)
def test_against_brute_force(bet, bankroll, target):
    assert pb.ruin(bet, bankroll, 25, target) == pytest.approx(by_every_path(bet, bankroll, 25, target), rel=1e-12)


@pytest.mark.parametrize(
    "side, bankroll, target", [(1, 5, 9), (1, 10**7, 10**7 + 30), (-1, 5000, 5010), (-1, 9000, None)]
)
def test_with_no_limit_of_time_it_is_the_gamblers_ruin(side, bankroll, target):
    ratio = float(ODDS.probability("banker") / ODDS.probability("player")) ** side
    if target is None:
        expected = ratio**bankroll
    elif side == 1:
        expected = (1 - ratio ** (bankroll - target)) / (1 - ratio**-target)
    else:
        expected = (ratio**bankroll - ratio**target) / (1 - ratio**target)
    assert pb.ruin(side * PLAYER, bankroll, target=target) == pytest.approx(expected, rel=1e-8, abs=0)
    assert pb.ruin(side * PLAYER, bankroll, 10**9, target) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("bankroll", [1, 90_000, 95_400, 150_000, 400_000])
def test_a_million_coups_by_the_hitting_time_theorem(bankroll):
    """A walk that falls one at a time first reaches -b at n with b/n times the chance that it is there then."""
    hits = np.arange((10**6 - bankroll) // 226 + 1)
    coups = bankroll + 226 * hits
    expected = bankroll / coups @ stats.binom.pmf(hits, coups, float(ODDS.probability("tie_on_2")))
    assert pb.ruin("tie_on_2", bankroll, 10**6) == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("start, top", [(0, None), (40, 55), (150, 400), (700, None)])
@pytest.mark.parametrize(
    "moves", [{3: 0.39, -2: 0.61}, {-8: 0.1, 1: 0.9}, {-5: 0.3, 0: 0.1, 1: 0.3, 4: 0.3}, {-1: 0.5, 1: 0.5}], ids=str
)
def test_the_contour_against_stepping_forward(moves, start, top):
    coups, chances, ruined = 1501, np.zeros(top or 7000), 0.0
    chances[start] = 1
    for _ in range(coups):
        moved = np.zeros(len(chances) + 16)
        for move, chance in moves.items():
            moved[8 + move : 8 + move + len(chances)] += chance * chances
        chances, ruined = moved[8:-8], ruined + moved[:8].sum()
    assert ruin_by_contour(moves, start, top, coups) == pytest.approx(ruined, rel=1e-8, abs=0)


def test_payouts_with_no_usable_step():
    odd = pb.Rules(commission=0.043719)
    assert pb.ruin("banker", 8, 90, 14, rules=odd) == pytest.approx(by_every_path("banker", 8, 90, 14, odd), rel=2e-3)
    nearly = pb.Rules(commission=0.050001)
    assert pb.ruin(-1 * BANKER, 150.02, rules=nearly) == pytest.approx(pb.ruin(-1 * BANKER, 150.02), rel=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "commission, bankroll, target",
    [(1e-6, 5, None), (1e-6, 1, None), (1e-6, 12, 13), (0.333334, 3, None), (0.043719, 9, 9.956281), (0.00025, 6, 7)],
)
def test_a_bankroll_that_comes_within_a_hair_of_an_end(commission, bankroll, target):
    rules = pb.Rules(commission=commission)
    expected = by_every_path("banker", bankroll, 60, target and Fraction(str(target)), rules)
    assert pb.ruin("banker", bankroll, 60, target, rules=rules) == pytest.approx(expected, rel=2e-3)


@pytest.mark.slow
def test_a_hair_is_told_or_refused_however_long_the_run():
    """The commission matters only to a bankroll that is a whole number of stakes."""
    hair, none = pb.Rules(commission=1e-6), pb.Rules(commission=0)
    assert pb.ruin("banker", 5, None, 9.5, rules=hair) == pytest.approx(
        pb.ruin("banker", 5, 400, 9.5, rules=hair), 1e-5
    )
    assert pb.ruin("banker", 5.5, 500, rules=hair) == pytest.approx(pb.ruin("banker", 5, 500, rules=none), rel=1e-3)
    with pytest.raises(ValueError, match="too large to solve"):
        pb.ruin("banker", 40, None, 80, rules=hair)


@pytest.mark.parametrize("coups", [3000, 10**6])
def test_a_jackpot_that_ends_the_matter(coups):
    """Ruin is 1,000 losses before the first win."""
    bet = pb.bets.tie_on_2(10**7)
    expected = (1 - float(ODDS.probability("tie_on_2"))) ** 1000
    assert pb.ruin(bet, 1000, coups) == pytest.approx(expected, rel=1e-9)


def test_a_jackpot_beside_small_prizes():
    bet = pb.bets.tie_on_2(10**6) + 2 * PLAYER
    assert pb.ruin(bet, 30, 120) == pytest.approx(by_every_path(bet, 30, 120, 1000), rel=1e-9)


def test_a_run_so_long_that_its_end_does_not_matter():
    bet = pb.bets.tie() + 0.04 * PLAYER
    assert pb.ruin(bet, 50, 30_000) == pytest.approx(1, abs=1e-9)
    assert pb.ruin(bet, 50, 30_000, 90) == pytest.approx(pb.ruin(bet, 50, None, 90), rel=1e-9)


def test_what_needs_no_solving():
    assert (pb.ruin("player", 0.99), pb.ruin("player", 0, 0), pb.ruin("player", 10**15)) == (1, 1, 1)
    assert (pb.ruin("player", 11, 10), pb.ruin("player", 1, 0), pb.ruin(0 * PLAYER, 0)) == (0, 0, 0)
    assert pb.ruin("player", 10, 10) == pytest.approx(float(ODDS.probability("banker")) ** 10)
    assert pb.ruin(pb.Bet("fee", lambda c: -1.0 * (c.player_total > 4)), 10**9, target=10**10) == 1


def test_what_is_refused():
    with pytest.raises(ValueError, match="above bankroll=20"):
        pb.ruin("player", 20, target=10)
    with pytest.raises(ValueError, match="bankroll"):
        pb.ruin("player", -1)
    with pytest.raises(ValueError, match="stake=1e-300 is too small"):
        pb.ruin(-1 * PLAYER, 10**15, stake=1e-300)
    with pytest.raises(ValueError, match="coups"):
        pb.ruin("player", 20, 10**18)
    with pytest.raises(ValueError, match="too large to solve.*backtest"):
        pb.ruin(pb.bets.tie(10**5), 10**6, 10**8, stake=10**4)
