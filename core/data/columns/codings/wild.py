"""Columns that a z-score would ruin: a few wild values, or a tail over orders of magnitude.

The functions take columns as the rows of a block, each sorted with NaN last.
"""

import numpy as np

from ....arrays import Floats, Ints, Mask, spaced

MIN_Z = 4  # a column with no value this many standard deviations out is in no danger
GLANCE_ROWS = 128
FAR = 8  # nor is one with no value this many interquartile ranges from its median
UNSWOLLEN = 0.8  # nor one whose standard deviation is this share of that range, much as a normal column's
BULK_TRIM = 10  # one in so many values, at each end, is outside the bulk
WILD_WIDTHS = 7  # of the bulk; about 19 standard deviations of a normal column
MAX_LEAN = 2.5
RUINOUS = 1.25  # how many times the wild values must multiply the standard deviation
MIN_HEAVY_VALUES = 20
HEAVY_TOP = 12  # the 95th percentile of sizes over their median; a log-normal column passes it at σ = 1.5
HEAVY_QUARTILE = 2.2  # the same for the upper quartile, which tells a tail from a few wild values


def sorted_columns(block: Floats) -> Floats:
    ordered = np.array(block.T, order="C")
    ordered.sort()
    return ordered


def suspects(numbers: Floats, rows: Ints, reach: Floats, spread: Floats) -> Ints:
    """The columns that a glance cannot clear. `reach` is the farthest value's distance from the mean."""
    columns = np.flatnonzero(reach > min(MIN_Z, 0.7 * np.sqrt(len(rows))) * spread)
    if not len(columns):
        return columns
    glance = sorted_columns(numbers[rows[spaced(len(rows), GLANCE_ROWS)]].take(columns, 1))
    lower, upper = _percentiles(glance, (25, 75))
    width = upper - lower
    # Counts and 0/1 columns can have no interquartile range, so their smallest step stands in for it.
    steps = np.diff(glance[width == 0])
    width[width == 0] = np.nan_to_num(
        np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf), posinf=0
    )
    cleared = (reach[columns] <= FAR * width) | (spread[columns] <= UNSWOLLEN * (upper - lower))
    return np.asarray(columns[~cleared])


def _percentiles(ordered: Floats, percents: tuple[float, ...], skipped: Ints | int = 0) -> list[Floats]:
    """Of each row's known values, after its first `skipped`."""
    gaps = np.isnan(ordered).sum(axis=1) if np.isnan(ordered[:, -1]).any() else 0
    count = ordered.shape[1] - gaps - skipped
    places = (
        skipped + (np.maximum(count - 1, 0) * percent / 100).round().astype(int) for percent in percents
    )
    return [ordered[np.arange(len(ordered)), np.minimum(place, ordered.shape[1] - 1)] for place in places]


def log_units(ordered: Floats) -> Floats:
    """For a heavy-tailed column, the size below which its scale stays linear; 0 for any other column."""
    sizes = np.sort(np.abs(ordered)) if (ordered[:, 0] < 0).any() else ordered
    zeros = (sizes != 0).argmax(axis=1)
    small, median, upper, top = _percentiles(sizes, (5, 50, 75, 95), zeros)
    heavy = (top > HEAVY_TOP * median) & (upper > HEAVY_QUARTILE * median)
    heavy[heavy] = np.count_nonzero(np.diff(sizes[heavy]) > 0, axis=1) >= MIN_HEAVY_VALUES
    return np.where(heavy, small, 0)


def tame_ranges(ordered: Floats, among: Mask) -> dict[int, tuple[float, float]]:
    """For each column whose wild values swell its standard deviation, the range of its other values."""
    edge = 100 / BULK_TRIM
    lowest, bottom, median, top, highest = _percentiles(ordered, (0, edge, 50, 100 - edge, 100))
    far = np.zeros(len(ordered), np.bool_)
    for beyond, this_side, other_side in (
        (highest - top, top - median, median - bottom),
        (bottom - lowest, median - bottom, top - median),
    ):
        # A column that leans to one side reaches far on that side by nature.
        lean = np.minimum(this_side, MAX_LEAN * other_side) / np.where(other_side > 0, other_side, 1)
        far |= beyond > WILD_WIDTHS * (top - bottom) * np.maximum(lean, 1)
    ranges = {column: _tame_range(ordered[column]) for column in np.flatnonzero(far & among).tolist()}
    return {column: limits for column, limits in ranges.items() if limits}


def _tame_range(ordered: Floats) -> tuple[float, float] | None:
    """Here the bulk is that of the distinct values, so that a column of mostly zeros has one."""
    ordered = ordered[ordered == ordered]
    steps = ordered[1:] - ordered[:-1]
    distinct = np.append(ordered[0], ordered[1:][steps > 0])
    if len(distinct) < 3:
        return None
    trim = max(1, len(distinct) // BULK_TRIM)
    bottom, top = distinct[trim], distinct[-1 - trim]
    reach = WILD_WIDTHS * (top - bottom + 2 * steps[steps > 0].min())
    if ordered[0] >= bottom - reach and ordered[-1] <= top + reach:
        return None
    tame = ordered[(ordered >= bottom - reach) & (ordered <= top + reach)]
    if ordered.std() < RUINOUS * ordered.clip(tame[0], tame[-1]).std():
        return None
    return float(tame[0]), float(tame[-1])
