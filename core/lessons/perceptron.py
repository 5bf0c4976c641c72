"""The perceptron, one update at a time, and beside its relatives."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np
import pandas as pd

from ..arrays import Floats, spaced
from ..boundaries.plane import Plane
from ..boundaries.study import Study, error_rate
from ..data.dataset import Dataset
from ..data.encoding import Encoder
from ..errors import InputError
from ..execution import checkpoint
from ..matrix import Matrix
from ..models.fit import EVERY_STEP_UP_TO, Fit, Trace
from ..models.perceptron import AveragedPerceptron, DualPerceptron, Perceptron, Pocket
from ..models.rules import Linear
from ..models.svm import SVM
from ..models.training import TrainingSet
from ..text import counted, quoted
from ..theory.margins import is_separable

VISITS = 300_000  # the patience of a run that should converge if it can
GRAM_ROWS, SHOWN_GRAM = 1_500, 20
ORDERS_TRIED = 30


def _epochs(train: TrainingSet) -> int:
    return min(max(VISITS // len(train), 10), 100_000)


def _traced(fit: Fit) -> Trace:
    assert fit.trace is not None
    return fit.trace


@dataclass(frozen=True)
class Separability:
    separable: bool
    sentence: str


def separability(dataset: Dataset) -> Separability:
    """Settled on every row and column. The columns' scale cannot change the answer."""
    rows = np.arange(dataset.training_rows)
    X = Encoder.learn(dataset.features, rows, scale=True).encode(dataset.features, rows)
    classes = " from ".join(map(quoted, reversed(dataset.classes)))
    where = f"{classes} in these {counted(len(rows), 'row')} and {counted(X.width, 'encoded column')}"
    if not is_separable(TrainingSet(X, dataset.y[rows], 2)):
        follows = "so the perceptron never stops by itself; the pocket and averaging make it usable"
        return Separability(False, f"No flat boundary separates {where}, {follows}.")
    cheap = " With so few rows for each column, almost any labels could be separated." * (
        len(rows) < 2 * X.width
    )
    follows = "so the perceptron is sure to stop, and unpenalised logistic regression has no finite optimum"
    return Separability(True, f"A flat boundary separates {where}, {follows}.{cheap}")


@dataclass(frozen=True)
class Steps:
    table: pd.DataFrame  # one row for each update: the wrong row, the weights and the line afterwards
    updates: int
    converged: bool


def steps(plane: Plane, order: str, rate: float) -> Steps:
    """The first updates one by one."""
    study = plane.study
    fit = Perceptron(
        order=order, rate=rate, epochs=_epochs(study.train), random_state=study.seed, trace=True
    ).learn(study.train)
    trace = _traced(fit)
    assert trace.rows is not None
    weights, rows = trace.weights[: EVERY_STEP_UP_TO + 1, 0], trace.rows[: EVERY_STEP_UP_TO + 1]
    wrong = np.where(rows[:, None] >= 0, plane.shown(study.train.X.dense[rows]), np.nan)
    table = plane.segments(weights).assign(
        step=trace.steps[: len(rows)],
        line=pd.Series(study.lines[rows], dtype="Int64").where(rows >= 0),
        label=np.where(rows >= 0, np.take(study.classes, study.train.y[rows]), ""),
        wrong_x=wrong[:, 0],
        wrong_y=wrong[:, 1],
        errors=[int((study.train.X.scores(w[None])[0] * study.train.signs <= 0).sum()) for w in weights],
    )
    table[["w1", "w2", "b"]] = weights
    return Steps(table, fit.details["updates"], fit.details["converged"])


@dataclass(frozen=True)
class Duality:
    alpha: pd.DataFrame  # line, label, alpha, for the rows that were ever wrong
    gram: pd.DataFrame  # row, column, value
    weights: pd.DataFrame
    updates: tuple[int, int]
    identical: bool
    rows: int


def primal_and_dual(study: Study, order: str, rate: float) -> Duality:
    rows = spaced(len(study.train), GRAM_ROWS)
    train, lines = study.train.take(rows), study.lines[rows]
    primal, dual = (
        model(order=order, rate=rate, epochs=20, random_state=study.seed, trace=True).learn(train)
        for model in (Perceptron, DualPerceptron)
    )
    if primal.trace is None or dual.trace is None:
        raise InputError("One class is too rare for this view; choose another pair.")
    assert isinstance(primal.rule, Linear)
    assert isinstance(dual.rule, Linear)
    alpha = pd.DataFrame(
        {"line": lines, "label": np.take(study.classes, train.y), "alpha": dual.details["alpha"]}
    )
    corner = dual.details["gram"][:SHOWN_GRAM, :SHOWN_GRAM]
    shown = lines[:SHOWN_GRAM]
    gram = pd.DataFrame(
        {"row": np.repeat(shown, len(shown)), "column": np.tile(shown, len(shown)), "value": corner.ravel()}
    )
    weights = {
        "Weight": [*study.columns, "intercept b"],
        "Primal": primal.rule.weights[0],
        "Dual, Σ αyx": dual.rule.weights[0],
    }
    same = np.array_equal(primal.trace.passes, dual.trace.passes) and np.allclose(
        primal.rule.weights, dual.rule.weights
    )
    updates = (primal.details["updates"], dual.details["updates"])
    return Duality(
        alpha if len(alpha) <= SHOWN_GRAM else alpha[alpha["alpha"] > 0],
        gram,
        pd.DataFrame(weights),
        updates,
        same,
        len(train),
    )


def timing(rows: int = 100, epochs: int = 400) -> pd.DataFrame:
    """Measured time as columns are added. Two rows contradict each other, so every run uses all epochs."""
    random, found = np.random.default_rng(0), []
    y = np.arange(rows) % 2
    for columns in (3, 10, 30, 100, 300, 1000, 3000):
        values = random.standard_normal((rows, columns))
        values[1] = values[0]
        train = TrainingSet(Matrix.of(values), y, 2)
        for name, model in (("Primal", Perceptron), ("Dual, with its Gram matrix", DualPerceptron)):
            times = []
            for _ in range(3):
                checkpoint()
                began = perf_counter()
                model(epochs=epochs).learn(train)
                times.append(perf_counter() - began)
            found.append((name, columns, 1000 * min(times)))
    return pd.DataFrame(found, columns=["series", "x", "y"])


def variants(study: Study, updates: int) -> pd.DataFrame:
    """Plain, pocket and averaged along one and the same walk: series, step, training, held-out."""
    train = study.train
    plain, averaged = (
        _traced(
            model(
                order="shuffled",
                epochs=max(2, 20 * updates // len(train)),
                random_state=study.seed,
                trace=True,
            ).learn(train)
        )
        for model in (Perceptron, AveragedPerceptron)
    )
    last = max(int(plain.steps[plain.steps <= updates][-1]), 1)
    pocket = _traced(Pocket(order="shuffled", updates=last, random_state=study.seed, trace=True).learn(train))
    tables = []
    for name, trace in (("Perceptron", plain), ("Pocket", pocket), ("Averaged perceptron", averaged)):
        shown = (trace.steps <= last) & (trace.steps > 0)
        errors = {
            side: [error_rate(Linear(weights), rows) for weights in trace.weights[shown]]
            for side, rows in (("training", train), ("held-out", study.test))
        }
        tables.append(pd.DataFrame({"series": name, "step": trace.steps[shown], **errors}))
    return pd.concat(tables, ignore_index=True)


def variants_sentence(table: pd.DataFrame) -> str:
    errors = {name: part["training"] for name, part in table.groupby("series")}
    late = errors["Perceptron"].iloc[len(errors["Perceptron"]) // 2 :]
    if not late.iloc[-1]:
        return (
            "The perceptron reached a boundary with no training mistake, so the pocket has nothing to add "
            "here."
        )
    return (
        "Each correction breaks other rows, so late in its walk the perceptron's training error still "
        f"swings between {late.min():.1%} and {late.max():.1%}. The pocket keeps its best, "
        f"{errors['Pocket'].iloc[-1]:.1%}, and averaging gives {errors['Averaged perceptron'].iloc[-1]:.1%}."
    )


@dataclass(frozen=True)
class ManyLines:
    lines: pd.DataFrame
    widest: pd.DataFrame  # the SVM's boundary, then its two margins
    support: pd.DataFrame
    sentence: str


def shuffled_runs(train: TrainingSet, epochs: int | None = None) -> list[Fit]:
    return [
        Perceptron(epochs=epochs or _epochs(train), random_state=seed).learn(train)
        for seed in range(ORDERS_TRIED)
    ]


def many_lines(plane: Plane) -> ManyLines:
    train = plane.study.train
    separable = is_separable(train)
    runs = shuffled_runs(train, None if separable else 10)
    weights = np.vstack([fit.rule.weights for fit in runs if isinstance(fit.rule, Linear)])
    svm = SVM(C=1e6 if separable else 1.0).learn(train)
    assert isinstance(svm.rule, Linear)
    widest = plane.segments(svm.rule.weights + np.outer([0, -1, 1], [0, 0, 1])).assign(
        part=["boundary", "margin", "margin"]
    )
    support = pd.DataFrame(plane.shown(train.X.dense[svm.details["support"]]), columns=["x", "y"])
    bands: Floats = (
        2
        * (train.X.scores(weights) * train.signs).min(axis=1)
        / np.maximum(np.linalg.norm(weights[:, :2], axis=1), 1e-300)
    )
    found = (
        f"a margin 2/‖w‖ of {svm.details['margin']:.3g}, {counted(len(support), 'support vector')} and a "
        f"duality gap of {svm.details['duality_gap']:.0e}"
    )
    if separable:
        text = (
            "Each visiting order ends on another line, typically in an empty band "
            f"{max(np.median(bands), 0):.3g} wide. The SVM's is the widest, with {found}."
        )
    else:
        text = (
            "No line separates this picture, so each perceptron is wherever ten passes left it. The SVM (C "
            f"= 1) settles on one, with {found}."
        )
    return ManyLines(plane.segments(weights), widest, support, text)
