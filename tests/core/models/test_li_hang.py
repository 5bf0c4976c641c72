"""The worked examples of Li Hang's Statistical Learning Methods, which need no outside data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clflab.core import estimators as ours

THREE_POINTS = np.array([[3.0, 3], [4, 3], [1, 1]]), [1, 1, -1]
FIVE_POINTS = [[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]], [1, 1, 1, -1, -1]


def test_example_2_1_the_primal_perceptron():
    fitted = ours.PerceptronClassifier(order="first", epochs=100, trace=True).fit(*THREE_POINTS)
    assert list(fitted.trace_.rows[1:] + 1) == [1, 3, 3, 3, 1, 3, 3]
    assert_array_equal(fitted.rule_.weights, [[1, 1, -3]])


def test_example_2_2_the_dual_perceptron():
    fitted = ours.DualPerceptronClassifier(order="first", epochs=100, trace=True).fit(*THREE_POINTS)
    assert_array_equal(fitted.gram_, [[18, 21, 6], [21, 25, 7], [6, 7, 2]])
    assert_array_equal(fitted.alpha_, [2, 0, 5])
    assert_array_equal(fitted.rule_.weights, [[1, 1, -3]])


def test_examples_7_1_and_7_2_the_widest_margin():
    fitted = ours.SVMClassifier(C=1e6).fit(*THREE_POINTS)
    assert_allclose(fitted.rule_.weights, [[0.5, 0.5, -2]], atol=1e-6)
    assert_allclose(fitted.alpha_, [0.25, 0, 0.25], atol=1e-6)
    assert fitted.margin_ == pytest.approx(2 * np.sqrt(2))


def test_exercise_7_2():
    assert_allclose(ours.SVMClassifier(C=1e6).fit(*FIVE_POINTS).rule_.weights, [[-1, 2, -2]], atol=1e-5)
