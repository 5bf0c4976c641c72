"""Optimisers and learning rates, racing on one logistic objective."""

from dataclasses import dataclass
from math import ceil
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..boundaries.study import Study
from ..execution import checkpoint
from ..models.logistic import Logistic
from ..models.solvers.objective import CrossEntropy
from ..models.training import TrainingSet
from .traces import CURVE_POINTS, MAX_UNKNOWNS, affordable, curve_places, trace_of, weights_of

BATCH_ROWS = 32
STEP_LENGTH = 0.3
RATE_STEPS = 40
EXACT_TOLERANCE = 1e-14
SMALLEST_GAP = 1e-8  # so that a gap can be drawn on a log scale
REACHED = 1e-4  # a gap under this share of the optimum counts as none
ROUNDING = 1e-9  # a smaller rise of the loss is no step uphill

Behaviour = Literal["diverges", "bounces", "converges", "descends", "crawls"]


@dataclass(frozen=True)
class Runner:
    name: str
    settings: dict[str, Any]  # of logistic regression


@dataclass(frozen=True)
class Lap:
    runner: Runner
    curve: pd.DataFrame  # passes, seconds, loss, gap
    behaviour: Behaviour

    @property
    def loss(self) -> float:
        return float(self.curve["loss"].iloc[-1])


@dataclass(frozen=True)
class Race:
    laps: list[Lap]
    optimum: float
    safe_rate: float
    rows: int


def safe_rate(train: TrainingSet) -> float:
    """1/L, where L bounds the objective's curvature: gradient descent at this rate can never go uphill."""
    rows = train.span.train if train.wide else train
    top = np.linalg.eigvalsh(rows.gram(np.ones(rows.classes)))[-1]
    curvature = 1 / 4 if train.classes == 2 else 1 / 2  # the most that the sigmoid or the softmax has
    return float(len(rows) / (top * curvature + Logistic.l2))


def optimisers(train: TrainingSet, passes: int, rate: float) -> list[Runner]:
    batch = min(BATCH_ROWS, len(train))
    batches = passes * ceil(len(train) / batch)
    if train.outputs * (train.X.width + 1) <= MAX_UNKNOWNS:
        second_order = Runner("Newton", {"optimiser": "newton", "steps": passes})
    else:
        second_order = Runner("Quasi-Newton", {"optimiser": "auto", "steps": passes})
    return [
        Runner("Gradient descent", {"optimiser": "gradient", "rate": safe_rate(train), "steps": passes}),
        Runner("SGD", {"optimiser": "sgd", "rate": rate, "steps": passes * len(train)}),
        Runner(f"Mini-batch ({batch})", {"optimiser": "sgd", "rate": rate, "batch": batch, "steps": batches}),
        second_order,
    ]


def optimiser_race(study: Study, passes: int, rate: float) -> Race:
    train = affordable(study)
    return _race(train, optimisers(train, passes, rate), study.seed)


def rate_race(study: Study, contest: str, multiple: float) -> Race:
    """`contest` is rates, length or start. `multiple` says how far the other rates are from the safe one."""
    train = affordable(study)
    safe = safe_rate(train)

    def descent(name: str, **changes: Any) -> Runner:
        return Runner(name, {"optimiser": "gradient", "rate": safe, "steps": RATE_STEPS} | changes)

    contests = {
        "rates": [descent(f"η = {rate:.3g}", rate=rate) for rate in (safe / multiple, safe, safe * multiple)],
        "length": [
            descent("A fixed rate"),
            descent("A fixed length", optimiser="fixed_length", rate=STEP_LENGTH),
        ],
        "start": [descent("A start from zero"), descent("A start from least squares", start="least_squares")],
    }
    return _race(train, contests[contest], study.seed)


def _race(train: TrainingSet, runners: list[Runner], seed: int) -> Race:
    objective = CrossEntropy(train, l2=Logistic.l2)
    optimum = objective.at(weights_of(Logistic(tolerance=EXACT_TOLERANCE).learn(train).rule)).value
    laps: list[Lap] = []
    for runner in runners:  # in turn, so that their times are comparable
        checkpoint(len(laps) / len(runners))
        trace = trace_of(Logistic(trace=True, random_state=seed, **runner.settings).learn(train))
        assert trace.seconds is not None
        shown = np.union1d(curve_places(trace), np.arange(len(trace.steps))[-CURVE_POINTS:])
        losses = np.array([objective.at(weights).value for weights in trace.weights[shown]])
        curve = {
            "passes": trace.passes[shown],
            "seconds": trace.seconds[shown],
            "loss": losses,
            "gap": np.maximum(losses - optimum, SMALLEST_GAP),
        }
        laps.append(Lap(runner, pd.DataFrame(curve), behaviour(losses, optimum)))
    return Race(laps, optimum, safe_rate(train), len(train))


def behaviour(losses: Floats, optimum: float) -> Behaviour:
    """What a curve does. Whether a rate is too large cannot be told from its size alone."""
    gap = losses[-1] - optimum
    if gap < REACHED * optimum:
        return "converges"
    if losses[-1] > losses[0]:
        return "diverges"
    if (np.diff(losses) > ROUNDING).any():
        return "bounces"
    return "crawls" if gap > (losses[0] - optimum) / 2 else "descends"
