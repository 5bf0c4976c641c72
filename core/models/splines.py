"""Logistic regression in which each number's effect may bend."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import CACHE_DIVISOR, Floats, Ints, blocks
from ..matrix import Matrix
from ..settings import setting
from .fit import Fit
from .logistic import l2_path
from .parts.challenger import Challenger
from .parts.screening import telling_columns
from .rules import Linear, Rule, summed_log_loss, with_columns
from .training import TrainingSet

SOFT_LIMIT = 3.0  # z-scores approach this, so that no wild value can carry a row
LARGEST_Z = 1e100  # its square does not overflow
PENALTIES = (50.0, 7.0, 1.0, 0.125, 0.02)
UNVALIDATED_PENALTY = 7.0  # where no rows can be spared to choose on
ENOUGH_VALIDATION_ROWS = 250  # a fold uses splits until it has checked this many; a saved model uses all
VALIDATION_TOLERANCE = 1e-3
FOLD_TOLERANCE = 1e-4
FINAL_TOLERANCE = 1e-8
MAX_BENT_COLUMNS = 60


@dataclass(frozen=True)
class Basis:
    """Each dense column's softened z-score, then ramps that rise from 0 to 1 between two knots.

    A ramp's weight is the rise in log-odds over its stretch, so an L2 penalty smooths the curve.
    """

    centres: Floats  # one for each dense column
    spreads: Floats
    bent: Ints  # for each ramp, its dense column
    starts: Floats
    ends: Floats

    @classmethod
    def learn(cls, train: TrainingSet, pieces: int) -> Basis:
        X = train.X
        numbers = np.arange(X.dense.shape[1] - X.n_flags)
        bent: list[int] = []
        starts: list[float] = []
        ends: list[float] = []
        columns = telling_columns(train, numbers, MAX_BENT_COLUMNS)
        for column, values in zip(columns, X.columns(columns).T, strict=True):
            knots = _knots(values[~np.isnan(values)], pieces)
            if len(knots) > 2:
                bent += [column] * (len(knots) - 1)
                starts += knots[:-1].tolist()
                ends += knots[1:].tolist()
        spreads = np.where(np.ptp(X.dense, axis=0) > 0, X.dense.std(axis=0), 1)
        return cls(X.dense.mean(axis=0), spreads, np.array(bent, np.int64), np.array(starts), np.array(ends))

    def of(self, X: Matrix) -> Matrix:
        z = ((X.dense - self.centres) / self.spreads).clip(-LARGEST_Z, LARGEST_Z)
        softened = z / np.sqrt(1 + (z / SOFT_LIMIT) ** 2)
        ramps = X.dense.take(self.bent, 1)
        ramps -= self.starts
        ramps /= self.ends - self.starts
        return with_columns(replace(X, dense=softened), ramps.clip(0, 1, out=ramps))


def _knots(values: Floats, pieces: int) -> Floats:
    """Quantiles. Where one value fills several, as 0 often does, the others get the knots to spare."""
    if not len(values):
        return values
    shares = np.linspace(0, 1, pieces + 1)
    knots = np.unique(np.quantile(values, shares, method="nearest"))
    others = values[~np.isin(values, knots)]
    if (spare := len(shares) - len(knots)) and len(others):
        extra_shares = np.arange(1, spare + 1) / (spare + 1)
        knots = np.union1d(knots, np.quantile(others, extra_shares, method="nearest"))
    return knots


@dataclass(frozen=True)
class Spline(Rule):
    """`inner`, applied to the expanded columns."""

    inner: Linear
    basis: Basis
    means: Floats  # of the expanded columns, over the training rows

    def expanded(self, X: Matrix) -> Matrix:
        return self.basis.of(X)

    @property
    def sources(self) -> Ints:
        """The encoded column behind each expanded one."""
        encoded = np.arange(len(self.means) - len(self.basis.bent))
        return np.insert(encoded, len(self.basis.centres), self.basis.bent)

    def scores(self, X: Matrix) -> Floats:
        parts = (X[rows] for rows in blocks(len(X), CACHE_DIVISOR * (X.stored + len(self.basis.bent))))
        return np.hstack([self.inner.scores(self.expanded(part)) for part in parts])


@dataclass(eq=False, repr=False, kw_only=True)
class SplineLogistic(Challenger):
    """An additive model with a linear spline for each number (Hastie and Tibshirani, 1986)."""

    l2: float | None = setting(
        None, "L2 penalty", "Larger values give smoother curves. Empty: chosen on training rows.", low=1e-6
    )
    pieces: int = setting(
        7, "Pieces", "Straight pieces in each number's curve.", low=1, high=30, kind="whole"
    )

    def _learn(self, train: TrainingSet) -> Fit:
        basis = Basis.learn(train, self.pieces)
        expanded = replace(train, X=basis.of(train.X))
        if self.l2 is None:
            l2, start, validation_scores = self._choose_penalty(expanded)
        else:
            l2, start, validation_scores = self.l2, None, []
        inner = next(l2_path(expanded, [l2], FINAL_TOLERANCE if train.final else FOLD_TOLERANCE, start))
        means = expanded.X.sums(np.full((1, len(train)), 1 / len(train)))[0, :-1]
        return Fit(Spline(inner, basis, means), details={"l2": l2}, validation_scores=validation_scores)

    def _choose_penalty(self, train: TrainingSet) -> tuple[float, Linear | None, list[Floats]]:
        """Weaken the penalty until log loss on held-back rows rises. Gives the best, a fit and scores."""
        splits = train.validation_splits(self.random_state)
        if not train.final:
            rows_before = np.cumsum([0, *(len(checking) for _, checking in splits)])
            splits = splits[: np.count_nonzero(rows_before < ENOUGH_VALIDATION_ROWS)]
        best: tuple[float, Linear | None, list[Floats]] = (UNVALIDATED_PENALTY, None, [])
        if not splits:
            return best
        paths = [l2_path(train.take(fitting), PENALTIES, VALIDATION_TOLERANCE) for fitting, _ in splits]
        validations = [train.take(checking) for _, checking in splits]
        least_loss = np.inf
        for l2, *rules in zip(PENALTIES, *paths, strict=True):
            scores = [rule.scores(rows.X) for rule, rows in zip(rules, validations, strict=True)]
            loss = sum(summed_log_loss(part, rows.y) for part, rows in zip(scores, validations, strict=True))
            if loss >= least_loss:
                break
            least_loss = loss
            best = (l2, rules[0], scores)
        return best
