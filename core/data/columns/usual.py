"""What a column was like in training, and how new rows depart from that."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...arrays import Floats, Mask, spaced
from .base import Doubt, Stored
from .codings.wild import log_units, tame_ranges

MAX_SORTED_ROWS = 100_000
MARGIN = 0.5  # a value is far outside once it passes the training range by this share of it
SHRUNK = 5  # or, in a column that stays well above 0, once it is this many times below the smallest
NARROW = 200  # the largest value of such a column is under this many times its smallest
OTHER_SCALE = 20  # a whole column this many times too small is in another unit
MANY_FAR = 0.2  # and so may one with this share of its values far outside
MIN_FAR_ROWS = 3
MIN_DRIFT_ROWS = 20
DRIFTED_SHARE = 0.3  # how far a share of rows must move for the column to have drifted
DRIFT_ERRORS = 4  # and by how many standard errors
UNLIKELY = 0.001


@dataclass(frozen=True)
class Usual:
    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float
    below: float  # the share of known values under the lower quartile, which ties can make small
    above: float
    missing_rate: float

    stored_as: ClassVar[Stored] = Stored(
        "usual",
        ("low", "lower_quartile", "median", "upper_quartile", "high", "below", "above", "missing_rate"),
    )

    @classmethod
    def of(cls, values: Floats) -> Self | None:
        """None if no value is known. The range leaves wild values out."""
        known = values[~np.isnan(values)]
        if not len(known):
            return None
        ordered = np.sort(np.append(known[spaced(len(known), MAX_SORTED_ROWS)], [known.min(), known.max()]))
        tame = tame_ranges(ordered[None], among=log_units(ordered[None]) == 0).get(0)
        low, high = tame or (float(ordered[0]), float(ordered[-1]))
        lower, median, upper = (float(ordered[len(ordered) * quarter // 4]) for quarter in (1, 2, 3))
        below = float((ordered < lower).mean())
        above = float((ordered > upper).mean())
        return cls(low, lower, median, upper, high, below, above, 1 - len(known) / len(values))

    def far_outside(self, values: Floats) -> Mask:
        margin = MARGIN * (self.high - self.low)
        floor = self.low - margin
        if self.low * NARROW > self.high > 0:
            floor = max(floor, self.low / SHRUNK)
        return (values < floor) | (values > self.high + margin)

    def fits(self, values: Floats) -> bool:
        """Whether the values are of the training values' size."""
        return not self.far_outside(values).any() and not self.on_smaller_scale(values)

    def range_doubts(self, values: Floats) -> list[Doubt]:
        """Where many values are far outside, those that happen to fall inside are no more to be trusted."""
        known = ~np.isnan(values)
        if self.on_smaller_scale(values):
            return [Doubt("other_unit", known, "values so small that their unit may differ")]
        far = self.far_outside(values)
        doubts = [Doubt("far_outside", far, "a value far outside the training range")]
        if np.count_nonzero(far) >= max(MIN_FAR_ROWS, MANY_FAR * np.count_nonzero(known)):
            doubts.append(
                Doubt("other_unit", known & ~far, "values so often out of range that their unit may differ")
            )
        return doubts

    def on_smaller_scale(self, values: Floats) -> bool:
        """Whether varied values are all far too small, though perhaps inside the range."""
        typical = min(abs(self.lower_quartile), abs(self.upper_quartile)) + abs(self.median)
        too_small = np.fmax.reduce(np.abs(values), initial=0) * OTHER_SCALE < typical
        return bool(too_small and len(np.unique(values[np.abs(values) > 0])) >= 3)

    def drifted(self, values: Floats) -> bool:
        """Whether far more or far fewer of the values lie beyond either quartile."""
        known = len(values) - int(np.count_nonzero(np.isnan(values)))
        below = int(np.count_nonzero(values < self.lower_quartile))
        above = int(np.count_nonzero(values > self.upper_quartile))
        return share_moved(below, known, self.below) or share_moved(above, known, self.above)


def share_moved(count: int, rows: int, usual_share: float) -> bool:
    if rows < MIN_DRIFT_ROWS:
        return False
    error = np.sqrt(usual_share * (1 - usual_share) / rows)
    return bool(abs(count / rows - usual_share) > max(DRIFTED_SHARE, DRIFT_ERRORS * error))


def blank_doubts(blank: Mask, missing_rate: float) -> list[Doubt]:
    """Blanks are ordinary only as far as training had them."""
    if not missing_rate:
        return [Doubt("new_blanks", blank, "a blank where training had none")]
    wholly_blank = blank.all() and missing_rate ** len(blank) < UNLIKELY
    count = int(np.count_nonzero(blank))
    if wholly_blank or (count > missing_rate * len(blank) and share_moved(count, len(blank), missing_rate)):
        return [Doubt("new_blanks", blank, "a blank, far more often than in training")]
    return []
