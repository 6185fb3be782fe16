"""The GPU backend, which only tallies, once it has been checked against the CPU."""

import functools
import os
import threading
from collections.abc import Sequence

import numpy as np

from .. import _core
from .._engines.arguments import PayTable, Shoes, Workers
from .._game.outcomes import CELLS
from .._game.rules import Rules, describe
from .._support.arrays import Ints
from .device import Gpu

_LAUNCH = 2**22  # shoes: few enough for progress and Ctrl-C

# Between them: rejected words, every ending, both burns and deals, a random cut, and shoe numbers past 32 bits.
_CHECKS = (
    (Rules(), 0),
    (Rules(decks=12, cut_card=(14, 200), last_coup="one_more", deal="alternate"), 2**32 - 1000),
    (Rules(decks=1, burn=3, last_coup="stop"), 2**64 - 2048),
    (Rules(decks=6, cut_card=12, last_coup="always_one_more", max_coups=60), 0),
)

_in_use = threading.Lock()
_owner: int | None = None


@functools.cache
def _checked_gpu() -> Gpu:
    gpu = Gpu()
    for rules, first in _CHECKS:
        on_cpu, _ = _core.tally(Shoes(rules, 1, first, 2048), [], Workers(_core.engines()[0], 1))
        if not np.array_equal(gpu.launch(_core.rule_fields(rules), 1, first, 2048), on_cpu):
            raise RuntimeError(
                f"engine='cuda' and the CPU differ on the same shoes (rules: {describe(rules)}), so this GPU's "
                "results cannot be trusted. Use engine='auto', and please report the device and driver."
            )
    return gpu


def tally(shoes: Shoes, tables: Sequence[PayTable], workers: Workers) -> tuple[Ints, list[Ints]]:
    global _owner
    if (_owner := _owner or os.getpid()) != os.getpid():
        raise RuntimeError(
            "engine='cuda' cannot be used after a fork of a process that used it. Start workers with spawn."
        )
    total = np.zeros(CELLS, np.int64)
    for part in shoes.parts(_LAUNCH, workers):
        with _in_use:
            total += _checked_gpu().launch(_core.rule_fields(part.rules), part.seed, part.first, part.size)
    return total, []
