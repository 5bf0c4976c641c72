"""Rows that are copies of one another, as against rows that agree by chance."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...arrays import Ints
from ...folds import last_rows
from ..columns.column import Column
from .dependence.survey import guess, is_numeric

# A row is ordinary if a table this size would be this likely to hold its mix of values anyway.
ORDINARY = 0.05
NEGLIGIBLE = 1e-3  # rows expected to agree by chance
SAME_WORDS = 1e-4  # free text can take far more values than any table shows
SIGMAS = 4
UNIQUE = 0.98  # distinct values for each row, in a column that tells rows apart
MAX_DISAGREEMENT = 0.2  # between the labels of copies, as a share of that between unrelated rows
MANY_REPEATS = 0.25  # of the rows; so many are kept together whatever their labels
TELLING_SHARE = 0.05  # of a class; fewer copies than this could not fake a score
CHECK_EVERY = 4  # rows that no longer have a match are dropped after 4, 16, 64... columns
HASH_STEP = np.uint64(1_000_003)

Reader = Callable[[Column], NDArray[Any]]  # a column's value in each row


class _Matches(NamedTuple):
    rows: Ints  # each equals another in the columns compared so far
    keys: NDArray[np.uint64]  # a hash of those columns


def copy_groups(columns: Sequence[Column], values: Reader, y: Ints) -> Ints | None:
    """A number for each row that its copies share; None if there are no copies.

    Rows with different identifiers are different things that happen to look alike, unless the evidence says
    that they were copied and then numbered afresh.
    """
    naming = [column for column in columns if guess(column) in ("identifier", "date")]
    describing = [column for column in columns if column not in naming]
    matches = _matching(_Matches(np.arange(len(y)), np.zeros(len(y), np.uint64)), describing, values)
    if not len(matches.rows):
        return None
    identifiers = [column for column in naming if len(pd.unique(values(column))) >= UNIQUE * len(y)]
    repeating = [column for column in naming if column not in identifiers]
    matches = _matching(matches, repeating, values)
    copies = _unlikely_repeats(matches, [*repeating, *describing], values, len(y))
    if copies is not None and _could_be_copies(copies, y, identifiers):
        return copies
    if not identifiers:
        return None
    return _unlikely_repeats(_matching(matches, identifiers, values), [*naming, *describing], values, len(y))


def _could_be_copies(copies: Ints, y: Ints, identifiers: list[Column]) -> bool:
    """A copy has its original's label, which rows that merely look alike often do not."""
    original = last_rows(copies)[copies]
    repeats = np.flatnonzero(original != np.arange(len(y)))
    class_sizes = np.bincount(y)
    by_chance = 1 - (class_sizes[y[repeats]] / len(y)).mean()
    agreeing = bool((y[repeats] != y[original[repeats]]).mean() <= MAX_DISAGREEMENT * by_chance)
    if len(repeats) >= MANY_REPEATS * len(y):
        return True
    shares = np.bincount(y[repeats], minlength=len(class_sizes)) / np.maximum(class_sizes, 1)
    only_numbered = all(map(is_numeric, identifiers))
    return agreeing and (only_numbered or bool(shares.max() >= TELLING_SHARE))


def _matching(matches: _Matches, columns: Sequence[Column], values: Reader) -> _Matches:
    """Those of the rows that still have a match once these columns are compared too."""
    rows, keys = matches
    next_check = CHECK_EVERY
    for count, column in enumerate(columns, 1):
        if not len(rows):
            break
        cells = values(column)[rows] + 0.0  # −0 is 0
        cells[np.isnan(cells)] = np.inf  # NaN has many bit patterns
        keys = keys * HASH_STEP + pd.util.hash_array(cells)
        if count in (next_check, len(columns)):
            next_check *= CHECK_EVERY
            ordered = np.sort(keys)
            matched = pd.Index(keys).isin(ordered[1:][ordered[1:] == ordered[:-1]])
            rows, keys = rows[matched], keys[matched]
    return _Matches(rows, keys)


def _unlikely_repeats(
    matches: _Matches, columns: Sequence[Column], values: Reader, n_rows: int
) -> Ints | None:
    """The groups of rows, equal in `columns`, that chance does not explain."""
    if not len(matches.rows):
        return None
    groups = np.arange(n_rows)
    groups[matches.rows] = n_rows + pd.factorize(matches.keys)[0]
    groups = pd.factorize(groups)[0]
    sizes = np.bincount(groups)
    originals = last_rows(groups)

    # Shares are taken among distinct rows, so that copying a row does not make it look common.
    expected = np.full(len(sizes), float(len(sizes)))
    for column in columns:
        cells = values(column)[originals]
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        expected *= np.bincount(codes)[codes] / len(sizes)
        if guess(column) == "text":
            expected[~np.isnan(cells)] *= SAME_WORDS
        if expected.sum() < NEGLIGIBLE:
            break
    unlikely = expected < ORDINARY
    by_chance = expected[unlikely].sum() / 2
    copied = unlikely & (sizes > 1)
    # Columns go together, which this count leaves out, so twice as many repeats are let pass.
    if (sizes[copied] - 1).sum() <= 2 * by_chance + SIGMAS * np.sqrt(by_chance):
        return None
    return np.asarray(pd.factorize(np.where(copied[groups], originals[groups], np.arange(n_rows)))[0])
