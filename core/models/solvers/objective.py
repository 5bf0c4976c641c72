"""The cross-entropy objective that every logistic and softmax optimiser minimises."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, blocks
from ...limits import enforce
from ..training import TrainingSet

NEGLIGIBLE = 1e-12  # keeps a curvature or a chance that is divided by above 0


@dataclass(frozen=True)
class Point:
    """The objective at some weights. The gradient leaves out the L1 term, which has none at 0."""

    weights: Floats  # (outputs, d + 1)
    value: float
    gradient: Floats
    probabilities: Floats  # (outputs, n)


@dataclass(frozen=True)
class CrossEntropy:
    """(Σ −ln P(y | x) + l2/2·‖w‖² + l1·‖w‖₁) / n. Intercepts are never penalised."""

    train: TrainingSet
    l2: float = 0.0
    l1: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.train.outputs, self.train.X.width + 1

    def at(self, weights: Floats) -> Point:
        train = self.train
        slopes = weights[:, :-1]
        value = self.l2 / 2 * np.vdot(slopes, slopes) + (self.l1 * np.abs(slopes).sum() if self.l1 else 0)
        gradient = self.l2 * weights
        gradient[:, -1] = 0
        probabilities = np.empty((train.outputs, len(train)))
        for rows in blocks(len(train), train.X.stored + 4 * train.outputs):
            X = train.X[rows]
            losses, residuals = _losses(X.scores(weights), train.y[rows], probabilities[:, rows])
            if train.balanced:
                losses *= train.weights[rows]
                residuals *= train.weights[rows]
            value += losses.sum()
            gradient += X.sums(residuals)
        return Point(weights, float(value) / len(train), gradient / len(train), probabilities)

    def _curvatures(self, point: Point) -> Floats:
        return point.probabilities * (1 - point.probabilities) * self.train.weights

    def hessian(self, point: Point, sample: int | None = None) -> Floats:
        """Exact, or estimated from about `sample` rows, picked in proportion to their curvature."""
        train = self.train
        outputs, size = self.shape
        enforce("matrix_bytes", 8 * (outputs * size) ** 2, "The Hessian would take", "use the auto optimiser")
        curvatures = self._curvatures(point)
        rows, counts_for = _systematic_sample(curvatures.sum(axis=0), sample)
        if outputs == 1:
            hessian = train.X.gram(rows, curvatures[0, rows] * counts_for)
        else:
            hessian = self._softmax_hessian(point, rows, counts_for * train.weights[rows])
        hessian.flat[:: len(hessian) + 1] += np.tile(np.r_[np.full(size - 1, self.l2), 0], outputs)
        hessian /= len(train)
        return hessian

    def _softmax_hessian(self, point: Point, rows: Ints, weights: Floats) -> Floats:
        """Σ weight·(diag p − ppᵀ) ⊗ (x, 1)(x, 1)ᵀ."""
        outputs, size = self.shape
        hessian = np.zeros((outputs * size, outputs * size))
        for part in blocks(len(rows), outputs * size // 4):
            extended = np.ones((size, len(rows[part])))
            extended[:-1] = self.train.X[rows[part]].full().T
            extended *= np.sqrt(weights[part])
            spread = (point.probabilities[:, None, rows[part]] * extended).reshape(outputs * size, -1)
            hessian -= spread @ spread.T
        by_class = hessian.reshape(outputs, size, outputs, size)
        for k in range(outputs):
            # Probabilities sum to 1, so each row of blocks sums to 0. This way nothing cancels.
            by_class[k, :, k] = 0
            by_class[k, :, k] = -by_class[k].sum(axis=1)
        return hessian

    def hessian_blocks(self, point: Point, sample: int) -> Iterator[Floats]:
        """Each class's own block of the Hessian, from about `sample` of the rows that curve it most."""
        for curvatures in self._curvatures(point):
            rows, counts_for = _systematic_sample(curvatures, sample)
            block = self.train.X.gram(rows, curvatures[rows] * counts_for)
            np.einsum("ii->i", block)[:-1] += self.l2
            yield block / len(self.train)

    def hessian_diagonal(self, point: Point) -> Floats:
        X = self.train.X
        curvatures = self._curvatures(point)
        diagonal = X.sums(curvatures)  # right for the constant and for 0/1 columns
        parts = blocks(len(X), X.stored)
        diagonal[:, : X.dense.shape[1]] = sum(curvatures[:, rows] @ X.dense[rows] ** 2 for rows in parts)
        diagonal[:, :-1] += self.l2
        return np.maximum(diagonal, NEGLIGIBLE) / len(X)


def _losses(scores: Floats, y: Ints, probabilities: Floats) -> tuple[Floats, Floats]:
    """Each row's loss and its slope in the scores. Fills `probabilities`, and spoils `scores`."""
    if len(scores) == 1:
        small = np.exp(-np.abs(scores))
        np.divide(np.maximum(small, scores > 0), 1 + small, out=probabilities)
        return (np.log1p(small) + (np.maximum(scores, 0) - scores * y))[0], probabilities - y
    true_class = (y, np.arange(len(y)))
    scores -= scores.max(axis=0)
    losses = -scores[true_class]
    totals = np.exp(scores, out=scores).sum(axis=0)
    scores *= 1 / totals
    probabilities[:] = scores
    scores[true_class] -= 1
    return losses + np.log(totals), scores


def _systematic_sample(importance: Floats, size: int | None) -> tuple[Ints, Floats]:
    """Rows, and how many rows each stands for."""
    if size is None or size >= len(importance):
        return np.arange(len(importance)), np.ones(len(importance))
    total = max(float(importance.sum()), NEGLIGIBLE)
    chance = np.minimum(importance * (size / total) + NEGLIGIBLE, 1)
    reached = np.cumsum(chance)
    rows = reached.searchsorted(np.arange(0.5, reached[-1]))
    return rows, 1 / chance[rows]
