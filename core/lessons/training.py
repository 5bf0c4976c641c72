"""Loss curves, and races between optimisers and learning rates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, geometric
from ..boundaries.study import Study, subsample
from ..errors import InputError
from ..execution import checkpoint
from ..experiment import ModelConfig
from ..models.fit import Fit, Trace
from ..models.logistic import Logistic
from ..models.registry import MODELS
from ..models.rules import Linear, Polynomial, decide, log_probabilities
from ..models.solvers.objective import CrossEntropy
from ..models.svm import SVM
from ..models.training import TrainingSet
from ..text import counted
from ..theory.losses import LOSSES, margins

ITERATIVE = tuple(model_id for model_id, info in MODELS.items() if info.iterative)
CURVE_POINTS = 60
RACE_CELLS = 400_000  # rows × (columns + classes) that the hundreds of passes of a race can afford
MAX_UNKNOWNS = 1_500


def _thinned(trace: Trace) -> np.ndarray:
    """Places in a trace: the first few, then ever further apart."""
    return (
        np.r_[0, geometric(1, len(trace.steps) - 1, CURVE_POINTS)]
        if len(trace.steps) > 1
        else np.zeros(1, int)
    )


@dataclass(frozen=True)
class Progress:
    table: pd.DataFrame  # step, rows (training or held-out), loss, error
    loss_name: str
    optimum: float | None
    note: str

    def sentence(self, model: str) -> str:
        last = self.table.groupby("rows", sort=False).last()
        errors = " and ".join(f"{error:.1%} of {side} rows" for side, error in last["error"].items())
        return f"After {counted(int(last['step'].max()), 'update')}, {model} gets {errors} wrong. {self.note}"


def progress(study: Study, config: ModelConfig) -> Progress:
    """A model's own loss and 0/1 error along the path that it really took."""
    model = replace(config.build(study.seed), trace=True, multiclass="native")
    fit = model.learn(study.train)
    if fit.trace is None:
        raise InputError(
            f"{config.info.name} trains a model for each pair of classes; choose two classes to see one."
        )
    l2, l1 = (
        (model.l2, model.l1)
        if isinstance(model, Logistic)
        else (1 / model.C, 0)
        if isinstance(model, SVM)
        else (0, 0)
    )
    margin_loss = LOSSES[config.info.loss or "zero_one"].of

    def measured(weights: Floats, rows: TrainingSet) -> tuple[float, float]:
        rule = (
            replace(fit.rule, inner=Linear(weights)) if isinstance(fit.rule, Polynomial) else Linear(weights)
        )
        scores, slopes = rule.scores(rows.X), weights[:, :-1]
        if isinstance(model, Logistic):
            losses = -log_probabilities(scores)[rows.y, np.arange(len(rows))]
        else:
            losses = margin_loss(margins(scores, rows.y))
        penalty = (
            (l2 / 2 * (slopes**2).sum() + l1 * np.abs(slopes).sum()) / len(rows) if rows is study.train else 0
        )
        return float(losses.mean() + penalty), float((decide(scores) != rows.y).mean())

    sides = {"training": study.train} | ({"held-out": study.test} if study.held_out else {})
    table = pd.DataFrame(
        [
            (fit.trace.steps[i], side, *measured(fit.trace.weights[i], rows))
            for i in _thinned(fit.trace)
            for side, rows in sides.items()
        ],
        columns=["step", "rows", "loss", "error"],
    )
    optimum, note = None, fit.note
    if isinstance(model, Logistic | SVM):
        best = (
            replace(model, optimiser="auto", steps=2000).learn(study.train)
            if isinstance(model, Logistic)
            else fit
        )
        if best.trace and best.details.get("status") != "separable":
            optimum = measured(best.trace.weights[-1], study.train)[0]
    else:
        note = (
            ""
            if fit.details["converged"]
            else "It has no optimum to settle on, and was still correcting mistakes."
        )
    name = (
        "Cross-entropy"
        if isinstance(model, Logistic)
        else "Hinge loss"
        if isinstance(model, SVM)
        else "Perceptron loss"
    )
    return Progress(table, name, optimum, note)


@dataclass(frozen=True)
class Race:
    table: pd.DataFrame  # series, passes, seconds, loss, gap
    outcomes: dict[str, str]
    optimum: float
    rows: int

    @property
    def sentence(self) -> str:
        return " ".join(f"{name} {outcome}." for name, outcome in self.outcomes.items())


def affordable(study: Study) -> TrainingSet:
    train = study.train
    return subsample(
        train, max(RACE_CELLS // (train.X.stored + 4 * train.outputs), 20 * train.classes), study.seed
    )


def safe_rate(train: TrainingSet) -> float:
    """1/L, where L bounds the objective's curvature: gradient descent at this rate can never go uphill."""
    rows = train.span.train if train.wide else train
    top = np.linalg.eigvalsh(rows.gram(np.ones(rows.classes)))[-1]
    return float(len(rows) / (top * (0.25 if train.classes == 2 else 0.5) + 1))


def optimisers(train: TrainingSet, passes: int, rate: float) -> dict[str, dict[str, Any]]:
    batch = min(32, len(train))
    runners: dict[str, dict[str, Any]] = {
        "Gradient descent": {"optimiser": "gradient", "rate": safe_rate(train), "steps": passes},
        "SGD": {"optimiser": "sgd", "rate": rate, "steps": passes * len(train)},
        f"Mini-batch ({batch})": {
            "optimiser": "sgd",
            "rate": rate,
            "batch": batch,
            "steps": passes * -(-len(train) // batch),
        },
    }
    exact = train.outputs * (train.X.width + 1) <= MAX_UNKNOWNS
    return runners | {
        "Newton" if exact else "Quasi-Newton": {"optimiser": "newton" if exact else "auto", "steps": passes}
    }


def optimiser_race(study: Study, passes: int, rate: float) -> Race:
    train = affordable(study)
    return _race(train, optimisers(train, passes, rate), study.seed)


def rate_race(study: Study, contest: str, multiple: float, passes: int) -> Race:
    """`contest` is rates, length or start. `multiple` says how far the bad rates are from the safe one."""
    train = affordable(study)
    rate = safe_rate(train)
    contests: dict[str, dict[str, dict[str, Any]]] = {
        "rates": {
            f"{name} (η = {rate * factor:.3g})": {"rate": rate * factor}
            for name, factor in (("Too small", 1 / multiple), ("Right", 1), ("Too large", multiple))
        },
        "length": {
            f"Fixed rate (η = {rate:.3g})": {},
            "Fixed length (0.3)": {"optimiser": "fixed_length", "rate": 0.3},
        },
        "start": {"From zero": {}, "From least squares": {"start": "least_squares"}},
    }
    usual = {"optimiser": "gradient", "rate": rate, "steps": passes}
    return _race(train, {name: usual | changes for name, changes in contests[contest].items()}, study.seed)


def _race(train: TrainingSet, runners: dict[str, dict[str, Any]], seed: int) -> Race:
    objective = CrossEntropy(train, l2=1)
    best = Logistic(tolerance=1e-14, trace=True).learn(train).trace
    assert best is not None
    optimum = objective.at(best.weights[-1]).value
    tables, outcomes = [], {}
    for done, (name, settings) in enumerate(runners.items()):  # in turn, so that their times are comparable
        checkpoint(done / len(runners))
        fit = Logistic(trace=True, random_state=seed, **settings).learn(train)
        assert fit.trace is not None
        assert fit.trace.seconds is not None
        shown = np.union1d(_thinned(fit.trace), np.arange(len(fit.trace.steps))[-CURVE_POINTS:])
        losses = np.array([objective.at(weights).value for weights in fit.trace.weights[shown]])
        columns = {"passes": fit.trace.passes[shown], "seconds": fit.trace.seconds[shown], "loss": losses}
        tables.append(pd.DataFrame(columns | {"gap": np.maximum(losses - optimum, 1e-8), "series": name}))
        outcomes[name] = _outcome(fit, losses, optimum)
    return Race(pd.concat(tables, ignore_index=True), outcomes, optimum, len(train))


def _outcome(fit: Fit, losses: Floats, optimum: float) -> str:
    gap = losses[-1] - optimum
    if fit.details["status"] == "diverged":
        return "diverges: the loss ends above where it began"
    if gap < 1e-4 * optimum:
        return "reaches the optimum"
    return (
        f"{'bounces, and ends' if (np.diff(losses) > 1e-9).any() else 'is still descending,'} {gap:.2g} "
        "above the optimum"
    )
