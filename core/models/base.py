"""What every model has in common: its settings, and one way in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from math import comb
from typing import ClassVar

import numpy as np

from ..errors import InputError
from ..limits import enforce
from ..settings import setting
from .fit import Fit
from .multiclass import one_vs_all, one_vs_one
from .rules import Linear, Polynomial, SomeClasses, monomials, with_columns
from .training import TrainingSet

MAX_POLYNOMIAL_TERMS = 2_000


@dataclass(eq=False, repr=False, kw_only=True)
class Model(ABC):
    """A way to learn. Instances hold settings only, so one can serve many folds at once."""

    multiclass: str = setting(
        "native",
        "More than two classes",
        "native: the model's own way. ova: one model per class against all others. ovo: one per pair.",
        choices=("native", "ova", "ovo"),
    )
    random_state: int = 0
    trace: bool = False

    binary_only: ClassVar[bool] = False

    def learn(self, train: TrainingSet) -> Fit:
        present = np.flatnonzero(train.counts)
        if len(present) < 2:
            return Fit(
                SomeClasses(Linear(np.zeros((2, train.X.width + 1))), present.repeat(2), train.classes)
            )
        if len(present) < train.classes:
            fit = self.learn(replace(train, y=np.searchsorted(present, train.y), classes=len(present)))
            return replace(fit, rule=SomeClasses(fit.rule, present, train.classes))
        if train.classes == 2 or (self.multiclass == "native" and not self.binary_only):
            return self._learn(train)
        return (one_vs_all if self.multiclass == "ova" else one_vs_one)(self._learn, train)

    @abstractmethod
    def _learn(self, train: TrainingSet) -> Fit:
        """Fit rows in which every class occurs."""

    def most_rows(self, scored_rows: int, width: int) -> int | None:
        """The most training rows that fit the time budget. It follows from sizes, never from the clock."""
        return None


@dataclass(eq=False, repr=False, kw_only=True)
class LinearModel(Model):
    degree: int = setting(
        1,
        "Polynomial degree",
        "Above 1, products of the numeric columns are added, which lets the boundary curve.",
        low=1,
        high=12,
        kind="whole",
    )

    def learn(self, train: TrainingSet) -> Fit:
        terms = polynomial_terms(train.X.dense.shape[1], self.degree)
        if self.degree == 1 or not terms:
            return super().learn(train)
        if terms > MAX_POLYNOMIAL_TERMS:
            raise InputError(
                f"Degree {self.degree} makes {terms:,} columns, over the limit of "
                f"{MAX_POLYNOMIAL_TERMS:,}; lower the degree."
            )
        enforce("matrix_bytes", 8 * terms * len(train), "Polynomial columns would take", "lower the degree")
        products = monomials(train.X.dense, self.degree)
        centre, spread = (
            products.mean(axis=0),
            np.where(np.ptp(products, axis=0) > 0, products.std(axis=0), 1),
        )
        fit = super().learn(replace(train, X=with_columns(train.X, (products - centre) / spread)))
        return replace(fit, rule=Polynomial(fit.rule, self.degree, centre, spread))


def polynomial_terms(columns: int, degree: int) -> int:
    return comb(columns + degree, degree) - 1
