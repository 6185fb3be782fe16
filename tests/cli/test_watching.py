"""The command `watch` shows the edges of the game that its rules describe, or refuses."""

import pytest

import puntobanco as pb

HOUSE = """
import puntobanco as pb
from puntobanco.shuffles import Cut, Procedure, Riffle, Wash

new_cards = pb.Rules(shuffle=Procedure([Riffle(2), Cut()], start="new", change_every=1))
washed = pb.Rules(shuffle=Procedure([Wash(), Riffle(2), Cut()], start="new"))
"""


def edge_of_banker(board):
    [line] = [line for line in board.splitlines() if line.startswith("banker")]
    return line.split()[1]


def test_a_procedure_that_changes_the_odds_is_refused_and_a_wash_is_not(command, tmp_path):
    (tmp_path / "house.py").write_text(HOUSE)
    refused = command("watch", "--rules", "house.py:new_cards", status=2)
    assert refused.stdout == ""
    assert "can change the odds" in refused.stderr
    assert edge_of_banker(command("watch", "--rules", "house.py:washed", "--bet", "tie").stdout) == "1.0579%"


def test_the_table_deals_under_that_procedure(command, tmp_path):
    (tmp_path / "house.py").write_text(HOUSE)
    printed = command("table", "--rules", "house.py:new_cards", "--watch", 2, "--bet", "player_pair").stdout
    assert printed.count("No va más") == 2


@pytest.mark.parametrize("max_coups, removed", [(1, ["", "", ""]), (2, ["9 K 8 K", "", "9 K 8 K"])])
def test_the_cards_go_back_after_max_coups(command, max_coups, removed):
    done = command("watch", "--decks", 1, "--max-coups", max_coups, "--bet", "tie", stdin="9 K 8 K\n" * 3)
    odds = [pb.exact(pb.Rules(decks=1), removed=cards or None) for cards in removed]
    expected = [f"{float(each.house_edge('banker')):.4%}" for each in odds]
    assert [edge_of_banker(board) for board in done.stdout.split("\n> ")[1:-1]] == expected
    assert done.stderr == ""


@pytest.mark.parametrize("width, columns", [(80, 2), (100, 3)])
def test_the_catalogue_fits_the_terminal(command, monkeypatch, width, columns):
    monkeypatch.setenv("COLUMNS", str(width))
    board = command("watch", stdin="").stdout.partition("A new shoe.")[2]
    assert board.count("House edge") == columns
    assert max(map(len, board.splitlines())) <= width
