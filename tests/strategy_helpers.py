"""What the tests of strategies share."""

import math
import textwrap

import numpy as np
import pytest

import puntobanco as pb
from puntobanco.systems import strategy

PLAYER, BANKER, TIE = pb.Winner
both_ways = pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "uncompiled"])


def chase(table, stake, memory):
    if table.won:
        memory.losses = memory.losses + 1 if table.won < 0 else 0
    if table.last == pb.Winner.BANKER and table.streak >= 3:
        stake.player = 2**memory.losses


CHASE = strategy(bets=["player", "banker"], memory={"losses": 0})(chase)


def function_of(system):
    """What a run of this strategy compiles."""
    return system._design().function


def is_compiled(system):
    return function_of(system).compile(coups=0)


MEMORY = {"n": 0, "x": 1.0, "flag": False, "h": [1, 2, 3, 4, 5], "f": np.linspace(0.1, 2.3, 11), "g": np.zeros((3, 2))}


def strategy_from(body, outside="", compiled=True):
    """A strategy from its source. A body that sets no stake is an expression, whose size and sign are staked."""
    if "stake." not in body:
        body = f"value = {body}\nstake.player = abs(value) % 1000\nstake.banker = value < 0"
    source = f"{outside}\ndef it(table, stake, memory, *, run=3, factor=1.5):\n{textwrap.indent(body, '    ')}"
    names = {"__name__": "mine", "math": math, "np": np, "pb": pb, "PLAYER": PLAYER, "BANKER": BANKER, "TIE": TIE}
    exec(source, names)
    memory = {name: value for name, value in MEMORY.items() if f"memory.{name}" in source}
    options = {"tags": {"count": [1, 1, 1, -1, -1, -1, -1, 2, 2, -1]}, "chip": 10**-6, "compiled": compiled}
    return strategy(["player", "banker"], memory=memory, **options)(names["it"])
