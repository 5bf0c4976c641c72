"""Permutation importance on held-out rows, by original column."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..evaluation.comparison import Comparison
from ..evaluation.engine import Workbench
from ..evaluation.fitting import stratified_sample
from ..evaluation.metrics import METRICS, POSITION, measure
from ..execution import checkpoint, run_all
from ..experiment import ModelConfig

ROWS_PER_FOLD = 2_000
MAX_COLUMNS = 100


def permutation_importance(comparison: Comparison, key: str) -> pd.DataFrame:
    """How much the ranking metric worsens when one column is shuffled: the mean and range over the folds."""
    dataset = comparison.dataset
    bench = Workbench(dataset, comparison.plan, comparison.experiment.protocol)
    columns = _candidate_columns(comparison)
    items = [
        (comparison.experiment.configs[key], fold, comparison.metric, columns)
        for fold in range(comparison.plan.folds)
    ]
    drops = pd.DataFrame(run_all(_drops, bench, items, dataset.cells))
    names = np.array(dataset.features.schema.names)[columns]
    table = pd.DataFrame({"name": names, "value": drops.mean(), "low": drops.min(), "high": drops.max()})
    return table.sort_values("value", ascending=False)


def _candidate_columns(comparison: Comparison) -> Ints:
    """All columns or, on a wide table, the categories and then the numbers whose class means differ most."""
    features, y = comparison.dataset.features, comparison.dataset.y
    if len(features.schema.names) <= MAX_COLUMNS:
        return np.arange(len(features.schema.names))
    rows = stratified_sample(y, ROWS_PER_FOLD, 0)
    numbers = pd.DataFrame(features.numbers[rows])
    separation = (numbers.groupby(y[rows]).mean().std() / numbers.std()).fillna(0)
    return np.argsort(-np.r_[separation, np.full(features.codes.shape[1], np.inf)], kind="stable")[
        :MAX_COLUMNS
    ]


def _drops(bench: Workbench, item: tuple[ModelConfig, int, str, Ints]) -> Floats:
    config, number, metric, columns = item
    fold = bench.fold(number)
    rule = fold.fit(config).rule
    rows = stratified_sample(fold.test[1], ROWS_PER_FOLD, bench.protocol.seed)
    X, y = fold.test[0][rows], fold.test[1][rows]
    random = np.random.default_rng(bench.protocol.seed)

    def score(shuffled: int | None) -> float:
        checkpoint()
        changed = replace(X, dense=X.dense.copy(), hot=X.hot.copy())
        if shuffled is not None:
            numeric = X.dense.shape[1]
            random.shuffle(
                changed.dense[:, shuffled] if shuffled < numeric else changed.hot[:, shuffled - numeric]
            )
        return float(measure(y, rule.scores(changed), rule.probabilistic, bench.positive)[POSITION[metric]])

    return np.asarray(METRICS[metric].sign * (score(None) - np.array([score(column) for column in columns])))
