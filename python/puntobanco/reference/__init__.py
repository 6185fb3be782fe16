"""The reference implementation: baccarat in plain Python, with no native code. Every engine is tested against it.

Read it to see exactly how the third-card rule, the burn and the cut card work, or to check a result independently.

A card's code is 4 * rank + suit, where rank 0 is the ace. The argument `rules` must be a `Rules`, not a preset's name.
To keep the code simple, these functions do not check their arguments. `STREAM_VERSION` is the version of the algorithm
that turns a seed into cards.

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
