"""The casino catalogue. Each function returns a `Bet`, with its usual paytable or with `pays`.

Odds are to 1, and a bet that does not win or push loses its stake.

>>> import puntobanco as pb
>>> pb.bets.lucky6(pays=(12, 23))
<Bet 'lucky6 (12, 23)', sees='outcome'>
"""

from ._odds.catalogue import MAKERS as _MAKERS

player = punto = _MAKERS["player"]
banker = banca = _MAKERS["banker"]
tie = empate = _MAKERS["tie"]
player_pair = _MAKERS["player_pair"]
banker_pair = _MAKERS["banker_pair"]
either_pair = _MAKERS["either_pair"]
perfect_pair = _MAKERS["perfect_pair"]
tiger_pair = _MAKERS["tiger_pair"]
dragon7 = _MAKERS["dragon7"]
panda8 = _MAKERS["panda8"]
player_bonus = _MAKERS["player_bonus"]
banker_bonus = _MAKERS["banker_bonus"]
lucky6 = _MAKERS["lucky6"]
small_tiger = _MAKERS["small_tiger"]
big_tiger = _MAKERS["big_tiger"]
tiger_tie = _MAKERS["tiger_tie"]
lucky7 = _MAKERS["lucky7"]
small = _MAKERS["small"]
big = _MAKERS["big"]
tie_on_0 = _MAKERS["tie_on_0"]
tie_on_1 = _MAKERS["tie_on_1"]
tie_on_2 = _MAKERS["tie_on_2"]
tie_on_3 = _MAKERS["tie_on_3"]
tie_on_4 = _MAKERS["tie_on_4"]
tie_on_5 = _MAKERS["tie_on_5"]
tie_on_6 = _MAKERS["tie_on_6"]
tie_on_7 = _MAKERS["tie_on_7"]
tie_on_8 = _MAKERS["tie_on_8"]
tie_on_9 = _MAKERS["tie_on_9"]


def names() -> list[str]:
    """The name of every bet in the catalogue."""
    return list(_MAKERS)
