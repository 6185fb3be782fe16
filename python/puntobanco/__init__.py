"""A fast, exact baccarat engine: Punto y Banca as Spanish casinos deal it.

>>> import puntobanco as pb
>>> pb.simulate(shoes=1000, seed=1).coups
81849

Everything public is named here, or in `bets`, `shuffles`, `systems` and `reference`. The rest is private.
"""

import lazy_loader as _lazy_loader

# The names are listed in __init__.pyi. Each is imported when it is first used, so a program pays only for its parts.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
__all__.remove("__version__")
