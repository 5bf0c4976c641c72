"""How much memory this host really has, and how much of it this process holds."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

USABLE_SHARE = 0.85  # the rest is for the system, and for what an estimate misses
IDLE_BYTES = 450_000_000  # the libraries and compiled loops, before any data
MIN_WORKING_BYTES = 100_000_000


def budget_bytes() -> int:
    """The most that this process may hold."""
    return int(USABLE_SHARE * int(os.environ.get("CLFLAB_MEMORY_BYTES") or host_bytes()))


def working_bytes() -> int:
    """The part of the budget that is left for data."""
    return max(budget_bytes() - IDLE_BYTES, MIN_WORKING_BYTES)


@cache
def host_bytes(root: Path = Path("/")) -> int:
    """The machine's memory or, in a container or a service, the tightest limit on it."""
    limits = [psutil.virtual_memory().total]
    for file in _cgroup_limit_files(root):
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(file.read_text()))
    return min(limits)


def _cgroup_limit_files(root: Path) -> Iterator[Path]:
    """For this process's control group and each one above it, in both versions of Linux's layout."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            if not controllers:
                yield root / "sys/fs/cgroup" / folder / "memory.max"
            elif "memory" in controllers.split(","):
                yield root / "sys/fs/cgroup/memory" / folder / "memory.limit_in_bytes"


def resident_bytes() -> int:
    return psutil.Process().memory_info().rss
