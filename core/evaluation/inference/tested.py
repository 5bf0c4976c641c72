"""The tested rows, and the independent units that they fall into: rows, subjects or spells of time."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...caching import cached_property
from ..splits import Plan
from ..summary import FEW_ROWS
from .spells import cut_spells

# Errors are estimated from a sample of a large table: this many scores, at one for each row and class.
SAMPLED_SCORES = 30_000
MIN_SAMPLED_ROWS = 4_000
SAMPLE_SEED = 0
FEW_IN_A_CLASS = 10
LIMITING_SHARE = 0.25  # of an even share; a rarer class is what limits the result


@dataclass(frozen=True)
class SampleSize:
    """How much independent evidence a score rests on."""

    unit: str  # row, subject, group or spell
    total: int
    by_class: list[int]  # the units that hold each class

    @property
    def rarest(self) -> int:
        """Of the classes that were tested, the one in the fewest units."""
        return min((count, k) for k, count in enumerate(self.by_class) if count)[1]

    @property
    def limited_by_a_class(self) -> bool:
        even_share = self.total / np.count_nonzero(self.by_class)
        return bool(self.by_class[self.rarest] < LIMITING_SHARE * even_share)

    @property
    def limiting(self) -> int:
        """The count that limits the result."""
        return self.by_class[self.rarest] if self.limited_by_a_class else self.total

    @property
    def scarce(self) -> bool:
        """Whether a handful more could overturn a result."""
        return self.total < FEW_ROWS or (
            self.limited_by_a_class and self.by_class[self.rarest] < FEW_IN_A_CLASS
        )

    @property
    def balanced(self) -> float:
        return min(balanced_count(np.array(self.by_class, float)), self.total)


def balanced_count(counts: Floats) -> float:
    """How many units in classes of equal size would tell as much as these counts of the classes."""
    present = counts[counts > 0]
    return len(present) ** 2 / float((1 / present).sum())


@dataclass(frozen=True)
class TestedRows:
    """All tested rows or, of a large table, a sample that keeps the rare classes whole."""

    rows: Ints  # in the dataset, rising
    weights: Floats  # how many tested rows each stands for
    units: Ints | None  # numbered from 0
    size: SampleSize
    class_rows: Ints  # of all the tested rows

    @classmethod
    def of(cls, plan: Plan, y: Ints, classes: int) -> TestedRows:
        rows = np.flatnonzero((plan.assignments >= 0).any(axis=0))
        labels = y[rows]
        units, unit = independent_units(plan, rows, labels)
        counts = np.bincount(labels, minlength=classes)
        size = SampleSize(unit, len(rows), counts.tolist())
        if units is not None:
            pairs = np.unique(units * classes + labels)
            size = SampleSize(
                unit, int(units.max()) + 1, np.bincount(pairs % classes, minlength=classes).tolist()
            )

        kept = np.arange(len(rows))
        budget = max(SAMPLED_SCORES / classes, MIN_SAMPLED_ROWS)
        if len(rows) > budget:
            draws = np.random.default_rng(SAMPLE_SEED).random(len(rows))
            kept = np.flatnonzero(draws * counts[labels] < budget / classes)
        weights = counts[labels[kept]] / np.bincount(labels[kept])[labels[kept]]
        return cls(rows[kept], weights, None if units is None else _renumbered(units[kept]), size, counts)

    @cached_property
    def _by_unit(self) -> tuple[Ints, Ints]:
        """An order that puts each unit's rows together, and where in it each unit starts."""
        assert self.units is not None
        order = np.argsort(self.units, kind="stable")
        return order, np.flatnonzero(np.diff(self.units[order], prepend=-1))

    def unit_totals(self, terms: Floats) -> Floats:
        """Sums along the last axis, whose squares add up to the variance."""
        if self.units is None:
            return np.asarray(terms * np.sqrt(self.weights))
        order, starts = self._by_unit
        return np.asarray(np.add.reduceat((terms * self.weights)[..., order], starts, axis=-1))

    def row_variance(self, terms: Floats) -> Floats:
        """Of the sum of `terms` along the last axis, if every row were independent."""
        return np.asarray(terms**2 @ self.weights)

    def variance(self, terms: Floats) -> Floats:
        """Of the sum of `terms` along the last axis. Units never make it smaller than rows would."""
        if self.units is None:
            return self.row_variance(terms)
        # Only the products of different rows are scaled up twice in a sample (Horvitz and Thompson).
        products = (self.unit_totals(terms) ** 2).sum(axis=-1) - terms**2 @ self.weights**2
        return np.asarray(self.row_variance(terms) + np.maximum(products, 0))


def independent_units(plan: Plan, rows: Ints, labels: Ints) -> tuple[Ints | None, str]:
    """The unit of each of these tested rows, or None if each is its own; and what a unit is called."""
    if plan.in_time_order:
        dependence = plan.dependence.take(rows)
        assert dependence.times is not None
        spells = cut_spells(dependence.times, labels, plan.assignments[0][rows], dependence.series)
        if spells is not None:
            return spells, "spell"
    return (None if plan.units is None else _renumbered(plan.units[rows])), plan.unit_name


def _renumbered(units: Ints) -> Ints:
    return np.unique(units, return_inverse=True)[1]
