"""Two-dimensional data as points that can be edited one by one."""

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...experiment import MAX_EDITED_POINTS, Points
from ..dataset import Dataset

Point = tuple[float, float, str]
DIGITS = 3  # the points travel in the address, which has to stay short


def as_points(dataset: Dataset) -> Points:
    numbers = dataset.features.numbers
    if len(dataset.columns) != 2 or numbers.shape[1] != 2 or len(dataset) > MAX_EDITED_POINTS:
        raise InputError(
            f"Points can be edited in data with two numeric columns and at most {MAX_EDITED_POINTS} rows; "
            "choose a generated set, such as Moons, in the sidebar."
        )
    rows = zip(numbers.round(DIGITS).tolist(), dataset.y, strict=True)
    return Points(tuple((x, y, dataset.classes[k]) for (x, y), k in rows))


def toggled(points: Points, new: Point, reach: Floats) -> list[Point]:
    """Without the point nearest to `new` if one is within reach, or else with `new` added."""
    distances = (np.abs(np.array([row[:2] for row in points.rows]) - new[:2]) / reach).max(axis=1)
    if distances.min() <= 1:
        return [row for position, row in enumerate(points.rows) if position != distances.argmin()]
    return [*points.rows, (round(new[0], DIGITS), round(new[1], DIGITS), new[2])]
