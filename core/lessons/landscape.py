"""The shape of the logistic loss, where there are few enough weights to draw it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from contourpy import contour_generator

from ..arrays import Floats
from ..boundaries.plane import Plane
from ..boundaries.study import subsample
from ..matrix import Matrix
from ..models.logistic import Logistic
from ..models.rules import log_probabilities
from ..theory.losses import LOSSES
from .training import optimisers


@dataclass(frozen=True)
class Landscape:
    contours: dict[str, pd.DataFrame]  # for each loss: x, y, level, piece
    paths: pd.DataFrame  # series, step, x, y
    slices: pd.DataFrame  # series, x, y: each loss along the line from 0 through the optimum
    window: Floats


def landscape(plane: Plane, passes: int) -> Landscape:
    """The loss over the weight and the intercept of a one-column model."""
    rows = subsample(plane.study.train, 500, 0)
    # Off centre, the two weights interact, which is what parts the optimisers' paths.
    column = rows.X.dense[:, :1]
    train = replace(rows, X=Matrix.of((column - column.mean()) / (column.std() or 1) + 1))
    paths = []
    for name, settings in optimisers(train, passes, 0.1).items():
        trace = Logistic(trace=True, random_state=plane.study.seed, **settings).learn(train).trace
        assert trace is not None
        paths.append(
            pd.DataFrame(
                {
                    "series": name,
                    "step": trace.steps,
                    "x": trace.weights[:, 0, 0],
                    "y": trace.weights[:, 0, 1],
                }
            )
        )
    best = paths[-1][["x", "y"]].to_numpy()[-1]
    reach = max(1.0, 1.1 * float(np.abs(best).max()))

    def losses(weights: Floats) -> dict[str, Floats]:
        signed = train.X.scores(weights) * train.signs
        entropy = np.logaddexp(0, -signed)
        penalty = weights[:, 0] ** 2 / (2 * len(train))
        return {
            "Cross-entropy": entropy.mean(axis=1) + penalty,
            "Squared, through the sigmoid": (np.expm1(-entropy) ** 2).mean(axis=1),
        }

    contours = {}
    x, y = (np.linspace(middle - reach, middle + reach, 50) for middle in best / 2)
    for name, values in losses(np.column_stack([np.tile(x, 50), np.repeat(y, 50)])).items():
        tracer = contour_generator(x, y, values.reshape(50, 50), line_type="Separate")
        pieces = [
            (level, line)
            for level in np.quantile(values, np.linspace(0.08, 0.97, 12) ** 2)
            for line in tracer.lines(float(level))
        ]
        contours[name] = pd.concat(
            pd.DataFrame(np.asarray(line), columns=["x", "y"]).assign(level=level, piece=piece)
            for piece, (level, line) in enumerate(pieces)
        )
    along = np.linspace(-8, 8, 81)
    direction = best / (np.linalg.norm(best) or 1) if best.any() else np.array([1.0, 0])
    slices = pd.concat(
        pd.DataFrame({"series": n, "x": along, "y": v}) for n, v in losses(np.outer(along, direction)).items()
    )
    return Landscape(contours, pd.concat(paths), slices, np.array([[x[0], y[0]], [x[-1], y[-1]]]))


def update_sizes() -> pd.DataFrame:
    """The sigmoid, and how much of yx each rule adds at a margin."""
    x = np.linspace(-6, 6, 241)
    chance = np.exp(log_probabilities(x[None]))
    curves = {
        "Sigmoid σ(s)": chance[1],
        "SGD: σ(−ys)": chance[0],
        "Perceptron: 1 if ys ≤ 0": LOSSES["zero_one"].of(x),
    }
    return pd.concat(pd.DataFrame({"series": name, "x": x, "y": y}) for name, y in curves.items())
