"""A strategy's function for one run, which is compiled in whichever process needs it."""

import warnings
from functools import cached_property
from importlib.util import find_spec
from types import FunctionType
from typing import Any

from puntobanco._betting.jit.snapshot import copied
from puntobanco._support.extras import install_advice
from puntobanco._support.identity.identify import denial, identify
from puntobanco._support.identity.parcel import ByValue

from .layout import Layout

_LONG = 10**5  # coups, which take about a second uncompiled

# By identity. Numba never frees machine code, so nothing would be gained by dropping any.
_compiled: dict[str, Any] = {}


class Function:
    """It shares machine code only with a function that is known to be the same, or within its own run.

    Attributes:
        identity: Of the function and the layout, as they were when the run began.
    """

    def __init__(self, function: FunctionType, layout: Layout, wanted: bool = True) -> None:
        """`wanted` is whether it should be compiled."""
        self._function, self._layout, self._wanted = copied(function, lambda copy: copy, {}), layout, wanted
        self.identity = identify((function, tuple(layout)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (ByValue(self._function), self._layout, self.identity)

    def compile(self, coups: int) -> bool:
        """Whether it is compiled, for a run of about so many coups."""
        if self._wanted and not find_spec("numba"):
            if coups >= _LONG:
                advice = install_advice("jit")
                warnings.warn(f"strategies run hundreds of times faster with Numba. {advice}", stacklevel=1)
            return False
        return self._wanted and bool(self.address)

    @cached_property
    def _machine_code(self) -> Any:
        from puntobanco._betting.jit.compiling import compile_function

        if self.identity not in _compiled:
            _compiled[self.identity] = compile_function(self._function, self._layout)
        return _compiled[self.identity]

    @property
    def address(self) -> int:
        return int(self._machine_code.cfunc.address)

    @property
    def reads(self) -> set[str]:
        """The attributes of `table`."""
        return set(self._machine_code.reads)

    @property
    def advantages(self) -> set[int]:
        """The numbers of the stakes whose advantage it reads."""
        return {self._layout.bets.index(name) for name in self._machine_code.advantages}


def _unpickled(function: FunctionType, layout: Layout, identity: str) -> Function:
    arrived = Function(function, layout)
    if denial(identity):  # each task would get a token of its own, and so compile it again
        arrived.identity = identity
    return arrived
