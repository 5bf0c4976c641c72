import numpy as np
import pytest
from numpy.testing import assert_allclose

from clflab.core.matrix import GRAM_BLOCK, Matrix


@pytest.mark.parametrize("count", [0, 1, GRAM_BLOCK, 2 * GRAM_BLOCK + 7])
@pytest.mark.parametrize("numbers", [0, 1, 9])
def test_the_gram_matrix_takes_weights_of_either_sign(count, numbers):
    random = np.random.default_rng(count)
    hot = random.choice([-1, numbers, numbers + 1], (600, 1)).astype(np.int32)
    X = Matrix(random.standard_normal((600, numbers)), hot, numbers + 2)
    rows = random.permutation(600)[:count]
    weights = random.standard_normal(count)
    spelled = np.column_stack([X.full(), np.ones(600)])[rows]
    assert_allclose(X.gram(rows, weights), (spelled.T * weights) @ spelled, atol=1e-10)
