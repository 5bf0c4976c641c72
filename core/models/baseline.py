"""The score to beat."""

from dataclasses import dataclass
from typing import ClassVar

from .base import Model, class_shares
from .fit import Fit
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
        return Fit(class_shares(train))
