"""The perceptron's loop (Rosenblatt, 1958): visit a row and, if it is wrong, move the weights.

With more than two classes it is Kesler's construction, and the averaged form is Freund and Schapire's (1999).
"""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...execution import checkpoint
from ...jit import compiled, inner, prefetch
from ...matrix import add_row, row_score
from ..fit import TRACE_STEPS, Trace
from ..training import TrainingSet

ORDERS = ("shuffled", "cyclic", "first", "random")
FIRST = ORDERS.index("first")
RANDOM = ORDERS.index("random")
UNLIMITED = 2**62
NO_SEED = -1
CELLS_BETWEEN_CHECKPOINTS = 20_000_000  # some hundredths of a second, so that Ctrl-C is heard
VISIT_CELLS = 8  # what a visit costs besides its row's values
ROWS_AHEAD = 8
CACHE_LINE = 8  # numbers
PREFETCHED_NUMBERS = 128  # of a row; the processor fetches the rest by itself

# Places in the loop's counters, which let it stop for a checkpoint and carry on.
VISITS = 0
UPDATES = 1
POSITION = 2  # in the cycle
STREAK = 3  # visits since the last mistake
LAST_ROW = 4  # the row of that mistake
RECORDED = 5  # places of the path that are filled


class _Problem(NamedTuple):
    dense: Floats
    hot: Ints
    y: Ints
    rates: Floats  # for each class
    cycle: Ints
    order: int  # a place in ORDERS
    dual: bool
    settled_streak: int  # this many visits with no mistake show that no row is wrong


class _Path(NamedTuple):
    """The weights, and the counters, after chosen numbers of updates."""

    stops: Ints
    weights: Floats
    counters: Ints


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
        shuffle = order in ("shuffled", "random")
        self._problem = _Problem(
            dense=train.X.dense,
            hot=train.X.hot,
            y=train.y,
            rates=rate * train.class_weights,
            cycle=self._random.permutation(len(train)) if shuffle else np.arange(len(train)),
            order=ORDERS.index(order),
            dual=dual,
            # After n random draws with no mistake, a full cycle settles whether any row is wrong.
            settled_streak=len(train) * (2 if order == "random" else 1),
        )
        # Each update times the visits before it: all that the running mean needs.
        self._lag = np.zeros_like(self.weights if averaged else self.weights[:0])
        self._counters = np.array([0, 0, 0, 0, -1, 0])
        self.record(TRACE_STEPS if traced else TRACE_STEPS[:0])

    def record(self, updates: Ints) -> None:
        weights = np.empty((len(updates), *self.weights.shape))
        self._path = _Path(updates, weights, np.empty((len(updates), len(self._counters)), np.int64))

    def run(self, visits: int = UNLIMITED, updates: int = UNLIMITED) -> None:
        counters = self._counters
        stride = CELLS_BETWEEN_CHECKPOINTS // (self.train.outputs * (self.train.X.stored + VISIT_CELLS)) + 1
        while not self.converged and counters[VISITS] < visits and counters[UPDATES] < updates:
            checkpoint()
            starts_drawing = self._problem.order == RANDOM and counters[VISITS] == 0
            seed = int(self._random.integers(2**32)) if starts_drawing else NO_SEED
            max_visits = min(visits, int(counters[VISITS]) + stride)
            _walk(self._problem, seed, max_visits, updates, self.weights, self._lag, counters, self._path)

    @property
    def converged(self) -> bool:
        return bool(self._counters[STREAK] >= self._problem.settled_streak)

    @property
    def details(self) -> dict[str, Any]:
        updates, row = self._counters[[UPDATES, LAST_ROW]].tolist()
        return {"updates": updates, "last_row": row, "converged": self.converged}

    def average(self) -> Floats:
        return np.asarray(self.weights - self._lag / max(self._counters[VISITS], 1))

    def trace(self) -> Trace:
        """The recorded steps, and then where the walk is now."""
        recorded = self._path.counters[: self._counters[RECORDED]]
        earlier = np.count_nonzero(recorded[:, UPDATES] < self._counters[UPDATES])
        counters = np.vstack([recorded[:earlier], self._counters])
        last = self.average() if len(self._lag) else self.weights
        weights = np.concatenate([self._path.weights[:earlier], last[None]])
        passes = counters[:, VISITS] / len(self.train)
        return Trace(counters[:, UPDATES], passes, weights, rows=counters[:, LAST_ROW])


@compiled
def _walk(
    problem: _Problem,
    seed: int,
    max_visits: int,
    max_updates: int,
    weights: Floats,
    lag: Floats,
    counters: Ints,
    path: _Path,
) -> None:
    if seed != NO_SEED:
        np.random.seed(seed)  # compiled code has its own generator on each thread
    dense = problem.dense
    hot = problem.hot
    y = problem.y
    cycle = problem.cycle
    n = len(y)
    visits = counters[VISITS]
    updates = counters[UPDATES]
    position = counters[POSITION]
    streak = counters[STREAK]
    stop = _next_stop(path.stops, counters[RECORDED])
    while streak < problem.settled_streak and visits < max_visits and updates < max_updates:
        if updates == stop:
            counters[VISITS] = visits
            counters[UPDATES] = updates
            _record(weights, lag, counters, path.weights, path.counters)
            stop = _next_stop(path.stops, counters[RECORDED])
        if problem.order == RANDOM and streak <= n:
            position = np.random.randint(0, n)
        row = cycle[position]
        position = position + 1 if position + 1 < n else 0
        if position + ROWS_AHEAD < n:
            _fetch_row(dense, hot, y, cycle[position + ROWS_AHEAD])
        label = y[row]
        if len(weights) == 1:
            margin = (2 * label - 1) * row_score(dense, hot, row, weights, 0)
            rival = 1 - label if margin <= 0 else label
        else:
            rival = _best_rival(dense, hot, row, label, weights)
        streak += 1
        if rival != label:
            # The true class moves towards the row and its rival away. Of two classes, only 1 has weights.
            for side in range(min(len(weights), 2)):
                k = rival if side else label
                amount = -problem.rates[label] if side else problem.rates[label]
                if len(weights) == 1:
                    k = 0
                    amount *= 2 * label - 1
                _move(dense, hot, row, amount, problem.dual, weights, k)
                if len(lag):
                    _move(dense, hot, row, amount * visits, problem.dual, lag, k)
            updates += 1
            streak = 0
            counters[LAST_ROW] = row
            if problem.order == FIRST:
                position = 0
        visits += 1
    counters[VISITS] = visits
    counters[UPDATES] = updates
    counters[POSITION] = position
    counters[STREAK] = streak


@inner
def _next_stop(stops: Ints, recorded: int) -> int:
    return int(stops[recorded]) if recorded < len(stops) else UNLIMITED


@inner
def _record(weights: Floats, lag: Floats, counters: Ints, path_weights: Floats, path_counters: Ints) -> None:
    place = counters[RECORDED]
    for j in range(len(counters)):
        path_counters[place, j] = counters[j]
    for k in range(len(weights)):
        for j in range(weights.shape[1]):
            behind = lag[k, j] / max(counters[VISITS], 1) if len(lag) else 0.0
            path_weights[place, k, j] = weights[k, j] - behind
    counters[RECORDED] += 1


@inner
def _fetch_row(dense: Floats, hot: Ints, y: Ints, row: int) -> None:
    prefetch(y, row)
    prefetch(hot, row * hot.shape[1])
    for j in range(0, min(dense.shape[1] + CACHE_LINE - 1, PREFETCHED_NUMBERS), CACHE_LINE):
        prefetch(dense, row * dense.shape[1] + j)


@inner
def _best_rival(dense: Floats, hot: Ints, row: int, label: int, weights: Floats) -> int:
    """The best other class if it scores at least as high as the true one, and otherwise the true one."""
    true_score = 0.0
    rival = label
    rival_score = -np.inf
    for k in range(len(weights)):
        score = row_score(dense, hot, row, weights, k)
        if k == label:
            true_score = score
        elif score > rival_score:
            rival = k
            rival_score = score
    return rival if true_score <= rival_score else label


@inner
def _move(dense: Floats, hot: Ints, row: int, amount: float, dual: bool, weights: Floats, k: int) -> None:
    if dual:
        weights[k, row] += amount
        weights[k, -1] += amount
    else:
        add_row(dense, hot, row, amount, weights, k)
