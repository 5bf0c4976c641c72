"""A study flattened to two coordinates, so that boundaries can be drawn."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import build_dataset
from ..data.sources import source_table
from ..errors import InputError
from ..execution import run_all
from ..experiment import Data, EvaluationProtocol, Generated, ModelConfig, Reading, fingerprint
from ..matrix import Matrix
from ..models.parts.sampling import stratified_sample
from ..models.rules import Rule
from ..models.training import TrainingSet
from ..text import quoted
from .grid import Grid, window_around, without_outliers
from .study import Study, error_rate, fit_rule, make_study

DRAWN_POINTS = 200
MAX_ROWS = 3_000
COMPONENT_TITLES = ("Component 1", "Component 2")


@dataclass(frozen=True)
class Plane:
    """Models work in the study's own (perhaps scaled) units; `shown` turns those into the axes' units."""

    study: Study
    titles: tuple[str, str]
    centre: Floats
    unit: Floats
    fitted_on: str
    drawn: int | None  # None: every row, however far out it lies

    @property
    def key(self) -> str:
        axes = (self.titles, self.centre.tolist(), self.unit.tolist())
        return fingerprint(self.study.key, axes, self.fitted_on, self.drawn)

    @property
    def description(self) -> str:
        rows = len(self.study.train)
        dots = f"{self.drawn} of the" if rows > len(self.points) else "the"
        return f"{self.fitted_on} The dots are {dots} {rows:,} training rows used."

    def shown(self, points: Floats) -> Floats:
        return points * self.unit + self.centre

    @cached_property
    def window(self) -> Floats:
        """The low and high corners, in model units. Far outliers are left outside, unless all are drawn."""
        points = self.study.train.X.dense
        return window_around(points if self.drawn is None else without_outliers(points))

    @cached_property
    def grid(self) -> Matrix:
        return Matrix.of(Grid(self.window).centres)

    @cached_property
    def points(self) -> pd.DataFrame:
        study = self.study
        rows = stratified_sample(study.train.y, self.drawn or len(study.train), 0)
        x, y = self.shown(study.train.X.dense[rows]).T
        labels = np.take(study.classes, study.train.y[rows])
        return pd.DataFrame({"x": x, "y": y, "label": labels, "line": study.lines[rows]})

    def regions(self, chosen: Ints, labels: list[str]) -> pd.DataFrame:
        """Rectangles, in the axes' units, for a choice at each row of `grid`."""
        return Grid(self.shown(self.window)).regions(chosen, labels)

    def decisions(self, rule: Rule) -> pd.DataFrame:
        return self.regions(rule.decide(rule.scores(self.grid)), self.study.classes)

    def segments(self, weights: Floats) -> pd.DataFrame:
        """For each row (w₁, w₂, b), the line w·x + b = 0, long enough to cross the window."""
        low, high = self.window
        middle = (low + high) / 2
        # In units where the window is a unit square around 0.
        slopes = weights[:, :2] * (high - low)
        heights = weights[:, :2] @ middle + weights[:, 2]
        lengths = np.linalg.norm(slopes, axis=1, keepdims=True)
        with np.errstate(invalid="ignore", divide="ignore"):  # w = 0 has no line
            normals = slopes / lengths
            nearest = -normals * heights[:, None] / lengths
        along = normals[:, ::-1] * [1, -1]
        ends = [self.shown(middle + (nearest + side * along) * (high - low)) for side in (-1, 1)]
        return pd.DataFrame(np.hstack(ends), columns=["x", "y", "x2", "y2"])


def make_plane(
    study: Study, axes: tuple[str, str] | None, drawn: int | None = DRAWN_POINTS, max_rows: int = MAX_ROWS
) -> Plane:
    """Two numeric columns or, with None, the first two principal components of the training rows."""
    names = study.columns
    if len(names) == 1:
        raise InputError("A boundary picture needs two columns, and this data has one.")
    centre = np.zeros(2)
    unit = np.ones(2)
    if axes is None and len(names) > 2:
        projection, explained = _principal_components(study.train)
        titles = COMPONENT_TITLES
        what = f"the first two principal components ({explained:.0%} of the variation in the encoded columns)"
    else:
        first, second = (0, 1) if axes is None else (study.numbers[name].position for name in axes)
        if first == second:
            raise InputError("Choose two different columns for the axes.")
        projection = np.zeros((2, len(names) + 1))
        projection[[0, 1], [first, second]] = 1
        by_position = {column.position: column for column in study.numbers.values()}
        for axis, position in enumerate((first, second)):
            if column := by_position.get(position):
                centre[axis] = column.centre
                unit[axis] = column.unit
        titles = (names[first], names[second])
        what = f"{quoted(titles[0])} and {quoted(titles[1])}"

    sample = study.sampled(max_rows)
    train, test = (
        replace(rows, X=Matrix.of(rows.X.scores(projection).T)) for rows in (sample.train, sample.test)
    )
    flat = replace(sample, train=train, test=test, columns=list(titles), numbers={}, categories=[])
    verb = "fitted on" if len(names) == 2 else "refitted for the picture on only"
    return Plane(flat, titles, centre, unit, f"Models are {verb} {what}.", drawn)


def thinned(plane: Plane) -> Plane:
    """With half the dots, for a page of many pictures."""
    return plane if plane.drawn is None else replace(plane, drawn=plane.drawn // 2)


def generated_plane(name: str, params: dict[str, float]) -> Plane:
    """The first two columns of generated data, as they were drawn, with every row trained on."""
    source = Generated(name, params)
    data = Data(source, features=("x1", "x2"), undo=("rare_class", "wild_values", "heavy_tails"))
    dataset = build_dataset(source_table(source, Reading(), {}), data)
    return make_plane(make_study(dataset, EvaluationProtocol(), hold_out=False), None)


def _principal_components(train: TrainingSet) -> tuple[Floats, float]:
    """Weights that give the first two, and their share of the variance."""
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
    accuracy: float = np.nan  # on the plane's tested rows
    failure: str = ""


def boundaries(plane: Plane, configs: list[ModelConfig], balanced: bool = False) -> list[Boundary]:
    return run_all(
        _boundary, (plane, balanced), configs, plane.grid.dense.size + plane.study.train.X.dense.size
    )


def _boundary(shared: tuple[Plane, bool], config: ModelConfig) -> Boundary:
    plane, balanced = shared
    study = plane.study
    try:
        rule = fit_rule(config, replace(study.train, balanced=balanced), study.seed)
    except InputError as error:
        return Boundary(pd.DataFrame(), failure=str(error))
    return Boundary(plane.decisions(rule), 1 - error_rate(rule, study.test))
