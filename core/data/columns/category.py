"""The column type for labels, stored as places among the levels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...text import counted
from .base import Cells, Coding, Description, Doubt, Feature, Learned, Stored, Training
from .one_hot import MAX_LEVELS, OneHot
from .raw import RawColumn
from .spelling import BLANK, match

UNSEEN = "(unseen)"


@dataclass(frozen=True)
class CategoryFeature(Feature):
    levels: list[str]  # any other value has the code len(levels)

    type_name = "category"
    stored_as = Stored("category", ("name", "levels"))
    codings = (OneHot,)
    coded = True

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        return not column.numeric

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        categories = column.categories(merge="merged_labels" not in undo)
        return Cells(cls(column.name, categories.levels), categories.codes)

    def match(self, column: RawColumn) -> Cells:
        given = column.categories(merge=False)
        codes = self._codes(given.levels)[given.codes]
        filled = np.array([level != BLANK for level in given.levels])[given.codes]
        unseen = Doubt(
            "unseen_levels", filled & (codes == len(self.levels)), "was rare or absent in training"
        )
        return Cells(self, codes, [unseen])

    def _codes(self, labels: Sequence[str]) -> Ints:
        places = match(labels, self.levels)
        return np.array([len(self.levels) if place is None else place for place in places], np.int32)

    @classmethod
    def learn(cls, features: Sequence[Self], training: Training) -> list[Learned]:
        return [
            Learned(OneHot.learn(feature.name, feature.levels, training.rows.stored(feature.name)))
            for feature in features
        ]

    @property
    def labels(self) -> list[str]:
        return self.levels

    @property
    def width(self) -> int:
        return min(len(self.levels), MAX_LEVELS)

    def shown(self, stored: np.ndarray) -> pd.Series:
        return pd.Series(np.array([*self.levels, UNSEEN], object)[stored], name=self.name, dtype="str")

    def store(self, shown: pd.Series) -> Cells:
        codes, labels = pd.factorize(shown.astype("str").fillna(BLANK))
        return Cells(self, self._codes(list(labels))[codes])

    def describe(self, stored: np.ndarray) -> Description:
        if BLANK not in self.levels:
            return Description(0, counted(len(self.levels), "level"))
        missing = int((stored == self.levels.index(BLANK)).sum())
        return Description(missing, counted(len(self.levels) - 1, "level"))

    def for_saving(self, stored: np.ndarray, codings: Sequence[Coding]) -> Self:
        """Rare values could name people, and are treated like unseen ones anyway."""
        used = {level for coding in codings for level in coding.labels}
        return replace(self, levels=[level for level in self.levels if level in used])
