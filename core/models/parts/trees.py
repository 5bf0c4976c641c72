"""Decision trees as flat arrays: the form in which boosting, a tree and a forest are saved and explained."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...caching import cached_property
from ...execution import checkpoint
from ...jit import compiled, inner
from ...matrix import Matrix
from ..rules import Rule
from .tree_inputs import TreeInputs

LEAF = -1
NO_LEVELS = -1
WORD_BITS = 32
WORDS_PER_SET = 8
BEYOND_ALL = 1e300  # the threshold that parts gaps from all numbers; JSON has no infinity
BLOCK_ROWS = 1024
BUSY_SHARE = 0.03


class Splits(NamedTuple):
    """The arrays of a `TreeSum` that steer a row, in a form that compiled code takes."""

    links: Ints
    thresholds: Floats
    gaps_left: Ints
    level_sets: Ints
    levels: Ints


@dataclass(frozen=True)
class TreeSum(Rule):
    """`start` plus one leaf's log-odds from each tree. Tree t adds to the scores from `outputs[t]` on."""

    inputs: TreeInputs
    start: Floats  # (outputs,)
    roots: Ints  # (trees,)
    outputs: Ints  # (trees,)
    links: Ints  # (nodes, 3): the input that is tested, or LEAF; the left child; the right child
    thresholds: Floats  # a number up to this goes left
    gaps_left: Ints  # 1 where a gap goes left
    level_sets: Ints  # for a split on a category its row of `levels`, else NO_LEVELS
    levels: Ints  # (sets, WORDS_PER_SET): a bit for each level that goes left
    values: Floats  # (nodes, 1 or outputs)
    cover: Floats  # the training rows that reached each node

    def __post_init__(self) -> None:
        # The compiled walk checks nothing, and these arrays can come from a file.
        if not (self._shapes_fit() and self._references_fit()):
            raise ValueError("the trees are malformed")

    def _shapes_fit(self) -> bool:
        nodes = len(self.links)
        per_node = (self.thresholds, self.gaps_left, self.level_sets, self.cover)
        return (
            self.links.shape == (nodes, 3)
            and all(array.shape == (nodes,) for array in per_node)
            and self.values.shape in ((nodes, 1), (nodes, len(self.start)))
            and self.levels.shape[1:] == (WORDS_PER_SET,)
            and self.start.ndim == self.roots.ndim == 1
            and self.roots.shape == self.outputs.shape
        )

    def _references_fit(self) -> bool:
        inner = np.flatnonzero(self.links[:, 0] >= 0)
        children = self.links[inner, 1:]
        on_levels = self.level_sets[inner] >= 0
        if self.roots[:1].tolist() != [0] or (self.ends <= self.roots).any():
            return False
        tree_ends = np.repeat(self.ends, self.ends - self.roots)
        return bool(
            ((children > inner[:, None]) & (children < tree_ends[inner, None])).all()
            and ((self.outputs >= 0) & (self.outputs <= len(self.start) - self.values.shape[1])).all()
            and (self.links[:, 0] < len(self.inputs)).all()
            and (self.links[inner[on_levels], 0] < len(self.inputs.categories)).all()
            and (self.level_sets < len(self.levels)).all()
        )

    @cached_property
    def splits(self) -> Splits:
        return Splits(self.links, self.thresholds, self.gaps_left, self.level_sets, self.levels)

    @cached_property
    def ends(self) -> Ints:
        """One past each tree's last node."""
        return np.append(self.roots[1:], len(self.links))

    @cached_property
    def _busy(self) -> Mask:
        """The inner nodes that so many rows reach that testing all rows at once is the quicker way."""
        root_cover = np.repeat(self.cover[self.roots], self.ends - self.roots)
        return np.asarray((self.links[:, 0] >= 0) & (self.cover > BUSY_SHARE * root_cover))

    def scores(self, X: Matrix) -> Floats:
        trees = (self.roots, self.ends, self.outputs)
        scores = np.repeat(self.start[:, None], len(X), axis=1)
        for first in range(0, len(X), BLOCK_ROWS):
            checkpoint()
            columns = np.ascontiguousarray(self.inputs.of(X[first : first + BLOCK_ROWS]).T)
            _add_leaves(columns, self.splits, trees, self._busy, self.values, scores, first)
        return scores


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
def _add_leaves(
    columns: Floats,
    splits: Splits,
    trees: tuple[Ints, Ints, Ints],
    busy: Mask,
    values: Floats,
    scores: Floats,
    first: int,
) -> None:
    """Rows pass the busy nodes together, in loops that vectorise, and then each walks on to its leaf."""
    links, thresholds, gaps, level_sets, levels = splits
    roots, ends, outputs = trees
    rows = columns.shape[1]
    at = np.empty(rows, np.int64)
    for tree in range(len(roots)):
        for row in range(rows):
            at[row] = roots[tree]
        for node in range(roots[tree], ends[tree]):
            if not busy[node]:
                continue
            tested = columns[links[node, 0]]
            to_left, to_right = links[node, 1] - node, links[node, 2] - node
            threshold, gaps_left, level_set = thresholds[node], gaps[node] != 0, level_sets[node]
            if level_set < 0:
                for row in range(rows):
                    step = to_left if number_goes_left(tested[row], threshold, gaps_left) else to_right
                    at[row] += step * (at[row] == node)
            else:
                for row in range(rows):
                    step = to_left if level_goes_left(tested[row], levels, level_set, gaps_left) else to_right
                    at[row] += step * (at[row] == node)
        for row in range(rows):
            place = np.uint64(at[row])
            while links[place, 0] >= 0:
                value, gaps_left = columns[links[place, 0], row], gaps[place] != 0
                if level_sets[place] < 0:
                    is_left = number_goes_left(value, thresholds[place], gaps_left)
                else:
                    is_left = level_goes_left(value, levels, level_sets[place], gaps_left)
                place = np.uint64(links[place, 2 - is_left])
            at[row] = place
        for k in range(values.shape[1]):
            output = scores[outputs[tree] + k, first : first + rows]
            for row in range(rows):
                output[row] += values[np.uint64(at[row]), k]


def joined_links(tested: list[Ints], left: list[Ints], right: list[Ints]) -> tuple[Ints, Ints]:
    """The roots and links of trees that each number their own nodes from 0."""
    sizes = [len(tree) for tree in tested]
    roots = np.cumsum([0, *sizes[:-1]])
    links = np.column_stack([np.concatenate(part).astype(np.int64) for part in (tested, left, right)])
    links[:, 1:] += np.repeat(roots, sizes)[:, None]
    links[links[:, 0] < 0] = LEAF
    return roots, links


@dataclass(frozen=True)
class NumericTrees(Rule):
    """Boosted trees as format 1 of the model file holds them: on the encoded columns, with no row counts."""

    start: Floats
    roots: Ints
    links: Ints
    values: Floats  # a threshold, or a leaf's score

    def scores(self, X: Matrix) -> Floats:
        nodes = len(self.values)
        trees = TreeSum(
            inputs=TreeInputs(np.empty(0, np.int64), [], np.arange(X.width)),
            start=self.start,
            roots=self.roots,
            outputs=np.arange(len(self.roots)) % max(len(self.start), 1),
            links=self.links,
            thresholds=self.values,
            gaps_left=np.zeros(nodes, np.int64),
            level_sets=np.full(nodes, NO_LEVELS),
            levels=np.empty((0, WORDS_PER_SET), np.int64),
            values=self.values[:, None],
            cover=np.zeros(nodes),
        )
        # These trees were grown on filled-in numbers, so they must not see the gaps.
        return trees.scores(Matrix(X.dense, X.hot, X.width))
