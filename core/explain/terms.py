"""The scores of linear, spline, tree and blended rules, split by column from the rules' own weights."""

import numpy as np

from ..arrays import Floats, Ints
from ..matrix import Matrix
from ..models.parts.trees import TreeSum
from ..models.rules import Balanced, Chain, Linear, Rule, WeightedSum, parts_of
from ..models.splines import Spline
from .tree_shap import tree_shap


def has_additive_terms(rule: Rule) -> bool:
    if isinstance(rule, Chain):
        return has_additive_terms(rule.first) and _is_affine(rule.second)
    if isinstance(rule, Balanced | WeightedSum):
        return all(map(has_additive_terms, parts_of(rule)))
    return isinstance(rule, Linear | Spline | TreeSum)


def _is_affine(rule: Rule) -> bool:
    return isinstance(rule, Linear) or (isinstance(rule, Chain) and all(map(_is_affine, parts_of(rule))))


def additive_terms(rule: Rule, X: Matrix, sources: Ints, average: Floats, columns: int) -> Floats:
    """Shapley values against the training rows: (outputs, the table's columns and then the base, rows).

    `sources` and `average` give each encoded column's place among the table's, and its training mean.
    """

    def terms_of(part: Rule) -> Floats:
        return additive_terms(part, X, sources, average, columns)

    match rule:
        case Linear():
            return _linear(rule.weights, X, sources, average, columns)
        case Spline():
            return _linear(rule.inner.weights, rule.expanded(X), sources[rule.sources], rule.means, columns)
        case TreeSum():
            return _trees(rule, X, sources, columns)
        case Balanced():
            return terms_of(rule.inner)
        case WeightedSum():
            return np.tensordot(rule.weights, [terms_of(part) for part in rule.parts], axes=1)
        case Chain():
            return _mapped(terms_of(rule.first), rule.second)
    raise TypeError(f"{type(rule).__name__} has no additive terms")


def _linear(weights: Floats, X: Matrix, sources: Ints, average: Floats, columns: int) -> Floats:
    terms = np.zeros((len(weights), columns + 1, len(X)))
    for position, values in enumerate(X.dense.T):
        terms[:, sources[position]] += weights[:, [position]] * values
    for slots in X.hot.T:
        if (slots >= 0).any():
            terms[:, sources[slots.max()]] += np.where(slots >= 0, weights[:, slots], 0)
    usual = np.array([np.bincount(sources, row[:-1] * average, columns) for row in weights])
    terms[:, :-1] -= usual[:, :, None]
    terms[:, -1] = (weights[:, -1] + usual.sum(axis=1))[:, None]
    return terms


def _trees(rule: TreeSum, X: Matrix, sources: Ints, columns: int) -> Floats:
    by_input, base = tree_shap(rule, rule.inputs.of(X))
    terms = np.zeros((len(base), columns + 1, len(X)))
    for position, encoded in enumerate(rule.inputs.columns):
        terms[:, sources[encoded]] += by_input[:, position]
    terms[:, -1] = base[:, None]
    return terms


def _mapped(terms: Floats, affine: Rule) -> Floats:
    """The map's constant goes to the base alone."""
    outputs, width, rows = terms.shape
    mapped = affine.scores(Matrix.of(terms.reshape(outputs, -1).T)).reshape(-1, width, rows)
    mapped[:, :-1] -= affine.scores(Matrix.of(np.zeros((1, outputs))))[:, :, None]
    return mapped
