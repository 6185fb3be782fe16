"""Everything that touches cuda-core: compiling the kernel, and launching it."""

import ctypes
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._embedding import get_include, installed
from .._game.outcomes import CELLS
from .._support.arrays import Ints
from .._support.extras import require

_BLOCK = 256  # threads
_BLOCKS_A_MULTIPROCESSOR = 16


def _library() -> Any:
    return require("cuda.core", "cuda", "engine='cuda'")


def compile_kernel(architecture: str) -> tuple[Any, str]:
    """A cubin for an architecture such as "sm_90", and the assembler's report. It needs no driver or device."""
    cuda, report = _library(), io.StringIO()
    options = cuda.ProgramOptions(
        arch=architecture,
        std="c++20",
        include_path=get_include(),
        device_as_default_execution_space=True,
        ptxas_options="-v",
    )
    program = cuda.Program(installed("lib", "cuda", "tally.cu").read_text("utf-8"), "c++", options=options)
    return program.compile("cubin", logs=report), report.getvalue()


class Gpu:
    """The first visible GPU, with the kernel loaded. One thread at a time may use it."""

    def __init__(self) -> None:
        self._cuda = cuda = _library()
        try:
            self._device = cuda.Device()
            self._device.set_current()
        except Exception as error:
            raise RuntimeError(
                f"engine='cuda' found no NVIDIA driver or no usable device ({error}). "
                "Check that nvidia-smi lists a GPU, or use engine='auto'."
            ) from error
        self._kernel = compile_kernel(f"sm_{self._device.arch}")[0].get_kernel("tally")
        self._stream = self._device.create_stream()
        self._on_device = self._device.allocate(8 * CELLS, stream=self._stream)
        self._on_host = cuda.LegacyPinnedMemoryResource().allocate(8 * CELLS)
        self._most_blocks = _BLOCKS_A_MULTIPROCESSOR * self._device.properties.multiprocessor_count

    def launch(self, rules: Sequence[int], seed: int, first: int, shoes: int) -> Ints:
        """The tally of at most 2**24 shoes."""
        self._device.set_current()  # for this thread
        shape = self._cuda.LaunchConfig(grid=min(-(-shoes // _BLOCK), self._most_blocks), block=_BLOCK)
        arguments = *map(np.int32, rules), np.uint64(seed), np.uint64(first), np.uint32(shoes), self._on_device
        self._on_device.fill(0, stream=self._stream)
        self._cuda.launch(self._stream, shape, self._kernel, *arguments)
        self._on_device.copy_to(self._on_host, stream=self._stream)
        self._stream.sync()
        return np.array((ctypes.c_int64 * CELLS).from_address(int(self._on_host.handle)), np.int64)
