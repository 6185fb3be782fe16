"""`Coups.history`: the winners that came before each coup in its shoe."""

import numpy as np

from puntobanco._support.arguments import whole_number
from puntobanco._support.arrays import Array
from puntobanco._support.machine import check_fits

from .columns import UnknownError
from .outcomes import BY_CELL
from .places import Places, numbers_within_shoes
from .tableau import cells_of_hands

NO_COUP = -1
_MAX_DEPTH = 1000


def earlier_winners(places: Places | None, own_winners: Array, depth: object) -> Array:
    """Returns a row for each coup that is meant, with the last `depth` winners of its shoe, latest first.

    They are read from the whole shoes, so a selection of coups gets the same rows as it had among all of them.
    `own_winners` has those of the coups that are meant, which saves work if they are the whole shoes.
    """
    columns = whole_number("depth", depth, 1, _MAX_DEPTH)
    if places is None:
        raise UnknownError("history depends on the shoe's earlier coups, which were not kept")
    places = places.trimmed()
    if places.rows is None:
        rows = np.arange(len(own_winners))
        winners = own_winners
    else:
        rows = places.rows
        winners = BY_CELL["winner"].take(cells_of_hands(places.player, places.banker))
    size = len(rows) * columns * winners.itemsize
    check_fits(size, f"depth={columns} for {len(rows):,} coups", "Take fewer coups at a time.", argument="depth")

    coups_before = numbers_within_shoes(places.lengths)[rows]
    history = np.full((len(rows), columns), NO_COUP, winners.dtype)
    for back in range(1, min(columns, int(coups_before.max(initial=0))) + 1):
        winner_then = winners.take(rows - back, mode="clip")
        history[:, back - 1] = np.where(coups_before >= back, winner_then, NO_COUP)
    return history
