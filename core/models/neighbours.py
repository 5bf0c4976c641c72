"""K nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Ints
from ..matrix import Matrix
from ..settings import setting
from .base import Model
from .fit import Fit
from .parts.sampling import in_thousands
from .rules import Rule, scores_from
from .solvers.nearest.index import Index
from .training import TrainingSet

LARGEST_DEFAULT_K = 25
PRODUCTS_PER_FOLD = 150_000_000_000
MAX_CELLS = 30_000_000
MIN_ROWS = 2_000
NARROWEST_COST = 8  # fewer columns than this are no quicker
BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Neighbours(Rule):
    rows: Floats
    labels: Ints
    class_weights: Floats
    k: int

    def __post_init__(self) -> None:
        known = (self.labels >= 0) & (self.labels < len(self.class_weights))
        if not (1 <= self.k <= len(self.rows) and self.labels.shape == (len(self.rows),) and known.all()):
            raise ValueError("the neighbours are malformed")

    def scores(self, X: Matrix) -> Floats:
        return self.scores_at([self.k], X)[0]

    def scores_at(self, ks: Sequence[int], X: Matrix) -> list[Floats]:
        """The scores with each number of neighbours, from one search."""
        index = Index(self.rows, max(ks))
        classes = len(self.class_weights)
        step = max(1, BLOCK_CELLS // max(X.width, *ks, classes))
        votes = np.empty((len(ks), classes, len(X)))
        for start in range(0, len(X), step):
            labels = self.labels[index.nearest(X[start : start + step].full())]
            cells = labels * len(labels) + np.arange(len(labels))[:, None]
            for place, k in enumerate(ks):
                counts = np.bincount(cells[:, :k].ravel(), minlength=classes * len(labels))
                votes[place, :, start : start + step] = counts.reshape(classes, -1)
        votes *= self.class_weights[:, None]
        return [scores_from(counts / counts.sum(axis=0)) for counts in votes]

    @property
    def holds_rows(self) -> bool:
        return True


@dataclass(eq=False, repr=False, kw_only=True)
class KNN(Model):
    """A vote of the k nearest training rows by Euclidean distance."""

    k: int | None = setting(
        None, "Neighbours k", "Empty: about √rows, odd, at most 25.", low=1, high=1000, kind="whole"
    )

    gives_probabilities: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        k = min(self.k or min(isqrt(len(train)) | 1, LARGEST_DEFAULT_K), len(train))
        note = f"k was lowered to {k}, the number of training rows." if k < (self.k or 0) else ""
        return Fit(Neighbours(train.X.full(), train.y, train.class_weights, k), note, {"k": k})

    def scores_along(self, name: str, values: Sequence[float], train: TrainingSet, X: Matrix) -> list[Floats]:
        if name != "k" or not train.X.width or not self._learns_directly(train):
            return super().scores_along(name, values, train, X)
        ks = [min(int(k), len(train)) for k in values]
        return Neighbours(train.X.full(), train.y, np.ones(train.classes), max(ks)).scores_at(ks, X)

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        width = max(train.X.width, 1)
        rows = min(PRODUCTS_PER_FOLD // (scored_rows * max(width, NARROWEST_COST)), MAX_CELLS // width)
        return max(in_thousands(rows), MIN_ROWS)
