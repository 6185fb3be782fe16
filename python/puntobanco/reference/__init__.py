"""The game in plain Python, with nothing native: the statement of the rules that every engine is tested against.

A card is 4 * rank + suit, and rank 0 is the ace. `rules` is always a `Rules`. To stay plain, nothing here checks its
arguments. `STREAM_VERSION` numbers the way in which a seed becomes cards.

>>> from puntobanco import reference
>>> reference.shuffled(decks=8, seed=1, shoe=0)[:6]
[46, 24, 38, 11, 0, 21]
"""

from ._game import Coup, banker_draws, deal, play_coup, play_shoe, player_draws, tally
from ._odds import exact_ways
from ._stream import STREAM_VERSION, cards_behind, shuffled

__all__ = [
    "STREAM_VERSION",
    "Coup",
    "banker_draws",
    "cards_behind",
    "deal",
    "exact_ways",
    "play_coup",
    "play_shoe",
    "player_draws",
    "shuffled",
    "tally",
]
