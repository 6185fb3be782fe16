"""What differs between operating systems: memory, files that others hold, and the ways to stop a command."""

import os
import subprocess
import sys

import psutil
import pytest

import puntobanco as pb
from puntobanco._support.files import check_writable
from puntobanco._support.machine import usable_memory

windows = pytest.mark.skipif(os.name != "nt", reason="it needs Windows")


def test_the_memory_guard_knows_this_machine():
    memory = psutil.virtual_memory().total
    assert 2**28 < usable_memory() <= memory * 1.01
    with pytest.raises(ValueError, match="GiB of memory"):
        pb.shuffle(2 * memory // 416)


def test_a_folder_that_takes_no_file_is_found_before_the_work(tmp_path):
    check_writable(tmp_path / "par.xlsx")
    assert not list(tmp_path.iterdir())
    with pytest.raises(FileNotFoundError, match=r"par\.xlsx'"):
        check_writable(tmp_path / "missing" / "par.xlsx")


def test_a_scanner_that_holds_the_first_draft_does_not_end_a_run(tmp_path, monkeypatch):
    def held(path):
        raise PermissionError(13, "It is being used by another process", str(path))

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", held)
        first = pb.simulate(10, checkpoint=tmp_path / "run.json")
    assert pb.simulate(10, checkpoint=tmp_path / "run.json") == first


@windows
def test_a_workbook_that_excel_has_open_is_kept_and_the_cause_is_named(tmp_path):
    import _winapi

    (path := tmp_path / "par.xlsx").write_bytes(b"mine")
    others_may_read = 1
    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_WRITE, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        for attempt in check_writable, pb.par_sheet("tie").save:
            with pytest.raises(PermissionError, match=r"open in another program.*par\.xlsx'"):
                attempt(path)
    finally:
        _winapi.CloseHandle(handle)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]


@windows
def test_a_read_only_checkpoint_leaves_no_partial_file(tmp_path, monkeypatch):
    def refuse(partial, target):  # as Windows does, and Wine does not
        assert os.access(partial, os.W_OK), "Windows would not remove it"
        raise PermissionError(13, "Access is denied", str(partial))

    pb.simulate(10, checkpoint=(path := tmp_path / "run.json"))
    path.chmod(0o444)
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(PermissionError, match="read-only"):
        pb.simulate(20, checkpoint=path)
    assert list(tmp_path.iterdir()) == [path]


@windows
def test_ctrl_break_leaves_no_partial_file(tmp_path):
    source = """
import os, signal
from puntobanco._cli.main import main
os.fsync = lambda _: signal.raise_signal(signal.SIGBREAK)
main()
"""
    line = [sys.executable, "-c", source, "deal", "--shoes", "1", "--out", "coups.csv"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, timeout=200)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (149, b"", [])
