"""Scores against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from tables import customers

from clflab.core import compare
from clflab.core.evaluation.metrics import METRICS, measure
from clflab.core.models.rules import decide, probabilities


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_match_scikit_learn(classes):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=300)
    raw = (random.normal(size=(classes, 300)) + np.eye(classes)[y].T).round(1)
    raw = raw[1:] - raw[:1] if classes == 2 else raw
    predicted, chances = decide(raw), probabilities(raw).T
    average, ranked, truth = ("binary", raw[0], y) if classes == 2 else ("macro", chances, np.eye(classes)[y])
    expected = [
        metrics.accuracy_score(y, predicted),
        metrics.balanced_accuracy_score(y, predicted),
        *metrics.precision_recall_fscore_support(y, predicted, average=average)[:3],
        metrics.matthews_corrcoef(y, predicted),
        metrics.roc_auc_score(truth, ranked),
        metrics.average_precision_score(truth, ranked),
        metrics.log_loss(y, chances),
        metrics.brier_score_loss(y, chances),
    ]
    assert_allclose(measure(y, raw, True, 1), expected, atol=1e-4 if classes > 2 else 1e-12)


@pytest.mark.parametrize("metric", METRICS)
def test_any_metric_can_rank(metric):
    board = compare(customers(), metric=metric, repeats=1).leaderboard[metric].dropna()
    assert list(board) == sorted(board, reverse=metric not in ("log_loss", "brier"))
