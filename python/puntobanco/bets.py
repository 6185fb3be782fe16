"""The catalogue of main bets and side bets. Each function returns a `Bet`.

A bet has its usual paytable, unless you give other odds in `pays`. Odds are to 1, and a bet that does not win or push
loses its stake. `Multipliers` makes the bets of a game with random multipliers and a fee.

>>> import puntobanco as pb
>>> pb.bets.lucky6(pays=(12, 23))
<Bet 'lucky6 (12, 23)', sees='outcome'>
"""

from puntobanco._odds import catalogue as _catalogue
from puntobanco._odds.multipliers.game import Multipliers as Multipliers
from puntobanco._support import errors as _errors

# Each of the catalogue's makers is a function of this module. Some have other names too, such as small6.
globals().update(_catalogue.MAKERS)
globals().update({other: _catalogue.MAKERS[name] for other, name in _catalogue.OTHER_NAMES.items()})


def __getattr__(name: str) -> _catalogue.Maker:
    raise _errors.NoSuchAttributeError(f"the catalogue has no bet {name!r}: bets.names() lists them")


def names() -> list[str]:
    """Lists the names of all the bets in the catalogue. Any function that takes a bet also accepts its name.

    >>> import puntobanco as pb
    >>> pb.bets.names()[:5]
    ['player', 'banker', 'tie', 'player_pair', 'banker_pair']
    """
    return list(_catalogue.MAKERS)
