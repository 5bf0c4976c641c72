"""The linear support vector machine, by Newton's method on an augmented Lagrangian.

Around the current multipliers α₀, each row's α = clip(α₀ + σ·(1 − ys), 0, C) is the slope of a smoothed
hinge. Newton's method minimises that smooth problem, and only rows strictly inside the clip (the band)
enter its Hessian. Then α₀ moves to α and σ grows, until the duality gap of the real problem is closed.
"""

from dataclasses import dataclass
from time import perf_counter
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Ints, Mask, spaced
from ..execution import checkpoint
from ..jit import kernel
from ..limits import enforce
from ..matrix import add_row, add_upper_gram, row_score
from ..settings import setting
from .algebra import PositiveSolver
from .base import LinearModel
from .fit import EVERY_STEP_UP_TO, Fit, Trace
from .rules import Linear
from .training import TrainingSet

MOST_STEPS = 600
SHARPENING = 4.0
SHARPEST = 1e7  # σ, in multiples of C; beyond it, rounding in the margins would swamp α


@dataclass(eq=False, repr=False, kw_only=True)
class SVM(LinearModel):
    """Minimises ½‖w‖² + C·Σ max(0, 1 − ys), with a free intercept. More classes go one-vs-one."""

    C: float = setting(
        1.0, "C", "The cost of a row inside the margin. A very large C is the hard margin.", low=1e-9
    )
    tolerance: float = 1e-5  # the duality gap to reach, as a share of the objective

    binary_only: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        rows, restore = (train.span.train, train.span.lift) if train.wide else (train.centred, train.uncentre)
        solver = _Solver(rows, self.C)
        began = perf_counter()
        path = [(0.0, solver.weights.copy())]
        while solver.gap > self.tolerance and len(path) <= MOST_STEPS:
            checkpoint()
            solver.step()
            path.append((perf_counter() - began, solver.weights.copy()))

        weights = restore(solver.weights)
        length = float(np.linalg.norm(weights[0, :-1]))
        details = {
            "alpha": solver.alpha,
            "support": np.flatnonzero(solver.alpha),
            "margin": 2 / length if length else np.inf,
            "objective": solver.objective,
            "duality_gap": max(solver.gap, 0),
        }
        note = f"It stopped with a duality gap of {solver.gap:.1%}; lower C or scale the columns."
        trace = None
        if self.trace:
            steps = spaced(len(path), EVERY_STEP_UP_TO)
            seconds, visited = map(np.array, zip(*(path[step] for step in steps), strict=True))
            trace = Trace(steps, steps * 1.0, restore(visited[:, 0])[:, None], seconds)
        return Fit(Linear(weights), note if solver.gap > 1e-3 else "", details, trace)


class _Solver:
    def __init__(self, train: TrainingSet, C: float) -> None:
        n, size = len(train), train.X.width + 1
        enforce("matrix_bytes", 8 * size**2, "The Hessian would take", "use fewer columns")
        self.X, self.signs, self.costs = train.X, train.signs, C * train.weights
        self.sharpness, self.sharpest = C / 2, C * SHARPEST
        self.weights = np.zeros((1, size))
        self.alpha, self.anchor, self.margins = np.zeros((3, n))
        self.band = np.zeros(n, np.bool_)
        self.sums = np.zeros((2, size))  # Σ α·(x, 1) for each class
        self.gram = np.zeros((size, size))  # over the band
        self.hessian = np.empty((size, size))
        self.gradient = np.empty(size)
        self.settled = False
        self._refresh()

    def _refresh(self) -> None:
        self.objective, dual, self.smoothing = _update_multipliers(
            self.X.dense, self.X.hot, self.signs, self.costs, self.margins, self.anchor, self.sharpness,
            self.weights, self.alpha, self.band, self.sums, self.gram, self.gradient, self.hessian,
        )  # fmt: skip
        self.gap = (self.objective - dual) / self.objective

    def step(self) -> None:
        if self.settled:
            self.anchor = self.alpha.copy()
            self.sharpness = min(self.sharpness * SHARPENING, self.sharpest)
            self._refresh()
        direction = PositiveSolver(self.hessian).solve(self.gradient)
        gain = _move(
            self.X.dense, self.X.hot, self.signs, self.costs, self.anchor, self.sharpness,
            direction.reshape(1, -1), self.weights, self.margins,
        )  # fmt: skip
        self._refresh()
        # The smooth problem is solved well enough once its own error is small beside the smoothing's.
        self.settled = gain <= 0.05 * self.smoothing + 1e-14 * self.objective


@kernel
def _update_multipliers(
    dense: Floats, hot: Ints, signs: Floats, costs: Floats, margins: Floats, anchor: Floats, sharpness: float,
    weights: Floats, alpha: Floats, band: Mask, sums: Floats, gram: Floats, gradient: Floats, hessian: Floats,
) -> tuple[float, float, float]:  # fmt: skip
    """Bring α, the downhill gradient and the Hessian up to date, touching only the rows that changed.

    Returns the primal objective, a dual objective, and the part of their gap that smoothing causes.
    """
    n, last = len(signs), len(gram) - 1
    rows, directions = np.empty(n, np.int64), np.empty(n)
    hinge, slack, changed, inside = 0.0, 0.0, 0, 0
    for row in range(n):
        shortfall = 1 - margins[row]
        value = min(max(anchor[row] + sharpness * shortfall, 0.0), costs[row])
        hinge += costs[row] * max(shortfall, 0.0)
        slack += value * shortfall
        if value != alpha[row]:
            add_row(dense, hot, row, value - alpha[row], sums, 1 if signs[row] > 0 else 0)
            alpha[row] = value
        within = (value > 0) & (value < costs[row])
        inside += within
        if within != band[row]:
            band[row] = within
            rows[changed], directions[changed] = row, 1.0 if within else -1.0
            changed += 1
    if inside <= changed:  # starting afresh is cheaper, and sheds rounding errors
        gram[:] = 0
        changed = 0
        for row in range(n):
            if band[row]:
                rows[changed], directions[changed] = row, 1.0
                changed += 1
    add_upper_gram(dense, hot, rows[:changed], directions[:changed], gram)

    # The dual needs Σ αy = 0, which scaling down the heavier class restores.
    total = max(min(sums[0, last], sums[1, last]), 0.0)
    negative, positive = total / max(sums[0, last], 1e-300), total / max(sums[1, last], 1e-300)
    length, dual_length = 0.0, 0.0
    for i in range(last + 1):
        for j in range(last + 1):
            hessian[i, j] = sharpness * gram[i, j]
        gradient[i] = sums[1, i] - sums[0, i]
        if i < last:
            hessian[i, i] += 1
            gradient[i] -= weights[0, i]
            length += weights[0, i] ** 2
            dual_length += (positive * sums[1, i] - negative * sums[0, i]) ** 2
    if not inside:
        hessian[last, last] = sharpness
    return length / 2 + hinge, 2 * total - dual_length / 2, hinge - slack


@kernel
def _move(
    dense: Floats, hot: Ints, signs: Floats, costs: Floats, anchor: Floats, sharpness: float,
    direction: Floats, weights: Floats, margins: Floats,
) -> float:  # fmt: skip
    """Go to the smooth problem's minimum along `direction`. Returns about twice what that gained."""
    n = len(signs)
    rates = np.empty(n)
    for row in range(n):
        rates[row] = signs[row] * row_score(dense, hot, row, direction, 0)
    along, squared = 0.0, 0.0
    for j in range(weights.shape[1] - 1):
        along += weights[0, j] * direction[0, j]
        squared += direction[0, j] ** 2

    # The slope rises in straight pieces, so Newton's method within a bracket finds its zero in a few tries.
    length, low, high, first_slope = 0.0, 0.0, np.inf, 0.0
    for attempt in range(60):
        slope, curvature = along + length * squared, 0.0
        for row in range(n):
            value = anchor[row] + sharpness * (1 - margins[row] - length * rates[row])
            slope -= min(max(value, 0.0), costs[row]) * rates[row]
            curvature += rates[row] ** 2 * ((value > 0) & (value < costs[row]))
        if attempt == 0:
            first_slope = slope
        if first_slope >= 0 or abs(slope) <= -1e-3 * first_slope:
            break
        low, high = (length, high) if slope < 0 else (low, length)
        length -= slope / (squared + sharpness * curvature)
        if not low < length < high:
            length = (low + high) / 2 if high < np.inf else 2 * low + 1

    for row in range(n):
        margins[row] += length * rates[row]
    for j in range(weights.shape[1]):
        weights[0, j] += length * direction[0, j]
    return -first_slope * length
