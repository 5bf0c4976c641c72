"""Moving the cut-off on held-out scores, with no refit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask, spaced
from ..evaluation.comparison import Comparison
from ..evaluation.splits import assign_folds
from .decision import positive_values as positive_values

PRESETS = {
    "default": "0.5 (the model's own)",
    "share": "The positive share",
    "f1": "Best F1",
    "sensitivity": "A required sensitivity",
    "cost": "Least cost",
    "manual": "Set by hand",
}
SEARCHED = ("f1", "sensitivity", "cost")
CURVE_POINTS = 200


@dataclass(frozen=True)
class Goal:
    preset: str = "default"
    manual: float = 0.5
    sensitivity: float = 0.8
    miss_cost: float = 5.0
    alarm_cost: float = 1.0


@dataclass(frozen=True)
class Outcome:
    threshold: float
    table: Ints  # [[true negatives, false alarms], [misses, found]]
    goal: Goal

    @property
    def sensitivity(self) -> float:
        return float(self.table[1, 1] / max(self.table[1].sum(), 1))

    @property
    def specificity(self) -> float:
        return float(self.table[0, 0] / max(self.table[0].sum(), 1))

    @property
    def precision(self) -> float:
        return float(self.table[1, 1] / self.table[:, 1].sum()) if self.table[:, 1].any() else np.nan

    @property
    def cost(self) -> float:
        return float(self.table[1, 0] * self.goal.miss_cost + self.table[0, 1] * self.goal.alarm_cost)


class _Counts:
    """Sorted values of each class, from which any threshold's counts are two look-ups."""

    def __init__(self, values: Floats, positive: Mask) -> None:
        self.hits, self.misses = np.sort(values[positive]), np.sort(values[~positive])

    def above(self, thresholds: Floats) -> tuple[Ints, Ints]:
        """False alarms, and positives found."""
        alarms, found = (len(v) - v.searchsorted(thresholds, "right") for v in (self.misses, self.hits))
        return alarms, found

    def table(self, threshold: float) -> Ints:
        (alarms,), (found,) = self.above(np.array([threshold]))
        return np.array([[len(self.misses) - alarms, alarms], [len(self.hits) - found, found]])


class Sweep:
    """One model's held-out values for the positive class against the rest."""

    def __init__(self, comparison: Comparison, key: str) -> None:
        result, plan = comparison.results[key], comparison.plan
        self.probabilistic = result.probabilistic
        values = positive_values(result.scores, result.probabilistic, comparison.positive)
        positive = comparison.y == comparison.positive
        self.share = float(positive.mean())
        self.default = 0.5 if self.probabilistic else 0.0
        self.range = (
            (0.0, 1.0)
            if self.probabilistic
            else (min(float(values.min()), -1e-6), max(float(values.max()), 1e-6))
        )
        self._all = _Counts(values, positive)
        parts = plan.assignments[0][comparison.tested]
        if plan.folds == 1:
            units = None if plan.units is None else plan.units[comparison.tested]
            parts = assign_folds(positive.astype(int), units, 5, np.random.default_rng(0))
        self._parts = [_Counts(values[parts == p], positive[parts == p]) for p in np.unique(parts)]
        self._candidates = [_candidates(values[parts != p]) for p in np.unique(parts)]
        self._every_candidate = _candidates(values)

    def curve(self) -> pd.DataFrame:
        thresholds = self._every_candidate[spaced(len(self._every_candidate), CURVE_POINTS)]
        alarms, found = self._all.above(thresholds)
        with np.errstate(invalid="ignore", divide="ignore"):
            return pd.DataFrame({
                "threshold": thresholds,
                "alarm_rate": alarms / len(self._all.misses),
                "sensitivity": found / len(self._all.hits),
                "precision": found / (found + alarms),
                "alarms": alarms,
                "misses": len(self._all.hits) - found,
            })  # fmt: skip

    def outcome(self, goal: Goal) -> Outcome:
        """A searched threshold comes from all rows, but each fold is counted at the others' choice."""
        if goal.preset not in SEARCHED:
            share = self.share if self.probabilistic else self.default
            threshold = {"default": self.default, "share": share}.get(goal.preset, goal.manual)
            return Outcome(threshold, self._all.table(threshold), goal)
        tables = [
            part.table(_best(candidates, [other for other in self._parts if other is not part], goal))
            for part, candidates in zip(self._parts, self._candidates, strict=True)
        ]
        return Outcome(_best(self._every_candidate, [self._all], goal), np.sum(tables, axis=0), goal)


def _candidates(values: Floats) -> Floats:
    """Thresholds midway between neighbouring values, and one beyond each end."""
    distinct = np.unique(values) if len(values) else np.zeros(1)
    middles = (distinct[1:] + distinct[:-1]) / 2
    from_top = len(middles) - np.geomspace(1, max(len(middles), 1), min(len(middles), 1000)).astype(int)
    chosen = middles[np.union1d(spaced(len(middles), 2000), from_top)]
    return np.concatenate([distinct[:1] - 1e-9, chosen, distinct[-1:]])


def _best(thresholds: Floats, parts: list[_Counts], goal: Goal) -> float:
    if not parts:
        return float(thresholds[0])
    alarms, found = np.sum([part.above(thresholds) for part in parts], axis=0)
    positives = max(sum(len(part.hits) for part in parts), 1)
    if goal.preset == "sensitivity":
        return float(thresholds[max(int((found >= goal.sensitivity * positives).sum()) - 1, 0)])
    if goal.preset == "f1":
        return float(thresholds[(found / (found + alarms + positives)).argmax()])
    return float(thresholds[((positives - found) * goal.miss_cost + alarms * goal.alarm_cost).argmin()])
