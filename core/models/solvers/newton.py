"""Second-order optimisers for the cross-entropy objective. Each yields the point after every step."""

from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...jit import compiled
from .algebra import PositiveSolver
from .objective import CrossEntropy, Point

REMEMBERED_STEPS = 12
LARGEST_HESSIAN = 4_000
# A loss below this is separation: no finite weights are best, so there is no point in going on.
NEGLIGIBLE_LOSS = 1e-9
CHEAP_HESSIAN_STEPS = 3  # a Hessian that costs no more gradient steps than this is built from the start
LARGEST_BLOCK = 500
BLOCK_ROWS_PER_COLUMN = 10
MIN_BLOCK_ROWS = 500
SAMPLED_JITTER = 1e-9
ARMIJO_SHARE = 1e-4  # of the gain that the slope promises
ROUNDING = 1e-15
MAX_SHORTENINGS = 40
MAX_L1_SWEEPS = 500
SETTLED_GAIN = 1e-6  # as a share of the first sweep's
SMALLEST_CURVATURE = 1e-12


class _Step(NamedTuple):
    moved: Floats  # the change in the weights
    change: Floats  # and in the gradient
    curvature: float  # their product


def newton(objective: CrossEntropy, point: Point, tolerance: float) -> Iterator[Point]:
    """Newton's method with the exact Hessian."""
    while True:
        step, slope = _proximal_step(objective, point) if objective.l1 else _newton_step(objective, point)
        point, finished = _line_search(objective, point, step, slope, tolerance)
        yield point
        if finished:
            return


def _newton_step(objective: CrossEntropy, point: Point) -> tuple[Floats, float]:
    """The step, and the objective's slope along it."""
    step = -PositiveSolver(objective.hessian(point)).solve(point.gradient.ravel()).reshape(objective.shape)
    return step, float(np.vdot(point.gradient, step))


def _proximal_step(objective: CrossEntropy, point: Point) -> tuple[Floats, float]:
    """The same with an L1 penalty (Friedman, Hastie and Tibshirani, 2010)."""
    target = point.weights.flatten()
    strength = objective.l1 / len(objective.train)
    _minimise_l1_quadratic(
        objective.hessian(point), point.gradient.flatten(), strength, objective.shape[1], target
    )
    step: Floats = target.reshape(objective.shape) - point.weights
    added = np.abs(point.weights + step) - np.abs(point.weights)
    return step, float(np.vdot(point.gradient, step) + strength * added[:, :-1].sum())


class _InverseHessian:
    """L-BFGS's estimate (Liu and Nocedal, 1989): a first guess, corrected by the last few steps."""

    def __init__(self, first_guess: list[PositiveSolver] | Floats) -> None:
        self._first_guess = first_guess  # the Hessian's factored diagonal blocks, or only its diagonal
        self._history: deque[_Step] = deque(maxlen=REMEMBERED_STEPS)

    def remember(self, before: Point, after: Point) -> None:
        moved = (after.weights - before.weights).ravel()
        change = (after.gradient - before.gradient).ravel()
        if (curvature := float(moved @ change)) > 0:
            self._history.append(_Step(moved, change, curvature))

    def times(self, gradient: Floats) -> Floats:
        """The two-loop recursion."""
        direction = gradient.flatten()
        shares = []
        for step in reversed(self._history):
            shares.append(step.moved @ direction / step.curvature)
            direction -= shares[-1] * step.change
        direction = self._guess(direction)
        for step, share in zip(self._history, reversed(shares), strict=True):
            direction += (share - step.change @ direction / step.curvature) * step.moved
        return direction.reshape(gradient.shape)

    def _guess(self, direction: Floats) -> Floats:
        if isinstance(self._first_guess, list):
            parts = direction.reshape(len(self._first_guess), -1)
            solved = np.array(
                [block.solve(part) for block, part in zip(self._first_guess, parts, strict=True)]
            )
            if len(solved) > 1:  # a change that all classes share moves no probability, and only adds penalty
                solved -= solved.mean(axis=0)
            return solved.ravel()
        direction /= self._first_guess
        if self._history:
            last = self._history[-1]
            direction *= last.curvature / (last.change @ (last.change / self._first_guess))
        return direction


def quasi_newton(objective: CrossEntropy, point: Point, tolerance: float) -> Iterator[Point]:
    """L-BFGS on top of a Hessian that is sampled, and renewed only as often as it pays for itself.

    Gradients are always exact, so the shortcut changes the route and never the optimum. SciPy's L-BFGS takes
    no first guess, and so needs many times more passes over correlated columns.
    """
    sample, patience = _hessian_budget(objective)

    outputs, size = objective.shape
    # Where softmax's whole Hessian is dear, each class's own block does nearly as well.
    by_class = patience > CHEAP_HESSIAN_STEPS and outputs > 1 and size <= LARGEST_BLOCK

    def from_hessian(at: Point) -> _InverseHessian:
        if by_class:
            blocks = list(objective.hessian_blocks(at, max(BLOCK_ROWS_PER_COLUMN * size, MIN_BLOCK_ROWS)))
        else:
            blocks = [objective.hessian(at, sample)]
        return _InverseHessian([PositiveSolver(block, jitter=SAMPLED_JITTER) for block in blocks])

    if by_class or patience <= CHEAP_HESSIAN_STEPS:
        inverse = from_hessian(point)
    else:
        inverse = _InverseHessian(objective.hessian_diagonal(point).ravel())
    for steps in count(1):
        previous = point
        step = -inverse.times(point.gradient)
        point, finished = _line_search(
            objective, point, step, float(np.vdot(point.gradient, step)), tolerance
        )
        yield point
        if finished:
            return
        # The blocks change most in the first steps, so they are renewed after steps 1, 2, 4 and so on.
        renew = steps.bit_count() == 1 if by_class else steps % patience == 0
        if renew:
            inverse = from_hessian(point)
        else:
            inverse.remember(previous, point)


def _hessian_budget(objective: CrossEntropy) -> tuple[int, float]:
    """Rows to sample for the Hessian, and the gradient steps that cost as much as building it."""
    X = objective.train.X
    outputs, size = objective.shape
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
    """Shorten the step until it gains enough (Armijo's rule). Also says whether nothing is left to gain."""
    finished = -slope <= tolerance * point.value or point.value < NEGLIGIBLE_LOSS
    length = 1.0
    for _ in range(MAX_SHORTENINGS):
        trial = objective.at(point.weights + length * step)
        if trial.value <= point.value * (1 + ROUNDING) + ARMIJO_SHARE * length * slope:
            return trial, finished
        if finished:
            break
        # To the least point of a parabola, within safe bounds; far back after an overflow.
        parabola = -slope * length / (2 * (trial.value - point.value - slope * length))
        length *= min(0.5, max(0.05, parabola)) if np.isfinite(trial.value) else 0.01
    return point, True


@compiled
def _minimise_l1_quadratic(
    hessian: Floats, gradient: Floats, strength: float, size: int, weights: Floats
) -> None:
    """Coordinate descent on the local quadratic plus the L1 term. Every `size`-th weight is an intercept."""
    first_gain = 0.0
    for sweep in range(MAX_L1_SWEEPS):
        gain = 0.0
        for j in range(len(weights)):
            curvature = hessian[j, j] + SMALLEST_CURVATURE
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
        if gain <= SETTLED_GAIN * first_gain:
            break
