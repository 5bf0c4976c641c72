"""How the predicted chance changes with one column: partial dependence (Friedman, 2001) on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ..arrays import Floats, Mask
from ..diagnostics.calibration import logistic_line
from ..diagnostics.decision import positive_values
from ..diagnostics.held_out import Ranking
from ..diagnostics.shares import Share
from ..errors import InputError
from ..judging.comparison import Comparison
from ..text import listed, quoted
from . import cycles
from .cycles import Cycle
from .folds import Fold, over_folds
from .groups import BLANK, OTHER, grouped
from .variants import variant_scores

SAMPLED_ROWS = 1_500
MIN_POINTS, MAX_POINTS = 5, 20
ROWS_PER_POINT = 25  # so that the observed shares are not mere noise


def effects(comparison: Comparison, key: str, column: str, cycle: Cycle | None = None) -> pd.DataFrame:
    """The positive class's mean `probability` if every row had each `value` and was otherwise as it is.

    Beside it stand the `rows` at or around that value, and the share of them that are positive: `observed`,
    from `low` to `high`. With a `cycle`, only that part of a date is varied. A model with no probabilities
    has its scores turned into them by Platt's method.
    """
    comparison.dataset.require_used(column)
    features = comparison.dataset.features
    if features.type_of(column) == "text":
        raise InputError(f"{quoted(column)} holds free text, which has no scale to follow; choose another.")
    if cycle and (features.type_of(column) != "date" or cycle not in cycles.LABELS):
        raise InputError(f"{quoted(column)} has no {quoted(cycle)}; a date has a {listed(cycles.LABELS)}.")

    ranking = Ranking.of(comparison, key)
    values = features.values(column).iloc[comparison.tested]
    lines, settings = [], []
    for value, inside in _cycle_points(values, cycle) if cycle else _points(values):
        observed = Share.of(ranking.positive, inside, ranking.units).estimate
        lines.append((value, observed.mean, observed.low, observed.high, int(inside.sum())))
        # One date would bring its own weekday and hour, so the rows get many dates from around it.
        is_date = isinstance(value, pd.Timestamp)
        settings.append(
            values[inside].sample(SAMPLED_ROWS, replace=True, random_state=0) if is_date else value
        )
    if not lines:
        raise InputError(f"{quoted(column)} is blank in every held-out row; choose another.")
    table = pd.DataFrame(lines, columns=["value", "observed", "low", "high", "rows"])

    line = None if comparison.results[key].probabilistic else _platt(ranking)
    sweep = _Sweep(column, cycle, settings, comparison.positive, line)
    means, rows = zip(*over_folds(comparison, key, SAMPLED_ROWS, sweep.means), strict=True)
    table.insert(1, "probability", np.average(means, axis=0, weights=rows))
    return table


def _points(values: pd.Series) -> Iterator[tuple[Any, Mask]]:
    """Values that some row really has, so that a whole number stays whole, each with the rows around it."""
    count = int(np.clip(len(values) // ROWS_PER_POINT, MIN_POINTS, MAX_POINTS))
    groups = grouped(values, count, MAX_POINTS)
    has_scale = values.dtype.kind in "fM"
    for code, label in enumerate(groups.labels):
        inside = groups.codes == code
        if has_scale and label != BLANK:
            yield values[inside].quantile(0.5, interpolation="lower"), inside
        elif not has_scale and label != OTHER:
            yield values[inside].iloc[0], inside


def _cycle_points(dates: pd.Series, cycle: Cycle) -> Iterator[tuple[Any, Mask]]:
    labels = cycles.labelled(dates, cycle)
    for label in cycles.LABELS[cycle]:
        if (inside := (labels == label).to_numpy()).any():
            yield label, inside


def _platt(ranking: Ranking) -> tuple[float, float]:
    if ranking.positive.all() or not ranking.positive.any():
        raise InputError("The held-out rows are all of one side, so scores cannot be turned into chances.")
    return logistic_line(ranking.values, ranking.positive, l2=1)


@dataclass(frozen=True)
class _Sweep:
    column: str
    cycle: Cycle | None
    values: list[Any]
    positive: int
    line: tuple[float, float] | None  # the slope and intercept that turn scores into log-odds

    def means(self, fold: Fold) -> tuple[Floats, int]:
        """The mean chance at each value, and the rows that it is over."""
        edits = ((self.column, self._stored(fold, value)) for value in self.values)
        variants = variant_scores(fold.fit.scores, fold.features, edits)
        return np.array([self._chances(scores).mean() for scores in variants]), len(fold.y)

    def _stored(self, fold: Fold, value: Any) -> np.ndarray:
        if self.cycle:
            shown = cycles.moved(fold.features.values(self.column), self.cycle, value)
        elif isinstance(value, pd.Series):
            shown = value.iloc[np.arange(len(fold.y)) % len(value)]
        else:
            shown = pd.Series([value])
        return fold.features.feature(self.column).store(shown).stored

    def _chances(self, scores: Floats) -> Floats:
        if self.line is None:
            return positive_values(scores, True, self.positive)
        slope, intercept = self.line
        return np.asarray(expit(slope * positive_values(scores, False, self.positive) + intercept))
