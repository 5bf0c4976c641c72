"""Odds ratios of the logistic regression that is saved, for changes that mean something in each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import floor, log10

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.encoding import Encoder
from ..data.features import Features
from ..diagnostics.shares import Z, summed_variance
from ..errors import InputError
from ..evaluation.comparison import Comparison
from ..evaluation.fitting import Trainer
from ..matrix import Matrix
from ..models.logistic import Logistic
from ..models.rules import Balanced, Linear, probabilities
from ..text import quoted
from .groups import BLANK, MAX_NUMBER_LEVELS, written_number

MAX_LEVELS = 12  # of one category, the commonest
MIN_LEVEL_ROWS = 5
MAX_WEIGHTS = 2_000  # past this there are no intervals
# Added to the curvature, so that a ratio which the data cannot settle gets a vast interval, not an error.
LEAST_PENALTY = 1e-6
LARGEST_LOG = 700
ROUNDING = 1e-9  # a change that moves no encoded column further than this is one that the model ignores


@dataclass(frozen=True)
class _Change:
    column: str
    words: str
    rows: int  # on the rarer side
    before: object
    after: object


def has_odds_ratios(comparison: Comparison, key: str) -> bool:
    model = comparison.experiment.configs[key].build()
    is_one_fit = len(comparison.dataset.classes) == 2 or model.multiclass == "native"
    return isinstance(model, Logistic) and model.degree == 1 and is_one_fit


def rival_class(comparison: Comparison) -> int:
    """The odds are of the positive class against this one: the commonest of the others."""
    counts = comparison.dataset.counts.copy()
    counts[comparison.positive] = -1
    return int(counts.argmax())


def odds_ratios(comparison: Comparison, key: str) -> pd.DataFrame:
    """For each `column` and `change`, the `odds_ratio` with its 95% interval (`low`, `high`).

    A number rises by a round step near its standard deviation, and a level is set against its column's
    commonest. Intervals come from the penalised likelihood's curvature, and widen for dependent rows.
    """
    if not has_odds_ratios(comparison, key):
        raise InputError(f"{comparison.names[key]} has no odds ratios; choose plain logistic regression.")
    dataset, config = comparison.dataset, comparison.experiment.configs[key]
    rows = np.arange(dataset.training_rows)
    trainer = Trainer(dataset, rows, comparison.experiment.protocol, comparison.plan)
    trained = trainer.fit(config, len(rows), final=True)
    rule = trained.rule.inner if isinstance(trained.rule, Balanced) else trained.rule
    model = config.build()
    assert isinstance(model, Logistic)
    if not isinstance(rule, Linear):
        raise InputError("A class has no training row, so there are no odds ratios.")

    features = dataset.features.take(rows) if dataset.test_rows else dataset.features
    changes = [change for name in dataset.columns for change in _changes(features, trainer.encoder, name)]
    steps = np.array([_step(features, trainer.encoder, change) for change in changes]).reshape(
        -1, rule.weights.shape[1]
    )
    sides = np.zeros(len(dataset.classes))
    sides[[comparison.positive, rival_class(comparison)]] = 1, -1
    sides = sides[-len(rule.weights) :]  # two classes share the second one's row of weights
    logs = steps @ (sides @ rule.weights)

    errors = np.full(len(changes), np.nan)
    if rule.weights.size <= MAX_WEIGHTS and not model.l1:
        units = None if comparison.plan.units is None else comparison.plan.units[rows]
        l2 = model.l2 if trained.chosen is None else trained.chosen
        errors = _errors(rule, trainer.train.X, trainer.train.y, l2, np.kron(sides, steps), units)
    # A level that is coded by its share of the classes has a doubt of its own, which these errors leave out.
    is_level = np.array([isinstance(change.after, str) for change in changes], bool)
    errors[is_level & ~np.isin(steps, (-1, 0, 1)).all(axis=1)] = np.nan
    table = pd.DataFrame([(c.column, c.words, c.rows) for c in changes], columns=["column", "change", "rows"])
    for title, values in {"odds_ratio": logs, "low": logs - Z * errors, "high": logs + Z * errors}.items():
        table[title] = np.exp(values.clip(-LARGEST_LOG, LARGEST_LOG))
    return table.iloc[np.flatnonzero(np.abs(steps).max(axis=1) > ROUNDING)].reset_index(drop=True)


def _changes(features: Features, encoder: Encoder, name: str) -> Iterator[_Change]:
    """Dates and text reach the model as several columns at once, so no one ratio describes them."""
    if features.type_of(name) == "category":
        counts = features.values(name).value_counts().head(MAX_LEVELS)
        usual, *others = counts.index[counts >= MIN_LEVEL_ROWS].tolist() or [""]
        for level in others:
            words = f"{quoted(level or BLANK, 30)} against {quoted(usual or BLANK, 30)}"
            yield _Change(name, words, int(counts[level]), usual, level)
    elif features.type_of(name) == "number" and (known := features.values(name).dropna()).nunique() > 1:
        yield _rise(features, encoder, name, known)
        if (blanks := len(features) - len(known)) >= MIN_LEVEL_ROWS:
            yield _Change(name, "blank against average", blanks, encoder.typical[name], np.nan)


def _rise(features: Features, encoder: Encoder, name: str, known: pd.Series) -> _Change:
    is_count = (
        known.nunique() <= MAX_NUMBER_LEVELS and not (known % 1).any() and np.ptp(known) < MAX_NUMBER_LEVELS
    )
    step = 1.0 if is_count else _round(float(known.std()))
    start = float(known.median())
    first = _Change(name, f"{written_number(step)} more", len(known), start, start + step)
    second = _Change(name, "", len(known), start + step, start + 2 * step)
    if np.allclose(_step(features, encoder, first), _step(features, encoder, second)):
        return first
    # The model sees this column's logarithm, so the ratio depends on where a step starts.
    low, high = (float(f"{value:.2g}") for value in known.quantile([0.25, 0.75]))
    high = high if high > low else low + step
    return _Change(name, f"from {written_number(low)} to {written_number(high)}", len(known), low, high)


def _round(size: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    power = floor(log10(size))
    return min(
        (float(f"{digit}e{power}") for digit in (1, 2, 5, 10)), key=lambda step: abs(log10(step / size))
    )


def _step(features: Features, encoder: Encoder, change: _Change) -> Floats:
    """What the change does to an encoded row, with a 0 for the intercept."""
    pair = features.take(np.zeros(2, np.intp)).with_values(change.column, [change.before, change.after])
    before, after = encoder.encode(pair).full()
    return np.append(after - before, 0)


def _errors(rule: Linear, X: Matrix, y: Ints, l2: float, contrasts: Floats, units: Ints | None) -> Floats:
    outputs, width = rule.weights.shape
    chances = probabilities(rule.scores(X))[-outputs:]
    hessian = np.zeros((outputs, width, outputs, width))
    for k, m in product(range(outputs), repeat=2):
        hessian[k, :, m] = X.gram(np.arange(len(X)), chances[k] * ((k == m) - chances[m]))
    penalties = np.tile(np.append(np.full(width - 1, l2), 0), outputs) + LEAST_PENALTY
    responses = np.linalg.solve(hessian.reshape(len(penalties), -1) + np.diag(penalties), contrasts.T).T
    variances = (responses * contrasts).sum(axis=1)
    if units is not None:  # the sandwich estimate, where it is larger
        residuals = (y == np.arange(max(outputs, 2))[-outputs:, None]) - chances
        terms = ((X.scores(response.reshape(outputs, -1)) * residuals).sum(axis=0) for response in responses)
        variances = np.maximum(variances, [summed_variance(row_terms, units) for row_terms in terms])
    return np.asarray(np.sqrt(variances))
