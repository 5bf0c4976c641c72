"""Logistic regression, and softmax regression for more than two classes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from time import perf_counter
from typing import ClassVar

import numpy as np

from ..arrays import Floats
from ..execution import checkpoint
from ..matrix import Matrix
from ..settings import setting
from .base import LinearModel
from .fit import TRACE_STEPS, Fit, Trace
from .least_squares import least_squares, rough_boundary
from .rules import Linear, decide
from .solvers.descent import gradient_descent, stochastic_descent
from .solvers.newton import LARGEST_HESSIAN, newton, quasi_newton
from .solvers.objective import CrossEntropy
from .training import TrainingSet

RECORDED = frozenset(TRACE_STEPS.tolist())
OVERFLOW = 1e50
MAX_STEPS = 2_000
UNPENALISED_TOLERANCE = 1e-13  # tight enough to tell an optimum from separation
TUNING_TOLERANCE = 1e-6
LOG_ODDS_PER_TARGET = 2  # near zero, the log-odds are twice the mean of ±1 labels
RESTING_CHANGE = 0.01  # in log-odds
# Finding the span takes as long as a pass over dense rows for every ten of them.
MAX_SPAN_ROWS = 1_000
NOTES = {
    "separable": "The classes can be separated, wholly or in part, so no finite unpenalised optimum exists "
    "and the probabilities are too sure; set l2 above 0.",
    "diverged": "It diverged: the loss ended above where it began. Lower the learning rate.",
    "unfinished": "It ran out of steps before reaching the optimum; raise the steps.",
}


@dataclass(eq=False, repr=False, kw_only=True)
class Logistic(LinearModel):
    """Minimises Σ −ln P(y | x) + l2/2·‖w‖² + l1·‖w‖₁, where P is the sigmoid or softmax of w·x + b."""

    l2: float = setting(1.0, "L2 penalty", "Larger values keep the weights smaller. 0 is no penalty.")
    l1: float = setting(0.0, "L1 penalty", "Larger values set more weights to exactly zero.")
    optimiser: str = setting(
        "auto",
        "Optimiser",
        "auto and newton run to the optimum. The others take the given number of steps.",
        choices=("auto", "newton", "gradient", "fixed_length", "sgd"),
    )
    rate: float = setting(0.1, "Learning rate η", "For gradient, fixed_length and sgd.", low=1e-9)
    steps: int = setting(
        MAX_STEPS, "Steps", "The most updates of the weights.", low=1, high=10_000_000, kind="whole"
    )
    batch: int = setting(1, "Batch size", "Rows in each step of sgd.", low=1, high=100_000, kind="whole")
    order: str = setting("shuffled", "Row order", "For sgd.", choices=("shuffled", "cyclic"))
    start: str = setting(
        "zero", "Start", "The weights before the first step.", choices=("zero", "least_squares")
    )
    tolerance: float = 1e-9

    gives_probabilities: ClassVar[bool] = True
    reused: ClassVar[bool] = True

    @property
    def _second_order(self) -> bool:
        return self.optimiser in ("auto", "newton")

    @property
    def _plain(self) -> bool:
        """Whether it runs to the optimum of a smooth objective, by any route."""
        return self.optimiser == "auto" and not self.l1 and self.steps == MAX_STEPS

    def _coordinates(self, train: TrainingSet) -> tuple[TrainingSet, Callable[[Floats], Floats]]:
        """Easier rows with the same optimum, and the way back. They would change gradient descent's path."""
        if not self._second_order:
            return train, lambda weights: weights
        return (train.centred, train.uncentre) if self.l1 else _easier_rows(train)

    def _learn(self, train: TrainingSet) -> Fit:
        rows, restore = self._coordinates(train)
        objective = CrossEntropy(rows, self.l2, self.l1)
        first = self._first_weights(rows)
        path = [(0, 0.0, first)]
        began = perf_counter()
        step = 0
        previous = weights = first
        with np.errstate(over="ignore", invalid="ignore"):
            for count, reached in self._optimise(objective, first):
                checkpoint()
                if not np.abs(reached).max() < OVERFLOW:
                    break
                step = count
                previous = weights
                weights = reached.copy()
                if self.trace and step in RECORDED:
                    path.append((step, perf_counter() - began, weights))
        if path[-1][0] != step:
            path.append((step, perf_counter() - began, weights))

        status = self._status(objective, first, previous, weights, step)
        steps, seconds, visited = map(np.array, zip(*path, strict=True))
        visited = restore(visited)
        per_pass = ceil(len(train) / self.batch) if self.optimiser == "sgd" else 1
        return Fit(
            Linear(visited[-1].copy(), log_odds=True),
            NOTES.get(status, ""),
            {"status": status, "steps": step},
            Trace(steps, steps / per_pass, visited, seconds) if self.trace else None,
        )

    def _first_weights(self, train: TrainingSet) -> Floats:
        if self.start == "least_squares":
            return least_squares(train, 1.0)
        # Where there is one optimum and nobody watches the way there, the start only changes the time.
        if self._plain and self.l2 and not self.trace:
            half = rough_boundary(train, LOG_ODDS_PER_TARGET**2 * self.l2)
            if half is not None:
                return LOG_ODDS_PER_TARGET * half
        return np.zeros((train.outputs, train.X.width + 1))

    def scores_along(self, name: str, values: Sequence[float], train: TrainingSet, X: Matrix) -> list[Floats]:
        if name != "l2" or not self._plain or self.degree > 1 or not self._learns_directly(train):
            return super().scores_along(name, values, train, X)
        return [rule.scores(X) for rule in l2_path(train.unweighted, values, TUNING_TOLERANCE)]

    def _optimise(self, objective: CrossEntropy, first: Floats) -> Iterator[tuple[int, Floats]]:
        if self.optimiser == "sgd":
            seed = self.random_state if self.order == "shuffled" else None
            batch = min(self.batch, len(objective.train))
            return stochastic_descent(objective, first, self.rate, self.steps, batch, seed)
        if not self._second_order:
            return gradient_descent(objective, first, self.rate, self.steps, self.optimiser == "fixed_length")
        method = newton if self._exact(objective) else quasi_newton
        tolerance = self.tolerance if self.l2 or self.l1 else UNPENALISED_TOLERANCE
        points = islice(method(objective, objective.at(first), tolerance), self.steps)
        return enumerate((point.weights for point in points), start=1)

    def _exact(self, objective: CrossEntropy) -> bool:
        small = objective.shape[0] * objective.shape[1] <= LARGEST_HESSIAN // 4
        return self.optimiser == "newton" or self.l1 > 0 or (self.l2 == 0 and small)

    def _status(
        self, objective: CrossEntropy, first: Floats, previous: Floats, last: Floats, step: int
    ) -> str:
        train = objective.train
        unpenalised = not (self.l2 or self.l1)
        if unpenalised and np.array_equal(decide(train.X.scores(last)), train.y):
            return "separable"
        if not self._second_order:
            worse = step < self.steps or objective.at(last).value > objective.at(first).value
            return "diverged" if worse else "stopped"
        if step == self.steps:
            return "unfinished"
        if unpenalised and self._exact(objective):
            # At a real optimum Newton's last step is nothing. Separated rows keep gaining about 1.
            moved = train.X.scores(last - previous)
            if (np.abs(moved) if len(moved) == 1 else np.ptp(moved, axis=0)).max() > RESTING_CHANGE:
                return "separable"
        return "converged"


def _easier_rows(train: TrainingSet) -> tuple[TrainingSet, Callable[[Floats], Floats]]:
    """Rows with the same L2-penalised optimum, and the way back for their weights."""
    if len(train) < min(train.X.stored, MAX_SPAN_ROWS):
        return train.reduced
    return train.centred, train.uncentre


def l2_path(
    train: TrainingSet, penalties: Iterable[float], tolerance: float, start: Linear | None = None
) -> Iterator[Linear]:
    """The optimum at each L2 penalty, found from the one before. It is convex, so no start can change it."""
    rows, restore = _easier_rows(train)
    weights: Floats = np.zeros((rows.outputs, rows.X.width + 1))
    if start is not None and rows is train:
        weights = start.weights
    for l2 in penalties:
        objective = CrossEntropy(rows, l2)
        for point in islice(quasi_newton(objective, objective.at(weights), tolerance), MAX_STEPS):
            checkpoint()
            weights = point.weights
        yield Linear(restore(weights), log_odds=True)
