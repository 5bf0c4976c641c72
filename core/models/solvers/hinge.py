"""Newton steps towards the SVM's optimum, and the duality gap that says how far they have got.

The method is a semismooth Newton method on an augmented Lagrangian (Li, Sun and Toh, 2018, for the lasso).
Around anchors α₀, each row's α = clip(α₀ + σ·(1 − ys), 0, C) is the slope of a smoothed hinge, and only rows
strictly inside the clip (the band) enter its Hessian. Once that smooth problem is solved, α₀ moves to α and σ
grows. It is written out as libsvm's time is quadratic in the rows, and liblinear penalises the intercept.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...jit import compiled, inner
from ...matrix import add_row, add_upper_gram, row_score
from ..training import TrainingSet
from .algebra import JITTER, jittered_cholesky, solve_factored

SHARPENING = 4.0  # σ grows by this factor
NEAR_SHARPNESS = 3.0  # the first σ after a good guess, in multiples of C
SHARPEST = 1e7  # σ, in multiples of C; beyond it, rounding in the margins would swamp α
SETTLED_SHARE = 0.05  # of the smoothing's own error
ROUNDING = 1e-14  # as a share of the objective
FLAT_SHARE = 1e-3  # a line search ends when the slope has fallen to this share of the first
MAX_LINE_TRIES = 60
TINY = 1e-300

# Places in `State.gauges`, an array so that compiled loops can change them in place.
OBJECTIVE = 0
GAP = 1  # the duality gap, as a share of the objective
SMOOTHING = 2  # what smoothing the hinge takes off the objective
SHARPNESS = 3  # σ
SETTLED = 4  # 1 once the smooth problem is solved


class Problem(NamedTuple):
    dense: Floats
    hot: Ints
    signs: Floats
    costs: Floats  # C times each row's weight

    @classmethod
    def of(cls, train: TrainingSet, C: float) -> Problem:
        return cls(dense=train.X.dense, hot=train.X.hot, signs=train.signs, costs=C * train.weights)


class State(NamedTuple):
    """How far a problem is solved."""

    weights: Floats  # (1, d + 1)
    margins: Floats  # ys for each row
    alpha: Floats
    anchor: Floats  # α₀
    sums: Floats  # Σ α·(x, 1) for each class
    band: Mask
    gram: Floats  # over the band
    gauges: Floats


def initial_state(n: int, size: int, C: float) -> State:
    """For n rows and `size` weights."""
    gauges = np.zeros(SETTLED + 1)
    gauges[OBJECTIVE] = np.inf
    gauges[GAP] = np.inf
    gauges[SHARPNESS] = C / 2
    return State(
        weights=np.zeros((1, size)),
        margins=np.zeros(n),
        alpha=np.zeros(n),
        anchor=np.zeros(n),
        sums=np.zeros((2, size)),
        band=np.zeros(n, np.bool_),
        gram=np.zeros((size, size)),
        gauges=gauges,
    )


def start_from(weights: Floats, train: TrainingSet, state: State, C: float) -> None:
    """Near the optimum few rows need be in the band, which saves the dearest steps."""
    state.weights[:] = weights
    state.margins[:] = train.signs * train.X.scores(weights)[0]
    state.gauges[SHARPNESS] = C * NEAR_SHARPNESS


@compiled
def newton_steps(problem: Problem, state: State, C: float, tolerance: float, max_steps: int) -> None:
    gauges = state.gauges
    rows = np.empty(len(state.alpha), np.int64)
    by_row = np.empty(len(state.alpha))
    ridge = np.empty(len(state.gram))
    direction = np.empty((1, len(state.gram)))
    measure_gap(problem, state, gauges[SHARPNESS])
    for _ in range(max_steps):
        if gauges[GAP] <= tolerance:
            break
        if gauges[SETTLED]:
            for row in range(len(state.alpha)):
                state.anchor[row] = state.alpha[row]
            gauges[SHARPNESS] = min(gauges[SHARPNESS] * SHARPENING, C * SHARPEST)
            measure_gap(problem, state, gauges[SHARPNESS])
        changed, band_rows = _update_band(problem.costs, state.alpha, state.band, state.gram, rows, by_row)
        if changed:
            add_upper_gram(problem.dense, problem.hot, rows[:changed], by_row, state.gram)
        _newton_system(state.sums, state.weights, gauges[SHARPNESS], band_rows, ridge, direction)
        solve_factored(jittered_cholesky(state.gram, ridge, JITTER), direction)
        decrement = _line_search(problem, state, direction, by_row)
        measure_gap(problem, state, gauges[SHARPNESS])
        # The smooth problem is solved well enough once its own error is small beside the smoothing's.
        # A short step proves nothing, since rows that enter the band may have blocked it.
        gauges[SETTLED] = decrement <= SETTLED_SHARE * gauges[SMOOTHING] + ROUNDING * gauges[OBJECTIVE]


@inner
def measure_gap(problem: Problem, state: State, sharpness: float) -> None:
    """Bring α and the gauges up to date with the margins, touching only the rows that changed."""
    dense, hot, signs, costs = problem
    margins = state.margins
    anchor = state.anchor
    alphas = state.alpha
    sums = state.sums
    hinge = 0.0
    smoothed_hinge = 0.0
    for row in range(len(signs)):
        shortfall = 1 - margins[row]
        alpha = min(max(anchor[row] + sharpness * shortfall, 0.0), costs[row])
        hinge += costs[row] * max(shortfall, 0.0)
        smoothed_hinge += alpha * shortfall
        if alpha != alphas[row]:
            label = 1 if signs[row] > 0 else 0
            add_row(dense, hot, row, alpha - alphas[row], sums, label)
            alphas[row] = alpha
    # The dual needs Σ αy = 0, which scaling down the heavier class restores.
    total = max(min(sums[0, -1], sums[1, -1]), 0.0)
    negative_scale = total / max(sums[0, -1], TINY)
    positive_scale = total / max(sums[1, -1], TINY)
    squared_length = 0.0
    dual_squared_length = 0.0
    for j in range(sums.shape[1] - 1):
        squared_length += state.weights[0, j] ** 2
        dual_squared_length += (positive_scale * sums[1, j] - negative_scale * sums[0, j]) ** 2
    state.gauges[OBJECTIVE] = squared_length / 2 + hinge
    state.gauges[SMOOTHING] = hinge - smoothed_hinge
    state.gauges[GAP] = 1 - (2 * total - dual_squared_length / 2) / state.gauges[OBJECTIVE]


@inner
def _update_band(
    costs: Floats, alphas: Floats, band: Mask, gram: Floats, rows: Ints, directions: Floats
) -> tuple[int, int]:
    """List the rows to add to the band's Gram matrix (+1) or take out (−1). Counts them and the band."""
    n = len(alphas)
    changed = 0
    band_rows = 0
    for row in range(n):
        within = (alphas[row] > 0) & (alphas[row] < costs[row])
        band_rows += within
        if within != band[row]:
            band[row] = within
            rows[changed] = row
            directions[changed] = 1.0 if within else -1.0
            changed += 1
    if band_rows <= changed:  # starting afresh is cheaper, and sheds rounding errors
        gram[:] = 0
        changed = 0
        for row in range(n):
            if band[row]:
                rows[changed] = row
                directions[changed] = 1.0
                changed += 1
    return changed, band_rows


@inner
def _newton_system(
    sums: Floats, weights: Floats, sharpness: float, band_rows: int, ridge: Floats, downhill: Floats
) -> None:
    """Fill what the Hessian adds to the Gram matrix, and the negative gradient, both divided by σ."""
    for j in range(len(ridge) - 1):
        ridge[j] = 1 / sharpness
        downhill[0, j] = (sums[1, j] - sums[0, j] - weights[0, j]) / sharpness
    # The intercept has no penalty, so with an empty band nothing else would give it any curvature.
    ridge[-1] = 0.0 if band_rows else 1.0
    downhill[0, -1] = (sums[1, -1] - sums[0, -1]) / sharpness


@inner
def _line_search(problem: Problem, state: State, direction: Floats, margin_rates: Floats) -> float:
    """Go to the smooth problem's minimum along `direction`. Returns how steeply it fell at first."""
    dense, hot, signs, costs = problem
    margins = state.margins
    anchor = state.anchor
    n = len(signs)
    sharpness = state.gauges[SHARPNESS]
    for row in range(n):
        margin_rates[row] = signs[row] * row_score(dense, hot, row, direction, 0)
    penalty_slope = 0.0
    penalty_curvature = 0.0
    for j in range(direction.shape[1] - 1):
        penalty_slope += state.weights[0, j] * direction[0, j]
        penalty_curvature += direction[0, j] ** 2

    # The slope rises in straight pieces, so Newton's method within a bracket finds its zero in a few tries.
    length = 0.0
    low = 0.0
    high = np.inf
    first_slope = 0.0
    for attempt in range(MAX_LINE_TRIES):
        slope = penalty_slope + length * penalty_curvature
        curvature = 0.0
        for row in range(n):
            alpha = anchor[row] + sharpness * (1 - margins[row] - length * margin_rates[row])
            slope -= min(max(alpha, 0.0), costs[row]) * margin_rates[row]
            curvature += margin_rates[row] ** 2 * ((alpha > 0) & (alpha < costs[row]))
        if attempt == 0:
            first_slope = slope
        if first_slope >= 0 or abs(slope) <= -FLAT_SHARE * first_slope:
            break
        if slope < 0:
            low = length
        else:
            high = length
        length -= slope / (penalty_curvature + sharpness * curvature)
        if not low < length < high:
            length = (low + high) / 2 if high < np.inf else 2 * low + 1

    for row in range(n):
        margins[row] += length * margin_rates[row]
    for j in range(direction.shape[1]):
        state.weights[0, j] += length * direction[0, j]
    return -first_slope
