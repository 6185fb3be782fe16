"""The catalogue, users' own bets, and how a result tells them apart."""

import pickle

import numpy as np
import pytest

import puntobanco as pb
from helpers import assert_near


@pytest.fixture(scope="module")
def coups():
    return pb.deal(3000, seed=1, first_shoe=40)


@pytest.mark.parametrize(
    "bet, cards, payout",
    [
        ("big_tiger", "K K K 2 K 4", 50),
        ("big_tiger", "K K K 6 K", -1),
        ("lucky7", "K 7 K 6", 6),
        ("lucky7", "K 5 K 6 2", 15),
        ("lucky7", "K 7 K 7", -1),
        ("player_bonus", "K 8 Q 8", 0),
        ("player_bonus", "K 9 Q 8", 1),
        ("player_bonus", "K 7 Q 7", -1),
        ("player_bonus", "K K Q Q 9 J", 30),
        ("tiger_pair", "4 4 4 4", 100),
        ("tiger_pair", "4 4 9 9", 20),
        ("tiger_pair", "4 4 J Q", 4),
        ("perfect_pair", "4h 4h 9s 9s", 25),
        ("perfect_pair", "4h 4d 9s 9c", -1),
        *(
            (f"tie_on_{n}", f"K K Q Q {card} {card}", odds)
            for n, (card, odds) in enumerate(
                zip("JA23456789", [150, 215, 225, 200, 120, 110, 45, 45, 80, 80], strict=True)
            )
        ),
    ],
)
def test_the_catalogue_on_single_coups(bet, cards, payout):
    assert getattr(pb.bets, bet)().pays(pb.coup(cards)) == payout


def test_every_paytable_can_be_changed_and_pickled(coups):
    lines = {"tiger_pair": 3, "lucky6": 2, "lucky7": 2, "player_bonus": 7, "banker_bonus": 7, "super_lucky7": 3}
    lines |= {"heavenly9": 2, "blazing7s": 2}
    assert len(pb.bets.names()) == 42
    for name in pb.bets.names():
        maker = getattr(pb.bets, name)
        changed = pickle.loads(pickle.dumps(maker(pays=[777] * lines.get(name, 1))))
        usual = maker().pays(coups)
        assert np.array_equal(changed.pays(coups), np.where(usual > 0, 777, usual))
    with pytest.raises(ValueError, match="2 odds for lucky6"):
        pb.bets.lucky6(pays=12)


@pytest.mark.parametrize(
    "sees, payoff, error, cause",
    [
        ("outcome", lambda c: c.player_ranks[:, 0], ValueError, 'sees="ranks"'),
        ("ranks", lambda c: c.player_suits[:, 0], ValueError, 'sees="opening" or sees="cards"'),
        ("opening", lambda c: c.winner, ValueError, 'sees="outcome"'),
        ("opening", lambda c: c.player_suits[:, 2], ValueError, 'sees="cards"'),
        ("outcome", lambda c: c.winer, AttributeError, "winer"),
        ("outcome", lambda c: 1, ValueError, "shape"),
        ("outcome", lambda c: None, ValueError, "shape"),
        ("ranks", lambda c: c.player_ranks, ValueError, "shape"),
        ("outcome", lambda c: np.where(c.natural, np.nan, 1), ValueError, "NaN"),
        ("outcome", lambda c: np.where(c.natural, np.inf, 1), ValueError, "inf"),
        ("outcome", lambda c: c.natural, TypeError, "np.where"),
    ],
)
def test_a_faulty_payoff_names_its_bet(coups, sees, payoff, error, cause):
    bet = pb.Bet("mine", payoff, sees)
    for use in bet.pays, lambda _: pb.exact().house_edge(bet), lambda _: pb.simulate(5, bets=[bet]):
        with pytest.raises(error, match=f"'mine'.*{cause}"):
            use(coups)


def test_a_payoff_cannot_change_the_columns(coups):
    def meddle(c):
        c.winner[:] = 0

    with pytest.raises(ValueError, match="read-only"):
        pb.Bet("meddler", meddle).pays(coups)


@pytest.mark.parametrize("sees", ["outcome", "ranks"])
def test_a_payoff_that_changes_is_priced_again(sees):
    odds, pays = pb.exact(), [8]
    bet = pb.Bet("tie", lambda c: np.where(c.winner == pb.Winner.TIE, pays[0], -1), sees)
    before, pays[0] = odds.house_edge(bet), 9
    assert odds.house_edge(bet) == odds.house_edge(pb.bets.tie(9)) != before


def flush(odds=60, name="flush"):
    return pb.Bet(name, lambda c: np.where((c.player_suits == c.player_suits[:, :1]).all(axis=1), odds, -1), "cards")


@pytest.mark.slow
def test_simulation_confirms_exact_odds_at_each_level(coups):
    rules, bet = pb.Rules(max_coups=60), flush()
    result = pb.simulate(50_000, rules, seed=3, bets=["tiger_pair", "perfect_pair", bet])
    for name in ("dragon7", "tiger_pair", "perfect_pair"):
        assert_near(result.house_edge(name), pb.exact().house_edge(name))
        assert_near(result.probability(name), pb.exact().probability(name))
    assert_near(result.house_edge("flush"), pb.exact().house_edge(bet))

    edge, payouts = pb.simulate(3000, seed=1, first_shoe=40, bets=[bet]).house_edge(bet), bet.pays(coups)
    spread = max(payouts.std(ddof=1), pb.exact().std(bet))
    assert edge.value == pytest.approx(-payouts.mean())
    assert edge.standard_error == pytest.approx(spread / len(coups) ** 0.5, rel=0.05)


@pytest.mark.slow
def test_results_know_bets_by_payoff_and_not_by_name():
    first = pb.simulate(50, seed=1, bets=[flush(), "tiger_pair"])
    renamed = pb.simulate(50, seed=1, first_shoe=50, bets=["tiger_pair", flush(name="other")])
    assert first + renamed == pb.simulate(100, seed=1, bets=[flush(), "tiger_pair"], engine="reference")
    rare = pb.Bet("tiger_pair", pb.bets.tiger_pair((4, 20, 101))._payoff, "ranks")
    for bets in [flush(61), "tiger_pair"], [flush(), rare], []:
        with pytest.raises(ValueError, match="different bets"):
            first + pb.simulate(5, seed=2, bets=bets)
    with pytest.raises(ValueError, match="bets="):
        first.house_edge(rare)


def test_a_paytable_in_a_name_has_no_exponent():
    assert pb.bets.lucky6((2 / 3, 1_234_567)).name == "lucky6 (0.666667, 1234567)"


def test_a_bets_name_stays_text():
    result = pb.simulate(5, bets=[pb.Bet("<b>\x1b[2J", lambda c: c.winner - 1)])
    assert "&lt;b&gt;" in result._repr_html_()
    assert r"<b>\x1b[2J" in str(result)


def test_bets_that_differ_only_in_a_corner_keep_their_own_figures():
    def late(start):
        return pb.Bet(f"from {start}", lambda c: (c.coup >= start) * 1.0, "cards")

    def jackpot(odds):
        return pb.Bet(
            "jackpot",
            lambda c: np.where((c.player_cards[:, :2] == 35).all(1) & (c.banker_cards[:, :2] == 34).all(1), odds, -1),
            "cards",
        )

    for run, other in (late(10), late(70)), (jackpot(1e5), jackpot(1e7)):
        with pytest.raises(ValueError, match="no bet with its payoff"):
            pb.simulate(5, bets=[run]).house_edge(other)


def test_bets_that_no_sample_could_tell_apart_keep_their_own_figures():
    bets = [pb.Bet(f"shoe {n}", lambda c, n=n: (c.shoe == n) * 1.0, "cards") for n in (10**12, 10**12 + 5)]
    whole, *halves = (pb.simulate(n, seed=1, first_shoe=10**12 + at, bets=bets) for n, at in [(8, 0), (4, 0), (4, 4)])
    assert sum(halves) == whole
    for bet in bets:
        assert whole.probability(bet).value == bet.pays(pb.deal(8, seed=1, first_shoe=10**12)).mean()


def test_a_name_means_the_runs_own_bet_first():
    own = pb.Bet("lucky6", pb.bets.lucky6((18, 18))._payoff)
    result = pb.simulate(100, seed=1, bets=[own])
    assert result.house_edge("lucky6").value == result.house_edge(own).value < result.house_edge(pb.bets.lucky6()).value


@pytest.mark.parametrize(
    "condition",
    [lambda c: c.player_total == 9 and c.banker_total == 9, lambda c: c.player_total == 9 & c.banker_total == 9],
)
def test_a_condition_written_for_one_coup_is_told_how_to_write_it(condition):
    with pytest.raises(ValueError, match=r"many coups at once: write \(a == 9\) & \(b == 9\)"):
        pb.exact().house_edge(pb.Bet.from_events("nines", {"both": (condition, 20)}))
