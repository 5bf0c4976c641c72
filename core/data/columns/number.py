"""The column type for quantities. `codings.scaling` encodes all such columns as one block."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...errors import InputError
from ...text import quoted
from .base import Cells, Description, Doubt, Feature, Stored, Tally, tallied
from .cells.raw import Numbers, RawColumn
from .codings.gaps import GapFlag
from .conversion import settled_numbers, settled_percentages, unit_doubts
from .usual import Usual, blank_doubts

BINS = 30
STRAY = "a word or an infinity in place of a number"


@dataclass(frozen=True)
class NumberFeature(Feature):
    unit: str | None = None  # None: not recorded
    stand_ins: list[float] = field(default_factory=list)  # values that mean missing
    usual: Usual | None = None

    type_name = "number"
    stored_as = Stored("number", ("name", "unit", "stand_ins", "usual"))
    codings = (GapFlag,)

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        return column.numeric

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        return Cells(cls(column.name, column.unit), column.numbers, _stray_doubts(column.own_numbers))

    def match(self, column: RawColumn) -> Cells:
        numbers, doubts = settled_numbers(column, self.unit, self.usual)
        values = numbers.values
        if numbers.stray is not None and numbers.stray.sum() > max(len(values) / 2, 2):
            holds = f"text, or a unit other than {quoted(self.unit)}," if self.unit else "text"
            raise InputError(
                f"{quoted(self.name)} held numbers in training but holds {holds} here; check the column."
            )
        doubts += _stray_doubts(numbers)
        if self.stand_ins:
            values = np.where(np.isin(values, self.stand_ins), np.nan, values)
        if not self.usual:
            return Cells(self, values, doubts)
        doubts += unit_doubts(column, self.unit)
        values, converted = settled_percentages(column, values, self.unit, self.usual)
        doubts += converted
        blank = np.isnan(values) if numbers.stray is None else np.isnan(values) & ~numbers.stray
        doubts += blank_doubts(blank, self.usual.missing_rate)
        doubts += self.usual.range_doubts(values)
        return Cells(self, values, doubts, self.usual.drifted(values))

    @property
    def scaled(self) -> bool:
        return True

    @property
    def details(self) -> list[str]:
        return [f"{code:.10g} means missing" for code in self.stand_ins]

    def shown(self, stored: np.ndarray) -> pd.Series:
        return pd.Series(stored, name=self.name)

    def store(self, shown: pd.Series) -> Cells:
        return Cells(self, shown.to_numpy(np.float64, na_value=np.nan))

    def describe(self, stored: np.ndarray) -> Description:
        low, high = np.fmin.reduce(stored), np.fmax.reduce(stored)
        return Description(
            int(np.isnan(stored).sum()), f"{low:,.6g} to {high:,.6g} {self.unit or ''}".strip()
        )

    def tally(self, stored: np.ndarray, y: Ints, classes: int) -> Tally:
        """A short run of whole numbers gets a bin for each. Wild values fall into the end bins."""
        usual = Usual.of(stored)
        low, high = (usual.low, usual.high) if usual else (0, 0)
        if high - low < 2 * BINS and not (np.nan_to_num(stored) % 1).any():
            count, start, step = int(high - low) + 1, low - 0.5, 1.0
        else:
            count, start, step = BINS, low, (high - low) / BINS or 1
        bins = np.nan_to_num(((stored - start) // step).clip(0, count - 1), nan=-1).astype(int)
        return tallied(bins, start + step * (np.arange(count) + 0.5), y, classes)

    def summarised(self, stored: np.ndarray) -> Self:
        return replace(self, usual=Usual.of(stored))


def _stray_doubts(numbers: Numbers) -> list[Doubt]:
    return [] if numbers.stray is None else [Doubt("stray_values", numbers.stray, STRAY)]
