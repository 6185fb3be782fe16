"""What this process may use of the machine. A container's limits are not in its affinity or its RAM."""

import functools
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from .errors import BadValueError


def usable_cpus() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, cpu_quota() or allowed)


@functools.cache
def cpu_quota(root: Path = Path("/")) -> int | None:
    """The CPUs' worth of time that Linux control groups allow, rounded up."""
    quotas = []
    for group in _control_groups(root, "cpu"):
        limit = _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        if len(limit) == 2 and min(limit) > 0:
            quotas.append(math.ceil(limit[0] / limit[1]))
    return min(quotas, default=None)


@functools.cache
def usable_memory(root: Path = Path("/")) -> int | None:
    """In bytes, or None where the system does not say."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.virtual_memory().total)
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")] if hasattr(os, "sysconf") else []
    for group in _control_groups(root, "memory"):
        limits += _numbers(group / "memory.max") or _numbers(group / "memory.limit_in_bytes")
    return min((limit for limit in limits if limit > 0), default=None)


def check_fits(size: int, request: str, remedy: str) -> None:
    """Refuses what would not fit. The system might grant it, and kill the process when it is filled."""
    memory = usable_memory() or 2**47
    if size > memory:
        raise BadValueError(
            f"{request} needs {size / 2**30:,.1f} GiB of memory, and this process may use "
            f"{memory / 2**30:,.1f} GiB. {remedy}"
        )


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and its ancestors, in either version of the hierarchy."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            relative = Path(group.lstrip("/"))
            yield from (mount / part for part in (relative, *relative.parents))


def _numbers(*files: Path) -> list[int]:
    """The numbers in some files; none if a file is missing or says "max"."""
    words = [word for file in files for word in _read(file).split()]
    return [int(word) for word in words] if all(word.lstrip("-").isdigit() for word in words) else []


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
