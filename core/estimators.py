"""The models as scikit-learn estimators. Each adds input checks to the very code that `compare` runs."""

from dataclasses import fields, replace
from inspect import getdoc
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .arrays import Floats
from .matrix import Matrix
from .models.base import Model
from .models.baseline import Baseline
from .models.blend import Blend
from .models.boosting import Boosting
from .models.discriminant import LDA, QDA
from .models.forest import Forest, Tree
from .models.least_squares import LeastSquares
from .models.logistic import Logistic
from .models.neighbours import KNN
from .models.perceptron import AveragedPerceptron, DualPerceptron, Perceptron, Pocket
from .models.rules import Linear, decide, probabilities
from .models.splines import SplineLogistic
from .models.svm import SVM
from .models.training import TrainingSet
from .settings import Setting, settings_of

# Parameters that only Python offers, and so have no `Setting`.
PYTHON_PARAMETERS = {
    "random_state": ("int", "The seed of everything that is random."),
    "trace": ("bool", "Whether an iterative model keeps the path of its weights in `trace_`."),
    "tolerance": ("float", "How near the optimum it must get, as a share of the objective."),
    "multiclass": ("str", "How more than two classes are handled."),
}
ATTRIBUTES = """Attributes
----------
classes_ : ndarray of shape (n_classes,)
    The labels, in sorted order.
coef_, intercept_ : ndarray
    The weights, if the fit is a single linear model.
rule_ : Rule
    The fitted model, which scores encoded rows.
note_ : str
    Anything to know about the fit, such as that it did not converge.
trace_ : Trace or None
    The path of the weights, if `trace` is set."""


def _type_of(setting: Setting) -> str:
    if setting.choices:
        return "{" + ", ".join(map(repr, setting.choices)) + "}"
    name = {"number": "float", "whole": "int", "shares": "list of float"}[setting.kind]
    return f"{name} or None" if setting.default is None else name


def _documentation(model: Any) -> str:
    """The model's own account, then its parameters in NumPy's style, worded as the forms word them."""
    described = {
        name: (_type_of(setting), f"{setting.label}. {setting.help.replace('Empty:', 'None:')}")
        for name, setting in settings_of(model).items()
    }
    described |= {name: text for name, text in PYTHON_PARAMETERS.items() if name not in described}
    defaults = {field.name: field.default for field in fields(model)}
    parameters = [
        f"{name} : {type_name}, default={defaults[name]!r}\n    {text}"
        for name, (type_name, text) in described.items()
        if name in defaults
    ]
    return "\n".join([getdoc(model) or "", "", "Parameters", "----------", *parameters, "", ATTRIBUTES])


class _Estimator(ClassifierMixin, BaseEstimator, Model):  # type: ignore[misc]
    """A subclass names its model first. The model's own details become attributes, such as `support_`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Not issubclass: on a class that is still being made, it corrupts the ABC cache of its base.
        if _Estimator not in cls.__bases__[0].__mro__ and cls.__doc__ is None:
            cls.__doc__ = _documentation(cls.__bases__[0])

    def fit(self, X: Any, y: Any) -> Self:
        checked = {
            name: setting.checked(name, getattr(self, name)) for name, setting in settings_of(self).items()
        }
        X, y = validate_data(self, X, y, dtype=np.float64, copy=isinstance(self, KNN))
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class; a classifier needs at least two.")
        fit = replace(self, **checked).learn(
            TrainingSet(Matrix.of(X), labels, len(self.classes_), final=True)
        )
        self.rule_ = fit.rule
        self.note_ = fit.note
        self.trace_ = fit.trace
        for name, value in fit.details.items():
            setattr(self, f"{name}_", value)
        return self

    @property
    def coef_(self) -> Floats:
        return self._weights()[:, :-1]

    @property
    def intercept_(self) -> Floats:
        return self._weights()[:, -1]

    def _weights(self) -> Floats:
        if not isinstance(self.rule_, Linear):
            raise AttributeError("Only a single linear model has coefficients.")
        return self.rule_.weights

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.rule_.scores(Matrix.of(validate_data(self, X, dtype=np.float64, reset=False)))

    def decision_function(self, X: Any) -> Floats:
        scores = self._scores(X)
        return scores[0] if len(scores) == 1 else scores.T

    def predict(self, X: Any) -> Any:
        chosen = decide(self._scores(X))
        return self.classes_[chosen]


class _ProbabilisticEstimator(_Estimator):
    @available_if(
        lambda self: self.rule_.probabilistic if hasattr(self, "rule_") else self.multiclass != "ovo"
    )  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        return probabilities(self._scores(X)).T


class BaselineClassifier(Baseline, _ProbabilisticEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class PerceptronClassifier(Perceptron, _Estimator): ...


class DualPerceptronClassifier(DualPerceptron, _Estimator): ...


class PocketClassifier(Pocket, _Estimator): ...


class AveragedPerceptronClassifier(AveragedPerceptron, _Estimator): ...


class LeastSquaresClassifier(LeastSquares, _Estimator): ...


class LogisticClassifier(Logistic, _ProbabilisticEstimator): ...


class SVMClassifier(SVM, _Estimator): ...


class LDAClassifier(LDA, _ProbabilisticEstimator): ...


class QDAClassifier(QDA, _ProbabilisticEstimator): ...


class KNNClassifier(KNN, _ProbabilisticEstimator): ...


class SplineLogisticClassifier(SplineLogistic, _ProbabilisticEstimator): ...


class BoostingClassifier(Boosting, _ProbabilisticEstimator): ...


class BlendClassifier(Blend, _ProbabilisticEstimator): ...


class TreeClassifier(Tree, _ProbabilisticEstimator): ...


class ForestClassifier(Forest, _ProbabilisticEstimator): ...
