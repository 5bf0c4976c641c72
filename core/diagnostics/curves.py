"""ROC curves of held-out rows."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..evaluation.metrics import class_scores
from ..judging.comparison import Comparison
from .held_out import tested_folds

# Closer together near 0, where rare positives are won and lost.
FALSE_POSITIVE_RATES = np.linspace(0, 1, 81) ** 2


def true_positive_rates(scores: Floats, positive: Mask) -> Floats:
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


def _with_corners(rates: Floats) -> dict[str, Floats]:
    """A vertical first or last stretch would leave them out."""
    return {"x": np.r_[0, FALSE_POSITIVE_RATES, 1], "y": np.r_[0, rates, 1]}


def roc_curves(comparison: Comparison, of_class: int | None) -> pd.DataFrame:
    """Curves averaged over the folds, as the AUC is, for one class or (None) over all classes too."""
    folds = tested_folds(comparison)
    classes = range(len(comparison.dataset.classes)) if of_class is None else [of_class]
    tables = []
    for key in comparison.fitted_models:
        result = comparison.results[key]
        rates = []
        for fold in range(comparison.plan.folds):
            y = comparison.y[folds == fold]
            ranks = class_scores(result.scores[:, folds == fold], result.probabilistic)
            rates += [true_positive_rates(ranks[k], y == k) for k in classes if 0 < (y == k).sum() < len(y)]
        if rates:
            curve = _with_corners(np.mean(rates, axis=0))
            tables.append(pd.DataFrame(curve).assign(series=comparison.names[key]))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["x", "y", "series"])
