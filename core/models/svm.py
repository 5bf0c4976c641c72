"""The linear support vector machine."""

from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import ClassVar

import numpy as np

from ..arrays import spaced
from ..execution import checkpoint
from ..limits import enforce
from ..settings import setting
from .base import LinearModel
from .fit import EVERY_STEP_UP_TO, Fit, Trace
from .least_squares import rough_boundary
from .parts.multiclass import OneVsOne, committee_note
from .rules import Linear
from .solvers.hinge import GAP, OBJECTIVE, Problem, State, initial_state, newton_steps, start_from
from .solvers.hinge_pairs import solve_pairs
from .solvers.hinge_sweeps import sweep
from .training import TrainingSet

MAX_STEPS = 600
NOTABLE_GAP = 1e-3
# Pairs are solved in one loop where they are many and small enough to repay compiling it.
MANY_CLASSES = 15
SMALL_CLASS_ROWS = 1_000
SMALL_PAIR_WIDTH = 50
INTERCEPT_PULL = 0.02  # in sweeps, as a share of the rows' mean squared length
SWEEPING_STEPS = 30  # sweeps get as long as this many Newton steps would take
NANOSECONDS_BETWEEN_CHECKPOINTS = 50_000_000


@dataclass(eq=False, repr=False, kw_only=True)
class SVM(LinearModel):
    """Minimises ½‖w‖² + C·Σ max(0, 1 − ys), with a free intercept. More classes go one-vs-one."""

    C: float = setting(
        1.0, "C", "The cost of a row inside the margin. A very large C is the hard margin.", low=1e-9
    )
    tolerance: float = 1e-5  # the duality gap to reach, as a share of the objective

    binary_only: ClassVar[bool] = True

    def _learn(self, train: TrainingSet) -> Fit:
        rows, restore = train.reduced
        enforce("matrix_bytes", 8 * (rows.X.width + 1) ** 2, "The Hessian would take", "use fewer columns")
        state = initial_state(len(rows), rows.X.width + 1, self.C)
        began = perf_counter()
        path = [(0.0, state.weights.copy())]
        for _ in self._solve(rows, state):
            if self.trace:
                path.append((perf_counter() - began, state.weights.copy()))
            if state.gauges[GAP] <= self.tolerance:
                break
            checkpoint()
        weights = restore(state.weights)
        gap = float(state.gauges[GAP])
        length = float(np.linalg.norm(weights[0, :-1]))
        details = {
            "alpha": state.alpha,
            "support": np.flatnonzero(state.alpha),
            "margin": 2 / length if length else np.inf,
            "objective": float(state.gauges[OBJECTIVE]),
            "duality_gap": max(gap, 0),
        }
        trace = None
        if self.trace:
            steps = spaced(len(path), EVERY_STEP_UP_TO)
            seconds, visited = map(np.array, zip(*(path[step] for step in steps), strict=True))
            trace = Trace(steps, steps * 1.0, restore(visited), seconds)
        return Fit(Linear(weights), _note(gap), details, trace)

    def _learn_pairs(self, train: TrainingSet) -> Fit:
        small = len(train) <= SMALL_CLASS_ROWS * train.classes and train.X.width <= SMALL_PAIR_WIDTH
        if train.classes < MANY_CLASSES or not small:
            return super()._learn_pairs(train)
        weights, gaps = solve_pairs(train.centred, float(self.C), self.tolerance, MAX_STEPS)
        rule = OneVsOne(list(map(Linear, train.uncentre(weights)[:, None])))
        return Fit(rule, committee_note(list(map(_note, gaps.tolist()))))

    def _solve(self, train: TrainingSet, state: State) -> Iterator[None]:
        """Sweeps go first where factoring a Hessian is dear. Newton's method finishes what they leave."""
        X = train.X
        problem = Problem.of(train, self.C)
        # Rough nanoseconds, from shapes alone, so that the same data always takes the same route.
        visit = 10 + X.dense.shape[1] / 4 + 2 * X.hot.shape[1]
        factoring = X.width**3 / 80 + 4 * X.width**2
        if factoring > len(X) * visit:
            squared_lengths = np.einsum("ij,ij->i", X.dense, X.dense) + (X.hot >= 0).sum(axis=1)
            pull = INTERCEPT_PULL * float(squared_lengths.mean()) or 1.0
            order = np.arange(len(X))
            spent = 0
            while spent * visit < SWEEPING_STEPS * factoring:
                spent += sweep(problem, state, squared_lengths, pull, order, spent)
                yield
        elif (guess := rough_boundary(train, 1 / self.C)) is not None:
            start_from(guess, train, state, self.C)
            yield
        stride = 1 if self.trace else int(NANOSECONDS_BETWEEN_CHECKPOINTS / (factoring + len(X) * visit)) + 1
        for done in range(0, MAX_STEPS, stride):
            newton_steps(problem, state, float(self.C), self.tolerance, min(stride, MAX_STEPS - done))
            yield


def _note(gap: float) -> str:
    if gap > NOTABLE_GAP:
        return f"It stopped with a duality gap of {gap:.1%}; lower C or scale the columns."
    return ""
