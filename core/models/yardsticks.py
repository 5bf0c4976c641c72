"""Three models that scikit-learn fits, to show whether more flexibility would help.

Each is turned into a plain rule, so that it can be saved without pickle. scikit-learn takes a second to
import, so it is imported only when one of them runs.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from ..arrays import Floats, Ints, blocks
from ..jit import compiled
from ..matrix import Matrix
from ..settings import setting
from .base import Model
from .fit import Fit
from .kernels import KernelSum, default_gamma
from .rules import Rule, contrast
from .training import TrainingSet


@dataclass(frozen=True)
class IndependentGaussians(Rule):
    means: Floats  # (K, d)
    variances: Floats
    priors: Floats

    def scores(self, X: Matrix) -> Floats:
        distances = np.empty((len(self.priors), len(X)))
        for rows in blocks(len(X), X.width):
            values = X[rows].full()
            distances[:, rows] = [
                (values - m) ** 2 @ (1 / v) for m, v in zip(self.means, self.variances, strict=True)
            ]
        constants = np.log(self.priors) - np.log(self.variances).sum(axis=1) / 2
        return contrast(constants[:, None] - distances / 2)


@dataclass(eq=False, repr=False, kw_only=True)
class NaiveBayes(Model):
    """Gaussian classes whose columns are taken to be independent."""

    smoothing: float = setting(
        1e-3, "Smoothing", "Added to every variance, as a share of the largest.", low=1e-12
    )

    gives_probabilities: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        from sklearn.naive_bayes import GaussianNB

        fitted = GaussianNB(priors=train.shares, var_smoothing=self.smoothing).fit(train.X.full(), train.y)
        return Fit(IndependentGaussians(fitted.theta_, np.maximum(fitted.var_, 1e-100), fitted.class_prior_))

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        return 50_000_000 // max(train.X.width, 1)


@dataclass(eq=False, repr=False, kw_only=True)
class RbfSVM(Model):
    """A support vector machine with a Gaussian kernel."""

    C: float = setting(1.0, "C", "The cost of a row inside the margin.", low=1e-9, high=1e4)
    gamma: float | None = setting(
        None, "Kernel γ", "Larger is more local. Empty: 1 / total variance.", low=1e-12
    )

    binary_only: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        from sklearn.svm import SVC

        rows = train.X.full()
        gamma = self.gamma or default_gamma(rows)
        fitted = SVC(C=self.C, gamma=gamma).fit(rows, train.y, sample_weight=train.weights)
        weights = np.column_stack([fitted.dual_coef_, fitted.intercept_])
        return Fit(KernelSum(fitted.support_vectors_, weights, "rbf", gamma))

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        return 10_000 if scored_rows <= 50_000 and train.X.width <= 200 else 3_000


@dataclass(frozen=True)
class Trees(Rule):
    """Tree t adds to output t mod K. A node with a negative column is a leaf."""

    start: Floats
    roots: Ints
    links: Ints  # (nodes, 3): column, left child, right child
    values: Floats  # a threshold, or a leaf's score

    def __post_init__(self) -> None:
        # The compiled walk checks nothing, and these arrays can come from a file.
        nodes = np.arange(len(self.values))
        inner = self.links[:, 0] >= 0
        children = self.links[inner, 1:]
        if not (
            self.links.shape == (len(nodes), 3)
            and len(self.start)
            and np.isin(self.roots, nodes).all()
            and ((children > nodes[inner, None]) & (children < len(nodes))).all()
        ):
            raise ValueError("the trees are malformed")

    def scores(self, X: Matrix) -> Floats:
        if self.links[:, 0].max() >= X.width:
            raise ValueError("the trees use columns that do not exist")
        scores = np.repeat(self.start[None], len(X), axis=0)
        for rows in blocks(len(X), X.width):
            _add_leaves(X[rows].full(), self.roots, self.links, self.values, scores[rows])
        return np.ascontiguousarray(scores.T)


@compiled
def _add_leaves(rows: Floats, roots: Ints, links: Ints, values: Floats, scores: Floats) -> None:
    for tree in range(len(roots)):
        for row in range(len(rows)):
            node = roots[tree]
            while links[node, 0] >= 0:
                node = links[node, 1] if rows[row, links[node, 0]] <= values[node] else links[node, 2]
            scores[row, tree % scores.shape[1]] += values[node]


@dataclass(eq=False, repr=False, kw_only=True)
class Boosting(Model):
    """Gradient-boosted trees."""

    trees: int = setting(
        100, "Rounds", "How many trees are added for each class.", low=1, high=1000, kind="whole"
    )
    leaves: int = setting(8, "Leaves", "The size of each tree.", low=2, high=255, kind="whole")
    rate: float = setting(0.1, "Learning rate", "How much each tree counts.", low=1e-4, high=1)

    gives_probabilities: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        from sklearn.ensemble import HistGradientBoostingClassifier

        booster = HistGradientBoostingClassifier(
            learning_rate=self.rate,
            max_iter=self.trees,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=min(20, max(1, len(train) // 10)),
            l2_regularization=1.0,
            early_stopping=False,
            random_state=self.random_state,
        )
        with threadpool_limits(1, user_api="openmp"):
            booster.fit(train.X.full(), train.y, sample_weight=train.weights if train.balanced else None)
        # scikit-learn has no public view of these trees; a test holds this reading to its predictions.
        trees = [tree.nodes for stage in booster._predictors for tree in stage]
        sizes = [len(tree) for tree in trees]
        roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(trees)
        leaf, shift = nodes["is_leaf"] > 0, np.repeat(roots, sizes)
        links = np.column_stack(
            [np.where(leaf, -1, nodes["feature_idx"]), nodes["left"] + shift, nodes["right"] + shift]
        )
        values = np.where(leaf, nodes["value"], nodes["num_threshold"])
        return Fit(Trees(booster._baseline_prediction.ravel(), roots, links.astype(np.int64), values))

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        return max(2_000, min(200_000, 10_000_000 // max(train.X.width, 1) // 1000 * 1000))
