"""A missing extra is answered with a command that works as it is printed."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement

import puntobanco as pb
from helpers import DATA, ROOT
from puntobanco._support import extras

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
posix = pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX shell")


def libraries_of(extra):
    """The requirements that pyproject.toml gives an extra, with the extras that it takes in."""
    found = set()
    for requirement in map(Requirement, EXTRAS[extra]):
        if requirement.name == "puntobanco":
            found.update(*map(libraries_of, requirement.extras))
        else:
            found.add(requirement)
    return found


@pytest.mark.parametrize(
    "module, call, extra",
    [
        ("pyarrow", lambda: pb.deal(1).__arrow_c_stream__(), "arrow"),
        ("pyarrow", lambda: pb.stream(1).__arrow_c_stream__(), "arrow"),
        ("pandas", lambda: pb.deal(1).to_pandas(), "pandas"),
        ("matplotlib.figure", lambda: pb.roads("B").plot(), "plot"),
        ("matplotlib.figure", lambda: pb.report("tie"), "plot"),
        ("xlsxwriter", lambda: pb.par_sheet("tie").save("par.xlsx"), "excel"),
        ("chardet", lambda: pb.read(DATA / "coups_v1.csv"), "records"),
        ("cuda.core", lambda: pb.simulate(1, engine="cuda"), "cuda"),
    ],
)
def test_a_missing_extra_is_named_with_its_command(monkeypatch, module, call, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"the extra '{extra}'") as raised:
        call()
    assert str(raised.value).splitlines()[0].endswith(extras.install_command(extra))


@posix
@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"test"}))
def test_a_shell_hands_this_pythons_pip_the_extras_libraries(extra, tmp_path, monkeypatch):
    """The interpreter is a stand-in, in a folder with a blank in its name. It prints its arguments."""
    python = tmp_path / "my env" / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(extras.importlib.util, "find_spec", lambda name: name == "pip")

    line = extras.install_command(extra)
    arguments = subprocess.check_output(line, shell=True, text=True, cwd=tmp_path).splitlines()
    assert arguments[:3] == ["-m", "pip", "install"]
    advised = set(map(Requirement, arguments[3:]))
    # An editable install can have older metadata, from before a library joined the core.
    core = {"scipy"}
    assert {library for library in advised if library.name not in core} == libraries_of(extra)


@posix
@pytest.mark.parametrize(
    "uv, start", [("/bin/uv", "uv pip install --python PYTHON"), (None, "PYTHON -m ensurepip && PYTHON -m pip install")]
)
def test_an_environment_without_pip(monkeypatch, uv, start):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr("shutil.which", lambda program: uv)
    assert extras.install_command("arrow").startswith(
        start.replace("PYTHON", shlex.quote(sys.executable)) + " 'pyarrow"
    )


def test_a_copy_without_metadata_points_to_its_source(monkeypatch):
    def not_installed(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "requires", not_installed)
    assert re.search(r"install .\.\[plot\]. .*in a clone", extras.install_command("plot"))


def test_nothing_advises_installing_the_project_by_name():
    """The project is not on PyPI, so its name could fetch someone else's package."""
    files = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py"), *ROOT.glob("python/**/*.py")]
    by_name = re.compile(r"""puntobanco\[[\w,{}]+\]|install +["'`]?puntobanco""")
    files = [file for file in files if file.name != "CHANGELOG.md"]  # which may quote what a release printed
    assert [file.name for file in files if by_name.search(file.read_text("utf-8"))] == []
