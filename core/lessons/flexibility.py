"""Error as one thing grows: the penalty, the polynomial degree, a model's setting, or the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import geometric
from ..boundaries.study import Study, error_rate, subsample
from ..errors import InputError
from ..execution import run_all
from ..experiment import ModelConfig
from ..models.rules import Linear
from ..models.training import TrainingSet
from .training import MAX_UNKNOWNS, affordable

DEGREES = (1, 2, 3, 4, 6, 8, 10)
SHOWN_WEIGHTS = 8
SCORED_ROWS = 1_500


@dataclass(frozen=True)
class Trial:
    config: ModelConfig
    rows: int | None = None
    seed: int = 0


def _attempt(shared: tuple[TrainingSet, TrainingSet], trial: Trial) -> tuple[float, float, Any]:
    """Training error, held-out error, and the weights of a linear model."""
    train, test = shared
    train = subsample(train, trial.rows, trial.seed) if trial.rows else train
    rule = trial.config.build(trial.seed).learn(train).rule
    seen = subsample(train, SCORED_ROWS, 0) if trial.config.id == "knn" else train
    return error_rate(rule, seen), error_rate(rule, test), rule.weights if isinstance(rule, Linear) else None


def _run(study: Study, train: TrainingSet, trials: list[Trial]) -> pd.DataFrame:
    shared = (train, subsample(study.test, SCORED_ROWS, 0))
    results = run_all(_attempt, shared, trials, train.X.dense.size + train.X.hot.size)
    return pd.DataFrame(results, columns=["training", "held-out", "weights"])


def _long(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    return table.melt("x", ["training", "held-out"] if study.held_out else ["training"], "series", "y")


def setting_curve(study: Study, config: ModelConfig, name: str, values: Sequence[float]) -> pd.DataFrame:
    trials = [Trial(ModelConfig(config.id, config.params | {name: value})) for value in values]
    return _long(study, _run(study, study.train, trials).assign(x=values))


def neighbour_curve(study: Study) -> pd.DataFrame:
    return setting_curve(study, ModelConfig("knn"), "k", geometric(1, min(len(study.train), 150), 8).tolist())


def best_setting(curve: pd.DataFrame, setting: str) -> str:
    side = curve["series"].iloc[-1]
    best = curve[curve["series"] == side].sort_values("y", kind="stable").iloc[0]
    return f"The {side} error is lowest, at {best['y']:.1%}, with {setting} {best['x']:.3g}."


def penalty_path(study: Study, penalty: str) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Logistic regression's weights and errors as `l1` or `l2` grows, and the rows used."""
    train = affordable(study)
    if penalty == "l1" and train.outputs * train.X.width > 2 * MAX_UNKNOWNS:
        raise InputError(
            "There are too many weights for an L1 path; choose two classes, fewer columns or L2."
        )
    strengths = len(train) * (np.geomspace(3e-4, 0.6, 14) if penalty == "l1" else np.geomspace(1e-4, 100, 14))
    table = _run(
        study, train, [Trial(ModelConfig("logistic", {"l2": 0.0, penalty: float(s)})) for s in strengths]
    ).assign(x=strengths)
    weights = np.array([found[-1, :-1] for found in table["weights"]])
    shown = np.argsort(-np.abs(weights).sum(axis=0), kind="stable")[:SHOWN_WEIGHTS]
    paths = pd.concat(
        pd.DataFrame({"x": strengths, "y": weights[:, j], "series": study.columns[j]}) for j in shown
    )
    return paths, _long(study, table), len(train)


def learning_curves(study: Study, configs: dict[str, ModelConfig]) -> pd.DataFrame:
    """Mean errors over random subsets of the training rows: series, rows, training, held-out."""
    n = len(study.train)
    sizes = geometric(min(3 * study.train.classes + 2, n), n, 9).tolist()
    work = study.train.X.width * study.train.outputs + 20
    trials = [
        (name, Trial(config, size, seed))
        for name, config in configs.items()
        for size in sizes
        for seed in range(1 if size == n else int(np.clip(40_000 // (size * work), 1, 12)))
    ]
    table = _run(study, study.train, [trial for _, trial in trials])
    table = table.assign(series=[name for name, _ in trials], rows=[trial.rows or n for _, trial in trials])
    return table.groupby(["series", "rows"], sort=False)[["training", "held-out"]].mean().reset_index()


def overtaking(curves: pd.DataFrame) -> str:
    """From how many rows QDA stays ahead of LDA."""
    errors = curves.pivot_table("held-out", "rows", "series")
    behind = errors.index[errors["QDA"] >= errors["LDA"]]
    if not len(behind):
        return "QDA is ahead of LDA at every size tried."
    if behind[-1] == errors.index[-1]:
        return f"QDA has not overtaken LDA by {behind[-1]:,} training rows."
    return f"QDA overtakes LDA at about {errors.index[errors.index > behind[-1]][0]:,} training rows."
