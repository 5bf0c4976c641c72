"""The measures of a diagnostic test, each with its 95% interval."""

from math import exp, inf, isnan, sqrt

import pandas as pd

from ..errors import InputError
from ..evaluation.inference.uncertainty import Estimate
from ..judging.comparison import Comparison
from .held_out import predicted_classes, tested_units
from .shares import UNDEFINED, Share, Z

EMPTY_CELL = 0.5  # Haldane's: the rows added to every cell when one is empty


def rates(
    comparison: Comparison, key: str, threshold: float | None = None, prevalence: float | None = None
) -> pd.DataFrame:
    """Sensitivity, specificity, predictive values and likelihood ratios, as `value`, `low` and `high`.

    The predictive values are at the data's own share of positives, unless a `prevalence` is given.
    """
    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(
            f"A prevalence of {prevalence:g} is not a share; give a number between 0 and 1.",
            setting="prevalence",
        )
    positive = comparison.y == comparison.positive
    flagged = predicted_classes(comparison, key, threshold) == comparison.positive
    units = tested_units(comparison)
    sensitivity = Share.of(flagged, positive, units)
    specificity = Share.of(~flagged, ~positive, units)
    positive_ratio = _ratio(sensitivity, _rest(specificity))
    negative_ratio = _ratio(_rest(sensitivity), specificity)
    if prevalence is None:
        positive_value = Share.of(positive, flagged, units).estimate
        negative_value = Share.of(~positive, ~flagged, units).estimate
    else:
        positive_value = _after_test(prevalence, positive_ratio)
        missed = _after_test(prevalence, negative_ratio)
        negative_value = Estimate(1 - missed.mean, 1 - missed.high, 1 - missed.low)

    estimates = {
        "sensitivity": sensitivity.estimate,
        "specificity": specificity.estimate,
        "positive_predictive_value": positive_value,
        "negative_predictive_value": negative_value,
        "positive_likelihood_ratio": positive_ratio,
        "negative_likelihood_ratio": negative_ratio,
    }
    rows = [(estimate.mean, estimate.low, estimate.high) for estimate in estimates.values()]
    return pd.DataFrame(rows, pd.Index(list(estimates), name="measure"), ["value", "low", "high"])


def _rest(share: Share) -> Share:
    return Share(1 - share.value, share.rows)


def _ratio(top: Share, bottom: Share) -> Estimate:
    """With an interval that is even on the log scale (Simel, Samsa and Matchar, 1991)."""
    if not top.rows or not bottom.rows or top.value == bottom.value == 0:
        return UNDEFINED
    value = top.value / bottom.value if bottom.value else inf
    if {top.value, bottom.value} & {0, 1}:
        top, bottom = _padded(top), _padded(bottom)
    variance = sum((1 - share.value) / (share.value * share.rows) for share in (top, bottom))
    centre = top.value / bottom.value
    spread = exp(Z * sqrt(variance))
    return Estimate(value, min(centre / spread, value), max(centre * spread, value))


def _padded(share: Share) -> Share:
    rows = share.rows + 2 * EMPTY_CELL
    return Share((share.value * share.rows + EMPTY_CELL) / rows, rows)


def _after_test(prevalence: float, ratio: Estimate) -> Estimate:
    """Bayes' rule: the odds after a result are the odds before it times its likelihood ratio."""
    if isnan(ratio.mean):
        return UNDEFINED
    odds = [prevalence / (1 - prevalence) * value for value in (ratio.mean, ratio.low, ratio.high)]
    return Estimate(*(1 - 1 / (1 + value) for value in odds))
