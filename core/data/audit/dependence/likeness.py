"""How much alike the rows are that share a key, measured on pairs of rows."""

from math import sqrt

import numpy as np

from ....arrays import Floats, Ints
from ....caching import cached_property
from .survey import Sample, kappa

MAX_PAIRS = 1_500
LARGEST_GROUP = 3  # in mean sizes; no group gives more pairs, so that one common value does not decide


class Likeness:
    """Pairs of rows with the same key, each with a control: a row that has the next key up.

    Rows with nearly the same value of a measurement are as alike as those with just the same value. Rows
    whose subjects have neighbouring numbers are not, which tells a key from a measurement. Likeness is 0
    for unrelated rows and 1 for equal ones, like an intraclass correlation.
    """

    def __init__(self, sample: Sample, key: tuple[int, ...]) -> None:
        self.sample = sample
        self.key = key
        places = sample.places[list(key)]
        order = np.lexsort(places[::-1])
        if len(key) == 1:
            order = order[~np.isnan(sample.values[key[0], order])]
        is_start = np.ones(len(order), np.bool_)
        is_start[1:] = np.diff(places.take(order, axis=1)).any(axis=0)
        starts = np.flatnonzero(is_start)
        self.sizes = np.diff(starts, append=len(order))
        group = np.cumsum(is_start) - 1
        place = np.arange(len(order)) - starts[group]
        paired = np.flatnonzero((place > 0) & (place <= LARGEST_GROUP * len(order) / max(len(starts), 1) + 1))
        paired = paired[:: len(paired) // MAX_PAIRS + 1]
        following = np.where(group[paired] + 1 < len(starts), group[paired] + 1, group[paired] - 1)
        self.rows = order[paired]
        self.partners = order[paired - 1]
        self.controls = order[starts[following] + place[paired] % self.sizes[following]]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def label(self) -> float:
        """The agreement between the labels of rows with the same key."""
        return kappa(self.sample.y[self.rows], self.sample.y[self.partners])

    @cached_property
    def label_gain(self) -> float:
        """How much of that the controls lack."""
        return self.label - max(kappa(self.sample.y[self.rows], self.sample.y[self.controls]), 0)

    @property
    def error(self) -> float:
        """About the standard error of a likeness, if there is none."""
        return 1 / sqrt(max(len(self), 1))

    @cached_property
    def columns(self) -> Floats:
        """For each column, the likeness of rows with the same key beyond that of the controls."""
        sample = self.sample
        anywhere = np.roll(np.arange(len(sample.y)), 1)[:MAX_PAIRS]
        spread = self._distance(np.arange(len(anywhere)), anywhere)
        near = np.minimum(self._distance(self.rows, self.controls), spread)
        gain = near - self._distance(self.rows, self.partners)
        return np.asarray(gain / np.maximum(spread, 1e-9))

    @cached_property
    def matches(self) -> Floats:
        """For each column, the share of pairs with just the same value."""
        return self._matches(self.partners)

    @cached_property
    def control_matches(self) -> Floats:
        return self._matches(self.controls)

    def _matches(self, others: Ints) -> Floats:
        places = self.sample.places
        return np.asarray((places.take(self.rows, axis=1) == places.take(others, axis=1)).mean(axis=1))

    def _distance(self, rows: Ints, others: Ints) -> Floats:
        sample = self.sample
        values = sample.within_class
        squares = np.square(values.take(rows, axis=1) - values.take(others, axis=1)).mean(axis=1)
        levels = sample.places[~sample.numeric]
        squares[~sample.numeric] = (levels.take(rows, axis=1) != levels.take(others, axis=1)).mean(axis=1)
        return np.asarray(squares)
