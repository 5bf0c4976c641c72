"""Tidy tables of held-out behaviour: ROC and calibration curves."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..evaluation.comparison import Comparison
from ..models.rules import log_probabilities, per_class, probabilities

# Closer together near 0, where rare positives are won and lost.
FALSE_POSITIVE_RATES = np.linspace(0, 1, 81) ** 2
CALIBRATION_BINS = 10


def true_positive_rates(scores: Floats, positive: np.ndarray) -> Floats:
    """The ROC curve at FALSE_POSITIVE_RATES. Tied scores give a straight stretch."""
    # 8 to 18 times as fast as scikit-learn's roc_curve, and it spares that library's 0.9 s import.
    positives = np.sort(scores[positive])
    negatives = np.sort(scores[~positive])
    allowed_alarms = FALSE_POSITIVE_RATES * len(negatives)
    cuts = negatives[np.maximum(len(negatives) - 1 - allowed_alarms.astype(int), 0)]
    found, tied_positives = _above_and_at(positives, cuts)
    alarms, tied_negatives = _above_and_at(negatives, cuts)
    return np.asarray((found + tied_positives * (allowed_alarms - alarms) / tied_negatives) / len(positives))


def _above_and_at(ordered: Floats, cuts: Floats) -> tuple[Ints, Ints]:
    not_above = ordered.searchsorted(cuts, "right")
    return len(ordered) - not_above, not_above - ordered.searchsorted(cuts, "left")


def roc_points(rates: Floats) -> dict[str, Floats]:
    """With both corners, which a vertical first or last stretch would leave out."""
    return {"x": np.r_[0, FALSE_POSITIVE_RATES, 1], "y": np.r_[0, rates, 1]}


def roc_curves(comparison: Comparison, of_class: int | None) -> pd.DataFrame:
    """Curves averaged over the folds, as the AUC is, for one class or (None) over all classes too."""
    y, folds = comparison.y, comparison.plan.assignments[0][comparison.tested]
    classes = range(len(comparison.dataset.classes)) if of_class is None else [of_class]
    tables = []
    for key in comparison.fitted_models:
        result, rates = comparison.results[key], []
        for fold in range(comparison.plan.folds):
            scores, labels = result.scores[:, folds == fold], y[folds == fold]
            ranks = (
                log_probabilities(scores) if result.probabilistic and len(scores) > 1 else per_class(scores)
            )
            rates += [
                true_positive_rates(ranks[k], labels == k)
                for k in classes
                if 0 < (labels == k).sum() < len(labels)
            ]
        if rates:
            curve = roc_points(np.mean(rates, axis=0))
            tables.append(pd.DataFrame(curve).assign(series=comparison.names[key]))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["x", "y", "series"])


def calibration_curves(comparison: Comparison, of_class: int) -> pd.DataFrame:
    """The stated probability against the observed share, in bins of equal width."""
    tables = []
    for key in comparison.fitted_models:
        if comparison.results[key].probabilistic:
            stated = probabilities(comparison.results[key].scores)[of_class]
            bins = np.minimum(stated * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
            rows = np.bincount(bins)
            x, y = (
                np.bincount(bins, values)[rows > 0] / rows[rows > 0]
                for values in (stated, comparison.y == of_class)
            )
            tables.append(
                pd.DataFrame({"x": x, "y": y, "rows": rows[rows > 0], "series": comparison.names[key]})
            )
    return (
        pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["x", "y", "rows", "series"])
    )
