"""Cutting rows in time order into spells: stretches long enough to be about independent."""

import numpy as np

from ...arrays import Floats, Ints

SPELL_LENGTH = 5  # in correlation times
INDEPENDENT_BELOW = 3  # standard errors
MAX_CLASSES = 3  # the commonest ones, whose runs are measured
MAX_ROWS = 100_000  # the latest ones


def cut_spells(times: Floats, y: Ints, folds: Ints, series: Ints | None = None) -> Ints | None:
    """Each row's spell, or None if its label says nothing of the next one's. No spell spans two folds."""
    # Series that run side by side are read one after another.
    order = np.argsort(times, kind="stable") if series is None else np.lexsort((times, series))
    latest = y[order[-MAX_ROWS:]]
    commonest = np.argsort(-np.bincount(latest))[:MAX_CLASSES]
    duration = max(correlation_time((latest == k).astype(float)) for k in commonest)
    if duration == 1:
        return None
    spells = np.empty(len(y), np.int64)
    first = 0
    for fold in np.unique(folds):
        rows = order[folds[order] == fold]
        count = max(int(len(rows) / (SPELL_LENGTH * duration)), 1)
        spells[rows] = first + np.arange(len(rows)) * count // len(rows)
        first += count
    return spells


def correlation_time(series: Floats) -> float:
    """How many rows tell as much as one independent row: Geyer's (1992) initial positive sequence."""
    n = len(series)
    spectrum = np.fft.rfft(series - series.mean(), 2 * n)
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: n - n % 2]
    if n < 2 or covariances[0] <= 0:
        return 1
    pairs = covariances.reshape(-1, 2).sum(axis=1) / covariances[0]
    lags = max(int(np.argmax(np.append(pairs, 0) <= 0)), 1)
    duration = float(2 * pairs[:lags].sum() - 1)
    # Each of the 2·lags − 1 correlations has variance 1/n among independent rows, and counts twice.
    noise = 2 * np.sqrt((2 * lags - 1) / n)
    lag_one = pairs[0] - 1
    dependent = duration - 1 > INDEPENDENT_BELOW * noise or lag_one > INDEPENDENT_BELOW / np.sqrt(n)
    return max(duration, 1) if dependent else 1
