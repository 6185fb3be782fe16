"""Real shuffles, for `Rules(shuffle=...)`: a casino's procedure, and the steps that it is made of.

>>> import puntobanco as pb
>>> from puntobanco import shuffles as sh
>>> house = sh.Procedure([sh.Zones(grab=52, steps=[sh.Riffle(2), sh.Strip(), sh.Riffle()]), sh.Cut()])
>>> pb.simulate(1000, pb.Rules(shuffle=house), seed=1).shoes
1000
"""

from puntobanco._game.procedure import Cut, Procedure, Riffle, Shelf, Slug, Stepladder, Strip, Wash, Zones
from puntobanco._support.public import public as _public

__all__ = ["Cut", "Procedure", "Riffle", "Shelf", "Slug", "Stepladder", "Strip", "Wash", "Zones"]

for _name in __all__:
    _public(globals()[_name], __name__)
