"""A strategy compiled by Numba, over a stream of coups: back the player after three banker wins running."""

import numba
import numpy as np

import puntobanco as pb


@numba.njit
def after_three(coup: np.ndarray, winner: np.ndarray) -> int:
    won = run = 0
    for i in range(len(winner)):
        if coup[i] == 0:  # a new shoe
            run = 0
        if run >= 3:
            won += int(winner[i] == pb.Winner.PLAYER) - int(winner[i] == pb.Winner.BANKER)
        run = run + 1 if winner[i] == pb.Winner.BANKER else 0
    return won


# A chunk holds whole shoes, so nothing is carried from one to the next.
print(sum(after_three(coups.coup, coups.winner) for coups in pb.stream(20_000, seed=1)))
