"""Imputing, scaling and one-hot coding, learned from training rows alone."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..jit import compiled
from ..limits import enforce
from ..matrix import Matrix
from .features import Features, Schema

NEVER_POOLED_LEVELS = 10  # a column with no more levels than this keeps them all
RARE_LEVEL_ROWS = 5
MAX_LEVELS = 200


@dataclass(frozen=True)
class Encoder:
    """A number x becomes (x − centre)·factor, and a missing one the training mean."""

    mean: Floats
    centre: Floats
    factor: Floats  # 0 for a column that was constant
    slots: list[Ints]  # for each category and code, its one-hot column, or -1; the last is for "other"

    @classmethod
    def learn(cls, features: Features, rows: Ints, scale: bool) -> "Encoder":
        mean, spread = _moments(features.numbers, rows)
        varies = spread > 0
        factor = varies / np.where(varies & scale, spread, 1)
        slots: list[Ints] = []
        width = len(mean)
        codes = features.codes.take(rows, 0)
        for column, levels in zip(codes.T, features.schema.categories.values(), strict=True):
            own = _slots(np.bincount(column, minlength=len(levels) + 1))
            slots.append(np.where(own >= 0, own + width, -1).astype(np.int32))
            width += int(own.max()) + 1
        enforce("columns", width, "With one column for each category level, the table has", "leave some out")
        return cls(mean, mean if scale else np.zeros_like(mean), factor, slots)

    @property
    def width(self) -> int:
        return max([len(self.mean), *(int(slots.max()) + 1 for slots in self.slots)])

    def encode(self, features: Features, rows: Ints) -> Matrix:
        if not features.numbers.shape[1:] == self.mean.shape == self.centre.shape == self.factor.shape:
            raise ValueError("the encoder does not fit these columns")
        dense = np.empty((len(rows), len(self.mean)))
        _encode_numbers(features.numbers, rows, self.mean, self.centre, self.factor, dense)
        hot = features.codes.take(rows, 0)
        for column, slots in zip(hot.T, self.slots, strict=True):
            column[:] = slots[column]
        return Matrix(dense, hot, self.width)

    def names(self, schema: Schema) -> list[str]:
        """A name for each encoded column."""
        names = [*schema.numbers, *[""] * (self.width - len(self.mean))]
        for (name, levels), slots in zip(schema.categories.items(), self.slots, strict=True):
            for level, slot in zip([*levels, "(other)"], slots.tolist(), strict=True):
                if slot >= 0:
                    names[slot] = f"{name} = {level or '(blank)'}"
        return names


def _slots(counts: Ints) -> Ints:
    kept = counts > 0
    if kept.sum() > NEVER_POOLED_LEVELS:
        kept = counts >= RARE_LEVEL_ROWS
        kept[np.argsort(-counts, kind="stable")[MAX_LEVELS:]] = False
    kept[-1] = False
    slots = np.where(kept, np.cumsum(kept) - 1, kept.sum() if counts[~kept].any() else -1)
    # Two levels need one column, and one level needs none.
    return np.maximum(slots - 1, -1) if slots.max() < 2 else slots


@compiled
def _moments(numbers: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """Means, and standard deviations once the mean fills the gaps."""
    p = numbers.shape[1]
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
def _encode_numbers(
    numbers: Floats, rows: Ints, mean: Floats, centre: Floats, factor: Floats, out: Floats
) -> None:
    for i in range(len(rows)):
        row = rows[i]
        for j in range(numbers.shape[1]):
            value = numbers[row, j]
            out[i, j] = ((value if value == value else mean[j]) - centre[j]) * factor[j]
