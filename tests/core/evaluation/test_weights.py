"""Class weights and calibration."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import calibration, frozen, svm
from tables import gaussians, scores

from clflab.core import compare, load_model, refit
from clflab.core.evaluation.calibration import platt_scaling
from clflab.core.matrix import Matrix
from clflab.core.models.discriminant import LDA
from clflab.core.models.rules import probabilities
from clflab.core.models.training import TrainingSet

PROBABILISTIC = [
    "logistic",
    "lda",
    "qda",
    "knn",
    "naive_bayes",
    "spline_logistic",
    "boosting",
    "blend",
    "tree",
]


@pytest.fixture(scope="module")
def rare():
    """6% positive, where the best balanced rule finds 77% of each class."""
    random = np.random.default_rng(0)
    y = random.random(2500) < 0.06
    return pd.DataFrame({"a": random.normal(1.5 * y), "b": random.normal(size=2500), "label": y.astype(int)})


def test_weights_leave_probabilities_true_and_move_every_decision(rare):
    plain, weighted = (
        compare(rare, models=[*PROBABILISTIC, "svm", "least_squares"], balanced=on) for on in (False, True)
    )
    for key in PROBABILISTIC:
        assert_array_equal(weighted.results[key].scores, plain.results[key].scores)
        assert probabilities(weighted.results[key].scores)[1].mean() == pytest.approx(0.06, abs=0.012)
    for key, model in scores(weighted).items():
        # A small tree has only a few probabilities, so its cut moves in large steps.
        assert model["recall"] == pytest.approx(0.75, abs=0.2 if key == "tree" else 0.12), key
        assert scores(plain)[key]["recall"] < 0.3
    assert scores(weighted)["logistic"]["log_loss"] < weighted.summary.baseline["log_loss"] - 0.03


def test_calibration_keeps_the_weighting_and_so_does_the_saved_model(rare):
    result = compare(rare, models=["logistic", "svm", "least_squares"], balanced=True, calibrate=True)
    expected = scores(result)["logistic"]
    assert expected["recall"] > 0.7
    for key, model in scores(result).items():
        assert model["recall"] == pytest.approx(expected["recall"], abs=0.04)
        assert model["log_loss"] == pytest.approx(expected["log_loss"], abs=0.005)
        scored = load_model(refit(result, key).to_bytes()).predict(rare)
        assert_array_equal(scored["prediction"] == "1", scored["probability_1"] > rare["label"].mean())


@pytest.mark.parametrize("priors", [None, [0.7, 0.2, 0.1]])
def test_a_weighted_decision_is_bayes_rule_with_equal_priors(priors):
    X, y = gaussians(600, classes=3, shift=0.5)
    kept = (y == 0) | (np.arange(600) % (4 * y + 1) == 0)
    rows = Matrix.of(X[kept])
    weighted = LDA(priors=priors).learn(TrainingSet(rows, y[kept], 3, balanced=True)).rule
    equal = LDA(priors=[1, 1, 1]).learn(TrainingSet(rows, y[kept], 3)).rule
    assert_array_equal(weighted.decide(weighted.scores(rows)), equal.decide(equal.scores(rows)))


@pytest.mark.parametrize("classes", [2, 4])
def test_calibration_is_platts_method(classes):
    X, y = gaussians(160, classes=classes)
    model = svm.LinearSVC().fit(X[:80], y[:80])
    theirs = calibration.CalibratedClassifierCV(frozen.FrozenEstimator(model), method="sigmoid")
    expected = theirs.fit(X[80:], y[80:]).predict_proba(X[80:])
    margins = np.atleast_2d(model.decision_function(X[80:]).T)
    rule = platt_scaling(margins, y[80:])
    assert_allclose(probabilities(rule.scores(Matrix.of(margins.T))).T, expected, atol=1e-4)
