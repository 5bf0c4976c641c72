"""A model's own loss and its 0/1 error, along the path that it really took."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..boundaries.study import Study
from ..caching import cached_property
from ..errors import InputError
from ..experiment import ModelConfig
from ..models.base import Model
from ..models.fit import Fit
from ..models.logistic import Logistic
from ..models.registry import MODELS
from ..models.rules import Linear, Polynomial, Rule, decide, summed_log_loss
from ..models.svm import SVM
from ..models.training import TrainingSet
from ..theory.losses import LOSSES, margins
from .traces import curve_places, trace_of

ITERATIVE = tuple(model_id for model_id, info in MODELS.items() if info.iterative)


@dataclass(frozen=True)
class Progress:
    table: pd.DataFrame  # step, side, loss (with the penalty, on training rows), error
    loss: str  # a key of LOSSES
    classes: int
    penalty: float  # its part of the last training loss
    gradient: Floats | None  # in w, of the last training loss less that penalty; for one flat boundary
    optimum: float | None
    still_correcting: bool  # a perceptron that was stopped with rows wrong
    note: str

    @cached_property
    def last(self) -> pd.DataFrame:
        """The last step's row for each side."""
        return self.table.groupby("side", sort=False).last()


def progress(study: Study, config: ModelConfig) -> Progress:
    model = replace(config.build(study.seed), trace=True, multiclass="native")
    fit = model.learn(study.train)
    loss = config.info.loss
    if fit.trace is None or loss is None:
        raise InputError(f"{config.info.name} has no single path to show here; choose two classes.")

    def measured(weights: Floats, side: str) -> tuple[float, float]:
        rows = study.sides[side]
        scores = _with_weights(fit.rule, weights).scores(rows.X)
        penalty = _penalty(model, weights, rows) if side == "training" else 0
        return _mean_loss(loss, scores, rows) + penalty, float((decide(scores) != rows.y).mean())

    trace = fit.trace
    table = pd.DataFrame(
        [
            (trace.steps[place], side, *measured(trace.weights[place], side))
            for place in curve_places(trace)
            for side in study.sides
        ],
        columns=["step", "side", "loss", "error"],
    )
    best = _optimal_weights(model, fit, study.train)
    return Progress(
        table=table,
        loss=loss,
        classes=study.train.classes,
        penalty=_penalty(model, trace.weights[-1], study.train),
        gradient=_gradient(loss, fit.rule, study.train),
        optimum=None if best is None else measured(best, "training")[0],
        still_correcting=not fit.details.get("converged", True),
        note=fit.note,
    )


def _with_weights(rule: Rule, weights: Floats) -> Rule:
    return replace(rule, inner=Linear(weights)) if isinstance(rule, Polynomial) else Linear(weights)


def _mean_loss(loss: str, scores: Floats, rows: TrainingSet) -> float:
    if loss == "cross_entropy":  # with more classes it depends on every score, not on the margin alone
        return summed_log_loss(scores, rows.y) / len(rows)
    return float(LOSSES[loss].of(margins(scores, rows.y)).mean())


def _penalty(model: Model, weights: Floats, train: TrainingSet) -> float:
    slopes = weights[:, :-1]
    half_square = (slopes**2).sum() / 2
    if isinstance(model, Logistic):
        return float(model.l2 * half_square + model.l1 * np.abs(slopes).sum()) / len(train)
    if isinstance(model, SVM):
        return float(half_square / model.C) / len(train)
    return 0.0


def _gradient(loss: str, rule: Rule, train: TrainingSet) -> Floats | None:
    if not isinstance(rule, Linear) or train.classes > 2:
        return None
    slopes = LOSSES[loss].slope(margins(rule.scores(train.X), train.y))
    return np.asarray(train.X.sums((slopes * train.signs)[None])[0, :-1] / len(train))


def _optimal_weights(model: Model, fit: Fit, train: TrainingSet) -> Floats | None:
    """Perceptrons have no optimum, and nor has unpenalised logistic regression on separable rows."""
    if not isinstance(model, Logistic | SVM):
        return None
    if isinstance(model, Logistic) and fit.details["status"] != "converged":
        fit = replace(model, optimiser="auto", steps=Logistic.steps).learn(train)
    return None if fit.details.get("status") == "separable" else np.asarray(trace_of(fit).weights[-1])
