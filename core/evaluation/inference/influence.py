"""How much each held-out row moves each score: the influence function, from which errors are summed.

A score is a mean over folds. Within a fold it is, to first order, its overall value plus a sum of one term
for each row (DeLong and others, 1988; LeDell and others, 2015). The terms are centred on the overall value,
not the fold's, so they stay informative when a fold holds one positive row (Bayle and others, 2020).
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...caching import cached_property
from ..metrics import LOSS_METRICS, METRICS, RANKING_METRICS, class_scores, row_losses

FOLD_SPACING = 4  # wider than the range of arctan, so that one sort orders rows by fold and then by score


@dataclass(frozen=True)
class HeldOut:
    """Held-out rows of all folds end to end. With repeats, a row of the table appears once in each."""

    y: Ints
    folds: Ints  # numbered through all repeats
    weights: Floats  # how many tested rows each one stands for
    classes: int
    positive: int

    @cached_property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    def class_totals(self, labels: Ints, weights: Floats) -> Floats:
        """(folds, classes)."""
        cells = self.folds * self.classes + labels
        return _sums(cells, weights, self.n_folds * self.classes).reshape(-1, self.classes)

    @cached_property
    def actual(self) -> Floats:
        return self.class_totals(self.y, self.weights)

    @cached_property
    def present(self) -> Mask:
        return self.actual > 0

    @cached_property
    def judged(self) -> Mask:
        """The classes that precision, recall and the like are averaged over, in each fold."""
        if self.classes > 2:
            return self.present
        return np.tile(np.arange(2) == self.positive, (self.n_folds, 1))

    @cached_property
    def shares(self) -> Floats:
        """What each row counts for in a mean over rows and then over folds."""
        return np.asarray(1 / (self.actual.sum(axis=1) * self.n_folds))[self.folds]

    def mean_terms(self, values: Floats) -> Floats:
        return (values - (self.shares * self.weights) @ values) * self.shares


def influence(rows: HeldOut, scores: Floats, predicted: Ints, probabilistic: bool) -> Floats:
    """(metrics, rows), in the order of METRICS. Zero where a metric is undefined."""
    terms = _decision_terms(rows, predicted) | _ranking_terms(rows, class_scores(scores, probabilistic))
    if probabilistic:
        terms["log_loss"], terms["brier"] = map(rows.mean_terms, row_losses(rows.y, scores))
    return np.array([terms.get(name, np.zeros(len(rows.y))) for name in METRICS])


def influence_on(metric: str, rows: HeldOut, scores: Floats, predicted: Ints, probabilistic: bool) -> Floats:
    """One row of `influence`, for a metric that is defined, without the work for the others."""
    if metric in RANKING_METRICS:
        return _ranking_terms(rows, class_scores(scores, probabilistic), metric != "roc_auc")[metric]
    if metric in LOSS_METRICS:
        return rows.mean_terms(row_losses(rows.y, scores)[LOSS_METRICS.index(metric)])
    return _decision_terms(rows, predicted)[metric]


def _sums(groups: Ints, values: Floats, min_groups: int = 0) -> Floats:
    return np.asarray(np.bincount(groups, values, min_groups), float)


def _ratio(top: Floats | float, bottom: Floats) -> Floats:
    """Zero where the bottom is."""
    return np.asarray(np.divide(top, bottom, out=np.zeros(bottom.shape), where=bottom > 0))


def _averaged(totals: Floats, counts: Floats, included: Mask) -> tuple[Floats, Floats]:
    """For a mean of totals / counts over folds and classes: each cell's slope, and each class's mean."""
    defined = included & (counts > 0)
    slopes = _ratio(defined / max(int(defined.sum()), 1), counts)
    return slopes, _ratio((slopes * totals).sum(axis=0), (slopes * counts).sum(axis=0))


def _decision_terms(rows: HeldOut, predicted: Ints) -> dict[str, Floats]:
    correct = (predicted == rows.y).astype(float)
    right = rows.class_totals(rows.y, rows.weights * correct)
    called = rows.class_totals(predicted, rows.weights)

    def share_right(labels: Ints, totals: Floats, counts: Floats, included: Mask) -> Floats:
        slopes, means = _averaged(totals, counts, included)
        return np.asarray(slopes[rows.folds, labels] * (correct - means[labels]))

    # F1 is the share right among a class's actual and called rows together.
    f1_parts = (2 * right, rows.actual + called, rows.judged)
    return {
        "accuracy": rows.mean_terms(correct),
        "balanced_accuracy": share_right(rows.y, right, rows.actual, rows.present),
        "precision": share_right(predicted, right, called, rows.judged),
        "recall": share_right(rows.y, right, rows.actual, rows.judged),
        "f1": share_right(rows.y, *f1_parts) + share_right(predicted, *f1_parts),
        "mcc": _correlation_terms(rows, predicted, right, called),
    }


def _correlation_terms(rows: HeldOut, predicted: Ints, right: Floats, called: Floats) -> Floats:
    """MCC is a covariance over the root of two variances, and a row moves all three."""
    n = rows.actual.sum(axis=1, keepdims=True)
    p = rows.actual / n
    q = called / called.sum(axis=1, keepdims=True)
    by_chance = (p * q).sum(axis=1)
    covariance = (right / n).sum(axis=1) - by_chance
    p_variance = (p * (1 - p)).sum(axis=1)
    q_variance = (q * (1 - q)).sum(axis=1)
    spread = np.sqrt(p_variance * q_variance)
    defined = max(int(np.count_nonzero(spread)), 1)
    mcc = _ratio(covariance, spread).sum() / defined

    fold = rows.folds
    of_covariance = (predicted == rows.y) - q[fold, rows.y] - p[fold, predicted] + by_chance[fold]
    of_p_variance = (2 * (1 - p) - p_variance[:, None]) * _ratio(spread, p_variance)[:, None]
    of_q_variance = (2 * (1 - q) - q_variance[:, None]) * _ratio(spread, q_variance)[:, None]
    of_spread = (of_p_variance[fold, rows.y] + of_q_variance[fold, predicted]) / 2
    return np.asarray((of_covariance - mcc * of_spread) * _ratio(1, spread * n[:, 0] * defined)[fold])


def _ranking_terms(rows: HeldOut, ranks: Floats, with_precision: bool = True) -> dict[str, Floats]:
    rest = rows.actual.sum(axis=1, keepdims=True) - rows.actual
    defined = rows.judged & rows.present & (rest > 0)
    cell_shares = defined / max(int(defined.sum()), 1)
    terms = np.zeros((1 + with_precision, len(rows.y)))
    for k in np.flatnonzero(defined.any(axis=0)):
        terms += _class_ranking_terms(rows, ranks[k], rows.y == k, cell_shares[:, k], with_precision)
    return dict(zip(RANKING_METRICS, terms, strict=False))


def _class_ranking_terms(
    rows: HeldOut, scores: Floats, positive: Mask, fold_shares: Floats, with_precision: bool
) -> Floats:
    """One class against the rest. The sums run over levels: the distinct scores of each fold, rising."""
    keys, level = np.unique(np.arctan(scores, dtype=float) + FOLD_SPACING * rows.folds, return_inverse=True)
    fold = np.rint(keys / FOLD_SPACING).astype(np.intp)
    starts = fold.searchsorted(np.arange(rows.n_folds))

    def at_or_below(values: Floats) -> Floats:
        running = np.cumsum(values)
        return np.asarray(running - (running[starts] - values[starts])[fold])

    positives = _sums(level, rows.weights * positive)
    negatives = _sums(level, rows.weights * ~positive)
    fold_positives = np.add.reduceat(positives, starts)
    fold_negatives = np.add.reduceat(negatives, starts)
    per_positive = _ratio(fold_shares, fold_positives)[fold]
    per_negative = _ratio(fold_shares, fold_negatives)[fold]
    negatives_below = at_or_below(negatives) - negatives
    positives_above = fold_positives[fold] - at_or_below(positives)

    # DeLong's placements: the share of the other side that a row is ranked rightly against.
    of_positive = (negatives_below + negatives / 2) * _ratio(1, fold_negatives)[fold]
    of_negative = (positives_above + positives / 2) * _ratio(1, fold_positives)[fold]
    mass = per_positive * positives / fold_shares.sum()
    auc = mass @ of_positive
    auc_terms = (per_positive * (of_positive - auc), per_negative * (of_negative - auc))
    if not with_precision:
        return np.atleast_2d(np.where(positive, auc_terms[0][level], auc_terms[1][level]))

    # A row also changes the precision at every positive that it is ranked above.
    called = positives_above + positives + fold_negatives[fold] - negatives_below
    precision = (positives_above + positives) / called
    raised = at_or_below(positives * (1 - precision) / called)
    lowered = at_or_below(positives * precision / called)
    precision_terms = (per_positive * (precision - mass @ precision + raised), -per_positive * lowered)

    by_level = np.array([auc_terms, precision_terms])
    return np.asarray(by_level[:, (~positive).astype(np.intp), level])
