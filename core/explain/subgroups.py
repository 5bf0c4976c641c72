"""Held-out scores for groups of rows, and the search for groups that a model serves badly."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan, nan

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..diagnostics.held_out import predicted_classes, tested_units
from ..diagnostics.shares import Share, summed_variance
from ..evaluation.inference.uncertainty import ALPHA
from ..evaluation.metrics import METRICS, measure
from ..execution import checkpoint
from ..judging.comparison import Comparison
from ..models.parts.sampling import stratified_sample
from .groups import MIN_NAMED_ROWS, OTHER, grouped
from .losses import Scorer

CLEARLY_WORSE = 0.05  # how far a weak group must surely be below the score on all rows
MIN_RANKED_ROWS = 30  # on the smaller side, below which DeLong's variance is often too small
GUESSING_ROWS = 3  # a guesser's AUC varies like a share of this many rows for each on the smaller side
MAX_SEARCHED_COLUMNS = 100
MAX_SEARCHED_ROWS = 50_000


@dataclass(frozen=True)
class _Rows:
    """Tested rows with one model's answers."""

    y: Ints
    scores: Floats
    predicted: Ints
    units: Ints | None
    probabilistic: bool
    positive: int

    @classmethod
    def of(cls, comparison: Comparison, key: str, threshold: float | None) -> _Rows:
        result = comparison.results[key]
        predicted = predicted_classes(comparison, key, threshold)
        units = tested_units(comparison)
        return cls(comparison.y, result.scores, predicted, units, result.probabilistic, comparison.positive)

    def take(self, rows: Ints) -> _Rows:
        units = None if self.units is None else self.units[rows]
        scores = self.scores.take(rows, 1)
        return _Rows(self.y[rows], scores, self.predicted[rows], units, self.probabilistic, self.positive)

    @property
    def counts(self) -> dict[str, int]:
        positive = self.y == self.positive
        found = positive & (self.predicted == self.positive)
        return {"rows": len(self.y), "positives": int(positive.sum()), "found": int(found.sum())}

    @property
    def metrics(self) -> Floats:
        return measure(self.y, self.scores, self.probabilistic, self.positive, self.predicted)

    def shares(self) -> dict[str, Share]:
        """The scores that come with intervals, and that are searched."""
        right = self.predicted == self.y
        return {
            "sensitivity": Share.of(right, self.y == self.positive, self.units),
            "roc_auc": self._auc(),
            "accuracy": Share.of(right, np.ones(len(right), bool), self.units),
        }

    def _auc(self) -> Share:
        """As the share of so many rows that would have DeLong's variance."""
        scored = Scorer(self.y, self.positive, "roc_auc").score(
            self.scores, self.predicted, self.probabilistic
        )
        auc, terms = scored.value, scored.terms
        if isnan(auc):
            return Share(nan, 0)
        variance = max(summed_variance(terms, self.units), summed_variance(terms, None))
        smaller_side = len(self.y) - int(np.bincount(self.y).max())
        if not variance or auc in (0, 1):
            return Share(auc, smaller_side)
        rows = auc * (1 - auc) / variance
        return Share(
            auc, rows if smaller_side >= MIN_RANKED_ROWS else min(rows, GUESSING_ROWS * smaller_side)
        )


@dataclass(frozen=True)
class WeakGroups:
    # One row for each group and score, the worst first. `at_most` holds for all that were searched at once.
    table: pd.DataFrame
    groups_searched: int
    sampled_rows: int | None


def subgroups(comparison: Comparison, key: str, column: str, threshold: float | None = None) -> pd.DataFrame:
    """The leaderboard's scores within each group of any column, used or not, over all folds together.

    `positives`, `found` and `sensitivity` are about the positive class. That score, ROC AUC and accuracy
    have 95% intervals, as `roc_auc_low` and so on.
    """
    everyone = _Rows.of(comparison, key, threshold)
    groups = grouped(comparison.dataset.column(column).iloc[comparison.tested])
    table = []
    for code in range(len(groups.labels)):
        rows = everyone.take(np.flatnonzero(groups.codes == code))
        line: dict[str, float] = {**rows.counts, **dict(zip(METRICS, rows.metrics, strict=True))}
        for name, share in rows.shares().items():
            line |= {
                name: share.value,
                f"{name}_low": share.estimate.low,
                f"{name}_high": share.estimate.high,
            }
        table.append(line)
    return pd.DataFrame(table, pd.Index(groups.labels, name=column))


def weak_groups(comparison: Comparison, key: str, threshold: float | None = None) -> WeakGroups:
    """Groups, in any column, whose sensitivity, ROC AUC or accuracy is clearly below that of all rows."""
    sample = stratified_sample(comparison.y, MAX_SEARCHED_ROWS, comparison.experiment.protocol.seed)
    everyone = _Rows.of(comparison, key, threshold).take(sample)
    searched = []
    for (column, label), members in _distinct_groups(comparison, comparison.tested[sample]):
        checkpoint()
        rows = everyone.take(members)
        searched.append(((column, label, *rows.counts.values()), rows.shares()))

    overall = {name: share.value for name, share in everyone.shares().items()}
    risk = ALPHA / max(len(searched) * len(overall), 1)  # Bonferroni's
    lines = [
        (*group, name, share.value, share.upper_bound(risk), overall[name])
        for group, shares in searched
        for name, share in shares.items()
    ]
    titles = ["column", "group", *everyone.counts, "metric", "score", "at_most", "overall"]
    table = pd.DataFrame(lines, columns=titles)
    shortfall = (table["overall"] - table["at_most"]).sort_values(ascending=False, kind="stable")
    weak = table.loc[shortfall.index[shortfall > CLEARLY_WORSE]].reset_index(drop=True)
    return WeakGroups(weak, len(searched), len(sample) if len(sample) < len(comparison.y) else None)


def _distinct_groups(comparison: Comparison, rows: Ints) -> Iterator[tuple[tuple[str, str], Ints]]:
    """Groups large enough to name. Rows that several columns set apart are given under the first."""
    seen = set()
    for column in groupable_columns(comparison)[:MAX_SEARCHED_COLUMNS]:
        groups = grouped(comparison.dataset.column(column).iloc[rows])
        for code, (label, size) in enumerate(zip(groups.labels, groups.sizes, strict=True)):
            members = groups.codes == code
            identity = np.packbits(members).tobytes()
            if label != OTHER and MIN_NAMED_ROWS <= size < len(rows) and identity not in seen:
                seen.add(identity)
                yield (column, label), np.flatnonzero(members)


def groupable_columns(comparison: Comparison) -> list[str]:
    """The columns in use, and then those that were left out."""
    dataset = comparison.dataset
    return [*dataset.columns, *dataset.excluded]
