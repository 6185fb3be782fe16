"""The examples, built and run against the installed package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import puntobanco as pb
from helpers import ROOT

EXAMPLES = ROOT / "examples"


def run(*line, cwd):
    tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        list(map(str, line)), cwd=cwd, capture_output=True, text=True, env=os.environ | tools, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def after_three(coups):
    banker = coups.winner == pb.Winner.BANKER
    bets = np.roll(banker, 1) & np.roll(banker, 2) & np.roll(banker, 3) & (coups.coup >= 3)
    return int(pb.bets.player().pays(coups)[bets].sum())


@pytest.fixture(scope="module")
def cython_example(tmp_path_factory):
    folder = shutil.copytree(EXAMPLES / "cython", tmp_path_factory.mktemp("cython") / "example")
    shutil.copy(ROOT / "tests" / "data" / "fields_v1.pyx", folder)
    run(sys.executable, "setup.py", "build_ext", "--inplace", cwd=folder)
    run(sys.executable, "-m", "Cython.Build.Cythonize", "--inplace", "fields_v1.pyx", cwd=folder)
    imports = "import strategy, fields_v1, puntobanco as pb"
    return lambda source: run(sys.executable, "-c", f"{imports}; print({source})", cwd=folder).strip()


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", ["None", "pb.Rules(decks=12, cut_card=(14, 99), last_coup='one_more', deal='alternate')"]
)
def test_cython_against_deal(cython_example, rules):
    coups = pb.deal(1001, eval(rules), seed=5)
    assert cython_example(f"[strategy.after_three(1001, 5, {rules}, threads) for threads in (1, 3)]") == str(
        [after_three(coups)] * 2
    )

    names = [
        "player_total",
        "banker_total",
        "player_drew",
        "banker_drew",
        "player_pair",
        "banker_pair",
        "natural",
        "winner",
    ]
    last = coups[coups.shoe == 1000]
    fields = np.column_stack([last.player_cards, last.banker_cards, *(getattr(last, name) for name in names)]).tolist()
    starts = [coup.start for coup in pb.reference.deal(coups.rules, 5, 1000)]
    assert cython_example(f"fields_v1.coups({rules}, 5, 1000)") == str(
        [[*row, start] for row, start in zip(fields, starts, strict=True)]
    )


def installed_without_python(folder):
    run("cmake", "-S", ROOT, "-B", "core", "-G", "Ninja", "-DCMAKE_CXX_FLAGS_RELEASE=-O1", cwd=folder)
    run("cmake", "--build", "core", cwd=folder)
    run("cmake", "--install", "core", "--prefix", "installed", cwd=folder)
    return folder / "installed" / "lib" / "cmake" / "puntobanco"


@pytest.mark.parametrize(
    "package",
    [lambda _: pb.get_cmake_dir(), pytest.param(installed_without_python, marks=pytest.mark.slow)],
    ids=["wheel", "cmake"],
)
def test_cpp_gets_pythons_tally(tmp_path, package):
    run(
        "cmake", "-S", EXAMPLES / "cpp", "-B", ".", "-G", "Ninja", f"-Dpuntobanco_DIR={package(tmp_path)}", cwd=tmp_path
    )
    run("cmake", "--build", ".", cwd=tmp_path)
    tally = pb.simulate(10**5, "las_vegas", seed=1).tally
    assert list(map(int, run(tmp_path / "tally", cwd=tmp_path).split())) == tally.ravel().tolist()


def test_the_headers_compile_after_the_macros_of_windows(tmp_path):
    macros = ["-Dnear=", "-Dfar=", "-Dsmall=char", "-Dinterface=struct", "-Dmin(a,b)=a", "-Dmax(a,b)=a"]
    header = Path(pb.get_include()) / "puntobanco" / "shoe.hpp"
    assert run("c++", "-std=c++20", "-fsyntax-only", "-w", *macros, header, cwd=tmp_path) == ""


def test_duckdb(tmp_path):
    printed = run(sys.executable, EXAMPLES / "duckdb_query.py", cwd=tmp_path)
    assert printed == "".join(f"{name} {wins}\n" for name, wins in pb.simulate(10_000, seed=1).wins.items())


@pytest.mark.slow
def test_dask(tmp_path):
    assert run(sys.executable, EXAMPLES / "dask_cluster.py", cwd=tmp_path) == f"{pb.simulate(10**7, seed=1).wins}\n"
