"""Populations whose truth is known, for measuring the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

Random = np.random.Generator
COLUMNS = 5
VISITS = 8
BALANCED = (0.5, 0.5)
RARE = (0.9, 0.1)
THREE = (1 / 3, 1 / 3, 1 / 3)


def framed(values: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("x").assign(label=y.astype(int))


def shifted(
    random: Random,
    rows: int,
    shares: Sequence[float] = BALANCED,
    shift: float = 0.8,
    columns: int = COLUMNS,
    telling: int = 1,
) -> pd.DataFrame:
    """Each class lies `shift` standard deviations beyond the last, in the first `telling` columns."""
    y = random.choice(len(shares), rows, p=shares)
    values = random.standard_normal((rows, columns))
    values[:, :telling] += shift * y[:, None]
    return framed(values, y)


def curved(random: Random, rows: int) -> pd.DataFrame:
    """An interaction of x0 and x1, a U shape in x2 and a slope in x3."""
    x = random.standard_normal((rows, 6))
    log_odds = 1.5 * x[:, 0] * x[:, 1] + x[:, 2] ** 2 - 1 + 0.7 * x[:, 3]
    return framed(x, random.logistic(size=rows) < log_odds)


def linear(random: Random, rows: int) -> pd.DataFrame:
    """Logistic regression is the true model; the width, the strength and the balance vary."""
    x = random.standard_normal((rows, random.choice([4, 10, 20])))
    weights = random.standard_normal(x.shape[1])
    weights *= random.choice([1, 2, 4]) / np.linalg.norm(weights)
    return framed(x, random.logistic(size=rows) < x @ weights - random.choice([0, 1.5]))


def subjects(random: Random, rows: int, shift: float = 1) -> pd.DataFrame:
    """A subject has one label, and its visits scatter around its own typical values."""
    typical = shifted(random, rows // VISITS, shift=shift / 0.8)
    visits = typical.loc[typical.index.repeat(VISITS)]
    values = 0.8 * visits.drop(columns="label").to_numpy() + random.normal(0, 0.6, (len(visits), COLUMNS))
    return framed(values, visits["label"].to_numpy()).assign(subject=visits.index)


def spells(random: Random, rows: int, shift: float = 1) -> pd.DataFrame:
    """A label that lasts ten rows on average, and columns that wander around their means."""
    y = np.cumsum(random.random(rows) < 0.1) % 2
    memory = 0.9
    values = lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal((rows, COLUMNS)), axis=0)
    values[:, 0] += shift * y
    return framed(values, y).assign(step=np.arange(rows))


@dataclass(frozen=True)
class Case:
    make: Callable[[Random, int], pd.DataFrame]
    rows: int
    options: dict[str, Any] = field(default_factory=dict)  # for `compare`


BY_SUBJECT = {"group": "subject"}
BY_TIME = {"time": "step"}
WITH_SIGNAL = {
    "60 rows": Case(partial(shifted, shift=1.2), 60),
    "300 rows": Case(shifted, 300),
    "300 rows, 10% positive": Case(partial(shifted, shares=RARE), 300),
    "300 rows, three classes": Case(partial(shifted, shares=THREE), 300),
    "300 rows, nearly separable": Case(partial(shifted, shift=3), 300),
    "2,500 rows": Case(shifted, 2_500),
    "2,500 rows, 5% positive": Case(partial(shifted, shares=(0.95, 0.05), shift=1), 2_500),
    "a holdout from 600 rows": Case(shifted, 600, {"holdout": 0.25}),
    "60 subjects": Case(subjects, 60 * VISITS, BY_SUBJECT),
    "1,200 rows in time order": Case(spells, 1_200, BY_TIME),
}
NOISE = {
    "17 rows": Case(partial(shifted, shift=0), 17),
    "300 rows": Case(partial(shifted, shift=0), 300),
    "300 rows, 10% positive": Case(partial(shifted, shares=RARE, shift=0), 300),
    "300 rows, three classes": Case(partial(shifted, shares=THREE, shift=0), 300),
    "100 rows, 60 columns": Case(partial(shifted, shift=0, columns=60), 100),
    "2,000 rows, 20 columns": Case(partial(shifted, shift=0, columns=20), 2_000),
    "60 subjects": Case(partial(subjects, shift=0), 60 * VISITS, BY_SUBJECT),
    "1,200 rows in time order": Case(partial(spells, shift=0), 1_200, BY_TIME),
}
