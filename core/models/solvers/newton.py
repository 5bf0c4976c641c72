"""Second-order optimisers for the cross-entropy objective. Each yields the point after every step."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from ...arrays import Floats
from ...jit import compiled
from .algebra import PositiveSolver
from .objective import CrossEntropy, Point

REMEMBERED_STEPS = 12
LARGEST_HESSIAN = 4_000
# A loss below this is separation: no finite weights are best, so there is no point in going on.
NEGLIGIBLE_LOSS = 1e-9


def newton(objective: CrossEntropy, point: Point, tolerance: float) -> Iterator[Point]:
    """Newton's method with the exact Hessian; with an L1 penalty, its proximal form."""
    while True:
        hessian = objective.hessian(point)
        if objective.l1:
            target = point.weights.flatten()
            strength = objective.l1 / len(objective.train)
            _minimise_l1_quadratic(hessian, point.gradient.flatten(), strength, objective.shape[1], target)
            step: Floats = target.reshape(objective.shape) - point.weights
            added = np.abs(point.weights + step) - np.abs(point.weights)
            slope = np.vdot(point.gradient, step) + strength * added[:, :-1].sum()
        else:
            step = -PositiveSolver(hessian).solve(point.gradient.ravel()).reshape(objective.shape)
            slope = np.vdot(point.gradient, step)
        point, finished = _line_search(objective, point, step, float(slope), tolerance)
        yield point
        if finished:
            return


def quasi_newton(objective: CrossEntropy, point: Point, tolerance: float) -> Iterator[Point]:
    """L-BFGS on top of a Hessian that is sampled, and renewed only as often as it pays for itself.

    Gradients are always exact, so the shortcut changes the route and never the optimum.
    """
    sample, patience = _hessian_budget(objective)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=REMEMBERED_STEPS)
    solve: Callable[[Floats], Floats] | None = None
    diagonal = objective.hessian_diagonal(point).ravel() if patience > 3 else np.ones(1)
    age = 0 if patience > 3 else patience
    while True:
        if age >= patience:
            solve, age = PositiveSolver(objective.hessian(point, sample), jitter=1e-9).solve, 0
            history.clear()
        direction = point.gradient.flatten()
        shares = []
        for moved, change, product in reversed(history):
            shares.append(moved @ direction / product)
            direction -= shares[-1] * change
        if solve:
            direction = solve(direction)
        else:
            direction /= diagonal
            if history:
                direction *= history[-1][2] / (history[-1][1] @ (history[-1][1] / diagonal))
        for (moved, change, product), share in zip(history, reversed(shares), strict=True):
            direction += (share - change @ direction / product) * moved

        previous, step = point, -direction.reshape(objective.shape)
        point, finished = _line_search(
            objective, point, step, float(np.vdot(point.gradient, step)), tolerance
        )
        yield point
        if finished:
            return
        moved, change = (
            (point.weights - previous.weights).ravel(),
            (point.gradient - previous.gradient).ravel(),
        )
        if (product := float(moved @ change)) > 0:
            history.append((moved, change, product))
        age += 1


def _hessian_budget(objective: CrossEntropy) -> tuple[int, float]:
    """Rows to sample for the Hessian, and the gradient steps that cost as much as building it."""
    X, (outputs, size) = objective.train.X, objective.shape
    unknowns = outputs * size
    # A sample would miss rare levels, whose products are cheap anyway.
    sample = len(X) if outputs == 1 and X.hot.shape[1] else min(len(X), max(3_000, 30 * size, 5 * unknowns))
    # Rough nanoseconds, from shapes alone, so that the same data always takes the same route.
    per_row = X.dense.shape[1] ** 2 / 15 + X.stored * X.hot.shape[1] if outputs == 1 else unknowns**2 / 40
    hessian = sample * per_row + unknowns**3 / 80 + 10 * unknowns**2
    gradient = len(X) * (0.7 * X.stored + outputs * (6 + X.stored / 10 + X.hot.shape[1])) + 60_000
    return sample, max(1, round(hessian / gradient)) if unknowns <= LARGEST_HESSIAN else np.inf


def _line_search(
    objective: CrossEntropy, point: Point, step: Floats, slope: float, tolerance: float
) -> tuple[Point, bool]:
    """Shorten the step until it gains enough. Also says whether there is nothing left to gain."""
    finished = -slope <= tolerance * point.value or point.value < NEGLIGIBLE_LOSS
    length = 1.0
    for _ in range(40):
        trial = objective.at(point.weights + length * step)
        if trial.value <= point.value * (1 + 1e-15) + 1e-4 * length * slope:
            return trial, finished
        if finished:
            break
        parabola = -slope * length / (2 * (trial.value - point.value - slope * length))
        length *= min(0.5, max(0.05, parabola)) if np.isfinite(trial.value) else 0.01
    return point, True


@compiled
def _minimise_l1_quadratic(
    hessian: Floats, gradient: Floats, strength: float, size: int, weights: Floats
) -> None:
    """Coordinate descent on the local quadratic plus the L1 term. Every `size`-th weight is an intercept."""
    first_gain = 0.0
    for sweep in range(500):
        gain = 0.0
        for j in range(len(weights)):
            curvature = hessian[j, j] + 1e-12
            free = weights[j] - gradient[j] / curvature
            pull = 0.0 if j % size == size - 1 else strength / curvature
            change = (max(free - pull, 0.0) + min(free + pull, 0.0)) - weights[j]
            if change != 0:
                weights[j] += change
                gain += curvature * change * change
                for i in range(len(weights)):
                    gradient[i] += change * hessian[j, i]
        if sweep == 0:
            first_gain = gain
        if gain <= 1e-6 * first_gain:
            break
