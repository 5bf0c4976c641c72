"""Pictures of two coordinates: decision regions, boundaries and points."""

import numpy as np
import pandas as pd

from clflab.core.boundaries.plane import DRAWN_POINTS, Plane
from clflab.core.boundaries.study import Study
from clflab.core.lessons.multiclass import CONTESTED, UNCLAIMED
from clflab.core.lessons.perceptron import ManyLines
from clflab.core.lessons.walk import Update
from clflab.core.models.rules import Linear

from .colours import GREY, RED, TEAL, Palette, class_palette, model_colour, translucent
from .grids import PICK
from .spec import CANVAS, Spec, chart, colour, layer, number, number_tips, same, text_tips

PICK_CELLS = 36
FEW_POINTS = 30
TALL = 300  # pixels, from which dots are drawn larger
TINT = 0.22
DOUBT_TINT = 0.6
MAX_RINGS = 40
SHAPES = ["circle", "triangle-up", "square", "diamond", "cross", "triangle-down"]
GLYPHS = "●▲■◆✚▼"
ENDS = {"x": same("x"), "y": same("y"), "x2": {"field": "x2"}, "y2": {"field": "y2"}}
# Vega works out every mark's tooltip as it draws, and these take a fraction of the steps of `text_tips`.
DOT_TIP = {"expr": "{Class: datum.label, Line: datum.line}"}
REGION_TIP = {"expr": "datum.label"}


def _classes(colours: Palette, legend: bool) -> Spec:
    shade = colour("label", colours, legend)
    shapes = [SHAPES[position % len(SHAPES)] for position in range(len(colours))]
    return {"color": shade, "shape": shade | {"scale": {"domain": list(colours), "range": shapes}}}


def _dot_size(points: int, height: int) -> int:
    if height < TALL:
        return 90 if points < FEW_POINTS else 22
    if points < FEW_POINTS:
        return 200
    return 50 if points <= DRAWN_POINTS else 22


def picture(
    plane: Plane,
    *layers: Spec,
    over: tuple[Spec, ...] = (),
    title: str | list[str] = "",
    height: int = 180,
    legend: bool = False,
) -> Spec:
    """The plane's training rows, over `layers`."""
    corners = plane.shown(plane.window).T.tolist()
    x, y = (  # on whole pixels, or seams would show between the shading's rectangles
        number(field, name, domain=ends, nice=False, round=True)
        for field, name, ends in zip("xy", plane.titles, corners, strict=True)
    )
    for axis in (x, y):
        axis["axis"] |= {"grid": False, "tickCount": 4, "titleLimit": height + 30}
    size = _dot_size(len(plane.points), height)
    dots = layer(
        plane.points,
        "point",
        {"filled": True, "size": size, "opacity": 0.9, "clip": True, "tooltip": DOT_TIP},
        x=x,
        y=y,
        **_classes(class_palette(plane.study), legend),
    )
    resolve = {"legend": {"fill": "independent"}}
    return chart(*layers, dots, *over, title=title, height=height, usermeta=CANVAS, resolve=resolve)


def with_doubts(study: Study) -> Palette:
    return class_palette(study) | {UNCLAIMED: "#777777", CONTESTED: "#FFDD00"}


def regions(table: pd.DataFrame, colours: Palette) -> Spec:
    tints = {
        label: translucent(shade, DOUBT_TINT if label in (UNCLAIMED, CONTESTED) else TINT)
        for label, shade in colours.items()
    }
    fill = colour("label", tints, legend=False)
    return layer(table, "rect", {"tooltip": REGION_TIP}, **ENDS, fill=fill)


def chances(table: pd.DataFrame, shade: str) -> Spec:
    """One class's probability, as the depth of its colour."""
    depth = {
        "field": "label",
        "type": "quantitative",
        "scale": {"domain": [0, 1], "range": [0, 0.5]},
        "legend": None,
    }
    return layer(
        table,
        "rect",
        {"fill": shade, "clip": True},
        **ENDS,
        opacity=depth,
        tooltip=number_tips(label="Probability, about"),
    )


def outlines(table: pd.DataFrame, colours: Palette) -> Spec:
    stroke = colour("label", colours, legend=False)
    return layer(
        table,
        "line",
        {"clip": True, "strokeWidth": 2},
        x=same("x"),
        y=same("y"),
        order=same("order"),
        stroke=stroke,
    )


def ring(table: pd.DataFrame | list[Spec], meaning: str) -> Spec:
    style = {"size": 520, "stroke": RED, "strokeWidth": 2, "clip": True, "tooltip": meaning}
    return layer(table, "point", style, x=same("x"), y=same("y"))


def click_targets(plane: Plane) -> Spec:
    """Invisible cells that report where the picture was clicked, as `px` and `py`."""
    low, high = plane.shown(plane.window)
    size = (high - low) / PICK_CELLS
    x, y = (low + size * np.indices((PICK_CELLS, PICK_CELLS)).reshape(2, -1).T).T
    cells = pd.DataFrame(
        {"x": x, "y": y, "x2": x + size[0], "y2": y + size[1], "px": x + size[0] / 2, "py": y + size[1] / 2}
    )
    targets = layer(
        cells,
        "rect",
        {"opacity": 0.001, "cursor": "crosshair"},
        **ENDS,
        tooltip=number_tips(px="Across", py="Up"),
    )
    return targets | {
        "params": [{"name": PICK, "select": {"type": "point", "fields": ["px", "py"], "toggle": False}}]
    }


def many_lines(plane: Plane, lines: ManyLines, height: int) -> Spec:
    svm = {"color": model_colour("svm"), "clip": True, "tooltip": "The SVM"}
    return picture(
        plane,
        layer(
            lines.lines, "rule", {"color": model_colour("perceptron"), "opacity": 0.6, "clip": True}, **ENDS
        ),
        layer(lines.widest[:1], "rule", svm | {"strokeWidth": 3}, **ENDS),
        layer(lines.widest[1:], "rule", svm | {"strokeDash": [5, 4]}, **ENDS),
        over=(ring(lines.support[:MAX_RINGS], "A support vector"),),
        height=height,
        legend=True,
    )


def update(plane: Plane, step: Update, height: int) -> Spec:
    """The line before and after one correction. In the dual form, a disc on each row shows its α."""
    before, after = (plane.segments(weights[None]) for weights in (step.before, step.after))
    layers = [
        regions(plane.decisions(Linear(step.after[None])), class_palette(plane.study)),
        layer(before, "rule", {"color": GREY, "strokeWidth": 2, "strokeDash": [5, 4], "clip": True}, **ENDS),
        layer(after, "rule", {"color": TEAL, "strokeWidth": 4, "clip": True}, **ENDS),
    ]
    if step.alpha is not None:
        used = step.alpha > 0
        discs = pd.DataFrame(plane.shown(plane.study.train.X.dense[used]), columns=["x", "y"])
        area = same("alpha") | {
            "scale": {"domain": [0, step.alpha.max()], "range": [0, 2500]},
            "legend": None,
        }
        place = {"x": same("x"), "y": same("y"), "size": area, "tooltip": number_tips(alpha="α")}
        style = {"color": GREY, "opacity": 0.3, "clip": True}
        layers.append(layer(discs.assign(alpha=step.alpha[used]), "circle", style, **place))
    x, y = plane.shown(step.x)
    wrong = [{"x": x, "y": y, "label": plane.study.classes[step.y > 0]}]
    # It may not be among the rows that are drawn.
    style = {"filled": True, "size": _dot_size(len(plane.points), height), "opacity": 1, "clip": True}
    dot = layer(wrong, "point", style, x=same("x"), y=same("y"), **_classes(class_palette(plane.study), True))
    return picture(
        plane, *layers, over=(dot, ring(wrong, "The row that was wrong")), height=height, legend=True
    )


def scatter(table: pd.DataFrame, x: Spec, y: Spec, colours: Palette, height: int) -> Spec:
    style = {"filled": True, "size": 36, "opacity": 0.7}
    hover = text_tips(label="Class") + number_tips(x="Across", y="Up")
    dots = layer(table, "point", style, x=x, y=y, tooltip=hover, **_classes(colours, True))
    return chart(dots, height=height, usermeta=CANVAS)
