"""Boundaries through hand-made points, all of which are trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..boundaries.grid import Grid
from ..boundaries.study import error_rate, fit_rule
from ..errors import InputError
from ..experiment import EvaluationProtocol, ModelConfig, Points
from ..matrix import Matrix
from ..models.rules import per_class
from ..models.training import TrainingSet


@dataclass(frozen=True)
class Sketch:
    """One model's answer to the points, in their own units."""

    regions: pd.DataFrame
    outline: pd.DataFrame  # x, y, piece
    wrong: int  # training points


@dataclass(frozen=True)
class Sketches:
    points: int
    drawn: dict[str, Sketch]  # by the model's key
    failures: dict[str, str]


def sketches(
    points: Points, window: list[list[float]], configs: dict[str, ModelConfig], protocol: EvaluationProtocol
) -> Sketches:
    """The points skip the audit, which might set a lone point aside or take whole numbers for codes."""
    values = np.array([row[:2] for row in points.rows])
    labels, y = np.unique([row[2] for row in points.rows], return_inverse=True)
    centre = values.mean(axis=0) if protocol.scale else 0
    unit = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1) if protocol.scale else 1
    train = TrainingSet(Matrix.of((values - centre) / unit), y, len(labels))
    grid = Grid(np.array(window))
    cells = Matrix.of((grid.centres - centre) / unit)
    drawn = {}
    failures = {}
    for key, config in configs.items():
        try:
            rule = fit_rule(config, train, protocol.seed)
        except InputError as error:
            failures[key] = str(error)
            continue
        scores = rule.scores(cells)
        regions = grid.regions(rule.decide(scores), labels.tolist())
        drawn[key] = Sketch(regions, _outline(grid, scores), round(error_rate(rule, train) * len(train)))
    return Sketches(len(train), drawn, failures)


def _outline(grid: Grid, scores: Floats) -> pd.DataFrame:
    """Where the lead passes from one class to another."""
    by_class = per_class(scores)
    outlines = []
    for k in range(1, len(by_class)):  # the first class's borders are other classes' too
        lead = by_class[k] - np.delete(by_class, k, axis=0).max(axis=0)
        lines = grid.contours(lead, [0])
        outlines.append(lines.assign(piece=lines["piece"] * len(by_class) + k))
    return pd.concat(outlines)[["x", "y", "piece"]]
