"""Rounding points to whole numbers, as coarsely as the rows can afford.

A distance on the grid is off by at most what rounding moved its two points, so it gives a lower bound on
the true one. The choice of grid affects only the speed of a search, never its answer.
"""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from ....arrays import CACHE_DIVISOR, Floats, Ints, Mask, blocks, spaced

MANTISSA_BITS = 52
FINE_FIELDS = 2
QUICK_FIELDS = (2, 3, 4)
COVERED_SHARE = 0.98  # of the rows, by a quick grid
FINE_REACH = 16  # times as far at most, so that a wild row cannot blur the others
# Between these lengths, a square neither overflows nor vanishes.
SHORTEST = 1e-100
LONGEST = 1e100
NEARLY_INSIDE = 1.5  # radii; a query that is drawn in from farther lets too many rows through
FAR_OUTSIDE = 1e6  # radii
FEWEST_SAMPLED = 50
SAMPLE_CELLS = 250_000
CENTRING_CELLS = 100_000
TRIAL_FROM_ROWS = 2_000
TRIAL_QUERIES = 16
CANDIDATE_COST = 20  # of a row that cannot be ruled out, in products of a row with a float's queries


class Points(NamedTuple):
    steps: Ints  # the coordinates on the grid
    squares: Floats  # the squared length, in steps
    errors: Floats  # how far rounding moved the point, in steps


@dataclass(frozen=True, eq=False)
class Grid:
    """A point beyond `radius` is drawn in to it, which lengthens no distance."""

    centre: Floats
    radius: float
    fields: int  # how many products of two points fit in one float; more are quicker, and coarser

    @property
    def bits(self) -> int:
        """Twice the squared length of any point on the grid fits in this many."""
        return MANTISSA_BITS // self.fields

    @property
    def scale(self) -> float:
        """Steps in one unit of distance."""
        room_to_round = sqrt(len(self.centre)) / 2 + 1
        return (sqrt(2 ** (self.bits - 1)) - room_to_round) / self.radius

    def covers(self, values: Floats) -> Mask:
        return _lengths(self._centred(values)) <= NEARLY_INSIDE * self.radius

    def points(self, values: Floats, multiples: tuple[int, int] = (1, 1)) -> Points:
        """The steps are filled up with zeros, to multiples of so many rows and columns."""
        shape = [step * ceil(size / step) for size, step in zip(values.shape, multiples, strict=True)]
        padded = np.zeros(shape, np.int16)
        steps = padded[: len(values), : values.shape[1]]
        squares = np.empty(len(values))
        errors = np.empty(len(values))
        for part in blocks(len(values), CACHE_DIVISOR * values.shape[1]):
            scaled = self._centred(values[part])
            scaled *= self.scale / np.maximum(_lengths(scaled) / self.radius, 1)[:, None]
            rounded = np.rint(scaled)
            scaled -= rounded
            steps[part] = rounded
            squares[part] = np.vecdot(rounded, rounded)
            errors[part] = _lengths(scaled)
        return Points(padded, squares, errors)

    def _centred(self, values: Floats) -> Floats:
        centred = values - self.centre
        return centred.clip(-FAR_OUTSIDE * self.radius, FAR_OUTSIDE * self.radius, out=centred)


def choose_grids(rows: Floats, k: int) -> tuple[Grid, Grid]:
    """The grid that is quickest for most queries, as tried on a sample, and a fine one for any query."""
    few = _sample(rows, CENTRING_CELLS)
    # The median puts a sparse column's zeros right on the grid.
    centre = np.quantile(few, 0.5, axis=0, method="lower")
    centred = (_sample(rows, SAMPLE_CELLS) - centre).clip(-LONGEST, LONGEST)
    lengths = _lengths(centred).clip(min=SHORTEST)
    radius = float(np.quantile(lengths, COVERED_SHARE))
    fine = Grid(centre, min(2 * float(lengths.max()), FINE_REACH * radius), FINE_FIELDS)
    if len(rows) < TRIAL_FROM_ROWS:
        return fine, fine

    asking = spaced(len(centred), TRIAL_QUERIES)
    squares = lengths[asking, None] ** 2 - 2 * centred[asking] @ centred.T + lengths**2
    distances = np.sqrt(squares.clip(min=0))
    rank = min(ceil(k * len(centred) / len(rows)), len(centred) - 1)
    reach = np.partition(distances, rank)[:, rank, None]

    def cost(grid: Grid) -> float:
        slack = 2 * grid.points(few[spaced(len(few), FEWEST_SAMPLED)]).errors.mean() / grid.scale
        return float(1 / grid.fields + CANDIDATE_COST * (distances <= reach + slack).mean())

    return min((Grid(centre, radius, fields) for fields in QUICK_FIELDS), key=cost), fine


def _sample(rows: Floats, cells: int) -> Floats:
    return rows[spaced(len(rows), max(cells // rows.shape[1], FEWEST_SAMPLED))]


def _lengths(points: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(points, points)))
