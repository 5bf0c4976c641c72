"""The perceptron beside its relatives: the pocket, the average, the widest margin and kernels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..boundaries.plane import Boundary, Plane, boundaries
from ..boundaries.study import Study, all_rows, error_rate
from ..data.dataset import Dataset
from ..experiment import ModelConfig
from ..models.fit import Fit
from ..models.parts.kernels import KERNELS, default_gamma
from ..models.perceptron import AveragedPerceptron, Perceptron, Pocket
from ..models.rules import Linear
from ..models.svm import SVM
from ..models.training import TrainingSet
from ..theory.margins import is_separable
from .traces import MIN_EPOCHS, patient_epochs, trace_of, weights_of

ORDERS_TRIED = 30
VISITS_PER_UPDATE = 20  # allowed for, so that a walk makes the updates that are asked of it
HARD_MARGIN_C = 1e6
SOFT_MARGIN_C = 1.0


@dataclass(frozen=True)
class Separability:
    separable: bool
    rows: int
    columns: int  # encoded ones


def separability(dataset: Dataset) -> Separability:
    """Settled on every row and column. The columns' scale cannot change the answer."""
    train = all_rows(dataset)
    return Separability(is_separable(train), len(train), train.X.width)


def variants(study: Study, updates: int) -> pd.DataFrame:
    """Three models along one and the same walk: model, step, and the error on each side."""
    train = study.train
    epochs = max(2, VISITS_PER_UPDATE * updates // len(train))
    plain, averaged = (
        trace_of(model(order="shuffled", epochs=epochs, random_state=study.seed, trace=True).learn(train))
        for model in (Perceptron, AveragedPerceptron)
    )
    last = max(int(plain.steps[plain.steps <= updates][-1]), 1)
    pocket = trace_of(
        Pocket(order="shuffled", updates=last, random_state=study.seed, trace=True).learn(train)
    )
    tables = []
    for model_id, trace in (("perceptron", plain), ("pocket", pocket), ("averaged_perceptron", averaged)):
        shown = (trace.steps > 0) & (trace.steps <= last)
        errors = {
            side: [error_rate(Linear(weights), rows) for weights in trace.weights[shown]]
            for side, rows in study.sides.items()
        }
        tables.append(pd.DataFrame({"model": model_id, "step": trace.steps[shown], **errors}))
    return pd.concat(tables, ignore_index=True)


def shuffled_runs(train: TrainingSet, epochs: int) -> list[Fit]:
    return [Perceptron(epochs=epochs, random_state=seed).learn(train) for seed in range(ORDERS_TRIED)]


@dataclass(frozen=True)
class ManyLines:
    separable: bool
    lines: pd.DataFrame  # where the perceptron ended, for each visiting order
    typical_band: float  # the median width of the empty band around those lines
    weights: Floats  # the SVM's (w₁, w₂, b)
    margin: float
    duality_gap: float
    widest: pd.DataFrame  # the SVM's boundary, then its two margins
    support: pd.DataFrame


def many_lines(plane: Plane) -> ManyLines:
    train = plane.study.train
    separable = is_separable(train)
    runs = shuffled_runs(train, patient_epochs(train) if separable else MIN_EPOCHS)
    ends = np.vstack([weights_of(fit.rule) for fit in runs])
    lengths = np.linalg.norm(ends[:, :2], axis=1)
    clearances = (train.X.scores(ends) * train.signs).min(axis=1).clip(min=0)
    bands = 2 * clearances / np.where(lengths > 0, lengths, 1)

    svm = SVM(C=HARD_MARGIN_C if separable else SOFT_MARGIN_C).learn(train)
    weights = weights_of(svm.rule)
    return ManyLines(
        separable=separable,
        lines=plane.segments(ends),
        typical_band=float(np.median(bands)),
        weights=weights[0],
        margin=svm.details["margin"],
        duality_gap=svm.details["duality_gap"],
        widest=plane.segments(weights + np.outer([0, -1, 1], [0, 0, 1])),
        support=pd.DataFrame(plane.shown(train.X.dense[svm.details["support"]]), columns=["x", "y"]),
    )


@dataclass(frozen=True)
class Kernels:
    boundaries: dict[str, Boundary]  # by kernel
    gamma: float


def kernels(plane: Plane, epochs: int) -> Kernels:
    configs = [ModelConfig("perceptron_dual", {"kernel": kernel, "epochs": epochs}) for kernel in KERNELS]
    drawn = dict(zip(KERNELS, boundaries(plane, configs), strict=True))
    return Kernels(
        {kernel: boundary for kernel, boundary in drawn.items() if not boundary.failure},
        default_gamma(plane.study.train.X.dense),
    )
