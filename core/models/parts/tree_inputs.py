"""What trees split on: whole categories, and numbers with their gaps."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...matrix import Matrix
from ..training import TrainingSet
from .screening import telling_columns

MAX_LEVELS = 255  # scikit-learn's boosting takes no more
# A wider table gives trees only its most telling columns.
MAX_NUMBERS = 100
MAX_ENCODED = 300
FEWEST_LEAVES = 10


@dataclass(frozen=True)
class TreeInputs:
    """The categories come first, each as its level's place in `levels`. An unknown level is a gap."""

    categories: Ints  # positions in `Matrix.hot`
    levels: list[Ints]  # for each category, the values of `Matrix.hot` that it takes, in rising order
    numbers: Ints  # encoded columns, in rising order

    def __post_init__(self) -> None:
        sizes_fit = all(0 < len(levels) <= MAX_LEVELS for levels in self.levels)
        if len(self.levels) != len(self.categories) or not sizes_fit or (self.numbers < 0).any():
            raise ValueError("the trees' inputs are malformed")

    @classmethod
    def encoded(cls, train: TrainingSet) -> TreeInputs:
        """The encoded columns as they are, for trees that can only cut numbers."""
        return cls(np.empty(0, np.int64), [], telling_columns(train, np.arange(train.X.width), MAX_ENCODED))

    @classmethod
    def with_categories(cls, train: TrainingSet) -> TreeInputs:
        categories = []
        levels = []
        numbers = list(range(train.X.dense.shape[1]))
        for position, column in enumerate(train.X.hot.T):
            values, counts = np.unique(column, return_counts=True)
            if np.count_nonzero(values >= 0) > 1:
                categories.append(position)
                levels.append(np.sort(values[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]))
            elif values[-1] >= 0:  # one 0/1 column says it all, and a number is quicker to split on
                numbers.append(int(values[-1]))
        if not numbers and not categories:  # nothing varies, but a tree needs an input
            numbers = [0]
        kept = telling_columns(train, np.array(numbers, np.int64), MAX_NUMBERS)
        return cls(np.array(categories, np.int64), levels, kept)

    def same_as(self, other: TreeInputs) -> bool:
        mine = [self.categories, self.numbers, *self.levels]
        theirs = [other.categories, other.numbers, *other.levels]
        return len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs, strict=True))

    def __len__(self) -> int:
        return len(self.categories) + len(self.numbers)

    @property
    def columns(self) -> Ints:
        """The encoded column behind each input. A category is named by one of its one-hot columns."""
        return np.array([*(levels[-1] for levels in self.levels), *self.numbers], np.int64)

    def of(self, X: Matrix) -> Floats:
        values = np.empty((len(X), len(self)))
        for j, (position, levels) in enumerate(zip(self.categories, self.levels, strict=True)):
            places = np.searchsorted(levels, X.hot[:, position]).clip(max=len(levels) - 1)
            values[:, j] = np.where(levels[places] == X.hot[:, position], places, np.nan)
        values[:, len(self.categories) :] = X.columns(self.numbers)
        return values


def leaf_rows(train: TrainingSet, wanted: int) -> int:
    """The fewest rows in a leaf, lowered where a tiny table could not be cut at all."""
    return max(min(wanted, len(train) // FEWEST_LEAVES), 1)
