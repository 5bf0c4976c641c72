"""Timing functions and processes."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from time import perf_counter


def timed[T](work: Callable[[], T], budget: float = 2.0, most: int = 7) -> tuple[float, T]:
    """The shortest of as many runs as start within `budget` seconds, and the last result."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        began = perf_counter()
        result = work()
        times.append(perf_counter() - began)
    return min(times), result


def timed_in_turn(works: Sequence[Callable[[], object]], turns: int) -> list[float]:
    """Each one's shortest time. They take turns, so that a busy moment does not fall on one alone."""
    times = [[timed(work, most=1)[0] for work in works] for _ in range(turns)]
    return [min(column) for column in zip(*times, strict=True)]


def python(*words: object, **variables: str) -> str:
    """What a new Python process prints."""
    return subprocess.check_output([sys.executable, *map(str, words)], text=True, env=os.environ | variables)
