"""Recorded shoes, in the form that the loops play."""

import contextlib

import numpy as np

from puntobanco._game.columns import UnknownError
from puntobanco._game.coups import Coups, cells_of, with_rules
from puntobanco._game.outcomes import BY_CELL, Winner
from puntobanco._game.rules import Rules
from puntobanco._odds.listing import possible_cells
from puntobanco._records.history import Records, recorded_winners, shoe_bounds
from puntobanco._run.engines import Recorded
from puntobanco._support.arrays import Array


def recorded_shoes(records: Records, rules: Rules, carry: bool = False) -> Recorded:
    """Each shoe is a trial. With `carry` they are all one, which only the Python loop can play."""
    recorded = _a_trial_a_shoe(records, rules)
    if carry:
        return recorded._replace(bounds=recorded.bounds[[0, -1]], carried=recorded.bounds)
    return recorded


def _a_trial_a_shoe(records: Records, rules: Rules) -> Recorded:
    coups = None if records.coups is None else with_rules(records.coups, rules)
    winners = recorded_winners(records)
    if coups is not None and _have_sound_outcomes(coups, winners):
        return Recorded(cells_of(coups), shoe_bounds(records), coups)
    cells = possible_cells()
    example_by_winner = np.array([cells[BY_CELL["winner"][cells] == winner][0] for winner in Winner], np.uint16)
    return Recorded(example_by_winner[winners], shoe_bounds(records), coups, only_winners=True)


def _have_sound_outcomes(coups: Coups, winners: Array) -> bool:
    """Whether the cards were dealt by the tableau, give the recorded winners, and show every pair."""
    if np.array_equal(coups.winner, winners) and np.isin(cells_of(coups), possible_cells()).all():
        with contextlib.suppress(UnknownError):
            _ = coups.player_pair, coups.banker_pair
            return True
    return False
