"""One decision tree, and a random forest of them, grown by scikit-learn."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ..arrays import Floats
from ..execution import IMPORT_LOCK, checkpoint
from ..settings import setting
from .base import Model
from .fit import Fit
from .parts.sampling import in_thousands
from .parts.scikit import scikit_learn_call
from .parts.tree_inputs import TreeInputs, leaf_rows
from .parts.trees import BEYOND_ALL, LEAF, NO_LEVELS, WORDS_PER_SET, TreeSum, joined_links
from .rules import scores_from
from .training import TrainingSet

PRIOR_ROWS = 1.0  # each node counts this many rows at the overall class shares, so that none is ever certain
TREE_LEAF_ROWS = 10
MAX_TREE_CELLS = 5_000_000
MIN_TREE_ROWS = 5_000
MAX_FOREST_ROWS = 30_000
MAX_FOREST_VALUES = 300_000  # leaves times outputs over all trees, which bounds the model file


@dataclass(eq=False, repr=False, kw_only=True)
class _Grown(Model):
    gives_probabilities: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        inputs = TreeInputs.encoded(train)
        # scikit-learn grows trees in single precision, and refuses what would overflow it.
        largest = np.finfo(np.float32).max / len(train) / len(inputs)
        values = inputs.of(train.X).clip(-largest, largest).astype(np.float32)
        with IMPORT_LOCK:
            from sklearn.tree import DecisionTreeClassifier

        with scikit_learn_call():
            trees = self._grow(partial(DecisionTreeClassifier, criterion="entropy"), values, train)
        return Fit(_mean_log_odds(inputs, trees, train.shares))

    @abstractmethod
    def _grow(self, new_tree: Callable[..., Any], values: Floats, train: TrainingSet) -> list[Any]:
        """scikit-learn's `tree_` for each tree."""


def _mean_log_odds(inputs: TreeInputs, trees: list[Any], shares: Floats) -> TreeSum:
    roots, links = joined_links(
        [np.where(tree.children_left < 0, LEAF, tree.feature) for tree in trees],
        [tree.children_left for tree in trees],
        [tree.children_right for tree in trees],
    )
    cover = np.concatenate([tree.weighted_n_node_samples for tree in trees])
    node_shares = np.concatenate([tree.value[:, 0] for tree in trees]).T
    smoothed = (node_shares * cover + PRIOR_ROWS * shares[:, None]) / (cover + PRIOR_ROWS)
    start = scores_from(shares)
    return TreeSum(
        inputs=inputs,
        start=start,
        roots=roots,
        outputs=np.zeros(len(trees), np.int64),
        links=links,
        thresholds=np.concatenate([tree.threshold for tree in trees]).clip(-BEYOND_ALL, BEYOND_ALL),
        gaps_left=np.concatenate([tree.missing_go_to_left for tree in trees]).astype(np.int64),
        level_sets=np.full(len(links), NO_LEVELS),
        levels=np.empty((0, WORDS_PER_SET), np.int64),
        values=np.ascontiguousarray(scores_from(smoothed).T - start) / len(trees),
        cover=cover,
    )


@dataclass(eq=False, repr=False, kw_only=True)
class Tree(_Grown):
    """One small tree (Breiman and others, 1984), always grown by the split that lowers entropy most."""

    leaves: int = setting(
        8, "Leaves", "The most groups that the rows are cut into.", low=2, high=64, kind="whole"
    )

    def _grow(self, new_tree: Callable[..., Any], values: Floats, train: TrainingSet) -> list[Any]:
        tree = new_tree(
            max_leaf_nodes=self.leaves,
            min_samples_leaf=leaf_rows(train, TREE_LEAF_ROWS),
            random_state=self.random_state,
        )
        return [tree.fit(values, train.y, sample_weight=train.row_weights).tree_]

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        return max(in_thousands(MAX_TREE_CELLS // max(train.X.width, 1)), MIN_TREE_ROWS)


@dataclass(eq=False, repr=False, kw_only=True)
class Forest(_Grown):
    """A random forest (Breiman, 2001). It averages its trees' log-odds, so that contributions add up."""

    trees: int = setting(100, "Trees", "More give steadier scores.", low=1, high=1000, kind="whole")
    leaf_rows: int = setting(
        3, "Rows in a leaf", "The fewest training rows in any leaf.", low=1, high=1000, kind="whole"
    )

    def _grow(self, new_tree: Callable[..., Any], values: Floats, train: TrainingSet) -> list[Any]:
        random = np.random.default_rng(self.random_state)
        trees = []
        # Grown one by one, rather than by RandomForestClassifier, so that the work can be cancelled.
        for _ in range(self.trees):
            checkpoint()
            draws = np.bincount(random.integers(len(train), size=len(train)), minlength=len(train))
            tree = new_tree(
                max_features="sqrt",
                min_samples_leaf=leaf_rows(train, self.leaf_rows),
                max_leaf_nodes=max(MAX_FOREST_VALUES // (self.trees * train.outputs), train.classes),
                random_state=int(random.integers(2**31)),
            )
            trees.append(tree.fit(values, train.y, sample_weight=draws * train.weights).tree_)
        return trees

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        return MAX_FOREST_ROWS
