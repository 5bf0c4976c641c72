import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from clflab.core.data.builtin.points import FEW_POINTS, as_points, unused_label
from clflab.core.experiment import EvaluationProtocol, Generated, ModelConfig, Points, Sample, Upload
from clflab.core.lessons.playground import sketches
from clflab.core.models.registry import MODELS

WINDOW = [[-3.0, -3.0], [3.0, 3.0]]


def test_the_outline_is_the_boundary_of_a_fit_to_every_point():
    points = as_points(Generated("moons", {"rows": 40}))
    X, y = np.array([row[:2] for row in points.rows]), [row[2] for row in points.rows]
    fit = LogisticRegression(tol=1e-10).fit(X, y)
    drawn = sketches(points, WINDOW, {"it": ModelConfig("logistic")}, EvaluationProtocol(scale=False)).drawn[
        "it"
    ]
    assert fit.decision_function(drawn.outline[["x", "y"]].to_numpy()) == pytest.approx(0, abs=1e-4)
    assert drawn.wrong == (fit.predict(X) != y).sum()


def test_every_model_answers_a_class_of_one_point():
    points = Points((*FEW_POINTS.rows, (2.0, -2.0, unused_label(FEW_POINTS))))
    configs = {model_id: ModelConfig(model_id) for model_id in MODELS} | {"knn": ModelConfig("knn", {"k": 1})}
    result = sketches(points, WINDOW, configs, EvaluationProtocol())
    assert set(result.drawn) | set(result.failures) == set(MODELS)
    assert result.drawn["knn"].wrong == 0
    assert set(result.drawn["knn"].regions["label"]) == {"A", "B", "C"}


def test_only_small_built_in_data_in_two_columns_can_be_edited():
    assert as_points(Sample("three_points")).rows == ((3, 3, "1"), (4, 3, "1"), (1, 1, "-1"))
    for source in (
        Sample("iris"),
        Generated("moons", {"rows": 401}),
        Generated("credit"),
        Upload("a.csv", "0"),
    ):
        assert as_points(source) is None
