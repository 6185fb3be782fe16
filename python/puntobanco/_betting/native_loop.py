"""Running the native loop, with the Python loop behind it: to check it, to explain it, and to finish for it."""

import pickle
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NoReturn, TypeVar

from puntobanco import _core
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.options import local_workers
from puntobanco._support.errors import Argument, Message, RunError, TooBigError
from puntobanco._support.identity.parcel import Parcel

from .lineup import Lineup
from .native_lineup import OUTGROWN, NativeLineup, Portable
from .python_loop import place_in_words
from .python_trials import PythonTrials

_T = TypeVar("_T")

_MAX_REPEATED = 10**6  # coups, in Python, to find the cause of a failure

# The start of a run that both loops play: so many coups, of up to so many trials. Machine code that has been checked
# so before gets a shorter check, since a search may run it under thousands of parameters.
_CHECKED_COUPS = 320
_CHECKED_TRIALS = 8
_MIN_COUPS_TO_PASS = 40  # A run with fewer does not count as that check.
_RECHECKED_COUPS = 20
_RECHECKED_TRIALS = 2
# The shorter check of a function that is slow in Python is cut to fit in so many seconds, but not below so many coups.
_MAX_SECONDS_RECHECKING = 0.0005
_MIN_RECHECKED_COUPS = 8
# A function may be far slower in Python. So its first coups are timed, and fewer are checked if they would take long.
_TIMED_COUPS = 2
_MAX_SECONDS_CHECKING = 1.0
_COMPARED_COLUMNS = ("gain", "staked", "drawdown", "length", "ending")

# The length of the shorter check, by the address of machine code that has passed the full one.
_coups_to_recheck: dict[int, int] = {}


class NativeFailure(Exception):
    """The arguments of `_core.Failed`, after the seed, which may be a checkpoint's."""

    @property
    def trial(self) -> int:
        return int(self.args[1])


def call_core(function: Callable[..., _T], shoes: Shoes, *arguments: object) -> _T:
    """Calls `_core.trials` or `_core.risk`, perhaps on a worker. A failure is left for `explaining_failures`."""
    try:
        return function(shoes, *arguments)
    except _core.Failed as failure:
        raise NativeFailure(shoes.seed, *failure.args) from None


def explaining_failures(
    run: Callable[[], _T], in_python: Callable[[Shoes, Workers], object], shoes: Shoes, lineup: Lineup
) -> _T:
    """Compiled code says only where it failed. The Python loop then plays that trial, and raises the cause."""
    try:
        return run()
    except NativeFailure as raised:
        failure = raised
    explain_failure(failure, in_python, shoes, lineup)


def explain_failure(
    failure: NativeFailure, in_python: Callable[[Shoes, Workers], object], shoes: Shoes, lineup: Lineup
) -> NoReturn:
    """Call it outside the `except` that caught the failure, so that users are not shown that too."""
    seed, trial, played, signal = failure.args
    chain = shoes._replace(seed=seed).part(trial, 1)
    place = place_in_words(chain, played).removesuffix(".")
    cause = f"the compiled strategy raised an exception or set an invalid stake {place}"
    if played > _MAX_REPEATED:
        raise RunError(cause, remedy=Message("Add ", Argument("engine", "reference"), " to see the cause."))
    in_python(chain, local_workers(threads=1))
    advice = [strategy.function.fault_advice(signal) for strategy in lineup.strategies[:1]]
    raise RunError(cause, remedy=" ".join(["The same trial has no error in plain Python.", *advice]))


def check_the_start(lineup: Lineup, name: str, native: Portable, shoes: Shoes) -> None:
    """Plays the start of a run in both loops, and refuses it at the first coup where they differ.

    Numba is guarded against the ways in which it is known to differ from Python. This is for the others.
    """
    strategies = lineup.strategies
    if not strategies or any(strategy.function.draws_random_numbers for strategy in strategies):
        return
    both = _BothLoops(lineup, name, native.here())
    addresses = {strategy.function.address for strategy in strategies}
    if addresses <= _coups_to_recheck.keys():
        both.check(shoes, _RECHECKED_TRIALS, min(_coups_to_recheck[address] for address in addresses))
        return

    affordable = both.affordable_coups(shoes.part(shoes.first, 1))
    start = time.thread_time()
    checked = both.check(shoes, _CHECKED_TRIALS, affordable)
    seconds = time.thread_time() - start
    if checked >= min(affordable, _MIN_COUPS_TO_PASS):
        for address in addresses:
            _coups_to_recheck.setdefault(address, _length_of_recheck(seconds / checked))


def _length_of_recheck(seconds_a_coup: float) -> int:
    if seconds_a_coup * _RECHECKED_COUPS <= _MAX_SECONDS_RECHECKING:
        return _RECHECKED_COUPS
    return max(int(_MAX_SECONDS_RECHECKING / seconds_a_coup), _MIN_RECHECKED_COUPS)


class _BothLoops:
    def __init__(self, lineup: Lineup, name: str, native: NativeLineup) -> None:
        self._terms = lineup.terms
        self._name = name
        self._native = native
        self._workers = Workers("scalar", 1)  # lanes are no use for one trial
        self._python = PythonTrials(lineup, name, self._workers)

    def affordable_coups(self, chain: Shoes) -> int:
        start = time.process_time()
        self._in_python(chain, min(_TIMED_COUPS, self._terms.coups or _TIMED_COUPS))
        seconds_a_coup = (time.process_time() - start) / _TIMED_COUPS
        if seconds_a_coup * _CHECKED_COUPS <= _MAX_SECONDS_CHECKING:
            return _CHECKED_COUPS
        return max(int(_MAX_SECONDS_CHECKING / seconds_a_coup), 1)

    def check(self, shoes: Shoes, most_trials: int, most_coups: int) -> int:
        """Compares the first trials, as far as so many coups in all. It returns how many coups they had."""
        checked = 0
        for trial in range(shoes.first, shoes.first + min(shoes.size, most_trials)):
            chain = shoes.part(trial, 1)
            coups = min(most_coups - checked, self._terms.coups or most_coups)
            expected = self._in_python(chain, coups)
            if not _agree(self._natively(chain, coups), expected):
                raise self._difference(chain, coups)
            checked += expected["length"]
            if checked == most_coups:
                break
        return checked

    def _in_python(self, chain: Shoes, coups: int) -> dict[str, Any]:
        return self._python.play(chain, replace(self._terms, coups=coups))._asdict()

    def _natively(self, chain: Shoes, coups: int) -> dict[str, Any]:
        shortened = self._native._replace(terms=self._native.terms._replace(coups=coups))
        columns = call_core(_core.trials, chain, shortened, self._workers)
        return {name: values[0] for name, values in columns.items()}

    def _difference(self, chain: Shoes, coups: int) -> RunError:
        """The loops differ after so many coups. This finds the first, by bisection."""
        agreeing = 0
        differing = coups
        while differing - agreeing > 1:
            middle = (agreeing + differing) // 2
            if _agree(self._natively(chain, middle), self._in_python(chain, middle)):
                agreeing = middle
            else:
                differing = middle
        compiled = self._natively(chain, differing)
        uncompiled = self._in_python(chain, differing)
        return RunError(
            f"{self._name} does not bet the same compiled as it does in Python. It has staked {compiled['staked']:g} "
            f"and won {compiled['gain']:g} compiled, but staked {uncompiled['staked']:g} and won "
            f"{uncompiled['gain']:g} in Python, {place_in_words(chain, agreeing).removesuffix('.')}",
            remedy=Message(
                "Give the strategy ", Argument("compiled", False), " to run it as plain Python, which is slower."
            ),
        )


def _agree(native: dict[str, Any], python: dict[str, Any]) -> bool:
    return native["ending"] == OUTGROWN or all(native[name] == python[name] for name in _COMPARED_COLUMNS)


class Fallback(Generic[_T]):
    """The Python loop's job, which a native job holds for the trials that outgrow their lanes.

    Few runs have any. So it is opened on a worker only when it is called, and only then does it matter whether the
    user's functions could be sent there.
    """

    def __init__(self, job: Callable[..., _T]) -> None:
        self._job = job

    def __call__(self, *arguments: object) -> _T:
        return self._job(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return Fallback, (partial(_open_and_call, pickle.dumps(Parcel(self._job))),)
        except Exception:  # Pickling runs the user's code, which may fail in any way.
            return Fallback, (_refuse,)


def _open_and_call(pickled: bytes, *arguments: object) -> Any:
    return pickle.loads(pickled)(*arguments)


def _refuse(*_: object) -> Any:
    raise TooBigError(
        "a trial's amounts are too large for the engine to count exactly, and its system cannot be sent to a worker "
        "to finish the trial in Python",
        remedy="Use smaller or rounder amounts, or run without an executor.",
    )
