"""This package's findings in words, the same for the pages and the report."""

from math import floor, isfinite, isnan, log10

import pandas as pd

from ..evaluation.inference.uncertainty import Estimate
from ..judging.comparison import Comparison
from ..text import counted, quoted
from ..wording.numbers import share
from .calibration import Calibration
from .gains import Shortlist
from .held_out import confusion_at
from .thresholds import Counts, Goal, Outcome

RATES = {
    "sensitivity": ("Sensitivity", "The share of positive rows that are flagged."),
    "specificity": ("Specificity", "The share of the other rows that are not flagged."),
    "positive_predictive_value": (
        "Positive predictive value",
        "The share of flagged rows that are positive.",
    ),
    "negative_predictive_value": (
        "Negative predictive value",
        "The share of unflagged rows that are not positive.",
    ),
    "positive_likelihood_ratio": (
        "Positive likelihood ratio",
        "If a row is flagged, its odds of being positive are multiplied by this.",
    ),
    "negative_likelihood_ratio": (
        "Negative likelihood ratio",
        "If a row is not flagged, its odds of being positive are multiplied by this.",
    ),
}
CALIBRATION = (
    "Held-out rows, sorted by their probability into groups of equal size, with a 95% band. Good "
    "probabilities lie on the diagonal, where rows that are given 70% turn out positive 70% of the time."
)
GAINS = (
    "Held-out rows, taken in order from the highest ranked. The dashed lines show what picking rows at "
    "random would give. A lift of 3 means that three times as many positive rows are found as at random."
)
LARGEST_RATIO = 1_000_000
NEGLIGIBLE_SLOPE = 0.1  # from 1
NEGLIGIBLE_BIAS = 0.05  # of the share of positives


def positive_label(comparison: Comparison) -> str:
    return quoted(comparison.dataset.classes[comparison.positive])


def threshold_in_use(threshold: float | None, label: str) -> str:
    """To follow "with" or "at". `label` is the positive class."""
    return (
        "its own threshold"
        if threshold is None
        else f"your threshold of {threshold:.15g} for {quoted(label)}"
    )


def right_answers(comparison: Comparison, key: str, threshold: float | None) -> str:
    total = len(comparison.y)
    right = int(confusion_at(comparison, key, threshold).trace())
    in_use = threshold_in_use(threshold, comparison.dataset.classes[comparison.positive])
    return (
        f"At {in_use}, {comparison.names[key]} gets {right:,} of the {total:,} held-out rows right "
        f"({share(right / total)}) and {total - right:,} wrong."
    )


def at_threshold(comparison: Comparison, key: str, outcome: Outcome) -> str:
    if outcome.threshold is not None:
        opening = f"At a threshold of {outcome.threshold:.15g}"
    elif outcome.own_threshold is not None:
        opening = f"At its own threshold of {outcome.own_threshold:.3g}"
    else:
        opening = "By picking the likeliest class"
    counts = outcome.counts
    return (
        f"{opening}, {comparison.names[key]} finds {counts.found:,} of the {counts.positives:,} "
        f"{positive_label(comparison)} rows, misses {counts.misses:,} and raises "
        f"{counted(counts.alarms, 'false alarm')}{_cost(counts, outcome.goal)}."
    )


def _cost(counts: Counts, goal: Goal) -> str:
    cost = counts.cost(goal)
    return "" if cost is None else f", for a total cost of {cost:,.10g}"


def honest_estimate(outcome: Outcome) -> str:
    """Empty unless the threshold was searched for."""
    counts = outcome.honest_counts
    if counts is None:
        return ""
    return (
        "That threshold was chosen on these same rows, so it can look better than it is. If each fold uses "
        "the threshold that the other folds would choose, the result is "
        f"{counted(counts.misses, 'miss', 'misses')} and {counted(counts.alarms, 'false alarm')}"
        f"{_cost(counts, outcome.goal)}. That is the fairer guide to new rows."
    )


def readable_rates(table: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for measure, (value, low, high) in zip(table.index, table.to_numpy(), strict=True):
        written = ratio if measure.endswith("ratio") else "{:.1%}".format
        title, meaning = RATES[measure]
        numbers = ("n/a", "n/a") if isnan(value) else (written(value), f"{written(low)} to {written(high)}")
        lines.append((title, *numbers, meaning))
    return pd.DataFrame(lines, columns=["Measure", "Value", "95% interval", "Meaning"])


def ratio(value: float) -> str:
    """To three digits or more."""
    if value > LARGEST_RATIO:
        return f"over {LARGEST_RATIO:,}" if isfinite(value) else "∞"
    if value < 1 / LARGEST_RATIO:
        return f"under {1 / LARGEST_RATIO:f}" if value else "0"
    decimals = max(2 - floor(log10(value)), 0)
    return f"{value:,.{decimals}f}"


def acting_on(comparison: Comparison, key: str, top: Shortlist) -> str:
    precision = top.precision
    return (
        f"Of the {counted(top.rows, 'row')} that {comparison.names[key]} ranks highest, {top.found:,} are "
        f"{positive_label(comparison)}, which is {share(precision.mean)} (95% interval "
        f"{share(precision.low)} to {share(precision.high)}). They make up "
        f"{share(top.found / max(top.positives, 1))} of all {top.positives:,} {positive_label(comparison)} "
        f"rows. Picking as many rows at random would find about {top.by_chance:,.0f}."
    )


def calibration_verdict(comparison: Comparison, key: str, found: Calibration) -> str:
    slope, observed = found.slope, found.observed
    means = (
        f"On average it gives {positive_label(comparison)} a probability of {found.stated:.1%}, and "
        f"{observed.mean:.1%} of the rows really are {positive_label(comparison)}."
    )
    if isnan(slope.mean):
        return (
            f"{comparison.names[key]} separates the classes so cleanly that no calibration slope can be "
            f"computed. {means}"
        )
    return (
        f"The probabilities of {comparison.names[key]} {_standing(slope, found)}: the calibration slope is "
        f"{slope.mean:.2f} (95% interval {slope.low:.2f} to {slope.high:.2f}), where 1 is ideal. {means}"
    )


def _standing(slope: Estimate, found: Calibration) -> str:
    observed = found.observed
    if slope.high < 1 and slope.mean < 1 - NEGLIGIBLE_SLOPE:
        return "are too extreme"
    if slope.low > 1 and slope.mean > 1 + NEGLIGIBLE_SLOPE:
        return "are too cautious"
    is_biased = abs(found.stated - observed.mean) > NEGLIGIBLE_BIAS * observed.mean
    if is_biased and not observed.low <= found.stated <= observed.high:
        return "are too high overall" if found.stated > observed.mean else "are too low overall"
    return "show no clear bias"
