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

MAX_GUESS_COLUMNS = 200
MAX_STRETCH = 5  # classes that can be separated would be stretched without end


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


def rough_boundary(train: TrainingSet, l2: float) -> Floats | None:
    """About half of LDA's log-odds, for a convex solver to start from. None where that would not pay.

    Least squares has LDA's direction, and is shorter by the share of the labels that it leaves unexplained.
    """
    if train.classes > 2 or train.X.width > min(MAX_GUESS_COLUMNS, len(train) // 2):
        return None
    weights = least_squares(train, l2)
    shares = train.shares
    means = train.class_sums @ weights[0] / train.counts
    unexplained = 1 - (shares[1] * means[1] - shares[0] * means[0])
    weights[0, -1] -= means.mean()
    weights /= max(unexplained, 1 / MAX_STRETCH)
    weights[0, -1] += np.log(shares[1] / shares[0]) / 2
    return weights
