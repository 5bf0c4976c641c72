"""Rows that follow one another in time, as against rows that merely carry a date or were sorted.

A shuffled split misleads when two things hold together: neighbouring rows share a label for reasons that
the columns do not explain, and the columns change slowly enough to show which rows are neighbours.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np

from ....arrays import Floats, Ints
from ....errors import InputError
from .names import suggests_time
from .survey import Sample, Survey, centred, kappa

MIN_ROWS = 40
MIN_TIMES = 20
MAX_CLOCKS = 3
MAX_SERIES = 3  # columns tried as the one that tells several series apart
MAX_CLASSES = 10
LAGS = (1, 2, 3)
SIGMAS = 4
SPELLS = 0.1  # the least autocorrelation of labels that counts
LONG_SPELLS = 0.5  # with this much, a date alone would let a model look the label up
DRIFT = 0.4  # the least autocorrelation of a column that counts
STRONG_DRIFT = 0.6
SORTED = 0.9  # of a column's changes go one way if the rows were sorted by it
TREND_BLOCKS = 20
ROWS_PER_COLUMN = 10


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
    """Columns of dates, and of numbers that might count time: by their name, or by being whole and varied."""
    sample = survey.sample
    is_whole = ~(sample.values[:, :MIN_ROWS] % 1 > 0).any(axis=1)
    dates, named, whole = [], [], []
    for position in np.flatnonzero(sample.distinct >= MIN_TIMES).tolist():
        if survey.guesses[position] == "date":
            dates.append(position)
        elif not survey.numeric[position]:
            continue
        elif suggests_time(survey.columns[position].name):
            named.append(position)
        elif 2 * sample.distinct[position] > len(sample.y) and is_whole[position]:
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
    if known.mean() < SORTED:
        return None
    if not known.all():  # a row with no time takes that of the row above it
        times = times[np.maximum.accumulate(np.where(known, np.arange(len(times)), known.argmax()))]
    tied = 2 * survey.sample.distinct[position] <= len(survey.sample.y)
    for rows in _stretches(survey, times):
        for ordered in _series(survey, rows, times, tied, is_date):
            if _runs(survey.y[ordered]) > len(np.unique(survey.y[ordered])) and _follows(
                survey, ordered, position, is_date
            ):
                return TimeOrder(column.name, times)
    return None


def _by_file(survey: Survey) -> TimeOrder | None:
    times = np.arange(len(survey), dtype=np.float64)
    sizes = np.bincount(survey.y)
    if _runs(survey.y) > np.count_nonzero(sizes):
        follows = any(_follows(survey, rows, None, False) for rows in _stretches(survey, times))
        return TimeOrder(None, times) if follows else None
    # Sorted by class, which is no time order unless each class is a recording of its own.
    for rows in _stretches(survey, times):
        drift = _drift(survey, survey.take(rows), None)
        if len(drift) > 1 and np.median(drift) >= STRONG_DRIFT:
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


def _series(survey: Survey, rows: Ints, times: Floats, tied: bool, is_date: bool) -> Iterator[Ints]:
    """The rows as one series. Where times recur, also as one series after another, such as shop by shop."""
    if is_date or not tied:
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


def _follows(survey: Survey, rows: Ints, clock: int | None, is_date: bool) -> bool:
    """Whether the rows, in this order, depend on those before them."""
    if len(rows) < MIN_ROWS:
        return False
    y = survey.y[rows]
    least = max(SPELLS, SIGMAS / sqrt(len(rows) * len(LAGS)))
    if np.mean([kappa(y[lag:], y[:-lag]) for lag in LAGS]) < least:
        return False
    sample = survey.take(rows)
    spells = _unexplained_spells(survey, sample, clock)
    if is_date and spells >= LONG_SPELLS:
        return True
    drift = _drift(survey, sample, clock if is_date else None)
    return spells >= least and drift.max(initial=0) >= max(DRIFT, SIGMAS / sqrt(len(rows)))


def _unexplained_spells(survey: Survey, sample: Sample, clock: int | None) -> float:
    """The autocorrelation of what a linear model leaves of the labels, as in Durbin and Watson's test."""
    used = survey.measured & survey.numeric
    if clock is not None:
        used[clock] = False
    commonest = np.argsort(-np.bincount(sample.y), kind="stable")[:MAX_CLASSES]
    labels = (sample.y == commonest[:, None]).astype(np.float64)
    residuals = _residuals(labels, sample.ranks[used][: len(sample.y) // ROWS_PER_COLUMN])
    products = np.mean([(residuals[:, lag:] * residuals[:, :-lag]).sum() for lag in LAGS])
    return float(products / max(np.square(residuals).sum(), 1e-9))


def _drift(survey: Survey, sample: Sample, date: int | None) -> Floats:
    """The autocorrelation of each measurement, beyond what its class and any sorting of the rows explain."""
    size = len(sample.y)
    steps = np.diff(sample.ranks)
    rises, falls = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    changes = rises + falls
    usable = survey.measured & (changes > 0)
    ordered = usable & sample.numeric & (np.maximum(rises, falls) >= SORTED * changes)
    in_blocks = usable & ~sample.continuous & (changes < 2 * sample.distinct)
    # Time itself may be among the sorted columns. It rises in equal steps, and a trend along it is drift.
    sorters = [
        c for c in np.flatnonzero(ordered & sample.continuous).tolist() if not _counts(sample.values[c])
    ]
    boundaries = (steps[in_blocks] != 0).any(axis=0)
    if sorters and date is None:
        boundaries[:: max(size // TREND_BLOCKS, MIN_ROWS)] = True
    blocks = np.concatenate([[0], np.cumsum(boundaries)])
    groups = np.unique(blocks * (sample.y.max() + 1) + sample.y, return_inverse=True)[1]
    measurements = centred(sample.ranks[usable & sample.continuous & ~ordered], groups)
    residuals = _residuals(measurements, centred(sample.ranks[sorters], groups))
    products = (residuals[:, 1:] * residuals[:, :-1]).sum(axis=1)
    return np.asarray(products / np.maximum(np.square(residuals).sum(axis=1), 1e-9))


def _counts(values: Floats) -> bool:
    """Whether nearly all steps are of one size, and none is 0."""
    steps = np.diff(values)
    usual = np.median(steps)
    return bool(usual != 0 and np.isclose(steps, usual, rtol=0.01).mean() >= SORTED)


def _residuals(responses: Floats, predictors: Floats) -> Floats:
    """Each row of `responses`, less its least-squares fit on the rows of `predictors`."""
    design = np.vstack([predictors, np.ones(responses.shape[1])], dtype=np.float64)
    weights = np.linalg.lstsq(design @ design.T, design @ responses.T, rcond=None)[0]
    return np.asarray(responses - weights.T @ design)
