"""A strategy's function for one run, which is compiled in whichever process needs it."""

import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from puntobanco._support.arrays import Ints
from puntobanco._support.errors import RunError
from puntobanco._support.extras import install_advice
from puntobanco._support.identity.identify import combined, denial, identify
from puntobanco._support.identity.parcel import ByValue

from .jit import faults, words
from .jit.machine_code import MachineCode, NotCompiled
from .jit.snapshot import names_in, snapshot
from .layout import Layout
from .parameters import Parameter
from .text_guard import with_text_guarded
from .uncompiled import Uncompiled

# A run of so many coups takes about a second uncompiled. A shorter one is not worth a warning.
_LONG_RUN = 10**5

# By the code's identity and the parameters' types. Numba never frees machine code, so none is dropped from here.
_compiled: dict[tuple[str, tuple[type, ...]], MachineCode | NotCompiled] = {}


class Function:
    """A strategy's function with its parameters, and with its globals as they are when a run first asks about it.

    It shares machine code only with a function that is known to be the same, or within its own run.
    """

    def __init__(
        self,
        function: FunctionType,
        layout: Layout,
        parameters: Mapping[str, Parameter] | None = None,
        compiled: bool = True,
    ) -> None:
        """`compiled` is whether the user wants it compiled."""
        self._function = function
        self._layout = layout
        self._values = dict(parameters or {})
        self._wants_compiling = compiled
        self._is_compiled = False

    def __reduce__(self) -> tuple[Any, ...]:
        # Code that is not compiled may assign to globals, which its functions share and their copies would not.
        function = self._snapshot if self._is_compiled else self._function
        return _arrived, (ByValue(function), self._layout, self._values, self._wants_compiling, self._code_identity)

    @cached_property
    def _snapshot(self) -> Any:
        """A copy of the function without its parameters' defaults, which are no part of its code."""
        copy = snapshot(self._function)
        defaults = copy.__kwdefaults__ or {}
        copy.__kwdefaults__ = {name: value for name, value in defaults.items() if name not in self._values} or None
        return copy

    @cached_property
    def _code_identity(self) -> str:
        return identify((self._snapshot, tuple(self._layout)))

    @cached_property
    def identity(self) -> str:
        """Of the function, all that it reads, the layout and the parameters' values."""
        return combined(ascii(self._values), [self._code_identity]) if self._values else self._code_identity

    @property
    def names(self) -> set[str]:
        """The globals and attributes that it and the user's helpers mention."""
        return names_in(self._function)

    def uncompiled(self) -> Uncompiled:
        """The function as the Python loop calls it."""
        return Uncompiled(with_text_guarded(self._function), self._layout, self._values)

    def compile(self, coups: int) -> bool:
        """Whether it is compiled, for a run of about so many coups. If not, Python must play it.

        Raises:
            TypeError: If the function has a mistake, or Numba cannot compile it.
        """
        if not self._wants_compiling:
            return False
        if isinstance(self._outcome, NotCompiled):
            if coups >= _LONG_RUN:
                warnings.warn(self._outcome.reason, stacklevel=1)
            return False
        self._is_compiled = True
        return True

    @cached_property
    def _outcome(self) -> MachineCode | NotCompiled:
        parameter_types = {name: type(value) for name, value in self._values.items()}
        key = self._code_identity, tuple(parameter_types.values())
        if key not in _compiled:
            with _signals_held():
                obstacle = _obstacle_to_numba()
                if obstacle:
                    return NotCompiled(f"strategies run hundreds of times faster with Numba{obstacle}")
                from .jit.compiling import compile_strategy

                _compiled[key] = compile_strategy(self._snapshot, self._layout, parameter_types)
        return _compiled[key]

    @property
    def _machine_code(self) -> MachineCode:
        if isinstance(self._outcome, NotCompiled):
            raise RunError(
                "the strategy was compiled where the run began, and a worker cannot compile it",
                remedy=f"There, {self._outcome.reason}",
            )
        return self._outcome

    @property
    def address(self) -> int:
        """That of the C function `decide`, which jit/lanes.py describes."""
        return self._machine_code.address

    @property
    def reads(self) -> set[str]:
        """The attributes of `table` that it reads."""
        return set(self._machine_code.reads)

    @property
    def advantages(self) -> set[int]:
        """The numbers of the bets whose advantage it reads."""
        return {self._layout.bets.index(name) for name in self._machine_code.advantages}

    @property
    def draws_random_numbers(self) -> bool:
        """If it does, no two plays of a trial need agree."""
        return self._machine_code.draws_random_numbers

    @cached_property
    def parameters(self) -> Ints:
        """The parameters' values, a word each, and then the tables of powers that the machine code needs."""
        bases = [self._values[base] if isinstance(base, str) else base for base in self._machine_code.bases]
        return np.concatenate([words.of_numbers(self._values.values()), words.of_powers(bases)])

    @property
    def fresh_scalars(self) -> Ints:
        """The plain numbers in its memory as a trial starts, a word each."""
        return words.of_numbers(value.item() for value in words.scalars_in(self._layout).values())

    @property
    def fresh_arrays(self) -> Ints:
        """The arrays in its memory as a trial starts, as one block of words."""
        return words.of_arrays(self._layout)

    def fault_advice(self, signal: int) -> str:
        """What the compiled code could not do when it gave this signal, though Python can, and the way out."""
        return faults.advice_on(signal)


def _arrived(
    function: FunctionType, layout: Layout, parameters: dict[str, Parameter], compiled: bool, code_identity: str
) -> Function:
    arrived = Function(function, layout, parameters, compiled)
    # A denied identity is a fresh token each time. Without the sender's, every task would compile the function again.
    if denial(code_identity):
        arrived._code_identity = code_identity
    return arrived


def _obstacle_to_numba() -> str | None:
    """Why Numba cannot be used, as words to follow its name. None if it can."""
    try:
        import numba
    except Exception as error:  # a Numba that does not fit this NumPy or LLVM fails in many ways
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == "numba"
        failure = "" if is_absent else f", which did not import ({error})"
        return f"{failure}. {install_advice('jit')}"
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return ", which NUMBA_DISABLE_JIT has turned off"
    return None


@contextmanager
def _signals_held() -> Iterator[None]:
    """Puts off Python's handlers for Ctrl-C and SIGTERM until the block ends.

    An exception from a handler can land in one of LLVM's callbacks, where it is lost or leaves the compiler broken.
    Handlers run only on the main thread, so there is nothing to hold on another.
    """
    handlers = {}
    received: list[int] = []
    try:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGTERM:
                if callable(signal.getsignal(number)):
                    handlers[number] = signal.signal(number, lambda arrived, _: received.append(arrived))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for arrived in dict.fromkeys(received):
            signal.raise_signal(arrived)
