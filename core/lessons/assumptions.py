"""Which of LDA, QDA and logistic regression the rows favour, and whether that is what was measured."""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from ..arrays import Floats, Ints, spaced
from ..boundaries.study import Study, error_rate
from ..experiment import ModelConfig
from ..judging.comparison import Comparison

THREE = ("lda", "qda", "logistic")
MAX_ROWS = 3_000
MAX_COLUMNS = 60
SHUFFLES = 40
CHANCE_DEVIATIONS = 3  # what chance can do, in standard deviations
FLAT = 1e-9  # a direction with less than this share of the largest variance has none

# Where each effect starts to matter.
UNEQUAL = 0.15
VERY_UNEQUAL = 0.8
HEAVY_TAILS = 0.5
MANY_CATEGORIES = 0.2
ENOUGH_ROWS = 2.0
MIN_CLASS_ROWS = 10


@dataclass(frozen=True)
class Assumptions:
    spread_gap: float
    tails: float
    category_share: float  # of the columns
    columns: int  # encoded ones
    smallest_class: int
    training_error: float  # of logistic regression

    @property
    def class_parameters(self) -> int:
        """The means and covariances that QDA estimates for each class."""
        return self.columns * (self.columns + 3) // 2

    @property
    def rows_per_parameter(self) -> float:
        return self.smallest_class / self.class_parameters

    @property
    def spreads_differ(self) -> bool:
        return self.spread_gap > UNEQUAL

    @property
    def many_categories(self) -> bool:
        return self.category_share > MANY_CATEGORIES

    @property
    def bell_shaped(self) -> bool:
        return self.tails < HEAVY_TAILS and not self.many_categories

    @property
    def enough_rows(self) -> bool:
        return self.rows_per_parameter > ENOUGH_ROWS

    @property
    def tiny_class(self) -> bool:
        return self.smallest_class < MIN_CLASS_ROWS

    @property
    def expected(self) -> str | None:
        """A model's id, or None where the checks pull both ways or have too few rows."""
        if self.tiny_class:
            return None
        if not self.bell_shaped:
            # Long tails spoil QDA's covariances, but a very large difference may show through them.
            return None if self.spread_gap > VERY_UNEQUAL and not self.many_categories else "logistic"
        if not self.spreads_differ:
            return "lda"
        return "qda" if self.enough_rows else None


def check_assumptions(study: Study) -> Assumptions:
    train = study.sampled(MAX_ROWS).train
    positions = np.array([column.position for column in study.numbers.values()], np.int64)
    numbers = train.X.dense[:, positions[spaced(len(positions), MAX_COLUMNS)]]
    means = np.array([numbers[rows].mean(axis=0) for rows in train.members])
    residuals = numbers - means[train.y]
    categories = sum(len(levels) > 0 for levels in study.categories)
    return Assumptions(
        spread_gap=spread_gap(residuals, train.y),
        tails=tails(residuals, train.members),
        category_share=categories / max(categories + len(positions), 1),
        columns=train.X.width,
        smallest_class=int(study.train.counts.min()),
        training_error=error_rate(study.fit(ModelConfig("logistic")), study.train),
    )


def spread_gap(residuals: Floats, y: Ints) -> float:
    """The root mean square by which whitened class covariances differ from the pooled one, beyond chance.

    Chance is measured by shuffling the labels: with long tails it is far more than Gaussian theory says.
    """
    varying = residuals[:, np.ptp(residuals, axis=0) > 0]
    if not varying.size:
        return 0.0
    standard = varying / varying.std(axis=0)
    variances, directions = np.linalg.eigh(standard.T @ standard / len(y))
    kept = variances > FLAT * variances.max()
    white = standard @ (directions[:, kept] / np.sqrt(variances[kept]))
    identity = np.eye(white.shape[1])
    ends = np.cumsum(np.bincount(y))[:-1]

    def mean_square(order: Ints) -> float:
        classes = np.split(white[order], ends)
        total = sum(len(rows) * ((rows.T @ rows / len(rows) - identity) ** 2).sum() for rows in classes)
        return float(total / white.size)

    random = np.random.default_rng(0)
    by_chance = np.array([mean_square(random.permutation(len(y))) for _ in range(SHUFFLES)])
    excess = mean_square(np.argsort(y)) - by_chance.mean() - CHANCE_DEVIATIONS * by_chance.std()
    return sqrt(max(excess, 0))


def tails(residuals: Floats, members: list[Ints]) -> float:
    """Skew or half the excess kurtosis, beyond chance, in the worst quarter of the columns and classes.

    Short tails do not count, as they do a mean or a covariance no harm.
    """
    shapes: list[float] = []
    for rows in members:
        values = residuals[rows]
        values = values[:, np.ptp(values, axis=0) > 0]
        standard = values / values.std(axis=0)
        skew = np.abs((standard**3).mean(axis=0))
        excess = (standard**4).mean(axis=0) - 3
        luck = CHANCE_DEVIATIONS * sqrt(6 / len(rows))  # both measures have this standard error
        shapes += (np.maximum(skew, excess / 2) - luck).clip(min=0).tolist()
    worst = sorted(shapes, reverse=True)[: ceil(len(shapes) / 4)]
    return float(np.mean(worst)) if worst else 0.0


@dataclass(frozen=True)
class Outcome:
    """The three models' scores in a comparison, best first."""

    metric: str
    scores: dict[str, float]
    surely_behind: list[str]

    @property
    def best(self) -> str:
        return next(iter(self.scores))


def outcome(comparison: Comparison) -> Outcome | None:
    contest = comparison.contest
    ranked = [key for key in contest.ranked if key in THREE]
    if len(ranked) < len(THREE) or not comparison.plan.held_out:
        return None
    best, *others = ranked
    return Outcome(
        comparison.metric,
        {key: contest.score(key) for key in ranked},
        [key for key in others if contest.lead(best, key, len(others)).low > 0],
    )
