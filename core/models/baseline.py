"""The score to beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .base import Model
from .fit import Fit
from .rules import Linear, scores_from
from .training import TrainingSet


@dataclass(eq=False, repr=False, kw_only=True)
class Baseline(Model):
    """Knows only the class shares, and so always predicts the commonest class."""

    multiclass: str = "native"

    gives_probabilities: ClassVar[bool] = True

    def learn(self, train: TrainingSet) -> Fit:
        """Weighted, all classes would tie, and rounding would pick the winner."""
        return super().learn(train.unweighted)

    def _learn(self, train: TrainingSet) -> Fit:
        weights = np.zeros((train.outputs, train.X.width + 1))
        weights[:, -1] = scores_from(train.counts / len(train))
        return Fit(Linear(weights, log_odds=True))
