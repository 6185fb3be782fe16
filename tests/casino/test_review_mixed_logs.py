"""Floors whose tables keep their logs and pay in different ways, and advantages that are mixed with honest play."""

import dataclasses
import io

import numpy as np
import pandas as pd
import pytest

import puntobanco as pb
from wager_logs import RULES, dragon_is_favoured, p_values, sheet


def frame(content):
    return pd.read_csv(io.StringIO(content))


def log_of(coups, **patrons):
    """A row a wager, with what it was paid. Each patron has a bet and its stakes."""
    table, parts = frame(sheet(coups, numbered=True)), []
    for name, (bet, stakes) in patrons.items():
        paid = (stakes * getattr(pb.bets, bet)().pays(coups)).round(2)
        parts.append(table.assign(patron=name, bet=bet, stake=stakes, net=paid))
    log = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return log[log["stake"] > 0]


def with_high_cards_first(log, where):
    def rewritten(hand):
        cards = hand.split()
        return " ".join([*sorted(cards[:2], key="A23456789".find, reverse=True), *cards[2:]])

    return log.assign(**{hand: log[hand].mask(where, log[hand].map(rewritten)) for hand in log.filter(like="cards")})


def test_small_bets_for_cover_do_not_hide_a_counter():
    coups = pb.deal(80, RULES, seed=1)
    cover = 5 * (np.random.default_rng(1).random(len(coups)) < 0.4)
    stakes = np.where(coups.shoe < 35, 200 * dragon_is_favoured(coups), cover)
    found = pb.review(frame(sheet(coups, dragon7=stakes)), RULES)
    assert found.edge > 0
    assert p_values(found)["counting"] < 1e-4


def test_one_shoe_of_large_stakes_that_gains_by_chance_fails_no_superstition():
    coups = pb.deal(200, RULES, seed=1)
    after_a_natural = np.append(False, coups.natural[:-1])
    favoured = np.bincount(coups.shoe, after_a_natural & dragon_is_favoured(coups))
    stakes = after_a_natural * np.where(coups.shoe == favoured.argmax(), 10**5, 5)
    found = pb.review(frame(sheet(coups, dragon7=stakes)), RULES)
    assert found.edge > -0.03
    assert found.passed


@pytest.mark.parametrize("missing", ["the first two coups", "the ties"])
def test_a_few_missing_coups_do_not_hide_a_counter(missing):
    coups = pb.deal(30, RULES, seed=1)
    kept = coups.winner != pb.Winner.TIE if missing == "the ties" else coups.coup >= 2
    found = pb.review(frame(sheet(coups, numbered=True, kept=kept, dragon7=25 * dragon_is_favoured(coups))), RULES)
    assert (found.passed, found.edge) == (False, None)
    assert p_values(found)["counting"] < 1e-6


def test_a_log_that_numbers_only_the_coups_bet_on_has_no_count_and_no_edge():
    coups = pb.deal(30, RULES, seed=5)
    log = frame(sheet(coups, kept=dragon_is_favoured(coups), dragon7=25))
    found = pb.review(log.assign(coup=log.groupby("shoe").cumcount() + 1), RULES)
    assert found.edge is None
    assert "coups are missing" in found.untested["counting"]


def test_short_shoes_are_followed_if_the_log_has_coups_that_were_sat_out():
    coups = pb.deal(5, RULES, seed=5)
    found = pb.review(frame(sheet(coups, numbered=True, kept=coups.coup < 20, banker=5 * (coups.coup > 3))), RULES)
    assert (found.untested, found.edge) == ({}, pytest.approx(-0.0106, abs=0.002))


@pytest.mark.parametrize("coups_a_shoe", [80, 8])
def test_one_table_that_sorts_its_cards_fails_no_honest_bettor(coups_a_shoe):
    coups = pb.deal(200, dataclasses.replace(RULES, max_coups=coups_a_shoe), seed=1)
    is_north = coups.shoe < 160 // coups_a_shoe
    log = frame(sheet(coups, numbered=True, player=100 * (is_north | (coups.coup == 5))))
    found = pb.review(with_high_cards_first(log, is_north).assign(table=np.where(is_north, "N", "S")), RULES)
    assert found.passed
    assert f"next cards in {160 // coups_a_shoe} shoes" in found.untested


def test_shoes_with_sorted_cards_do_not_hide_a_glimpse_in_the_others():
    coups = pb.deal(10, RULES, seed=1)
    high = (coups.player_values[:, 0] >= 6) & (coups.shoe >= 3) & (coups.coup % 3 == 0)
    log = frame(sheet(coups, numbered=True, player=100 * high, banker=100 * ~high))
    found = pb.review(with_high_cards_first(log, coups.shoe < 3), RULES)
    assert p_values(found)["next cards"] < 1e-6
    assert found.edge is None


def test_a_table_without_ties_does_not_change_the_odds_at_another():
    coups = pb.deal(100, RULES, seed=1)
    is_north, is_tie = coups.shoe < 6, coups.winner == pb.Winner.TIE
    log = log_of(coups, Ana=("player", 100 * (is_north & ~is_tie)), Bo=("tie", 10 * (~is_north & (coups.coup < 4))))
    found = pb.review_all(log.assign(table=np.where(log["shoe"] < 6, "N", "S")), RULES)
    odds = pb.exact(RULES)
    edges = {name: review.theoretical / review.staked for name, review in found.items()}
    given_no_tie = odds.house_edge("player") / (1 - odds.probability("tie"))
    assert found.passed
    assert edges == pytest.approx({"Ana": -float(given_no_tie), "Bo": -float(odds.house_edge("tie"))})


@pytest.mark.parametrize("stake", [5, 10, 15])
def test_a_commission_that_is_waived_on_some_small_wins_is_no_rounding(stake):
    log = log_of(coups := pb.deal(2, RULES, seed=5), Ana=("banker", stake))
    wins = coups.winner == pb.Winner.BANKER
    on_a_six = wins & (coups.banker_total == 6)
    wrong = pb.review(log.assign(net=log["net"].mask(on_a_six, stake)), RULES).mispayments
    assert wrong.coup.tolist() == (coups.coup[on_a_six] + 1).tolist() != []
    assert pb.review(log.assign(net=log["net"].mask(wins, stake)), RULES).passed  # a table that always rounds up


@pytest.mark.parametrize(
    "row, passed",
    [("B,35,50,-17", True), ("B,35,50,-18", False), ("P,35.5,50,-85", False), ("B,0.00012345,0,0.00011728", True)],
)
def test_rounding_beside_a_larger_loss_and_to_eight_decimals(row, passed):
    assert pb.review(frame(f"Hand,Winner,Banker bet,Tie bet,Win/Loss\n1,{row}")).passed is passed


@pytest.fixture(scope="module")
def three_on_the_banker():
    return log_of(pb.deal(2, RULES, seed=5), Ana=("banker", 100), Bo=("banker", 200), Cy=("banker", 60))


def at_even_money(log, where=True):
    return log.assign(net=log["net"].mask((log["winner"] == "B") & where, log["stake"]))


def test_a_table_that_pays_everyone_other_odds_is_refused(three_on_the_banker):
    log = at_even_money(three_on_the_banker)
    for call in pb.review_all, lambda log, rules: pb.review(log, rules, bettor="Bo"):
        with pytest.raises(ValueError, match='1 to 1, where the rules pay 0.95.*later.*bets={"banker": "banker"}'):
            call(log, RULES)
    assert pb.review_all(log, dataclasses.replace(RULES, commission=0)).passed
    assert pb.review_all(log, RULES, bets={"banker": "banker"}).failed == ["Bo", "Ana", "Cy"]

    mixed = at_even_money(three_on_the_banker, log["shoe"] == 1)
    with pytest.raises(ValueError, match="at table 'S'"):
        pb.review_all(mixed.assign(table=np.where(log["shoe"] == 1, "S", "N")), RULES)


def test_a_favour_to_one_bettor_is_not_taken_for_the_houses_way(three_on_the_banker):
    log = three_on_the_banker
    is_bo = log["patron"] == "Bo"
    assert pb.review_all(at_even_money(log, is_bo), RULES).failed == ["Bo"]

    not_collected = is_bo & (log["net"] < 0)
    found = pb.review(log.assign(net=log["net"].mask(not_collected, 0)), RULES, bettor="Bo")
    assert len(found.mispayments.due) == not_collected.sum()


def test_amounts_that_are_all_blank_are_not_said_to_be_right(three_on_the_banker):
    log = three_on_the_banker
    found = pb.review_all(log.assign(net=log["net"].mask(log["patron"] == "Bo")), RULES)
    assert ["No mispayment was found" in str(found[name]) for name in ("Ana", "Bo")] == [True, False]
    assert "Bo, as some amounts paid are blank" in str(found)


def test_a_bettor_is_found_by_the_number_that_a_frame_has(three_on_the_banker):
    log = three_on_the_banker
    log = log.assign(patron=log["patron"].map({"Ana": 17.0, "Bo": 18.0, "Cy": 19.0}))
    assert pb.review(log, RULES, bettor=log["patron"].iloc[0]).won == pb.review_all(log, RULES)[17].won
