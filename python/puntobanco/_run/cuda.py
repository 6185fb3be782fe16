"""The GPU backend: it compiles the kernel with cuda-core, checks it against the CPU, and then only tallies."""

import ctypes
import functools
import io
import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from puntobanco import _core
from puntobanco._embedding import get_include, installed
from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules, describe
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import Argument, Message, RunError
from puntobanco._support.extras import install_advice, require

from .engines import PayTable, Shoes, Workers

_THREADS_A_BLOCK = 256
_BLOCKS_A_MULTIPROCESSOR = 16
_SHOES_A_LAUNCH = 2**22  # few enough for progress reports and Ctrl-C to be prompt

# The rules and the first shoe of each run on which the GPU must agree with the CPU. Between them, they reach rejected
# random words, every ending, both burns and both deals, a random cut, and shoe numbers past 32 bits.
_CHECKS = (
    (Rules(), 0),
    (Rules(decks=12, cut_card=(14, 200), last_coup="one_more", deal="alternate"), 2**32 - 1000),
    (Rules(decks=1, burn=3, last_coup="stop"), 2**64 - 2048),
    (Rules(decks=6, cut_card=12, last_coup="always_one_more", max_coups=60), 0),
)
_CHECKED_SHOES = 2048
# So few that each thread plays two or three shoes. That checks the kernel's grid-stride loop, which a long run is in.
_CHECKED_BLOCKS = 3

_in_use = threading.Lock()
_owning_process: int | None = None  # the id of the process that first used the GPU

_AUTO = Argument("engine", "auto")


def _gpu_error(complaint: str, *remedy: str | Argument) -> RunError:
    return RunError(Message(Argument("engine", "cuda"), f" {complaint}"), argument="engine", remedy=Message(*remedy))


def _library(module: str = "core") -> Any:
    return require(f"cuda.{module}", "cuda", "engine='cuda'")


def compile_kernel(architecture: int) -> tuple[Any, str]:
    """The kernel for an architecture such as 90, and the assembler's report. It needs no driver or device.

    A GPU that is newer than NVRTC gets PTX for an earlier architecture, which its driver compiles.
    """
    cuda = _library()
    _, supported = _library("bindings.nvrtc").nvrtcGetSupportedArchs()
    if architecture < min(supported):
        raise _gpu_error(
            f"cannot compile for this GPU, an sm_{architecture}: the installed NVRTC starts at sm_{min(supported)}",
            "Use ",
            _AUTO,
            f", or the extra 'cuda12', which starts at sm_50. {install_advice('cuda12')}",
        )
    target = max(number for number in supported if number <= architecture)
    kind, prefix = ("cubin", "sm") if target == architecture else ("ptx", "compute")
    options = cuda.ProgramOptions(
        arch=f"{prefix}_{target}",
        std="c++20",
        include_path=get_include(),
        device_as_default_execution_space=True,
        ptxas_options="-v",
    )
    program = cuda.Program(installed("lib", "cuda", "tally.cu").read_text("utf-8"), "c++", options=options)
    report = io.StringIO()
    compiled = program.compile(kind, logs=report)
    return compiled, report.getvalue()


class Gpu:
    """The current GPU, or else the first visible one, with the kernel loaded. One thread at a time may use it."""

    def __init__(self) -> None:
        self._cuda = _library()
        try:
            self._device = self._cuda.Device()
        except Exception as error:
            raise _gpu_error(
                f"found no NVIDIA driver or no usable device ({error})",
                "Check that nvidia-smi lists a GPU, or use ",
                _AUTO,
                ".",
            ) from error
        with self._current():
            compiled, _ = compile_kernel(int(self._device.arch))
            self._kernel = compiled.get_kernel("tally")
            self._stream = self._device.create_stream()
            self._on_device = self._device.allocate(8 * CELLS, stream=self._stream)
            self._on_host = self._cuda.LegacyPinnedMemoryResource().allocate(8 * CELLS)
        self._most_blocks = _BLOCKS_A_MULTIPROCESSOR * self._device.properties.multiprocessor_count

    @contextmanager
    def _current(self) -> Iterator[None]:
        """Makes our device current, and afterwards gives the thread back its own context, or none if it had none."""
        driver = _library("bindings.driver")
        _, callers_context = driver.cuCtxGetCurrent()
        try:
            self._device.set_current()
            yield
        finally:
            driver.cuCtxSetCurrent(callers_context)

    def launch(self, rules: Sequence[int], seed: int, first: int, shoes: int, blocks: int | None = None) -> Ints:
        """The tally of at most 2**24 shoes. By default `blocks` is as many as they fill, up to a limit."""
        if blocks is None:
            blocks = min(math.ceil(shoes / _THREADS_A_BLOCK), self._most_blocks)
        shape = self._cuda.LaunchConfig(grid=blocks, block=_THREADS_A_BLOCK)
        arguments = *map(np.int32, rules), np.uint64(seed), np.uint64(first), np.uint32(shoes), self._on_device
        with self._current():
            self._on_device.fill(0, stream=self._stream)
            self._cuda.launch(self._stream, shape, self._kernel, *arguments)
            self._on_device.copy_to(self._on_host, stream=self._stream)
            self._stream.sync()
        return np.array((ctypes.c_int64 * CELLS).from_address(int(self._on_host.handle)), np.int64)


@functools.cache
def _checked_gpu() -> Gpu:
    """The GPU, once it has given the same tallies as the CPU."""
    gpu = Gpu()
    for rules, first in _CHECKS:
        on_cpu, _ = _core.tally(Shoes(rules, 1, first, _CHECKED_SHOES), [], Workers(_core.engines()[0], 1))
        on_gpu = gpu.launch(_core.rule_fields(rules), 1, first, _CHECKED_SHOES, _CHECKED_BLOCKS)
        if not np.array_equal(on_gpu, on_cpu):
            raise _gpu_error(
                f"and the CPU differ on the same shoes (rules: {describe(rules)}), so this GPU's results cannot be "
                "trusted",
                "Use ",
                _AUTO,
                ", and please report the device and driver.",
            )
    return gpu


def _refuse_a_forked_process() -> None:
    """A CUDA context does not survive a fork."""
    global _owning_process
    if _owning_process is None:
        _owning_process = os.getpid()
    if _owning_process != os.getpid():
        raise _gpu_error(
            "cannot run in a process that was forked after its parent used the GPU",
            "Start workers with the method 'spawn'.",
        )


def tally(shoes: Shoes, tables: Sequence[PayTable], workers: Workers) -> tuple[Ints, list[Ints]]:
    """As `_core.tally`. `plan_run` lets no job with `tables` choose this engine."""
    _refuse_a_forked_process()
    total = np.zeros(CELLS, np.int64)
    for part in shoes.parts(_SHOES_A_LAUNCH, workers):
        with _in_use:
            total += _checked_gpu().launch(_core.rule_fields(part.rules), part.seed, part.first, part.size)
    return total, []
