"""Columns that give the label away, alone or in twos, as against columns that are merely strong."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, blocks, spaced
from ...folds import Dependence
from ...notices import Notice
from ...text import listed, quoted
from ..features import Features

MIN_ROWS = 30  # with fewer, a column can sort the classes by luck
MIN_RECODED_ROWS = 10
GLANCE_ROWS = 30  # of each class; so few clear most columns
GLANCE_AGREEMENT = 0.7
ROWS_PER_CLASS = 500
ROWS_PER_UNIT = 4
CLOCK_SLIPS = 0.05  # of a column's changes go against the rest, at most, if it keeps time
AGREEMENT = 0.96
# A column that only one class has: the other classes hold one value, such as 0 or a blank, and it does not.
MIN_CLASS_ROWS = 15
MAX_EXCEPTIONS = 0.005
MIN_COVERAGE = 0.5
# Two columns whose difference gives the label.
MAX_PAIRED_COLUMNS = 200
PAIR_ROWS = 400
PAIRS_TRIED = 3
PAIR_AGREEMENT = 0.98
WEAK_AGREEMENT = 0.85


@dataclass(frozen=True)
class Leaks:
    columns: list[str] = field(default_factory=list)
    claim: str = ""  # follows their names in a sentence

    @property
    def notices(self) -> list[Notice]:
        if not self.columns:
            return []
        known = "it is" if len(self.columns) == 1 else "they are"
        text = f"{listed(map(quoted, self.columns))} {self.claim}; make sure that {known} known beforehand."
        return [Notice("suspected_leak", text, tuple(self.columns))]


def is_recoded_target(values: np.ndarray, y: Ints, n_classes: int) -> bool:
    """Whether each value goes with one class and each class with one value. NaN is passed over."""
    head = values[: 2 * n_classes + 2]
    if len(set(head.tolist())) > n_classes + 1 and not np.isnan(head).any():
        return False
    known = ~np.isnan(values)
    codes, distinct = pd.factorize(values[known])
    if len(distinct) != n_classes or known.sum() < max(MIN_RECODED_ROWS, len(y) / 2):
        return False
    return len(pd.unique(codes * n_classes + y[known])) == n_classes == len(pd.unique(y[known]))


def find_leaks(features: Features, y: Ints, classes: list[str], dependence: Dependence) -> Leaks:
    # One subject's rows share a class and are neighbours in many columns, which is no leak.
    rows = np.arange(len(y))
    if dependence.units is not None:
        rows = rows[pd.Series(rows).groupby(dependence.units * len(classes) + y).cumcount() < ROWS_PER_UNIT]
    if len(rows) < MIN_ROWS:
        return Leaks()
    rows = rows[_of_each_class(y[rows], ROWS_PER_CLASS)]
    sample = features.take(rows)
    if dependence.times is not None:
        sample = _without_clocks(sample, dependence.times[rows])
    direct = sample.direct()
    revealing = _revealing(direct, y[rows])
    exclusive = _exclusive(sample, y[rows])
    if not revealing and len(exclusive) == 1:
        ((name, owner),) = exclusive.items()
        share = _coverage(features.stored(name), y == owner)
        return Leaks(
            [name],
            f"has a value for {share:.0%} of {quoted(classes[owner])} rows that hardly any other row has",
        )
    if columns := list(dict.fromkeys([*revealing, *exclusive])):
        return Leaks(columns, f"all but {'gives' if len(columns) == 1 else 'give'} the label away")
    if pair := _revealing_difference(sample, y[rows]):
        return Leaks(pair, "differ by an amount that all but gives the label away")
    return Leaks()


def _without_clocks(features: Features, times: Floats) -> Features:
    """Neighbours in a column that rises with time share a spell, which is no leak either."""
    steps = np.diff(features.numbers[np.argsort(times, kind="stable")], axis=0)
    rises = (steps > 0).sum(axis=0)
    falls = (steps < 0).sum(axis=0)
    clocks = np.flatnonzero(np.minimum(rises, falls) < CLOCK_SLIPS * (rises + falls))
    names = {features.names[column] for column in clocks}
    return features.only([name for name in features.names if name not in names])


def _of_each_class(y: Ints, count: int) -> Ints:
    """Shuffled, so that rows with equal values are not in class order."""
    members = [np.flatnonzero(y == k) for k in range(y.max() + 1)]
    rows = np.concatenate([rows[spaced(len(rows), count)] for rows in members])
    return np.random.default_rng(0).permutation(rows)


def _revealing(features: Features, y: Ints) -> list[str]:
    """Columns in which a row's neighbours nearly always share its class, for every class alike."""
    glance = _of_each_class(y, GLANCE_ROWS)
    numbers = np.flatnonzero(_agreement(features.numbers[glance].T, y[glance]) >= GLANCE_AGREEMENT)
    numbers = numbers[_agreement(features.numbers[:, numbers].T, y) >= AGREEMENT]
    codes = np.flatnonzero(_agreement(features.codes.T, y, ordered=False) >= AGREEMENT)
    return [features.names[column] for column in (*numbers, *(codes + features.numbers.shape[1]))]


def _agreement(columns: np.ndarray, y: Ints, ordered: bool = True) -> Floats:
    """How often neighbours in each column's order share a class, with the classes weighted equally."""
    class_sizes = np.bincount(y)
    shares = []
    for part in blocks(len(columns), len(y)):
        values = _filled(columns[part])
        order = values.argsort(axis=1)
        labels = y[order]
        weights = (1 / np.maximum(class_sizes, 1))[labels]
        pairs = weights[:, 1:] + weights[:, :-1]
        if not ordered:  # only rows of the same level are neighbours
            values = np.take_along_axis(values, order, 1)
            pairs *= values[:, 1:] == values[:, :-1]
        same = (pairs * (labels[:, 1:] == labels[:, :-1])).sum(axis=1)
        shares.append(same / np.maximum(pairs.sum(axis=1), len(class_sizes)))
    return np.concatenate(shares)


def _filled(values: np.ndarray) -> Floats:
    """Blanks equal one another and sort together, since being blank can itself be the giveaway."""
    return np.where(np.isnan(values), np.inf, values)


def _exclusive(features: Features, y: Ints) -> dict[str, int]:
    """Columns in which only one class departs from the usual value, as with a refund, and that class."""
    glance = _of_each_class(y, GLANCE_ROWS)
    glanced = _filled(np.hstack([features.numbers[glance], features.codes[glance]]))
    # Unless one value fills nearly all of the other classes' rows, its share of all rows cannot be this high.
    ordered = np.sort(glanced, axis=0)
    span = max(len(glance) // 4, 1)
    repeating = np.flatnonzero((ordered[span:] == ordered[:-span]).any(axis=0))
    owners = {}
    for column in repeating.tolist():
        name = features.names[column]
        if (owner := _owner(features.stored(name), y)) is not None:
            owners[name] = owner
    return owners


def _owner(values: np.ndarray, y: Ints) -> int | None:
    """The one class that holds all the unusual values, if most of its rows have one."""
    values = _filled(values)
    class_sizes = np.bincount(y)
    # Of any two rows from different classes, one has the usual value, bar the exceptions.
    for usual in {*values[y == 0][:2].tolist(), *values[y == 1][:2].tolist()}:
        unusual = np.bincount(y[values != usual], minlength=len(class_sizes))
        owner = int(unusual.argmax())
        others = len(y) - class_sizes[owner]
        covers = unusual[owner] >= max(MIN_COVERAGE * class_sizes[owner], MIN_CLASS_ROWS)
        if covers and others >= MIN_ROWS and unusual.sum() - unusual[owner] <= MAX_EXCEPTIONS * others:
            return owner
    return None


def _coverage(values: np.ndarray, owners: np.ndarray) -> float:
    values = _filled(values)
    return float((values[owners] != np.median(values[~owners])).mean())


def _revealing_difference(features: Features, y: Ints) -> list[str]:
    """Two columns of numbers or dates that say little alone, but whose difference sorts the classes."""
    if features.numbers.shape[1] < 2 or len(features.names) < 3:  # two columns alone are simply separable
        return []
    columns = spaced(features.numbers.shape[1], MAX_PAIRED_COLUMNS)
    for first, second in _likeliest_pairs(features.numbers[:PAIR_ROWS, columns], y[:PAIR_ROWS]):
        pair = columns[[first, second]]
        values = features.numbers[:, pair].T
        # Rounding would otherwise make equal differences unequal.
        difference = np.round((values[0] - values[1]) / (np.nanmax(np.abs(values)) or 1), 12)
        known = ~np.isnan(difference)
        if known.sum() < max(2 * MIN_ROWS, len(y) / 2) or np.bincount(y[known], minlength=2)[:2].min() == 0:
            continue
        telling = _agreement(difference[None, known], y[known])[0] >= PAIR_AGREEMENT
        if (telling or _owner(difference[known], y[known]) is not None) and _agreement(
            values, y
        ).max() < WEAK_AGREEMENT:
            return [features.names[column] for column in pair]
    return []


def _likeliest_pairs(values: Floats, y: Ints) -> list[tuple[int, int]]:
    """The pairs of columns in whose difference the classes explain most of the variance."""
    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    values = np.where(known, values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    indicators = y[:, None] == np.unique(y)
    means = indicators.T @ values / np.sqrt(indicators.sum(axis=0))[:, None]

    def of_differences(products: Floats) -> Floats:
        squares = products.diagonal()
        return np.asarray(squares[:, None] + squares - 2 * products)

    total = of_differences(values.T @ values)
    explained = np.triu(of_differences(means.T @ means) / np.where(total > 0, total, np.inf), 1).ravel()
    count = min(PAIRS_TRIED, len(explained))
    best = np.argpartition(-explained, count - 1)[:count]
    return [
        divmod(int(place), len(total)) for place in best[np.argsort(-explained[best])] if explained[place] > 0
    ]
