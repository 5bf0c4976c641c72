"""One way to time things."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T], budget: float = 2.0, most: int = 7) -> tuple[float, T]:
    """The shortest of as many runs as start within `budget` seconds, and the last result."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        began = perf_counter()
        result = work()
        times.append(perf_counter() - began)
    return min(times), result
