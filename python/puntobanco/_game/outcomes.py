"""The cells of a tally, and what each one says of a coup."""

from enum import IntEnum

import numpy as np

from puntobanco._support.arrays import Array, frozen
from puntobanco._support.public import public

SHAPE = (10, 10, 2, 2, 2, 2)
CELLS = 1600


@public
class Winner(IntEnum):
    """The result of a coup, as the column `winner` has it.

    >>> import puntobanco as pb
    >>> pb.coup("K 8 Q 7").winner == pb.Winner.PLAYER
    True
    """

    PLAYER = 0
    BANKER = 1
    TIE = 2


WINNER_NAMES = ("player", "banker", "tie")
WINNER_LETTERS = "PBT"


def _by_cell() -> dict[str, Array]:
    player, banker, *flags = np.indices(SHAPE, np.int32).reshape(len(SHAPE), CELLS)
    player_drew, banker_drew, player_pair, banker_pair = (flag == 1 for flag in flags)
    columns = {
        "player_total": player,
        "banker_total": banker,
        "player_drew": player_drew,
        "banker_drew": banker_drew,
        "player_pair": player_pair,
        "banker_pair": banker_pair,
        "natural": ~player_drew & ~banker_drew & (np.maximum(player, banker) >= 8),
        "winner": (player <= banker).astype(np.int32) + (player == banker),
    }
    return {name: frozen(column) for name, column in columns.items()}


# Each outcome column, by cell.
BY_CELL = _by_cell()
