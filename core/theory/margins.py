"""Separability, and how many mistakes the perceptron can make. Rows are taken as (x, 1) throughout."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, spaced
from ..execution import IMPORT_LOCK, checkpoint
from ..models.least_squares import least_squares
from ..models.training import TrainingSet

TINY_RIDGE = 1e-6
MARGINS_TRIED = np.geomspace(1e-3, 1, 60)  # as shares of R


def signed_rows(train: TrainingSet) -> Floats:
    return np.column_stack([train.X.full(), np.ones(len(train))]) * train.signs[:, None]


def is_separable(train: TrainingSet) -> bool:
    """Whether some hyperplane has every row on its own side, settled by a linear program."""
    with IMPORT_LOCK:
        from scipy.optimize import linprog  # slow to import

    # Any separating line settles it, and on wide rows least squares finds one far sooner than the program.
    if (train.X.scores(least_squares(train, TINY_RIDGE))[0] * train.signs > 0).all():
        return True
    train = train.reduced[0]
    # If a few rows cannot be separated, nor can all; so start small, and add the rows that come out wrong.
    chosen = spaced(len(train), 4 * train.X.width + 50)
    while True:
        checkpoint()
        rows = signed_rows(train.take(chosen))
        scale = np.abs(rows).max(axis=0)
        scale[scale == 0] = 1
        solution = linprog(np.zeros(len(scale)), -rows / scale, -np.ones(len(chosen)), bounds=(None, None))
        if solution.x is None:
            return False
        reached = train.X.scores((solution.x / scale)[None])[0] * train.signs
        wrong = np.setdiff1d(np.flatnonzero(reached <= 0), chosen)
        if not len(wrong):
            return bool((reached > 0).all())
        chosen = np.concatenate([chosen, wrong[np.argsort(reached[wrong])[: len(chosen)]]])


@dataclass(frozen=True)
class MistakeBound:
    radius: float  # R
    margin: float  # γ
    shortfall: float = 0  # D

    @property
    def mistakes(self) -> float:
        return ((self.radius + self.shortfall) / self.margin) ** 2 if self.margin > 0 else np.inf


def novikoff(train: TrainingSet) -> MistakeBound:
    """For separable rows, with the best margin: the least ‖u‖ with every y·u·(x, 1) ≥ 1."""
    with IMPORT_LOCK:
        from scipy.optimize import nnls

    rows = signed_rows(train)
    radius = float(np.linalg.norm(rows, axis=1).max())
    # Lawson and Hanson's reduction of that problem to non-negative least squares.
    system = np.vstack([rows.T / radius, np.ones(len(rows))])
    mixture = nnls(system, np.eye(len(system))[-1], maxiter=30 * len(rows))[0]
    direction = rows.T @ mixture
    # Measured rather than taken from the solver, so the bound holds even if the solver falls short.
    return MistakeBound(radius, float((rows @ direction).min() / (np.linalg.norm(direction) or 1)))


def freund_schapire(train: TrainingSet, weights: Floats) -> MistakeBound:
    """For one pass over any rows. It holds for every direction and γ; this takes the best γ for `weights`."""
    rows = signed_rows(train)
    radius = float(np.linalg.norm(rows, axis=1).max())
    reached = rows @ weights / (np.linalg.norm(weights) or 1)
    bounds = (
        MistakeBound(radius, float(margin), float(np.linalg.norm(np.maximum(margin - reached, 0))))
        for margin in radius * MARGINS_TRIED
    )
    return min(bounds, key=lambda bound: bound.mistakes)
