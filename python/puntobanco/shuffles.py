"""Real shuffles, for `Rules(shuffle=...)`: a casino's procedure, and the steps that it is made of.

>>> import puntobanco as pb
>>> from puntobanco import shuffles as sh
>>> house = sh.Procedure([sh.Zones(grab=52, steps=[sh.Riffle(2), sh.Strip(), sh.Riffle()]), sh.Cut()])
>>> pb.simulate(1000, pb.Rules(shuffle=house), seed=1).shoes
1000
"""

from puntobanco._game.procedure import Procedure
from puntobanco._game.steps import Cut, Riffle, Shelf, Slug, Stepladder, Strip, Wash, Zones

__all__ = ["Cut", "Procedure", "Riffle", "Shelf", "Slug", "Stepladder", "Strip", "Wash", "Zones"]
