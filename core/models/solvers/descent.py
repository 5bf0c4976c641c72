"""First-order optimisers for the cross-entropy objective. Each yields `(steps so far, weights)`.

An L1 penalty is applied after each step by soft thresholding, which makes these proximal gradient methods.
"""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...jit import compiled, inner
from ...matrix import add_row, row_score
from ..fit import TRACE_STEPS
from .objective import CrossEntropy


class _Rows(NamedTuple):
    dense: Floats
    hot: Ints
    y: Ints
    class_weights: Floats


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
    train = objective.train
    random = np.random.default_rng(seed or 0)
    per_pass = ceil(len(train) / batch)
    order = np.arange(len(train))
    problem = _Rows(train.X.dense, train.X.hot, train.y, train.class_weights)
    l2 = objective.l2 / len(train)
    l1 = objective.l1 / len(train)
    done = 0
    weights = weights.copy()
    while done < steps:
        position = done % per_pass
        if seed is not None and not position:
            random.shuffle(order)
        recorded = int(TRACE_STEPS[np.searchsorted(TRACE_STEPS, done, side="right")])
        count = min(steps - done, per_pass - position, recorded - done)
        rows = order[position * batch : (position + count) * batch]
        _descend(problem, rows, batch, rate, l2, l1, weights)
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
    problem: _Rows, rows: Ints, batch: int, rate: float, l2: float, l1: float, weights: Floats
) -> None:
    residuals = np.empty((batch, len(weights)))
    for start in range(0, len(rows), batch):
        count = min(batch, len(rows) - start)
        for i in range(count):
            row = rows[start + i]
            for k in range(len(weights)):
                residuals[i, k] = row_score(problem.dense, problem.hot, row, weights, k)
            _scores_to_residuals(residuals, i, problem.y[row])
        if l2:
            _shrink(weights, 1 - rate * l2, 0.0)
        for i in range(count):
            row = rows[start + i]
            for k in range(len(weights)):
                step = -rate * problem.class_weights[problem.y[row]] * residuals[i, k] / count
                add_row(problem.dense, problem.hot, row, step, weights, k)
        if l1:
            _shrink(weights, 1.0, rate * l1)


@inner
def _scores_to_residuals(values: Floats, i: int, label: int) -> None:
    """Turn row i's scores into its probabilities less its 0/1 indicators."""
    outputs = values.shape[1]
    binary = outputs == 1  # then class 0 is there too, with a score of 0
    top = 0.0 if binary else -np.inf
    for k in range(outputs):
        top = max(top, values[i, k])
    total = np.exp(-top) if binary else 0.0
    for k in range(outputs):
        values[i, k] = np.exp(values[i, k] - top)
        total += values[i, k]
    for k in range(outputs):
        values[i, k] = values[i, k] / total - (label == (1 if binary else k))
