"""Dual coordinate descent for the SVM (Hsieh and others, 2008), with a multiplier for the free intercept.

Sweeps improve one α at a time. They need no Hessian, but can crawl where columns are correlated.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...jit import compiled, inner
from ...matrix import add_row, row_score
from .hinge import Problem, State, measure_gap

MAX_PASSES = 200
MAX_VISITS_PER_ROW = 6
PASSES_BETWEEN_SHRINKING = 8
NEAR_MARGIN = 0.02  # a row this near stays active after the first pass, even if it did not move
# Knuth's linear congruential generator for MMIX.
MULTIPLIER = np.uint64(6364136223846793005)
INCREMENT = np.uint64(1442695040888963407)
HALF_WORD = np.uint64(32)


@compiled
def sweep(problem: Problem, state: State, squared_lengths: Floats, pull: float, rows: Ints, seed: int) -> int:
    """Visit every row once, then the ones that moved, again and again. Returns the visits made.

    The intercept is the multiplier of Σ αy = 0, and moves by `pull`·Σ αy after each pass.
    """
    weights = state.weights
    alphas = state.anchor  # so that Newton steps can carry on from here
    n = len(rows)
    active = n
    visits = 0
    imbalance = state.sums[1, -1] - state.sums[0, -1]
    random = np.uint64(seed)
    for passes in range(MAX_PASSES):
        random = _shuffle(rows, active, random)  # a new order each time converges far sooner than a fixed one
        moved = 0
        for place in range(active):
            row = rows[place]
            shortfall = 1 - problem.signs[row] * row_score(problem.dense, problem.hot, row, weights, 0)
            unclipped = alphas[row] + shortfall / (squared_lengths[row] + pull)
            alpha = min(max(unclipped, 0.0), problem.costs[row])
            change = problem.signs[row] * (alpha - alphas[row])
            alphas[row] = alpha
            if change:
                add_row(problem.dense, problem.hot, row, change, weights, 0)
                weights[0, -1] += (pull - 1) * change
                imbalance += change
            if change or (passes == 0 and abs(shortfall) < NEAR_MARGIN):
                rows[place] = rows[moved]
                rows[moved] = row
                moved += 1
        weights[0, -1] += pull * imbalance
        visits += active
        if passes % PASSES_BETWEEN_SHRINKING == 0:
            active = moved
        if visits >= MAX_VISITS_PER_ROW * n:
            break
    for row in range(n):
        state.margins[row] = problem.signs[row] * row_score(problem.dense, problem.hot, row, weights, 0)
    measure_gap(problem, state, 0.0)
    return visits + n


@inner
def _shuffle(rows: Ints, count: int, random: np.uint64) -> np.uint64:
    """Fisher and Yates's shuffle of the first `count` rows. Returns the generator's next state."""
    for place in range(count):
        random = random * MULTIPLIER + INCREMENT
        other = place + np.int64((random >> HALF_WORD) * np.uint64(count - place) >> HALF_WORD)
        rows[place], rows[other] = rows[other], rows[place]
    return random
