"""Gaussian classes and Bayes' rule: LDA with one covariance, QDA with one for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints, spaced
from ..errors import InputError
from ..execution import checkpoint
from ..limits import enforce
from ..matrix import Matrix
from ..settings import setting
from .base import Model
from .fit import Fit
from .rules import Chain, Linear, Rule, contrast
from .solvers.algebra import PositiveSolver, independent_columns
from .training import NEGLIGIBLE_VARIANCE, TrainingSet

# An estimate is well conditioned if it has this many rows for each column ...
ROWS_PER_COLUMN = 1.25
# ... and no direction in which its variance all but vanishes.
SMALLEST_POOLED_VARIANCE = 1e-12  # as a share of the column's total variance
SMALLEST_CLASS_VARIANCE = 1e-6  # as a share of the pooled variance
LEAST_POOLED_SHRINKAGE = 0.01
LEAST_CLASS_SHRINKAGE = 0.1
LEVEL_VARIANCE = 0.05  # added to a 0/1 column where a class's covariance is ill-conditioned
PROBED_ROWS = 20_000


@dataclass(frozen=True)
class Quadratic(Rule):
    """score_k = constant_k − ½‖A_k·(x, 1)‖², where A_k centres and whitens class k."""

    whiteners: Floats  # (K, r, d + 1)
    constants: Floats

    def scores(self, X: Matrix) -> Floats:
        lengths = np.array([X.squared_lengths(whitener) for whitener in self.whiteners])
        return contrast(self.constants[:, None] - lengths / 2)


class Gaussians:
    """Class means and the pooled covariance, in coordinates where units and redundant columns are gone."""

    def __init__(self, train: TrainingSet, shrinkage: float | None = None) -> None:
        self._train = train
        self.span = train.standard_span if train.wide else None
        self._rows = rows = self.span.train if self.span else train.centred
        self._freedom = max(len(rows) - rows.classes, 1)
        gram = rows.gram(np.ones(rows.classes))
        self._raw_means = rows.class_sums[:, :-1] / rows.counts[:, None]
        total = gram[:-1, :-1] - np.outer(gram[-1, :-1], gram[-1, :-1] / len(rows))
        within = gram[:-1, :-1] - (self._raw_means.T * rows.counts) @ self._raw_means
        varying = np.flatnonzero(total.diagonal() > NEGLIGIBLE_VARIANCE * gram.diagonal()[:-1])

        self.shrinkage = 0.0
        if not shrinkage and not self.span:
            independent = train.shared(
                "independent columns", lambda: independent_columns(total[np.ix_(varying, varying)])
            )
            self._use(varying[independent], total, within)
            needed_rows = len(self.columns) * (ROWS_PER_COLUMN if shrinkage is None else 1)
            if self._freedom >= needed_rows and _cholesky(self.pooled, SMALLEST_POOLED_VARIANCE) is not None:
                return
        self._use(varying, total, within)
        self._shrink(shrinkage)

    def _use(self, columns: Ints, total: Floats, within: Floats) -> None:
        """Keep these columns, scaled to a total variance of 1."""
        self.columns = columns
        self.scale = (
            np.ones(len(columns)) if self.span else np.sqrt(len(self._rows) / total.diagonal()[columns])
        )
        self.means = self._raw_means[:, columns] * self.scale
        self.pooled = self._rescaled(within) / self._freedom

    def _shrink(self, amount: float | None) -> None:
        """Move the pooled covariance towards a multiple of the identity."""
        dimensions = max(self.span.varying if self.span else len(self.columns), 1)
        self.shrinkage = amount or _oracle_shrinkage(self.pooled, dimensions, self._freedom)
        target = max(np.trace(self.pooled) / dimensions, SMALLEST_CLASS_VARIANCE)
        self.pooled *= 1 - self.shrinkage
        self.pooled.flat[:: len(self.pooled) + 1] += self.shrinkage * target

    def _rescaled(self, scatter: Floats) -> Floats:
        chosen = scatter.take(self.columns, 0).take(self.columns, 1)
        chosen *= self.scale
        chosen *= self.scale[:, None]
        return chosen

    def covariance(self, k: int, shrinkage: float = 0) -> Floats:
        """One class's covariance, moved by this share towards the pooled one."""
        count = self._rows.counts[k]
        scatter = self._rescaled(self._rows.class_gram(k)) - np.outer(self.means[k], count * self.means[k])
        scatter *= (1 - shrinkage) / max(count - 1, 1)
        return np.asarray(scatter + shrinkage * self.pooled if shrinkage else scatter)

    def squared_steps(self) -> Floats:
        """For a column with only two values, the square of the step between them; for any other, 0."""
        if self.span:
            return np.zeros(len(self.columns))
        X = self._rows.X
        sample = X.dense[spaced(len(X), PROBED_ROWS)]
        low = sample.min(axis=0)
        high = sample.max(axis=0)
        steps = np.ones(X.width)
        steps[: len(low)] = np.where(((sample == low) | (sample == high)).all(axis=0), high - low, 0)
        return np.asarray((steps[self.columns] * self.scale) ** 2)

    def on_rows(self, weights: Floats) -> Floats:
        """Turn weights for these coordinates into weights for the columns, or for the span if wide."""
        width = self._rows.X.width
        scaled = weights * np.append(self.scale, 1)
        if len(self.columns) == width:
            placed = scaled
        else:
            placed = np.zeros((len(weights), width + 1))
            placed[:, np.append(self.columns, width)] = scaled
        return placed if self.span else self._train.uncentre(placed)

    def on_columns(self, weights: Floats) -> Floats:
        return self.span.lift(self.on_rows(weights)) if self.span else self.on_rows(weights)


def _cholesky(covariance: Floats, floor: float | Floats) -> Floats | None:
    """The lower factor, unless a column's variance, given those before it, is under `floor`."""
    try:
        lower = np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        return None
    return lower if (lower.diagonal() ** 2 > floor).all() else None


def _oracle_shrinkage(covariance: Floats, dimensions: int, freedom: int) -> float:
    """The oracle-approximating shrinkage of Chen, Wiesel, Eldar and Hero (2010)."""
    squares = float(np.vdot(covariance, covariance))
    trace = float(np.trace(covariance))
    unevenness = (freedom + 1) * (squares - trace**2 / dimensions)
    return (
        float(np.clip((squares + trace**2) / unevenness, LEAST_POOLED_SHRINKAGE, 1))
        if unevenness > 0
        else 1.0
    )


@dataclass(eq=False, repr=False, kw_only=True)
class _Discriminant(Model):
    priors: Sequence[float] | None = setting(
        None,
        "Priors",
        "One share for each class, in sorted order. Empty: as in the data.",
        low=1e-12,
        kind="shares",
    )

    gives_probabilities: ClassVar[bool] = True

    def _log_priors(self, train: TrainingSet) -> Floats:
        return np.log(train.shares if self.priors is None else self._assumed_shares(train))

    def _assumed_shares(self, train: TrainingSet) -> Floats:
        if self.priors is None:
            return super()._assumed_shares(train)
        if len(self.priors) != train.classes:
            raise InputError(
                f"priors has {len(self.priors)} shares for {train.classes} classes; give one each."
            )
        return np.divide(self.priors, sum(self.priors))


@dataclass(eq=False, repr=False, kw_only=True)
class LDA(_Discriminant):
    """Linear discriminant analysis, with the pooled covariance divided by n − K."""

    shrinkage: float | None = setting(
        None,
        "Shrinkage",
        "0 is the textbook estimate; 1 ignores correlations. Empty: only when needed.",
        high=1,
    )

    def _learn(self, train: TrainingSet) -> Fit:
        classes = Gaussians(train, self.shrinkage)
        means = classes.means
        slopes = PositiveSolver(classes.pooled, jitter=1e-16).solve(means) if means.size else means
        intercepts = self._log_priors(train) - (slopes * means).sum(axis=1) / 2
        weights = classes.on_columns(contrast(np.column_stack([slopes, intercepts])))
        note = f"The covariance was ill-conditioned, so it was shrunk by {classes.shrinkage:.0%}."
        forced = classes.shrinkage > 0 and not self.shrinkage
        return Fit(Linear(weights, log_odds=True), note if forced else "", {"shrinkage": classes.shrinkage})


@dataclass(eq=False, repr=False, kw_only=True)
class QDA(_Discriminant):
    """Quadratic discriminant analysis, with each class's covariance divided by n_k − 1."""

    shrinkage: float | None = setting(
        None, "Shrinkage", "0 is the textbook estimate; 1 is LDA. Empty: only when needed.", high=1
    )

    def _learn(self, train: TrainingSet) -> Fit:
        size = min(train.X.width, len(train))
        enforce("matrix_bytes", 8 * train.classes * size**2, "One covariance per class would take", "use LDA")
        classes = Gaussians(train)
        if not classes.means.size:
            return LDA(priors=self.priors).learn(train)
        factors, amounts, forced = self._factors(classes, train.counts)
        constants = self._log_priors(train)
        whiteners = []
        for k, (mean, lower) in enumerate(zip(classes.means, factors, strict=True)):
            checkpoint()
            inverse = lapack.dtrtri(np.asarray(lower.T, np.float64), lower=0)[0].T
            whiteners.append(classes.on_rows(np.column_stack([inverse, -(inverse @ mean)])))
            constants[k] -= np.log(lower.diagonal()).sum()

        rule: Rule = Quadratic(np.array(whiteners), constants)
        if classes.span:
            # Outside the span all classes look alike, so that part cancels from Bayes' rule.
            rule = Chain(classes.span.projection(), rule)
        note = (
            f"The covariance of {forced} of {train.classes} classes was ill-conditioned, "
            f"so it was shrunk towards LDA's by up to {max(amounts):.0%}."
        )
        return Fit(rule, note if forced else "", {"shrinkage": np.array(amounts)})

    def _factors(self, classes: Gaussians, counts: Ints) -> tuple[list[Floats], list[float], int]:
        """Each class's Cholesky factor and shrinkage, and how many classes needed more than was asked for."""
        size = len(classes.pooled)
        floor = SMALLEST_CLASS_VARIANCE * np.linalg.cholesky(classes.pooled).diagonal() ** 2
        amounts = [self.shrinkage or 0.0] * len(counts)
        factors = {}
        for k, count in enumerate(counts):
            checkpoint()
            enough_rows = self.shrinkage is not None or count - 1 >= ROWS_PER_COLUMN * size
            lower = _cholesky(classes.covariance(k, amounts[k]), floor) if enough_rows else None
            if lower is None:
                # As if the class had one more row from the pooled estimate for each column.
                amounts[k] = max(size / (size + count - 1), LEAST_CLASS_SHRINKAGE)
            else:
                factors[k] = lower
        forced = len(counts) - len(factors)
        if forced:
            # A level that a class seldom shows has next to no variance there, and one sight of it would
            # outweigh all other columns. All classes are widened alike, so that none is favoured.
            widening = LEVEL_VARIANCE * classes.squared_steps() if self.shrinkage is None else np.zeros(size)
            for k, amount in enumerate(amounts):
                if k not in factors or widening.any():
                    checkpoint()
                    factors[k] = np.linalg.cholesky(classes.covariance(k, amount) + np.diag(widening))
        return [factors[k] for k in range(len(counts))], amounts, forced
