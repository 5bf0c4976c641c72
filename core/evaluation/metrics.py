"""Scores for one set of predictions. NaN means that a metric is undefined."""

from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..models.rules import SMALLEST_PROBABILITY, decide, log_probabilities


@dataclass(frozen=True)
class MetricInfo:
    name: str
    meaning: str
    low: float = 0
    high: float = 1
    sign: int = 1  # -1 where less is better
    gameable: bool = False  # guessing without looking at the columns can beat the baseline on it
    of_positive_class: bool = False  # with two classes, it depends on which is the positive one
    proper_name: bool = False  # it keeps its capitals inside a sentence

    @property
    def perfect(self) -> float:
        return self.high if self.sign > 0 else self.low


METRICS = {
    "accuracy": MetricInfo("Accuracy", "the share of rows classed correctly"),
    "balanced_accuracy": MetricInfo(
        "Balanced accuracy", "the share classed correctly, averaged over the classes"
    ),
    "precision": MetricInfo(
        "Precision", "of the rows called positive, the share that are", gameable=True, of_positive_class=True
    ),
    "recall": MetricInfo(
        "Recall", "of the positive rows, the share that are found", gameable=True, of_positive_class=True
    ),
    "f1": MetricInfo(
        "F1", "precision and recall in one number", gameable=True, of_positive_class=True, proper_name=True
    ),
    "mcc": MetricInfo(
        "MCC",
        "the correlation of prediction and truth; 0 is guessing",
        low=-1,
        gameable=True,
        proper_name=True,
    ),
    "roc_auc": MetricInfo(
        "ROC AUC",
        "how often a positive row is ranked above a negative one; 0.5 is guessing",
        proper_name=True,
    ),
    "average_precision": MetricInfo(
        "Average precision", "precision, averaged over all cut-offs", gameable=True, of_positive_class=True
    ),
    "log_loss": MetricInfo(
        "Log loss", "how surprising the true classes were; less is better", high=inf, sign=-1
    ),
    "brier": MetricInfo(
        "Brier score",
        "the squared error of the probabilities; less is better",
        high=2,
        sign=-1,
        proper_name=True,
    ),
}
POSITION = {name: position for position, name in enumerate(METRICS)}
DEFAULT_METRIC = "roc_auc"
RANKING_METRICS = ("roc_auc", "average_precision")  # as `ranking_metrics` gives them
LOSS_METRICS = ("log_loss", "brier")  # as `row_losses` gives them


def in_a_sentence(metric: str) -> str:
    info = METRICS[metric]
    return info.name if info.proper_name else info.name.lower()


def measure(
    y: Ints, scores: Floats, probabilistic: bool, positive: int, predicted: Ints | None = None
) -> Floats:
    """Every metric, in the order of METRICS. With more than two classes, means over those present."""
    classes = max(len(scores), 2)
    table = confusion(y, decide(scores) if predicted is None else predicted, classes)
    present = np.flatnonzero(table.sum(axis=1))
    judged = [positive] if classes == 2 else present.tolist()
    precision, recall, f1 = per_class_metrics(table)
    ranks = class_scores(scores, probabilistic)
    roc_auc, average_precision = np.array([ranking_metrics(ranks[k], y == k) for k in judged]).T
    log_loss, brier = row_losses(y, scores) if probabilistic else np.full((2, 1), nan)
    values = {
        "accuracy": table.trace() / len(y),
        "balanced_accuracy": _mean(recall[present]) if len(present) > 1 else nan,
        "precision": _mean(precision[judged]),
        "recall": _mean(recall[judged]),
        "f1": _mean(f1[judged]),
        "mcc": matthews_correlation(table),
        "roc_auc": _mean(roc_auc),
        "average_precision": _mean(average_precision),
        "log_loss": _mean(log_loss),
        "brier": _mean(brier),
    }
    return np.array([values[name] for name in METRICS])


def _mean(values: Floats) -> float:
    """On a small fold, the checks in `np.mean` take longer than the sum."""
    return float(values.sum()) / len(values)


def confusion(y: Ints, predicted: Ints, classes: int) -> Ints:
    """Rows are true classes."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def per_class_metrics(table: Ints) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1 for each class."""
    right = table.diagonal()
    actual = table.sum(axis=1)
    called = table.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return right / called, right / actual, 2 * right / (actual + called)


def matthews_correlation(table: Ints) -> float:
    actual = table.sum(axis=1)
    called = table.sum(axis=0)
    n = int(actual.sum())
    covariance = int(table.trace()) * n - int(actual @ called)
    spread = sqrt((n * n - int(called @ called)) * (n * n - int(actual @ actual)))
    return covariance / spread if spread else nan


def class_scores(scores: Floats, probabilistic: bool) -> Floats:
    """(K, n): row k ranks the rows for class k against the rest."""
    if len(scores) == 1:
        return np.concatenate([-scores, scores])
    if probabilistic:
        return log_probabilities(scores)
    # Only the differences between a row's scores mean anything, so each is taken against its best rival.
    top = scores.argmax(axis=0), np.arange(scores.shape[1])
    margins = scores - scores[top]
    margins[top] = -inf
    margins[top] = -margins.max(axis=0)
    return np.asarray(margins)


def ranking_metrics(scores: Floats, positive: Mask) -> tuple[float, float]:
    """ROC AUC and average precision, from two sorts. A tie counts as half a correct ranking."""
    positives = np.sort(scores[positive])
    negatives = np.sort(scores[~positive])
    if not len(positives) or not len(negatives):
        return nan, nan
    below = negatives.searchsorted(positives, "left")
    not_above = negatives.searchsorted(positives, "right")
    roc_auc = (below.sum() + not_above.sum()) / (2 * len(positives) * len(negatives))
    true_positives = len(positives) - positives.searchsorted(positives, "left")
    false_positives = len(negatives) - below
    return float(roc_auc), _mean(true_positives / (true_positives + false_positives))


def row_losses(y: Ints, scores: Floats) -> tuple[Floats, Floats]:
    """Each row's log loss and Brier score. With two classes, the Brier score counts one of them."""
    if len(scores) == 1:
        margins = np.where(y == 1, scores[0], -scores[0])
        surprise = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
        squared_error = np.expm1(-surprise) ** 2
    else:
        logs = log_probabilities(scores)
        true_class = (y, np.arange(len(y)))
        surprise = -logs[true_class]
        errors = np.exp(logs)
        errors[true_class] -= 1
        squared_error = np.einsum("kn,kn->n", errors, errors)
    return np.minimum(surprise, -np.log(SMALLEST_PROBABILITY)), squared_error


def defined_mean(values: Floats) -> Floats:
    """The mean down the first axis over the values that are defined."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values, 0).sum(axis=0) / known.sum(axis=0))
