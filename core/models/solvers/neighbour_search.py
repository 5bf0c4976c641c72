"""Exact nearest neighbours.

Single-precision matrix products give a lower bound on each distance, tile by tile. Only rows that the
bound cannot rule out are measured, in double precision, so the shortcut never changes the answer.
With very few columns SciPy's k-d tree is quicker, and only the queries with ties are left for that.
"""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...execution import CORES, IMPORT_LOCK, Threads, claim_memory
from ...jit import compiled, inner

QUERIES_PER_TASK = 512
ROWS_PER_TILE = 256
ROWS_PER_SCAN = 32
LEAF_ROWS = 32
SAFE_DEVIATIONS = 3
SAFE_RANKS = 2
# A k-d tree orders the rows from this many rows and up to this many columns ...
TREE_FROM_ROWS = 5_000
TREE_UP_TO_COLUMNS = 24
# ... and up to this many it does the whole search.
TREE_ALONE_UP_TO_COLUMNS = 7
DOUBLE_SLACK = 1e-12  # distances that differ by less than this share may be equal
SINGLE_SLACK = 1e-6
SINGLE_TINY = 1e-30
SINGLE_LARGE = 1e18  # its square still fits single precision


class _Rows(NamedTuple):
    exact: Floats
    coarse: Floats  # (−2x, ‖x‖²) in single precision, centred and scaled
    numbers: Ints  # each row's place before they were reordered
    scale: float  # turns an exact squared distance into a coarse one


class _Queries(NamedTuple):
    exact: Floats
    coarse: Floats  # (q, 1), so that a product with a coarse row lacks only ‖q‖²
    squared_lengths: Floats


class _Scratch(NamedTuple):
    distances: Floats  # to each query's nearest so far
    passed_over: Floats  # for each query, only rows farther than this
    bounds: Floats  # room for one tile's

    @classmethod
    def of(cls, count: int, k: int) -> _Scratch:
        return cls(
            np.full((count, k), np.inf), np.full(count, np.inf), np.empty(count * ROWS_PER_TILE, np.float32)
        )


class Index:
    def __init__(self, rows: Floats) -> None:
        claim_memory(3 * rows.nbytes)
        self._tree = _tree(rows)
        order = _nearby_together(rows, self._tree)
        exact = rows[order]
        self._centre = rows.mean(axis=0)
        centred = exact - self._centre
        self._scale = 1 / (float(np.abs(centred).max()) or 1)
        centred *= self._scale
        # Twice the rounding error that a product of this length can have in single precision.
        self._discount = 1 - 4 * (rows.shape[1] + 4) * float(np.finfo(np.float32).eps)
        coarse = np.empty((len(rows), rows.shape[1] + 1), np.float32)
        np.multiply(centred, -2, out=coarse[:, :-1])
        coarse[:, -1] = self._discount * np.einsum("ij,ij->i", centred, centred)
        self._rows = _Rows(exact, coarse, order, self._scale**2)
        starts = np.arange(0, len(rows), ROWS_PER_TILE)
        self._tile_lows = np.minimum.reduceat(exact, starts)
        self._tile_highs = np.maximum.reduceat(exact, starts)

    def nearest(self, queries: Floats, k: int) -> Ints:
        """The k nearest rows for each query, nearest first. A tie goes to the earlier row."""
        n, width = self._rows.exact.shape
        if queries.shape[1] != width or not 1 <= k <= n:
            raise ValueError("the queries or k do not fit the rows")
        order = _nearby_together(queries, _tree(queries) if n >= TREE_FROM_ROWS else None)
        parts = [order[start : start + QUERIES_PER_TASK] for start in range(0, len(order), QUERIES_PER_TASK)]
        nearest = np.empty((len(queries), k), np.int64)
        searches = Threads(CORES).run(lambda _, part: self._search(queries[part], k), None, parts)
        for position, part_nearest in searches:
            nearest[parts[position]] = part_nearest
        return nearest

    def _search(self, queries: Floats, k: int) -> Ints:
        if self._tree is None or queries.shape[1] > TREE_ALONE_UP_TO_COLUMNS:
            return self._scan(queries, k, hopeful=self._tree is None)
        distances, nearest = self._tree.query(queries, k + 1)
        # The tree breaks ties at will.
        tied = ~(distances[:, 1:] > distances[:, :-1] * (1 + DOUBLE_SLACK)).all(axis=1)
        nearest[tied, :k] = self._scan(queries[tied], k)
        return np.asarray(nearest[:, :k])

    def _scan(self, queries: Floats, k: int, hopeful: bool = False) -> Ints:
        nearest = np.zeros((len(queries), k), np.int64)
        sure = np.empty(len(queries), np.bool_)
        n_tiles = len(self._tile_lows)
        ranks = _likely_ranks(n_tiles, k) if hopeful else np.full(n_tiles, k - 1)
        # Large groups multiply fastest, but with few columns small ones rule out far more rows.
        step = QUERIES_PER_TASK // (4 if queries.shape[1] <= TREE_UP_TO_COLUMNS else 1)
        for start in range(0, len(queries), step):
            group = slice(start, start + step)
            tiles, gaps = self._tiles_by_distance(queries[group])
            coarsened = self._coarsened(queries[group])
            scratch = _Scratch.of(*nearest[group].shape)
            _search_tiles(coarsened, self._rows, tiles, gaps, ranks, nearest[group], scratch)
            sure[group] = scratch.distances[:, -1] <= scratch.passed_over
        if hopeful and not sure.all():
            nearest[~sure] = self._scan(queries[~sure], k)
        return nearest

    def _coarsened(self, queries: Floats) -> _Queries:
        centred = (queries - self._centre) * self._scale
        coarse = np.ones((len(queries), queries.shape[1] + 1), np.float32)
        coarse[:, :-1] = centred.clip(-SINGLE_LARGE, SINGLE_LARGE)
        return _Queries(queries, coarse, self._discount * np.einsum("ij,ij->i", centred, centred))

    def _tiles_by_distance(self, queries: Floats) -> tuple[Ints, Floats]:
        """The tiles, nearest first, and the squared gap between each one's box and the queries' box."""
        low = queries.min(axis=0)
        high = queries.max(axis=0)
        gaps = (np.maximum(np.maximum(self._tile_lows - high, low - self._tile_highs), 0) ** 2).sum(axis=1)
        between_centres = ((self._tile_lows + self._tile_highs - low - high) ** 2).sum(axis=1)
        return np.lexsort((between_centres, gaps)), gaps


def _tree(rows: Floats) -> Any:
    if rows.shape[1] > TREE_UP_TO_COLUMNS or len(rows) < TREE_FROM_ROWS // 4:
        return None
    with IMPORT_LOCK:
        from scipy.spatial import cKDTree  # slow to import, and small tables never need it

    return cKDTree(rows, leafsize=LEAF_ROWS, compact_nodes=False)


def _nearby_together(rows: Floats, tree: Any) -> Ints:
    """A k-d tree's order makes tiles compact, so that most can be skipped whole. Failing that, any order."""
    if tree is None:
        return np.random.default_rng(0).permutation(len(rows))
    return np.asarray(tree.indices, np.int64)


def _likely_ranks(n_tiles: int, k: int) -> Ints:
    """For each tile of shuffled rows: a rank among the rows so far that is almost surely beyond the final k.

    With a tenth of the rows seen, about k / 10 of the k nearest are among them. Measuring only rows that
    would rank this high saves most of the work for a large k.
    """
    expected = k * np.arange(1, n_tiles + 1) / n_tiles
    ranks = expected + SAFE_DEVIATIONS * np.sqrt(expected) + SAFE_RANKS
    return np.asarray(np.minimum(ranks, k - 1), np.int64)


@compiled
def _search_tiles(
    queries: _Queries, rows: _Rows, tiles: Ints, gaps: Floats, ranks: Ints, nearest: Ints, scratch: _Scratch
) -> None:
    """Fill `nearest`: bound the distances to a tile's rows, and measure those that the bounds let through.

    The n-th tile lets through what could beat a query's neighbour at `ranks[n]`.
    """
    exact_queries, coarse_queries, squared_lengths = queries
    exact_rows, coarse_rows, numbers, scale = rows
    count, k = nearest.shape
    distances, passed_over, space = scratch
    farthest = np.inf
    for turn in range(len(tiles)):
        if gaps[tiles[turn]] * (1 - DOUBLE_SLACK) > farthest:
            break
        first = tiles[turn] * ROWS_PER_TILE
        size = min(ROWS_PER_TILE, len(exact_rows) - first)
        bounds = space[: count * size].reshape(count, size)
        np.dot(coarse_queries, coarse_rows[first : first + size].T, bounds)
        rank = ranks[turn]
        farthest = 0.0
        for q in range(count):
            limit = _coarse_limit(distances[q, rank], scale, squared_lengths[q])
            if not _all_above(bounds, q, 0, size, limit):
                for start in range(0, size, ROWS_PER_SCAN):
                    if _all_above(bounds, q, start, min(ROWS_PER_SCAN, size - start), limit):
                        continue
                    for j in range(start, min(start + ROWS_PER_SCAN, size)):
                        if bounds[q, j] > limit:
                            continue
                        distance = _squared_distance(exact_queries, q, exact_rows, first + j)
                        _insert(distances, nearest, q, distance, numbers[first + j])
                        limit = _coarse_limit(distances[q, rank], scale, squared_lengths[q])
            passed_over[q] = min(passed_over[q], distances[q, rank])
            farthest = max(farthest, distances[q, k - 1])


@inner
def _coarse_limit(distance: float, scale: float, squared_length: float) -> np.float32:
    """A row whose bound is above this is surely farther than `distance`."""
    return np.float32(distance * scale * (1 + SINGLE_SLACK) - squared_length + SINGLE_TINY)


@inner
def _all_above(bounds: Floats, query: int, start: int, count: int, limit: np.float32) -> bool:
    above = np.int32(0)
    for j in range(np.uint64(start), np.uint64(start + count)):  # unsigned, so that the loop vectorises
        above = np.int32(above + np.int32(bounds[query, j] > limit))
    return bool(above == count)


@inner
def _squared_distance(queries: Floats, query: int, rows: Floats, row: int) -> float:
    distance = 0.0
    for j in range(rows.shape[1]):
        distance += (queries[query, j] - rows[row, j]) ** 2
    return distance


@inner
def _insert(distances: Floats, nearest: Ints, query: int, distance: float, number: int) -> None:
    """Put a row in its place among a query's nearest, if it has one. The last of them then drops out."""
    k = np.uint64(distances.shape[1])
    one = np.uint64(1)  # unsigned throughout, so that the loops vectorise
    place = np.uint64(0)
    for j in range(k):
        place += np.uint64(distances[query, j] < distance)
    while place < k and distances[query, place] == distance and nearest[query, place] <= number:
        place += one
    if place == k:
        return
    for back in range(one, k - place):
        distances[query, k - back] = distances[query, k - back - one]
    for back in range(one, k - place):
        nearest[query, k - back] = nearest[query, k - back - one]
    distances[query, place] = distance
    nearest[query, place] = number
