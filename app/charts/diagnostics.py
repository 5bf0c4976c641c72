"""Charts of one model's held-out rows, from the tables of `core.diagnostics`."""

import pandas as pd

from clflab.core.boundaries.study import REST
from clflab.core.diagnostics.gains import Shortlist
from clflab.core.diagnostics.held_out import confusion_at
from clflab.core.diagnostics.thresholds import Counts
from clflab.core.judging.comparison import Comparison

from . import grids
from .colours import RED, Palette, model_palette
from .curves import UNIT, diagonal, lines, roc
from .spec import Spec, guide, layer, number, number_tips, same

BAND_OPACITY = 0.2
SMALL_SIDE = 220  # three charts of this size fit across a laptop's screen


def one_colour(comparison: Comparison, key: str) -> Palette:
    name = comparison.names[key]
    return {name: model_palette(comparison.summary)[name]}


def _marker(x: float, y: float) -> Spec:
    style = {"size": 150, "color": RED, "opacity": 1}
    hover = number_tips(x="Across", y="Up")
    return layer([{"x": x, "y": y}], "circle", style, x=same("x"), y=same("y"), tooltip=hover)


def threshold_curves(comparison: Comparison, key: str, curve: pd.DataFrame, counts: Counts) -> list[Spec]:
    """The ROC and precision–recall curves, with a dot on each for the threshold in use."""
    colours = one_colour(comparison, key)
    curve = curve.iloc[::-1].assign(series=comparison.names[key])
    on_roc = _marker(counts.alarm_rate, counts.sensitivity)
    on_precision = _marker(counts.sensitivity, counts.precision)
    x = number("sensitivity", "Sensitivity (recall)", domain=UNIT)
    y = number("precision", "Precision (predictive value)", domain=UNIT)
    return [
        roc(
            curve.assign(x=curve["alarm_rate"], y=curve["sensitivity"]),
            colours,
            over=[on_roc],
            height=SMALL_SIDE,
        ),
        lines(curve, x, y, colours, over=[on_precision], square=True, height=SMALL_SIDE),
    ]


def model_confusion(
    comparison: Comparison, key: str, threshold: float | None = None, **options: bool
) -> Spec:
    """`options` are those of `grids.confusion`."""
    name = comparison.names[key]
    title = name if threshold is None else f"{name} at {threshold:.15g}"
    return grids.confusion(
        confusion_at(comparison, key, threshold), comparison.dataset.classes, title, **options
    )


def threshold_confusion(comparison: Comparison, counts: Counts) -> Spec:
    classes, positive = comparison.dataset.classes, comparison.positive
    other = classes[1 - positive] if len(classes) == 2 else REST
    return grids.confusion(counts.table, [other, classes[positive]], "At this threshold")


def calibration_chart(comparison: Comparison, key: str, table: pd.DataFrame) -> Spec:
    """The axes stop where the data does, so that a rare class is not squeezed into a corner."""
    colours = one_colour(comparison, key)
    end = min(1, 1.1 * float(table[["stated", "high"]].to_numpy().max()))
    x = number("stated", "Stated probability", "~%", domain=[0, end], nice=False)
    y = number("observed", "Share that really were", "~%", domain=[0, end], nice=False)
    style = {"color": colours[comparison.names[key]], "opacity": BAND_OPACITY, "clip": True}
    band = layer(table, "area", style, x=same("stated"), y=same("low"), y2={"field": "high"})
    table = table.assign(series=comparison.names[key])
    return lines(table, x, y, colours, under=[diagonal(end), band], dots=True, square=True)


def gains_chart(comparison: Comparison, key: str, table: pd.DataFrame, top: Shortlist | None = None) -> Spec:
    start = pd.DataFrame({"share_of_rows": [0.0], "share_found": [0.0]})
    curve = pd.concat([start, table]).assign(series=comparison.names[key])
    x = number("share_of_rows", "Share of rows acted on", "%", domain=UNIT)
    y = number("share_found", "Share of positives found", "%", domain=UNIT)
    dot = [_marker(top.rows / len(comparison.y), top.found / max(top.positives, 1))] if top else []
    return lines(curve, x, y, one_colour(comparison, key), under=[diagonal()], over=dot, square=True)


def lift_chart(comparison: Comparison, key: str, table: pd.DataFrame) -> Spec:
    curve = table.assign(series=comparison.names[key])
    x = number("share_of_rows", "Share of rows acted on", "%", domain=UNIT)
    y = number("lift", "Lift", zero=True)
    return lines(curve, x, y, one_colour(comparison, key), under=guide("y", 1, ""), square=True)
