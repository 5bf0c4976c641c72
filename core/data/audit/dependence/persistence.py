"""Whether rows in some order depend on those before them, as against merely being dated or sorted.

A shuffled split misleads when two things hold together: neighbouring rows share a label for reasons that
the columns do not explain, and the columns change slowly enough to show which rows are neighbours.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ....arrays import Floats, Ints, Mask, geometric
from .survey import Sample, Survey, centred, kappa

MIN_ROWS = 40
MAX_CLASSES = 10
ROWS_PER_COLUMN = 10  # in a linear fit
LAGS = (1, 2, 3)
LONG_LAGS = (5, 6, 7)
SIGMAS = 4
# Autocorrelations of the labels, and of a column.
SPELLS = 0.1
LONG_SPELLS = 0.5  # with this much, a date alone would let a model look the label up
DRIFT = 0.4
STRONG_DRIFT = 0.6  # asked for where no column gives the time
LASTING_DRIFT = 0.3  # at the long lags, as in a slow drift under much noise
# Columns that the rows were sorted by.
SORTED = 0.85  # of their changes go one way
MIN_LEVELS = 8  # with fewer, a column that was sorted within groups would pass for one that drifts
TREND_BLOCKS = 20
CALENDAR_DAYS = 14
MEMORY_PARTS = 8  # memory is looked for up to one part of the series
MEMORY_LAGS = 24


def follows(survey: Survey, rows: Ints, clock: int | None = None, days: Floats | None = None) -> bool:
    """`clock` is the column that put `rows` in order, and `days` its values if they are dates."""
    if len(rows) < MIN_ROWS:
        return False
    y = survey.y[rows]
    least_spells = max(SPELLS, SIGMAS / sqrt(len(rows) * len(LAGS)))
    if np.mean([kappa(y[lag:], y[:-lag]) for lag in LAGS]) < least_spells:
        return False
    sample = survey.take(rows)
    sorting = _Sorting.of(survey, sample, dated=days is not None)
    unexplained = _unexplained_labels(survey, sample, clock)
    if days is None:
        unexplained = centred(unexplained, sorting.levels)
    elif _autocorrelation(_without_calendar(unexplained, days)) >= LONG_SPELLS:
        return True
    chance = SIGMAS / sqrt(len(rows))
    least_drift = STRONG_DRIFT if days is None else DRIFT
    drifting = any(
        _autocorrelation(column, (1,)) >= max(least_drift, chance)
        or _autocorrelation(column, LONG_LAGS) >= max(LASTING_DRIFT, chance)
        for column in _unexplained_columns(survey, sample, sorting)
    )
    return drifting and _autocorrelation(unexplained) >= least_spells


def drift(survey: Survey, rows: Ints, lag: int) -> float:
    """The median autocorrelation of the measurements, if there are several."""
    sample = survey.take(rows)
    columns = _unexplained_columns(survey, sample, _Sorting.of(survey, sample, dated=False))
    if len(columns) < 2:
        return 0
    return float(np.median([_autocorrelation(column, (lag,)) for column in columns]))


def memory(y: Ints) -> int:
    """After how many rows a label says next to nothing about a later one."""
    longest = max(len(y) // MEMORY_PARTS, 1)
    lags = geometric(1, longest, MEMORY_LAGS).tolist()
    return int(next((lag for lag in lags if kappa(y[lag:], y[:-lag]) < SPELLS / 2), longest))


@dataclass(frozen=True)
class _Sorting:
    """What the rows were sorted by, which makes neighbours alike without any passing of time."""

    monotone: Mask  # for each column
    measurements: list[int]  # the monotone columns that do not simply count
    levels: Ints  # for each row, its run of the categories that come in runs
    blocks: Ints  # the same, cut short enough that a smooth trend along the measurements is flat

    @classmethod
    def of(cls, survey: Survey, sample: Sample, dated: bool) -> _Sorting:
        steps = np.diff(sample.ranks)
        rises = (steps > 0).sum(axis=1)
        falls = (steps < 0).sum(axis=1)
        changes = rises + falls
        monotone = survey.measured & sample.numeric & (np.maximum(rises, falls) >= SORTED * changes)
        continuous = np.flatnonzero(monotone & sample.continuous).tolist()
        measurements = [column for column in continuous if not _counts(sample.values[column])]
        in_runs = survey.measured & ~sample.continuous & (changes < 2 * sample.distinct)
        boundaries = np.concatenate([[False], (steps[in_runs] != 0).any(axis=0)])
        levels = np.cumsum(boundaries)
        if measurements and not dated:
            boundaries[:: max(len(boundaries) // TREND_BLOCKS, MIN_ROWS)] = True
        return cls(monotone, measurements, levels, np.cumsum(boundaries))


def _counts(values: Floats) -> bool:
    """Whether nearly all steps are of one size, and not 0."""
    steps = np.diff(values)
    usual = np.median(steps)
    return bool(usual != 0 and np.isclose(steps, usual, rtol=0.01).mean() >= SORTED)


def _unexplained_labels(survey: Survey, sample: Sample, clock: int | None) -> Floats:
    """What a linear model leaves of the labels, as in Durbin and Watson's test."""
    used = survey.measured & survey.numeric
    if clock is not None:
        used[clock] = False
    commonest = np.argsort(-np.bincount(sample.y), kind="stable")[:MAX_CLASSES]
    labels = (sample.y == commonest[:, None]).astype(np.float64)
    return _residuals(labels, sample.ranks[used][: len(sample.y) // ROWS_PER_COLUMN])


def _without_calendar(residuals: Floats, days: Floats) -> Floats:
    """An effect of the hour or the weekday is real, and holds for later rows too."""
    if np.ptp(days) < CALENDAR_DAYS:
        return residuals
    hours = (days % 1 * 24).astype(np.int64)
    weekdays = (days % 7).astype(np.int64)
    return centred(centred(residuals, hours), weekdays)


def _unexplained_columns(survey: Survey, sample: Sample, sorting: _Sorting) -> Floats:
    """The measurements, less what their class and any sorting of the rows explain."""
    groups = np.unique(sorting.blocks * (sample.y.max() + 1) + sample.y, return_inverse=True)[1]
    free = survey.measured & sample.numeric & (sample.distinct >= MIN_LEVELS) & ~sorting.monotone
    return _residuals(
        centred(sample.ranks[free], groups), centred(sample.ranks[sorting.measurements], groups)
    )


def _autocorrelation(residuals: Floats, lags: tuple[int, ...] = LAGS) -> float:
    products = np.mean([(residuals[..., lag:] * residuals[..., :-lag]).sum() for lag in lags])
    return float(products / max(np.square(residuals).sum(), 1e-9))


def _residuals(responses: Floats, predictors: Floats) -> Floats:
    """Each row of `responses`, less its least-squares fit on the rows of `predictors`."""
    design = np.vstack([predictors, np.ones(responses.shape[1])], dtype=np.float64)
    weights = np.linalg.lstsq(design @ design.T, design @ responses.T, rcond=None)[0]
    return np.asarray(responses - weights.T @ design)
