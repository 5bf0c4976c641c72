import numpy as np
import pytest
from numpy.testing import assert_allclose

from clflab.core.models.solvers.algebra import LAPACK_FROM_SIZE, PositiveSolver

SIZES = [1, 2, LAPACK_FROM_SIZE - 1, LAPACK_FROM_SIZE, 70]


@pytest.mark.parametrize("size", SIZES)
def test_it_solves_as_numpy_does_from_the_upper_triangle(size):
    random = np.random.default_rng(size)
    rows = random.standard_normal((3 * size, size)) * np.geomspace(1, 1e6, size)
    rights = random.standard_normal((3, size))
    solved = PositiveSolver(np.triu(rows.T @ rows)).solve(rights)
    assert_allclose(solved, np.linalg.solve(rows.T @ rows, rights.T).T, rtol=1e-7)


@pytest.mark.parametrize("size", SIZES[1:])
def test_a_singular_system_is_solved_and_an_indefinite_one_is_refused(size):
    ones = np.ones((size, size))
    assert_allclose(ones @ PositiveSolver(ones, jitter=1e-20).solve(np.ones(size)), 1)
    with pytest.raises(ValueError, match="not positive"):
        PositiveSolver(np.eye(size) + 1e6 * np.eye(size, k=1))
