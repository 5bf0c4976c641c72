"""Fitted classifiers as plain data: arrays in, scores out, and nothing that JSON cannot hold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask, blocks
from ..limits import enforce
from ..matrix import Matrix

SMALLEST_PROBABILITY = 1e-15
MAX_DEGREE = 12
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
    def offset(self) -> Floats:
        """What is added to the scores before the largest wins. It broadcasts against them."""
        return np.zeros((1, 1))

    def decide(self, scores: Floats) -> Ints:
        return decide(scores + self.offset)

    @property
    def holds_rows(self) -> bool:
        """Whether training rows can be read back from it."""
        return any(part.holds_rows for part in parts_of(self))

    @property
    def saveable(self) -> bool:
        """Whether its `plain` form holds nothing but names and numbers."""
        return all(part.saveable for part in parts_of(self))

    def plain(self) -> Rule:
        """The same rule, with whatever a library fitted read out into arrays."""
        if not parts_of(self):
            return self
        return replace(self, **{name: _plain(value) for name, value in _fields(self).items()})  # type: ignore[type-var]


def _fields(rule: Any) -> dict[str, Any]:
    return {field.name: getattr(rule, field.name) for field in fields(rule)}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.plain() if isinstance(value, Rule) else value


def parts_of(rule: Rule) -> list[Rule]:
    """The rules that this one is made of."""
    parts: list[Rule] = []
    for value in _fields(rule).values():
        items = value if isinstance(value, list) else [value]
        parts += [item for item in items if isinstance(item, Rule)]
    return parts


def array_cells(rule: Rule) -> int:
    """How many numbers the rule and its parts hold in arrays."""
    held = sum(value.size for value in _fields(rule).values() if isinstance(value, np.ndarray))
    return held + sum(map(array_cells, parts_of(rule)))


def decide(scores: Floats) -> Ints:
    return (scores[0] > 0).astype(np.int64) if len(scores) == 1 else np.asarray(scores.argmax(axis=0))


def is_possible(scores: Floats) -> Mask:
    """False where a score only says that training never saw a class."""
    return np.abs(scores) < -NEVER / 10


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


def balancing_offset(shares: Floats) -> Floats:
    """Added to scores, it divides each class's probability by its share."""
    return -scores_from(shares)[:, None]


def summed_log_loss(scores: Floats, y: Ints) -> float:
    return -float(log_probabilities(scores)[y, np.arange(len(y))].sum())


def scores_from(shares: Floats) -> Floats:
    return contrast(np.log(np.maximum(shares, SMALLEST_PROBABILITY)))


@dataclass(frozen=True)
class Linear(Rule):
    weights: Floats  # (outputs, d + 1), intercept last
    log_odds: bool = False

    def scores(self, X: Matrix) -> Floats:
        return X.scores_once(self.weights)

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
        enforce("cells", self.classes * len(X), "A score for each row and class makes")
        scores = np.full((self.classes, len(X)), NEVER)
        scores[self.present] = per_class(self.inner.scores(X))
        return contrast(scores)

    @property
    def probabilistic(self) -> bool:
        return self.inner.probabilistic


@dataclass(frozen=True)
class Balanced(Rule):
    """The probabilities of `inner`, with the decision that it would make if all classes were equally common.

    By Bayes' rule that is the class with the largest probability over its share.
    """

    inner: Rule
    shares: Floats

    def scores(self, X: Matrix) -> Floats:
        return self.inner.scores(X)

    @property
    def offset(self) -> Floats:
        return balancing_offset(self.shares)


@dataclass(frozen=True)
class WeightedSum(Rule):
    """A weighted sum of the parts' log-odds."""

    parts: list[Rule]
    weights: Floats

    def scores(self, X: Matrix) -> Floats:
        terms = [weight * part.scores(X) for weight, part in zip(self.weights, self.parts, strict=True)]
        return np.asarray(np.sum(terms, axis=0))


def polynomial_terms(columns: int, degree: int) -> int:
    """How many products of one to `degree` columns there are."""
    return comb(columns + degree, degree) - 1


def monomials(values: Floats, degree: int) -> Floats:
    """All products of two to `degree` columns."""
    products: dict[tuple[int, ...], Floats] = {(j,): column for j, column in enumerate(values.T)}
    for size in range(2, degree + 1):
        for term in combinations_with_replacement(range(values.shape[1]), size):
            products[term] = products[term[:-1]] * products[term[-1:]]
    return np.column_stack(list(products.values())[values.shape[1] :])


def with_columns(X: Matrix, added: Floats) -> Matrix:
    """`X` with more dense columns, which go after its own and before the one-hot ones."""
    hot = np.where(X.hot >= 0, X.hot + added.shape[1], X.hot)
    return replace(X, dense=np.hstack([X.dense, added]), hot=hot, width=X.width + added.shape[1])


@dataclass(frozen=True)
class Polynomial(Rule):
    """`inner`, applied to the columns and the standardised products of the numeric ones."""

    inner: Rule
    degree: int
    centre: Floats
    spread: Floats

    def __post_init__(self) -> None:
        if not 2 <= self.degree <= MAX_DEGREE or self.centre.shape != self.spread.shape:
            raise ValueError("the polynomial is malformed")

    def scores(self, X: Matrix) -> Floats:
        columns = X.dense.shape[1]
        if polynomial_terms(columns, self.degree) - columns != len(self.centre):
            raise ValueError("the polynomial does not fit these columns")
        parts = (X[rows] for rows in blocks(len(X), len(self.centre)))
        return np.hstack([self.inner.scores(self._expanded(part)) for part in parts])

    def _expanded(self, X: Matrix) -> Matrix:
        return with_columns(X, (monomials(X.dense, self.degree) - self.centre) / self.spread)

    @property
    def probabilistic(self) -> bool:
        return self.inner.probabilistic
