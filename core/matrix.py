"""The encoded feature matrix, which never spells out its one-hot columns.

A weight vector has `width + 1` entries: the dense columns, the one-hot columns, then the intercept.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from .arrays import CACHE_DIVISOR, Floats, Ints, Mask, blocks
from .execution import claim_memory
from .jit import AS_IT_IS, UPPER_TRIANGLE, compiled, inner, syrk

GRAM_BLOCK = 256
MANY_WEIGHTS = 32
FEW_LEVELS = 16  # in a category, on average


class Tabular(Protocol):
    def frame(self, rows: Ints) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Origin:
    """The features that a matrix was encoded from, and which of their rows."""

    features: Tabular
    rows: Ints


@dataclass(frozen=True)
class Matrix:
    dense: Floats  # (n, p)
    hot: Ints  # (n, categories): the column that holds a 1, rising along each row, or -1 for none
    width: int
    gaps: Mask | None = None  # (n, at most p): where the first dense columns were missing and are filled in
    n_flags: int = 0  # the last so many dense columns are 0/1 flags or waves; those before are real numbers
    origin: Origin | None = None

    @classmethod
    def of(cls, values: Floats) -> Matrix:
        dense = np.require(values, np.float64, ["C", "W"])
        return cls(dense, np.empty((len(dense), 0), np.int32), dense.shape[1])

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: slice | Ints) -> Matrix:
        return Matrix(
            _take(self.dense, rows),
            _take(self.hot, rows),
            self.width,
            None if self.gaps is None else _take(self.gaps, rows),
            self.n_flags,
            None if self.origin is None else Origin(self.origin.features, self.origin.rows[rows]),
        )

    @property
    def stored(self) -> int:
        """Values held per row, which is what a pass over the matrix costs."""
        return int(self.dense.shape[1] + self.hot.shape[1])

    def full(self) -> Floats:
        if not self.hot.shape[1]:
            return self.dense
        claim_memory(8 * len(self) * self.width)
        values = np.zeros((len(self), self.width))
        values[:, : self.dense.shape[1]] = self.dense
        rows, columns = np.nonzero(self.hot >= 0)
        values[rows, self.hot[rows, columns]] = 1
        return values

    def columns(self, chosen: Ints) -> Floats:
        """`full()[:, chosen]` with NaN in the gaps, for distinct columns in rising order."""
        values = np.zeros((len(self), len(chosen)))
        dense = chosen[chosen < self.dense.shape[1]]
        values[:, : len(dense)] = self.dense.take(dense, 1)
        if self.gaps is not None:
            numbers = dense[dense < self.gaps.shape[1]]
            values[:, : len(numbers)][self.gaps.take(numbers, 1)] = np.nan
        if len(dense) < len(chosen):
            place_of = np.full(self.width + 1, -1)  # the extra entry answers for a `hot` of -1
            place_of[chosen] = np.arange(len(chosen))
            places = place_of[self.hot]
            rows, slots = np.nonzero(places >= 0)
            values[rows, places[rows, slots]] = 1
        return values

    def scores(self, weights: Floats) -> Floats:
        """w·x + b for each of `weights` (m, width + 1) and each row: shape (m, n)."""
        if self._is_quicker_spelled_out(len(weights)):
            return weights @ np.column_stack([self.full(), np.ones(len(self))]).T
        scores = self._dense_scores(weights)
        if self.hot.shape[1]:
            _add_hot_scores(self.hot, _without_intercept(weights), scores)
        return scores

    def _is_quicker_spelled_out(self, n_weights: int) -> bool:
        """With many weights, one matrix product beats adding each level and the intercept in turn."""
        levels = self.width - self.dense.shape[1]
        return n_weights >= max(MANY_WEIGHTS, self.width / 2) and levels <= FEW_LEVELS * self.hot.shape[1]

    def scores_once(self, weights: Floats) -> Floats:
        """The same without compiled code, which takes longer to load than one pass over the rows."""
        scores = self._dense_scores(weights)
        if self.hot.shape[1]:
            padded = _without_intercept(weights)
            for rows in blocks(len(self), self.hot.shape[1] * len(weights)):
                scores[:, rows] += padded.take(np.maximum(self.hot[rows].T, -1), axis=1).sum(axis=1)
        return scores

    def _check_width(self, weights: Floats) -> None:
        if weights.shape[1] != self.width + 1:
            raise ValueError(f"{weights.shape[1]} weights do not fit {self.width} columns")

    def _dense_scores(self, weights: Floats) -> Floats:
        self._check_width(weights)
        scores = weights[:, : self.dense.shape[1]] @ self.dense.T
        scores += weights[:, -1:]
        return scores

    def squared_lengths(self, weights: Floats) -> Floats:
        """Σ (w·x + b)² over `weights` (m, width + 1), for each row."""
        self._check_width(weights)
        by_column = np.ascontiguousarray(weights.T)
        lengths = np.empty(len(self))
        for rows in blocks(len(self), CACHE_DIVISOR * len(weights)):
            scores = self.dense[rows] @ by_column[: self.dense.shape[1]]
            scores += by_column[-1]
            if self.hot.shape[1]:
                _add_hot_rows(self.hot[rows], by_column, scores)
            lengths[rows] = np.vecdot(scores, scores)
        return lengths

    def sums(self, multiples: Floats) -> Floats:
        """Σ multiple·(x, 1) for each row of `multiples` (m, n): shape (m, width + 1)."""
        sums = np.zeros((len(multiples), self.width + 1))
        sums[:, : self.dense.shape[1]] = multiples @ self.dense
        if self.hot.shape[1]:
            _add_hot_sums(self.hot, np.ascontiguousarray(multiples), sums)
        sums[:, -1] = multiples.sum(axis=1)  # over what the rows with no level left there
        return sums

    def gram(self, rows: Ints, weights: Floats) -> Floats:
        """Σ weight·(x, 1)(x, 1)ᵀ over `rows`, with one weight for each of them."""
        upper = np.zeros((self.width + 1, self.width + 1))
        add_upper_gram(self.dense, self.hot, rows, weights, upper)
        _mirror(upper)
        return upper


def _without_intercept(weights: Floats) -> Floats:
    """A row with no level picks the last weight, so that must be 0."""
    padded = weights.copy()
    padded[:, -1] = 0
    return padded


def _take(values: np.ndarray, rows: slice | Ints) -> np.ndarray:
    return values[rows] if isinstance(rows, slice) else values.take(rows, 0)


# These loops beat spelling the one-hot columns out, which multiplies the work by the levels per category.
@inner
def _level_weight(weights: Floats, k: int, column: int) -> float:
    """With no branch, since rows with and without a level come in any order."""
    return float(weights[k, np.uint32(max(column, 0))] * (column >= 0))


@inner
def _or_last(column: int, weights: Floats) -> np.uint32:
    """Unsigned, so that "no level" is larger than any column."""
    return min(np.uint32(column), np.uint32(weights.shape[1] - 1))


@inner
def _add_to_level(weights: Floats, k: int, column: int, amount: float) -> None:
    weights[k, np.uint32(max(column, 0))] += amount * (column >= 0)


@inner
def row_score(dense: Floats, hot: Ints, row: int, weights: Floats, k: int) -> float:
    score = 0.0
    for j in range(dense.shape[1]):
        score += dense[row, j] * weights[k, j]
    for j in range(hot.shape[1]):
        score += _level_weight(weights, k, hot[row, j])
    return float(score + weights[k, -1])


@inner
def add_row(dense: Floats, hot: Ints, row: int, multiple: float, weights: Floats, k: int) -> None:
    for j in range(dense.shape[1]):
        weights[k, j] += multiple * dense[row, j]
    for j in range(hot.shape[1]):
        _add_to_level(weights, k, hot[row, j], multiple)
    weights[k, -1] += multiple


@compiled
def add_upper_gram(dense: Floats, hot: Ints, rows: Ints, weights: Floats, gram: Floats) -> None:
    """Add to the upper triangle of `gram`. A negative weight takes its row out again."""
    p = dense.shape[1]
    last = len(gram) - 1
    size = min(len(rows), GRAM_BLOCK)
    rooted = np.empty((size, p))  # times √|weight|: those to add from the top, the others from the bottom
    crossed = np.zeros((last + 1 - p, p))  # one-hot columns and the constant, against dense ones
    ones = np.empty(hot.shape[1], np.uint32)  # the one-hot columns that hold a 1 in a row
    for start in range(0, len(rows), GRAM_BLOCK):
        added = 0
        removed = 0
        for i in range(start, min(start + GRAM_BLOCK, len(rows))):
            row = rows[i]
            weight = weights[i]
            place = size - 1 - removed if weight < 0 else added
            removed += weight < 0
            added += not weight < 0
            root = np.sqrt(abs(weight))
            for j in range(p):
                rooted[place, j] = root * dense[row, j]
            for j in range(p):
                crossed[last - p, j] += weight * dense[row, j]
            gram[last, last] += weight
            n_ones = 0
            for a in range(hot.shape[1]):
                ones[n_ones] = hot[row, a]
                n_ones += hot[row, a] >= 0
            for a in range(n_ones):
                column = ones[a]
                gram[column, last] += weight
                for j in range(p):
                    crossed[column - p, j] += weight * dense[row, j]
                for b in range(a, n_ones):
                    gram[column, ones[b]] += weight
        _add_squares(rooted[:added], 1.0, gram)
        _add_squares(rooted[size - removed :], -1.0, gram)
    for j in range(p):
        for i in range(len(crossed)):
            gram[j, p + i] += crossed[i, j]


@compiled
def _add_squares(rows: Floats, sign: float, gram: Floats) -> None:
    """Add sign·rowsᵀ·rows to the upper triangle, at half the cost of the whole product."""
    if not rows.size:
        return
    integers = np.empty(5, np.int32)  # Fortran takes everything by address
    factors = np.empty(2)
    integers[0], integers[1] = UPPER_TRIANGLE, AS_IT_IS
    integers[2], integers[3], integers[4] = rows.shape[1], len(rows), len(gram)
    factors[0], factors[1] = sign, 1
    side, turn, width = integers.ctypes, integers[1:].ctypes, integers[2:].ctypes
    count, stride = integers[3:].ctypes, integers[4:].ctypes
    syrk(
        side, turn, width, count, factors.ctypes, rows.ctypes, width, factors[1:].ctypes, gram.ctypes, stride
    )


@compiled
def _mirror(upper: Floats) -> None:
    for i in range(len(upper)):
        for j in range(i):
            upper[i, j] = upper[j, i]


@compiled
def _add_hot_scores(hot: Ints, weights: Floats, scores: Floats) -> None:
    for k in range(len(weights)):
        for row in range(len(hot)):
            score = 0.0
            for j in range(hot.shape[1]):
                score += weights[k, _or_last(hot[row, j], weights)]
            scores[k, row] += score


@compiled
def _add_hot_sums(hot: Ints, multiples: Floats, sums: Floats) -> None:
    for k in range(len(multiples)):
        for row in range(len(hot)):
            multiple = multiples[k, row]
            for j in range(hot.shape[1]):
                sums[k, _or_last(hot[row, j], sums)] += multiple


@compiled
def _add_hot_rows(hot: Ints, by_column: Floats, scores: Floats) -> None:
    for row in range(len(hot)):
        for j in range(hot.shape[1]):
            column = hot[row, j]
            if column >= 0:
                for k in range(scores.shape[1]):
                    scores[row, k] += by_column[column, k]
