"""Sending many rows through many trees.

Each input is first replaced by its rank among the thresholds, a number small enough for the processor to
compare dozens at once. All rows then pass a tree's busy nodes together, and each walks the rest alone.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...jit import compiled, inner
from ...limits import enforce
from .tree_inputs import MAX_LEVELS

WORD_BITS = 32
BUSY_SHARE = 0.005  # of the training rows; testing all rows at a node costs as much as walking this many
BUSY_TREE_NODES = 255  # in a tree no larger than this, all nodes count as busy
GAP_LEVEL = MAX_LEVELS
BYTES_PER_TURN = 64  # while they are worked out


class Splits(NamedTuple):
    """The arrays of a `TreeSum` that steer a row, in a form that compiled code takes."""

    links: Ints
    thresholds: Floats
    gaps_left: Ints
    level_sets: Ints
    levels: Ints


class _Turns(NamedTuple):
    """The right turns at busy nodes, parents first. Nodes are numbered from their own tree's root.

    A row is held at the node that it would reach by going left at every busy one, so only a right turn
    moves it. A split on a category has a turn for each run of levels that go right.
    """

    tested: Ints  # the input
    lowest: Ints  # rank that turns
    span: Ints  # from there to the highest
    source: Ints
    target: Ints


class _Trees(NamedTuple):
    roots: Ints
    outputs: Ints
    entries: Ints  # where rows are held at first
    first_turns: Ints  # for each tree, and one past the last
    walked: Mask  # whether it has inner nodes that are not busy


class TreeScorer:
    def __init__(self, splits: Splits, roots: Ints, outputs: Ints, values: Floats, cover: Floats) -> None:
        self._splits = splits
        self._values = np.ascontiguousarray(values.T)
        links = splits.links
        sizes = np.diff(roots, append=len(links))
        root_of = np.repeat(roots, sizes)
        is_inner = links[:, 0] >= 0
        is_small = np.repeat(sizes <= BUSY_TREE_NODES, sizes)
        busy = is_inner & (is_small | (cover > BUSY_SHARE * cover[root_of]))
        on_levels = splits.level_sets >= 0

        self._ladders, *by_number = _number_ranges(splits, np.flatnonzero(busy & ~on_levels))
        by_level = _level_ranges(splits, np.flatnonzero(busy & on_levels))
        ranges = np.hstack([by_number, by_level])
        nodes, lowest, highest = ranges[:, np.argsort(ranges[0], kind="stable")]
        held_at = _leftmost(links, busy) - root_of
        self._kind = np.uint16 if max(sizes.max(), self._ladders.shape[1]) < 2**16 else np.uint32
        small = np.array([lowest, highest - lowest, held_at[nodes], held_at[links[nodes, 2]]], self._kind)
        self._turns = _Turns(links[nodes, 0], *small)
        first_turns = nodes.searchsorted(np.append(roots, len(links)))
        walked = np.logical_or.reduceat(is_inner & ~busy, roots)
        self._trees = _Trees(roots, outputs, held_at[roots], first_turns, walked)

    def add_leaves(self, columns: Floats, n_categories: int, scores: Floats) -> None:
        """`columns` has a row for each input, the categories first, and `scores` a row for each output."""
        ranks = np.zeros(columns.shape, self._kind)
        numbers = slice(n_categories, None)
        _rank(columns[numbers], self._ladders[numbers], self._ladders.shape[1].bit_length(), ranks[numbers])
        ranks[:n_categories] = np.fmin(columns[:n_categories], GAP_LEVEL)
        _add_leaves(columns, ranks, self._splits, self._trees, self._turns, self._values, scores)


def _number_ranges(splits: Splits, nodes: Ints) -> tuple[Floats, Ints, Ints, Ints]:
    """The ladders, then the nodes with the lowest and the highest rank that goes right at each.

    An input's ladder is its thresholds in rising order, filled up with infinity. A gap ranks beyond it all.
    """
    tested = splits.links[nodes, 0]
    thresholds = splits.thresholds[nodes]
    distinct = {number: np.unique(thresholds[tested == number]) for number in np.unique(tested).tolist()}
    gap_rank = 2 ** (max(map(len, distinct.values()), default=0) + 1).bit_length() - 1
    n_inputs = int(tested.max(initial=-1)) + 1
    _check_size(8 * n_inputs * gap_rank)
    ladders = np.full((n_inputs, gap_rank), np.inf)
    lowest = np.empty(len(nodes), np.int64)
    for number, rungs in distinct.items():
        ladders[number, : len(rungs)] = rungs
        lowest[tested == number] = rungs.searchsorted(thresholds[tested == number]) + 1
    return ladders, nodes, lowest, gap_rank - (splits.gaps_left[nodes] != 0)


def _level_ranges(splits: Splits, nodes: Ints) -> tuple[Ints, Ints, Ints]:
    """For each run of levels that go right: its node, its first level and its last."""
    words = splits.levels[splits.level_sets[nodes]].astype("<u4")
    right = np.unpackbits(~words.view(np.uint8), axis=1, bitorder="little").astype(np.int8)
    right[:, GAP_LEVEL] = splits.gaps_left[nodes] == 0
    edges = np.diff(right, axis=1, prepend=np.int8(0), append=np.int8(0))
    _check_size(BYTES_PER_TURN * int(np.count_nonzero(edges > 0)))
    places, first = np.nonzero(edges > 0)
    return nodes[places], first, np.nonzero(edges < 0)[1] - 1


def _check_size(size: int) -> None:
    """These tables can be far larger than the file that the trees came from."""
    enforce("matrix_bytes", size, "Scoring these trees would take", "use fewer trees")


def _leftmost(links: Ints, busy: Mask) -> Ints:
    """For each node, where going left at every busy one ends."""
    reached = np.where(busy, links[:, 1], np.arange(len(links)))
    while busy[reached].any():
        reached = reached[reached]
    return reached


@inner
def number_goes_left(value: float, threshold: float, gaps_left: bool) -> bool:
    # A gap fails every comparison.
    return not value > threshold if gaps_left else value <= threshold


@inner
def level_goes_left(value: float, levels: Ints, level_set: int, gaps_left: bool) -> bool:
    if np.isnan(value):
        return gaps_left
    level = int(value)
    return bool((levels[level_set, level // WORD_BITS] >> (level % WORD_BITS)) & 1)


@compiled
def _rank(columns: Floats, ladders: Floats, bits: int, ranks: Ints) -> None:
    """A binary search with no branch, for all rows in step. NumPy's takes many times as long."""
    for tested in range(len(ladders)):
        values = columns[tested]
        found = ranks[tested]
        for bit in range(bits - 1, -1, -1):
            rungs = ladders[tested, (1 << bit) - 1 :]
            for row in range(len(values)):
                found[row] += int(not values[row] <= rungs[found[row]]) << bit


@compiled
def _add_leaves(
    columns: Floats, ranks: Ints, splits: Splits, trees: _Trees, turns: _Turns, values: Floats, scores: Floats
) -> None:
    small = ranks.dtype.type  # without these casts, the loop would work on 64 bits
    rows = ranks.shape[1]
    at = np.empty(rows, ranks.dtype)
    for tree in range(len(trees.roots)):
        root = trees.roots[tree]
        entry = small(trees.entries[tree])
        for row in range(rows):
            at[row] = entry
        for turn in range(trees.first_turns[tree], trees.first_turns[tree + 1]):
            tested = ranks[turns.tested[turn]]
            lowest = turns.lowest[turn]
            span = turns.span[turn]
            source = turns.source[turn]
            step = small(turns.target[turn] - source)
            for row in range(rows):
                turning = (small(tested[row] - lowest) <= span) & (at[row] == source)
                at[row] += step * turning
        if trees.walked[tree]:
            for row in range(rows):
                at[row] = _leaf_below(root + at[row], columns, row, splits) - root
        for k in range(len(values)):
            leaves = values[k, root:]
            output = scores[trees.outputs[tree] + k]
            for row in range(rows):
                output[row] += leaves[at[row]]


@inner
def _leaf_below(node: int, columns: Floats, row: int, splits: Splits) -> int:
    links, thresholds, gaps, level_sets, levels = splits
    place = np.uint64(node)
    while links[place, 0] >= 0:
        value = columns[links[place, 0], row]
        if level_sets[place] < 0:
            is_left = number_goes_left(value, thresholds[place], gaps[place] != 0)
        else:
            is_left = level_goes_left(value, levels, level_sets[place], gaps[place] != 0)
        place = np.uint64(links[place, 2 - is_left])
    return int(np.int64(place))
