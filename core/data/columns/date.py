"""The column type for dates and times, stored as days since 1970."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...errors import InputError
from ...text import quoted
from .base import Cells, Description, Doubt, Feature, Learned, Stored, Tally, Training, tallied
from .cells.dates import as_days, as_moments, looks_like_date, numbered_days
from .cells.raw import RawColumn
from .codings.calendar_parts import CalendarLevels, CalendarWaves, DateGap, calendar_parts, date_gap
from .usual import Usual, blank_doubts

DATED_SHARE = 0.8
MAX_PAIRED_DATES = 6
MAX_PERIODS = 24
NEAR_DAYS = 30 * 365  # a number is taken for a date only if that lands this near to the training dates


@dataclass(frozen=True)
class DateFeature(Feature):
    order: str | None = None  # which of the day and the month came first
    counted: bool = True  # whether the count of days is itself a column, which only the user can ask for
    numbered: bool = False  # whether training held plain numbers, which are taken as they are
    usual: Usual | None = None

    type_name = "date"
    stored_as = Stored("date", ("name", "order", "counted", "numbered", "usual"))
    codings = (CalendarLevels, CalendarWaves, DateGap)

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        if column.numeric:
            return column.holds_packed_dates
        return sum(map(looks_like_date, column.sample)) > DATED_SHARE * len(column.sample)

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        days = column.days()
        stray = _stray(column, days)
        if chosen and stray.rows.sum() > (~np.isnan(days)).sum():
            raise InputError(
                f"{quoted(column.name)} has the type date, but most of its cells are not dates; give it "
                "another type.",
                setting="types",
            )
        numbered = column.numeric and not column.holds_packed_dates
        return Cells(cls(column.name, column.date_order, chosen, numbered), days, [stray])

    def match(self, column: RawColumn) -> Cells:
        days = self._days(column)
        stray = _stray(column, days)
        if stray.rows.sum() > max(len(days) / 2, 2):
            raise InputError(
                f"{quoted(self.name)} held dates in training, but most of its cells here are not dates; "
                "write them as 2021-08-25."
            )
        if not self.usual:
            return Cells(self, days, [stray])
        doubts = [stray, *blank_doubts(column.blank_rows, self.usual.missing_rate)]
        if not self.counted:  # later dates are to be expected, and have the same weekdays
            return Cells(self, days, doubts)
        return Cells(self, days, [*doubts, *self.usual.range_doubts(days)], self.usual.drifted(days))

    def _days(self, column: RawColumn) -> Floats:
        if column.numeric:
            return (
                column.numbers
                if self.numbered or not self.usual
                else _nearest_reading(column.numbers, self.usual)
            )
        days = column.days(self.order)
        if self.usual and np.isnan(days).any():
            return np.where(np.isnan(days), _nearest_reading(column.numbers, self.usual), days)
        return days

    @classmethod
    def learn(cls, features: Sequence[Self], training: Training) -> list[Learned]:
        codings = []
        dates = [feature for feature in features if not feature.numbered]
        for feature in dates:
            codings += calendar_parts(feature.name, training, must_recur=not feature.counted)
        for first, second in combinations(dates[:MAX_PAIRED_DATES], 2):
            if not (first.counted and second.counted):  # else their difference is there already
                codings += date_gap(first.name, second.name, training)
        return [Learned(coding) for coding in codings]

    @property
    def scaled(self) -> bool:
        return self.counted

    @property
    def direct(self) -> bool:
        return self.counted

    @property
    def details(self) -> list[str]:
        return ["days since 1970"] if self.counted else []

    def shown(self, stored: np.ndarray) -> pd.Series:
        return as_moments(stored).rename(self.name)

    def store(self, shown: pd.Series) -> Cells:
        return Cells(self, as_days(pd.to_datetime(shown, utc=True)))

    def typical(self, stored: np.ndarray) -> str:
        known = stored[~np.isnan(stored)]
        return str(as_moments(known.mean(keepdims=True))[0]) if len(known) else ""

    def describe(self, stored: np.ndarray) -> Description:
        first, last = as_moments(np.array([np.fmin.reduce(stored), np.fmax.reduce(stored)])).dt.date
        return Description(int(np.isnan(stored).sum()), f"{first} to {last}")

    def tally(self, stored: np.ndarray, y: Ints, classes: int) -> Tally:
        """By day, month or year, whichever is the finest to give few enough bars."""
        moments = as_moments(stored).to_numpy()
        for unit in ("D", "M", "Y"):
            places, periods = pd.factorize(moments.astype(f"datetime64[{unit}]"), sort=True)
            if len(periods) <= MAX_PERIODS:
                break
        labels = np.asarray(periods).astype(f"datetime64[{unit}]").astype(str).astype(object)
        return tallied(places, labels, y, classes)

    def summarised(self, stored: np.ndarray) -> Self:
        return replace(self, usual=Usual.of(stored))


def _stray(column: RawColumn, days: Floats) -> Doubt:
    undated = np.isnan(days)
    return Doubt(
        "stray_values",
        undated & ~column.blank_rows if undated.any() else undated,
        "something that is not a date",
    )


def _nearest_reading(numbers: Floats, usual: Usual) -> Floats:
    """Numbers in place of dates, read in whichever way puts most of them near the training dates."""
    readings = numbered_days(numbers)
    distances = [
        np.nan_to_num(np.abs(days - days.clip(usual.low, usual.high)), nan=np.inf) for days in readings
    ]
    known = ~np.isnan(numbers)
    best = int(np.argmin([np.median(distance[known]) if known.any() else 0 for distance in distances]))
    return np.where(distances[best] <= NEAR_DAYS, readings[best], np.nan)
