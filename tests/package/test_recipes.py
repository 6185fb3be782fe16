"""Checks what docs/recipes.md says in prose. Its printed figures are checked with every page's, in test_docs.py.

The expected figures were computed without this package, by listing the six cards of a coup.
"""

import doctest

import pytest

import puntobanco as pb
from helpers import ROOT


def run_recipe(words):
    """Runs the page's opening and the recipe that has these words in its heading. Returns the names defined."""
    opening, *recipes = (ROOT / "docs" / "recipes.md").read_text("utf-8").split("\n## ")
    (recipe,) = [text for text in recipes if words in text.splitlines()[0]]
    names = {}
    for example in doctest.DocTestParser().get_examples(opening + recipe):
        exec(example.source, names)
    return names


def test_the_theoretical_win_is_a_share_of_the_rolling_turnover():
    names = run_recipe("rolling commission")
    turnover = pb.winnings(names["lost"], coups=6000).mean
    theoretical = -pb.winnings("banker", coups=6000).mean
    assert theoretical / turnover == pytest.approx(0.02370675, abs=1e-8)


def test_a_coupon_that_a_push_uses_up_costs_less():
    coupon = run_recipe("match-play")["match_play"](pb.bets.player())
    assert -pb.exact().house_edge(coupon) == pytest.approx(0.43389580, abs=1e-8)


def test_the_progressive_changes_sides_at_its_break_even_meter():
    names = run_recipe("progressive")
    fixed, shares = (pb.exact().house_edge(names[part]) for part in ("fixed", "shares"))
    assert 5 * fixed + 10_657 * shares > 0 > 5 * fixed + 10_658 * shares
