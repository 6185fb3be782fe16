"""The catalogue's less common bets, and the names by which casinos know its bets."""

import json
import re

import numpy as np
import pytest

import puntobanco as pb
from helpers import ROOT

# In per cent, for eight decks, to as many digits as are known.
EDGES = {
    "heavenly9": "9.3105",
    "blazing7s": "7.7797",
    "cover_all": "2.9664",
    "kill": "13.7559",
    "eight_over_six": "21.7887",
    "natural_nine_over_seven": "8.1032",
    "nine_over_one": "13.8686",
    "nine_over_seven": "11.89",
    "three_giving_eight": "8.6823",
    "five_cards": "8.9667",
    "six_cards": "4.6938",
}


@pytest.fixture(scope="module")
def coups():
    return pb.deal(1000, seed=1)


@pytest.mark.parametrize("name, edge", EDGES.items())
def test_known_edges(name, edge):
    decimals = len(edge.partition(".")[2])
    assert f"{100 * float(pb.exact().house_edge(name)):.{decimals}f}" == edge


def test_they_follow_the_released_bets():
    assert pb.bets.names()[30:] == ["ox6", *EDGES]


def test_three_giving_eight_is_paid_on_the_card_that_it_names(coups):
    hits = (coups.banker_opening == 3) & coups.player_drew & (coups.player_values[:, 2] == 8)
    assert hits.any()
    assert np.array_equal(pb.bets.three_giving_eight().pays(coups), np.where(hits, 200, -1))


def test_cover_all_wins_when_a_bet_that_it_covers_does(coups):
    covered = [pb.bets.heavenly9(), pb.bets.blazing7s(), pb.bets.dragon7(), pb.bets.panda8()]
    hits = np.any([bet.pays(coups) > 0 for bet in covered], axis=0)
    assert np.array_equal(pb.bets.cover_all().pays(coups), np.where(hits, 6, -1))


@pytest.mark.parametrize(
    "other, name",
    [
        ("small6", "small_tiger"),
        ("Small 6", "small_tiger"),
        ("big_6", "big_tiger"),
        ("player_dragon_bonus", "player_bonus"),
        ("Dragon Bonus Banker", "banker_bonus"),
        ("Blazing 7s", "blazing7s"),
    ],
)
def test_a_casinos_name_is_taken_wherever_a_name_is(other, name, command, tmp_path):
    assert pb.exact().house_edge(other) == pb.exact().house_edge(name)
    assert json.loads(command("odds", other, "--json").stdout)["bet"] == name
    assert pb.backtest(pb.systems.Flat(on=other), 20, bankroll=9, coups=9, seed=1).profit.value == (
        pb.backtest(pb.systems.Flat(on=name), 20, bankroll=9, coups=9, seed=1).profit.value
    )

    table = pb.Table(bets=[name], seed=1)
    table.sit("Ana", 2, 100)
    table.bet("Ana", other, 10)
    assert table.stakes("Ana") == {name: 10}

    path = tmp_path / "wagers.csv"
    path.write_text(f"Shoe,Hand,Winner,Player cards,Banker cards,Bet,Amount\n1,1,Banker,K 6,Q 2 5,{other},10\n")
    assert list(pb.review(pb.read(path)).to_pandas().bet) == [name]


def test_the_other_names_are_functions_too():
    assert pb.bets.big6(55) == pb.bets.big_tiger(55)
    assert pb.bets.banker_dragon_bonus() == pb.bets.banker_bonus()


@pytest.mark.parametrize("name, remedy", [("Dragon Bonus", "'player_dragon_bonus' or"), ("super6", "variant 'super6'")])
def test_a_name_that_is_not_one_bet_is_explained(name, remedy):
    with pytest.raises(ValueError, match=remedy):
        pb.exact().house_edge(name)


def test_super_6_is_a_variant(command):
    assert pb.Rules(variant="super6") == pb.Rules(variant="Super 6") == pb.Rules(variant="half_on_six")
    assert "1.4581%" in command("odds", "banker", "--variant", "super6").stdout


def test_the_manual_gives_every_bets_figures():
    page = (ROOT / "docs" / "bets.md").read_text("utf-8")
    rows = re.findall(r"^\| [^|]+ \| `(\w+)` \|[^|]+\|[^|]+\| (.*) \|$", page, re.MULTILINE)
    assert sorted(name for name, _ in rows) == sorted(pb.bets.names())
    odds = pb.exact()
    for name, figures in rows:
        shares = [odds.probability(name), odds.house_edge(name), odds.return_to_player(name)]
        assert figures.split(" | ") == [*(f"{float(share):.4%}" for share in shares), f"{odds.std(name):.4f}"], name
