import signal
import subprocess
import sys
from contextlib import suppress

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


@pytest.fixture
def command(tmp_path):
    """Runs `puntobanco` in a scratch directory, and checks its exit status."""

    def run(*arguments, status=0, stdin=""):
        line = [sys.executable, "-X", "utf8", "-m", "puntobanco", *map(str, arguments)]
        done = subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=300)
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
