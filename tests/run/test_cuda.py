"""The GPU engine. Without a GPU its kernel is compiled by NVRTC, and run on the host behind a stand-in device."""

import ctypes
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import puntobanco as pb
from helpers import ROOT, any_rules, first_shoes, seeds
from puntobanco._embedding import installed
from puntobanco._run import cuda as engine

cuda = pytest.importorskip("cuda.core", reason="the cuda extra is not installed")
driver = pytest.importorskip("cuda.bindings.driver")


def has_device():
    try:
        return bool(cuda.Device())
    except Exception:
        return False


@pytest.mark.parametrize("architecture", [80, 90])
def test_the_kernel_compiles_and_stays_in_registers(architecture):
    cubin, report = engine.compile_kernel(architecture)
    assert bytes(cubin.code[:4]) == b"\x7fELF"
    assert re.findall(r"(\d+) bytes (?:stack frame|spill)", report) == ["0"] * 3


@pytest.mark.filterwarnings("ignore:.*driver")
def test_a_gpu_newer_than_nvrtc_gets_ptx(monkeypatch):
    monkeypatch.setattr("cuda.bindings.nvrtc.nvrtcGetSupportedArchs", lambda: (0, [75, 80, 90]))
    monkeypatch.setattr("cuda.bindings.driver.cuDriverGetVersion", lambda: (driver.CUresult.CUDA_SUCCESS, 13000))
    ptx = bytes(engine.compile_kernel(120)[0].code)
    assert b".target sm_90" in ptx
    assert b".entry tally" in ptx
    with pytest.raises(RuntimeError, match="starts at sm_75"):
        engine.compile_kernel(70)


class Buffer:
    def __init__(self, size, stream=None):
        self.bytes = np.full(size, 0xAB, np.uint8)
        self.handle = self.bytes.ctypes.data

    def fill(self, value, *, stream):
        self.bytes[:] = value

    def copy_to(self, other, *, stream):
        other.bytes[:] = self.bytes


@pytest.fixture(scope="module")
def host_kernel(tmp_path_factory):
    library = tmp_path_factory.mktemp("cuda") / "kernel.so"
    includes = [f"-I{pb.get_include()}", f"-I{installed('lib', 'cuda', 'tally.cu').parent}"]
    source = ROOT / "tests" / "cpp" / "cuda_on_host.cpp"
    subprocess.run(
        ["c++", "-std=c++20", "-O2", "-shared", "-fPIC", "-pthread", *includes, source, "-o", library], check=True
    )
    return ctypes.CDLL(str(library))


@pytest.fixture
def thread():
    """What the driver knows of the calling thread."""
    return SimpleNamespace(context=None)


@pytest.fixture
def stand_in(host_kernel, thread, monkeypatch):
    """Stands in for cuda-core, and runs the kernel on the host. Returns the size of each launch."""
    launches = []

    def launch(stream, shape, kernel, *arguments):
        *numbers, cells = arguments
        assert thread.context == "ours"
        assert [type(number) for number in numbers] == [np.int32] * 7 + [np.uint64] * 2 + [np.uint32]
        launches.append(int(numbers[-1]))
        passed = [np.ctypeslib.as_ctypes_type(number.dtype)(int(number)) for number in numbers]
        host_kernel.launch(min(shape.grid, 3), shape.block // 64, *passed, ctypes.c_void_p(cells.handle))

    gpu = SimpleNamespace(
        arch="90",
        properties=SimpleNamespace(multiprocessor_count=2),
        set_current=lambda: setattr(thread, "context", "ours"),
        create_stream=lambda: SimpleNamespace(sync=lambda: None),
        allocate=Buffer,
    )
    fakes = {
        "Device": lambda: gpu,
        "LaunchConfig": SimpleNamespace,
        "launch": launch,
        "LegacyPinnedMemoryResource": lambda: gpu,
        "cuCtxGetCurrent": lambda: (0, thread.context),
        "cuCtxSetCurrent": lambda context: setattr(thread, "context", context),
    }
    monkeypatch.setattr(engine, "_library", lambda *_: SimpleNamespace(**fakes))
    monkeypatch.setattr(engine, "compile_kernel", lambda architecture: (SimpleNamespace(get_kernel=str), ""))
    engine._checked_gpu.cache_clear()
    yield launches
    engine._checked_gpu.cache_clear()


def matches_the_reference(rules, seed, first, shoes):
    options = {"seed": seed, "first_shoe": first}
    assert pb.simulate(shoes, rules, engine="cuda", **options) == pb.simulate(
        shoes, rules, engine="reference", **options
    )


@settings(max_examples=25)
@given(any_rules(), seeds, first_shoes, st.integers(1, 70))
def test_the_kernel_on_the_host_matches_the_reference(stand_in, rules, seed, first, shoes):
    matches_the_reference(rules, seed, first, shoes)


def test_a_long_run_is_many_launches_after_a_check(stand_in, monkeypatch):
    monkeypatch.setattr(engine, "_SHOES_A_LAUNCH", 2**14)
    result = pb.simulate(10**5, seed=1, engine="cuda")
    assert (result, result.engine) == (pb.simulate(10**5, seed=1), "cuda")
    assert stand_in[:4] == [2048] * 4
    assert (sum(stand_in[4:]), len(stand_in) > 5) == (10**5, True)


def test_the_callers_device_stays_current(stand_in, thread, monkeypatch):
    for callers in None, "another GPU's":
        thread.context = callers
        pb.simulate(10, engine="cuda")
        assert thread.context == callers
    monkeypatch.setattr(Buffer, "copy_to", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        pb.simulate(10, engine="cuda")
    assert thread.context == "another GPU's"


def test_a_gpu_that_differs_from_the_cpu_is_refused(stand_in, monkeypatch):
    monkeypatch.setattr(Buffer, "fill", lambda *_, **__: None)
    for _ in range(2):
        with pytest.raises(RuntimeError, match="differ"):
            pb.simulate(10, engine="cuda")


def test_a_gpu_whose_threads_stop_after_one_shoe_is_refused(stand_in, monkeypatch):
    library = engine._library()
    launch = library.launch

    def without_stride(stream, shape, kernel, *arguments):
        *numbers, shoes, cells = arguments
        launch(stream, shape, kernel, *numbers, np.uint32(min(shoes, shape.grid * shape.block)), cells)

    library.launch = without_stride
    monkeypatch.setattr(engine, "_library", lambda *_: library)
    with pytest.raises(RuntimeError, match="differ"):
        pb.simulate(10, engine="cuda")


def test_only_simulate_takes_it_and_auto_never_picks_it():
    assert "cuda" not in pb.engines()
    for call in lambda: pb.streaks(5, engine="cuda"), lambda: pb.simulate(5, engine="cuda", bets=["tiger_pair"]):
        with pytest.raises(ValueError, match="works only in simulate"):
            call()


@pytest.mark.skipif(has_device(), reason="there is a GPU")
def test_without_a_device():
    with pytest.raises(RuntimeError, match="no NVIDIA driver or no usable device"):
        pb.simulate(10, engine="cuda")


@pytest.mark.skipif(not has_device(), reason="it needs an NVIDIA GPU and its driver")
@given(any_rules(), seeds, first_shoes, st.integers(1, 70))
def test_on_a_device(rules, seed, first, shoes):
    matches_the_reference(rules, seed, first, shoes)
    assert pb.simulate(10**6, rules, seed=seed, engine="cuda") == pb.simulate(10**6, rules, seed=seed)
