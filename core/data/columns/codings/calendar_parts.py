"""What models take from dates: the weekday, the hour, the month, and the days between two dates.

A part is kept only if it goes with the classes in the same way among the earlier and the later training
rows. A date that merely tracks how the data was collected then changes nothing.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints, spaced
from ..base import Coding, Rows, Stored, Training
from ..cells.dates import as_moments
from .association import MAX_ROWS, class_contrasts, p_value, whitened
from .scaling import Scaling, learn_scaling

SIGNIFICANCE = 0.0005  # for each of a date's eight forms, so noise passes about one fold in 250
MIN_AGREEMENT = 0.1  # of the evidence; two halves that agree perfectly share a quarter of it
MIN_CYCLES = 1.5
MIN_DATED_ROWS = 20
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
THURSDAY = 3  # 1 January 1970


class Cycle(NamedTuple):
    labels: Sequence[str]
    position: Callable[[Floats], Floats]  # from days since 1970 to a number from 0 up to len(labels)
    days: float


def _weekday(days: Floats) -> Floats:
    return (days + THURSDAY) % 7


def _hour(days: Floats) -> Floats:
    return (days % 1 * 24).round(6) % 24


def _month(days: Floats) -> Floats:
    moments = as_moments(days).dt
    return np.asarray(moments.month - 1 + (moments.day - 1) / 31, np.float64)


def _weekend(days: Floats) -> Floats:
    return np.where(_weekday(days) >= WEEKDAYS.index("Saturday"), 0, np.nan)


CYCLES = {
    "weekday": Cycle(WEEKDAYS, _weekday, 7),
    "weekend": Cycle(["yes"], _weekend, 7),
    "hour": Cycle([str(hour) for hour in range(24)], _hour, 1),
    "month": Cycle([str(month) for month in range(1, 13)], _month, 365),
}


@dataclass(frozen=True)
class CalendarPart(Coding):
    source: str
    part: str  # one of CYCLES

    @property
    def description(self) -> str:
        return self.part

    @abstractmethod
    def columns(self, days: Floats) -> Floats:
        """Spelled out, for the test of whether they matter."""


@dataclass(frozen=True)
class CalendarLevels(CalendarPart):
    """A 0/1 column for each weekday, hour or month."""

    stored_as = Stored("calendar_levels", ("source", "part"))
    gives = "levels"

    @property
    def names(self) -> list[str]:
        return [f"{self.part} of {self.source} = {label}" for label in CYCLES[self.part].labels]

    def encode(self, rows: Rows) -> Ints:
        return self._levels(rows.stored(self.source))

    def _levels(self, days: Floats) -> Ints:
        return np.nan_to_num(CYCLES[self.part].position(days), nan=-1).astype(np.int32)

    def columns(self, days: Floats) -> Floats:
        return np.asarray(self._levels(days)[:, None] == np.arange(len(self.names)), np.float64)


@dataclass(frozen=True)
class CalendarWaves(CalendarPart):
    """Sines and cosines over a cycle, which need far fewer rows than a column for each level."""

    harmonics: int

    stored_as = Stored("calendar_waves", ("source", "part", "harmonics"))
    gives = "flags"

    def __post_init__(self) -> None:
        if not 0 < self.harmonics <= len(CYCLES[self.part].labels):
            raise ValueError("the cycle has no such harmonic")

    @property
    def names(self) -> list[str]:
        waves = [f"{wave} {k + 1}" for wave in ("sine", "cosine") for k in range(self.harmonics)]
        return [f"{self.part} of {self.source}, {wave}" for wave in waves]

    def encode(self, rows: Rows) -> Floats:
        return self.columns(rows.stored(self.source))

    def columns(self, days: Floats) -> Floats:
        cycle = CYCLES[self.part]
        angles = np.outer(2 * np.pi * cycle.position(days) / len(cycle.labels), np.arange(self.harmonics) + 1)
        return np.asarray(np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)])))


@dataclass(frozen=True)
class DateGap(Coding):
    """The days from one date to another, standardised."""

    source: str
    start: str
    scaling: Scaling

    stored_as = Stored("date_gap", ("source", "start", "scaling"))
    gives = "numbers"

    @property
    def names(self) -> list[str]:
        return [f"days from {self.start} to {self.source}"]

    @property
    def inputs(self) -> list[str]:
        return [self.source, self.start]

    @property
    def description(self) -> str:
        return self.names[0]

    def encode(self, rows: Rows) -> Floats:
        gaps = (rows.stored(self.source) - rows.stored(self.start))[:, None]
        encoded = np.empty(gaps.shape)
        self.scaling.write(gaps, np.arange(len(gaps)), encoded)
        return encoded


def calendar_parts(name: str, training: Training, must_recur: bool) -> list[Coding]:
    """Of each part that matters, the form that Akaike's criterion prefers."""
    days = training.rows.stored(name)
    rows = _dated_rows(days)
    if len(rows) < MIN_DATED_ROWS:
        return []
    days = days[rows]
    forms: list[list[CalendarPart]] = [[CalendarLevels(name, "weekend"), CalendarLevels(name, "weekday")]]
    for part in ("hour", "month"):
        forms.append([CalendarWaves(name, part, 1), CalendarWaves(name, part, 2), CalendarLevels(name, part)])
    chosen: list[Coding] = []
    for candidates in forms:
        cycle = CYCLES[candidates[0].part]
        if must_recur and np.ptp(days) < MIN_CYCLES * cycle.days:
            continue
        if candidates[0].part == "hour" and not np.ptp(_hour(days)):
            continue
        halves = [days] if must_recur else []
        gains = [_gain(form.columns(days), training.y[rows], training.classes, halves) for form in candidates]
        if max(gains) > 0:
            chosen.append(candidates[int(np.argmax(gains))])
    return chosen


def date_gap(first: str, second: str, training: Training) -> list[Coding]:
    """The days between two dates, counted from the one that usually comes first, if they matter."""
    gaps = training.rows.stored(second) - training.rows.stored(first)
    rows = _dated_rows(gaps)
    if len(rows) < MIN_DATED_ROWS:
        return []
    if np.median(gaps[rows]) < 0:
        return date_gap(second, first, training)
    rounded = gaps[rows].round(6)
    ranks = np.searchsorted(np.sort(rounded), rounded) / len(rows)
    halves = [training.rows.stored(name)[rows] for name in (first, second)]
    if not _gain(np.column_stack([ranks, ranks**2]), training.y[rows], training.classes, halves):
        return []
    scaling, _ = learn_scaling(gaps[:, None], np.arange(len(gaps)), 1, True, training.undo)
    return [DateGap(second, first, scaling)]


def _dated_rows(days: Floats) -> Ints:
    known = np.flatnonzero(~np.isnan(days))
    return known[spaced(len(known), MAX_ROWS)]


def _gain(columns: Floats, y: Ints, classes: int, dates: list[Floats]) -> float:
    """χ² less twice its degrees of freedom; 0 if chance explains it or the halves of a date disagree."""
    columns = whitened(columns)
    chi_square = float((class_contrasts(columns, y, classes) ** 2).sum())
    freedom = columns.shape[1] * (classes - 1)
    if not freedom or p_value(chi_square, columns.shape[1], classes) >= SIGNIFICANCE:
        return 0.0
    sizes = np.maximum(np.bincount(y, minlength=classes), 1)[:, None]
    for days in dates:
        order = np.argsort(days, kind="stable")
        earlier, later = (
            np.eye(classes)[y[half]].T @ (columns[half] - columns[half].mean(axis=0))
            for half in np.array_split(order, 2)
        )
        if (earlier * later / sizes).sum() < MIN_AGREEMENT * (chi_square - freedom):
            return 0.0
    return max(chi_square - 2 * freedom, 1.0)
