"""A user's scikit-learn classifier or pipeline, as a model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, spaced
from ..errors import InputError
from ..execution import IMPORT_LOCK
from ..matrix import Matrix
from .base import Model
from .fit import Fit
from .parts.own_table import TableLayout
from .parts.scikit import scikit_learn_call
from .rules import Rule, contrast, scores_from
from .training import TrainingSet

PROBED_ROWS = 1_000


@dataclass(frozen=True)
class FittedEstimator(Rule):
    estimator: Any
    classes: int
    layout: TableLayout | None  # None: it takes the encoded numbers
    cut: float = 0  # with two classes, the score above which its own `predict` says class 1

    def scores(self, X: Matrix) -> Floats:
        rows = _input(X, self.layout)
        with scikit_learn_call():
            if self.probabilistic:
                return scores_from(np.asarray(self.estimator.predict_proba(rows), np.float64).T)
            # One-vs-one's decision function has a column for each pair, not for each class.
            by_pairs = "ovo" in _parameters(self.estimator, "decision_function_shape").values()
            if hasattr(self.estimator, "decision_function") and (self.classes == 2 or not by_pairs):
                scores = np.asarray(self.estimator.decision_function(rows), np.float64)
                return contrast(scores.reshape(len(X), -1).T)
            return contrast(np.eye(self.classes)[:, np.ravel(self.estimator.predict(rows)).astype(np.int64)])

    @property
    def probabilistic(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def offset(self) -> Floats:
        return np.full((1, 1), -self.cut)

    @property
    def saveable(self) -> bool:
        return False


@dataclass(eq=False, repr=False, kw_only=True)
class OwnModel(Model):
    """Each fit is of a clone, on the class numbers 0, 1, ..., with any unset `random_state` seeded."""

    estimator: Any
    layout: TableLayout | None = None

    def probabilistic(self, classes: int) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def _learn(self, train: TrainingSet) -> Fit:
        with IMPORT_LOCK:
            from sklearn.base import clone

        estimator = clone(self.estimator)
        unseeded = [name for name, seed in _parameters(estimator, "random_state").items() if seed is None]
        estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
        layout = (self.layout or TableLayout(_audited(train.X[:1]), [])) if _takes_table(estimator) else None
        weight_keyword = _weight_keyword(estimator) if train.balanced else None
        weights = {weight_keyword: train.weights} if weight_keyword else {}
        with scikit_learn_call():
            estimator.fit(_input(train.X, layout), train.y, **weights)
        rule = FittedEstimator(estimator, train.classes, layout)
        if train.classes == 2:
            cut = _own_cut(rule, train.X[spaced(len(train), PROBED_ROWS)])
            rule = replace(rule, cut=cut)
        unweighted = train.balanced and not weights
        return Fit(rule, "It takes no row weights, so its classes are not weighted." if unweighted else "")


def _input(X: Matrix, layout: TableLayout | None) -> Any:
    """A copy, since an estimator may change its input and other models share these rows."""
    if layout is None:
        return X.full() if X.hot.shape[1] else X.dense.copy()
    return layout.restored(_audited(X))


def _audited(X: Matrix) -> pd.DataFrame:
    if X.origin is None:
        raise InputError("It selects columns by itself, so it can only be fitted on the table's own columns.")
    return X.origin.features.frame(X.origin.rows)


def _parameters(estimator: Any, name: str) -> dict[str, Any]:
    """The parameters of that name, at any depth."""
    return {key: value for key, value in estimator.get_params().items() if key.rpartition("__")[2] == name}


def _takes_table(estimator: Any) -> bool:
    """Whether some part selects or encodes columns, or a pipeline starts with a step that might."""
    with IMPORT_LOCK:
        from sklearn.compose import ColumnTransformer
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder

    for part in (estimator, *estimator.get_params().values()):
        if isinstance(part, ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder):
            return True
        if isinstance(part, Pipeline) and len(part) > 1:
            first = part[0]
            foreign = hasattr(first, "transform") and not type(first).__module__.startswith("sklearn.")
            if foreign or isinstance(first, FunctionTransformer):
                return True
    return False


def _weight_keyword(estimator: Any) -> str | None:
    """The keyword of `fit` that takes row weights to the classifier itself."""
    with IMPORT_LOCK:
        from sklearn.pipeline import Pipeline
        from sklearn.utils.validation import has_fit_parameter

    if isinstance(estimator, Pipeline):
        name, classifier = estimator.steps[-1]
        keyword = _weight_keyword(classifier)
        return keyword and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _own_cut(rule: FittedEstimator, X: Matrix) -> float:
    """0, unless `predict` cuts the scores elsewhere, as `TunedThresholdClassifierCV` does."""
    scores = rule.scores(X)[0]
    with scikit_learn_call():
        called = np.ravel(rule.estimator.predict(_input(X, rule.layout))) == 1
    highest_refused = scores[~called].max(initial=scores.min() - 1)
    lowest_called = scores[called].min(initial=scores.max() + 1)
    if np.array_equal(called, scores > 0) or highest_refused >= lowest_called:
        return 0.0
    return float(highest_refused + lowest_called) / 2
