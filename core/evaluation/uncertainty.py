"""How far a score, or a difference between two, can be trusted."""

from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np
from scipy.special import stdtrit

from ..arrays import Floats
from .metrics import METRICS
from .splits import Plan

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class ErrorModel:
    """Nadeau and Bengio's t-test: folds share training rows, so their variance counts 1/J + overlap times."""

    overlap: float  # test rows for each training row; 0 for a single split
    rows: int  # distinct tested rows
    balanced_rows: float  # how many rows in classes of equal size would tell as much

    @classmethod
    def of(cls, plan: Plan, y: np.ndarray) -> "ErrorModel":
        tested = plan.assignments[0] >= 0
        units = None if plan.units is None else plan.units[tested]
        labels = y[tested] if units is None else y[tested][np.unique(units, return_index=True)[1]]
        counts = np.bincount(labels)
        counts = counts[counts > 0]
        # In time order, the mean training set holds (folds + 1) / 2 spells.
        overlap = (
            0 if len(plan) == 1 else 2 / (plan.folds + 1) if plan.in_time_order else 1 / (plan.folds - 1)
        )
        return cls(overlap, len(labels), len(counts) ** 2 / float((1 / counts).sum()))

    def _spread(self, samples: Floats, comparisons: float) -> tuple[float, float, float]:
        """The mean, its standard error, and the t quantile for this many comparisons."""
        known = samples[~np.isnan(samples)]
        if len(known) < 2:
            return float(known[0]) if len(known) else nan, inf, inf
        error = sqrt(known.var(ddof=1) * (1 / len(known) + self.overlap))
        return float(known.mean()), error, float(stdtrit(len(known) - 1, 1 - ALPHA / (2 * comparisons)))

    def _evidence(self, metric: str) -> float:
        """The rows that a metric really rests on."""
        return self.rows if metric in ("accuracy", "log_loss", "brier") else self.balanced_rows

    def score(self, samples: Floats, metric: str) -> Estimate:
        """A 95% interval. Wilson's form keeps it within range, and open even around a perfect score."""
        info = METRICS[metric]
        mean, error, t = self._spread(samples, 1)
        if error == inf or info.high == inf:
            return Estimate(mean, max(mean - t * error, info.low), min(mean + t * error, info.high))
        span = info.high - info.low
        share = min(max((mean - info.low) / span, 0), 1)
        variance = share * (1 - share)
        rows = variance / (error / span) ** 2 if error > 1e-12 and variance else self._evidence(metric)
        if metric == "accuracy":
            rows = min(rows, self.rows)
        centre = (share + t * t / (2 * rows)) / (1 + t * t / rows)
        half = t * sqrt(variance / rows + t * t / (4 * rows**2)) / (1 + t * t / rows)
        return Estimate(
            mean, info.low + span * max(centre - half, 0), info.low + span * min(centre + half, 1)
        )

    def lead(self, first: Floats, second: Floats, metric: str, comparisons: float) -> Estimate:
        """How much better `first` is, in an interval that holds for all `comparisons` at once."""
        mean, error, t = self._spread(METRICS[metric].sign * (first - second), comparisons)
        # Folds that agree exactly do not make a difference of one row certain.
        half = t * max(error, 0.5 / self._evidence(metric))
        return Estimate(mean, mean - half, mean + half)

    def beats_chance(self, scores: Floats, baseline: Floats, metric: str, comparisons: int) -> bool:
        """A one-sided test. Repeated folds reuse the rows, so the error is never less than a guesser's."""
        mean, error, t = self._spread(METRICS[metric].sign * (scores - baseline), comparisons / 2)
        if error < inf and METRICS[metric].sign > 0:
            chance = float(np.nanmean(baseline))
            error = max(error, sqrt(chance * (1 - chance) / self._evidence(metric)))
        return mean > t * max(error, 1e-9)
