"""Columns that a z-score would ruin: a few wild values, or a tail over orders of magnitude."""

import numpy as np

from ...arrays import Floats, Ints, spaced

GLANCE_ROWS = 128
FAR = 8  # a column is looked into only if a value lies this many interquartile ranges from its median
BULK_TRIM = 10  # one in so many distinct values, at each end, is outside the bulk
WILD_WIDTHS = 7  # of the bulk; about 19 standard deviations of a normal column
RUINOUS = 1.25  # how many times the wild values must multiply the standard deviation
MIN_HEAVY_VALUES = 20
HEAVY_TOP = 12  # the 95th percentile of sizes over their median; a log-normal column passes it at σ = 1.5
HEAVY_QUARTILE = 2.2  # the same for the upper quartile, which tells a tail from a few wild values


def suspects(numbers: Floats, rows: Ints, low: Floats, high: Floats, spread: Floats) -> Ints:
    """The columns that a glance at a few rows cannot clear."""
    glance = np.sort(numbers[rows[spaced(len(rows), GLANCE_ROWS)], : len(low)].T)
    known = np.maximum((glance == glance).sum(axis=1) - 1, 0)
    columns = np.arange(len(low))
    lower, median, upper = (glance[columns, known * quarter // 4] for quarter in (1, 2, 3))
    reach = np.maximum(high - median, median - low)
    cleared = (reach <= FAR * (upper - lower)) | (spread <= 0.8 * (upper - lower))
    # Counts and 0/1 columns can have no interquartile range, so their smallest step stands in for it.
    steps = np.diff(glance[~cleared], axis=1)
    smallest = np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf)
    cleared[~cleared] = np.isfinite(smallest) & (reach[~cleared] <= FAR * smallest)
    return np.flatnonzero(~cleared & (high > low))


def log_unit(ordered: Floats) -> float:
    """For a heavy-tailed column, the size below which its scale stays linear; 0 for any other column."""
    sizes = ordered[ordered > 0] if ordered[0] >= 0 else np.sort(np.abs(ordered[ordered != 0]))
    if len(sizes) < MIN_HEAVY_VALUES:
        return 0.0
    small, median, upper, top = (sizes[len(sizes) * percent // 100] for percent in (5, 50, 75, 95))
    heavy = top > HEAVY_TOP * median and upper > HEAVY_QUARTILE * median
    return float(small) if heavy and np.count_nonzero(np.diff(sizes)) >= MIN_HEAVY_VALUES else 0.0


def tame_range(ordered: Floats) -> tuple[float, float] | None:
    """The range without the wild values, if there are any and they swell the standard deviation."""
    steps = np.diff(ordered)
    distinct = np.append(ordered[0], ordered[1:][steps > 0])
    if len(distinct) < 3:
        return None
    trim = max(1, len(distinct) // BULK_TRIM)
    bottom, top = distinct[trim], distinct[-1 - trim]
    reach = WILD_WIDTHS * (top - bottom + 2 * steps[steps > 0].min())
    if ordered[0] >= bottom - reach and ordered[-1] <= top + reach:
        return None
    tame = ordered[(ordered >= bottom - reach) & (ordered <= top + reach)]
    common = len(tame) < len(ordered) * (1 - 1 / BULK_TRIM) - 1  # then they are a group, not slips
    if common or ordered.std() < RUINOUS * ordered.clip(tame[0], tame[-1]).std():
        return None
    return float(tame[0]), float(tame[-1])
