"""Models of hand shuffles and shuffling machines, for `Rules(shuffle=...)`.

A `Procedure` is a casino's shuffle: a list of steps such as `Riffle`, `Strip` and `Cut`. `puntobanco.track` measures
what a procedure loses to shuffle tracking.

>>> import puntobanco as pb
>>> from puntobanco import shuffles as sh
>>> house = sh.Procedure([sh.Zones(grab=52, steps=[sh.Riffle(2), sh.Strip(), sh.Riffle()]), sh.Cut()])
>>> pb.simulate(1000, pb.Rules(shuffle=house), seed=1).shoes
1000
"""

from puntobanco._game.procedure import Procedure
from puntobanco._game.steps import Cut, Riffle, Shelf, Slug, Stepladder, Strip, Wash, Zones

__all__ = ["Cut", "Procedure", "Riffle", "Shelf", "Slug", "Stepladder", "Strip", "Wash", "Zones"]
