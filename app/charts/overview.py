"""The pictures of the Compare and Data pages."""

import pandas as pd

from clflab.core.boundaries.plane import Boundary, Plane
from clflab.core.data.dataset import Dataset
from clflab.core.diagnostics.tables import validation_curve
from clflab.core.evaluation.metrics import METRICS
from clflab.core.judging.comparison import Comparison

from . import curves, planes, scores
from .colours import class_palette, model_palette, palette
from .spec import Spec, number

BOUNDARY_HEIGHT = 180
TUNING_HEIGHT = 160
MAX_DOTTED_POINTS = 30


def boundary_chart(plane: Plane, name: str, boundary: Boundary) -> Spec:
    shading = planes.regions(boundary.regions, class_palette(plane.study))
    return planes.picture(plane, shading, title=f"{name}: {boundary.accuracy:.0%}", height=BOUNDARY_HEIGHT)


def tuning_chart(comparison: Comparison, key: str) -> Spec:
    name = comparison.names[key]
    curve = validation_curve(comparison, key).assign(series=name)
    info = comparison.experiment.configs[key].info
    return curves.lines(
        curve,
        number("x", info.settings[info.tuned].label, type="log" if curve["x"].min() > 0 else "linear"),
        number("y", METRICS[comparison.metric].name),
        model_palette(comparison.summary),
        dots=True,
        title=f"{name}: mostly {comparison.tuned_config(key).params[info.tuned]:g}",
        height=TUNING_HEIGHT,
    )


def balance_chart(dataset: Dataset) -> Spec:
    balance = pd.DataFrame({"name": dataset.classes, "value": dataset.counts})
    return scores.bars(balance, "Rows", palette(dataset.classes))


def distribution_chart(dataset: Dataset, name: str, shares: pd.DataFrame) -> Spec:
    if "level" in shares:
        return scores.shares_by_level(shares, dataset.classes)
    return curves.lines(
        shares,
        number("x", name),
        number("y", "Share of the class's rows", "%", zero=True),
        palette(dataset.classes),
        dots=len(shares) < MAX_DOTTED_POINTS,
    )
