"""The rows, arranged for searching.

A first search takes shortcuts that suit nearly all queries, and knows for which ones they failed. A careful
search follows for those. With very few columns SciPy's k-d tree makes the first, and fails only on ties.
"""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from ....arrays import Floats, Ints, Mask, aligned
from ....caching import cached_property
from ....execution import IMPORT_LOCK, claim_memory, side_by_side
from .grid import Grid, choose_grids
from .packing import LANES, GridRows
from .scan import DOUBLE_SLACK, ROWS_PER_TILE, Route, Rows, scan

NEARBY_QUERIES = 128  # large groups multiply fastest, but in a tree's order small ones skip far more tiles
QUERIES_PER_TREE_TASK = 512
LEAF_ROWS = 32
SAFE_DEVIATIONS = 3
SAFE_RANKS = 1
# A k-d tree orders the rows from this many rows and up to this many columns ...
TREE_FROM_ROWS = 5_000
TREE_UP_TO_COLUMNS = 24
# ... and up to this many it makes the first search.
TREE_ALONE_UP_TO_COLUMNS = 7

type Search = Callable[[Floats], tuple[Ints, Mask]]  # the nearest rows, and whether they are sure
type Task = tuple[Search, Ints]  # with the places of its queries


class Index:
    def __init__(self, rows: Floats, k: int) -> None:
        if not 1 <= k <= len(rows):
            raise ValueError("k does not fit the rows")
        claim_memory(2 * rows.nbytes)
        self._k = k
        self._tree = _tree(rows)
        self._sorts_queries = self._tree is not None and len(rows) >= TREE_FROM_ROWS
        self._order = _nearby_together(rows, self._tree)
        self._exact = aligned(rows, self._order)
        self._quick_grid, self._fine_grid = choose_grids(self._exact, k)
        self._on_grid: dict[Grid, Rows] = {}

    def nearest(self, queries: Floats) -> Ints:
        """The k nearest rows for each query, nearest first. A tie goes to the earlier row."""
        n, width = self._exact.shape
        if queries.shape[1] != width:
            raise ValueError("the queries do not fit the rows")
        order = _nearby_together(queries, _tree(queries) if self._sorts_queries else None)
        nearest = np.empty((len(queries), self._k), np.int64)
        sure = np.zeros(len(queries), np.bool_)

        def perform(task: Task) -> None:
            search, places = task
            nearest[places], sure[places] = search(queries[places])

        covered = self._quick_grid.covers(queries)[order]
        if self._tree is not None and width <= TREE_ALONE_UP_TO_COLUMNS:
            first = _tasks(self._ask_tree, order, QUERIES_PER_TREE_TASK)
        else:
            first = self._scans(order[covered], self._quick_grid, hopeful=self._tree is None)
        side_by_side(perform, first, len(queries) * n)
        left = ~sure[order]
        careful = self._scans(order[left & covered], self._quick_grid, hopeful=False)
        careful += self._scans(order[left & ~covered], self._fine_grid, hopeful=False)
        side_by_side(perform, careful, len(queries) * n)
        return nearest

    def _ask_tree(self, queries: Floats) -> tuple[Ints, Mask]:
        distances, nearest = self._tree.query(queries, self._k + 1)
        # The tree breaks ties at will.
        return nearest[:, :-1], (distances[:, 1:] > distances[:, :-1] * (1 + DOUBLE_SLACK)).all(axis=1)

    def _scans(self, places: Ints, grid: Grid, hopeful: bool) -> list[Task]:
        if len(places) and grid not in self._on_grid:
            self._on_grid[grid] = Rows(self._exact, self._order, GridRows.of(self._exact, grid))
        most = NEARBY_QUERIES if self._sorts_queries else grid.fields * LANES
        return _tasks(partial(self._scan, grid, hopeful), places, most)

    def _scan(self, grid: Grid, hopeful: bool, queries: Floats) -> tuple[Ints, Mask]:
        count = ceil(len(self._exact) / ROWS_PER_TILE)
        ranks = _likely_ranks(count, self._k) if hopeful else np.full(count, self._k - 1)
        if self._tree is None:
            route = Route(np.arange(count), np.zeros(count), ranks)
        else:
            route = Route(*self._tiles_by_distance(queries), ranks)
        return scan(queries, self._on_grid[grid], grid, route, self._k)

    @cached_property
    def _tile_boxes(self) -> tuple[Floats, Floats]:
        starts = np.arange(0, len(self._exact), ROWS_PER_TILE)
        return np.minimum.reduceat(self._exact, starts), np.maximum.reduceat(self._exact, starts)

    def _tiles_by_distance(self, queries: Floats) -> tuple[Ints, Floats]:
        """The tiles, nearest first, and the squared gap between each one's box and the queries' box."""
        tile_lows, tile_highs = self._tile_boxes
        low = queries.min(axis=0)
        high = queries.max(axis=0)
        gaps = (np.maximum(np.maximum(tile_lows - high, low - tile_highs), 0) ** 2).sum(axis=1)
        between_centres = ((tile_lows + tile_highs - low - high) ** 2).sum(axis=1)
        tiles = np.lexsort((between_centres, gaps))
        return tiles, gaps[tiles]


def _tasks(search: Search, places: Ints, most: int) -> list[Task]:
    parts = np.array_split(places, ceil(len(places) / most)) if len(places) else []
    return [(search, part) for part in parts]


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
