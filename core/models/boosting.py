"""Gradient-boosted trees, fitted by scikit-learn."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from ..arrays import Floats, blocks
from ..execution import IMPORT_LOCK, checkpoint, claim_memory, side_by_side
from ..matrix import Matrix
from ..settings import setting
from .fit import Fit
from .parts.challenger import Challenger
from .parts.scikit import scikit_learn_call
from .parts.tree_inputs import TreeInputs, leaf_rows
from .parts.trees import BEYOND_ALL, NO_LEVELS, TreeSum, joined_links, mean_of_trees
from .rules import Rule, WeightedSum
from .training import TrainingSet

MIN_LEAVES = 4
MAX_LEAVES = 31
ROWS_PER_LEAF = 10
COLUMN_SHARE = 0.5  # of the columns are tried at each split
L2 = 3.0
INPUT_COPIES = 3
MAX_TREES = 1_500  # over all classes, in a fold's fit
MIN_ROUNDS = 20
MAX_ROUNDS = 500
UNSTOPPED_ROUNDS = 50  # where no rows can be spared to stop on
PATIENCE = 1.0  # it stops after this many rounds without gain, over the learning rate
MIN_PATIENCE = 5
MAX_PATIENCE = 50
LEAST_GAIN = 1e-4  # in mean log loss
BINARY_RATE = 0.15
MULTICLASS_RATE = 0.2  # each round costs a tree for each class
FIXED_ROUNDS_RATE = 0.1
FINAL_WORK = 300_000  # rows times classes, over the fits that a saved model averages
FINAL_SLOWDOWN = 2  # a saved model takes steps this many times smaller, and as many times more


@dataclass(frozen=True)
class FittedBooster(Rule):
    """Scores through scikit-learn's public interface, so that comparing works with any of its versions."""

    inputs: TreeInputs
    booster: Any

    def scores(self, X: Matrix) -> Floats:
        with scikit_learn_call():
            parts = [
                self.booster.decision_function(self.inputs.of(X[rows]))
                for rows in blocks(len(X), len(self.inputs) // 4)
            ]
        return np.ascontiguousarray(np.atleast_2d(np.concatenate(parts).T))

    def plain(self) -> TreeSum:
        """scikit-learn has no public view of these trees; a test holds this reading to its predictions."""
        predictors = [tree for stage in self.booster._predictors for tree in stage]
        trees = [tree.nodes for tree in predictors]
        roots, links = joined_links(
            [np.where(tree["is_leaf"], -1, tree["feature_idx"]) for tree in trees],
            [tree["left"] for tree in trees],
            [tree["right"] for tree in trees],
        )
        nodes = np.concatenate(trees)
        sets = [tree.raw_left_cat_bitsets for tree in predictors]
        first_sets = np.repeat(np.cumsum([0, *map(len, sets[:-1])]), [len(tree) for tree in trees])
        start = self.booster._baseline_prediction.ravel()
        return TreeSum(
            inputs=self.inputs,
            start=start,
            roots=roots,
            outputs=np.arange(len(trees)) % len(start),
            links=links,
            thresholds=nodes["num_threshold"].clip(-BEYOND_ALL, BEYOND_ALL),
            gaps_left=nodes["missing_go_to_left"].astype(np.int64),
            level_sets=np.where(nodes["is_categorical"], first_sets + nodes["bitset_idx"], NO_LEVELS),
            levels=np.concatenate(sets).astype(np.int64),
            values=np.where(nodes["is_leaf"], nodes["value"], 0)[:, None],
            cover=nodes["count"].astype(np.float64),
        )


@dataclass(eq=False, repr=False, kw_only=True)
class Boosting(Challenger):
    """Gradient-boosted trees (Friedman, 2001), stopped when a fifth of the training rows gains no more.

    A saved model is the mean of several, each stopped on another fifth.
    """

    trees: int | None = setting(
        None,
        "Rounds",
        "How many trees are added for each class. Empty: until more stop helping.",
        low=1,
        high=1000,
        kind="whole",
    )
    leaves: int | None = setting(
        None,
        "Leaves",
        "The size of each tree. Empty: √rows / 4, from 4 to 31.",
        low=2,
        high=255,
        kind="whole",
    )
    rate: float | None = setting(
        None, "Learning rate", "How much each tree counts. Empty: chosen for the table.", low=1e-4, high=1
    )

    def _learn(self, train: TrainingSet) -> Fit:
        splits = [] if self.trees else train.validation_splits(self.random_state)
        if not splits:
            return Fit(self._boost(train, self.trees or UNSTOPPED_ROUNDS))
        in_time_order = train.dependence.times is not None
        n_fits = 1
        if train.final and not in_time_order:
            n_fits = max(FINAL_WORK // (len(train) * train.classes), 1)
        max_rounds = min(MAX_ROUNDS, max(MAX_TREES // train.outputs, MIN_ROUNDS)) * _slowdown(train)

        def stopped(number: int) -> tuple[FittedBooster, Floats]:
            fitting, checking = splits[number]
            validation = train.take(checking)
            booster = self._boost(train.take(fitting), max_rounds, validation, number)
            return booster, booster.scores(validation.X)

        fits = side_by_side(stopped, range(min(n_fits, len(splits))), len(train) * train.X.stored)
        boosters = [booster for booster, _ in fits]
        validation_scores = [scores for _, scores in fits]
        if train.final and in_time_order:  # the rows that it stopped on are the latest, and the most use
            boosters = [self._boost(train, boosters[0].booster.n_iter_)]
        rule: Rule = WeightedSum(list(boosters), np.full(len(boosters), 1 / len(boosters)))
        first, *others = boosters
        if others and all(other.inputs.same_as(first.inputs) for other in others):
            rule = mean_of_trees([booster.plain() for booster in boosters])
        return Fit(rule, validation_scores=validation_scores)

    def _boost(
        self, train: TrainingSet, rounds: int, validation: TrainingSet | None = None, number: int = 0
    ) -> FittedBooster:
        with IMPORT_LOCK:
            from sklearn.ensemble import HistGradientBoostingClassifier

        checkpoint()
        claim_memory(INPUT_COPIES * 8 * len(train) * train.X.stored)
        inputs = TreeInputs.with_categories(train)
        rate = self.rate or (BINARY_RATE if train.classes == 2 else MULTICLASS_RATE) / _slowdown(train)
        if self.trees and not self.rate:
            rate = FIXED_ROUNDS_RATE
        stopping = {} if validation is None else {"X_val": inputs.of(validation.X), "y_val": validation.y}
        booster = HistGradientBoostingClassifier(
            learning_rate=rate,
            max_iter=rounds,
            max_leaf_nodes=self.leaves or int(np.clip(sqrt(len(train)) / 4, MIN_LEAVES, MAX_LEAVES)),
            min_samples_leaf=leaf_rows(train, ROWS_PER_LEAF),
            max_features=COLUMN_SHARE,
            l2_regularization=L2,
            categorical_features=list(range(len(inputs.categories))) or None,
            early_stopping=bool(stopping),
            n_iter_no_change=int(np.clip(PATIENCE / rate, MIN_PATIENCE, MAX_PATIENCE)),
            tol=LEAST_GAIN,
            random_state=self.random_state + number,
        )
        values = inputs.of(train.X)
        values[:, np.isnan(values).all(axis=0)] = 0  # scikit-learn cannot bin a column with no value
        with scikit_learn_call():
            booster.fit(values, train.y, sample_weight=train.row_weights, **stopping)
        return FittedBooster(inputs, booster)


def _slowdown(train: TrainingSet) -> int:
    return FINAL_SLOWDOWN if train.final else 1
