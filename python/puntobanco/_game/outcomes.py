"""The cells of a tally, and what each one says of a coup.

A coup's outcome is the player's total and the banker's, whether each drew, and whether each has a pair. A tally counts
coups in an array with those six axes, and a cell is an index into that array when it is flattened.
"""

from enum import IntEnum

import numpy as np

from puntobanco import _core
from puntobanco._support.arrays import Array, frozen
from puntobanco._support.public import public

SHAPE = (10, 10, 2, 2, 2, 2)
CELLS = 1600


@public
class Winner(IntEnum):
    """The result of a coup: player, banker or tie. The `winner` column holds these numbers.

    >>> import puntobanco as pb
    >>> pb.coup("K 8 Q 7").winner == pb.Winner.PLAYER
    True
    """

    PLAYER = 0
    BANKER = 1
    TIE = 2


WINNER_NAMES = ("player", "banker", "tie")
WINNER_LETTERS = "PBT"


def _columns_by_cell() -> dict[str, Array]:
    player_total, banker_total, *flags = np.indices(SHAPE, np.int32).reshape(len(SHAPE), CELLS)
    player_drew, banker_drew, player_pair, banker_pair = (flag == 1 for flag in flags)
    is_natural = np.array([_core.is_natural(total) for total in range(10)])
    either_total_is_a_natural = is_natural[player_total] | is_natural[banker_total]
    winner = np.full(CELLS, Winner.TIE, np.int32)
    winner[player_total > banker_total] = Winner.PLAYER
    winner[banker_total > player_total] = Winner.BANKER
    columns = {
        "player_total": player_total,
        "banker_total": banker_total,
        "player_drew": player_drew,
        "banker_drew": banker_drew,
        "player_pair": player_pair,
        "banker_pair": banker_pair,
        "natural": either_total_is_a_natural & ~player_drew & ~banker_drew,
        "winner": winner,
    }
    return {name: frozen(column) for name, column in columns.items()}


# For each column of `Coups` that the outcome decides, its entry in every cell.
BY_CELL = _columns_by_cell()
