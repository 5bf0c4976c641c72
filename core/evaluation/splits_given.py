"""A plan from splits that the user made, as any scikit-learn splitter gives them."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Ints
from ..data.audit.dependence.wording import on_both_sides, overruled_notices
from ..data.dataset import Dataset
from ..errors import InputError
from ..folds import TRAINING, Dependence, Sides
from .splits import Plan

MAX_SPLITS = 2_000


def plan_from_splits(
    dataset: Dataset, splits: Iterable[tuple[ArrayLike, ArrayLike]], description: str, table_rows: int
) -> Plan:
    """Follow `splits` exactly. They give positions among `table_rows`; rows that were set aside drop out."""
    given = list(islice(splits, MAX_SPLITS + 1))
    if len(given) > MAX_SPLITS:
        raise InputError(f"There are over {MAX_SPLITS:,} splits; use fewer.", setting="cv")
    row_at = np.full(table_rows, -1)
    row_at[dataset.positions] = np.arange(len(dataset))
    sides = [(_rows(training, row_at), _rows(test, row_at)) for training, test in given]
    sides = [(training, test) for training, test in sides if len(test)]
    if not sides:
        raise InputError("No split has a labelled row to test on; use another splitter.", setting="cv")
    for training, test in sides:
        if not len(training):
            raise InputError("A split has no labelled row to train on; use another splitter.", setting="cv")
        if np.isin(test, training).any():
            raise InputError("A split tests rows that it trains on; keep its sides apart.", setting="cv")

    n_folds = _folds_per_repeat(sides, len(dataset))
    assignments = np.full((len(sides) // n_folds, len(dataset)), TRAINING, np.int16)
    for number, (_, test) in enumerate(sides):
        repeat, fold = divmod(number, n_folds)
        assignments[repeat, test] = fold
    structure = dataset.structure
    units = structure.dependence.units
    times = np.arange(len(dataset), dtype=float) if structure.times is None else structure.times
    forwards = all(times[training].max() <= times[test].min() for training, test in sides)
    mixes_units = any(on_both_sides(units, training, test) for training, test in sides)
    return Plan(
        assignments,
        n_folds,
        description,
        Dependence(units, times if forwards else None),
        structure.unit_name,
        overruled_notices(structure, "the splits that you gave", mixes_units, not forwards),
        given_training=[training for training, _ in sides],
    )


def table_splits(dataset: Dataset, plan: Plan) -> list[Sides]:
    """The plan's splits as positions in the user's table, which scikit-learn takes as `cv`."""
    if dataset.test_rows:
        raise InputError("The test rows are in a file of their own, so there are no folds to take away.")
    positions = dataset.positions
    return [(positions[plan.training_rows(n)], positions[plan.test_rows(n)]) for n in range(len(plan))]


def _rows(positions: ArrayLike, row_at: Ints) -> Ints:
    """The dataset's rows at these positions of the table, which may also be given as a mask."""
    given = np.asarray(positions)
    try:
        rows = row_at[given if given.size else np.empty(0, np.int64)].ravel()
    except IndexError:
        raise InputError(
            f"A split must give positions among the table's {len(row_at):,} rows.", setting="cv"
        ) from None
    return np.sort(rows[rows >= 0])


def _folds_per_repeat(sides: list[Sides], n_rows: int) -> int:
    """How many splits in a row test different rows; 1 if that is not the same all the way through."""
    tested = np.zeros(n_rows, np.bool_)
    n_folds = 0
    for _, test in sides:
        if tested[test].any():
            break
        tested[test] = True
        n_folds += 1
    if len(sides) % n_folds:
        return 1
    for start in range(n_folds, len(sides), n_folds):
        rows = np.concatenate([test for _, test in sides[start : start + n_folds]])
        if len(pd.unique(rows)) < len(rows):
            return 1
    return n_folds
