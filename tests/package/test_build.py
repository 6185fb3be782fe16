"""Which engines each compiler gets, and what a user is told of the rest. The builds are configured, and not made."""

import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import puntobanco as pb
from helpers import ROOT
from puntobanco import _core


def configured(folder, compiler, flags=""):
    """CMake's warnings, and the command for each source file, in a build for Windows."""
    settings = {"SYSTEM_NAME": "Windows", "CXX_COMPILER": compiler, "CXX_FLAGS": flags}
    settings |= {"TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY", "EXPORT_COMPILE_COMMANDS": "ON"}
    for tool in ("clang-19", "lld-link-19") if compiler == "clang-cl" else (compiler,):
        if not shutil.which(tool):
            pytest.skip(f"it needs {tool}")
    if compiler == "clang-cl":
        (folder / "clang-cl").symlink_to(shutil.which("clang-19"))  # Clang goes by the name that it is called
        (folder / "lib").write_text('#!/bin/sh\nexec lld-link-19 /lib "$@"\n')
        (folder / "lib").chmod(0o755)
        settings |= {"CXX_COMPILER": folder / "clang-cl", "AR": folder / "lib"}
    line = ["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *(f"-DCMAKE_{k}={v}" for k, v in settings.items())]
    tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | tools, timeout=200)
    assert done.returncode == 0, done.stderr
    commands = json.loads((folder / "compile_commands.json").read_text())
    return " ".join(done.stderr.split()), {Path(each["file"]).stem: each["command"].split() for each in commands}


X86 = "--target=x86_64-pc-windows-msvc"


@pytest.mark.slow
@pytest.mark.parametrize(
    "compiler, flags, engines, advice",
    [
        ("x86_64-w64-mingw32-g++-posix", "", {"sse4"}, ["54412", "CXX=clang++"]),
        # Without its own macro, clang-cl is MSVC to CMake and to the preprocessor.
        ("clang-cl", f"{X86} -U__clang__", set(), ["only its scalar engine", "MSVC", "-TClangCL"]),
        ("clang-cl", "--target=i686-pc-windows-msvc", set(), ["only its scalar engine", "64-bit"]),
    ],
    ids=["MinGW GCC", "MSVC", "32 bits"],
)
def test_a_build_that_lacks_engines_gives_the_remedy(tmp_path, compiler, flags, engines, advice):
    warned, commands = configured(tmp_path, compiler, flags)
    assert commands.keys() & {"avx512", "avx2", "sse4", "neon"} == engines
    assert [words for words in advice if words not in warned] == []


def test_clang_cl_gets_every_engine_with_unfused_arithmetic(tmp_path):
    warned, commands = configured(tmp_path, "clang-cl", X86)
    assert "puntobanco is built" not in warned
    wide = {"avx512": {"+avx512bw", "+avx2", "+sse4.1"}, "avx2": {"+avx2", "+sse4.1"}, "sse4": {"+sse4.1"}}
    for source in (*wide, "scalar", "dispatch"):
        compiler, *options = commands[source]
        passed_on = subprocess.run([compiler, "-###", *options], capture_output=True, text=True).stderr.split('"')
        assert [option for option in passed_on if option.startswith("-ffp-contract")][-1] == "-ffp-contract=off"
        assert ({"+avx512bw", "+avx2", "+sse4.1"} & set(passed_on)) <= wide.get(source, set())
        assert source not in wide or any(option.startswith(f"+{source}") for option in passed_on)


def test_the_advice_reaches_whoever_leaves_the_engine_to_us(monkeypatch):
    monkeypatch.setattr(_core, "engines", lambda: ["scalar"])
    monkeypatch.setattr(_core, "BUILD_ADVICE", "Use another compiler.")
    with warnings.catch_warnings(record=True, action="always") as warned:
        named = pb.simulate(9, seed=1, engine="scalar")
        assert not warned
        assert pb.simulate(9, seed=1) == pb.simulate(9, seed=1) == named
    assert [str(warning.message) for warning in warned] == [
        "Use another compiler. To do without this warning, name the engine: 'scalar'."
    ]
    with pytest.raises(ValueError, match="'avx2' is not among scalar. Use another compiler"):
        pb.simulate(9, engine="avx2")
