"""Whether stated probabilities come true."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..arrays import Floats, Mask
from ..errors import InputError
from ..evaluation.inference.uncertainty import Estimate
from ..judging.comparison import Comparison
from ..matrix import Matrix
from ..models.logistic import Logistic
from ..models.rules import Linear
from ..models.training import TrainingSet
from .held_out import Ranking
from .shares import UNDEFINED, Share, Z, summed_variance

MAX_BINS = 10
MIN_BIN_ROWS = 15
SUREST = 1e-9  # a probability of exactly 0 or 1 has no log-odds, and is taken to be this far from it


@dataclass(frozen=True)
class Calibration:
    slope: Estimate  # 1 is right, less is too sure of itself, and more is too cautious
    stated: float  # the mean probability
    observed: Estimate  # the share of rows that are positive


def calibration_table(comparison: Comparison, key: str) -> pd.DataFrame:
    """Bins with equal numbers of rows: the `stated` probability, and the `observed` share with its band."""
    # scikit-learn's calibration_curve makes the same bins, but gives no rows to base a band on.
    ranking = _probabilities(comparison, key)
    count = int(np.clip(len(ranking.values) // MIN_BIN_ROWS, 2, MAX_BINS))
    edges = np.percentile(ranking.values, np.linspace(0, 100, count + 1))
    bins = edges[1:-1].searchsorted(ranking.values)
    rows = []
    for number in np.unique(bins):
        inside = bins == number
        observed = Share.of(ranking.positive, inside, ranking.units).estimate
        rows.append((ranking.values[inside].mean(), observed.mean, observed.low, observed.high, inside.sum()))
    return pd.DataFrame(rows, columns=["stated", "observed", "low", "high", "rows"])


def calibration(comparison: Comparison, key: str) -> Calibration:
    ranking = _probabilities(comparison, key)
    everywhere = np.ones(len(ranking.values), bool)
    observed = Share.of(ranking.positive, everywhere, ranking.units).estimate
    return Calibration(_slope(ranking), float(ranking.values.mean()), observed)


def _probabilities(comparison: Comparison, key: str) -> Ranking:
    if not comparison.results[key].probabilistic:
        raise InputError(
            f"{comparison.names[key]} gives scores, not probabilities; calibrate it first.",
            setting="calibrate",
        )
    return Ranking.of(comparison, key)


def _slope(ranking: Ranking) -> Estimate:
    """Cox's: the outcome's logistic regression on the stated log-odds, with a sandwich error."""
    log_odds = logit(ranking.values.clip(SUREST, 1 - SUREST))
    positives, negatives = log_odds[ranking.positive], log_odds[~ranking.positive]
    if not len(positives) or not len(negatives):
        return UNDEFINED
    if positives.min() >= negatives.max() or negatives.min() >= positives.max():
        return UNDEFINED  # with no overlap the slope is infinite
    slope, intercept = logistic_line(log_odds, ranking.positive, l2=0)
    fitted = expit(slope * log_odds + intercept)
    weights = fitted * (1 - fitted)
    centred = log_odds - np.average(log_odds, weights=weights)
    terms = centred * (ranking.positive - fitted) / (weights @ centred**2)
    half = Z * np.sqrt(summed_variance(terms, ranking.units))
    return Estimate(slope, float(slope - half), float(slope + half))


def logistic_line(values: Floats, positive: Mask, l2: float) -> tuple[float, float]:
    """The slope and intercept of the log-odds of being positive. Both sides must have rows."""
    spread = float(values.std()) or 1
    rule = (
        Logistic(l2=l2).learn(TrainingSet(Matrix.of(values[:, None] / spread), positive.astype(int), 2)).rule
    )
    assert isinstance(rule, Linear)
    slope, intercept = rule.weights[0].tolist()
    return slope / spread, intercept
