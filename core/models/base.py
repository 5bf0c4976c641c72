"""What every model has in common: its settings, and one way in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..limits import enforce
from ..matrix import Matrix
from ..settings import setting
from .fit import Fit
from .parts.multiclass import one_vs_all, one_vs_one
from .rules import (
    MAX_DEGREE,
    Balanced,
    Linear,
    Polynomial,
    SomeClasses,
    balancing_offset,
    monomials,
    polynomial_terms,
    scores_from,
    with_columns,
)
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
        general=True,
    )
    random_state: int = 0
    trace: bool = False

    binary_only: ClassVar[bool] = False
    gives_probabilities: ClassVar[bool] = False
    reused: ClassVar[bool] = False  # whether a blend is built from its fits

    def probabilistic(self, classes: int) -> bool:
        """Whether its rule will give probabilities. One-vs-one's votes are none."""
        return self.gives_probabilities and (classes == 2 or self.multiclass != "ovo")

    def learn(self, train: TrainingSet) -> Fit:
        """Class weights would bend probabilities, so a model that gives them has only its decision moved."""
        if train.balanced and self.probabilistic(train.classes):
            fit = self.learn(train.unweighted)
            return replace(fit, rule=Balanced(fit.rule, self._assumed_shares(train)))
        if self.reused and train.keeps_fits:
            return train.shared((type(self), *vars(self).values()), lambda: self._learn_classes(train))
        return self._learn_classes(train)

    def _assumed_shares(self, train: TrainingSet) -> Floats:
        """The classes' shares that its probabilities rest on."""
        return np.maximum(train.counts, 1) / len(train)

    def decision_offset(self, train: TrainingSet) -> Floats:
        """The `offset` of the rule that `learn` would give."""
        if train.balanced and self.probabilistic(train.classes):
            return balancing_offset(self._assumed_shares(train))
        return np.zeros((1, 1))

    def with_setting(self, name: str, value: Any) -> Self:
        return replace(self, **{name: value})

    def scores_along(self, name: str, values: Sequence[float], train: TrainingSet, X: Matrix) -> list[Floats]:
        """The scores for `X` at each value of a setting. A model overrides this where fits can share work."""
        return [self.with_setting(name, value).learn(train).rule.scores(X) for value in values]

    def _learns_directly(self, train: TrainingSet) -> bool:
        """Whether `_learn` can take these rows as they are."""
        native = train.classes == 2 or (self.multiclass == "native" and not self.binary_only)
        return native and bool(train.counts.all())

    def _learn_classes(self, train: TrainingSet) -> Fit:
        """Reduce the problem to ones that `_learn` can take."""
        present = np.flatnonzero(train.counts)
        if len(present) < 2:
            indifferent = Linear(np.zeros((2, train.X.width + 1)))
            return Fit(SomeClasses(indifferent, present.repeat(2), train.classes))
        if not train.X.width:
            return Fit(replace(class_shares(train), log_odds=self.probabilistic(train.classes)))
        if len(present) < train.classes:
            fewer = replace(train, y=np.searchsorted(present, train.y), classes=len(present))
            fit = Model._learn_classes(self, fewer)
            return replace(fit, rule=SomeClasses(fit.rule, present, train.classes))
        if self._learns_directly(train):
            return self._learn(train)
        if self.multiclass == "ova":
            return one_vs_all(self._learn, train)
        return self._learn_pairs(train)

    def _learn_pairs(self, train: TrainingSet) -> Fit:
        return one_vs_one(self._learn, train)

    @abstractmethod
    def _learn(self, train: TrainingSet) -> Fit:
        """Fit rows in which every class occurs."""

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int | None:
        """The most training rows that fit the time budget. It follows from sizes, never from the clock."""
        return None


@dataclass(eq=False, repr=False, kw_only=True)
class LinearModel(Model):
    degree: int = setting(
        1,
        "Polynomial degree",
        "Above 1, products of the numeric columns are added, which lets the boundary curve.",
        low=1,
        high=MAX_DEGREE,
        kind="whole",
        general=True,
    )

    def _learn_classes(self, train: TrainingSet) -> Fit:
        terms = polynomial_terms(train.X.dense.shape[1], self.degree)
        if self.degree == 1 or not terms:
            return super()._learn_classes(train)
        if terms > MAX_POLYNOMIAL_TERMS:
            raise InputError(
                f"Degree {self.degree} makes {terms:,} columns, over the limit of "
                f"{MAX_POLYNOMIAL_TERMS:,}; lower the degree."
            )
        enforce("matrix_bytes", 8 * terms * len(train), "Polynomial columns would take", "lower the degree")
        products = monomials(train.X.dense, self.degree)
        centre = products.mean(axis=0)
        spread = np.where(np.ptp(products, axis=0) > 0, products.std(axis=0), 1)
        fit = super()._learn_classes(replace(train, X=with_columns(train.X, (products - centre) / spread)))
        return replace(fit, rule=Polynomial(fit.rule, self.degree, centre, spread))


def class_shares(train: TrainingSet) -> Linear:
    """The rule that looks at no column."""
    weights = np.zeros((train.outputs, train.X.width + 1))
    weights[:, -1] = scores_from(train.shares)
    return Linear(weights, log_odds=True)
