"""Which columns a flexible model's gain over a plainer one comes through, with no refit.

A tree describes where the two models' held-out probabilities differ. Each of its splits is then
credited with as much of the plainer model's error as that difference corrects.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...data.features import Features
from ...execution import IMPORT_LOCK
from ...models.parts.sampling import stratified_sample
from ...models.parts.scikit import scikit_learn_call
from ...models.rules import probabilities

MAX_ROWS = 3_000
MAX_CELLS = 150_000
MIN_ROWS = 300
MAX_CLASSES = 10  # those on which the models differ most
ROWS_IN_A_LEAF = 10
MAX_NAMED = 3
NAMED_SHARE = 0.8  # of the credit; columns are named until they hold this much


@dataclass(frozen=True)
class Drivers:
    columns: list[str] = field(default_factory=list)  # the largest first
    share: float = 0  # of the gain, that they hold together


def columns_behind_gain(features: Features, rows: Ints, y: Ints, flexible: Floats, plain: Floats) -> Drivers:
    """The labels and both models' held-out scores are those of `rows`."""
    kept = stratified_sample(y, min(max(MAX_CELLS // len(features.names), MIN_ROWS), MAX_ROWS), 0)
    before = probabilities(plain[:, kept])
    change = probabilities(flexible[:, kept]) - before
    errors = (y[kept] == np.arange(len(before))[:, None]) - before
    classes = np.argsort(-change.var(axis=1))[: 1 if len(before) == 2 else MAX_CLASSES]
    change, errors = change[classes].T, errors[classes].T

    sample = features.take(rows[kept])
    inputs = [
        (name, values) for name in sample.names for values in _as_numbers(sample.values(name), change[:, 0])
    ]
    credit = pd.Series(_split_credit(np.column_stack([values for _, values in inputs]), change, errors))
    by_column = credit.groupby([name for name, _ in inputs]).sum().clip(lower=0).sort_values(ascending=False)
    if not by_column.any():
        return Drivers()
    running = by_column.cumsum() / by_column.sum()
    named = running.iloc[: min(int((running < NAMED_SHARE).sum()) + 1, MAX_NAMED)]
    return Drivers(list(named.index), float(named.iloc[-1]))


def _as_numbers(values: pd.Series, change: Floats) -> list[Floats]:
    """What a tree can split a column on. A category's common levels are ordered by their mean change."""
    if values.dtype.kind == "f":
        return [np.asarray(values.rank(na_option="top"), float)]
    if values.dtype.kind == "M":
        parts = (values.rank(), values.dt.month, values.dt.day_of_week, values.dt.hour)
        return [np.asarray(part.fillna(-1), float) for part in parts]
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    counts = np.bincount(codes)
    return [np.where(counts >= ROWS_IN_A_LEAF, np.bincount(codes, change) / counts, 0)[codes]]


def _split_credit(X: Floats, change: Floats, errors: Floats) -> Floats:
    with IMPORT_LOCK:
        from sklearn.tree import DecisionTreeRegressor

    model = DecisionTreeRegressor(min_samples_leaf=ROWS_IN_A_LEAF, random_state=0)
    with scikit_learn_call():
        tree = model.fit(X, change).tree_
        paths = model.decision_path(X)
    corrected = (tree.value[:, :, 0] * (paths.T @ errors)).sum(axis=1)
    splits = np.flatnonzero(tree.children_left >= 0)
    gains = corrected[tree.children_left[splits]] + corrected[tree.children_right[splits]] - corrected[splits]
    return np.bincount(tree.feature[splits], gains, X.shape[1]).astype(float)
