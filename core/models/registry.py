"""The one list of models. Forms, flags, links, colours and tuning all read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, quoted
from ..settings import Setting, checked, settings_of
from .base import Model
from .baseline import Baseline
from .discriminant import LDA, QDA
from .least_squares import LeastSquares
from .logistic import Logistic
from .neighbours import KNN
from .perceptron import AveragedPerceptron, DualPerceptron, Perceptron, Pocket
from .svm import SVM
from .yardsticks import Boosting, NaiveBayes, RbfSVM


@dataclass(frozen=True)
class Kind:
    name: str
    model: type[Model]
    about: str
    cost: int  # cheap models run first
    tuned: str = ""  # the setting that tuning varies ...
    grid: tuple[float, ...] = ()  # ... from the most cautious value to the most flexible
    default: bool = True

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.model)

    def build(self, params: Mapping[str, Any], seed: int = 0) -> Model:
        return self.model(random_state=seed, **checked(self.settings, params, self.name))


PENALTIES = (1000.0, 100.0, 10.0, 1.0, 0.1, 0.01)
SHRINKAGES = (1.0, 0.7, 0.4, 0.2, 0.05, 0.0)

# From the simplest to explain and use to the least simple: the verdict recommends the earliest tied model.
MODELS = {
    "baseline": Kind("Baseline", Baseline, "always guesses the commonest class", 0),
    "logistic": Kind(
        "Logistic regression", Logistic, "a weighted sum of the columns, turned into a probability",
        3, "l2", PENALTIES,
    ),
    "lda": Kind(
        "LDA", LDA, "linear discriminant analysis: bell-shaped classes with the same spread",
        1, "shrinkage", SHRINKAGES,
    ),
    "least_squares": Kind(
        "Least squares", LeastSquares, "a straight-line fit to the labels", 1, "l2", PENALTIES
    ),
    "svm": Kind(
        "Linear SVM", SVM, "support vector machine: the flat boundary with the widest margin",
        5, "C", (0.001, 0.01, 0.1, 1.0, 10.0),
    ),
    "averaged_perceptron": Kind(
        "Averaged perceptron", AveragedPerceptron,
        "the mean of all the boundaries that the perceptron tried", 2
    ),
    "pocket": Kind("Pocket", Pocket, "the best boundary that the perceptron tried", 4),
    "perceptron": Kind("Perceptron", Perceptron, "nudges a flat boundary after every mistake", 2),
    "perceptron_dual": Kind(
        "Dual perceptron", DualPerceptron, "the perceptron as one weight per row; a kernel makes it curve",
        6, default=False,
    ),
    "naive_bayes": Kind(
        "Naive Bayes", NaiveBayes, "bell-shaped classes with unrelated columns",
        4, "smoothing", (1.0, 0.1, 1e-3, 1e-6), default=False,
    ),
    "qda": Kind(
        "QDA", QDA, "quadratic discriminant analysis: bell-shaped classes, each with its own spread",
        2, "shrinkage", SHRINKAGES,
    ),
    "knn": Kind(
        "KNN", KNN, "k nearest neighbours: a vote of the most similar rows",
        6, "k", (101, 51, 25, 11, 5, 3, 1),
    ),
    "rbf_svm": Kind(
        "RBF SVM", RbfSVM, "a support vector machine with a curved boundary",
        8, "C", (0.1, 1.0, 10.0, 100.0), default=False,
    ),
    "boosting": Kind(
        "Gradient boosting", Boosting, "many small decision trees, each correcting the last",
        7, "leaves", (2, 8, 31), default=False,
    ),
}  # fmt: skip

DEFAULT_MODELS = tuple(name for name, kind in MODELS.items() if kind.default)


def kind_of(model_id: str) -> Kind:
    if model_id not in MODELS:
        raise InputError(f"There is no model {quoted(model_id)}; choose from {', '.join(MODELS)}.")
    return MODELS[model_id]
