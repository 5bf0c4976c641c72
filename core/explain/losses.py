"""How much a score worsens on the same rows when something is taken from a model, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan, sqrt

import numpy as np

from ..arrays import Floats, Ints
from ..diagnostics.shares import Z, summed_variance
from ..evaluation.inference.influence import HeldOut, influence_on
from ..evaluation.inference.uncertainty import Estimate
from ..evaluation.metrics import METRICS, POSITION, measure


@dataclass(frozen=True)
class Loss:
    """In one fold."""

    value: float = 0
    variance: float = 0


@dataclass(frozen=True)
class Scored:
    """One metric on some rows, signed so that more is better, and how far each row moves it."""

    value: float
    terms: Floats

    def loss_to(self, worse: Scored, units: Ints | None) -> Loss:
        return Loss(self.value - worse.value, summed_variance(self.terms - worse.terms, units))


@dataclass(frozen=True)
class Scorer:
    y: Ints
    positive: int
    metric: str

    def score(self, scores: Floats, predicted: Ints, probabilistic: bool) -> Scored:
        sign, position = METRICS[self.metric].sign, POSITION[self.metric]
        value = float(measure(self.y, scores, probabilistic, self.positive, predicted)[position])
        n = len(self.y)
        if isnan(value):
            return Scored(nan, np.zeros(n))
        one_fold = HeldOut(self.y, np.zeros(n, np.intp), np.ones(n), max(len(scores), 2), self.positive)
        terms = influence_on(self.metric, one_fold, scores, predicted, probabilistic)
        return Scored(sign * value, sign * terms)


def mean_loss(losses: Sequence[Loss]) -> tuple[Estimate, float]:
    """The mean over folds with its 95% interval, and its standard error.

    The rows give one estimate of that error. The spread of the folds gives another, which also sees how the
    fits differ, and the larger counts.
    """
    known = [loss for loss in losses if not isnan(loss.value)]
    if not known:
        return Estimate(nan, nan, nan), nan
    values = np.array([loss.value for loss in known])
    by_rows = sum(loss.variance for loss in known) / len(known) ** 2
    by_folds = values.var(ddof=1) / len(known) if len(known) > 1 else 0
    mean, error = float(values.mean()), sqrt(max(by_rows, by_folds))
    return Estimate(mean, mean - Z * error, mean + Z * error), error
