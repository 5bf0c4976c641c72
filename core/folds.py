"""Dividing rows into folds, so that rows which depend on one another cannot vouch for each other."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, Mask
from .execution import IMPORT_LOCK

TRAINING = -1  # in place of a fold's number: the row is never tested
UNUSED = -2  # the row neither trains nor tests
HOLDOUT_PARTS = 100  # a holdout is a whole number of these
LARGE_UNIT_SHARE = 1 / 200  # of a fold; larger units are placed one by one
MAX_LARGE_UNITS = 2_000
TIE_BREAK = 1e-9

Sides = tuple[Ints, Ints]  # training rows and test rows


@dataclass(frozen=True)
class Dependence:
    """What a split must respect. With nothing given, the rows are independent."""

    units: Ints | None = None  # rows with the same number stay on one side
    times: Floats | None = None  # training rows come before test rows
    gap: float = 0  # and this long before, in the units of `times`
    series: Ints | None = None  # where several run side by side in time

    def take(self, rows: Ints) -> Dependence:
        units = None if self.units is None else self.units[rows]
        times = None if self.times is None else self.times[rows]
        series = None if self.series is None else self.series[rows]
        return Dependence(units, times, self.gap, series)

    def assign(self, y: Ints, n_folds: int, random: np.random.Generator) -> Ints:
        """The fold that tests each row. In time order, the earliest rows are TRAINING."""
        if self.times is None:
            return assign_folds(y, self.units, n_folds, random)
        return _periods(self.times, n_folds)

    def assign_holdout(self, y: Ints, share: float, random: np.random.Generator) -> Ints:
        """Fold 0 for about `share` of the rows, the latest if they are in time order; else TRAINING."""
        if self.times is None:
            tested = _stratified_holdout(y, self.units, share, random)
        else:
            tested = _latest(self.times, share)
        return np.where(tested, 0, TRAINING)

    def training_rows(self, assigned: Ints, fold: int) -> Ints:
        """The rows that a model may learn from if it is to be tested on `fold`."""
        tested = assigned == fold
        training = ~tested & (assigned != UNUSED)
        if self.times is None or not tested.any():
            return np.flatnonzero(training)
        start = self.times[tested].min()
        training &= self.times < start
        if self.units is not None:
            training &= ~np.isin(self.units, self.units[tested])
        if self.gap and training.any():
            # The gap never takes more than half of what there is to learn from.
            training &= self.times <= max(start - self.gap, np.median(self.times[training]))
        return np.flatnonzero(training)

    def folds(self, y: Ints, n_folds: int, seed: int) -> list[Sides]:
        """Up to `n_folds` splits, none with an empty side. In time order, the latest comes first."""
        assigned = self.assign(y, n_folds, np.random.default_rng(seed))
        splits = [self._sides(assigned, fold) for fold in range(n_folds)]
        if self.times is not None:
            splits.reverse()
        return [(training, test) for training, test in splits if len(training) and len(test)]

    def holdout(self, y: Ints, share: float, seed: int) -> Sides:
        """One split. A side is empty if the rows cannot be divided."""
        return self._sides(self.assign_holdout(y, share, np.random.default_rng(seed)), 0)

    def _sides(self, assigned: Ints, fold: int) -> Sides:
        return self.training_rows(assigned, fold), np.flatnonzero(assigned == fold)


def assign_folds(y: Ints, units: Ints | None, n_folds: int, random: np.random.Generator) -> Ints:
    """A fold for each row, such that every fold has its share of each class and no unit is split."""
    if units is not None:
        units = np.unique(units, return_inverse=True)[1]
        return _assign_units(y, units, n_folds, random)[units]
    order = random.permutation(len(y))
    order = order[np.argsort(y[order].astype(np.uint16), kind="stable")]  # 16 bits get a radix sort
    assigned = np.empty(len(y), np.int16)
    assigned[order] = np.arange(len(y)) % n_folds
    return assigned


def _assign_units(y: Ints, units: Ints, n_folds: int, random: np.random.Generator) -> Ints:
    """A fold for each unit. Small units go round the folds as rows do; large ones are placed one by one."""
    sizes = np.bincount(units)
    class_sizes = np.maximum(np.bincount(y), 1)
    order = random.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    n_large = min(MAX_LARGE_UNITS, int((sizes > LARGE_UNIT_SHARE * len(y) / n_folds).sum()))
    large, small = np.split(order, [n_large])

    # A small unit counts for its rarest class, which is written last.
    rarest = np.empty(len(sizes), np.int64)
    by_rarity = np.argsort(-class_sizes[y], kind="stable")
    rarest[units[by_rarity]] = y[by_rarity]
    fold_of = np.empty(len(sizes), np.int16)
    fold_of[small[np.argsort(rarest[small], kind="stable")]] = np.arange(len(small)) % n_folds

    # A large unit goes to the fold that holds least of its classes; of equals, to the emptiest.
    position = np.full(len(sizes), n_large)
    position[large] = np.arange(n_large)
    n_classes = len(class_sizes)
    counts = np.bincount(position[units] * n_classes + y, minlength=(n_large + 1) * n_classes)
    shares = counts.reshape(-1, n_classes)[:n_large] / class_sizes
    filled = np.zeros((n_folds, n_classes))
    for unit, share in zip(large, shares, strict=True):
        fold = (filled @ share + TIE_BREAK * filled.sum(axis=1)).argmin()
        fold_of[unit] = fold
        filled[fold] += share
    return fold_of


def _stratified_holdout(y: Ints, units: Ints | None, share: float, random: np.random.Generator) -> Mask:
    n_parts = min(HOLDOUT_PARTS, len(y) if units is None else len(np.unique(units)))
    n_tested = min(max(round(share * n_parts), 1), n_parts - 1)
    # The tested parts are evenly spread, so that a class of a few rows lands on both sides.
    tested = np.diff(np.floor(np.arange(n_parts + 1) * n_tested / n_parts + 0.5)) > 0
    return np.asarray(tested[assign_folds(y, units, n_parts, random)])


def _periods(times: Floats, n_folds: int) -> Ints:
    """Number the rows from TRAINING up in `n_folds + 1` periods. Equal times are never parted."""
    starts = np.sort(times)[np.arange(1, n_folds + 1) * len(times) // (n_folds + 1)]
    periods = np.searchsorted(np.unique(starts), times, side="right")
    return np.unique(periods, return_inverse=True)[1] + TRAINING


def _latest(times: Floats, share: float) -> Mask:
    start = np.quantile(times, 1 - share, method="higher")
    return np.asarray((times >= start) & (times > times.min()))


def linked(size: int, first: Ints, second: Ints) -> Ints:
    """A unit for each of `size` rows, such that each row in `first` shares one with its row in `second`."""
    with IMPORT_LOCK:
        from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(first)), (first, second)), (size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1])


def joined(first: Ints | None, second: Ints | None) -> Ints | None:
    """The smallest units that keep those of both kinds whole."""
    if first is None or second is None:
        return second if first is None else first
    rows = np.arange(len(first))
    leaders = np.concatenate([last_rows(first)[first], last_rows(second)[second]])
    return linked(len(rows), np.tile(rows, 2), leaders)


def last_rows(units: Ints) -> Ints:
    """The last row of each unit, for units that are numbered from 0."""
    rows = np.zeros(int(units.max()) + 1, np.int64)
    rows[units] = np.arange(len(units))
    return rows
