"""A window on the plane, cut into cells so that a decision can be shaded."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from contourpy import contour_generator

from ..arrays import Floats, Ints

CELLS = 90  # along each side
PADDING = 0.08  # as a share of the points' range
FEW_POINTS = 10
PADDING_OF_FEW = 0.6  # a worked example needs room for the lines that miss it


@dataclass(frozen=True)
class Grid:
    window: Floats  # the low corner, then the high one

    @property
    def centres(self) -> Floats:
        """The middle of each cell, row by row."""
        low, high = self.window
        steps = (np.arange(CELLS) + 0.5) / CELLS
        return np.asarray(
            low + (high - low) * np.column_stack([np.tile(steps, CELLS), np.repeat(steps, CELLS)])
        )

    def regions(self, chosen: Ints, labels: list[str]) -> pd.DataFrame:
        """A choice for each cell, as rectangles: runs along a row, joined with equal runs above them."""
        starts = np.flatnonzero((np.arange(CELLS**2) % CELLS == 0) | (np.diff(chosen, prepend=-1) != 0))
        row, column = np.divmod(starts, CELLS)
        runs = np.array([row, column, np.diff(starts, append=CELLS**2), chosen[starts]])
        runs = runs[:, np.lexsort(runs)]
        continues = (np.diff(runs).T == [1, 0, 0, 0]).all(axis=1)  # the same run, one row up
        firsts = np.flatnonzero(np.r_[True, ~continues])
        row, column, columns, choice = runs[:, firsts]
        rows = np.diff(firsts, append=len(starts))

        low, high = self.window
        width, height = (high - low) / CELLS
        x = low[0] + column * width
        y = low[1] + row * height
        corners = {"x": x, "x2": x + columns * width, "y": y, "y2": y + rows * height}
        return pd.DataFrame(corners | {"label": np.take(labels, choice)})

    def contours(self, heights: Floats, levels: Iterable[float]) -> pd.DataFrame:
        """Lines along which the cells' heights cross each level: x, y, level, and a piece for each line."""
        x, y = self.centres.T.reshape(2, CELLS, CELLS)
        tracer = contour_generator(x, y, heights.reshape(CELLS, CELLS), line_type="Separate")
        lines = [(level, np.asarray(line)) for level in levels for line in tracer.lines(float(level))]
        rows = [
            (*point, level, piece) for piece, (level, line) in enumerate(lines) for point in line.tolist()
        ]
        return pd.DataFrame(rows, columns=["x", "y", "level", "piece"])


def window_around(points: Floats) -> Floats:
    """The corners of a window that holds every point, with some room."""
    low = points.min(axis=0)
    high = points.max(axis=0)
    share = PADDING if len(points) > FEW_POINTS else PADDING_OF_FEW
    padding = np.where(high > low, high - low, 1) * share
    return np.array([low - padding, high + padding])


def without_outliers(points: Floats) -> Floats:
    """Far values pulled in to half the range beyond the 1st and 99th percentiles."""
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    reach = np.where(high > low, (high - low) / 2, np.inf)
    return np.asarray(points.clip(low - reach, high + reach))
