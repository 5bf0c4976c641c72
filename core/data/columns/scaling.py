"""Imputing and standardising all the plain numbers in one pass."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...jit import compiled
from .base import Stored


@dataclass(frozen=True)
class Scaling:
    """For the first columns of a block: x becomes (x − centre)·factor, and a missing x the training mean."""

    mean: Floats
    centre: Floats
    factor: Floats  # 0 for a column that was constant

    stored_as: ClassVar[Stored] = Stored("scaling", ("mean", "centre", "factor"))

    def __post_init__(self) -> None:
        # The compiled loop checks nothing, and these arrays can come from a file.
        if any(values.shape != (len(self.mean),) for values in vars(self).values()):
            raise ValueError("the scaling's arrays differ in length")

    def __len__(self) -> int:
        return len(self.mean)

    @classmethod
    def learn(cls, numbers: Floats, rows: Ints, columns: int, scale: bool) -> Self:
        mean, spread = _moments(numbers, rows, columns)
        varies = spread > 0
        factor = varies / np.where(varies & scale, spread, 1)
        return cls(mean, mean if scale else np.zeros_like(mean), factor)

    def write(self, numbers: Floats, rows: Ints, dense: Floats) -> Mask | None:
        """Fill the first columns of `dense`. Returns where values were missing, if any were."""
        if numbers.shape[1] < len(self):
            raise ValueError("the scaling does not fit these columns")
        gaps = np.zeros((len(rows), len(self)), np.bool_)
        any_gap = _standardise(numbers, rows, self.mean, self.centre, self.factor, dense, gaps)
        return gaps if any_gap else None

    def own_units(self, column: int, encoded: Floats) -> Floats:
        return np.asarray(self.centre[column] + encoded / (self.factor[column] or 1))


@compiled
def _moments(numbers: Floats, rows: Ints, p: int) -> tuple[Floats, Floats]:
    """Means, and standard deviations once the mean fills the gaps."""
    origin, count, total, squares = np.zeros(p), np.zeros(p), np.zeros(p), np.zeros(p)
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
    for j in range(p):
        shift = total[j] / max(count[j], 1.0)
        origin[j] += shift
        squares[j] = np.sqrt(max(squares[j] - shift * total[j], 0.0) / len(rows))
    return origin, squares


@compiled
def _standardise(
    numbers: Floats, rows: Ints, mean: Floats, centre: Floats, factor: Floats, out: Floats, gaps: Mask
) -> bool:
    any_gap = False
    for i in range(len(rows)):
        row = rows[i]
        missing = 0
        for j in range(len(mean)):
            value = numbers[row, j]
            missing += value != value
            out[i, j] = ((value if value == value else mean[j]) - centre[j]) * factor[j]
        if missing:  # written apart, so that a table with no gaps never touches this memory
            any_gap = True
            for j in range(len(mean)):
                gaps[i, j] = numbers[row, j] != numbers[row, j]
    return any_gap
