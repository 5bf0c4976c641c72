"""The perceptron one update at a time, in its primal and its dual form."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..boundaries.plane import Plane
from ..execution import checkpoint
from ..matrix import Matrix
from ..models.perceptron import DualPerceptron, Perceptron
from ..models.training import TrainingSet
from .traces import patient_epochs, trace_of

MAX_ROWS = 1_500  # of a picture that is walked on, since the dual form holds a product for each pair
SHOWN_GRAM_ROWS = 20
EXACT_DIGITS = 12  # beyond these, a score of 0 shows rounding errors
TIMED_ROWS = 100
TIMED_EPOCHS = 400
TIMED_COLUMNS = (3, 10, 30, 100, 300, 1000, 3000)
TIMED_REPEATS = 3


@dataclass(frozen=True)
class Update:
    """One correction. Weights are (w₁, w₂, b), in the units that the model works in."""

    step: int
    row: int
    line: int  # of that row, in the file
    x: Floats
    y: int
    before: Floats
    after: Floats
    errors: int  # rows that are wrong afterwards
    alpha: Floats | None  # afterwards, in the dual form

    @property
    def score(self) -> float:
        """w·x + b before the update."""
        return round(float(self.before @ np.append(self.x, 1)), EXACT_DIGITS)


@dataclass(frozen=True)
class Walk:
    """The first hundred updates one by one, then ever further apart, and always the last."""

    plane: Plane
    rate: float
    epochs: int  # after which it was stopped, unless it converged
    converged: bool
    steps: Ints
    rows: Ints  # whose mistake caused each step
    weights: Floats
    alpha: Floats | None = None

    @property
    def updates(self) -> int:
        return int(self.steps[-1])

    def update(self, step: int) -> Update:
        """The recorded update that is nearest to `step`."""
        place = 1 + int(np.abs(self.steps[1:] - step).argmin())
        study = self.plane.study
        row = int(self.rows[place])
        x = study.train.X.dense[row]
        y = int(study.train.signs[row])
        after = self.weights[place]
        if self.steps[place - 1] == self.steps[place] - 1:
            before = self.weights[place - 1]
        else:
            before = after - self.rate * y * np.append(x, 1)
        return Update(
            step=int(self.steps[place]),
            row=row,
            line=int(study.lines[row]),
            x=x,
            y=y,
            before=before,
            after=after,
            errors=int(_errors(study.train, after[None])[0]),
            alpha=None if self.alpha is None else self.alpha[place],
        )

    def final_alpha(self) -> pd.DataFrame:
        """line, label and alpha: of every row if there are few, else of those that were ever wrong."""
        assert self.alpha is not None
        study = self.plane.study
        labels = np.take(study.classes, study.train.y)
        table = pd.DataFrame({"line": study.lines, "label": labels, "alpha": self.alpha[-1]})
        return table if len(table) <= SHOWN_GRAM_ROWS else table[table["alpha"] > 0]

    def table(self) -> pd.DataFrame:
        """One row for each recorded update: step, line, label, w1, w2, b and errors."""
        study = self.plane.study
        rows = self.rows[1:]
        table = pd.DataFrame(
            {
                "step": self.steps[1:],
                "line": study.lines[rows],
                "label": np.take(study.classes, study.train.y[rows]),
            }
        )
        table[["w1", "w2", "b"]] = self.weights[1:]
        return table.assign(errors=_errors(study.train, self.weights[1:]))


def _errors(train: TrainingSet, weights: Floats) -> Ints:
    return np.asarray((train.X.scores(weights) * train.signs <= 0).sum(axis=1))


def walk(plane: Plane, order: str, rate: float, dual: bool = False) -> Walk:
    train = plane.study.train
    epochs = patient_epochs(train)
    model = DualPerceptron if dual else Perceptron
    fit = model(order=order, rate=rate, epochs=epochs, random_state=plane.study.seed, trace=True).learn(train)
    trace = trace_of(fit)
    assert trace.rows is not None
    weights = trace.weights[:, 0]
    alpha = None
    if dual:  # its weights are αy for each row, then b
        alpha = np.abs(weights[:, :-1])
        weights = train.X.sums(weights[:, :-1])
    return Walk(plane, rate, epochs, fit.details["converged"], trace.steps, trace.rows, weights, alpha)


def same_updates(primal: Walk, dual: Walk) -> bool:
    return np.array_equal(primal.steps, dual.steps) and np.array_equal(primal.rows, dual.rows)


def gram_corner(plane: Plane) -> pd.DataFrame:
    """The products of the first rows with each other, by their lines: row, column and value."""
    points = plane.study.train.X.dense[:SHOWN_GRAM_ROWS]
    lines = plane.study.lines[:SHOWN_GRAM_ROWS]
    return pd.DataFrame(
        {
            "row": np.repeat(lines, len(lines)),
            "column": np.tile(lines, len(lines)),
            "value": (points @ points.T).ravel(),
        }
    )


def timing() -> pd.DataFrame:
    """Milliseconds (y) as columns (x) are added. Two rows contradict each other, so no run ends early."""
    random = np.random.default_rng(0)
    y = np.arange(TIMED_ROWS) % 2
    measured = []
    for columns in TIMED_COLUMNS:
        values = random.standard_normal((TIMED_ROWS, columns))
        values[1] = values[0]
        train = TrainingSet(Matrix.of(values), y, 2)
        for name, model in (("Primal", Perceptron), ("Dual, with its Gram matrix", DualPerceptron)):
            seconds = []
            for _ in range(TIMED_REPEATS):
                checkpoint()
                began = perf_counter()
                model(epochs=TIMED_EPOCHS).learn(train)
                seconds.append(perf_counter() - began)
            measured.append((name, columns, 1000 * min(seconds)))
    return pd.DataFrame(measured, columns=["series", "x", "y"])
