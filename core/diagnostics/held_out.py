"""One model's held-out rows, as the views of this package need them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..evaluation.inference.tested import independent_units
from ..evaluation.metrics import confusion
from ..folds import assign_folds
from ..judging.comparison import Comparison
from .decision import decide_at, positive_values

PARTS_OF_ONE_SPLIT = 5


@dataclass(frozen=True)
class Ranking:
    """The positive class against the rest."""

    values: Floats  # each row's probability of the positive class, or else its score
    positive: Mask  # whether it is in that class
    units: Ints | None  # rows of one unit are not independent

    @classmethod
    def of(cls, comparison: Comparison, key: str) -> Ranking:
        result = comparison.results[key]
        values = positive_values(result.scores, result.probabilistic, comparison.positive)
        return cls(values, comparison.y == comparison.positive, tested_units(comparison))


def tested_units(comparison: Comparison) -> Ints | None:
    """Each tested row's subject, group or spell of time, unless the rows are independent."""
    return independent_units(comparison.plan, comparison.tested, comparison.y)[0]


def tested_folds(comparison: Comparison) -> Ints:
    return np.asarray(comparison.plan.assignments[0][comparison.tested])


def tested_parts(comparison: Comparison) -> Ints:
    """The folds or, where there is a single split, pieces of its test rows that can stand in for folds."""
    if comparison.plan.folds > 1:
        return tested_folds(comparison)
    random = np.random.default_rng(comparison.experiment.protocol.seed)
    return assign_folds(comparison.y, tested_units(comparison), PARTS_OF_ONE_SPLIT, random)


def predicted_classes(comparison: Comparison, key: str, threshold: float | None) -> Ints:
    """Each tested row's class at this threshold, or (None) as the model itself decides."""
    result = comparison.results[key]
    if threshold is None:
        return result.predicted
    return decide_at(result.scores, result.probabilistic, comparison.positive, threshold)


def confusion_at(comparison: Comparison, key: str, threshold: float | None) -> Ints:
    """Rows are true classes."""
    predicted = predicted_classes(comparison, key, threshold)
    return confusion(comparison.y, predicted, len(comparison.dataset.classes))
