"""What Python asks of the core about the tableau, against the reference's own statement of it."""

import itertools

import numpy as np

import puntobanco as pb
from puntobanco import reference
from puntobanco._game import tableau
from puntobanco._game.cards import NO_CARD, SOME_TEN
from puntobanco._game.coups import cells_of


def card_worth(value):
    return NO_CARD if value is None else 4 * ((value - 1) % 13)


def test_due_draws_are_the_references_even_after_a_slip_of_the_player():
    cases = list(itertools.product(range(10), range(10), [*range(10), None]))
    player = np.array([[card_worth(0), card_worth(total), card_worth(third)] for total, _, third in cases], np.uint8)
    banker = np.array([[card_worth(total), SOME_TEN, NO_CARD] for _, total, _ in cases], np.uint8)
    due = tableau.due_draws(player, banker)
    for row, (player_total, banker_total, third) in enumerate(cases):
        natural = max(player_total, banker_total) >= 8
        assert (due.opening["player"][row], due.opening["banker"][row]) == (player_total, banker_total)
        assert due.natural[row] == natural
        assert due.player_third[row] == (tableau.PLAYER_STOOD if third is None else third)
        assert due.should_draw["player"][row] == (not natural and reference.player_draws(player_total))
        assert due.should_draw["banker"][row] == (not natural and reference.banker_draws(banker_total, third))


def test_totals_cells_and_winners_are_those_of_dealt_coups():
    coups = pb.deal(50, seed=1)
    assert np.array_equal(tableau.hand_totals(coups.banker_cards), coups.banker_total)
    assert np.array_equal(tableau.cells_of_hands(coups.player_cards, coups.banker_cards), cells_of(coups))
    assert np.array_equal(tableau.winner_of(coups.player_total, coups.banker_total), coups.winner)
    assert [total for total in range(10) if tableau.is_natural(total)] == [8, 9]
    assert [tableau.winner_of(5, total) for total in (4, 5, 6)] == [pb.Winner.PLAYER, pb.Winner.TIE, pb.Winner.BANKER]
