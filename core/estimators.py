"""The models as scikit-learn estimators. Each adds input checks to the very code that `compare` runs."""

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
from .models.discriminant import LDA, QDA
from .models.least_squares import LeastSquares
from .models.logistic import Logistic
from .models.neighbours import KNN
from .models.perceptron import AveragedPerceptron, DualPerceptron, Perceptron, Pocket
from .models.rules import Linear, decide, probabilities
from .models.svm import SVM
from .models.training import TrainingSet
from .settings import settings_of


class _Estimator(ClassifierMixin, BaseEstimator, Model):  # type: ignore[misc]
    """After `fit`: `classes_`, `rule_`, `note_`, `trace_`, a linear model's `coef_` and `intercept_`,
    and the model's own details, such as the SVM's `support_`."""

    def fit(self, X: Any, y: Any) -> Self:
        for name, setting in settings_of(self).items():
            setting.checked(name, getattr(self, name))
        X, y = validate_data(self, X, y, dtype=np.float64, copy=isinstance(self, KNN))
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class; a classifier needs at least two.")
        fit = self.learn(TrainingSet(Matrix.of(X), labels, len(self.classes_)))
        self.rule_, self.note_, self.trace_ = fit.rule, fit.note, fit.trace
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
