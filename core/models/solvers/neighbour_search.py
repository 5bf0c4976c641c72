"""Exact nearest neighbours.

Single-precision matrix products give a lower bound on each distance, tile by tile. Only rows that the
bound cannot rule out are measured, in double precision, so the shortcut never changes the answer.
With very few columns SciPy's k-d tree is quicker, and only the queries with ties are left for that.
"""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...execution import CORES, Threads
from ...jit import compiled

QUERIES_PER_TASK, ROW_TILE, SCAN = 512, 256, 64
TREE_FROM_ROWS, TREE_UP_TO_COLUMNS, TREE_ALONE_UP_TO_COLUMNS = 5_000, 24, 7


class Index:
    def __init__(self, rows: Floats) -> None:
        self._tree = _tree(rows)
        self._order = _nearby_together(rows, self._tree)
        self._rows = rows[self._order]
        self._centre = rows.mean(axis=0)
        centred = self._rows - self._centre
        self._scale = 1 / (float(np.abs(centred).max()) or 1)
        centred *= self._scale
        # Twice the rounding error that a product of this length can have in single precision.
        self._discount = 1 - 4 * (rows.shape[1] + 4) * float(np.finfo(np.float32).eps)
        self._coarse = np.empty((len(rows), rows.shape[1] + 1), np.float32)
        np.multiply(centred, -2, out=self._coarse[:, :-1])
        self._coarse[:, -1] = self._discount * np.einsum("ij,ij->i", centred, centred)
        starts = np.arange(0, len(rows), ROW_TILE)
        self._low, self._high = (
            np.minimum.reduceat(self._rows, starts),
            np.maximum.reduceat(self._rows, starts),
        )

    def nearest(self, queries: Floats, k: int) -> Ints:
        """The k nearest rows for each query, nearest first. A tie goes to the earlier row."""
        if queries.shape[1] != self._rows.shape[1] or not 1 <= k <= len(self._rows):
            raise ValueError("the queries or k do not fit the rows")
        order = _nearby_together(queries, _tree(queries) if len(self._rows) >= TREE_FROM_ROWS else None)
        parts = [order[start : start + QUERIES_PER_TASK] for start in range(0, len(order), QUERIES_PER_TASK)]
        found = np.empty((len(queries), k), np.int64)
        for position, nearest in Threads(CORES).run(
            lambda _, part: self._search(queries[part], k), None, parts
        ):
            found[parts[position]] = nearest
        return found

    def _search(self, queries: Floats, k: int) -> Ints:
        if self._tree is None or queries.shape[1] > TREE_ALONE_UP_TO_COLUMNS:
            return self._scan(queries, k)
        distances, nearest = self._tree.query(queries, k + 1)
        tied = ~(distances[:, 1:] > distances[:, :-1] * (1 + 1e-12)).all(axis=1)  # which it breaks at will
        nearest[tied, :k] = self._scan(queries[tied], k)
        return np.asarray(nearest[:, :k])

    def _scan(self, queries: Floats, k: int) -> Ints:
        centred = (queries - self._centre) * self._scale
        coarse = np.ones((len(queries), queries.shape[1] + 1), np.float32)
        coarse[:, :-1] = centred.clip(-1e18, 1e18)
        lengths = self._discount * np.einsum("ij,ij->i", centred, centred)
        nearest = np.zeros((len(queries), k), np.int64)
        # Large tiles multiply fastest, but with few columns small ones rule out far more rows.
        step = QUERIES_PER_TASK // (4 if queries.shape[1] <= TREE_UP_TO_COLUMNS else 1)
        for start in range(0, len(queries), step):
            tile = slice(start, start + step)
            low, high = queries[tile].min(axis=0), queries[tile].max(axis=0)
            gaps = (np.maximum(np.maximum(self._low - high, low - self._high), 0) ** 2).sum(axis=1)
            between = ((self._low + self._high - low - high) ** 2).sum(axis=1)
            _search_tile(
                queries[tile], coarse[tile], lengths[tile], self._rows, self._coarse, self._order,
                np.lexsort((between, gaps)), gaps, self._scale**2, nearest[tile],
            )  # fmt: skip
        return nearest


def _tree(rows: Floats) -> Any:
    if rows.shape[1] > TREE_UP_TO_COLUMNS or len(rows) < TREE_FROM_ROWS // 4:
        return None
    from scipy.spatial import cKDTree  # slow to import, and small tables never need it

    return cKDTree(rows, leafsize=32, compact_nodes=False)


def _nearby_together(rows: Floats, tree: Any) -> Ints:
    """A k-d tree's order makes tiles compact, so that most can be skipped whole."""
    return np.arange(len(rows)) if tree is None else np.asarray(tree.indices, np.int64)


@compiled
def _all_above(bounds: Floats, query: int, start: int, count: int, limit: np.float32) -> bool:
    above = np.int32(0)
    for j in range(np.uint64(start), np.uint64(start + count)):  # unsigned, so that the loop vectorises
        above = np.int32(above + np.int32(bounds[query, j] > limit))
    return bool(above == count)


@compiled
def _search_tile(
    queries: Floats, coarse_queries: Floats, lengths: Floats, rows: Floats, coarse_rows: Floats,
    numbers: Ints, tiles: Ints, gaps: Floats, scale: float, nearest: Ints,
) -> None:  # fmt: skip
    count, k = nearest.shape
    distances = np.empty((count, k))
    distances[:] = np.inf
    space = np.empty(count * ROW_TILE, np.float32)
    farthest = np.inf
    for tile in tiles:
        if gaps[tile] * (1 - 1e-12) > farthest:
            break
        first = tile * ROW_TILE
        size = min(ROW_TILE, len(rows) - first)
        bounds = space[: count * size].reshape(count, size)
        np.dot(coarse_queries, coarse_rows[first : first + size].T, bounds)
        farthest = 0.0
        for q in range(count):
            limit = np.float32(distances[q, k - 1] * scale * (1 + 1e-6) - lengths[q] + 1e-30)
            if not _all_above(bounds, q, 0, size, limit):
                for start in range(0, size, SCAN):
                    if _all_above(bounds, q, start, min(SCAN, size - start), limit):
                        continue
                    for j in range(start, min(start + SCAN, size)):
                        if bounds[q, j] > limit:
                            continue
                        distance, number, place = 0.0, numbers[first + j], k
                        for c in range(rows.shape[1]):
                            distance += (queries[q, c] - rows[first + j, c]) ** 2
                        while place and (
                            distance < distances[q, place - 1]
                            or (distance == distances[q, place - 1] and number < nearest[q, place - 1])
                        ):
                            place -= 1
                            if place + 1 < k:
                                distances[q, place + 1], nearest[q, place + 1] = (
                                    distances[q, place],
                                    nearest[q, place],
                                )
                        if place < k:
                            distances[q, place], nearest[q, place] = distance, number
                            limit = np.float32(distances[q, k - 1] * scale * (1 + 1e-6) - lengths[q] + 1e-30)
            farthest = max(farthest, distances[q, k - 1])
