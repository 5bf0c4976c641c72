"""Array types, and small helpers for walking through long arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]

BLOCK_CELLS = 500_000
CACHE_DIVISOR = 4  # a block that is passed over several times is this many times smaller
CACHE_LINE_FLOATS = 8


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows, short enough that a temporary array `width` wide stays in the CPU's cache."""
    step = max(64, BLOCK_CELLS // max(width, 1))
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def aligned(values: Floats, rows: Ints | None = None) -> Floats:
    """A copy, of some rows or of all, that starts on a cache line. Vector loads across two lines are slow."""
    rows = np.arange(len(values)) if rows is None else rows
    size = len(rows) * values[:1].size
    room = np.empty(size + CACHE_LINE_FLOATS)
    start = -(room.ctypes.data // room.itemsize) % CACHE_LINE_FLOATS
    return values.take(rows, 0, room[start : start + size].reshape(len(rows), *values.shape[1:]), "clip")


def spaced(count: int, most: int) -> Ints:
    """At most `most` evenly spaced positions below `count`, both ends included."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def geometric(low: float, high: float, most: int) -> Ints:
    """At most `most` whole numbers from `low` to `high`, evenly spaced on a log scale."""
    return np.unique(np.geomspace(low, high, most).round().astype(np.int64))
