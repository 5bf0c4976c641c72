"""The order in time that rows follow, if they follow any: a date's, a counter's or the file's own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....arrays import Floats, Ints, Mask
from ....errors import InputError
from .keys import group_numbers
from .names import suggests_time
from .persistence import MIN_ROWS, STRONG_DRIFT, drift, follows, memory
from .survey import Survey

MIN_TIMES = 20
MANY_TIMES = 100
MIN_KNOWN = 0.85  # of the rows have a time
EVEN = 0.02  # of the range; a sample of evenly spaced values strays no further from its ranks
MAX_CLOCKS = 3
WANDER_PARTS = 20
WANDERING = 0.3  # the autocorrelation, one such part of a recording apart
MAX_SERIES = 3  # columns tried as the one that tells several series apart


@dataclass(frozen=True)
class TimeOrder:
    column: str | None  # None: the file's order
    times: Floats  # for each of the survey's rows
    gap: float  # how long a label's trace lasts, in the units of `times`
    series: Ints | None = None  # where several run side by side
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
    """Columns of dates, and of numbers that might count time, by their name or by their values."""
    counting = _counting(survey)
    dates: list[int] = []
    named: list[int] = []
    unnamed: list[int] = []
    for position in np.flatnonzero(survey.sample.distinct >= MIN_TIMES).tolist():
        if survey.guesses[position] == "date":
            dates.append(position)
        elif survey.numeric[position] and suggests_time(survey.columns[position].name):
            named.append(position)
        elif survey.numeric[position] and counting[position]:
            unnamed.append(position)
    unnamed.sort(key=lambda position: survey.guesses[position] != "identifier")
    return dates[:MAX_CLOCKS], [*named, *unnamed][:MAX_CLOCKS]


def _counting(survey: Survey) -> Mask:
    """Whether each column's values mostly differ, and are whole or evenly spaced."""
    sample = survey.sample
    size = len(sample.y)
    head = sample.values[:, :MIN_ROWS]
    whole = ~(head % 1 > 0).any(axis=1)
    lowest = np.fmin.reduce(sample.values, axis=1, keepdims=True)
    spans = np.fmax.reduce(sample.values, axis=1, keepdims=True) - lowest
    misplaced = np.abs(head - lowest - sample.ranks[:, :MIN_ROWS] * spans)
    tolerance = 2 / size if size == len(survey) else EVEN
    even = (misplaced <= tolerance * spans).all(axis=1)
    return np.asarray((2 * sample.distinct > size) & (whole | even))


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
    as_one_series = is_date or not tied or survey.sample.distinct[position] >= MANY_TIMES
    readings: list[Ints | None] = [None] if as_one_series else []
    if tied and (side_by_side := _series(survey, times)) is not None:
        readings.insert(0, side_by_side)
    for series in readings:
        for rows in _stretches(survey, times):
            # Several series are read one after another, such as shop by shop.
            ordered = rows if series is None else rows[np.argsort(series[rows], kind="stable")]
            alternating = _runs(survey.y[ordered]) > len(np.unique(survey.y[ordered]))
            if alternating and follows(survey, ordered, position, times[ordered] if is_date else None):
                return TimeOrder(column.name, times, _gap(survey, ordered, times), series)
    return None


def _by_file(survey: Survey) -> TimeOrder | None:
    times = np.arange(len(survey), dtype=np.float64)
    sizes = np.bincount(survey.y)
    if _runs(survey.y) > np.count_nonzero(sizes):
        dependent = (rows for rows in _stretches(survey, times) if follows(survey, rows))
        return next((TimeOrder(None, times, _gap(survey, rows, times)) for rows in dependent), None)
    # Sorted by class, which is no time order unless each class is a recording of its own.
    stretches = list(_stretches(survey, times))
    if all(drift(survey, rows, 1) < STRONG_DRIFT for rows in stretches):
        return None
    # Columns that wander all through a recording would tell any two stretches apart, whatever their class.
    whole = stretches[0]
    lag = len(whole) // (WANDER_PARTS * int(np.count_nonzero(sizes)))
    if drift(survey, whole, max(lag, 1)) >= WANDERING:
        return TimeOrder(None, times, 0)
    starts = np.flatnonzero(np.diff(survey.y, prepend=-1))
    first = np.repeat(starts, sizes[survey.y[starts]])
    return TimeOrder(None, (times - first) / sizes[survey.y], 0, survey.y, within_classes=True)


def _gap(survey: Survey, rows: Ints, times: Floats) -> float:
    lag = memory(survey.y[rows])
    return float(np.median(times[rows[lag:]] - times[rows[:-lag]]).clip(0))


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


def _series(survey: Survey, times: Floats) -> Ints | None:
    """Where times recur: the codes of a column that tells apart the rows of each time."""
    sample = survey.sample
    few = np.flatnonzero((sample.distinct > 1) & (sample.distinct * MIN_TIMES <= len(sample.y)))
    for position in few[np.argsort(-sample.distinct[few], kind="stable")][:MAX_SERIES].tolist():
        pairs = group_numbers([sample.places[position], times[sample.rows]])
        if pairs.max() + 1 == len(pairs):
            return group_numbers([survey.values(position)])
    return None
