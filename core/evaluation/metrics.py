"""Scores for one set of predictions. NaN means that a metric is undefined."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from ..arrays import Floats, Ints
from ..models.rules import SMALLEST_PROBABILITY, decide, log_probabilities


@dataclass(frozen=True)
class MetricInfo:
    name: str
    meaning: str
    low: float = 0
    high: float = 1
    sign: int = 1  # -1 where less is better
    gameable: bool = False  # guessing without looking at the columns can beat the baseline on it


METRICS = {
    "accuracy": MetricInfo("Accuracy", "the share of rows classed correctly"),
    "balanced_accuracy": MetricInfo(
        "Balanced accuracy", "the share classed correctly, averaged over the classes"
    ),
    "precision": MetricInfo("Precision", "of the rows called positive, the share that are", gameable=True),
    "recall": MetricInfo("Recall", "of the positive rows, the share that are found", gameable=True),
    "f1": MetricInfo("F1", "precision and recall in one number", gameable=True),
    "mcc": MetricInfo("MCC", "the correlation of prediction and truth; 0 is guessing", low=-1, gameable=True),
    "roc_auc": MetricInfo(
        "ROC AUC", "how often a positive row is ranked above a negative one; 0.5 is guessing"
    ),
    "average_precision": MetricInfo(
        "Average precision", "precision, averaged over all cut-offs", gameable=True
    ),
    "log_loss": MetricInfo(
        "Log loss", "how surprising the true classes were; less is better", high=np.inf, sign=-1
    ),
    "brier": MetricInfo(
        "Brier score", "the squared error of the probabilities; less is better", high=2, sign=-1
    ),
}
POSITION = {name: position for position, name in enumerate(METRICS)}


def default_metric(classes: int) -> str:
    return "roc_auc" if classes == 2 else "balanced_accuracy"


def in_a_sentence(metric: str) -> str:
    name = METRICS[metric].name
    return name if metric in ("f1", "mcc", "roc_auc", "brier") else name.lower()


def confusion(y: Ints, predicted: Ints, classes: int) -> Ints:
    """Rows are true classes."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(scores: Floats, probabilistic: bool, k: int) -> Floats:
    """What ranks the rows for class k against the rest."""
    if len(scores) == 1:
        return np.asarray(scores[0] if k else -scores[0])
    return np.asarray((log_probabilities(scores) if probabilistic else scores)[k])


def ranking_metrics(scores: Floats, positive: np.ndarray) -> tuple[float, float]:
    """ROC AUC and average precision."""
    hits, misses = scores[positive], scores[~positive]
    if not len(hits) or not len(misses):
        return nan, nan
    hits.sort()
    misses.sort()
    below, not_above = misses.searchsorted(hits, "left"), misses.searchsorted(hits, "right")
    found = len(hits) - hits.searchsorted(hits, "left")
    auc = (below.sum() + not_above.sum()) / (2 * len(hits) * len(misses))
    return float(auc), float((found / (found + len(misses) - below)).sum() / len(hits))


def per_class_metrics(table: Ints) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1 for each class."""
    right, actual, called = table.diagonal(), table.sum(axis=1), table.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return right / called, right / actual, 2 * right / (actual + called)


def measure(y: Ints, scores: Floats, probabilistic: bool, positive: int) -> Floats:
    """Every metric, in the order of METRICS. With more than two classes, means over those present."""
    classes, n = max(len(scores), 2), len(y)
    table = confusion(y, decide(scores), classes)
    actual, called, right = table.sum(axis=1), table.sum(axis=0), int(table.trace())
    present = np.flatnonzero(actual)
    judged = [positive] if classes == 2 else present.tolist()
    precision, recall, f1 = per_class_metrics(table)
    spread = sqrt((n * n - int(called @ called)) * (n * n - int(actual @ actual)))

    log_loss, brier, ranks = nan, nan, scores
    if probabilistic:
        logs = log_probabilities(scores)
        own = logs[y, np.arange(n)]
        log_loss = -np.maximum(own, np.log(SMALLEST_PROBABILITY)).sum() / n
        chances = np.exp(logs)
        brier = (np.vdot(chances, chances) - 2 * np.exp(own).sum() + n) / n / (2 if classes == 2 else 1)
        ranks = scores if classes == 2 else logs
    ranked = [ranking_metrics(class_scores(ranks, False, k), y == k) for k in judged]
    means = np.array([precision[judged], recall[judged], f1[judged], *zip(*ranked, strict=True)]).sum(
        axis=1
    ) / len(judged)
    return np.array([
        right / n,
        recall[present].sum() / len(present) if len(present) > 1 else nan,
        *means[:3],
        (right * n - int(actual @ called)) / spread if spread else nan,
        *means[3:],
        log_loss,
        max(brier, 0),
    ])  # fmt: skip


def defined_mean(values: Floats) -> Floats:
    """The mean down the first axis over the values that are defined."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values, 0).sum(axis=0) / known.sum(axis=0))
