"""Two models that scikit-learn fits, to show whether more flexibility would help.

Each is turned into a plain rule, so that it can be saved without pickle. scikit-learn takes a second to
import, so it is imported only when one of them runs.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Floats, blocks
from ..execution import IMPORT_LOCK
from ..matrix import Matrix
from ..settings import setting
from .base import Model
from .fit import Fit
from .parts.kernels import KernelSum, default_gamma
from .parts.scikit import scikit_learn_call
from .rules import Rule, contrast
from .training import TrainingSet

SMALLEST_VARIANCE = 1e-100
MAX_NAIVE_CELLS = 50_000_000
# The RBF SVM's time is quadratic in its training rows, and scoring meets most of them again.
RBF_ROWS = 3_000
RBF_ROWS_IF_SMALL = 10_000
RBF_SMALL_SCORED_ROWS = 50_000
RBF_SMALL_WIDTH = 200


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
        with IMPORT_LOCK:
            from sklearn.naive_bayes import GaussianNB

        with scikit_learn_call():
            fitted = GaussianNB(priors=train.shares, var_smoothing=self.smoothing).fit(
                train.X.full(), train.y
            )
        return Fit(
            IndependentGaussians(
                fitted.theta_, np.maximum(fitted.var_, SMALLEST_VARIANCE), fitted.class_prior_
            )
        )

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        return MAX_NAIVE_CELLS // max(train.X.width, 1)


@dataclass(eq=False, repr=False, kw_only=True)
class RbfSVM(Model):
    """A support vector machine with a Gaussian kernel."""

    C: float = setting(1.0, "C", "The cost of a row inside the margin.", low=1e-9, high=1e4)
    gamma: float | None = setting(
        None, "Kernel γ", "Larger is more local. Empty: 1 / total variance.", low=1e-12
    )

    binary_only: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        with IMPORT_LOCK:
            from sklearn.svm import SVC

        rows = train.X.full()
        gamma = self.gamma or default_gamma(rows)
        with scikit_learn_call():
            fitted = SVC(C=self.C, gamma=gamma).fit(rows, train.y, sample_weight=train.weights)
        weights = np.column_stack([fitted.dual_coef_, fitted.intercept_])
        return Fit(KernelSum(fitted.support_vectors_, weights, "rbf", gamma))

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        small = scored_rows <= RBF_SMALL_SCORED_ROWS and train.X.width <= RBF_SMALL_WIDTH
        return RBF_ROWS_IF_SMALL if small else RBF_ROWS
