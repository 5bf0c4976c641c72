"""Moving the cut-off on held-out scores, with no refit."""

from dataclasses import dataclass
from math import isfinite

import numpy as np
import pandas as pd
from scipy.special import expit

from ..arrays import Floats, Ints, Mask, geometric, spaced
from ..evaluation.metrics import confusion
from ..judging.comparison import Comparison
from .held_out import Ranking, tested_parts

CURVE_POINTS = 200
# Thresholds are tried at even steps through the rows, and closer together at the top for rare positives.
EVEN_CANDIDATES, TOP_CANDIDATES = 2_000, 1_000
MAX_DECIMALS = 15
BELOW_ALL = 0.001  # how far under the lowest value a threshold that flags every row lies


@dataclass(frozen=True)
class Goal:
    """How a user wants the threshold chosen. It can come from a link, so any value may be unusable."""

    preset: str = "default"  # or share, f1, sensitivity, cost or manual
    manual: float = 0.5
    sensitivity: float = 0.8
    miss_cost: float | None = None
    alarm_cost: float | None = None

    @property
    def has_costs(self) -> bool:
        return all(cost is not None and 0 <= cost < np.inf for cost in (self.miss_cost, self.alarm_cost))

    @property
    def is_searched(self) -> bool:
        return self.preset in ("f1", "sensitivity") or (self.preset == "cost" and self.has_costs)


@dataclass(frozen=True)
class Counts:
    """The positive class against the rest."""

    cleared: int
    alarms: int
    misses: int
    found: int

    @classmethod
    def of(cls, positive: Mask, flagged: Mask) -> Counts:
        return cls(*confusion(positive.astype(int), flagged.astype(int), 2).ravel().tolist())

    @property
    def table(self) -> list[list[int]]:
        return [[self.cleared, self.alarms], [self.misses, self.found]]

    @property
    def positives(self) -> int:
        return self.found + self.misses

    @property
    def rows(self) -> int:
        return self.positives + self.alarms + self.cleared

    @property
    def accuracy(self) -> float:
        return _ratio(self.found + self.cleared, self.rows)

    @property
    def negative_share(self) -> float:
        """The accuracy of flagging no row."""
        return _ratio(self.alarms + self.cleared, self.rows)

    @property
    def sensitivity(self) -> float:
        return _ratio(self.found, self.positives)

    @property
    def alarm_rate(self) -> float:
        return _ratio(self.alarms, self.alarms + self.cleared)

    @property
    def precision(self) -> float:
        return _ratio(self.found, self.found + self.alarms)

    def cost(self, goal: Goal) -> float | None:
        if goal.miss_cost is None or goal.alarm_cost is None or not goal.has_costs:
            return None
        return self.misses * goal.miss_cost + self.alarms * goal.alarm_cost


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else np.nan


@dataclass(frozen=True)
class Outcome:
    goal: Goal
    threshold: float | None  # None: the model decides for itself
    own_threshold: float | None  # where it does so; None with more than two classes, where the best one wins
    counts: Counts  # exactly what that threshold gives
    # A searched threshold flatters the rows that chose it. Here each fold is counted at the others' choice.
    honest_counts: Counts | None = None


class _Sorted:
    """Each side's values in order, from which any threshold's counts are two look-ups."""

    def __init__(self, values: Floats, positive: Mask) -> None:
        self.positives = np.sort(values[positive])
        self.negatives = np.sort(values[~positive])

    def found(self, thresholds: Floats) -> Ints:
        return len(self.positives) - self.positives.searchsorted(thresholds, "right")

    def alarms(self, thresholds: Floats) -> Ints:
        return len(self.negatives) - self.negatives.searchsorted(thresholds, "right")


class Sweep:
    """Every threshold of one model."""

    def __init__(self, comparison: Comparison, key: str) -> None:
        result = comparison.results[key]
        self.probabilistic = result.probabilistic
        self._ranking = Ranking.of(comparison, key)
        values, positive = self._ranking.values, self._ranking.positive
        self.own_threshold = _own_threshold(comparison, key)
        self._own_counts = Counts.of(positive, result.predicted == comparison.positive)
        self.range = (0.0, 1.0)
        if not self.probabilistic:
            self.range = (min(float(np.floor(values.min())), -1), max(float(np.ceil(values.max())), 1))

        self._part_of = np.unique(tested_parts(comparison), return_inverse=True)[1]
        members = [self._part_of == part for part in range(self._part_of.max() + 1)]
        self._parts = [_Sorted(values[rows], positive[rows]) for rows in members]
        self._candidates_without = [self._candidates(values[~rows]) for rows in members]
        self._all_candidates = self._candidates(values)

    def curve(self) -> pd.DataFrame:
        """What a spread of thresholds gives, from the lowest to the highest."""
        thresholds = self._all_candidates[spaced(len(self._all_candidates), CURVE_POINTS)]
        found, alarms, positives = _totals(thresholds, self._parts)
        with np.errstate(invalid="ignore", divide="ignore"):
            columns = {
                "threshold": thresholds,
                "found": found,
                "misses": positives - found,
                "alarms": alarms,
                "sensitivity": found / positives,
                "alarm_rate": alarms / (len(self._part_of) - positives),
                "precision": found / (found + alarms),
            }
        return pd.DataFrame(columns)

    def threshold(self, goal: Goal) -> float | None:
        """None where the goal leaves the decision to the model, or cannot be used."""
        if goal.is_searched:
            return self._shortened(_best(self._all_candidates, self._parts, goal))
        if goal.preset == "share" and self.probabilistic:
            return float(f"{self._ranking.positive.mean():.3g}")
        is_usable = 0 <= goal.manual <= 1 if self.probabilistic else isfinite(goal.manual)
        return goal.manual if goal.preset == "manual" and is_usable else None

    def outcome(self, goal: Goal) -> Outcome:
        threshold = self.threshold(goal)
        if threshold is None:
            return Outcome(goal, None, self.own_threshold, self._own_counts)
        honest = self._counts(self._chosen_by_others(goal)[self._part_of]) if goal.is_searched else None
        return Outcome(goal, threshold, self.own_threshold, self._counts(threshold), honest)

    def _counts(self, thresholds: Floats | float) -> Counts:
        return Counts.of(self._ranking.positive, self._ranking.values > thresholds)

    def _chosen_by_others(self, goal: Goal) -> Floats:
        thresholds = []
        for part, candidates in zip(self._parts, self._candidates_without, strict=True):
            others = [other for other in self._parts if other is not part]
            thresholds.append(_best(candidates, others, goal))
        return np.array(thresholds)

    def _candidates(self, values: Floats) -> Floats:
        """Thresholds midway between neighbouring values, one that flags every row and one that flags none."""
        distinct = np.unique(values) if len(values) else np.zeros(1)
        middles = (distinct[1:] + distinct[:-1]) / 2
        if len(middles) > EVEN_CANDIDATES:
            from_top = len(middles) - geometric(1, len(middles), TOP_CANDIDATES)
            middles = middles[np.union1d(spaced(len(middles), EVEN_CANDIDATES), from_top)]
        lowest = 0 if self.probabilistic else distinct[0] - BELOW_ALL
        return np.concatenate([[lowest], middles, distinct[-1:]])

    def _shortened(self, threshold: float) -> float:
        """The fewest decimals that flag the same rows, so that the number shown is the one in use."""
        flagged = (self._ranking.values > threshold).sum()
        for decimals in range(2, MAX_DECIMALS):
            nearest = round(threshold, decimals)
            for short in (nearest, round(nearest + 10**-decimals, decimals)):
                if short <= self.range[1] and (self._ranking.values > short).sum() == flagged:
                    return short
        return threshold


def _own_threshold(comparison: Comparison, key: str) -> float | None:
    result = comparison.results[key]
    if len(comparison.dataset.classes) > 2:
        return None
    if not result.probabilistic:
        return 0.0
    offset = float(np.sum(result.offset))  # class weights move the cut-off away from 0.5
    return float(expit(-offset if comparison.positive else offset))


def _totals(thresholds: Floats, parts: list[_Sorted]) -> tuple[Ints, Ints, int]:
    """The positives found and the false alarms at each threshold, and how many positives there are."""
    none = np.zeros(len(thresholds), np.int64)
    found = sum((part.found(thresholds) for part in parts), none)
    alarms = sum((part.alarms(thresholds) for part in parts), none)
    return found, alarms, sum(len(part.positives) for part in parts)


def _best(thresholds: Floats, parts: list[_Sorted], goal: Goal) -> float:
    found, alarms, positives = _totals(thresholds, parts)
    if goal.preset == "sensitivity":
        reaching = int((found >= goal.sensitivity * positives).sum())
        best = max(reaching - 1, 0)
    elif goal.preset == "f1":
        best = int(np.argmax(found / np.maximum(found + alarms + positives, 1)))
    else:
        assert goal.miss_cost is not None
        assert goal.alarm_cost is not None
        best = int(np.argmin((positives - found) * goal.miss_cost + alarms * goal.alarm_cost))
    return float(thresholds[best])
