"""The CPUs and the memory that this process may use.

A container's limits show neither in the CPU affinity nor in the size of the RAM, so Linux control groups are read too.
Paths are plain text here, because every run asks for its CPUs, and pathlib is slow to import.
"""

import functools
import math
import os
import sys
from collections.abc import Iterator

from .errors import BadValueError

_ADDRESS_SPACE = 2**47  # bytes; it stands in for the memory where the system does not say


def usable_cpus() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else (os.cpu_count() or 1)
    quota = cpu_quota()
    return allowed if quota is None else min(allowed, quota)


@functools.cache
def cpu_quota(root: str = "") -> int | None:
    """The CPUs' worth of time that Linux control groups allow, rounded up. None if they set no limit."""
    quotas = []
    for group in _control_groups(root, "cpu"):
        # Version 2 of control groups has both numbers in one file, and version 1 has a file for each.
        limit = _numbers_in(group, "cpu.max") or _numbers_in(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(limit) == 2 and min(limit) > 0:
            time_allowed, period = limit
            quotas.append(math.ceil(time_allowed / period))
    return min(quotas, default=None)


@functools.cache
def usable_memory(root: str = "") -> int | None:
    """The memory in bytes, or None where the system does not say."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.virtual_memory().total)
    limits = []
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for group in _control_groups(root, "memory"):
        limits += _numbers_in(group, "memory.max") or _numbers_in(group, "memory.limit_in_bytes")
    return min((limit for limit in limits if limit > 0), default=None)


def check_fits(size: int, request: str, remedy: str, argument: str | None = None) -> None:
    """Refuses a request for more bytes than fit. The system might grant them, and kill the process as they fill."""
    memory = usable_memory() or _ADDRESS_SPACE
    if size > memory:
        raise BadValueError(
            f"{request} needs {size / 2**30:,.1f} GiB of memory, and this process may use {memory / 2**30:,.1f} GiB",
            argument=argument,
            remedy=remedy,
        )


def _control_groups(root: str, controller: str) -> Iterator[str]:
    """The folders of this process's control group and of its ancestors, since a limit on any of them applies."""
    for line in _text_of(f"{root}/proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:  # Version 2 has one hierarchy for all controllers.
            mount = f"{root}/sys/fs/cgroup"
        elif controller in controllers.split(","):
            mount = f"{root}/sys/fs/cgroup/{controller}"
        else:
            continue
        folders = [name for name in group.split("/") if name]
        for depth in range(len(folders) + 1):
            yield "/".join([mount, *folders[:depth]])


def _numbers_in(folder: str, *files: str) -> list[int]:
    """The numbers in those of the files that exist. There are none if a file says "max", which means no limit."""
    words = []
    for file in files:
        words += _text_of(f"{folder}/{file}").split()
    if not all(word.lstrip("-").isdigit() for word in words):
        return []
    return [int(word) for word in words]


def _text_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
