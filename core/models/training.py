"""Training rows, with the summaries of them that several models share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..folds import Dependence, Sides
from ..limits import enforce
from ..matrix import Matrix
from .parts.sampling import stratified_sample
from .rules import Chain, Linear, Rule
from .solvers.algebra import pivoted_cholesky

# Per-class products are kept only while they take less room than this.
KEPT_GRAM_CELLS = 10_000_000
# A variance below this share of the mean square is rounding error.
NEGLIGIBLE_VARIANCE = 1e-13
# A column lies far from zero if its first value is this many times the range of its first few.
DISTANT_RANGES = 30
PROBED_ROWS = 32
VALIDATION_FOLDS = 5


class _Lazy:
    def __init__(self, compute: Callable[[], Any]) -> None:
        self._compute = compute

    @cached_property
    def value(self) -> Any:
        value = self._compute()
        del self._compute  # it refers to the rows, and the cycle would delay freeing them
        return value


@dataclass(frozen=True)
class TrainingSet:
    X: Matrix
    y: Ints  # class numbers; with two classes, 1 is the textbooks' +1
    classes: int
    balanced: bool = False  # every class is to count the same
    dependence: Dependence = field(default_factory=Dependence)  # what inner splits must keep whole
    keeps_fits: bool = False  # whether a model that others are built from is fitted only once
    final: bool = False  # whether the model is to be saved, and so may take longer than a fold's

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints) -> TrainingSet:
        return replace(self, X=self.X[rows], y=self.y[rows], dependence=self.dependence.take(rows))

    @cached_property
    def _shared(self) -> dict[Hashable, _Lazy]:
        return {}

    def shared[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gave when this key was first asked for, on any thread."""
        value: T = self._shared.setdefault(key, _Lazy(compute)).value
        return value

    def sample(self, max_rows: int | None, seed: int) -> TrainingSet:
        if max_rows is None or max_rows >= len(self):
            return self
        return self.take(stratified_sample(self.y, max_rows, seed))

    def validation_splits(self, seed: int) -> list[Sides]:
        """Splits to stop boosting and choose penalties and blend weights. Each trains on every class."""

        def usable_splits() -> list[Sides]:
            splits = self.dependence.folds(self.y, VALIDATION_FOLDS, seed)
            if self.dependence.times is not None:  # the earliest splits have too little to learn from
                splits = splits[: VALIDATION_FOLDS // 2]
            return [split for split in splits if len(np.unique(self.y[split[0]])) == self.classes]

        return self.shared(("validation_splits", seed), usable_splits)

    @cached_property
    def _unweighted(self) -> TrainingSet:
        return replace(self, balanced=False)

    @property
    def unweighted(self) -> TrainingSet:
        return self._unweighted if self.balanced else self

    @property
    def wide(self) -> bool:
        return self.X.width > len(self)

    @property
    def outputs(self) -> int:
        """Scores per row: two classes need only one."""
        return 1 if self.classes == 2 else self.classes

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.y, minlength=self.classes)

    @cached_property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.y == k) for k in range(self.classes)]

    @cached_property
    def signs(self) -> Floats:
        return 2.0 * self.y - 1

    @cached_property
    def class_weights(self) -> Floats:
        if self.balanced:
            return np.asarray(len(self) / (self.classes * np.maximum(self.counts, 1)))
        return np.ones(self.classes)

    @cached_property
    def weights(self) -> Floats:
        return self.class_weights[self.y]

    @property
    def row_weights(self) -> Floats | None:
        """`weights` as scikit-learn takes them, which is quicker with none."""
        return self.weights if self.balanced else None

    @property
    def shares(self) -> Floats:
        return self.class_weights * self.counts / len(self)

    @cached_property
    def offset(self) -> Floats:
        """A rough centre for columns that lie far from zero, where products would lose their digits."""
        head = self.X.dense[:PROBED_ROWS]
        distant = np.abs(head[0]) > DISTANT_RANGES * np.ptp(head, axis=0)
        return np.where(distant, head[0], 0.0)

    @cached_property
    def _shifted(self) -> TrainingSet:
        return replace(self, X=replace(self.X, dense=self.X.dense - self.offset))

    @property
    def centred(self) -> TrainingSet:
        return self._shifted if self.offset.any() else self

    def uncentre(self, weights: Floats) -> Floats:
        """Turn weights for `centred` into weights for these rows."""
        moved = weights.copy()
        moved[..., -1] -= weights[..., : len(self.offset)] @ self.offset
        return moved

    @cached_property
    def _class_grams(self) -> list[Floats]:
        small = self.classes * self.X.width**2 <= KEPT_GRAM_CELLS
        return [self.X.gram(rows, np.ones(len(rows))) for rows in self.members] if small else []

    def class_gram(self, k: int) -> Floats:
        """Σ (x, 1)(x, 1)ᵀ over one class."""
        if self._class_grams:
            return self._class_grams[k]
        return self.X.gram(self.members[k], np.ones(self.counts[k]))

    def gram(self, class_weights: Floats) -> Floats:
        if self._class_grams:
            return sum(
                (w * gram for w, gram in zip(class_weights, self._class_grams, strict=True)), np.zeros(1)
            )
        enforce("matrix_bytes", 8 * self.X.width**2, "The columns' products would take", "use fewer columns")
        return self.X.gram(np.arange(len(self)), class_weights[self.y])

    @cached_property
    def class_sums(self) -> Floats:
        """Σ (x, 1) for each class."""
        if self._class_grams:
            return np.array([gram[-1] for gram in self._class_grams])
        return np.vstack([self.X[rows].sums(np.ones((1, len(rows)))) for rows in self.members])

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """The columns' means and standard deviations, which are exactly 0 for a constant."""
        values = self.centred.X.full()
        mean = values.mean(axis=0)
        squares = np.einsum("ij,ij->j", values, values) / len(self)
        variance = squares - mean**2
        return mean, np.sqrt(np.where(variance > NEGLIGIBLE_VARIANCE * squares, variance, 0))

    @cached_property
    def span(self) -> Span:
        return Span(self, standardise=False)

    @property
    def reduced(self) -> tuple[TrainingSet, Callable[[Floats], Floats]]:
        """The rows with all distances kept but no spare columns, and the way back for their weights."""
        return (self.span.train, self.span.lift) if self.wide else (self.centred, self.uncentre)

    @cached_property
    def standard_span(self) -> Span:
        spread = self.moments[1]
        already = np.allclose(spread[spread > 0], 1, rtol=1e-9, atol=0)
        return self.span if already else Span(self, standardise=True)


class Span:
    """Wide rows in the coordinates of the space that they span, with all distances unchanged.

    A fit whose penalty treats all directions alike lies in that space, so n columns do the work of d.
    """

    def __init__(self, train: TrainingSet, standardise: bool) -> None:
        mean, spread = train.moments
        self.varying = int(np.count_nonzero(spread))
        self._scale = (spread > 0) / (np.where(spread > 0, spread, 1) if standardise else 1.0)
        self._centre = mean + np.pad(train.offset, (0, len(mean) - len(train.offset)))
        self._rows = train.centred.X.full()
        if standardise or np.abs(mean).max() > 1e-12 * spread.max():  # scaled folds are centred already
            self._rows = (self._rows - mean) * self._scale
        factor, self._pivots = pivoted_cholesky(self._rows @ self._rows.T)
        self._corner = factor[self._pivots]
        self.train = replace(train, X=Matrix.of(factor))

    def _mixture(self, weights: Floats) -> Floats:
        """Weights for `self.train`, as multiples of the training rows."""
        mixture = np.zeros((len(weights), len(self._rows)))
        solved = solve_triangular(self._corner, weights.T, lower=True, trans=1, check_finite=False)
        mixture[:, self._pivots] = solved.T
        return mixture

    def lift(self, weights: Floats) -> Floats:
        """Turn weights for `self.train` into weights for the original columns."""
        flat = weights.reshape(-1, weights.shape[-1])
        lifted = self._mixture(flat[:, :-1]) @ self._rows * self._scale
        return np.column_stack([lifted, flat[:, -1] - lifted @ self._centre]).reshape(*weights.shape[:-1], -1)

    def projection(self) -> Rule:
        """From the original columns to those of `self.train`."""
        products = np.empty((len(self._rows), len(self._scale) + 1))
        products[:, -1] = np.multiply(self._rows, self._scale, out=products[:, :-1]) @ -self._centre
        mixture = self._mixture(np.eye(len(self._corner)))
        return Chain(RowProducts(products), Linear(np.pad(mixture, ((0, 0), (0, 1)))))


@dataclass(frozen=True)
class RowProducts(Linear):
    """A row's product with each training row."""

    @property
    def holds_rows(self) -> bool:
        return True
