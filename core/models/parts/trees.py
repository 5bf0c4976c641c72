"""Decision trees as flat arrays: the form in which boosting, a tree and a forest are saved and explained."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...caching import cached_property
from ...execution import checkpoint
from ...matrix import Matrix
from ..rules import Rule
from .tree_inputs import TreeInputs
from .tree_scoring import Splits, TreeScorer

LEAF = -1
NO_LEVELS = -1
WORDS_PER_SET = 8
BEYOND_ALL = 1e300  # the threshold that parts gaps from all numbers; JSON has no infinity
BLOCK_ROWS = 2048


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
            and (on_levels == (self.links[inner, 0] < len(self.inputs.categories))).all()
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
    def _scorer(self) -> TreeScorer:
        return TreeScorer(self.splits, self.roots, self.outputs, self.values, self.cover)

    def scores(self, X: Matrix) -> Floats:
        parts = []
        for first in range(0, max(len(X), 1), BLOCK_ROWS):
            checkpoint()
            columns = np.ascontiguousarray(self.inputs.of(X[first : first + BLOCK_ROWS]).T)
            parts.append(np.repeat(self.start[:, None], columns.shape[1], axis=1))
            self._scorer.add_leaves(columns, len(self.inputs.categories), parts[-1])
        return np.hstack(parts)


def mean_of_trees(parts: list[TreeSum]) -> TreeSum:
    """One sum for several that have the same inputs, so that rows are prepared for them only once."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(part, name) for part in parts])

    sizes = [len(part.links) for part in parts]
    first_nodes = np.cumsum([0, *sizes[:-1]])
    first_sets = np.cumsum([0, *(len(part.levels) for part in parts[:-1])])
    links = joined("links")
    links[:, 1:] += (np.repeat(first_nodes, sizes) * (links[:, 0] != LEAF))[:, None]
    level_sets = joined("level_sets")
    level_sets += np.repeat(first_sets, sizes) * (level_sets != NO_LEVELS)
    return TreeSum(
        inputs=parts[0].inputs,
        start=np.mean([part.start for part in parts], axis=0),
        roots=np.concatenate([part.roots + first for part, first in zip(parts, first_nodes, strict=True)]),
        outputs=joined("outputs"),
        links=links,
        thresholds=joined("thresholds"),
        gaps_left=joined("gaps_left"),
        level_sets=level_sets,
        levels=joined("levels"),
        values=joined("values") / len(parts),
        cover=joined("cover"),
    )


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
