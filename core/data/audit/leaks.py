"""Columns that give the label away."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, blocks, spaced
from ..features import Features

ROWS_PER_CLASS = 500
MIN_ROWS = 30  # with fewer, a column can sort the classes by luck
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
    if len(y) < MIN_ROWS:
        return []
    members = [np.flatnonzero(y == k) for k in range(classes)]

    def agreeing(block: np.ndarray, columns: Ints, rows_per_class: int, least: float) -> Ints:
        rows = np.concatenate([found[spaced(len(found), rows_per_class)] for found in members])
        rows = np.random.default_rng(0).permutation(rows)  # so that ties are not in class order
        values, levels = block[rows].T, block is features.codes
        parts = (values[columns[part]] for part in blocks(len(columns), len(rows)))
        return columns[
            np.concatenate([_agreement(part, levels, y[rows], classes) for part in parts]) >= least
        ]

    count = features.numbers.shape[1]
    glanced = agreeing(features.numbers, np.arange(count), 30, 0.7)  # a few rows clear most numbers
    numbers = agreeing(features.numbers, glanced, ROWS_PER_CLASS, AGREEMENT)
    codes = agreeing(features.codes, np.arange(features.codes.shape[1]), ROWS_PER_CLASS, AGREEMENT)
    names = features.schema.names
    return [names[column] for column in (*numbers, *(codes + count))]


def _agreement(values: Floats, categorical: bool, y: Ints, classes: int) -> Floats:
    # Missing values sort together, since being blank can itself be the giveaway.
    values = np.where(np.isnan(values), np.inf, values)
    order = values.argsort(axis=1)
    ordered, labels = np.take_along_axis(values, order, 1), y[order]
    weights = (1 / np.maximum(np.bincount(y, minlength=classes), 1))[labels]
    pairs = weights[:, 1:] + weights[:, :-1]
    if categorical:  # levels have no order, so only rows of the same level are neighbours
        pairs *= ordered[:, 1:] == ordered[:, :-1]
    same = (pairs * (labels[:, 1:] == labels[:, :-1])).sum(axis=1)
    return np.asarray(same / np.maximum(pairs.sum(axis=1), classes))
