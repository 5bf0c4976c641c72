"""What a model's held-out predictions say about the variance of its scores.

There are two parts. Other rows would have given another score, which the rows' influence measures. And the
same kind of model, fitted again, can be better or worse, which shows as folds that differ by more than their
rows explain.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ...arrays import Floats, Ints
from ..metrics import METRICS, POSITION, defined_mean
from ..model_result import ModelResult
from ..splits import Plan
from .influence import HeldOut, influence
from .tested import SampleSize, TestedRows, balanced_count

# A row also trains the models of the other folds, which ties their errors together. No estimate of that is
# unbiased (Bengio and Grandvalet, 2004); this factor comes from benchmarks/verdict.py.
SHARED_TRAINING = 1.25
# In a difference, much of what the two models share cancels, and that tie can be as large as the rest.
SHARED_TRAINING_IN_A_DIFFERENCE = 2.0
# A few folds measure their own spread so roughly that, unless the model is known to be erratic, only what
# chance would exceed this seldom is counted. In time order, drift is to be expected.
RARE_SPREAD = 0.001
RARE_SPREAD_IN_TIME = 0.1
# Fold scores of an erratic model have a long lower tail, which a few folds often miss. So the fewer there
# are, the less of their spread is put down to the rows.
ERRATIC_DOUBT = 1.0
# A model that only draws a boundary, and predicts a class less than this share as often as it occurs, has put
# that boundary beyond the rows. How it then ranks them is an accident, so it counts as erratic.
GIVEN_UP_BELOW = 0.05


@dataclass(frozen=True)
class Evidence:
    """Of one model, or of the difference between two. Every array's first axis is the metrics."""

    means: Floats
    terms: Floats  # (metrics, rows): each row's influence, summed over the repeats
    residuals: Floats  # (metrics, repeats, rows): what the other repeats do not predict of it
    fold_scores: Floats  # (metrics, folds), less what the other repeats predict from the fold's rows
    counts: Floats  # how many units the metric is a share of
    erratic: bool

    def on(self, metric: str) -> Evidence:
        one = slice(POSITION[metric], POSITION[metric] + 1)
        arrays = (self.means, self.terms, self.residuals, self.fold_scores, self.counts)
        means, terms, residuals, fold_scores, counts = (array[one] for array in arrays)
        return Evidence(means, terms, residuals, fold_scores, counts, self.erratic)

    def __sub__(self, other: Evidence) -> Evidence:
        return Evidence(
            self.means - other.means,
            self.terms - other.terms,
            self.residuals - other.residuals,
            self.fold_scores - other.fold_scores,
            np.minimum(self.counts, other.counts),
            self.erratic or other.erratic,
        )


@dataclass(frozen=True)
class FitVariance:
    """How much the true score differs from one fit to the next, for each metric."""

    variance: Floats
    measured: Floats  # the mean square that it was taken from, which gives its own uncertainty
    n_folds: Floats

    @classmethod
    def of_both(cls, first: FitVariance, second: FitVariance) -> FitVariance:
        """Of the difference between two unrelated series of fits."""
        n_folds = np.minimum(first.n_folds, second.n_folds)
        return cls(first.variance + second.variance, first.measured + second.measured, n_folds)


class Design:
    """How a plan tested the rows. It turns any model's predictions into evidence."""

    def __init__(
        self, plan: Plan, y: Ints, classes: int, positive: int, pooled: bool, test_file: bool
    ) -> None:
        """`pooled` says that each repeat was scored as a whole, since its folds are too small to score."""
        self.tested = TestedRows.of(plan, y, classes)
        self._plan = plan
        assigned = plan.assignments[:, self.tested.rows].astype(np.intp)
        self._tested_in = assigned >= 0
        repeats, rows = np.nonzero(self._tested_in)
        folds = repeats if pooled else repeats * plan.folds + assigned[self._tested_in]
        self._held_out = HeldOut(
            y[self.tested.rows][rows], folds, self.tested.weights[rows], classes, positive
        )
        # Where the kept rows stand among each repeat's predictions.
        self._places = [
            np.flatnonzero(whole >= 0).searchsorted(self.tested.rows[kept])
            for whole, kept in zip(plan.assignments, self._tested_in, strict=True)
        ]
        self.repeats = len(assigned)
        # One holdout shows one fit, but the model that is saved is another. A test file tests that very one.
        self.hides_other_fits = len(plan) == 1 and not test_file
        # A sample of the rows cannot predict a whole fold's score.
        self._repeated = self.repeats > 1 and bool((self.tested.weights == 1).all())
        # Whether two rows can each train the model that scores the other.
        self.cross_validated = len(plan) > 1 and not plan.in_time_order

    def evidence(self, result: ModelResult, erratic: bool) -> Evidence:
        held_out = self._held_out
        scores = np.hstack([a[:, at] for a, at in zip(result.repeat_scores, self._places, strict=True)])
        predicted = np.hstack([a[at] for a, at in zip(result.repeat_predicted, self._places, strict=True)])
        predicted = predicted.astype(np.intp)
        by_repeat = np.zeros((len(METRICS), *self._tested_in.shape), np.float32)
        by_repeat[:, self._tested_in] = influence(held_out, scores, predicted, result.probabilistic)
        terms = by_repeat.sum(axis=1)
        fold_scores = result.folds.T
        residuals = by_repeat
        if self._repeated:
            n_others = np.maximum(self._tested_in.sum(axis=0) - 1, 1)
            expected = (terms[:, None] - by_repeat) * (self._tested_in / n_others)
            residuals = by_repeat - expected
            n_folds = len(result.folds)
            sums = [np.bincount(held_out.folds, row, n_folds) for row in expected[:, self._tested_in]]
            fold_scores = fold_scores - n_folds * np.array(sums)
        size = self.tested.size
        called = np.bincount(predicted, held_out.weights, held_out.classes) / held_out.weights.sum()
        counts = _metric_counts(size, called * size.total, held_out.positive)
        actual = self.tested.class_rows / self.tested.class_rows.sum()
        gave_up = not result.probabilistic and bool((called < GIVEN_UP_BELOW * actual).any())
        return Evidence(result.means, terms, residuals, fold_scores, counts, erratic or gave_up)

    @property
    def inflation(self) -> float:
        return SHARED_TRAINING if len(self._plan) > 1 else 1

    @property
    def paired_inflation(self) -> float:
        return SHARED_TRAINING_IN_A_DIFFERENCE if self.cross_validated else self.inflation

    @property
    def judged_cells(self) -> float:
        """How many pairs of a fold and a class a per-class metric is averaged over, in one repeat."""
        return float(self._held_out.judged.sum()) / self.repeats

    def fit_variance(self, evidence: Evidence) -> FitVariance:
        scores = evidence.fold_scores.T
        n_folds = np.maximum(np.count_nonzero(~np.isnan(scores), axis=0), 1)
        degrees = np.maximum(n_folds - 1, 1)
        spread = np.nansum((scores - defined_mean(scores)) ** 2, axis=0) / degrees
        from_rows = n_folds * self.tested.variance(evidence.residuals).sum(axis=1)
        if evidence.erratic:
            explained = from_rows * (1 - ERRATIC_DOUBT / np.sqrt(degrees))
        elif self._repeated and self._tested_in.all():
            explained = from_rows
        else:
            rare = RARE_SPREAD_IN_TIME if self._plan.in_time_order else RARE_SPREAD
            explained = from_rows * chdtri(degrees, rare) / degrees
        variance = np.maximum(spread - explained, 0)
        return FitVariance(variance, np.where(variance > 0, variance + from_rows / 2, 0), n_folds)


def _metric_counts(size: SampleSize, called: Floats, positive: int) -> Floats:
    """With a rare class, or one that is seldom predicted, a metric rests on far fewer than all the units."""
    actual_count, called_count = size.balanced, balanced_count(called)
    if len(called) == 2:
        actual_count, called_count = size.by_class[positive], called[positive]
    counts = dict.fromkeys(METRICS, float(size.total)) | {
        "balanced_accuracy": size.balanced,
        "precision": called_count,
        "recall": actual_count,
        "f1": (actual_count + called_count) / 2,
        "mcc": np.sqrt(size.balanced * balanced_count(called)) / 2,
        "roc_auc": size.balanced,
        "average_precision": actual_count,
    }
    return np.maximum(list(counts.values()), 1)
