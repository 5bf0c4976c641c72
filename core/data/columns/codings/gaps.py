"""A 0/1 column for "was missing", where being missing says something about the class."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Floats, Ints, blocks, spaced
from ..base import Coding, Rows, Stored
from .association import MAX_ROWS, p_value

MIN_GAPS = 5
SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class GapFlag(Coding):
    source: str

    stored_as = Stored("gap_flag", ("source",))
    gives = "flags"

    @property
    def names(self) -> list[str]:
        return [f"{self.source} is missing"]

    @property
    def description(self) -> str:
        return "a flag for missing"

    def encode(self, rows: Rows) -> Floats:
        return np.asarray(np.isnan(rows.stored(self.source))[:, None], np.float64)


def telling_gaps(numbers: Floats, rows: Ints, gap_counts: Ints, y: Ints, classes: int) -> list[int]:
    """The columns whose gaps fall on some classes more than chance allows. `y` is that of `rows`."""
    gappy = np.flatnonzero(np.minimum(gap_counts, len(rows) - gap_counts) >= MIN_GAPS)
    if not len(gappy):
        return []
    sample = spaced(len(rows), MAX_ROWS)
    members = np.eye(classes, dtype=np.float32)[y[sample]].T
    gaps = np.zeros((classes, numbers.shape[1]))
    for part in blocks(len(sample), numbers.shape[1]):
        gaps += members[:, part] @ np.isnan(numbers.take(rows[sample[part]], 0)).astype(np.float32)
    gaps = gaps[:, gappy]
    share = gaps.sum(axis=0) / len(sample)
    expected = np.outer(members.sum(axis=1), share)
    chi_square = ((gaps - expected) ** 2 / np.maximum(expected * (1 - share), 1e-12)).sum(axis=0)
    return list(gappy[p_value(chi_square, 1, classes) < SIGNIFICANCE].tolist())
