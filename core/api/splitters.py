"""From a scikit-learn splitter to a plan."""

from itertools import islice
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.table import Table
from ..errors import InputError
from ..evaluation.splits import Plan
from ..evaluation.splits_given import MAX_SPLITS, plan_from_splits
from ..text import counted, printable


def plan_from_splitter(splitter: Any, table: Table, dataset: Dataset, group: str | None) -> Plan:
    """The splitter sees every row of the user's table, so it gives the folds that it gives scikit-learn."""
    try:
        pairs = splitter
        if hasattr(splitter, "split") and not isinstance(splitter, str):
            groups = _values(table, group) if group else None
            pairs = splitter.split(np.zeros((len(table), 1)), _values(table, dataset.target), groups)
        splits = [(training, test) for training, test in islice(pairs, MAX_SPLITS + 1)]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The splits cannot be made ({printable(str(error)).rstrip('.')}); give a scikit-learn splitter, "
            "with the group column if it needs one, or a list of (training, test) positions.",
            setting="cv",
        ) from None
    origin = "that were given" if pairs is splitter else f"from {type(splitter).__name__}"
    return plan_from_splits(dataset, splits, f"{counted(len(splits), 'split')} {origin}", len(table))


def _values(table: Table, name: str) -> np.ndarray:
    """Numbers stay numbers, since some splitters deal the values in sorted order."""
    column = table.names.index(table.require(name))
    cells = table.cells[column]
    if isinstance(cells, np.ndarray) and (cells == np.trunc(cells)).all():
        return cells
    return np.asarray(table.text(column).to_numpy(zero_copy_only=False))
