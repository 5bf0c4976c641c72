"""The column type for dates and times, stored as days since 1970."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .base import Cells, Description, Feature, Stored
from .dates import as_days, as_moments, looks_like_date
from .raw import RawColumn

DATED_SHARE = 0.8


@dataclass(frozen=True)
class DateFeature(Feature):
    order: str | None = None  # which of the day and the month came first

    type_name = "date"
    stored_as = Stored("date", ("name", "order"))

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        if column.numeric:
            return False
        return sum(map(looks_like_date, column.sample)) > DATED_SHARE * len(column.sample)

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        return Cells(cls(column.name, None if column.numeric else column.date_order), column.days())

    def match(self, column: RawColumn) -> Cells:
        return Cells(self, column.days(self.order))

    @property
    def scaled(self) -> bool:
        return True

    def shown(self, stored: np.ndarray) -> pd.Series:
        return as_moments(stored).rename(self.name)

    def store(self, shown: pd.Series) -> Cells:
        return Cells(self, as_days(pd.to_datetime(shown, utc=True)))

    def describe(self, stored: np.ndarray) -> Description:
        first, last = as_moments(np.array([np.fmin.reduce(stored), np.fmax.reduce(stored)])).dt.date
        return Description(int(np.isnan(stored).sum()), f"{first} to {last}")
