"""One score for each class in place of thousands of 0/1 columns, for words and for many levels.

The score is ridge regression of the classes on those columns. A training row gets its score from a fit that
left its fold out, or the models would learn to trust a score that had seen the answer.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ....arrays import Floats, Ints
from ....execution import IMPORT_LOCK
from ....text import counted
from ..base import Coding, Learned, Rows, Stored, Training
from .association import residuals

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Sparse = csr_array

FOLDS = 5
MAX_STEPS = 40
TOLERANCE = 0.01  # of the first residual's length
MIN_Z = 3.3  # noise passes about once in a hundred, since folds that train on each other double the variance
MIN_LEVEL_ROWS = 2
LEVEL_PENALTIES = (1, 100)


def sparse_counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """How often each pair of a row and a column is given."""
    with IMPORT_LOCK:
        from scipy.sparse import csr_array
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def fit_scores(X: Sparse, penalty: float, training: Training) -> tuple[Floats, Floats] | None:
    """The weights, and the training rows' cross-fitted scores of unit variance; None if they are noise."""
    targets = _targets(training.y, training.classes)
    folds = training.dependence.assign(training.y, FOLDS, np.random.default_rng(0))
    scores = np.zeros_like(targets)
    for fold in np.unique(folds):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(outside):
            weights = _ridge(X[outside], _targets(training.y[outside], training.classes), penalty)
            scores[inside] = X[inside] @ weights
    agreement = ((scores - scores.mean(axis=0)) * targets).sum(axis=1)
    needed = 0 if training.alone else MIN_Z
    if agreement.sum() <= needed * np.sqrt(agreement @ agreement):
        return None
    spread = np.where(scores.std(axis=0) > 0, scores.std(axis=0), 1)
    return _ridge(X, targets, penalty) / spread, scores / spread


def _targets(y: Ints, classes: int) -> Floats:
    """Two classes share one score."""
    return residuals(y, classes)[:, 1:] if classes == 2 else residuals(y, classes)


def _ridge(X: Sparse, targets: Floats, penalty: float) -> Floats:
    """Preconditioned conjugate gradients for all targets at once. One-hot columns take a single step."""
    transposed = X.T
    diagonal = (np.bincount(X.indices, X.data**2, X.shape[1]) + penalty)[:, None]
    weights = np.zeros((X.shape[1], targets.shape[1]))
    residual = transposed @ targets
    direction = residual / diagonal
    size = (residual * direction).sum(axis=0)
    enough = TOLERANCE**2 * size
    for _ in range(MAX_STEPS):
        if (size <= enough).all():
            break
        curved = transposed @ (X @ direction) + penalty * direction
        step = size / np.maximum((direction * curved).sum(axis=0), 1e-300)
        weights += step * direction
        residual -= step * curved
        previous, size = size, (residual**2 / diagonal).sum(axis=0)
        direction = residual / diagonal + size / np.maximum(previous, 1e-300) * direction
    return weights


def score_names(what: str, weights: Floats) -> list[str]:
    if weights.shape[1] == 1:
        return [what]
    return [f"{what}, class {k + 1}" for k in range(weights.shape[1])]


@dataclass(frozen=True)
class LevelScore(Coding):
    """How far each level's share of a class lies from the whole table's, shrunk towards 0."""

    source: str
    levels: list[str]
    weights: Floats  # (levels, scores)

    stored_as = Stored("level_score", ("source", "levels", "weights"))
    gives = "numbers"

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or not 0 < len(self.weights) == len(self.levels):
            raise ValueError("the weights do not fit the levels")

    @property
    def names(self) -> list[str]:
        return score_names(f"score of {self.source}", self.weights)

    @property
    def labels(self) -> list[str]:
        return self.levels

    @property
    def description(self) -> str:
        return f"a score learned from {counted(len(self.levels), 'level')}"

    def encode(self, rows: Rows) -> Floats:
        places = self.places(rows)[rows.stored(self.source)]
        return np.where(places[:, None] >= 0, self.weights[places], 0)


def learn_level_score(name: str, levels: list[str], codes: Ints, training: Training) -> Learned | None:
    X = sparse_counts(np.arange(len(codes)), codes, (len(codes), len(levels) + 1))
    counts = np.bincount(codes, minlength=X.shape[1])
    fitted = fit_scores(X, _level_penalty(X, counts, training), training)
    if not fitted:
        return None
    weights, scores = fitted
    kept = np.flatnonzero(counts[:-1] >= MIN_LEVEL_ROWS)
    return Learned(LevelScore(name, [levels[code] for code in kept], weights[kept]), scores)


def _level_penalty(X: Sparse, counts: Ints, training: Training) -> float:
    """The variance within levels over that between them, by the method of moments."""
    targets = _targets(training.y, training.classes)
    total = float((targets**2).mean(axis=0).sum())
    explained = float(((X.T @ targets) ** 2 / np.maximum(counts, 1)[:, None]).sum())
    present = int(np.count_nonzero(counts))
    between = (explained - present * total) / max(len(targets) - present, 1)
    return float(np.clip((total - between) / max(between, 1e-12), *LEVEL_PENALTIES))
