"""The programs that the engines are timed against. Each returns the player's wins, the banker's, and ties."""

import ctypes
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np

from puntobanco import reference


def textbook(folder: Path) -> Callable[[int], list[int]]:
    """Compiles textbook.cpp with everything that this CPU offers."""
    source, library = Path(__file__).with_name("textbook.cpp"), folder / "textbook.so"
    subprocess.run(["c++", "-O3", "-std=c++20", "-march=native", "-shared", "-fPIC", source, "-o", library], check=True)
    play = ctypes.CDLL(str(library)).play

    def wins(shoes: int) -> list[int]:
        counts = (ctypes.c_long * 4)()
        play(ctypes.c_long(shoes), counts)
        return counts[:3]

    return wins


_BANKER_DRAWS = np.array(
    [[reference.banker_draws(total, third) for third in (*range(10), None)] for total in range(10)]
)


def with_numpy(shoes: int) -> list[int]:
    """All shoes at once, a coup at a time: eight decks, 14 cards behind the cut card."""
    pack = np.tile(np.minimum(np.arange(1, 14), 10).astype(np.int8), 32)
    indices = np.random.default_rng(1).permuted(np.broadcast_to(pack, (shoes, 416)), axis=1)
    values = (indices % 10).ravel()
    tops, dealt = np.arange(shoes) * 416, 1 + indices[:, 0].astype(np.intp)
    wins = np.zeros(3, np.int64)
    while len(tops):
        at = tops + dealt
        player, banker = (values[at] + values[at + 2]) % 10, (values[at + 1] + values[at + 3]) % 10
        no_natural = np.maximum(player, banker) < 8
        player_drew, fifth = no_natural & (player < 6), values[at + 4]
        banker_drew = no_natural & _BANKER_DRAWS[banker, np.where(player_drew, fifth, 10)]
        player, banker = (player + fifth * player_drew) % 10, (banker + values[at + 4 + player_drew] * banker_drew) % 10
        wins += np.bincount((player <= banker) * 1 + (player == banker), minlength=3)
        dealt = dealt + 4 + player_drew + banker_drew
        tops, dealt = tops[dealt <= 402], dealt[dealt <= 402]
    return wins.tolist()
