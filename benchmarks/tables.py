"""The tables that are timed. Each has its target in `label`."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Data


def synthetic(
    rows: int, numbers: int, classes: int = 2, categories: int = 0, levels: int = 0
) -> pd.DataFrame:
    """Overlapping classes, with correlated numbers and unevenly common levels."""
    random = np.random.default_rng(rows + numbers)
    y = random.integers(classes, size=rows)
    values = random.standard_normal((rows, numbers))
    values[:, 1:] += 0.5 * values[:, :-1]
    values += (1.2 / numbers**0.4 * random.standard_normal((classes, numbers)))[y]
    frame = pd.DataFrame(values.round(6), copy=False).add_prefix("x")
    for column in range(categories):
        codes = (levels * random.random(rows) ** (2 + 0.3 * y)).astype(int)
        frame[f"c{column}"] = np.array([f"level {code}" for code in range(levels)])[codes]
    return frame.assign(label=y)


def real(name: str, target: str) -> pd.DataFrame:
    """Already cleaned, so that the baseline has no more to do than we have."""
    path = Path(os.environ["CLFLAB_REFERENCE_DATA"]) / "real" / name
    dataset = build_dataset(read_table(path), Data(target=target))
    return dataset.features.frame(np.arange(len(dataset))).assign(label=dataset.y)


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "tiny": partial(synthetic, 400, 4),
    "telco": partial(real, "Telco-Customer-Churn.csv", "Churn"),
    "adult": partial(real, "adult.data", "column_15"),
    "tall": partial(synthetic, 100_000, 40),
    "tallest": partial(synthetic, 1_000_000, 40),
    "wide": partial(synthetic, 500, 3_000),
    "letters": partial(real, "letter-recognition.data", "column_1"),
    "levels": partial(synthetic, 20_000, 4, categories=5, levels=150),
}
# Further shapes, which are not in the mean.
OTHERS: dict[str, Callable[[], pd.DataFrame]] = {
    "narrow": partial(synthetic, 250_000, 6),
    "square": partial(synthetic, 3_000, 400),
    "seven": partial(synthetic, 12_000, 25, classes=7, categories=3, levels=8),
}
