"""Scores that mislead, measured by the same engine as any comparison."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from ..api.comparing import compare
from ..data.builtin.generators import generated_frame
from ..data.dataset import Dataset
from ..diagnostics.thresholds import Counts
from ..errors import InputError
from ..evaluation.metrics import POSITION
from ..evaluation.summary import Summary
from ..execution import checkpoint
from ..experiment import EvaluationProtocol, Experiment, ModelConfig, Split
from ..judging.comparison import run_experiment
from ..models.parts.sampling import stratified_sample

RARE_ROWS = 5_000
RARE_PERCENTS = (50, 30, 20, 10, 5, 3, 2)
RARE_NOISE = 1.5
PATIENTS = 150
TRAITS = 6
VISIT_NOISE = 0.15  # beside a spread of 1 between patients
CUSTOMERS = 1_000
LEAVING_SHARE = 0.3
FOOLED = ("logistic", "knn")
SEEDS_TRIED = 20
MAX_SPLIT_ROWS = 2_000
WAYS_TO_SPLIT = {"holdout": Split("holdout"), "folds": Split("folds", repeats=1)}


@dataclass(frozen=True)
class RareClass:
    """Logistic regression's held-out answers when one class is rare."""

    counts: Counts
    roc_auc: float


def rare_table(percent: int, seed: int) -> pd.DataFrame:
    """The classes keep their shapes and their distance. Only the share of B changes."""
    settings = {"rows": RARE_ROWS, "imbalance": (100 - percent) / percent, "noise": RARE_NOISE, "seed": seed}
    return generated_frame("gaussians", settings)


def rare_classes(balanced: bool, seed: int) -> dict[int, RareClass]:
    """By the percentage of positive rows."""
    by_percent = {}
    for percent in RARE_PERCENTS:
        table = rare_table(percent, seed)
        result = compare(table, "class", positive="B", models=["logistic"], balanced=balanced, seed=seed)
        model = result.summary.models["logistic"]
        counts = Counts(*chain.from_iterable(model.confusion))
        by_percent[percent] = RareClass(counts, model.scores["roc_auc"] or np.nan)
    return by_percent


@dataclass(frozen=True)
class FakedScore:
    """ROC AUC by model, measured carelessly and with care."""

    careless: dict[str, float]
    careful: dict[str, float]
    folds: int


def _faked(table: pd.DataFrame, seed: int, careless: dict[str, Any], careful: dict[str, Any]) -> FakedScore:
    def areas(summary: Summary) -> dict[str, float]:
        return {key: summary.models[key].scores["roc_auc"] or np.nan for key in FOOLED}

    first, second = (
        compare(table, "label", models=FOOLED, repeats=1, seed=seed, **options).summary
        for options in (careless, careful)
    )
    return FakedScore(areas(first), areas(second), Split().folds)


def patient_table(visits: int, seed: int) -> pd.DataFrame:
    """Each patient's label is drawn by lot, and each visit measures the same traits again."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.resize(["ill", "well"], PATIENTS))
    traits = random.standard_normal((PATIENTS, TRAITS))
    patients = random.permutation(np.repeat(np.arange(PATIENTS), visits))
    measured = traits[patients] + VISIT_NOISE * random.standard_normal((len(patients), TRAITS))
    table = pd.DataFrame(measured, columns=[f"trait {number + 1}" for number in range(TRAITS)])
    return table.assign(patient=[f"P{number}" for number in patients], label=labels[patients])


def repeated_subjects(visits: int, seed: int) -> FakedScore:
    table = patient_table(visits, seed)
    traits = list(table.columns[:TRAITS])
    unaware = {"features": traits, "undo": ["repeated_subjects", "near_copies"]}
    return _faked(table, seed, unaware, {"features": traits, "group": "patient"})


def customer_table(refunded: float, seed: int) -> pd.DataFrame:
    """Usage says a little about who leaves. A refund is paid afterwards, to this share of those who left."""
    random = np.random.default_rng(seed)
    leaves = random.random(CUSTOMERS) < LEAVING_SHARE
    return pd.DataFrame(
        {
            "usage": random.standard_normal(CUSTOMERS) - 0.6 * leaves,
            "age": random.standard_normal(CUSTOMERS),
            "refund": np.where(leaves & (random.random(CUSTOMERS) < refunded), "yes", "no"),
            "label": np.where(leaves, "leaves", "stays"),
        }
    )


def leaked_column(refunded: float, seed: int) -> FakedScore:
    table = customer_table(refunded, seed)
    return _faked(table, seed, {"types": {"refund": "use"}}, {"features": ["usage", "age"]})


@dataclass(frozen=True)
class Splits:
    accuracies: dict[str, pd.DataFrame]  # by way of splitting: a row for each seed, a column for each model
    rows: int
    tested_rows: int  # by one holdout


def many_splits(
    dataset: Dataset, rows: int, configs: list[ModelConfig], protocol: EvaluationProtocol
) -> Splits:
    """The same rows and models, with nothing changed but the seed."""
    sample = dataset.take(stratified_sample(dataset.y[: dataset.training_rows], rows, protocol.seed))
    accuracies = {}
    tested_rows = {}
    for way, split in WAYS_TO_SPLIT.items():
        by_seed = []
        for seed in range(SEEDS_TRIED):
            checkpoint()
            experiment = Experiment(models=tuple(configs), protocol=replace(protocol, split=split, seed=seed))
            comparison = run_experiment(experiment, sample)
            if comparison.plan.in_time_order:
                raise InputError(
                    "Rows in time order are split the same way by every seed; choose other data."
                )
            if failures := [result.failure for result in comparison.results.values() if result.failure]:
                raise InputError(failures[0])
            by_seed.append(
                {key: comparison.results[key].means[POSITION["accuracy"]] for key in experiment.configs}
            )
            tested_rows[way] = len(comparison.tested)
        accuracies[way] = pd.DataFrame(by_seed)
    return Splits(accuracies, len(sample), tested_rows["holdout"])
