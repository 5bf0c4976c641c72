"""Odds ratios of the logistic or spline logistic model that is saved."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..diagnostics.shares import Z, summed_variance
from ..errors import InputError
from ..judging.comparison import Comparison
from ..matrix import Matrix
from ..models.logistic import Logistic
from ..models.rules import Linear, probabilities
from ..models.splines import Spline, SplineLogistic
from .changes import changes
from .folds import final_fit, unbalanced

MAX_COLUMNS = 200  # of a wider table, those with the largest weights
MAX_WEIGHTS = 2_000  # past this there are no intervals
# Added to the curvature, so that a ratio which the data cannot settle gets a vast interval, not an error.
LEAST_PENALTY = 1e-6
LARGEST_LOG = 700
ROUNDING = 1e-9  # a change that moves no term further than this is one that the model ignores


def has_odds_ratios(comparison: Comparison, key: str) -> bool:
    model = comparison.experiment.configs[key].build()
    is_logistic = isinstance(model, SplineLogistic) or (isinstance(model, Logistic) and model.degree == 1)
    return is_logistic and (len(comparison.dataset.classes) == 2 or model.multiclass == "native")


def rival_class(comparison: Comparison) -> int:
    """The odds are of the positive class against this one: the commonest of the others."""
    counts = comparison.dataset.counts.copy()
    counts[comparison.positive] = -1
    return int(counts.argmax())


def odds_ratios(comparison: Comparison, key: str) -> pd.DataFrame:
    """For each `column` and `change`, the `odds_ratio` with its 95% interval (`low`, `high`).

    Intervals come from the penalised likelihood's curvature, and widen for dependent rows.
    """
    if not has_odds_ratios(comparison, key):
        raise InputError(f"{comparison.names[key]} has no odds ratios; choose logistic regression.")
    trained, train = final_fit(comparison, key)
    rule = unbalanced(trained.rule)
    linear = rule.inner if isinstance(rule, Spline) else rule
    if not isinstance(linear, Linear):
        raise InputError(
            f"{comparison.names[key]} could not be fitted to every class, so it has no odds ratios."
        )

    def terms(X: Matrix) -> Matrix:
        return rule.expanded(X) if isinstance(rule, Spline) else X

    dataset, encoder = comparison.dataset, trained.encoder
    features = dataset.features.take(np.arange(len(train))) if dataset.test_rows else dataset.features
    sources = np.take(encoder.sources, rule.sources) if isinstance(rule, Spline) else encoder.sources
    heaviest = (
        pd.Series(np.abs(linear.weights[:, :-1]).max(axis=0))
        .groupby(list(sources))
        .max()
        .nlargest(MAX_COLUMNS)
    )
    listed = [
        change
        for name in dataset.columns
        if name in heaviest.index
        for change in changes(features, name, lambda rows: terms(encoder.encode(rows)))
        if np.abs(change.step).max() > ROUNDING
    ]
    steps = np.reshape([change.step for change in listed], (-1, linear.weights.shape[1]))
    contrasts = np.kron(_sides(comparison)[-len(linear.weights) :], steps)
    logs = contrasts @ linear.weights.ravel()

    errors = np.full(len(listed), np.nan)
    model = comparison.experiment.configs[key].build()
    has_curvature = not (isinstance(model, Logistic) and model.l1) and not trained.sampled_rows
    if has_curvature and linear.weights.size <= MAX_WEIGHTS:
        units = None if comparison.plan.units is None else comparison.plan.units[: len(train)]
        errors = _errors(linear, terms(train.X), train.y, contrasts, units)
    # A level that is coded by its share of the classes has a doubt of its own, which these errors leave out.
    is_level = np.array([features.type_of(change.column) == "category" for change in listed], bool)
    errors[is_level & ~np.isin(steps, (-1, 0, 1)).all(axis=1)] = np.nan

    table = pd.DataFrame([(c.column, c.words, c.rows) for c in listed], columns=["column", "change", "rows"])
    for title, values in {"odds_ratio": logs, "low": logs - Z * errors, "high": logs + Z * errors}.items():
        table[title] = np.exp(values.clip(-LARGEST_LOG, LARGEST_LOG))
    return table


def _sides(comparison: Comparison) -> Floats:
    """How each class's score counts in the log-odds. Two classes share the second one's score."""
    sides = np.zeros(len(comparison.dataset.classes))
    sides[comparison.positive] = 1
    sides[rival_class(comparison)] = -1
    return sides


def _errors(rule: Linear, X: Matrix, y: Ints, contrasts: Floats, units: Ints | None) -> Floats:
    outputs, width = rule.weights.shape
    chances = probabilities(rule.scores(X))[-outputs:]
    residuals = (y == np.arange(max(outputs, 2))[-outputs:, None]) - chances
    hessian = np.zeros((outputs, width, outputs, width))
    for k, m in combinations_with_replacement(range(outputs), 2):
        hessian[k, :, m] = X.gram(np.arange(len(X)), chances[k] * ((k == m) - chances[m]))
        hessian[m, :, k] = hessian[k, :, m]
    l2 = _penalty(rule.weights[:, :-1], X.sums(residuals)[:, :-1])
    penalties = np.tile(np.append(np.full(width - 1, l2), 0), outputs) + LEAST_PENALTY
    responses = np.linalg.solve(hessian.reshape(len(penalties), -1) + np.diag(penalties), contrasts.T).T
    variances = (responses * contrasts).sum(axis=1)
    if units is not None:  # the sandwich estimate, where it is larger
        terms = ((X.scores(response.reshape(outputs, -1)) * residuals).sum(axis=0) for response in responses)
        variances = np.maximum(variances, [summed_variance(row_terms, units) for row_terms in terms])
    return np.asarray(np.sqrt(variances))


def _penalty(weights: Floats, gradient: Floats) -> float:
    """The fit's own, however it was chosen: at the optimum, the gradient is l2 times the weights."""
    size = float(np.vdot(weights, weights))
    return max(float(np.vdot(weights, gradient)) / size, 0) if size else 0
