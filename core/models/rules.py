"""Fitted classifiers as plain data: arrays in, scores out, and nothing that JSON cannot hold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from itertools import combinations_with_replacement

import numpy as np

from ..arrays import Floats, Ints, blocks
from ..matrix import Matrix

SMALLEST_PROBABILITY = 1e-15
NEVER = -1e30  # the score of a class that training never saw


class Rule(ABC):
    """Scores have shape (K, n), and the largest wins. Two classes share one row: above 0 is class 1."""

    @abstractmethod
    def scores(self, X: Matrix) -> Floats: ...

    @property
    def probabilistic(self) -> bool:
        """Whether the scores are log-odds (two classes) or log-probabilities up to a constant."""
        return True

    @property
    def holds_rows(self) -> bool:
        """Whether training rows can be read back from it."""
        return any(part.holds_rows for part in parts_of(self))


def parts_of(rule: object) -> list[Rule]:
    values = [getattr(rule, field.name) for field in fields(rule)]  # type: ignore[arg-type]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, Rule)]


def decide(scores: Floats) -> Ints:
    return (scores[0] > 0).astype(np.int64) if len(scores) == 1 else np.asarray(scores.argmax(axis=0))


def per_class(scores: Floats) -> Floats:
    """One row for each class, also when there are two."""
    return np.vstack([-scores, scores]) / 2 if len(scores) == 1 else scores


def contrast(scores: Floats) -> Floats:
    """The inverse of `per_class`, for scores or for weights."""
    return scores[1:] - scores[:1] if len(scores) == 2 else scores


def log_probabilities(scores: Floats) -> Floats:
    if len(scores) == 1:
        shared = np.log1p(np.exp(-np.abs(scores)))
        return np.vstack([-np.maximum(scores, 0) - shared, np.minimum(scores, 0) - shared])
    shifted = scores - scores.max(axis=0)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=0)))


def probabilities(scores: Floats) -> Floats:
    return np.exp(log_probabilities(scores))


def scores_from(shares: Floats) -> Floats:
    return contrast(np.log(np.maximum(shares, SMALLEST_PROBABILITY)))


@dataclass(frozen=True)
class Linear(Rule):
    weights: Floats  # (outputs, d + 1), intercept last
    log_odds: bool = False

    def scores(self, X: Matrix) -> Floats:
        return X.scores(self.weights)

    @property
    def probabilistic(self) -> bool:
        return self.log_odds


@dataclass(frozen=True)
class Chain(Rule):
    """`second`, applied to the scores of `first`."""

    first: Rule
    second: Rule

    def scores(self, X: Matrix) -> Floats:
        return self.second.scores(Matrix.of(self.first.scores(X).T))

    @property
    def probabilistic(self) -> bool:
        return self.second.probabilistic


@dataclass(frozen=True)
class SomeClasses(Rule):
    """A rule that was trained without some of the classes."""

    inner: Rule
    present: Ints
    classes: int

    def scores(self, X: Matrix) -> Floats:
        scores = np.full((self.classes, len(X)), NEVER)
        scores[self.present] = per_class(self.inner.scores(X))
        return contrast(scores)

    @property
    def probabilistic(self) -> bool:
        return self.inner.probabilistic


def monomials(values: Floats, degree: int) -> Floats:
    """All products of two to `degree` columns."""
    products: dict[tuple[int, ...], Floats] = {(j,): column for j, column in enumerate(values.T)}
    for size in range(2, degree + 1):
        for term in combinations_with_replacement(range(values.shape[1]), size):
            products[term] = products[term[:-1]] * products[term[-1:]]
    return np.column_stack(list(products.values())[values.shape[1] :])


def with_columns(X: Matrix, added: Floats) -> Matrix:
    hot = np.where(X.hot >= 0, X.hot + added.shape[1], X.hot)
    return Matrix(np.hstack([X.dense, added]), hot, X.width + added.shape[1])


@dataclass(frozen=True)
class Polynomial(Rule):
    """`inner`, applied to the columns and the standardised products of the numeric ones."""

    inner: Rule
    degree: int
    centre: Floats
    spread: Floats

    def scores(self, X: Matrix) -> Floats:
        parts = (X[rows] for rows in blocks(len(X), len(self.centre)))
        return np.hstack([self.inner.scores(self._expanded(part)) for part in parts])

    def _expanded(self, X: Matrix) -> Matrix:
        return with_columns(X, (monomials(X.dense, self.degree) - self.centre) / self.spread)

    @property
    def probabilistic(self) -> bool:
        return self.inner.probabilistic
