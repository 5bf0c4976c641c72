"""Losses as functions of the margin ys."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class Loss:
    of: Callable[[Floats], Floats]
    bounds_error: bool  # whether it lies on or above the 0/1 loss everywhere


LOSSES = {
    "0/1 error": Loss(lambda m: (m <= 0) * 1.0, True),
    "Squared": Loss(lambda m: (m - 1) ** 2, True),
    "Cross-entropy": Loss(lambda m: np.logaddexp(0, -m), False),
    "Scaled cross-entropy": Loss(lambda m: np.logaddexp(0, -m) / np.log(2), True),
    "Hinge": Loss(lambda m: np.maximum(0, 1 - m), True),
    "Perceptron": Loss(lambda m: np.maximum(0, -m), False),
}


def margins(scores: Floats, y: np.ndarray) -> Floats:
    """ys for two classes; for more, how far the true class's score is above the best other."""
    if len(scores) == 1:
        return np.asarray(scores[0] * (2 * y - 1))
    own = np.arange(len(scores))[:, None] == y
    return np.asarray(scores[y, np.arange(len(y))] - np.where(own, -np.inf, scores).max(axis=0))
