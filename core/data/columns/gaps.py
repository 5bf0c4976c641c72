"""A 0/1 column for "was missing", where being missing says something about the class."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, blocks, spaced
from .association import MAX_ROWS, class_contrasts, p_value
from .base import Coding, Rows, Stored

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
    telling: list[int] = []
    for part in blocks(len(gappy), len(sample)):
        gaps = np.isnan(numbers[np.ix_(rows[sample], gappy[part])])
        share = gaps.mean(axis=0)
        standardised = (gaps - share) / np.sqrt(np.maximum(share * (1 - share), 1e-12))
        chi_square = (class_contrasts(standardised, y[sample], classes) ** 2).sum(axis=0)
        telling += gappy[part][p_value(chi_square, 1, classes) < SIGNIFICANCE].tolist()
    return telling
