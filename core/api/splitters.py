"""From a scikit-learn splitter to a plan, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.table import Table
from ..errors import InputError
from ..evaluation.splits import Plan
from ..evaluation.splits_given import MAX_SPLITS, plan_from_splits
from ..folds import Sides
from ..text import counted, printable


@dataclass(frozen=True, repr=False)
class Folds:
    """A comparison's splits, which scikit-learn takes as `cv`. Rows that were set aside are in none."""

    splits: list[Sides]

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Sides]:
        return iter(self.splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.splits)

    def __repr__(self) -> str:
        return f"<Folds: {len(self.splits)} splits>"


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
