"""A strategy's function for one run, which is compiled in whichever process needs it."""

import warnings
from functools import cached_property
from importlib.util import find_spec
from types import FunctionType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from .layout import Layout
from .snapshot import copied, digest

_LONG = 10**5  # coups, which take about a second uncompiled
_compiled: dict[object, Any] = {}  # Numba never frees machine code, so nothing would be gained by dropping any


class Function:
    def __init__(self, function: FunctionType, layout: Layout, wanted: bool = True) -> None:
        """`wanted` is whether it should be compiled."""
        self._function, self._layout, self._wanted = copied(function, lambda copy: copy, {}), layout, wanted
        self.digest, self._opaque = digest(function, layout)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (cloudpickle.dumps((self._function, self._layout)),)

    def compile(self, coups: int) -> bool:
        """Whether it is compiled, for a run of about so many coups."""
        if self._wanted and not find_spec("numba"):
            if coups >= _LONG:
                advice = "Install it with: pip install 'puntobanco[jit]'"
                warnings.warn(f"strategies run hundreds of times faster with Numba. {advice}", stacklevel=1)
            return False
        return self._wanted and bool(self.address)

    @cached_property
    def _machine_code(self) -> Any:
        from .compiling import compile_function

        if (key := (self.digest, *map(id, self._opaque))) not in _compiled:  # which keeps them, so no id is reused
            _compiled[key] = compile_function(self._function, self._layout), self._opaque
        return _compiled[key][0]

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


def _unpickled(arguments: bytes) -> Function:
    return Function(*cloudpickle.loads(arguments))
