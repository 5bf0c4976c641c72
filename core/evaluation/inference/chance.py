"""Whether a model ranks the rows better than it would if the labels were noise.

The measure is ROC AUC, in standard errors of a guesser's (Mann and Whitney). Cross-validated scores on noise
spread more than a guesser's do, because every row is both trained on and tested.
"""

from math import sqrt

import numpy as np
from scipy.special import chdtri, ndtri, stdtrit

from ..metrics import POSITION
from .evidence import Design, Evidence

GUESSING = 0.5
# The risk of a winner on noise is divided: the simplest linear model, which finds weak signals best, gets a
# share of its own, and all the others split the rest.
LINEAR_RISK = 0.015
OTHERS_RISK = 0.02
# Of a cross-validated score on noise, over a guesser's; from benchmarks/verdict.py.
SPREAD_WITH_REPEATS = 1.15
SPREAD_WITHOUT_REPEATS = 1.25


def lead_over_guessing(design: Design, evidence: Evidence) -> float:
    """In standard errors. Rows of one subject or spell count for as little as they add."""
    tested, position = design.tested, POSITION["roc_auc"]
    counts = tested.class_rows[tested.class_rows > 0]
    if len(counts) < 2:
        return 0
    n, classes = int(counts.sum()), len(counts)
    variance = float(((n + 1) / (12 * counts * (n - counts))).sum()) / (classes * (classes - 1))
    if tested.units is not None:
        terms = evidence.terms[position]
        by_row = float(tested.row_variance(terms))
        # A perfect score has no errors to measure the units by, so each counts as one row.
        variance *= float(tested.variance(terms)) / by_row if by_row > 1e-20 else n / tested.size.total
    return float(np.nan_to_num(evidence.means[position] - GUESSING)) / sqrt(variance)


def linear_threshold(design: Design, weights: int) -> float:
    """On noise, a linear model with d weights scores about (X − d) / √X, for X from χ² with d degrees."""
    if design.cross_validated:
        chi_squared = float(chdtri(weights, LINEAR_RISK))
        # With very few weights the folds agree on a direction, and what is left is a two-sided test.
        normal = max((chi_squared - weights) / sqrt(chi_squared), -float(ndtri(LINEAR_RISK / 2)))
    else:
        normal = -float(ndtri(LINEAR_RISK))
    return normal * _for_few_units(design, LINEAR_RISK)


def threshold(design: Design, models: int) -> float:
    """For any of this many models, of whatever kind."""
    spread = 1.0
    if design.cross_validated:
        spread = SPREAD_WITH_REPEATS if design.repeats > 1 else SPREAD_WITHOUT_REPEATS
    return -float(ndtri(OTHERS_RISK / models)) * spread * _for_few_units(design, OTHERS_RISK)


def _for_few_units(design: Design, risk: float) -> float:
    return float(stdtrit(max(design.tested.size.balanced - 1, 1), risk) / ndtri(risk))
