"""The perceptron's loop: visit a row and, if it is wrong, move the weights."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...execution import checkpoint
from ...jit import compiled, prefetch
from ...matrix import add_row, row_score
from ..fit import TRACE_STEPS, Trace
from ..training import TrainingSet

ORDERS = ("shuffled", "cyclic", "first", "random")
FIRST, RANDOM = ORDERS.index("first"), ORDERS.index("random")
UNLIMITED = 2**62
CELLS_BETWEEN_CHECKPOINTS = 200_000_000
ROWS_AHEAD = 8
# Places in the loop's state, which lets it stop for a checkpoint and carry on.
VISITS, UPDATES, POSITION, STREAK, LAST_ROW = range(5)


class Walk:
    """One run. In the dual form, `train.X` is the Gram matrix and the weights are α·y."""

    def __init__(
        self,
        train: TrainingSet,
        order: str,
        rate: float,
        seed: int,
        traced: bool = False,
        averaged: bool = False,
        dual: bool = False,
    ) -> None:
        self.train = train
        self.weights = np.zeros((train.outputs, train.X.width + 1))
        self._random = np.random.default_rng(seed)
        self._order, self._dual = ORDERS.index(order), dual
        self._rates = rate * train.class_weights
        shuffle = order in ("shuffled", "random")
        self._cycle = self._random.permutation(len(train)) if shuffle else np.arange(len(train))
        # Each update times the visits before it: all that the running mean needs.
        self._lag = np.zeros_like(self.weights if averaged else self.weights[:0])
        self._state = np.array([0, 0, 0, 0, -1])
        self._stops = TRACE_STEPS if traced else TRACE_STEPS[:0]
        self._snapshots: list[tuple[int, int, int, Floats]] = []

    def record(self, updates: Ints) -> None:
        self._stops = updates

    def run(self, visits: int = UNLIMITED, updates: int = UNLIMITED) -> None:
        X, state = self.train.X, self._state
        stride = CELLS_BETWEEN_CHECKPOINTS // (self.train.outputs * (X.stored + 8)) + 1
        stops = iter(self._stops.tolist())
        stop = next(stops, UNLIMITED)
        while not self.converged and state[VISITS] < visits and state[UPDATES] < updates:
            checkpoint()
            if state[UPDATES] == stop:
                self._snapshot()
                stop = next(stops, UNLIMITED)
            _walk(
                X.dense, X.hot, self.train.y, self._rates, self._cycle, self._order, self._dual,
                int(self._random.integers(2**32)) if self._order == RANDOM and state[VISITS] == 0 else -1,
                min(visits, int(state[VISITS]) + stride), min(updates, stop),
                self.weights, self._lag, state,
            )  # fmt: skip

    @property
    def converged(self) -> bool:
        return bool(self._state[STREAK] >= len(self.train) * (2 if self._order == RANDOM else 1))

    @property
    def details(self) -> dict[str, Any]:
        updates, row = self._state[[UPDATES, LAST_ROW]].tolist()
        return {"updates": updates, "last_row": row, "converged": self.converged}

    def average(self) -> Floats:
        return np.asarray(self.weights - self._lag / max(self._state[VISITS], 1))

    def _snapshot(self) -> None:
        visits, updates, _, _, row = self._state.tolist()
        self._snapshots.append(
            (updates, visits, row, self.average() if len(self._lag) else self.weights.copy())
        )

    def trace(self) -> Trace:
        if self._snapshots[-1][0] == self._state[UPDATES]:
            self._snapshots.pop()
        self._snapshot()
        updates, visits, rows, weights = map(np.array, zip(*self._snapshots, strict=True))
        return Trace(updates, visits / len(self.train), weights, rows=rows)


@compiled
def _move(dense: Floats, hot: Ints, row: int, amount: float, dual: bool, weights: Floats, k: int) -> None:
    if dual:
        weights[k, row] += amount
        weights[k, -1] += amount
    else:
        add_row(dense, hot, row, amount, weights, k)


@compiled
def _walk(
    dense: Floats, hot: Ints, y: Ints, rates: Floats, cycle: Ints, order: int, dual: bool, seed: int,
    most_visits: int, most_updates: int, weights: Floats, lag: Floats, state: Ints,
) -> None:  # fmt: skip
    if seed >= 0:
        np.random.seed(seed)  # compiled code has its own generator on each thread
    n = len(y)
    visits, updates, position, streak = state[VISITS], state[UPDATES], state[POSITION], state[STREAK]
    # Random order draws rows until one is wrong. After n lucky draws, a full cycle settles whether any is.
    enough = 2 * n if order == RANDOM else n
    while streak < enough and visits < most_visits and updates < most_updates:
        if order == RANDOM and streak <= n:
            position = np.random.randint(0, n)
        row = cycle[position]
        position = position + 1 if position + 1 < n else 0
        if position + ROWS_AHEAD < n:
            coming = cycle[position + ROWS_AHEAD]
            prefetch(y, coming)
            prefetch(hot, coming * hot.shape[1])
            for j in range(0, min(dense.shape[1] + 7, 128), 8):
                prefetch(dense, coming * dense.shape[1] + j)
        label, own, rival, best = y[row], 0.0, 0, -np.inf
        for k in range(len(weights)):
            score = row_score(dense, hot, row, weights, k)
            if len(weights) == 1:
                own, best = (score if label else -score), 0.0
            elif k == label:
                own = score
            elif score > best:
                rival, best = k, score
        streak += 1
        if own <= best:
            for side in range(min(len(weights), 2)):
                k = 0 if len(weights) == 1 else rival if side else label
                amount = -rates[label] if side or (len(weights) == 1 and not label) else rates[label]
                _move(dense, hot, row, amount, dual, weights, k)
                if len(lag):
                    _move(dense, hot, row, amount * visits, dual, lag, k)
            updates, streak, state[LAST_ROW] = updates + 1, 0, row
            if order == FIRST:
                position = 0
        visits += 1
    state[VISITS], state[UPDATES], state[POSITION], state[STREAK] = visits, updates, position, streak
