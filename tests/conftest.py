import io
import signal
import subprocess
import sys
import warnings
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A script's `pytest &` starts with SIGINT ignored. With a handler here, child processes get the default too.
signal.signal(signal.SIGINT, signal.default_int_handler)


def kill_children():
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()


@pytest.hookimpl(wrapper=True)
def pytest_timeout_set_timer(settings):
    """A test that runs out of time loses its child processes first, or it would wait for them as it unwinds."""
    started = yield
    if settings.method == "signal":
        fail = signal.getsignal(signal.SIGALRM)
        signal.signal(signal.SIGALRM, lambda *alarm: (kill_children(), fail(*alarm)))
    return started


def show_warning(*warning):
    sys.stderr.write(warnings.formatwarning(*warning[:4]))


def run_here(arguments, stdin, folder):
    """Calls the command's `main` with what a process of its own would have, and undoes what it changes."""
    from puntobanco._cli import main, user_files

    streams = [io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8") for text in (stdin, "", "")]
    modules = set(sys.modules)
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="default"):
        for category in DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning:
            warnings.simplefilter("ignore", category)  # as Python does
        warnings.showwarning = show_warning
        patch.setattr(warnings, "formatwarning", warnings.formatwarning)
        patch.setattr(main, "signal", SimpleNamespace(Signals=[]))
        patch.setattr(sys, "argv", ["puntobanco", *arguments])
        patch.setattr(sys, "path", [*sys.path])
        for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
            patch.setattr(sys, name, stream)
        patch.chdir(folder)
        with pytest.raises(SystemExit) as ended:
            main.main()
    user_files.run_file.cache_clear()  # the user's files, and the modules beside them
    for name in set(sys.modules) - modules:
        if str(sys.modules[name].__dict__.get("__file__")).startswith(str(folder)):
            del sys.modules[name]
    for stream in streams:
        stream.seek(0)
    return subprocess.CompletedProcess(arguments, ended.value.code or 0, streams[1].read(), streams[2].read())


def run_apart(arguments, stdin, folder):
    line = [sys.executable, "-X", "utf8", "-m", "puntobanco", *arguments]
    return subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8", cwd=folder, timeout=300)


@pytest.fixture
def command(tmp_path):
    """Runs `puntobanco` in a scratch directory, and checks its exit status. A new interpreter costs more than most
    commands do, so only `process=True` starts one. --scheduler needs that, since it turns logging off."""

    def run(*arguments, status=0, stdin="", process=False):
        done = (run_apart if process else run_here)(list(map(str, arguments)), stdin, tmp_path)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def script(tmp_path):
    """Runs Python in a process of its own, and returns what it printed."""

    def run(source):
        done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, cwd=tmp_path, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
