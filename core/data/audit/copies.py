"""Rows that are copies of one another, as against rows that agree by chance."""

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...jit import compiled
from ..features import Features

# A row is ordinary if a table this size would be this likely to hold its mix of values anyway.
ORDINARY = 0.05


def copy_groups(features: Features) -> Ints | None:
    """A number for each row that its copies share; None if there are no copies."""
    keys = _row_keys(features.numbers.view(np.uint64), features.codes)
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return None
    groups = pd.factorize(keys)[0]
    sizes = np.bincount(groups)
    firsts = np.empty(len(sizes), np.int64)
    firsts[groups] = np.arange(len(groups))

    # Shares are taken among distinct rows, so that copying a row does not make it look common.
    expected = np.full(len(sizes), float(len(sizes)))
    for column in (*features.numbers.T, *features.codes.T):
        codes = pd.factorize(column[firsts], use_na_sentinel=False)[0]
        expected *= np.bincount(codes)[codes] / len(sizes)
        if expected.sum() < 1e-3:
            break
    unlikely = expected < ORDINARY
    by_chance = expected[unlikely].sum() / 2
    copied = unlikely & (sizes > 1)
    if (sizes[copied] - 1).sum() <= 2 * by_chance + 4 * np.sqrt(by_chance):
        return None
    return np.asarray(pd.factorize(np.where(copied[groups], firsts[groups], np.arange(len(groups))))[0])


@compiled
def _row_keys(bits: np.ndarray, codes: Ints) -> np.ndarray:
    keys = np.empty(len(bits), np.uint64)
    for row in range(len(bits)):
        key = np.uint64(0)
        for j in range(bits.shape[1] + codes.shape[1]):
            value = bits[row, j] if j < bits.shape[1] else np.uint64(codes[row, j - bits.shape[1]])
            size = value << np.uint64(1)
            if size == 0 or size > np.uint64(0xFFE0000000000000):  # −0 is 0, and every NaN is the same
                value = np.uint64(0) if size == 0 else np.uint64(0x7FF8000000000000)
            key = (key ^ value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
            key ^= key >> np.uint64(29)
        keys[row] = key
    return keys
