"""The options that every long job takes, checked once."""

import functools
import os
import warnings
from concurrent.futures import Executor
from typing import NamedTuple, TypeAlias

from numpy.random import Generator, SeedSequence

from puntobanco import _core
from puntobanco._game.rules import RulesLike, as_rules
from puntobanco._support.arguments import is_number, one_of, shown, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.machine import usable_cpus

from .engines import Shoes, Workers
from .progress import ProgressLike as ProgressLike

SeedLike: TypeAlias = int | SeedSequence | Generator | None
PathLike: TypeAlias = str | os.PathLike[str]

MOST_SHOES = 10**16  # so that a tally fits 63 bits
MOST_THREADS = 1024
_NATIVE = ("avx512", "avx2", "sse4", "neon", "scalar")


def engines() -> list[str]:
    """The names of the native engines that run here, best first. They all deal the same cards.

    >>> import puntobanco as pb
    >>> pb.engines()[-1]
    'scalar'
    """
    return _core.engines()


class Run(NamedTuple):
    """Which shoes or trials to go through, and how."""

    shoes: Shoes
    seeded: bool  # by the caller. If not, a checkpoint's seed is adopted
    threads: int | None
    engine: str
    progress: ProgressLike
    executor: Executor | None
    unit: str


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
    most: int = MOST_SHOES,
    gpu: bool = False,
) -> Run:
    size = whole_number(unit, size, least, most)
    first = whole_number("first_shoe", first_shoe, 0, 2**64 - 1)
    if first + size > 2**64:
        raise BadValueError(f"first_shoe={first} and {unit}={size} go past the last shoe, which is number 2**64 - 1")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise BadTypeError(f"progress must be None, True, False or a function of (done, total), not {shown(progress)}")
    if executor is not None and not isinstance(executor, Executor):
        hint = " For Dask, pass client.get_executor()." if hasattr(executor, "get_executor") else ""
        raise BadTypeError(f"executor must be a concurrent.futures.Executor or None, not {shown(executor)}.{hint}")
    threads = None if threads is None else whole_number("threads", threads, 1, MOST_THREADS)
    if _core.BUILD_ADVICE and isinstance(engine, str) and engine == "auto":
        _advise(_core.BUILD_ADVICE)
    engine = _engine_name(engine, gpu, elsewhere=executor is not None)
    rules = as_rules(rules)
    if engine == "cuda" and rules.shuffle:
        raise BadValueError(
            "engine='cuda' deals only perfect shuffles, and these rules have a procedure. Use engine='auto'."
        )
    return Run(Shoes(rules, as_seed(seed), first, size), seed is not None, threads, engine, progress, executor, unit)


@functools.cache
def _advise(advice: str) -> None:
    """Once in a process."""
    warnings.warn(f"{advice} To do without this warning, name the engine: {engines()[0]!r}.", stacklevel=1)


def local_workers(engine: str = "auto", threads: int | None = None) -> Workers:
    """Settles "auto" and the number of threads for the machine that will do the work."""
    engine = engines()[0] if engine == "auto" else _engine_name(engine, gpu=True, elsewhere=False)
    return Workers(engine, threads or min(usable_cpus(), MOST_THREADS))


def as_seed(seed: object) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(seed, SeedSequence):
        return int(seed.generate_state(1, "uint64")[0])
    if isinstance(seed, Generator):
        return int(seed.integers(2**64, dtype="uint64"))
    if is_number(seed) and hasattr(seed, "__index__"):  # a float may already have lost a large seed's last digits
        return whole_number("seed", seed, 0, 2**64 - 1)
    raise BadTypeError(
        f"seed must be an integer from 0 to 2**64 - 1, a NumPy SeedSequence or Generator, or None, not {shown(seed)}"
    )


def _engine_name(engine: object, gpu: bool, elsewhere: bool) -> str:
    if not isinstance(engine, str) or engine != "auto":
        here = _NATIVE if elsewhere else engines()
        if isinstance(engine, str) and engine in _NATIVE and engine not in here:
            if _core.BUILD_ADVICE:
                raise BadValueError(f"engine={engine!r} is not among {', '.join(here)}. {_core.BUILD_ADVICE}")
            raise BadValueError(f"engine={engine!r} does not run on this CPU. These do: {', '.join(here)}.")
        if isinstance(engine, str) and engine == "cuda" and not gpu:
            raise BadValueError(
                "engine='cuda' serves only simulate, with bets that see the outcome. Use engine='auto'."
            )
        return one_of("engine", engine, ["auto", *here, "reference", *["cuda"] * gpu])
    return engine
