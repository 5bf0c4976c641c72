"""Error as one thing grows: the penalty, the polynomial degree, a model's setting, or the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd

from ..arrays import Floats, geometric
from ..boundaries.study import Study, error_rate, fit_rule, subsample
from ..errors import InputError
from ..execution import run_all
from ..experiment import ModelConfig
from ..models.rules import Linear
from ..models.training import TrainingSet
from .traces import MAX_UNKNOWNS, affordable

DEGREES = (1, 2, 3, 4, 6, 8, 10)
SHRINKAGES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
NEIGHBOURS = (1, 3, 5, 9, 15, 25, 45, 75, 125, 201, 301)
PENALTIES_PER_ROW = {"l1": np.geomspace(3e-4, 0.6, 14), "l2": np.geomspace(1e-4, 100, 14)}
SHOWN_WEIGHTS = 8
SCORED_ROWS = 1_500
CURVE_SIZES = 9
MAX_SUBSETS = 12  # of one size
SUBSET_CELLS = 40_000  # that the subsets of one size may hold together


@dataclass(frozen=True)
class Trial:
    config: ModelConfig
    rows: int | None = None
    seed: int = 0


def _attempt(shared: tuple[TrainingSet, TrainingSet], trial: Trial) -> tuple[float, float, Floats | None]:
    """Training error, held-out error, and the weights of a linear model."""
    train, test = shared
    if trial.rows:
        train = subsample(train, trial.rows, trial.seed)
    rule = fit_rule(trial.config, train, trial.seed)
    slow_to_score = trial.config.info.boundary == "flexible"
    seen = subsample(train, SCORED_ROWS, 0) if slow_to_score else train
    return error_rate(rule, seen), error_rate(rule, test), rule.weights if isinstance(rule, Linear) else None


def _run(study: Study, train: TrainingSet, trials: list[Trial]) -> pd.DataFrame:
    shared = (train, subsample(study.test, SCORED_ROWS, 0))
    results = run_all(_attempt, shared, trials, train.X.dense.size + train.X.hot.size)
    return pd.DataFrame(results, columns=["training", "held-out", "weights"])


@dataclass(frozen=True)
class ErrorCurve:
    errors: pd.DataFrame  # indexed by the setting's value, with a column for each side
    tested_on: str
    tested_rows: int

    @property
    def lowest(self) -> float:
        return float(self.errors[self.tested_on].min())

    @property
    def best(self) -> list[float]:
        """Every value that gives the lowest error."""
        return self.errors.index[self.errors[self.tested_on] == self.lowest].tolist()

    @property
    def noise(self) -> float:
        """The standard error of the lowest error, and never less than one row."""
        return max(sqrt(self.lowest * (1 - self.lowest) / self.tested_rows), 1 / self.tested_rows)

    def table(self) -> pd.DataFrame:
        """x, series (the side) and y."""
        return self.errors.reset_index(names="x").melt("x", var_name="series", value_name="y")


def _curve(study: Study, results: pd.DataFrame, values: Sequence[float]) -> ErrorCurve:
    errors = results[list(study.sides)].set_axis(list(values))
    return ErrorCurve(errors, study.tested_on, min(len(study.test), SCORED_ROWS))


def setting_curve(study: Study, config: ModelConfig, name: str, values: Sequence[float]) -> ErrorCurve:
    trials = [Trial(ModelConfig(config.id, config.params | {name: value})) for value in values]
    return _curve(study, _run(study, study.train, trials), values)


def neighbour_curve(study: Study) -> ErrorCurve:
    return setting_curve(study, ModelConfig("knn"), "k", [k for k in NEIGHBOURS if k <= len(study.train)])


@dataclass(frozen=True)
class PenaltyPath:
    weights: pd.DataFrame  # x (the penalty), series (a column), y: the largest ones, of the last class
    curve: ErrorCurve
    rows: int


def penalty_path(study: Study, penalty: str) -> PenaltyPath:
    """Logistic regression as `l1` or `l2` grows."""
    train = affordable(study)
    if penalty == "l1" and train.outputs * train.X.width > 2 * MAX_UNKNOWNS:
        raise InputError(
            "There are too many weights for an L1 path; choose two classes, fewer columns or L2."
        )
    strengths = (len(train) * PENALTIES_PER_ROW[penalty]).tolist()
    trials = [Trial(ModelConfig("logistic", {"l2": 0.0, penalty: strength})) for strength in strengths]
    results = _run(study, train, trials)
    slopes = np.array([weights[-1, :-1] for weights in results["weights"]])
    largest = np.argsort(-np.abs(slopes).sum(axis=0), kind="stable")[:SHOWN_WEIGHTS]
    paths = [pd.DataFrame({"x": strengths, "y": slopes[:, j], "series": study.columns[j]}) for j in largest]
    return PenaltyPath(pd.concat(paths), _curve(study, results, strengths), len(train))


def learning_curves(study: Study, configs: list[ModelConfig]) -> pd.DataFrame:
    """Mean errors over random subsets of the training rows: model, rows, training, held-out."""
    train = study.train
    smallest = min(3 * train.classes + 2, len(train))
    row_cells = train.X.width * train.outputs + 20

    def subsets(size: int) -> int:
        return 1 if size == len(train) else min(max(SUBSET_CELLS // (size * row_cells), 1), MAX_SUBSETS)

    trials = [
        Trial(config, size, seed)
        for config in configs
        for size in geometric(smallest, len(train), CURVE_SIZES).tolist()
        for seed in range(subsets(size))
    ]
    table = _run(study, train, trials)
    table = table.assign(
        model=[trial.config.id for trial in trials], rows=[trial.rows or len(train) for trial in trials]
    )
    return table.groupby(["model", "rows"], sort=False)[["training", "held-out"]].mean().reset_index()


def overtaking_rows(curves: pd.DataFrame, flexible: str, rigid: str) -> int | None:
    """The size from which one model's error stays under the other's, if it does."""
    errors = curves.pivot_table("held-out", "rows", "model")
    stays_ahead = (errors[flexible] < errors[rigid]).iloc[::-1].cummin().iloc[::-1]
    return int(errors.index[stays_ahead][0]) if stays_ahead.any() else None
