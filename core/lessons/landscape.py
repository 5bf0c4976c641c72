"""The shape of the logistic loss, where there are few enough weights to draw it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from ..arrays import Floats
from ..boundaries.grid import Grid
from ..boundaries.plane import Plane
from ..boundaries.study import subsample
from ..matrix import Matrix
from ..models.logistic import Logistic
from ..models.training import TrainingSet
from ..theory.losses import LOSSES
from .races import optimisers
from .traces import trace_of

MAX_ROWS = 500
CONTOUR_QUANTILES = np.linspace(0.08, 0.97, 12) ** 2  # closer together near the bottom
SLICE = np.linspace(-8, 8, 81)
MARGINS = np.linspace(-6, 6, 241)


@dataclass(frozen=True)
class Surface:
    name: str
    contours: pd.DataFrame  # x, y, level, piece
    slice: pd.DataFrame  # x, y: along the line from 0 through the optimum
    at_optimum: float  # the cross-entropy's


@dataclass(frozen=True)
class Landscape:
    entropy: Surface
    squared: Surface  # through the sigmoid
    paths: pd.DataFrame  # series, step, x, y
    optimum: Floats  # (w, b)
    window: Floats


def _cross_entropy(train: TrainingSet, weights: Floats) -> Floats:
    losses = LOSSES["cross_entropy"].of(train.X.scores(weights) * train.signs)
    return np.asarray(losses.mean(axis=1) + Logistic.l2 * weights[:, 0] ** 2 / (2 * len(train)))


def _squared(train: TrainingSet, weights: Floats) -> Floats:
    return np.asarray((expit(-train.X.scores(weights) * train.signs) ** 2).mean(axis=1))


def landscape(plane: Plane, passes: int) -> Landscape:
    """The loss over the weight and the intercept of a model of the plane's first coordinate."""
    rows = subsample(plane.study.train, MAX_ROWS, 0)
    # Off centre, the two weights interact, which is what parts the optimisers' paths.
    column = rows.X.dense[:, :1]
    train = replace(rows, X=Matrix.of((column - column.mean()) / (column.std() or 1) + 1))
    paths = []
    for runner in optimisers(train, passes, Logistic.rate):
        trace = trace_of(Logistic(trace=True, random_state=plane.study.seed, **runner.settings).learn(train))
        w, b = trace.weights[:, 0].T
        paths.append(pd.DataFrame({"series": runner.name, "step": trace.steps, "x": w, "y": b}))

    optimum = trace_of(Logistic(trace=True).learn(train)).weights[-1, 0]
    reach = max(1.0, 1.1 * float(np.abs(optimum).max()))
    grid = Grid(np.array([optimum / 2 - reach, optimum / 2 + reach]))
    direction = optimum / np.linalg.norm(optimum) if optimum.any() else np.array([1.0, 0])
    surfaces = []
    for name, loss in (("Cross-entropy", _cross_entropy), ("Squared, through σ", _squared)):
        heights = loss(train, grid.centres)
        contours = grid.contours(heights, np.quantile(heights, CONTOUR_QUANTILES))
        along = pd.DataFrame({"x": SLICE, "y": loss(train, np.outer(SLICE, direction))})
        surfaces.append(Surface(name, contours, along, float(loss(train, optimum[None])[0])))
    return Landscape(surfaces[0], surfaces[1], pd.concat(paths), optimum, grid.window)


def update_sizes() -> pd.DataFrame:
    """The sigmoid, and how much of yx each rule adds at a margin."""
    curves = {
        "Sigmoid σ(s)": expit(MARGINS),
        "SGD: σ(−ys)": -LOSSES["cross_entropy"].slope(MARGINS),
        "Perceptron: 1 if ys ≤ 0": -LOSSES["perceptron"].slope(MARGINS),
    }
    return pd.concat(pd.DataFrame({"series": name, "x": MARGINS, "y": y}) for name, y in curves.items())
