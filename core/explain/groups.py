"""A column's rows in a few groups: its levels, or ranges with round ends and similar numbers of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints

BLANK, OTHER = "(blank)", "(other)"
RANGES = 5
MAX_NUMBER_LEVELS = 10  # a number with no more distinct values than this is grouped by value
MAX_LEVELS = 50
MIN_NAMED_ROWS = 20  # a group is named unasked only if it has this many rows, so never one person
MAX_WRITTEN_LENGTH = 60
EPOCH = pd.Timestamp("1970-01-01")
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Groups:
    codes: Ints  # each row's place among the labels
    labels: list[str]
    ordered: int  # how many of the first groups lie along a scale; 0 for categories

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.labels))


def quantities(values: pd.Series) -> Floats | None:
    """Numbers as they are and dates as days. None for anything else."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return np.asarray((values - EPOCH) / DAY, float)
    return np.asarray(values, float) if pd.api.types.is_float_dtype(values) else None


def grouped(values: pd.Series, ranges: int = RANGES, max_levels: int = MAX_LEVELS) -> Groups:
    """Every group has rows. Blanks come last, after the rare levels, which are pooled."""
    numbers = quantities(values)
    if numbers is None:
        return _by_level(values, max_levels)
    written = _writer(values)
    known = np.isfinite(numbers)
    distinct = np.unique(numbers[known])
    if len(distinct) <= max(ranges, MAX_NUMBER_LEVELS):
        codes = distinct.searchsorted(numbers)
        labels = [written(value) for value in distinct]
    else:
        edges = _round_edges(numbers[known], distinct, ranges)
        codes = edges.searchsorted(numbers, "right")
        labels = _range_labels([written(edge) for edge in edges], are_dates=values.dtype.kind == "M")
    return _without_empty(np.where(known, codes, len(labels)), [*labels, BLANK], ordered=len(labels))


def _range_labels(ends: list[str], are_dates: bool) -> list[str]:
    if are_dates:  # two dates would not fit beside a chart
        return [f"before {ends[0]}", *(f"from {end}" for end in ends)]
    between = [f"{low} to under {high}" for low, high in pairwise(ends)]
    return [f"under {ends[0]}", *between, f"{ends[-1]} and over"]


def _by_level(values: pd.Series, max_levels: int) -> Groups:
    codes, levels = pd.factorize(values.where(values != ""), sort=True)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.sort(np.argsort(-counts, kind="stable")[:max_levels])
    places = np.full(len(levels) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    places[-1] = len(kept) + 1  # where a blank's code of -1 leads
    return _without_empty(places[codes], [*map(str, levels[kept]), OTHER, BLANK], ordered=0)


def _without_empty(codes: Ints, labels: list[str], ordered: int) -> Groups:
    filled = np.bincount(codes, minlength=len(labels)) > 0
    kept = [label for label, has_rows in zip(labels, filled, strict=True) if has_rows]
    return Groups((np.cumsum(filled) - 1)[codes], kept, int(filled[:ordered].sum()))


def _round_edges(numbers: Floats, distinct: Floats, ranges: int) -> Floats:
    """Quantiles, each rounded as far as its neighbours allow."""
    quantiles = np.quantile(numbers, np.arange(1, ranges) / ranges, method="inverted_cdf")
    # Where most rows share the lowest value, as with zeros, they get a range of their own.
    edges = np.unique(quantiles.clip(distinct[1], distinct[-1]))
    below = np.diff(edges, prepend=distinct[0])
    gaps = np.minimum(below, np.append(below[1:], np.inf))
    decimals = -np.floor(np.log10(gaps / 2)).astype(int)
    return np.unique(
        [round(edge, places) for edge, places in zip(edges.tolist(), decimals.tolist(), strict=True)]
    )


def written_number(value: float) -> str:
    """With no comma in a year, and no sign on a zero."""
    return f"{value + 0.0:,.12g}" if abs(value) >= 10_000 else f"{value + 0.0:.12g}"


def as_date(days: float) -> pd.Timestamp:
    return EPOCH + pd.Timedelta(seconds=round(days * DAY.total_seconds()))


def _written_date(days: float) -> str:
    return str(as_date(days)).removesuffix(" 00:00:00")


def written_values(values: pd.Series) -> list[str]:
    """Cells as a person would write them. Long text is cut short."""
    numbers = quantities(values)
    if numbers is None:
        return [text[:MAX_WRITTEN_LENGTH] or BLANK for text in values.fillna("")]
    written = _writer(values)
    return [written(number) if isfinite(number) else BLANK for number in numbers.tolist()]


def _writer(values: pd.Series) -> Callable[[float], str]:
    return _written_date if values.dtype.kind == "M" else written_number
