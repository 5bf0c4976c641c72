"""Solving symmetric systems that may be singular or in wildly different units."""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints

# The share of a column's variance that others must leave unexplained for it to count as new.
RANK_TOLERANCE = 1e-10


class PositiveSolver:
    """Factors a positive semi-definite matrix, read from its upper triangle, once for many solves."""

    def __init__(self, matrix: Floats, jitter: float = 1e-12) -> None:
        diagonal = np.maximum(matrix.diagonal(), 1e-100)
        while True:
            padded = matrix.copy()
            # Relative to each column's own size, so that units do not matter.
            padded.flat[:: len(padded) + 1] = diagonal * (1 + jitter)
            try:
                self._lower = np.linalg.cholesky(padded.T)  # unlike SciPy's, this frees the GIL
                return
            except np.linalg.LinAlgError:
                if jitter > 1:
                    raise
                jitter *= 100

    def solve(self, right: Floats) -> Floats:
        solution: Floats = lapack.dpotrs(self._lower.T, right, lower=0)[0]
        return solution


def pivoted_cholesky(matrix: Floats) -> tuple[Floats, Ints]:
    """`factor` (n, rank) with factor·factorᵀ = matrix, and the independent rows in pivot order."""
    tolerance = RANK_TOLERANCE * matrix.diagonal().max(initial=0)
    lower, pivots, rank, _ = lapack.dpstrf(matrix, tol=tolerance, lower=1)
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
