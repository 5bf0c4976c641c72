"""One-vs-one's many small SVMs in one compiled loop, since setting each up in Python would take longer."""

import numpy as np

from ...arrays import Floats, Ints
from ...execution import checkpoint
from ...jit import compiled
from ..training import TrainingSet
from .hinge import GAP, Problem, initial_state, newton_steps

_initial_state = compiled(initial_state)  # a single SVM calls it plain, and so need not compile it


def solve_pairs(train: TrainingSet, C: float, tolerance: float, max_steps: int) -> tuple[Floats, Floats]:
    """The weights and the duality gap for each pair of classes (a, b), a < b, scoring above 0 for b."""
    X = train.X[np.concatenate(train.members)]
    starts = np.r_[0, np.cumsum(train.counts)]
    weights = []
    gaps = []
    for a in range(train.classes - 1):
        checkpoint()
        weights.append(np.empty((train.classes - 1 - a, X.width + 1)))
        gaps.append(np.empty(train.classes - 1 - a))
        _against_later(
            X.dense, X.hot, starts, a, train.balanced, C, tolerance, max_steps, weights[-1], gaps[-1]
        )
    return np.vstack(weights), np.concatenate(gaps)


@compiled
def _against_later(
    dense: Floats,
    hot: Ints,
    starts: Ints,
    a: int,
    balanced: bool,
    C: float,
    tolerance: float,
    max_steps: int,
    weights: Floats,
    gaps: Floats,
) -> None:
    """The rows are sorted by class, and class k's begin at `starts[k]`."""
    for pair in range(len(gaps)):
        b = a + 1 + pair
        n = starts[a + 1] - starts[a] + starts[b + 1] - starts[b]
        problem = Problem(
            np.empty((n, dense.shape[1])), np.empty((n, hot.shape[1]), hot.dtype), np.empty(n), np.empty(n)
        )
        place = 0
        for k in (a, b):
            for row in range(starts[k], starts[k + 1]):
                for j in range(dense.shape[1]):
                    problem.dense[place, j] = dense[row, j]
                for j in range(hot.shape[1]):
                    problem.hot[place, j] = hot[row, j]
                problem.signs[place] = 1.0 if k == b else -1.0
                problem.costs[place] = C * n / (2 * (starts[k + 1] - starts[k])) if balanced else C
                place += 1
        state = _initial_state(n, weights.shape[1], C)
        newton_steps(problem, state, C, tolerance, max_steps)
        for j in range(weights.shape[1]):
            weights[pair, j] = state.weights[0, j]
        gaps[pair] = state.gauges[GAP]
