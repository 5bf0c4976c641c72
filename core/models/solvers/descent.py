"""First-order optimisers for the cross-entropy objective. Each yields `(steps so far, weights)`."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Ints
from ...jit import compiled
from ...matrix import add_row, row_score
from ..fit import TRACE_STEPS
from .objective import CrossEntropy


def gradient_descent(
    objective: CrossEntropy, weights: Floats, rate: float, steps: int, fixed_length: bool
) -> Iterator[tuple[int, Floats]]:
    """w −= η·∇, or with `fixed_length`, w −= η·∇/‖∇‖."""
    for step in range(1, steps + 1):
        gradient = objective.at(weights).gradient
        size = rate / (float(np.linalg.norm(gradient)) or 1) if fixed_length else rate
        weights = weights - size * gradient
        _shrink(weights, 1.0, size * objective.l1 / len(objective.train))
        yield step, weights


def stochastic_descent(
    objective: CrossEntropy, weights: Floats, rate: float, steps: int, batch: int, seed: int | None
) -> Iterator[tuple[int, Floats]]:
    """Steps on `batch` rows at a time: in file order without a seed, else shuffled for each pass."""
    train, random = objective.train, np.random.default_rng(seed or 0)
    n, per_pass = len(train), -(-len(train) // batch)
    order, done = np.arange(n), 0
    weights = weights.copy()
    while done < steps:
        position = done % per_pass
        if seed is not None and not position:
            random.shuffle(order)
        recorded = int(TRACE_STEPS[np.searchsorted(TRACE_STEPS, done, side="right")])
        count = min(steps - done, per_pass - position, recorded - done)
        rows = order[position * batch : (position + count) * batch]
        _descend(
            train.X.dense, train.X.hot, train.y, train.class_weights, rows, batch,
            rate, objective.l2 / n, objective.l1 / n, weights,
        )  # fmt: skip
        done += count
        yield done, weights


@compiled
def _shrink(weights: Floats, factor: float, pull: float) -> None:
    """Scale all but the intercepts by `factor`, then move them `pull` towards 0 without crossing it."""
    for k in range(len(weights)):
        for j in range(weights.shape[1] - 1):
            scaled = factor * weights[k, j]
            weights[k, j] = 0.0 if abs(scaled) <= pull else scaled - np.sign(scaled) * pull


@compiled
def _descend(
    dense: Floats, hot: Ints, y: Ints, class_weights: Floats, rows: Ints, batch: int,
    rate: float, l2: float, l1: float, weights: Floats,
) -> None:  # fmt: skip
    outputs = len(weights)
    residuals = np.empty((batch, outputs))
    for start in range(0, len(rows), batch):
        count = min(batch, len(rows) - start)
        for i in range(count):
            row = rows[start + i]
            # With one output, the other class is there too, with a score of 0.
            top = 0.0 if outputs == 1 else -np.inf
            for k in range(outputs):
                residuals[i, k] = row_score(dense, hot, row, weights, k)
                top = max(top, residuals[i, k])
            total = np.exp(-top) if outputs == 1 else 0.0
            for k in range(outputs):
                residuals[i, k] = np.exp(residuals[i, k] - top)
                total += residuals[i, k]
            for k in range(outputs):
                residuals[i, k] = residuals[i, k] / total - (y[row] == (1 if outputs == 1 else k))
        if l2:
            _shrink(weights, 1 - rate * l2, 0.0)
        for i in range(count):
            row = rows[start + i]
            for k in range(outputs):
                add_row(dense, hot, row, -rate * class_weights[y[row]] * residuals[i, k] / count, weights, k)
        if l1:
            _shrink(weights, 1.0, rate * l1)
