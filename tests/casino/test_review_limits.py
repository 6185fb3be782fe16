"""A review says what the records can bear, and no more."""

import dataclasses
import io
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import puntobanco as pb
from puntobanco._casino.review.next_cards import chances_of_next_rank
from wager_logs import RULES, dragon_is_favoured, martingale, p_values, page_of, sheet

ODDS = pb.exact(RULES)
PLAYER, BANKER, TIE = (float(ODDS.probability(bet)) for bet in ("player", "banker", "tie"))


def review(content, rules=RULES, **arguments):
    return pb.review(pd.read_csv(io.StringIO(content)), rules, **arguments)


def failed_tests(found):
    return [name for name, p in p_values(found).items() if p * len(found.tests) < 0.01]


def after(event):
    return np.append(False, event[:-1])


def test_a_small_bet_is_not_hidden_by_a_large_one():
    coups = pb.deal(3, RULES, seed=1)
    ties = coups.winner == pb.Winner.TIE
    found = review(sheet(coups, None, banker=1000, tie=25 * (ties & (ties.cumsum() <= 20))))
    assert (found.passed, failed_tests(found), found.by_bet[1]["won"]) == (False, ["each bet"], 20 * 200)
    assert "the win on tie, by itself" in str(found)


def test_many_wins_are_not_hidden_by_one_large_loss():
    lines = ["1,B,10000", *(f"{number},P,100" for number in range(2, 62))]
    found = review("\n".join(["coup,winner,player bet", *lines]))
    assert (found.won, found.passed, failed_tests(found)) == (-4000, False, ["stakes ignored"])


@pytest.mark.parametrize("test", ["counting", "next cards"])
def test_knowledge_is_not_hidden_by_one_large_stake(test):
    coups = pb.deal(30 if test == "counting" else 3, RULES, seed=3)
    if test == "counting":
        bet, stakes = "dragon7", 25 * dragon_is_favoured(coups)
    else:
        bet, stakes = "player", 25 * (coups.player_values[:, 0] >= 6)
    stakes[0] = 10**6
    assert test in failed_tests(review(sheet(coups, **{bet: stakes})))


def test_a_superstition_that_gains_nothing_is_no_finding():
    """A natural takes an 8 or a 9 from the shoe, which helps Dragon 7 a little. So many shoes would show that."""
    coups = pb.deal(300, RULES, seed=1)
    found = review(sheet(coups, dragon7=25 * after(coups.natural)))
    assert (found.passed, p_values(found)["counting"]) == (True, 1)
    assert found.edge < -0.06


@pytest.mark.parametrize("numbered", [False, True])
def test_a_log_of_only_the_coups_bet_on_has_no_count_and_no_edge(numbered):
    coups = pb.deal(100, RULES, seed=1)
    found = review(sheet(coups, numbered=numbered, kept=dragon_is_favoured(coups), dragon7=25))
    assert (found.edge, found.by_bet[0]["edge"], list(p_values(found))) == (None, None, ["winnings", "next cards"])
    assert "coups are missing" in found.untested["counting"]
    assert "really" not in str(found)


@pytest.mark.parametrize("missing", [[0], [5], range(20)], ids=str)
def test_a_shoe_with_coups_missing_is_left_out_of_the_count(missing):
    coups = pb.deal(30, RULES, seed=3)
    kept = ~np.isin(np.arange(len(coups)), missing)
    found = review(sheet(coups, numbered=True, kept=kept, banker=100, dragon7=25 * dragon_is_favoured(coups)))
    assert (found.edge, list(found.untested), failed_tests(found)) == (None, ["counting in 1 shoe"], ["counting"])


def test_what_shows_that_a_shoe_is_whole():
    early_cut = dataclasses.replace(RULES, cut_card=104)
    coups = pb.deal(3, early_cut, seed=1)
    assert review(sheet(coups, banker=5)).edge is None
    edge = review(sheet(coups, banker=5), early_cut).edge
    assert edge == review(sheet(coups, numbered=True, banker=5)).edge == pytest.approx(-0.0106, abs=0.002)

    running_on = pd.read_csv(io.StringIO(sheet(coups, banker=5))).assign(coup=1000 + 3 * np.arange(len(coups)))
    assert (pb.review(running_on, early_cut).edge, pb.review(running_on, RULES).edge) == (edge, None)


def test_a_bet_whose_cards_are_not_followed_has_no_edge():
    found = review(sheet(pb.deal(1, RULES, seed=1), "suits", banker=10, perfect_pair=1))
    assert [row["edge"] is None for row in found.by_bet] == [False, True]
    assert found.edge is None
    assert "unknown" in str(found)


def test_one_who_is_recorded_only_when_the_first_card_is_high_is_found():
    coups = pb.deal(3, RULES, seed=4)
    found = review(sheet(coups, numbered=True, kept=coups.player_values[:, 0] >= 6, player=10))
    assert "next cards" in failed_tests(found)


def test_a_log_without_ties_has_the_odds_of_the_other_coups():
    coups = pb.deal(4, RULES, seed=1)
    decided = coups.winner != pb.Winner.TIE
    found = review(sheet(coups, kept=decided, player=100))
    n, chance = decided.sum(), PLAYER / (1 - TIE)
    wins = (coups.winner == pb.Winner.PLAYER).sum()
    assert found.theoretical == found.by_bet[0]["theoretical"] == pytest.approx(100 * n * (2 * chance - 1))
    assert found.sd == pytest.approx(200 * math.sqrt(n * chance * (1 - chance)))
    assert found.luck == pytest.approx(stats.binom.sf(wins - 1, n, chance))
    assert (found.edge, found.untested) == (None, {"counting": "the cards of the ties are missing"})
    assert "ties are not recorded" in str(found)


def test_only_the_shoes_without_ties_get_those_odds():
    coups = pb.deal(8, RULES, seed=1)
    kept = (coups.winner != pb.Winner.TIE) | (coups.shoe < 4)
    with_ties, without = (coups.shoe < 4).sum(), (kept & (coups.shoe >= 4)).sum()
    found = review(sheet(coups, kept=kept, player=1))
    assert found.theoretical == pytest.approx((PLAYER - BANKER) * (with_ties + without / (1 - TIE)))


def test_the_next_cards_are_judged_given_no_tie():
    """Without the ties, the first cards are no fair sample of the shoe."""
    first_rank = pb.Bet("rank", lambda c: np.where(c.winner == pb.Winner.TIE, -1, c.player_ranks[:, 0]), "ranks")
    by_rank = {int(row.payout): float(row.probability) / (1 - TIE) for row in ODDS.paytable(first_rank)}
    full_shoes = np.full((2, 13), 32)
    without_ties, with_ties = chances_of_next_rank(full_shoes, np.zeros((2, 0), int), np.array([False, True]), RULES)
    assert without_ties == pytest.approx([by_rank[rank] for rank in range(13)], rel=1e-9)
    assert with_ties == pytest.approx(1 / 13)


def test_a_tie_bettor_who_saw_no_tie_for_a_while_keeps_the_usual_odds():
    def theoretical(coups):
        return review(
            "\n".join(["coup,winner,tie bet", *(f"{n + 1},{'PB'[n % 2]},1" for n in range(coups))])
        ).theoretical

    assert (theoretical(40), theoretical(200)) == pytest.approx((40 * (9 * TIE - 1), -200))


def test_a_continuous_shuffler_written_sixty_coups_to_a_shoe():
    shuffler = dataclasses.replace(RULES, max_coups=1)
    coups = pb.deal(1200, shuffler, seed=1)

    def written(**stakes):
        return pd.read_csv(io.StringIO(sheet(coups, "suits", **stakes))).assign(shoe=coups.shoe // 60)

    found = pb.review(written(banker=10), shuffler)
    assert (found.passed, found.untested) == (True, {"counting": "the cards are shuffled after every coup"})
    assert found.edge == pytest.approx(-float(ODDS.house_edge("banker")))
    assert "next cards" in failed_tests(pb.review(written(player=10 * (coups.player_values[:, 0] >= 6)), shuffler))


def test_tens_that_are_all_written_alike_settle_no_pair():
    content = sheet(pb.deal(1, RULES, seed=1), player_pair=5).translate(str.maketrans("JQK", "TTT"))
    with pytest.raises(ValueError, match="ranks"):
        review(content)


@pytest.mark.slow
def test_luck_holds_for_a_d_alembert_that_quits_ahead():
    runs, low = 150, 0
    for seed in range(runs):
        coups, units, won, stakes = pb.deal(3, RULES, seed=seed), 1, 0, []
        for paid in pb.bets.player().pays(coups):
            stakes.append(units if won < 20 else 0)
            won, units = won + stakes[-1] * paid, max(units - int(paid), 1)
        luck = review(sheet(coups, None, player=np.array(stakes))).luck
        low += luck is not None and luck < 0.05
    assert low <= 0.05 * runs


def test_luck_is_withheld_only_with_a_reason():
    coups = pb.deal(3, RULES, seed=1)
    found = review(sheet(coups, None, player=martingale(coups)))
    assert found.luck is None
    assert "the stakes follow earlier results" in str(found)
    assert 0 < review(sheet(coups, None, player=np.random.default_rng(1).permutation(martingale(coups)))).luck < 1

    def flat(results):
        return review("\n".join(["coup,winner,player bet", *(f"{n},{won},5" for n, won in enumerate(results, 1))]))

    assert flat("PBTPPBPPPBPP").luck is None
    assert "at its highest" in page_of(flat("PBTPPBPPPBPP"))
    assert flat("PBTPPBPPPPPB").luck > 0
    assert flat("P" * 12).luck == pytest.approx(PLAYER**12)  # which could not have been won any sooner


def test_luck_at_many_stakes_on_a_long_log():
    coups = pb.deal(5, RULES, seed=2)
    stakes = np.random.default_rng(2).integers(1, 30, len(coups))
    found = review(sheet(coups, None, tie=stakes))
    win = sum(pb.winnings("tie", int(n), stake=stake, rules=RULES) for stake, n in enumerate(np.bincount(stakes)) if n)
    assert found.luck == pytest.approx(win.at_least(found.won), rel=1e-3)


@pytest.mark.parametrize("cards", ["ranks", None])
def test_two_wagers_a_coup_need_a_coup_column(cards):
    log = pd.read_csv(io.StringIO(sheet(pb.deal(3, RULES, seed=1), cards, numbered=True)))
    log = pd.concat([log.assign(bet="Banker", stake=100), log.assign(bet="Player", stake=100)]).sort_index()
    assert pb.review(log, RULES).wagers == len(log)
    with pytest.raises(ValueError, match="coup"):
        pb.review(log.drop(columns="coup"), RULES)
