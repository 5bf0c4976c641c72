"""Columns that give the label away."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, blocks, spaced
from .features import Features

ROWS_PER_CLASS = 500
FEWEST_ROWS = 30  # with fewer, a column can sort the classes by luck
AGREEMENT = 0.96


def is_recoded_target(values: np.ndarray, y: Ints, classes: int) -> bool:
    """Whether each value goes with one class and each class with one value. NaN is passed over."""
    if (
        len(set(values[: 2 * classes + 2].tolist())) > classes + 1
        and not np.isnan(values[: 2 * classes + 2]).any()
    ):
        return False
    known = ~np.isnan(values)
    codes, distinct = pd.factorize(values[known])
    if len(distinct) != classes or known.sum() < max(10, len(y) / 2):
        return False
    return len(pd.unique(codes * classes + y[known])) == classes == len(pd.unique(y[known]))


def revealing_columns(features: Features, y: Ints, classes: int) -> list[str]:
    """Columns in which a row's neighbours nearly always share its class, for every class alike."""
    if len(y) < FEWEST_ROWS:
        return []
    members = (np.flatnonzero(y == k) for k in range(classes))
    rows = np.concatenate([found[spaced(len(found), ROWS_PER_CLASS)] for found in members])
    rows = np.random.default_rng(0).permutation(rows)  # so that ties are not in class order
    values = np.vstack([features.numbers[rows].T, features.codes[rows].T])
    parts = blocks(len(values), len(rows))
    categorical = np.arange(len(values)) >= features.numbers.shape[1]
    agreement = np.concatenate(
        [_agreement(values[part], categorical[part], y[rows], classes) for part in parts]
    )
    return [name for name, share in zip(features.schema.names, agreement, strict=True) if share >= AGREEMENT]


def _agreement(values: Floats, categorical: np.ndarray, y: Ints, classes: int) -> Floats:
    # Missing values sort together, since being blank can itself be the giveaway.
    values = np.where(np.isnan(values), np.inf, values)
    order = values.argsort(axis=1)
    ordered, labels = np.take_along_axis(values, order, 1), y[order]
    weights = (1 / np.maximum(np.bincount(y, minlength=classes), 1))[labels]
    pairs = weights[:, 1:] + weights[:, :-1]
    # Levels have no order, so only rows of the same level are neighbours.
    pairs[categorical] *= (ordered[:, 1:] == ordered[:, :-1])[categorical]
    same = (pairs * (labels[:, 1:] == labels[:, :-1])).sum(axis=1)
    return np.asarray(same / np.maximum(pairs.sum(axis=1), classes))
