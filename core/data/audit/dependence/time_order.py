"""The order in time that rows follow, if they follow any: a date's, a counter's or the file's own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....arrays import Floats, Ints
from ....errors import InputError
from .names import suggests_time
from .persistence import MIN_ROWS, STRONG_DRIFT, drift, follows
from .survey import Survey

MIN_TIMES = 20
MANY_TIMES = 100
MIN_KNOWN = 0.85  # of the rows have a time
EVEN = 0.02  # of the range; a sample of evenly spaced values strays no further from its ranks
MAX_CLOCKS = 3
MAX_SERIES = 3  # columns tried as the one that tells several series apart


@dataclass(frozen=True)
class TimeOrder:
    column: str | None  # None: the file's order
    times: Floats  # for each of the survey's rows
    within_classes: bool = False


def find_time_order(survey: Survey) -> TimeOrder | None:
    if len(survey) < MIN_ROWS:
        return None
    dates, counters = _clocks(survey)
    for column in dates:
        if order := _by_column(survey, column, is_date=True):
            return order
    for column in counters:
        if order := _by_column(survey, column, is_date=False):
            return order
    return _by_file(survey)


def _clocks(survey: Survey) -> tuple[list[int], list[int]]:
    """Columns of dates, and of numbers that might count time: by name, or as whole or evenly spaced."""
    sample = survey.sample
    is_whole = ~(sample.values[:, :MIN_ROWS] % 1 > 0).any(axis=1)
    lowest = np.fmin.reduce(sample.values, axis=1, keepdims=True)
    spans = np.fmax.reduce(sample.values, axis=1, keepdims=True) - lowest
    misplaced = np.abs(sample.values[:, :MIN_ROWS] - lowest - sample.ranks[:, :MIN_ROWS] * spans)
    is_even = (misplaced <= spans * (2 / len(sample.y) if len(sample.y) == len(survey) else EVEN)).all(axis=1)
    dates, named, whole = [], [], []
    for position in np.flatnonzero(sample.distinct >= MIN_TIMES).tolist():
        if survey.guesses[position] == "date":
            dates.append(position)
        elif not survey.numeric[position]:
            continue
        elif suggests_time(survey.columns[position].name):
            named.append(position)
        elif 2 * sample.distinct[position] > len(sample.y) and (is_whole[position] or is_even[position]):
            whole.append(position)
    whole.sort(key=lambda position: survey.guesses[position] != "identifier")
    return dates[:MAX_CLOCKS], [*named, *whole][:MAX_CLOCKS]


def _by_column(survey: Survey, position: int, is_date: bool) -> TimeOrder | None:
    column = survey.columns[position]
    try:
        times = column.days()[survey.rows]
    except InputError:  # the day and the month cannot be told apart; the file's order may still show it
        return None
    known = ~np.isnan(times)
    if known.mean() < MIN_KNOWN:
        return None
    if not known.all():  # a row with no time takes that of the row above it
        times = times[np.maximum.accumulate(np.where(known, np.arange(len(times)), known.argmax()))]
    tied = 2 * survey.sample.distinct[position] <= len(survey.sample.y)
    # A few values that recur, such as hours or ages, are more like levels than times.
    whole = is_date or survey.sample.distinct[position] >= MANY_TIMES
    for rows in _stretches(survey, times):
        for ordered in _series(survey, rows, times, tied, whole):
            alternating = _runs(survey.y[ordered]) > len(np.unique(survey.y[ordered]))
            if alternating and follows(survey, ordered, position, times[ordered] if is_date else None):
                return TimeOrder(column.name, times)
    return None


def _by_file(survey: Survey) -> TimeOrder | None:
    times = np.arange(len(survey), dtype=np.float64)
    sizes = np.bincount(survey.y)
    if _runs(survey.y) > np.count_nonzero(sizes):
        dependent = any(follows(survey, rows) for rows in _stretches(survey, times))
        return TimeOrder(None, times) if dependent else None
    # Sorted by class, which is no time order unless each class is a recording of its own.
    for rows in _stretches(survey, times):
        drifts = drift(survey, rows)
        if len(drifts) > 1 and np.median(drifts) >= STRONG_DRIFT:
            starts = np.flatnonzero(np.diff(survey.y, prepend=-1))
            first = np.repeat(starts, sizes[survey.y[starts]])
            return TimeOrder(None, (times - first) / sizes[survey.y], within_classes=True)
    return None


def _runs(y: Ints) -> int:
    return int(np.count_nonzero(np.diff(y))) + 1


def _stretches(survey: Survey, times: Floats) -> Iterator[Ints]:
    """Rows in time order. Of many: a thinned series for slow changes, and a piece of it for quick ones."""
    rows = np.sort(survey.sample.rows)
    rows = rows[np.argsort(times[rows], kind="stable")]
    yield rows
    if len(rows) < len(survey):
        start = len(rows) // 2
        low, high = times[rows[[start, min(start + len(rows) ** 2 // len(survey), len(rows) - 1)]]]
        rows = np.flatnonzero((times >= low) & (times <= high))
        yield rows[np.argsort(times[rows], kind="stable")][: survey.sample_size]


def _series(survey: Survey, rows: Ints, times: Floats, tied: bool, whole: bool) -> Iterator[Ints]:
    """The rows as one series. Where times recur, also as one series after another, such as shop by shop."""
    if whole or not tied:
        yield rows
    if not tied:
        return
    distinct = survey.sample.distinct
    few = np.flatnonzero((distinct > 1) & (distinct * MIN_TIMES <= len(rows)))
    for position in few[np.argsort(-distinct[few], kind="stable")][:MAX_SERIES].tolist():
        series = survey.values(position, rows)
        order = np.argsort(series, kind="stable")
        repeated = (np.diff(series[order]) == 0) & (np.diff(times[rows[order]]) == 0)
        if not repeated.any():
            yield rows[order]
