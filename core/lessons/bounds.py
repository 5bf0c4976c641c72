"""Learning theory, applied to one model on two classes of the data at hand."""

from dataclasses import dataclass
from math import ceil, log

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..boundaries.plane import Plane
from ..boundaries.study import Study, error_rate
from ..experiment import ModelConfig
from ..models.rules import polynomial_terms
from ..theory.bounds import VC_FORMS, binomial_bound, hoeffding_bound, rows_needed, vc_bound
from ..theory.dimension import Capacity, capacity
from ..theory.losses import LOSSES, margins, surrogate
from .flexibility import DEGREES, ErrorCurve, learning_curves, setting_curve

SHOWN_MARGIN = 4
HISTOGRAM_BARS = 40
DRAWN_DOWN_TO = 0.1  # the gap at which the bounds' curves end
CURVE_POINTS = 40
LIGHT_PENALTY = 0.01


@dataclass(frozen=True)
class Guarantee:
    margins: Floats  # of the training rows
    loss: str | None  # what the model minimises, if that is known
    capacity: Capacity
    held_out_errors: int | None
    held_out_rows: int
    independent: bool  # whether the rows are, as every bound assumes

    @property
    def rows(self) -> int:
        return len(self.margins)

    @property
    def training_error(self) -> float:
        return self.mean_loss("zero_one")

    def mean_loss(self, loss: str) -> float:
        return float(LOSSES[loss].of(self.margins).mean())

    def histogram(self) -> pd.DataFrame:
        """Margins beyond the window count in its outermost bars."""
        window = (-SHOWN_MARGIN, SHOWN_MARGIN)
        counts, edges = np.histogram(self.margins.clip(*window), HISTOGRAM_BARS, window)
        return pd.DataFrame({"x": edges[:-1], "x2": edges[1:], "rows": counts})


def guarantee(study: Study, config: ModelConfig) -> Guarantee:
    rule = study.fit(config)
    return Guarantee(
        margins=margins(rule.scores(study.train.X), study.train.y),
        loss=config.info.loss,
        capacity=capacity(config, study.train.X),
        held_out_errors=round(error_rate(rule, study.test) * len(study.test)) if study.held_out else None,
        held_out_rows=len(study.test),
        independent=study.independent,
    )


@dataclass(frozen=True)
class Chain:
    """From what was measured to bounds on the error on new rows. What does not apply is None."""

    delta: float
    models: int  # how many were compared
    training_error: float
    training_loss: float | None  # the mean of the model's own loss, in the form that bounds the error
    vc_gap: float | None
    held_out_error: float | None
    hoeffding_gap: float
    exact_bound: float | None


def chain(measured: Guarantee, delta: float, models: int) -> Chain:
    loss = surrogate(measured.loss)
    dvc = measured.capacity.dvc
    errors = measured.held_out_errors
    tested = measured.held_out_rows
    return Chain(
        delta=delta,
        models=models,
        training_error=measured.training_error,
        training_loss=measured.mean_loss(loss) if loss else None,
        vc_gap=None if dvc is None else vc_bound(measured.rows, dvc, delta),
        held_out_error=None if errors is None else errors / tested,
        hoeffding_gap=hoeffding_bound(tested, delta, models),
        exact_bound=None if errors is None else binomial_bound(errors, tested, delta, models),
    )


def loss_curves() -> pd.DataFrame:
    just_right = 1e-6  # where the 0/1 loss drops
    x = np.union1d(np.linspace(-SHOWN_MARGIN, SHOWN_MARGIN, 2 * CURVE_POINTS + 1).round(6), [just_right])
    return pd.concat(pd.DataFrame({"series": loss.name, "x": x, "y": loss.of(x)}) for loss in LOSSES.values())


def by_sample_size(study: Study, config: ModelConfig, delta: float) -> pd.DataFrame:
    """The measured learning curve, and the bounds above it, carried on to far more rows than there are."""
    curve = learning_curves(study, [config])
    tables = [
        pd.DataFrame({"series": f"{side.capitalize()} error", "x": curve["rows"], "y": curve[side]})
        for side in study.sides
    ]
    if (dvc := capacity(config, study.train.X).dvc) is not None:
        largest = max(rows_needed(DRAWN_DOWN_TO, dvc, delta), 10 * len(study.train))
        sizes = np.geomspace(curve["rows"].min(), largest, CURVE_POINTS)
        seen = np.interp(sizes, curve["rows"], curve["training"])
        for form, name in VC_FORMS.items():
            gaps = [vc_bound(n, dvc, delta, form) for n in sizes]
            tables.append(pd.DataFrame({"series": name, "x": sizes, "y": seen + gaps}))
    return pd.concat(tables, ignore_index=True)


@dataclass(frozen=True)
class Dimensions:
    """Logistic regression on polynomials of a plane's two coordinates."""

    curve: ErrorCurve  # by degree
    dvc: list[int]  # for each degree
    bounds: dict[str, Floats]  # by form, for each degree
    rows: int

    def table(self) -> pd.DataFrame:
        """series, x (the VC dimension) and y."""
        errors = {
            f"{side}".capitalize() + " error": self.curve.errors[side].to_numpy()
            for side in self.curve.errors
        }
        lines = errors | {VC_FORMS[form]: values for form, values in self.bounds.items()}
        return pd.concat(pd.DataFrame({"series": name, "x": self.dvc, "y": y}) for name, y in lines.items())


def by_dimension(plane: Plane, delta: float) -> Dimensions:
    curve = setting_curve(plane.study, ModelConfig("logistic", {"l2": LIGHT_PENALTY}), "degree", DEGREES)
    dimensions = [polynomial_terms(2, degree) + 1 for degree in DEGREES]
    rows = len(plane.study.train)
    seen = curve.errors["training"].to_numpy()
    bounds = {form: seen + [vc_bound(rows, dvc, delta, form) for dvc in dimensions] for form in VC_FORMS}
    return Dimensions(curve, dimensions, bounds, rows)


def held_out_rows_needed(epsilon: float, delta: float, models: int) -> int:
    """Hoeffding's bound, solved for the rows."""
    return ceil(log(models / delta) / (2 * epsilon**2))
