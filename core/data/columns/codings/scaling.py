"""Limiting, imputing and standardising all the plain numbers in one pass."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ....arrays import BLOCK_CELLS, CACHE_DIVISOR, Floats, Ints, Mask, blocks
from ....jit import compiled
from ..base import Stored
from ..cells.numerals import LARGEST
from .wild import log_units, sorted_columns, suspects, tame_ranges

MIN_ROOM = 3  # an ordinary column's limits lie at least this many of its ranges beyond its training values


@dataclass(frozen=True)
class Scaling:
    """For the first columns of a block: x is held within its limits, then becomes (x − centre)·factor.

    Where `log_unit` is not 0, asinh(x / log_unit) takes the place of x. That is a logarithm for large
    amounts, and is defined for 0 and below. A missing x becomes the mean.
    """

    mean: Floats
    centre: Floats
    factor: Floats  # 0 for a column that was constant
    low: Floats
    high: Floats
    log_unit: Floats
    contained: Mask  # whether training rows lay beyond the limits

    stored_as: ClassVar[Stored] = Stored(
        "scaling", ("mean", "centre", "factor", "low", "high", "log_unit", "contained")
    )

    def __post_init__(self) -> None:
        # The compiled loop checks nothing, and these arrays can come from a file.
        if any(values.shape != (len(self.mean),) for values in vars(self).values()):
            raise ValueError("the scaling's arrays differ in length")

    def __len__(self) -> int:
        return len(self.mean)

    def write(self, numbers: Floats, rows: Ints, dense: Floats) -> Mask | None:
        """Fill the first columns of `dense`. Returns where values were missing, if any were."""
        if numbers.shape[1] < len(self):
            raise ValueError("the scaling does not fit these columns")
        gaps = None
        logged = np.flatnonzero(self.log_unit)
        for block in blocks(len(rows), CACHE_DIVISOR * len(self)):
            values = numbers.take(rows[block], 0)[:, : len(self)]
            np.maximum(values, self.low, out=values)
            np.minimum(values, self.high, out=values)
            values[:, logged] = np.arcsinh(values[:, logged] / self.log_unit[logged])
            if (missing := np.isnan(values)).any():
                gaps = np.zeros((len(rows), len(self)), np.bool_) if gaps is None else gaps
                gaps[block] = missing
                np.copyto(values, self.mean, where=missing)
            values -= self.centre
            np.multiply(values, self.factor, out=dense[block, : len(self)])
        return gaps

    def own_units(self, column: int, encoded: Floats) -> Floats:
        values = self.centre[column] + encoded / (self.factor[column] or 1)
        return np.asarray(np.sinh(values) * self.log_unit[column] if self.log_unit[column] else values)


def learn_scaling(
    numbers: Floats, rows: Ints, columns: int, scale: bool, undo: Collection[str]
) -> tuple[Scaling, Ints]:
    """The scaling of the first `columns`, and how many of `rows` are missing in each."""
    mean, spread, smallest, largest, known = _moments(numbers, rows, columns)
    low, high = np.full(columns, -LARGEST), np.full(columns, LARGEST)
    log_unit = np.zeros(columns)
    contained = np.zeros(columns, np.bool_)
    if scale:
        if "wild_values" not in undo:
            low, high = _distant_limits(smallest, largest, spread)
        doubtful = suspects(numbers, rows, np.maximum(largest - mean, mean - smallest), spread)
        step = max(1, BLOCK_CELLS // len(rows))
        for start in range(0, len(doubtful), step):
            chosen = doubtful[start : start + step]
            ordered = sorted_columns(numbers.take(chosen, 1).take(rows, 0))
            log_unit[chosen], limits = _tame(ordered, undo)
            for place, (bottom, top) in limits.items():
                low[chosen[place]] = bottom
                high[chosen[place]] = top
                contained[chosen[place]] = True
            changed = contained[chosen] | (log_unit[chosen] > 0)
            tamed = np.ascontiguousarray(ordered[changed].T)
            moments = _moments(tamed, np.arange(len(rows)), tamed.shape[1])
            mean[chosen[changed]], spread[chosen[changed]] = moments[:2]
    varies = spread > 0
    factor = varies / np.where(varies & scale, spread, 1)
    centre = mean if scale else np.zeros(columns)
    return Scaling(mean, centre, factor, low, high, log_unit, contained), len(rows) - known.astype(np.int64)


def _tame(ordered: Floats, undo: Collection[str]) -> tuple[Floats, dict[int, tuple[float, float]]]:
    """Take logs of heavy-tailed columns and limit wild ones, in place. Returns the units and limits."""
    units = log_units(ordered)
    ranges = {} if "wild_values" in undo else tame_ranges(ordered, among=units == 0)
    for place, limits in ranges.items():
        ordered[place] = ordered[place].clip(*limits)
    if "heavy_tails" in undo:
        units[:] = 0
    heavy = units > 0
    ordered[heavy] = np.arcsinh(ordered[heavy] / units[heavy, None])
    return units, ranges


def _distant_limits(smallest: Floats, largest: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Limits that only a wild value meets. A lopsided column's next value is harder to foresee."""
    extent = largest - smallest
    room = extent * np.maximum(MIN_ROOM, extent / np.where(spread > 0, spread, 1) / 2)
    return smallest - room, largest + room


@compiled
def _moments(numbers: Floats, rows: Ints, p: int) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Means, standard deviations once the mean fills the gaps, extremes, and counts of known values."""
    origin, count, total, squares = np.zeros(p), np.zeros(p), np.zeros(p), np.zeros(p)
    smallest, largest = np.zeros(p), np.zeros(p)
    # Measured from one of its own values, a column keeps its digits and a constant gives exactly 0.
    for j in range(p):
        for row in rows:
            if not np.isnan(numbers[row, j]):
                origin[j] = numbers[row, j]
                break
    for row in rows:
        for j in range(p):
            offset = numbers[row, j] - origin[j]
            known = offset == offset
            offset = offset if known else 0.0
            count[j] += known
            total[j] += offset
            squares[j] += offset * offset
            smallest[j] = min(smallest[j], offset)
            largest[j] = max(largest[j], offset)
    for j in range(p):
        smallest[j] += origin[j]
        largest[j] += origin[j]
        shift = total[j] / max(count[j], 1.0)
        origin[j] += shift
        squares[j] = np.sqrt(max(squares[j] - shift * total[j], 0.0) / len(rows))
    return origin, squares, smallest, largest, count
