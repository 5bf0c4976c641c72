"""One group of queries against the rows, tile by tile. Only rows that cannot be ruled out are measured."""

from typing import NamedTuple

import numpy as np

from ....arrays import CACHE_LINE_FLOATS, Floats, Ints, Mask, aligned
from ....jit import compiled, inner, prefetch
from .grid import Grid
from .packing import STRIP_ROWS, GridRows, PackedQueries, find_candidates, set_limits

ROWS_PER_TILE = 20 * STRIP_ROWS
LEAP = np.uint64(32)  # neighbours that make way together, which pays when k is in the hundreds
DOUBLE_SLACK = 1e-12  # distances that differ by less than this share may be equal


class Rows(NamedTuple):
    exact: Floats
    numbers: Ints  # each row's place before they were reordered
    on_grid: GridRows


class Route(NamedTuple):
    """One entry for each visit to a tile."""

    tiles: Ints
    gaps: Floats  # a squared distance that no row of this tile or a later one is within
    ranks: Ints  # a query's limit falls to its neighbour of this rank


class _Found(NamedTuple):
    """For each query, its nearest rows so far. The arrays from `pairs` on are working room."""

    nearest: Ints
    distances: Floats
    limits: Floats  # only rows farther than this have been passed over
    pairs: Ints
    pair_distances: Floats


def scan(queries: Floats, rows: Rows, grid: Grid, route: Route, k: int) -> tuple[Ints, Mask]:
    """Each query's k nearest rows, and whether they are sure, as they are if every rank is the last."""
    count = len(queries)
    found = _Found(
        nearest=np.full((count, k), len(rows.exact)),
        distances=np.full((count, k), np.inf),
        limits=np.full(count, np.inf),
        pairs=np.empty((count * STRIP_ROWS, 2), np.uint32),
        pair_distances=np.empty(count * STRIP_ROWS),
    )
    _scan_tiles(aligned(queries), PackedQueries.of(queries, grid), rows, route, found)
    return found.nearest, found.distances[:, -1] <= found.limits


@compiled
def _scan_tiles(queries: Floats, packed: PackedQueries, rows: Rows, route: Route, found: _Found) -> None:
    n, width = rows.exact.shape
    for visit in range(len(route.tiles)):
        if _all_below(found.limits, route.gaps[visit] * (1 - DOUBLE_SLACK)):
            break
        start = route.tiles[visit] * ROWS_PER_TILE
        stop = min(start + ROWS_PER_TILE, n)
        row_error = 0.0
        for row in range(start, stop):
            row_error = max(row_error, rows.on_grid.errors[row])
        for first in range(start, stop, STRIP_ROWS):
            if first == start or visit == 0:  # in the first tile, the limits fall quickly
                set_limits(packed, found.limits, row_error)
            for cell in range(first * width, min(first + STRIP_ROWS, n) * width, CACHE_LINE_FLOATS):
                prefetch(rows.exact, cell)
            count = find_candidates(packed, rows.on_grid, first, found.pairs)
            for pair in range(_measure(queries, rows.exact, count, found)):
                query, candidate = found.pairs[pair, 0], found.pairs[pair, 1]
                _insert(found, query, route.ranks[visit], found.pair_distances[pair], rows.numbers[candidate])


@inner
def _all_below(values: Floats, bound: float) -> bool:
    for place in range(len(values)):  # noqa: SIM110 (numba takes no generator)
        if values[place] >= bound:
            return False
    return True


@inner
def _measure(queries: Floats, rows: Floats, count: int, found: _Found) -> int:
    """Of the first `count` pairs, keep those within their query's limit. Gives how many they are."""
    _, _, limits, pairs, pair_distances = found
    kept = np.uint64(0)
    for pair in range(count):
        query, row = pairs[pair, 0], pairs[pair, 1]
        if query >= len(queries) or row >= len(rows):  # padding, which only a NaN lets through
            continue
        distance = 0.0
        for j in range(rows.shape[1]):
            distance += (queries[query, j] - rows[row, j]) ** 2
        # No branch waits for the distance, so that several are worked out at once.
        pairs[kept, 0], pairs[kept, 1] = query, row
        pair_distances[kept] = distance
        kept += np.uint64(distance <= limits[query])
    return int(np.int64(kept))


@inner
def _insert(found: _Found, query: int, rank: int, distance: float, number: int) -> None:
    """Put a row in its place among a query's nearest. The first past the limit drops out, or the last."""
    nearest, distances, limits, _, _ = found
    one = np.uint64(1)  # unsigned, so that no index is checked for being negative
    last = np.uint64(nearest.shape[1] - 1)
    place = np.uint64(rank)
    while place < last and distances[query, place] <= limits[query]:
        place += one
    if (distances[query, place], nearest[query, place]) < (distance, number):
        return
    while place > LEAP and distance < distances[query, place - LEAP]:
        for back in range(LEAP):
            distances[query, place - back] = distances[query, place - back - one]
        for back in range(LEAP):
            nearest[query, place - back] = nearest[query, place - back - one]
        place -= LEAP
    while place and (distance, number) < (distances[query, place - one], nearest[query, place - one]):
        distances[query, place] = distances[query, place - one]
        nearest[query, place] = nearest[query, place - one]
        place -= one
    distances[query, place] = distance
    nearest[query, place] = number
    limits[query] = min(limits[query], distances[query, rank])
