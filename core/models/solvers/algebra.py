"""Solving symmetric systems that may be singular or in wildly different units."""

import numpy as np
from scipy.linalg import lapack

from ...arrays import Floats, Ints
from ...jit import UPPER_TRIANGLE, compiled, inner, potrf

# The share of a column's variance that others must leave unexplained for it to count as new.
RANK_TOLERANCE = 1e-10
JITTER = 1e-12  # the share by which a diagonal is first widened
JITTER_GROWTH = 100
MAX_JITTER = 1_000
SMALLEST_DIAGONAL = 1e-100
# Each call to OpenBLAS takes a lock, and threads with smaller systems than this would mostly wait for it.
LAPACK_FROM_SIZE = 24

_ONE = np.uint64(1)  # unsigned indices let loops vectorise


class PositiveSolver:
    """Factors a positive semi-definite matrix, read from its upper triangle, once for many solves."""

    def __init__(self, matrix: Floats, jitter: float = JITTER) -> None:
        self._factor = jittered_cholesky(np.ascontiguousarray(matrix), np.zeros(len(matrix)), jitter)

    def solve(self, right: Floats) -> Floats:
        """For one right-hand side, or one in each row."""
        solution = np.array(right, order="C")
        solve_factored(self._factor, np.atleast_2d(solution))
        return solution


@compiled
def jittered_cholesky(matrix: Floats, ridge: Floats, jitter: float) -> Floats:
    """The factor of matrix + diag(ridge), after the least widening of the diagonal that allows one."""
    integers = np.empty(3, np.int32)  # Fortran takes them by address
    side, size, failed = integers[0:], integers[1:], integers[2:]
    side[0] = UPPER_TRIANGLE
    size[0] = len(matrix)
    while jitter < MAX_JITTER:
        factor = matrix.copy()
        for j in range(len(matrix)):  # relative to each column's own size, so that units do not matter
            factor[j, j] = max(matrix[j, j] + ridge[j], SMALLEST_DIAGONAL) * (1 + jitter)
        if len(matrix) < LAPACK_FROM_SIZE:
            failed[0] = _factor_small(factor)
        else:
            potrf(side.ctypes, size.ctypes, factor.ctypes, size.ctypes, failed.ctypes)
        if not failed[0]:
            return factor
        jitter *= JITTER_GROWTH
    raise ValueError("the matrix is not positive semi-definite")


@inner
def _factor_small(matrix: Floats) -> bool:
    """What LAPACK does, in place, and whether it failed."""
    size = np.uint64(len(matrix))
    for i in range(size):
        if not matrix[i, i] > 0:
            return True
        scale = 1 / np.sqrt(matrix[i, i])
        for j in range(i, size):
            matrix[i, j] *= scale
        for k in range(i + _ONE, size):
            multiple = matrix[i, k]
            for j in range(k, size):
                matrix[k, j] -= multiple * matrix[i, j]
    return False


@compiled
def solve_factored(factor: Floats, rights: Floats) -> None:
    """Replace each row of `rights` by its solution, by forward and back substitution."""
    size = np.uint64(len(factor))
    for k in range(len(rights)):
        for i in range(size):
            solved = rights[k, i] / factor[i, i]
            rights[k, i] = solved
            for j in range(i + _ONE, size):
                rights[k, j] -= solved * factor[i, j]
        for i in range(len(factor) - 1, -1, -1):
            rest = rights[k, i]
            for j in range(np.uint64(i + 1), size):
                rest -= factor[i, j] * rights[k, j]
            rights[k, i] = rest / factor[i, i]


def pivoted_cholesky(matrix: Floats) -> tuple[Floats, Ints]:
    """`factor` (n, rank) with factor·factorᵀ = matrix, and the independent rows in pivot order."""
    tolerance = RANK_TOLERANCE * float(matrix.diagonal().max(initial=0))
    lower, pivots, rank, _ = lapack.dpstrf(np.asarray(matrix, np.float64), tol=tolerance, lower=1)
    factor = np.empty((len(matrix), rank))
    factor[pivots - 1] = np.tril(lower[:, :rank])
    return factor, pivots[:rank] - 1


def independent_columns(scatter: Floats) -> Ints:
    """Columns that are neither constant nor a combination of the others, from their centred products."""
    varying = np.flatnonzero(scatter.diagonal() > 0)
    if not len(varying):
        return varying
    spread = np.sqrt(scatter.diagonal()[varying])
    correlation = scatter[np.ix_(varying, varying)] / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1)  # exactly, so that rounding does not pick the first pivot
    return np.sort(varying[pivoted_cholesky(correlation)[1]])
