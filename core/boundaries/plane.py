"""A study flattened to two coordinates, so that boundaries can be drawn."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import build_dataset
from ..data.sources import source_table
from ..errors import InputError
from ..evaluation.fitting import stratified_sample
from ..execution import run_all
from ..experiment import Data, EvaluationProtocol, Generated, ModelConfig, Reading
from ..matrix import Matrix
from ..models.rules import Rule, decide
from ..models.training import TrainingSet
from ..text import quoted
from .study import Study, error_rate, make_study, subsample

GRID = 90
DRAWN_POINTS = 200
MAX_ROWS = 3_000


@dataclass(frozen=True)
class Plane:
    """Models work in the study's own (perhaps scaled) units; `shown` turns those into the axes' units."""

    study: Study
    titles: tuple[str, str]
    centre: Floats
    unit: Floats
    fitted_on: str
    drawn: int

    @property
    def key(self) -> str:
        return self.study.key

    @property
    def description(self) -> str:
        rows = len(self.study.train)
        dots = f"{self.drawn} of the" if rows > self.drawn else "the"
        return f"{self.fitted_on} Dots are {dots} {rows:,} training rows used."

    def shown(self, points: Floats) -> Floats:
        return points * self.unit + self.centre

    @cached_property
    def window(self) -> Floats:
        """The low and high corners, in model units. Far outliers are left outside."""
        values = self.study.train.X.dense
        (least, most), (low, high) = np.quantile(values, [[0, 1], [0.01, 0.99]], axis=0)
        low, high = np.maximum(least, low - (high - low) / 2), np.minimum(most, high + (high - low) / 2)
        low, high = np.where(low < high, low, least), np.where(low < high, high, most)
        pad = np.where(high > low, high - low, 1) * (0.08 if len(values) > 10 else 0.6)
        return np.array([low - pad, high + pad])

    @cached_property
    def grid(self) -> Matrix:
        """The centres of GRID × GRID cells, row by row."""
        (low, high), steps = self.window, (np.arange(GRID) + 0.5) / GRID
        return Matrix.of(low + (high - low) * np.column_stack([np.tile(steps, GRID), np.repeat(steps, GRID)]))

    @cached_property
    def points(self) -> pd.DataFrame:
        study = self.study
        rows = stratified_sample(study.train.y, self.drawn, 0)
        x, y = self.shown(study.train.X.dense[rows]).T
        return pd.DataFrame(
            {"x": x, "y": y, "label": np.take(study.classes, study.train.y[rows]), "line": study.lines[rows]}
        )

    def regions(self, chosen: Ints, labels: list[str]) -> pd.DataFrame:
        """A choice for each grid cell, as rectangles: runs along a row, joined with equal runs above them."""
        starts = np.flatnonzero((np.arange(GRID**2) % GRID == 0) | (np.diff(chosen, prepend=-1) != 0))
        row, column = np.divmod(starts, GRID)
        runs = np.array([row, column, np.diff(starts, append=GRID**2), chosen[starts]])
        runs = runs[:, np.lexsort(runs)]
        firsts = np.flatnonzero(np.r_[True, (np.diff(runs).T != [1, 0, 0, 0]).any(axis=1)])
        (row, column, columns, choice), rows = runs[:, firsts], np.diff(firsts, append=len(starts))
        low, high = self.shown(self.window)
        width, height = (high - low) / GRID
        x, y = low[0] + column * width, low[1] + row * height
        corners = {"x": x, "x2": x + columns * width, "y": y, "y2": y + rows * height}
        return pd.DataFrame(corners | {"label": np.take(labels, choice)})

    def decisions(self, rule: Rule) -> pd.DataFrame:
        return self.regions(decide(rule.scores(self.grid)), self.study.classes)

    def segments(self, weights: Floats) -> pd.DataFrame:
        """For each row (w₁, w₂, b), the line w·x + b = 0, long enough to cross the window."""
        low, high = self.window
        slopes, middle = weights[:, :2] * (high - low), (low + high) / 2
        with np.errstate(invalid="ignore", divide="ignore"):
            normals = slopes / np.linalg.norm(slopes, axis=1, keepdims=True)
            foot = (
                -normals
                * ((weights[:, :2] @ middle + weights[:, 2]) / np.linalg.norm(slopes, axis=1))[:, None]
            )
        along = normals[:, ::-1] * [1, -1]
        ends = np.hstack([self.shown(middle + (foot + side * along) * (high - low)) for side in (-1, 1)])
        return pd.DataFrame(ends, columns=["x", "y", "x2", "y2"])


def make_plane(study: Study, axes: tuple[str, str] | None, drawn: int = DRAWN_POINTS) -> Plane:
    """Two numeric columns or, with None, the first two principal components of the training rows."""
    names, encoder = study.columns, study.encoder
    if len(names) == 2 and axes is None:
        axes = (names[0], names[1])
    centre, unit = np.zeros(2), np.ones(2)
    if axes is not None:
        if axes[0] == axes[1]:
            raise InputError("Choose two different columns for the axes.")
        chosen = [names.index(name) for name in axes]
        projection: Floats = np.zeros((2, len(names) + 1))
        projection[[0, 1], chosen] = 1
        for axis, column in enumerate(chosen):
            if column < len(encoder.factor):
                centre[axis], unit[axis] = encoder.centre[column], 1 / (encoder.factor[column] or 1)
        what = f"{quoted(axes[0])} and {quoted(axes[1])}"
    elif len(names) == 1:
        raise InputError("A boundary picture needs two columns, and this data has one.")
    else:
        projection, explained = _principal_components(study.train)
        axes = ("Principal component 1", "Principal component 2")
        what = f"the first two principal components ({explained:.0%} of the variation in the encoded columns)"

    rows = stratified_sample(study.train.y, MAX_ROWS, study.seed)
    train, test = study.train.take(rows), subsample(study.test, MAX_ROWS, study.seed)
    train, test = (replace(part, X=Matrix.of(part.X.scores(projection).T)) for part in (train, test))
    flat = replace(
        study,
        key=f"{study.key} {axes}",
        train=train,
        test=test,
        lines=study.lines[rows],
        features=study.features.take(rows),
    )
    refitted = "Fitted on" if len(names) == 2 else "Refitted for this picture on only"
    return Plane(flat, axes, centre, unit, f"{refitted} {what}.", drawn)


def thinned(plane: Plane) -> Plane:
    """With half the dots, for a page of many pictures."""
    return replace(plane, drawn=plane.drawn // 2)


def generated_plane(name: str, params: dict[str, float]) -> Plane:
    """The first two columns of generated data, with every row trained on."""
    source = Generated(name, params)
    dataset = build_dataset(
        source_table(source, Reading(), {}), Data(source, features=("x1", "x2"), undo=("rare_class",))
    )
    return make_plane(make_study(dataset, EvaluationProtocol(), hold_out=False), None)


def _principal_components(train: TrainingSet) -> tuple[Floats, float]:
    rows, restore = train.reduced
    gram = rows.gram(np.ones(rows.classes))
    mean = gram[-1, :-1] / len(rows)
    variances, directions = np.linalg.eigh(gram[:-1, :-1] / len(rows) - np.outer(mean, mean))
    top = np.vstack([directions[:, ::-1].T, np.zeros(len(mean))])[:2]
    top *= np.sign(top[[0, 1], np.abs(top).argmax(axis=1)])[:, None]  # the same way up on every machine
    weights = np.column_stack([top, -top @ mean])
    return restore(weights), variances[-2:].sum() / variances.sum()


@dataclass(frozen=True)
class Boundary:
    regions: pd.DataFrame
    accuracy: float = np.nan  # on the plane's held-out rows
    failure: str = ""


def boundaries(plane: Plane, configs: list[ModelConfig], balanced: bool = False) -> list[Boundary]:
    return run_all(_boundary, (plane, balanced), configs, 10 * len(plane.study.train))


def _boundary(shared: tuple[Plane, bool], config: ModelConfig) -> Boundary:
    plane, balanced = shared
    study = plane.study
    try:
        rule = config.build(study.seed).learn(replace(study.train, balanced=balanced)).rule
    except InputError as error:
        return Boundary(pd.DataFrame(), failure=str(error))
    return Boundary(plane.decisions(rule), 1 - error_rate(rule, study.test))
