"""Coups as users see them."""

import pickle
import re

import pytest

import puntobanco as pb


def rows_shown(coups):
    rows = re.findall(r"<tr>(.*?)</tr>", coups._repr_html_(), re.DOTALL)
    return [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in rows]


def test_a_notebook_shows_the_first_coups():
    coups = pb.deal(2, seed=1)
    header, *rows = rows_shown(coups)
    assert header == ["shoe", "coup", "player", "total", "banker", "total", "winner"]
    assert rows[0] == ["0", "0", "6s 10d", "6", "9c 9d", "8", "banker"]
    assert [int(row[5]) for row in rows] == coups.banker_total[:10].tolist()
    assert "163 coups. Rules: spain." in coups._repr_html_()
    assert "and 153 more coups" in coups._repr_html_()
    assert str(coups) == "<Coups: 163 under the rules spain>"


@pytest.mark.parametrize("size", [0, 1, 10])
def test_a_notebook_shows_a_few_coups_whole(size):
    coups = pb.deal(2, seed=1)[100 : 100 + size]
    assert [row[:2] for row in rows_shown(coups)[1:]] == [["1", str(number)] for number in coups.coup]
    assert "more coup" not in coups._repr_html_()


def test_a_notebook_shows_cards_that_are_known_in_part(tmp_path):
    path = tmp_path / "shoe.csv"
    path.write_text("player_cards,banker_cards,winner\n9 0,2 3,P\n")
    assert rows_shown(pb.read(path).coups)[1][2:] == ["9 0", "9", "2 3", "5", "player"]


def test_a_selection_keeps_its_place_in_the_shoe():
    coups = pb.deal(5, seed=2)
    chosen = coups.natural & (coups.shoe % 2 == 1)
    for selection in (coups[chosen], pickle.loads(pickle.dumps(coups[chosen]))):
        assert selection.position.tolist() == coups.position[chosen].tolist()
        assert selection.unseen.tolist() == coups.unseen[chosen].tolist()
