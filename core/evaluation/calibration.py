"""Platt's method (1999): probabilities for a model that gives only scores."""

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints, Mask
from ..execution import IMPORT_LOCK
from ..models.parts.multiclass import OneVsAll
from ..models.rules import Linear, Rule, is_possible


def platt_scaling(scores: Floats, y: Ints) -> Rule:
    """From scores to log-odds, given the `scores` (outputs, n) of rows that the model had not seen.

    With more than two classes, each gets a sigmoid against the rest, and these are scaled to sum to 1.
    """
    outputs = len(scores)
    sigmoids: list[Rule] = []
    for k, class_scores in enumerate(scores):
        known = is_possible(class_scores)
        is_class = y == (1 if outputs == 1 else k)
        weights = np.zeros((1, outputs + 1))
        weights[0, [k, -1]] = _sigmoid(class_scores[known], is_class[known])
        sigmoids.append(Linear(weights, log_odds=True))
    return sigmoids[0] if outputs == 1 else OneVsAll(sigmoids)


def _sigmoid(scores: Floats, positive: Mask) -> tuple[float, float]:
    """The slope and intercept of greatest likelihood, for targets that Laplace's rule keeps from 0 and 1."""
    with IMPORT_LOCK:
        from scipy.optimize import minimize

    if not len(scores):
        return 1.0, 0.0
    n_positive = np.count_nonzero(positive)
    n_negative = len(scores) - n_positive
    targets = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    centre = float(scores.mean())
    spread = float(scores.std()) or 1
    design = np.vstack([(scores - centre) / spread, np.ones(len(scores))])

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        log_odds = parameters @ design
        loss = np.logaddexp(0, log_odds).sum() - targets @ log_odds
        return float(loss), design @ (expit(log_odds) - targets)

    start = np.array([0, np.log((n_positive + 1) / (n_negative + 1))])
    slope, intercept = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return slope / spread, intercept - slope * centre / spread
