"""Two kinds of step towards the SVM's optimum. The duality gap says how far either has got.

Newton steps work on an augmented Lagrangian. Around anchors α₀, each row's α = clip(α₀ + σ·(1 − ys), 0, C)
is the slope of a smoothed hinge, and only rows strictly inside the clip (the band) enter its Hessian. Once
that smooth problem is solved, α₀ moves to α and σ grows.

Sweeps improve one α at a time. They need no Hessian, but can crawl where columns are correlated.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...jit import compiled
from ...matrix import add_row, add_upper_gram, row_score
from ..training import TrainingSet
from .algebra import jittered_cholesky, solve_factored

SHARPENING = 4.0
SHARPEST = 1e7  # σ, in multiples of C; beyond it, rounding in the margins would swamp α
# Places in `Hinge.gauges`.
OBJECTIVE, GAP, SMOOTHING, SHARPNESS, SETTLED = range(5)


class Hinge(NamedTuple):
    """A problem and how far it is solved, as arrays that compiled loops change in place."""

    dense: Floats
    hot: Ints
    signs: Floats
    costs: Floats
    weights: Floats  # (1, d + 1)
    margins: Floats
    alpha: Floats
    anchor: Floats
    sums: Floats  # Σ α·(x, 1) for each class
    band: Mask
    gram: Floats  # over the band
    gauges: Floats

    @classmethod
    def of(cls, train: TrainingSet, C: float) -> "Hinge":
        n, size = len(train), train.X.width + 1
        return cls(
            train.X.dense, train.X.hot, train.signs, C * train.weights, np.zeros((1, size)),
            np.zeros(n), np.zeros(n), np.zeros(n), np.zeros((2, size)),
            np.zeros(n, np.bool_), np.zeros((size, size)), np.array([np.inf, np.inf, 0, C / 2, 0]),
        )  # fmt: skip


@compiled
def _measure(state: Hinge, sharpness: float) -> None:
    """Bring α and the gauges up to date with the margins, touching only the rows that changed."""
    dense, hot, signs, costs, weights, margins, alpha, anchor, sums, _, _, gauges = state
    hinge, slack = 0.0, 0.0
    for row in range(len(signs)):
        shortfall = 1 - margins[row]
        value = min(max(anchor[row] + sharpness * shortfall, 0.0), costs[row])
        hinge += costs[row] * max(shortfall, 0.0)
        slack += value * shortfall
        if value != alpha[row]:
            add_row(dense, hot, row, value - alpha[row], sums, 1 if signs[row] > 0 else 0)
            alpha[row] = value
    # The dual needs Σ αy = 0, which scaling down the heavier class restores.
    total = max(min(sums[0, -1], sums[1, -1]), 0.0)
    negative, positive = total / max(sums[0, -1], 1e-300), total / max(sums[1, -1], 1e-300)
    length, dual_length = 0.0, 0.0
    for j in range(weights.shape[1] - 1):
        length += weights[0, j] ** 2
        dual_length += (positive * sums[1, j] - negative * sums[0, j]) ** 2
    gauges[OBJECTIVE], gauges[SMOOTHING] = length / 2 + hinge, hinge - slack
    gauges[GAP] = 1 - (2 * total - dual_length / 2) / gauges[OBJECTIVE]


@compiled
def newton_steps(state: Hinge, C: float, tolerance: float, most: int) -> None:
    gauges = state.gauges
    _measure(state, gauges[SHARPNESS])
    for _ in range(most):
        if gauges[GAP] <= tolerance:
            break
        if gauges[SETTLED]:
            for row in range(len(state.alpha)):
                state.anchor[row] = state.alpha[row]
            gauges[SHARPNESS] = min(gauges[SHARPNESS] * SHARPENING, C * SHARPEST)
            _measure(state, gauges[SHARPNESS])
        decrement = _move(state, _direction(state))
        _measure(state, gauges[SHARPNESS])
        # The smooth problem is solved well enough once its own error is small beside the smoothing's.
        # A short step proves nothing, since rows that enter the band may have blocked it.
        gauges[SETTLED] = decrement <= 0.05 * gauges[SMOOTHING] + 1e-14 * gauges[OBJECTIVE]


@compiled
def _direction(state: Hinge) -> Floats:
    dense, hot, _, costs, weights, _, alpha, _, sums, band, gram, gauges = state
    n, size = len(alpha), len(gram)
    rows, entering = np.empty(n, np.int64), np.empty(n)
    changed, inside = 0, 0
    for row in range(n):
        within = (alpha[row] > 0) & (alpha[row] < costs[row])
        inside += within
        if within != band[row]:
            band[row] = within
            rows[changed], entering[changed] = row, 1.0 if within else -1.0
            changed += 1
    if inside <= changed:  # starting afresh is cheaper, and sheds rounding errors
        gram[:] = 0
        changed = 0
        for row in range(n):
            if band[row]:
                rows[changed], entering[changed] = row, 1.0
                changed += 1
    add_upper_gram(dense, hot, rows[:changed], entering[:changed], gram)
    # Hessian and gradient are both divided by σ, which leaves the step as it is.
    ridge, downhill = np.empty(size), np.empty((1, size))
    for j in range(size):
        penalised = j < size - 1
        ridge[j] = 1 / gauges[SHARPNESS] if penalised else not inside
        downhill[0, j] = (sums[1, j] - sums[0, j] - penalised * weights[0, j]) / gauges[SHARPNESS]
    solve_factored(jittered_cholesky(gram, ridge, 1e-12), downhill)
    return downhill


@compiled
def _move(state: Hinge, direction: Floats) -> float:
    """Go to the smooth problem's minimum along `direction`. Returns how steeply it fell at first."""
    dense, hot, signs, costs, weights, margins, _, anchor, _, _, _, gauges = state
    n, sharpness = len(signs), gauges[SHARPNESS]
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
    return -first_slope


@compiled
def sweep(state: Hinge, lengths: Floats, pull: float, rows: Ints, seed: int) -> int:
    """Visit every row once, then the ones that moved, again and again. Returns the visits made.

    `lengths` are the rows' ‖x‖². The intercept is the multiplier of Σ αy = 0, and moves by `pull`·Σ αy.
    """
    dense, hot, signs, costs, weights, margins, _, alpha, sums, _, _, _ = state
    n, count, visits = len(rows), len(rows), 0
    balance, random = sums[1, -1] - sums[0, -1], np.uint64(seed)
    for repeat in range(200):
        moved = 0
        for place in range(count):  # a new order each time converges far sooner than a fixed one
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = place + np.int64((random >> np.uint64(32)) * np.uint64(count - place) >> np.uint64(32))
            rows[place], rows[other] = rows[other], rows[place]
        for place in range(count):
            row = rows[place]
            shortfall = 1 - signs[row] * row_score(dense, hot, row, weights, 0)
            value = min(max(alpha[row] + shortfall / (lengths[row] + pull), 0.0), costs[row])
            change, alpha[row] = signs[row] * (value - alpha[row]), value
            if change:
                add_row(dense, hot, row, change, weights, 0)
                weights[0, -1] += (pull - 1) * change
                balance += change
            if change or (not repeat and abs(shortfall) < 0.02):
                rows[place], rows[moved] = rows[moved], row
                moved += 1
        weights[0, -1] += pull * balance
        visits, count = visits + count, count if repeat % 8 else moved
        if visits >= 6 * n:
            break
    for row in range(n):
        margins[row] = signs[row] * row_score(dense, hot, row, weights, 0)
    _measure(state, 0.0)
    return visits + n
