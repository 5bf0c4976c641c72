"""The column type for quantities. `scaling.py` encodes all such columns as one block."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError
from ...text import quoted
from .base import Cells, Description, Feature, Stored
from .raw import RawColumn


@dataclass(frozen=True)
class NumberFeature(Feature):
    type_name = "number"
    stored_as = Stored("number", ("name",))

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        return column.numeric

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        return Cells(cls(column.name), column.numbers)

    def match(self, column: RawColumn) -> Cells:
        if len(column.stray_rows) > max(len(column.numbers) / 2, 2):
            raise InputError(
                f"{quoted(self.name)} held numbers in training but holds text here; check the column."
            )
        return Cells(self, column.numbers)

    @property
    def scaled(self) -> bool:
        return True

    def shown(self, stored: np.ndarray) -> pd.Series:
        return pd.Series(stored, name=self.name)

    def store(self, shown: pd.Series) -> Cells:
        return Cells(self, shown.to_numpy(np.float64, na_value=np.nan))

    def describe(self, stored: np.ndarray) -> Description:
        low, high = np.fmin.reduce(stored), np.fmax.reduce(stored)
        return Description(int(np.isnan(stored).sum()), f"{low:,.6g} to {high:,.6g}")
