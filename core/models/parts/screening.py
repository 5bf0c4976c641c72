"""Choosing among a wide table's columns, for models that cannot afford them all."""

import numpy as np

from ...arrays import Ints
from ..training import TrainingSet

SCREENED_ROWS = 10_000


def telling_columns(train: TrainingSet, candidates: Ints, count: int) -> Ints:
    """The `count` columns, in rising order, whose class means differ most beside their spread."""
    if len(candidates) <= count:
        return candidates
    rows = train.sample(SCREENED_ROWS, 0).centred
    sums = rows.X.sums(np.eye(train.classes)[:, rows.y])[:, candidates]
    mean = sums.sum(axis=0) / len(rows)
    between = rows.counts @ (sums / np.maximum(rows.counts, 1)[:, None] - mean) ** 2
    variance = mean * (1 - mean)  # of a 0/1 column
    dense = candidates[candidates < rows.X.dense.shape[1]]
    variance[: len(dense)] = rows.X.dense.var(axis=0)[dense]
    separation = between / np.where(variance > 0, variance, np.inf)
    return np.sort(candidates[np.argsort(-separation, kind="stable")[:count]])
