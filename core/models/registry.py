"""The one list of models. Forms, flags, links, colours and tuning all read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..caching import cached_property
from ..errors import InputError
from ..settings import Setting, checked, settings_of
from ..text import quoted
from .base import Model
from .baseline import Baseline
from .blend import Blend
from .boosting import Boosting
from .discriminant import LDA, QDA
from .forest import Forest, Tree
from .least_squares import LeastSquares
from .logistic import Logistic
from .neighbours import KNN
from .perceptron import AveragedPerceptron, DualPerceptron, Perceptron, Pocket
from .splines import SplineLogistic
from .svm import SVM
from .yardsticks import NaiveBayes, RbfSVM

BASELINE_ID = "baseline"

Boundary = Literal["flat", "quadratic", "flexible"]
# Challengers show what flexibility buys. Yardsticks do too, but only on request. "own" is a user's estimator.
Family = Literal["textbook", "challenger", "yardstick", "own"]


@dataclass(frozen=True)
class ModelInfo:
    """Everything that is known about a model. What an entry leaves out is unknown, and is never guessed."""

    name: str
    model: type[Model]
    about: str
    cost: int  # cheap models run first
    tuned: str = ""  # the setting that tuning varies ...
    grid: tuple[float, ...] = ()  # ... from the most cautious value to the most flexible
    default: bool = True
    colour: str | None = None
    boundary: Boundary | None = None  # its shape at the default settings, which gives the VC dimension
    loss: str | None = None  # what it minimises, as a key of `theory.losses.LOSSES`
    family: Family | None = None
    erratic: bool = False  # whether two fits on nearly the same rows can score very differently
    iterative: bool = False  # whether it can trace the path of its weights

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.model)

    def build(self, params: Mapping[str, Any], seed: int = 0) -> Model:
        return self.model(random_state=seed, **checked(self.settings, params, self.name))


PENALTIES = (1000.0, 100.0, 10.0, 1.0, 0.1, 0.01)
SHRINKAGES = (1.0, 0.7, 0.4, 0.2, 0.05, 0.0)

# From the simplest to explain and use to the least simple: the verdict recommends the earliest tied model.
MODELS = {
    BASELINE_ID: ModelInfo(
        name="Baseline",
        model=Baseline,
        about="always guesses the commonest class",
        cost=0,
        family="textbook",
        colour="#888888",
        boundary="flat",
    ),
    "logistic": ModelInfo(
        name="Logistic regression",
        model=Logistic,
        about="a weighted sum of the columns, turned into a probability",
        cost=3,
        tuned="l2",
        grid=PENALTIES,
        family="textbook",
        colour="#0077BB",
        boundary="flat",
        loss="cross_entropy",
        iterative=True,
    ),
    "lda": ModelInfo(
        name="LDA",
        model=LDA,
        about="linear discriminant analysis: bell-shaped classes with the same spread",
        cost=1,
        tuned="shrinkage",
        grid=SHRINKAGES,
        family="textbook",
        colour="#EE7733",
        boundary="flat",
    ),
    "least_squares": ModelInfo(
        name="Least squares",
        model=LeastSquares,
        about="a straight-line fit to the labels",
        cost=1,
        tuned="l2",
        grid=PENALTIES,
        family="textbook",
        colour="#33BBEE",
        boundary="flat",
        loss="squared",
    ),
    "svm": ModelInfo(
        name="Linear SVM",
        model=SVM,
        about="support vector machine: the flat boundary with the widest margin",
        cost=3,
        tuned="C",
        grid=(0.001, 0.01, 0.1, 1.0, 10.0),
        family="textbook",
        colour="#CC3311",
        boundary="flat",
        loss="hinge",
        iterative=True,
    ),
    "averaged_perceptron": ModelInfo(
        name="Averaged perceptron",
        model=AveragedPerceptron,
        about="the mean of all the boundaries that the perceptron tried",
        cost=4,
        family="textbook",
        colour="#999933",
        boundary="flat",
        loss="perceptron",
        iterative=True,
    ),
    "pocket": ModelInfo(
        name="Pocket",
        model=Pocket,
        about="the best boundary that the perceptron tried",
        cost=5,
        family="textbook",
        erratic=True,
        colour="#AA4499",
        boundary="flat",
        loss="perceptron",
        iterative=True,
    ),
    "perceptron": ModelInfo(
        name="Perceptron",
        model=Perceptron,
        about="nudges a flat boundary after every mistake",
        cost=4,
        family="textbook",
        erratic=True,
        colour="#DDAA33",
        boundary="flat",
        loss="perceptron",
        iterative=True,
    ),
    "perceptron_dual": ModelInfo(
        name="Dual perceptron",
        model=DualPerceptron,
        about="the perceptron as one weight per row; a kernel makes it curve",
        cost=6,
        default=False,
        family="textbook",
        erratic=True,
        colour="#EE3377",
        boundary="flat",
    ),
    "naive_bayes": ModelInfo(
        name="Naive Bayes",
        model=NaiveBayes,
        about="bell-shaped classes with unrelated columns",
        cost=4,
        tuned="smoothing",
        grid=(1.0, 0.1, 0.001, 1e-06),
        default=False,
        family="yardstick",
        colour="#77AA99",
        boundary="quadratic",
    ),
    "qda": ModelInfo(
        name="QDA",
        model=QDA,
        about="quadratic discriminant analysis: bell-shaped classes, each with its own spread",
        cost=2,
        tuned="shrinkage",
        grid=SHRINKAGES,
        family="textbook",
        colour="#009988",
        boundary="quadratic",
    ),
    "tree": ModelInfo(
        name="Decision tree",
        model=Tree,
        about="a few yes-or-no questions, one after another",
        cost=4,
        tuned="leaves",
        grid=(2, 4, 8, 16, 32),
        default=False,
        family="yardstick",
        erratic=True,
        colour="#997700",
        boundary="flexible",
    ),
    "spline_logistic": ModelInfo(
        name="Spline logistic",
        model=SplineLogistic,
        about="logistic regression in which each number's effect may bend",
        cost=10,
        family="challenger",
        colour="#E07B91",
        boundary="flexible",
    ),
    "knn": ModelInfo(
        name="KNN",
        model=KNN,
        about="k nearest neighbours: a vote of the most similar rows",
        cost=6,
        tuned="k",
        grid=(101, 51, 25, 11, 5, 3, 1),
        family="textbook",
        colour="#8877DD",
        boundary="flexible",
    ),
    "rbf_svm": ModelInfo(
        name="RBF SVM",
        model=RbfSVM,
        about="a support vector machine with a curved boundary",
        cost=8,
        tuned="C",
        grid=(0.1, 1.0, 10.0, 100.0),
        default=False,
        family="yardstick",
        colour="#BB7766",
        boundary="flexible",
    ),
    "forest": ModelInfo(
        name="Random forest",
        model=Forest,
        about="the mean of many large decision trees, each grown on a resample of the rows",
        cost=25,
        tuned="leaf_rows",
        grid=(25, 8, 3, 1),
        default=False,
        family="yardstick",
        colour="#117733",
        boundary="flexible",
    ),
    "boosting": ModelInfo(
        name="Gradient boosting",
        model=Boosting,
        about="many small decision trees, each correcting the last",
        cost=30,
        tuned="leaves",
        grid=(2, 8, 31),
        family="challenger",
        colour="#44AA33",
        boundary="flexible",
    ),
    "blend": ModelInfo(
        name="Blend",
        model=Blend,
        about="a weighted mean of logistic regression, spline logistic and boosting",
        cost=31,
        family="challenger",
        colour="#AA3377",
        boundary="flexible",
    ),
}

DEFAULT_MODELS = tuple(model_id for model_id, info in MODELS.items() if info.default)
TEXTBOOK_MODELS = tuple(model_id for model_id in DEFAULT_MODELS if MODELS[model_id].family == "textbook")


def model_info(model_id: str) -> ModelInfo:
    if model_id not in MODELS:
        raise InputError(f"There is no model {quoted(model_id)}; choose from {', '.join(MODELS)}.")
    return MODELS[model_id]
