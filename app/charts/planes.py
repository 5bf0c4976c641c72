"""Pictures of two coordinates: decision regions, boundaries and points."""

import numpy as np
import pandas as pd

from clflab.core.boundaries.plane import Plane
from clflab.core.boundaries.study import Study
from clflab.core.lessons.landscape import Landscape
from clflab.core.lessons.multiclass import CONTESTED, UNCLAIMED
from clflab.core.lessons.perceptron import ManyLines

from .colours import GREY, KINDS, Palette, class_palette, palette
from .grids import PICK
from .spec import Spec, chart, colour, layer, number, same, tips

PICK_CELLS = 36
SHAPES = ["circle", "triangle-up", "square", "diamond", "cross", "triangle-down"]
GLYPHS = "●▲■◆✚▼"
ENDS = {"x": same("x"), "y": same("y"), "x2": {"field": "x2"}, "y2": {"field": "y2"}}
# Thousands of marks are far quicker to paint than to put in the page one by one.
CANVAS = {"embedOptions": {"renderer": "canvas"}}


def _classes(colours: Palette, legend: bool) -> Spec:
    shade = colour("label", colours, legend)
    shapes = [SHAPES[position % len(SHAPES)] for position in range(len(colours))]
    return {"color": shade, "shape": shade | {"scale": {"domain": list(colours), "range": shapes}}}


def picture(
    plane: Plane, *layers: Spec, over: tuple[Spec, ...] = (), title: str | list[str] = "", height: int = 180,
    legend: bool = False,
) -> Spec:  # fmt: skip
    """The plane's training rows, over `layers`."""
    corners = plane.shown(plane.window).T.tolist()
    x, y = (
        number(f, name, domain=ends, nice=False)
        for f, name, ends in zip("xy", plane.titles, corners, strict=True)
    )
    for axis in (x, y):
        axis["axis"] |= {"grid": False, "tickCount": 4, "titleLimit": height}
    size = 90 if len(plane.points) < 30 else 22 if height < 300 else 40
    dots = layer(
        plane.points, "point", {"filled": True, "size": size, "opacity": 0.9, "clip": True}, x=x, y=y,
        tooltip=tips(label="Class", line="Line"),
        **_classes(class_palette(plane.study), legend),
    )  # fmt: skip
    return chart(
        *layers,
        dots,
        *over,
        title=title,
        height=height,
        usermeta=CANVAS,
        resolve={"legend": {"fill": "independent"}},
    )


def with_doubts(study: Study) -> Palette:
    return class_palette(study) | {UNCLAIMED: "#777777", CONTESTED: "#FFDD00"}


def regions(table: pd.DataFrame, colours: Palette) -> Spec:
    fill = colour("label", colours, legend=False)
    tint = layer(
        table, "rect", {"opacity": 0.22, "clip": True}, **ENDS, fill=fill, tooltip={"field": "label"}
    )
    if UNCLAIMED in colours:
        test = f"datum.label == '{UNCLAIMED}' || datum.label == '{CONTESTED}'"
        tint["encoding"]["opacity"] = {"condition": {"test": test, "value": 0.6}, "value": 0.22}
    return tint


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
        tooltip=tips(label="Probability, about#"),
    )


def outlines(table: pd.DataFrame, colours: Palette) -> Spec:
    stroke = colour("label", colours, legend=False)
    return layer(table, "line", {"clip": True}, x=same("x"), y=same("y"), order=same("order"), stroke=stroke)


def ring(table: pd.DataFrame | list[Spec], meaning: str) -> Spec:
    style = {"size": 200, "stroke": "#CC3311", "strokeWidth": 2, "clip": True, "tooltip": meaning}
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
        cells, "rect", {"opacity": 0.001, "cursor": "crosshair"}, **ENDS, tooltip=tips(px="Across#", py="Up#")
    )
    return targets | {
        "params": [{"name": PICK, "select": {"type": "point", "fields": ["px", "py"], "toggle": False}}]
    }


def many_lines(plane: Plane, found: ManyLines) -> Spec:
    svm = {"color": KINDS["Linear SVM"], "clip": True, "tooltip": "The SVM"}
    boundary, margins = found.widest[:1], found.widest[1:]
    return picture(
        plane,
        layer(found.lines, "rule", {"color": KINDS["Perceptron"], "opacity": 0.6, "clip": True}, **ENDS),
        layer(boundary, "rule", svm | {"strokeWidth": 3}, **ENDS),
        layer(margins, "rule", svm | {"strokeDash": [5, 4]}, **ENDS),
        over=(ring(found.support[:40], "A support vector"),), height=360, legend=True,
    )  # fmt: skip


def scatter(table: pd.DataFrame, x: Spec, y: Spec, colours: Palette) -> Spec:
    style, hover = {"filled": True, "size": 28, "opacity": 0.7}, tips(label="Class", x="Across#", y="Up#")
    return chart(
        layer(table, "point", style, x=x, y=y, tooltip=hover, **_classes(colours, True)), usermeta=CANVAS
    )


def against_each_other(table: pd.DataFrame, x_title: str, y_title: str) -> Spec:
    ends = [
        {"x": end, "y": end}
        for end in (table[["x", "y"]].to_numpy().min(initial=0), table[["x", "y"]].to_numpy().max(initial=0))
    ]
    x, y = number("x", x_title, padding=10), number("y", y_title, padding=10)
    return chart(
        layer(ends, "line", {"color": GREY, "strokeDash": [4, 4], "strokeWidth": 1}, x=x, y=y),
        layer(
            table,
            "circle",
            {"size": 70, "color": KINDS["Logistic regression"]},
            x=x,
            y=y,
            tooltip=tips(name="Column", x="Across#", y="Up#"),
        ),
    )


def contours(found: Landscape, loss: str, with_paths: bool) -> Spec:
    across, up = found.window.T.tolist()
    x, y = (
        number("x", "Weight w", domain=across, nice=False),
        number("y", "Intercept b", domain=up, nice=False),
    )
    rings = found.contours[loss].reset_index(names="order")
    style = {"color": GREY, "strokeWidth": 1, "clip": True}
    layers = [
        layer(
            rings,
            "line",
            style,
            x=x,
            y=y,
            detail={"field": "piece"},
            order=same("order"),
            tooltip=tips(level="Loss#"),
        )
    ]
    if with_paths:
        shade = colour("series", palette(found.paths["series"]))
        walked = {"clip": True, "strokeWidth": 1.5, "point": {"size": 14, "clip": True}}
        hover = tips(series="Optimiser", step="Step", x="w#", y="b#")
        layers.append(
            layer(found.paths, "line", walked, x=x, y=y, color=shade, order=same("step"), tooltip=hover)
        )
    return chart(*layers, title=loss, height=300, usermeta=CANVAS)
