"""How the predicted chance changes with one column: partial dependence (Friedman, 2001) on held-out rows."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ..arrays import Floats
from ..diagnostics.calibration import logistic_line
from ..diagnostics.decision import positive_values
from ..diagnostics.held_out import Ranking
from ..diagnostics.shares import Share
from ..errors import InputError
from ..evaluation.comparison import Comparison
from ..execution import checkpoint
from ..text import listed, quoted
from .folds import Fold, over_folds
from .groups import BLANK, OTHER, grouped

SAMPLED_ROWS = 1_500
MIN_POINTS, MAX_POINTS = 5, 20
ROWS_PER_POINT = 25  # so that the observed shares are not mere noise


def effects(comparison: Comparison, key: str, column: str) -> pd.DataFrame:
    """The positive class's mean `probability` if every row had each `value` and was otherwise as it is.

    Beside it stand the `rows` at or around that value, and the share of them that are positive: `observed`,
    from `low` to `high`. A model with no probabilities has its scores turned into them by Platt's method.
    """
    require_used(comparison, column)
    features = comparison.dataset.features
    if features.type_of(column) == "text":
        raise InputError(f"{quoted(column)} holds free text, which has no scale to follow; choose another.")
    ranking = Ranking.of(comparison, key)
    table = _observed(features.values(column).iloc[comparison.tested], ranking)
    line = None if comparison.results[key].probabilistic else _platt(ranking)
    task = partial(
        _means, column=column, values=table["value"].tolist(), positive=comparison.positive, line=line
    )
    means, rows = zip(*over_folds(comparison, key, SAMPLED_ROWS, task), strict=True)
    table.insert(1, "probability", np.average(means, axis=0, weights=rows))
    return table


def require_used(comparison: Comparison, column: str) -> None:
    columns = comparison.dataset.columns
    if column not in columns:
        raise InputError(
            f"The models use no column {quoted(column)}; choose from {listed(map(quoted, columns), 15)}."
        )


def _observed(values: pd.Series, ranking: Ranking) -> pd.DataFrame:
    points = int(np.clip(len(values) // ROWS_PER_POINT, MIN_POINTS, MAX_POINTS))
    groups = grouped(values, points, MAX_POINTS)
    lines = []
    for code, label in enumerate(groups.labels):
        if label == OTHER or (label == BLANK and groups.ordered):
            continue
        inside = groups.codes == code
        # A value that some row really has, so that a whole number stays whole.
        value = (
            values[inside].quantile(0.5, interpolation="lower") if groups.ordered else values[inside].iloc[0]
        )
        share = Share.of(ranking.positive, inside, ranking.units).estimate
        lines.append((value, share.mean, share.low, share.high, int(inside.sum())))
    return pd.DataFrame(lines, columns=["value", "observed", "low", "high", "rows"])


def _platt(ranking: Ranking) -> tuple[float, float]:
    if ranking.positive.all() or not ranking.positive.any():
        raise InputError("The held-out rows are all of one side, so scores cannot be turned into chances.")
    return logistic_line(ranking.values, ranking.positive, l2=1)


def _means(
    fold: Fold, column: str, values: list[Any], positive: int, line: tuple[float, float] | None
) -> tuple[Floats, int]:
    means = []
    for value in values:
        checkpoint()
        scores = fold.fit.scores(fold.features.with_values(column, value))
        chances = positive_values(scores, line is None, positive)
        if line:
            slope, intercept = line
            chances = expit(slope * chances + intercept)
        means.append(chances.mean())
    return np.array(means), len(fold.y)
