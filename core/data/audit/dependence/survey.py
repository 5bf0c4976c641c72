"""The table as the checks on its rows see it: every column, whatever is used and however it is typed."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....arrays import Floats, Ints, Mask, spaced
from ....caching import cached_property
from ....errors import InputError
from ...columns.cells.spelling import BLANK
from ...columns.column import Column, Columns

MIN_SAMPLE = 2_000
ROWS_PER_ROOT = 20  # a sample of 20√n rows holds 200 pairs even if each subject has just two rows
MAX_COLUMNS = 48
END_COLUMNS = 8  # keys and dates tend to stand first or last
CONTINUOUS_VALUES = 20


def guess(column: Column) -> str:
    """What the column holds. One that cannot be read without a setting is taken as plain text."""
    try:
        return column.guess
    except InputError:
        return "unreadable"


def is_numeric(column: Column) -> bool:
    return column.numeric and guess(column) != "unreadable"


def cell_values(column: Column) -> NDArray[Any]:
    """Numbers, or else codes that are equal where the texts mean the same. A blank is NaN."""
    if is_numeric(column):
        return column.numbers
    if guess(column) == "category":
        categories = column.categories()
        codes = categories.codes
        blanks = [code for code, level in enumerate(categories.levels) if level == BLANK]
        return np.where(codes == blanks[0], np.nan, codes) if blanks else codes
    return (
        column.codes if column.filled.all() else np.where(column.filled[column.codes], column.codes, np.nan)
    )


def kappa(first: Ints, second: Ints) -> float:
    """Cohen's kappa: 1 if the two lists of classes agree, and 0 if they do so no more than by chance."""
    if not len(first):
        return 0
    n_classes = int(max(first.max(), second.max())) + 1
    chance = np.bincount(first, minlength=n_classes) @ np.bincount(second, minlength=n_classes)
    differing_by_chance = 1 - chance / len(first) ** 2
    return float(1 - (first != second).mean() / differing_by_chance) if differing_by_chance else 0


@dataclass(frozen=True)
class Sample:
    """Some rows of the surveyed columns. Each array has a row for each column."""

    rows: Ints  # among the survey's
    y: Ints
    values: Floats
    numeric: Mask

    @cached_property
    def _sorting(self) -> tuple[Ints, Mask]:
        """For each column, the positions of its values from the lowest, and where each new value starts."""
        filled = np.where(np.isnan(self.values), np.inf, self.values)
        order = filled.argsort(axis=1)
        order += np.arange(len(order))[:, None] * order.shape[1]  # into the flat array, which is quicker
        ordered = filled.take(order)
        starts = np.ones(ordered.shape, np.bool_)
        starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        return order, starts

    @cached_property
    def places(self) -> Ints:
        """Twice the mean position of each value in its sorted column, in which blanks come last."""
        order, starts = self._sorting
        size = len(self.y)
        firsts = np.flatnonzero(starts)
        lengths = np.diff(firsts, append=starts.size)
        places = np.empty(order.shape, np.min_scalar_type(2 * size))  # 16 bits get a radix sort
        places.put(order, np.repeat((2 * (firsts % size) + lengths).astype(places.dtype), lengths))
        return places

    @cached_property
    def ranks(self) -> Floats:
        """The places, between 0 and 1."""
        return np.asarray(self.places * np.float32(0.5 / len(self.y)), np.float32)

    @cached_property
    def distinct(self) -> Ints:
        return np.asarray(np.count_nonzero(self._sorting[1], axis=1))

    @cached_property
    def tied_labels(self) -> Floats:
        """For each column, roughly the kappa between the labels of rows with the same value."""
        order, starts = self._sorting
        tied = ~starts[:, 1:] & ~np.isnan(self.values).take(order[:, 1:])
        labels = np.tile(self.y.astype(np.uint16), len(order)).take(order)
        differing = np.count_nonzero(tied & (labels[:, 1:] != labels[:, :-1]), axis=1)
        by_chance = 1 - np.square(np.bincount(self.y) / len(self.y)).sum()
        return np.asarray(1 - differing / np.maximum(np.count_nonzero(tied, axis=1) * by_chance, 1e-9))

    @property
    def continuous(self) -> Mask:
        return self.numeric & (self.distinct > CONTINUOUS_VALUES)

    @cached_property
    def within_class(self) -> Floats:
        """The ranks less their class's mean, so that sharing a class does not make two rows alike."""
        return centred(self.ranks, self.y)


def centred(values: Floats, groups: Ints) -> Floats:
    """Each row of `values`, less its mean within each group of positions."""
    sizes = np.maximum(np.bincount(groups), 1)
    means = np.array([np.bincount(groups, row) for row in values]).reshape(len(values), len(sizes)) / sizes
    return np.asarray(values - means[:, groups])


class Survey:
    """The labelled rows of a table, and a bounded choice of its columns."""

    def __init__(self, columns: Columns, target: str, rows: Ints, y: Ints) -> None:
        others = [column for name, column in columns.by_name.items() if name != target]
        self.columns = _chosen(others)
        self.rows = rows
        self.y = y
        self._values = [cell_values(column) for column in self.columns]
        self.guesses = [guess(column) for column in self.columns]
        self.numeric = np.array(
            [is_numeric(column) and guess(column) != "category" for column in self.columns]
        )
        self.measured = np.isin(self.guesses, ["number", "category"])  # as against naming or dating the row
        self.sample_size = max(MIN_SAMPLE, ROWS_PER_ROOT * isqrt(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, column: int, rows: Ints | None = None) -> NDArray[Any]:
        return self._values[column][self.rows if rows is None else self.rows[rows]]

    def block(self, columns: Iterable[int], rows: Ints) -> Floats:
        """Some rows' values, with a row for each of `columns`."""
        positions = self.rows[rows]
        return np.array([self._values[column][positions] for column in columns], np.float64)

    def take(self, rows: Ints) -> Sample:
        return Sample(rows, self.y[rows], self.block(range(len(self.columns)), rows), self.numeric)

    @cached_property
    def sample(self) -> Sample:
        """Rows in random order; all of them, if there are few."""
        size = min(self.sample_size, len(self))
        return self.take(np.random.default_rng(0).choice(len(self), size, replace=False))


def _chosen(columns: list[Column]) -> list[Column]:
    """Of many columns: those at both ends, some that are not plain numbers, and a spread of the rest."""
    if len(columns) <= MAX_COLUMNS:
        return columns
    positions = np.arange(len(columns))
    unusual = np.flatnonzero([guess(column) != "number" for column in columns])
    share = MAX_COLUMNS // 2 - END_COLUMNS
    parts = [
        positions[:END_COLUMNS],
        positions[-END_COLUMNS:],
        unusual[spaced(len(unusual), share)],
        spaced(len(columns), share),
    ]
    return [columns[position] for position in np.unique(np.concatenate(parts))]
