"""The options that every long job takes, checked once."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from .. import _core
from .._game.rules import Rules, RulesLike, as_rules, core_fields
from .._support.arguments import is_number, one_of, shown, whole_number
from .._support.machine import usable_cpus

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.random import Generator, SeedSequence

SeedLike: TypeAlias = "int | SeedSequence | Generator | None"
ProgressLike: TypeAlias = bool | Callable[[int, int], object] | None

MOST_SHOES = 10**16  # so that a tally fits 63 bits
MOST_THREADS = 1024
_NATIVE = ("avx512", "avx2", "sse4", "neon", "scalar")


def engines() -> list[str]:
    """The native engines that run here, best first, with "scalar" last."""
    return _core.engines()


def engine_label(engines: Iterable[str]) -> str:
    return "+".join(sorted({name for label in engines for name in label.split("+")}))


class Source(NamedTuple):
    """The shoes of a seed, under some rules."""

    rules: Rules
    seed: int

    @property
    def deals(self) -> tuple[tuple[int, ...], int]:
        """As the core takes it."""
        return core_fields(self.rules), self.seed


class Setting(NamedTuple):
    """How one stretch of a job is to run on this machine. The core takes it as it is."""

    engine: str
    threads: int
    progress: Callable[[int], object] | None = None  # given the work done in this stretch


class Run(NamedTuple):
    """Which shoes or trials to go through, and how."""

    source: Source
    first: int
    size: int
    threads: int | None = None
    engine: str = "auto"
    progress: ProgressLike = False
    executor: "Executor | None" = None
    unit: str = "shoes"


def plan_run(
    size: object,
    rules: RulesLike,
    seed: SeedLike,
    first_shoe: object,
    threads: object = None,
    engine: object = "auto",
    progress: ProgressLike = False,
    executor: "Executor | None" = None,
    *,
    unit: str = "shoes",
    least: int = 1,
    most: int = MOST_SHOES,
    gpu: bool = False,
) -> Run:
    size = whole_number(unit, size, least, most)
    first = whole_number("first_shoe", first_shoe, 0, 2**64 - 1)
    if first + size > 2**64:
        raise ValueError(f"first_shoe={first} and {unit}={size} go past the last shoe, which is number 2**64 - 1")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress must be None, True, False or a function of (done, total), not {shown(progress)}")
    if executor is not None:
        _check_executor(executor)
    threads = None if threads is None else whole_number("threads", threads, 1, MOST_THREADS)
    engine = _engine_name(engine, gpu, elsewhere=executor is not None)
    return Run(Source(as_rules(rules), as_seed(seed)), first, size, threads, engine, progress, executor, unit)


def local_setting(engine: str = "auto", threads: int | None = None) -> Setting:
    """Settles "auto" and the number of threads for the machine that will do the work."""
    engine = engines()[0] if engine == "auto" else _engine_name(engine, gpu=True, elsewhere=False)
    return Setting(engine, threads or min(usable_cpus(), MOST_THREADS))


def as_seed(seed: object) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if not is_number(seed):
        random = sys.modules.get("numpy.random")  # whoever holds one of its objects has imported it
        if random and isinstance(seed, random.SeedSequence):
            return int(seed.generate_state(1, "uint64")[0])
        if random and isinstance(seed, random.Generator):
            return int(seed.integers(2**64, dtype="uint64"))
    elif hasattr(seed, "__index__"):  # a float may already have lost a large seed's last digits
        return whole_number("seed", seed, 0, 2**64 - 1)
    raise TypeError(
        f"seed must be an integer from 0 to 2**64 - 1, a NumPy SeedSequence or Generator, or None, not {shown(seed)}"
    )


def _engine_name(engine: object, gpu: bool, elsewhere: bool) -> str:
    if not isinstance(engine, str) or engine != "auto":
        here = _NATIVE if elsewhere else engines()
        if isinstance(engine, str) and engine in _NATIVE and engine not in here:
            raise ValueError(f"engine={engine!r} does not run on this CPU. These do: {', '.join(here)}.")
        if isinstance(engine, str) and engine == "cuda" and not gpu:
            raise ValueError("engine='cuda' serves only simulate, with bets that see the outcome. Use engine='auto'.")
        return one_of("engine", engine, ["auto", *here, "reference", *["cuda"] * gpu])
    return engine


def _check_executor(executor: object) -> None:
    from concurrent.futures import Executor

    if not isinstance(executor, Executor):
        hint = " For Dask, pass client.get_executor()." if hasattr(executor, "get_executor") else ""
        raise TypeError(f"executor must be a concurrent.futures.Executor or None, not {shown(executor)}.{hint}")
