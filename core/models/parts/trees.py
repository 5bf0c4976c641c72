"""Decision trees as flat arrays: the form in which boosting, a tree and a forest are saved and explained."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, blocks
from ...caching import cached_property
from ...jit import compiled
from ...matrix import Matrix
from ..rules import Rule
from .tree_inputs import TreeInputs

LEAF = -1
NO_LEVELS = -1
WORD_BITS = 32
WORDS_PER_SET = 8
BEYOND_ALL = 1e300  # the threshold that parts gaps from all numbers; JSON has no infinity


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
        return bool(
            ((children > inner[:, None]) & (children < len(self.links))).all()
            and ((self.roots >= 0) & (self.roots < len(self.links))).all()
            and ((self.outputs >= 0) & (self.outputs <= len(self.start) - self.values.shape[1])).all()
            and (self.links[:, 0] < len(self.inputs)).all()
            and (self.links[inner[on_levels], 0] < len(self.inputs.categories)).all()
            and (self.level_sets < len(self.levels)).all()
        )

    @cached_property
    def splits(self) -> Splits:
        return Splits(self.links, self.thresholds, self.gaps_left, self.level_sets, self.levels)

    def scores(self, X: Matrix) -> Floats:
        scores = np.repeat(self.start[None], len(X), axis=0)
        for rows in blocks(len(X), 8 * len(self.inputs)):  # every tree passes over the block
            _add_leaves(
                self.inputs.of(X[rows]), self.splits, self.roots, self.outputs, self.values, scores[rows]
            )
        return np.ascontiguousarray(scores.T)


@compiled
def goes_left(splits: Splits, node: int, value: float) -> bool:
    if np.isnan(value):
        return bool(splits.gaps_left[node])
    level_set = splits.level_sets[node]
    if level_set < 0:
        return bool(value <= splits.thresholds[node])
    level = int(value)
    return bool((splits.levels[level_set, level // WORD_BITS] >> (level % WORD_BITS)) & 1)


@compiled
def _add_leaves(
    rows: Floats, splits: Splits, roots: Ints, outputs: Ints, values: Floats, scores: Floats
) -> None:
    links = splits.links
    for tree in range(len(roots)):
        for row in range(len(rows)):
            node = roots[tree]
            while links[node, 0] >= 0:
                left = goes_left(splits, node, rows[row, links[node, 0]])
                node = links[node, 2 - left]
            for k in range(values.shape[1]):
                scores[row, outputs[tree] + k] += values[node, k]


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
