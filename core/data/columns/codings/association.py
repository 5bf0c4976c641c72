"""Score tests of whether columns go with the classes, which decide what is worth a place in the matrix."""

import numpy as np
from scipy.special import chdtrc

from ....arrays import Floats, Ints

MAX_ROWS = 50_000  # an effect that this many rows cannot show is too small to matter


def residuals(y: Ints, classes: int) -> Floats:
    """Each row's class as 0/1 columns, less the classes' shares: shape (n, classes)."""
    indicators = np.eye(classes)[y]
    return np.asarray(indicators - indicators.mean(axis=0))


def class_contrasts(columns: Floats, y: Ints, classes: int) -> Floats:
    """For centred columns of unit variance, terms whose squares add up to Pearson's χ²: (classes, m)."""
    sums = np.eye(classes)[y].T @ columns
    return np.asarray(sums / np.sqrt(np.maximum(np.bincount(y, minlength=classes), 1))[:, None])


def whitened(columns: Floats) -> Floats:
    """Uncorrelated columns of unit variance that span the same space, once centred."""
    centred = columns - columns.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(columns))
    kept = variances > 1e-9
    return np.asarray(centred @ (directions[:, kept] / np.sqrt(variances[kept])))


def p_value(chi_square: Floats | float, columns: int, classes: int) -> Floats:
    return np.asarray(chdtrc(columns * (classes - 1), chi_square))
