"""A 0/1 column for each level of a category."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ....arrays import Ints, Mask
from ..base import Coding, Rows, Stored

NEVER_POOLED_LEVELS = 10  # a column with no more levels than this keeps them all
RARE_LEVEL_ROWS = 5
MAX_LEVELS = 200
NO_COLUMN = -1
EITHER_LEVEL = -2  # a two-level column has one 0/1 column, and an unknown value is neither 0 nor 1


def unpooled(counts: Ints) -> Mask:
    """Which levels keep to themselves. The last count is that of unknown values, which never do."""
    kept = counts > 0
    if kept.sum() > NEVER_POOLED_LEVELS:
        kept = counts >= RARE_LEVEL_ROWS
        kept[np.argsort(-counts, kind="stable")[MAX_LEVELS:]] = False
    kept[-1] = False
    return kept


@dataclass(frozen=True)
class OneHot(Coding):
    source: str
    levels: list[str]
    slots: Ints  # each level's column, and last that of any other value
    share: float = 0.5  # of two levels, the share of training rows in the one that has the column

    stored_as = Stored("one_hot", ("source", "levels", "slots", "share"))
    gives = "levels"

    def __post_init__(self) -> None:
        in_range = (self.slots >= EITHER_LEVEL) & (self.slots <= len(self.levels))
        if self.slots.shape != (len(self.levels) + 1,) or not in_range.all() or not 0 <= self.share <= 1:
            raise ValueError("the levels and their columns do not fit together")

    @classmethod
    def learn(cls, name: str, levels: list[str], counts: Ints) -> Self:
        """`counts` has the training rows of each level, and last those of any other value."""
        kept = unpooled(counts)
        places = np.flatnonzero(kept)
        slots = np.arange(len(places) + 1, dtype=np.int32)
        if not counts[~kept].any():
            slots[-1] = NO_COLUMN
        if slots.max() < 2:  # two levels need one column, and one level needs none
            slots = np.maximum(slots - 1, NO_COLUMN)
        share = 0.5
        if slots.tolist() == [NO_COLUMN, 0, NO_COLUMN]:
            slots[-1] = EITHER_LEVEL
            share = float(counts[places[1]] / counts.sum())
        return cls(name, [levels[place] for place in places], slots, share)

    @property
    def names(self) -> list[str]:
        names = [""] * (int(self.slots.max(initial=NO_COLUMN)) + 1)
        for level, slot in zip([*self.levels, "(other)"], self.slots.tolist(), strict=True):
            if slot >= 0:
                names[slot] = f"{self.source} = {level or '(blank)'}"
        return names

    @property
    def labels(self) -> list[str]:
        return self.levels

    def encode(self, rows: Rows) -> Ints:
        return np.asarray(self.slots[self.places(rows)].take(rows.stored(self.source)))
