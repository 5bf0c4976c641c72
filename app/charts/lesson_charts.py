"""The charts that only the lessons draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clflab.core.lessons.bounds import Chain
from clflab.core.lessons.flexibility import ErrorCurve
from clflab.core.lessons.landscape import Landscape, Surface
from clflab.core.lessons.pitfalls import FakedScore
from clflab.core.models.registry import MODELS

from . import curves
from .colours import BLUE, GREY, ORANGE, SIDES, model_colour, palette, registry_palette
from .spec import (
    CANVAS,
    GUIDE_STYLE,
    Spec,
    chart,
    colour,
    guide,
    layer,
    names,
    number,
    number_tips,
    text_tips,
)

FONT_SIZE = 16
SMALLEST_ERROR_AXIS = 0.05
BAR_LABELS = {"align": "left", "dx": 4, "color": GREY}


def enlarged(spec: Spec) -> Spec:
    """With type and lines that the back row can read."""
    config = {
        "axis": {"labelFontSize": FONT_SIZE - 1, "titleFontSize": FONT_SIZE},
        "legend": {"labelFontSize": FONT_SIZE - 1},
        "text": {"fontSize": FONT_SIZE - 1},
        "line": {"strokeWidth": 3},
    }
    larger = spec | {"config": spec["config"] | config}
    if "title" in spec:
        larger["title"] = spec["title"] | {"fontSize": FONT_SIZE}
    return larger


def error_axis(field: str, title: str, errors: pd.Series) -> Spec:
    """From 0, and never so short that a perfect model leaves it no length."""
    return number(field, title, ".1~%", domain=[0, max(float(errors.max()), SMALLEST_ERROR_AXIS)])


def error_lines(curve: ErrorCurve, x: Spec, height: int, under: Sequence[Spec] = ()) -> Spec:
    table = curve.table()
    y = error_axis("y", "0/1 error", table["y"])
    return curves.lines(table, x, y, SIDES, dots=True, under=under, height=height)


def model_lines(table: pd.DataFrame, x: Spec, y: Spec, height: int, **options: Any) -> Spec:
    """A line for each id in `model`."""
    named = table.assign(series=[MODELS[model_id].name for model_id in table["model"]])
    colours = registry_palette(table["model"].unique())
    return curves.lines(named, x, y, colours, height=height, **options)


def contours(landscape: Landscape, surface: Surface, height: int) -> Spec:
    across, up = landscape.window.T.tolist()
    x = number("x", "Weight w", domain=across, nice=False)
    y = number("y", "Intercept b", domain=up, nice=False)
    rings = layer(
        surface.contours.reset_index(names="order"),
        "line",
        {"color": GREY, "strokeWidth": 1, "clip": True},
        x=x,
        y=y,
        detail={"field": "piece"},
        order={"field": "order"},
        tooltip=number_tips(level="Loss"),
    )
    paths = layer(
        landscape.paths,
        "line",
        {"clip": True, "strokeWidth": 1.5, "point": {"size": 14, "clip": True}},
        x=x,
        y=y,
        color=colour("series", palette(landscape.paths["series"])),
        order={"field": "step"},
        tooltip=text_tips(series="Optimiser", step="Step") + number_tips(x="w", y="b"),
    )
    layers = [rings, paths] if surface is landscape.entropy else [rings]
    return chart(*layers, title=surface.name, height=height, usermeta=CANVAS)


def weights_against_each_other(table: pd.DataFrame, height: int) -> Spec:
    weights = table[["x", "y"]].to_numpy()
    ends = [{"x": end, "y": end} for end in (weights.min(initial=0), weights.max(initial=0))]
    x = number("x", "LDA's weight", padding=10)
    y = number("y", "Logistic regression's weight", padding=10)
    hover = text_tips(name="Column") + number_tips(x="LDA", y="Logistic regression")
    return chart(
        layer(ends, "line", GUIDE_STYLE, x=x, y=y),
        layer(table, "circle", {"size": 90, "color": model_colour("logistic")}, x=x, y=y, tooltip=hover),
        height=height,
    )


def bound_chain(chain: Chain, height: int) -> Spec:
    """Bars stop at 1, past which a bound says nothing; the label has the real value."""
    error = chain.training_error
    loss = np.nan if chain.training_loss is None else chain.training_loss
    gap = np.nan if chain.vc_gap is None else chain.vc_gap
    held_out = np.nan if chain.held_out_error is None else chain.held_out_error
    bars = [
        ("Training error", error, "measured"),
        ("Training loss", loss, "measured"),
        ("VC bound from the error", error + gap, "bound"),
        ("VC bound from the loss", loss + gap, "bound"),
        ("Held-out error", held_out, "measured"),
        ("Hoeffding's held-out bound", held_out + chain.hoeffding_gap, "bound"),
        ("Exact held-out bound", chain.exact_bound, "bound"),
    ]
    table = pd.DataFrame(bars, columns=["name", "value", "sort"]).dropna()
    table.loc[(table["sort"] == "bound") & (table["value"] >= 1), "sort"] = "vacuous bound"
    table["shown"] = table["value"].clip(upper=1)
    x = number("shown", "Error rate, or a bound on it", domain=[0, 1.15])
    y = names("name", None, list(table["name"]), labelLimit=220)
    shade = colour("sort", {"measured": BLUE, "bound": ORANGE, "vacuous bound": GREY})
    hover = text_tips(name="Name", sort="Sort") + number_tips(value="Value")
    return chart(
        layer(table, "bar", x=x, y=y, color=shade, tooltip=hover),
        layer(table, "text", BAR_LABELS, x=x, y=y, text={"field": "value", "format": ".3f"}),
        height=height,
    )


def mistakes_made(counts: list[int], bound: float, height: int) -> Spec:
    runs = [{"order": order, "value": max(count, 1)} for order, count in enumerate(counts, 1)]
    x = number("order", "Visiting order")
    y = number("value", "Mistakes (log scale)", type="log", padding=20)
    dots = layer(runs, "circle", {"size": 60, "color": BLUE}, x=x, y=y, tooltip=text_tips(value="Mistakes"))
    return chart(dots, *guide("y", bound, "the bound"), height=height)


def boxes(quantiles: pd.DataFrame, bayes: float, height: int) -> Spec:
    """`quantiles` are indexed by model."""
    colours = registry_palette(quantiles.index)
    table = quantiles.assign(series=list(colours))
    x = number("low", "Error on fresh rows", ".1~%", padding=30)
    y = names("series", None, list(colours))
    shade = colour("series", colours, legend=False)
    hover = text_tips(series="Model") + number_tips(median="Median", q1="Lower quartile", q3="Upper quartile")
    quartiles = {"x": x | {"field": "q1"}, "x2": {"field": "q3"}}
    median_style = {"size": 30, "thickness": 3, "opacity": 1}
    return chart(
        layer(table, "rule", x=x, x2={"field": "high"}, y=y, color=shade),
        layer(table, "bar", {"size": 30, "opacity": 0.5}, **quartiles, y=y, color=shade, tooltip=hover),
        layer(table, "tick", median_style, x=x | {"field": "median"}, y=y, color=shade),
        *guide("x", bayes, "Bayes error"),
        height=height,
    )


def faked_scores(scores: FakedScore, careless: str, careful: str, height: int) -> Spec:
    """`careless` and `careful` name the two ways of measuring."""
    bars = [
        {"series": series, "name": MODELS[model_id].name, "value": area}
        for series, areas in ((careless, scores.careless), (careful, scores.careful))
        for model_id, area in areas.items()
    ]
    place = {
        "x": number("value", "ROC AUC on held-out rows", domain=[0, 1.1], nice=False),
        "y": names("name", None, [MODELS[model_id].name for model_id in scores.careless]),
        "yOffset": {"field": "series", "scale": {"domain": [careless, careful]}},
    }
    hover = text_tips(name="Model", series="Measured") + number_tips(value="ROC AUC")
    return chart(
        layer(bars, "bar", **place, color=colour("series", {careless: ORANGE, careful: BLUE}), tooltip=hover),
        layer(bars, "text", BAR_LABELS, **place, text={"field": "value", "format": ".2f"}),
        *guide("x", 0.5, "guessing"),
        height=height,
    )
