"""The options that every long job takes, checked once."""

import functools
import os
import warnings
from concurrent.futures import Executor
from typing import TYPE_CHECKING, ForwardRef, NamedTuple, TypeAlias, Union

import numpy as np

from puntobanco import _core
from puntobanco._game.rules import RulesLike, as_rules
from puntobanco._support.arguments import is_number, one_of, shown, whole_number, wrong_type
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.machine import usable_cpus

from .engines import Shoes, Workers
from .progress import ProgressLike as ProgressLike

if TYPE_CHECKING:
    SeedLike: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None
else:
    # This is the same type. NumPy imports `random` when it is first named, which would slow every program's start.
    SeedLike = Union[  # noqa: UP007
        int,
        ForwardRef("np.random.SeedSequence", module=__name__),
        ForwardRef("np.random.Generator", module=__name__),
        None,
    ]
PathLike: TypeAlias = str | os.PathLike[str]

MAX_SHOES = 10**16  # so that a tally fits 63 bits
MAX_THREADS = 1024
_NATIVE_ENGINES = ("avx512", "avx2", "sse4", "neon", "scalar")
_USE_AUTO = Message("Use ", Argument("engine", "auto"), ".")


def engines() -> list[str]:
    """The names of the native engines that this CPU can run, fastest first.

    An engine is the dealing code for one instruction set, such as "avx2". All engines deal the same cards for a seed.
    `engine="auto"` uses the first in this list.

    >>> import puntobanco as pb
    >>> pb.engines()[-1]
    'scalar'
    """
    return _core.engines()


class Run(NamedTuple):
    """Which shoes or trials to go through, and how."""

    shoes: Shoes
    seeded: bool  # whether the caller gave a seed; if not, a checkpoint's is adopted
    threads: int | None
    engine: str
    progress: ProgressLike
    executor: Executor | None
    unit: str  # what the run counts, such as "shoes" or "trials"


def plan_run(
    size: object,
    rules: RulesLike,
    seed: SeedLike,
    first_shoe: object,
    threads: object = None,
    engine: object = "auto",
    progress: ProgressLike = False,
    executor: Executor | None = None,
    *,
    unit: str = "shoes",
    least: int = 1,
    most: int = MAX_SHOES,
    gpu: bool = False,
) -> Run:
    """Checks the arguments that `simulate` documents, and which every other long job shares.

    Args:
        size: How many shoes or trials, from `least` to `most`.
        unit: The name that the caller has for the argument `size`.
        gpu: Whether the engine "cuda" can do this job.
    """
    size = whole_number(unit, size, least, most)
    first = whole_number("first_shoe", first_shoe, 0, 2**64 - 1)
    if first + size > 2**64:
        raise BadValueError(f"first_shoe={first} and {unit}={size} go past the last shoe, which is number 2**64 - 1")
    _check_progress(progress)
    _check_executor(executor)
    threads = None if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
    engine = _checked_engine(engine, gpu, on_other_machines=executor is not None)
    if engine == "auto" and _core.BUILD_ADVICE:
        _warn_once(_core.BUILD_ADVICE)
    rules = as_rules(rules)
    if engine == "cuda" and rules.shuffle:
        raise _engine_error(engine, "deals only perfect shuffles, and these rules have a shuffle procedure", _USE_AUTO)
    return Run(
        shoes=Shoes(rules, as_seed(seed), first, size),
        seeded=seed is not None,
        threads=threads,
        engine=engine,
        progress=progress,
        executor=executor,
        unit=unit,
    )


def local_workers(engine: str = "auto", threads: int | None = None) -> Workers:
    """Settles "auto" and the number of threads for the machine that will do the work."""
    engine = engines()[0] if engine == "auto" else _checked_engine(engine, gpu=True, on_other_machines=False)
    return Workers(engine, threads or min(usable_cpus(), MAX_THREADS))


def as_seed(seed: object) -> int:
    """The 64-bit seed for the argument `seed`. None gives a fresh one."""
    if seed is None:
        return int.from_bytes(os.urandom(8))
    # A float is refused, since it may already have lost a large seed's last digits.
    if is_number(seed) and hasattr(seed, "__index__"):
        return whole_number("seed", seed, 0, 2**64 - 1)
    if isinstance(seed, np.random.SeedSequence):
        return int(seed.generate_state(1, "uint64")[0])
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**64, dtype="uint64"))
    raise wrong_type(
        "seed", f"must be an integer from 0 to 2**64 - 1, a NumPy SeedSequence or Generator, or None, not {shown(seed)}"
    )


def _check_progress(progress: object) -> None:
    if progress is None or isinstance(progress, bool) or callable(progress):
        return
    raise wrong_type("progress", f"must be None, True, False or a function of (done, total), not {shown(progress)}")


def _check_executor(executor: object) -> None:
    if executor is None or isinstance(executor, Executor):
        return
    complaint = f"must be a concurrent.futures.Executor or None, not {shown(executor)}"
    if hasattr(executor, "get_executor"):
        raise wrong_type("executor", complaint, "For Dask, pass client.get_executor().")
    raise wrong_type("executor", f"{complaint}.")


def _checked_engine(engine: object, gpu: bool, on_other_machines: bool) -> str:
    """An executor's machines may have other CPUs than this one, so each of its workers checks the engine again."""
    if isinstance(engine, str) and engine == "auto":
        return "auto"
    native = _NATIVE_ENGINES if on_other_machines else engines()
    if isinstance(engine, str):
        if engine in _NATIVE_ENGINES and engine not in native:
            if _core.BUILD_ADVICE:
                raise _engine_error(engine, f"is not among {', '.join(native)}", _core.BUILD_ADVICE)
            raise _engine_error(engine, "does not run on this CPU", f"Use one that does: {', '.join(native)}.")
        if engine == "cuda" and not gpu:
            raise _engine_error(engine, "works only in simulate, with bets that have sees='outcome'", _USE_AUTO)
    choices = ["auto", *native, "reference"]
    if gpu:
        choices.append("cuda")
    return one_of("engine", engine, choices)


def _engine_error(engine: str, complaint: str, remedy: str | Message) -> BadValueError:
    return BadValueError(Message(Argument("engine", engine), f" {complaint}"), argument="engine", remedy=remedy)


@functools.cache
def _warn_once(build_advice: str) -> None:
    """Says that the compiler could not build the fastest engines. The cache keeps this to once in a process."""
    warnings.warn(f"{build_advice} To do without this warning, name the engine: {engines()[0]!r}.", stacklevel=1)
