"""How far a score, or a difference between two, can be trusted."""

from dataclasses import dataclass
from math import exp, inf, isnan, log, nan, sqrt

import numpy as np
from scipy.special import stdtrit

from ...arrays import Floats
from ..metrics import METRICS, POSITION
from .evidence import Design, Evidence, FitVariance
from .tested import TestedRows

ALPHA = 0.05
MIN_DEGREES = 2
# Metrics that count decisions. Their variance is allowed one more decision than the rows happen to show.
COUNTING = ("balanced_accuracy", "precision", "recall", "f1", "mcc")
# The standard deviation between fits of an erratic model, as a share of its distance from a perfect score.
# It is what benchmarks/verdict.py finds for the perceptron, and is used where no folds can measure it.
UNSEEN_FIT_SPREAD = 0.25
MAX_LOG_FACTOR = 5
ROUNDING = 1e-18  # a smaller variance is zero


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """How much better one score is than another."""

    mean: float
    error: float
    degrees: float

    def interval(self, comparisons: float = 1) -> Estimate:
        """A 95% interval that holds for all `comparisons` at once."""
        half = self.error * _t_quantile(self.degrees, ALPHA / (2 * comparisons))
        return Estimate(self.mean, self.mean - half, self.mean + half)


def intervals(design: Design, evidence: Evidence) -> dict[str, Estimate]:
    """For each metric, a 95% interval for the score that one more fit would get on new rows."""
    fit = design.fit_variance(evidence)
    from_rows = design.inflation * design.tested.variance(evidence.terms)
    row_degrees = np.full(len(METRICS), design.tested.size.balanced - 1)
    variances, degrees = _combined(from_rows, row_degrees, fit, 1 + 1 / fit.n_folds)
    estimates = {}
    for metric, position in POSITION.items():
        mean, variance, count = (float(a[position]) for a in (evidence.means, variances, evidence.counts))
        if metric in COUNTING:
            variance += 1 / count**2
        if evidence.erratic and design.hides_other_fits:
            variance += (UNSEEN_FIT_SPREAD * (METRICS[metric].perfect - mean)) ** 2
        t = _t_quantile(degrees[position], ALPHA / 2)
        estimates[metric] = _score_interval(metric, mean, variance, count, t)

    # Average precision is too high on a fold with few positives, since each one raises its own precision.
    position = POSITION["average_precision"]
    precision = estimates["average_precision"]
    if precision.mean > 0:
        called = evidence.counts[position] / design.judged_cells / precision.mean
        bias = (1 - precision.mean) * (log(max(called, 1)) + np.euler_gamma) / max(called, 1)
        estimates["average_precision"] = Estimate(
            precision.mean, max(precision.low - bias, 0), precision.high
        )
    return estimates


def difference(design: Design, first: Evidence, second: Evidence, metric: str) -> Difference:
    """How much better the first model is on average, from the same rows."""
    paired = first.on(metric) - second.on(metric)
    return summed_difference(
        design.tested, design.paired_inflation, paired, design.fit_variance(paired), metric
    )


def summed_difference(
    tested: TestedRows, inflation: float, paired: Evidence, fit: FitVariance, metric: str
) -> Difference:
    """From the evidence of a difference on one metric."""
    from_rows = inflation * tested.variance(paired.terms)
    # Where a few units carry the whole difference, its variance is as rough as from that few.
    squares = tested.unit_totals(paired.terms[0].astype(float)) ** 2
    carrying = squares.sum() ** 2 / (squares @ squares) if squares.any() else inf
    row_degrees = np.array([min(2 * carrying, tested.size.total - 1)])
    (variance,), (degrees,) = _combined(from_rows, row_degrees, fit, 1 / fit.n_folds)
    if metric in (*COUNTING, "accuracy"):
        variance = max(variance, (0.5 / paired.counts[0]) ** 2)
    return Difference(METRICS[metric].sign * float(paired.means[0]), sqrt(variance), float(degrees))


def _combined(
    from_rows: Floats, row_degrees: Floats, fit: FitVariance, weight: Floats
) -> tuple[Floats, Floats]:
    """The sum of the two variances, and Satterthwaite's degrees of freedom for it."""
    variance = from_rows + weight * fit.variance
    row_degrees = np.maximum(row_degrees, 1)
    fit_degrees = np.maximum(fit.n_folds - 1, 1)
    noise = from_rows**2 / row_degrees + (weight * fit.measured) ** 2 / fit_degrees
    degrees = np.divide(variance**2, noise, out=row_degrees.astype(float), where=noise > 0)
    return variance, np.maximum(degrees, np.minimum(row_degrees, fit_degrees))


def _t_quantile(degrees: float, tail: float) -> float:
    return float(stdtrit(max(degrees, MIN_DEGREES), 1 - tail))


def _score_interval(metric: str, mean: float, variance: float, count: float, t: float) -> Estimate:
    """Wilson's form keeps an interval within the metric's range, and open even around a perfect score."""
    info = METRICS[metric]
    if isnan(mean):
        return Estimate(nan, nan, nan)
    if info.high == inf:
        factor = exp(min(t * sqrt(variance) / mean, MAX_LOG_FACTOR)) if mean > 0 else 1
        return Estimate(mean, mean / factor, max(mean * factor, t / count))
    span = info.high - info.low
    share = min(max((mean - info.low) / span, 0), 1)
    spread = share * (1 - share)
    n = spread * span**2 / variance if spread and variance > ROUNDING else count
    if metric in ("accuracy", "precision", "recall"):
        n = min(n, count)
    unscaled = wilson_interval(share, n, t)
    return Estimate(mean, info.low + span * unscaled.low, info.low + span * unscaled.high)


def wilson_interval(share: float, n: float, quantile: float) -> Estimate:
    pull = quantile * quantile / n
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return Estimate(share, max(centre - half, 0), min(centre + half, 1))
