"""What a threshold does to scores. The pages, the report and saved models all decide through this."""

import numpy as np

from ..arrays import Floats, Ints
from ..models.rules import per_class, probabilities

# Probabilities are rounded to this, so that a vote of 1 in 5 is not a hair above 0.2.
DECIMALS = 12


def positive_values(scores: Floats, probabilistic: bool, positive: int) -> Floats:
    """What a threshold is compared with: the probability of the positive class, or else its score."""
    if probabilistic:
        return np.asarray(probabilities(scores.astype(np.float64))[positive].round(DECIMALS))
    if len(scores) == 1:
        return np.asarray(scores[0] if positive else -scores[0])
    return np.asarray(scores[positive], np.float64)


def decide_at(scores: Floats, probabilistic: bool, positive: int, threshold: float) -> Ints:
    """The positive class for rows above the threshold, and for the rest the best of the other classes."""
    others = per_class(scores).copy()
    others[positive] = -np.inf
    flagged = positive_values(scores, probabilistic, positive) > threshold
    return np.where(flagged, positive, others.argmax(axis=0))
