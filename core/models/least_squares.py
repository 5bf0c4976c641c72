"""Linear regression on the labels, used as a classifier."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..settings import setting
from .base import LinearModel
from .fit import Fit
from .rules import Linear, contrast
from .solvers.algebra import PositiveSolver, independent_columns
from .training import TrainingSet


@dataclass(eq=False, repr=False, kw_only=True)
class LeastSquares(LinearModel):
    """Minimises Σ (target − w·x − b)² + l2·‖w‖², with ±1 targets, or 0/1 indicators for more classes."""

    l2: float = setting(1.0, "L2 penalty", "Larger values keep the weights smaller. 0 is no penalty.")

    def _learn(self, train: TrainingSet) -> Fit:
        return Fit(Linear(least_squares(train, self.l2)))


def least_squares(train: TrainingSet, l2: float) -> Floats:
    if train.wide:
        return train.span.lift(least_squares(train.span.train, l2))
    rows = train.centred
    gram = rows.gram(rows.class_weights)
    mean = gram[-1, :-1] / gram[-1, -1]
    scatter = gram[:-1, :-1] - gram[-1, -1] * np.outer(mean, mean)
    sums = contrast(rows.class_weights[:, None] * rows.class_sums)
    products = sums[:, :-1] - np.outer(sums[:, -1], mean)

    used = np.arange(len(mean)) if l2 else independent_columns(scatter)
    weights = np.zeros_like(sums)
    if len(used):
        system = scatter if l2 else scatter[np.ix_(used, used)]
        system.flat[:: len(used) + 1] += l2
        weights[:, used] = PositiveSolver(system, jitter=1e-15).solve(products[:, used])
    weights[:, -1] = sums[:, -1] / gram[-1, -1] - weights[:, :-1] @ mean
    return train.uncentre(weights)
