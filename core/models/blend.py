"""A weighted mean of the log-odds of logistic regression, spline logistic and boosting."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Floats, Ints, spaced
from ..execution import side_by_side
from .boosting import Boosting
from .fit import Fit
from .logistic import Logistic
from .parts.challenger import Challenger
from .rules import WeightedSum, summed_log_loss
from .splines import SplineLogistic
from .training import TrainingSet

GRID_STEPS = 10
MAX_VALIDATION_CELLS = 30_000
MEMBERS = 3


@dataclass(eq=False, repr=False, kw_only=True)
class Blend(Challenger):
    """Stacking (Wolpert, 1992): the weights come from training rows that the three were not fitted on."""

    def _learn(self, train: TrainingSet) -> Fit:
        seed = self.random_state
        logistic = Logistic(random_state=seed)
        flexible = [SplineLogistic(random_state=seed), Boosting(random_state=seed)]
        # In a comparison, other folds already keep the cores busy.
        cells = len(train) * train.X.stored if train.final else 0
        spline, boosting = side_by_side(lambda model: model.learn(train), flexible, cells)
        labels = []
        scores = []
        for (fitting, checking), spline_scores, boosting_scores in zip(
            train.validation_splits(seed), spline.validation_scores, boosting.validation_scores, strict=False
        ):
            logistic_scores = logistic.learn(train.take(fitting)).rule.scores(train.X[checking])
            labels.append(train.y[checking])
            scores.append([logistic_scores, spline_scores, boosting_scores])
        weights = np.full(MEMBERS, 1 / MEMBERS)
        if scores:
            weights = blend_weights(np.concatenate(scores, axis=2), np.concatenate(labels))
        rule = WeightedSum([logistic.learn(train).rule, spline.rule, boosting.rule], weights)
        return Fit(rule, details={"weights": weights})


def blend_weights(scores: Floats, y: Ints) -> Floats:
    """The posterior mean of weights that sum to 1, under a flat prior, for `scores` (3, outputs, n).

    The best weights for a few rows are mostly noise; the mean stays near equal until rows say otherwise.
    """
    rows = spaced(len(y), MAX_VALIDATION_CELLS // scores.shape[1])
    scores = scores[:, :, rows]
    counts = [point for point in product(range(GRID_STEPS + 1), repeat=MEMBERS) if sum(point) == GRID_STEPS]
    grid = np.array(counts) / GRID_STEPS
    losses = np.array([summed_log_loss(np.tensordot(weights, scores, 1), y[rows]) for weights in grid])
    return np.asarray(np.average(grid, axis=0, weights=np.exp(losses.min() - losses)))
