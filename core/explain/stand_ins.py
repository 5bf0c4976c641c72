"""Columns that tell much the same, so that a model trained without one would lean on the other."""

import numpy as np

from ..data.features import Features
from .groups import Groups, grouped

SAMPLED_ROWS = 3_000
RANGES = 10
MAX_LEVELS = 20
MIN_EXPLAINED = 0.5  # of a column's variation, by its stand-in
MAX_STAND_INS = 3
MAX_COLUMNS = 30


def stand_ins(features: Features, names: list[str]) -> dict[str, tuple[str, ...]]:
    """For each of the first of these columns, the others that predict it best, if any does so well."""
    rows = np.sort(np.random.default_rng(0).permutation(len(features))[:SAMPLED_ROWS])
    sample = features.take(rows)
    names = [name for name in names if features.type_of(name) != "text"]
    groups = {name: grouped(sample.values(name), RANGES, MAX_LEVELS) for name in names}
    result = {}
    for name in names[:MAX_COLUMNS]:
        explained = {other: _explained(groups[name], groups[other]) for other in names if other != name}
        close = [other for other, share in explained.items() if share >= MIN_EXPLAINED]
        result[name] = tuple(sorted(close, key=explained.__getitem__, reverse=True)[:MAX_STAND_INS])
    return result


def _explained(column: Groups, by: Groups) -> float:
    """Adjusted R² for a number's rank, or for a category's indicators (Goodman and Kruskal's tau)."""
    width = len(column.labels)
    counts = np.bincount(by.codes * width + column.codes, minlength=len(by.labels) * width).reshape(-1, width)
    if column.ordered > 1:
        counts = counts[:, : column.ordered]
        coding = np.arange(column.ordered, dtype=float)[:, None]
    else:
        coding = np.eye(width)
    counts = counts[counts.any(axis=1)]
    n = counts.sum()
    sums = counts @ coding
    squares = counts.sum(axis=0) @ (coding**2).sum(axis=1)
    total = squares - (sums.sum(axis=0) ** 2).sum() / n
    within = squares - ((sums**2).sum(axis=1) / counts.sum(axis=1)).sum()
    if total <= 0 or n <= 2 * len(counts):
        return 0
    return float(1 - within / total * (n - 1) / (n - len(counts)))
