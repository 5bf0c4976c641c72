"""Samples of rows that keep the classes in their shares."""

import numpy as np

from ...arrays import Ints


def stratified_sample(y: Ints, max_rows: int, seed: int) -> Ints:
    """`max_rows` rows in file order, with the classes in their shares. A rare class gets a row of its own."""
    if len(y) <= max_rows:
        return np.arange(len(y))
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(y[order].astype(np.uint16), kind="stable")]  # 16 bits get a radix sort
    picks = np.arange(max_rows) * len(y) // max_rows
    counts = np.bincount(y)
    unpicked = np.setdiff1d(np.flatnonzero(counts), y[order[picks]])
    rows: Ints = order[np.concatenate([picks, (np.cumsum(counts) - 1)[unpicked]])]
    return np.sort(rows)


def in_thousands(rows: int) -> int:
    """A sample's size is shown to users, so it is rounded down."""
    return rows // 1000 * 1000
