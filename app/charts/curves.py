"""Lines, one for each `series`."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from clflab.core.arrays import spaced

from .colours import GREY, Palette, palette
from .spec import DASHES, GUIDE_STYLE, Spec, chart, colour, layer, number, number_tips, same, text_tips

UNIT = [0, 1]
HOVER_POINTS = 120  # unseen marks that carry tooltips, and cost the browser more than the lines do
MAX_EVEN_STEPS = 60
HEIGHT = 280  # a square of this side fits a phone, with its axis
SQUARE_LEGEND = {"columns": 2, "labelLimit": 115, "labelFontSize": 11, "columnPadding": 6}


def lines(
    table: pd.DataFrame,
    x: Spec,
    y: Spec,
    colours: Palette | None = None,
    *,
    under: Sequence[Spec] = (),
    over: Sequence[Spec] = (),
    dots: bool = False,
    stressed: str | None = None,
    title: str = "",
    height: int = HEIGHT,
    square: bool = False,
) -> Spec:
    """Series differ in dash as well as colour. `under` and `over` are further layers.

    The `stressed` series is drawn solid, thick and on top, and the others fade.
    """
    present = sorted(dict.fromkeys(table["series"]), key=lambda name: name != stressed)
    colours = {name: (colours or palette(present))[name] for name in present}
    table = table[["series", x["field"], y["field"]]]
    for axis in (x, y):
        if axis["scale"].get("type") == "log":
            table = table[table[axis["field"]] > 0]

    encoding = {"x": x, "y": y, **_strokes(colours, square)}
    if stressed in present:
        is_stressed = table["series"] == stressed
        strokes = [
            layer(
                table[~is_stressed], "line", {"clip": True, "strokeWidth": 1.3, "opacity": 0.6}, **encoding
            ),
            layer(table[is_stressed], "line", {"clip": True, "strokeWidth": 3.5}, **encoding),
        ]
    else:
        strokes = [layer(table, "line", {"clip": True}, **encoding)]
    hover = text_tips(series="Series")
    for axis in (x, y):
        tip = number_tips if axis["type"] == "quantitative" else text_tips
        hover += tip(**{axis["field"]: axis["title"] or axis["field"]})
    place = {"x": x, "y": y, "tooltip": hover}
    if dots:
        fill = colour("series", colours, legend=False)
        points = layer(table, "circle", {"clip": True, "size": 28, "opacity": 1}, **place, fill=fill)
    else:
        unseen = {"clip": True, "size": 300, "opacity": 0}
        points = layer(table.iloc[spaced(len(table), HOVER_POINTS)], "circle", unseen, **place)
    size = {"height": height, "width": height} if square else {"height": height}
    resolve = {"legend": {"fill": "independent"}}
    return chart(*under, *strokes, points, *over, title=title, resolve=resolve, **size)


def _strokes(colours: Palette, square: bool) -> Spec:
    shade = colour("series", colours, legend=len(colours) > 1)
    if shade["legend"]:
        shade["legend"] |= {"symbolType": "stroke", "symbolStrokeWidth": 2.5, "symbolSize": 260}
        shade["legend"] |= SQUARE_LEGEND if square else {}
    if len(colours) <= 2:
        return {"color": shade}
    pattern = [DASHES[position % len(DASHES)] for position in range(len(colours))]
    return {"color": shade, "strokeDash": shade | {"scale": {"domain": list(colours), "range": pattern}}}


def steps_axis(field: str, title: str, last: float) -> Spec:
    """Long runs change most at the start, so their axis is stretched there."""
    if last <= MAX_EVEN_STEPS:
        return number(field, title, nice=False)
    axis = number(field, title, "~s", type="symlog", nice=False)
    axis["axis"]["values"] = [0, *(10**power for power in range(len(str(int(last)))))]
    return axis


def diagonal(end: float = 1) -> Spec:
    return layer([{"x": 0, "y": 0}, {"x": end, "y": end}], "line", GUIDE_STYLE, x=same("x"), y=same("y"))


def roc(table: pd.DataFrame, colours: Palette, **options: Any) -> Spec:
    """`options` are those of `lines`."""
    x = number("x", "False alarm rate (1 − specificity)", domain=UNIT)
    y = number("y", "Sensitivity (share found)", domain=UNIT)
    return lines(table, x, y, colours, under=[diagonal()], square=True, **options)


def bars_behind(table: pd.DataFrame, colours: Palette | None = None) -> Spec:
    """A histogram (x, x2, y) to go under lines."""
    shade = {"fill": colour("series", colours, legend=False)} if colours else {}
    size = text_tips(rows="Rows") if "rows" in table else number_tips(y="Height")
    return layer(
        table,
        "rect",
        {"opacity": 0.25, "color": GREY, "clip": True},
        x=same("x"),
        x2={"field": "x2"},
        y=same("y"),
        y2={"datum": 0},
        tooltip=number_tips(x="From", x2="To") + size,
        **shade,
    )
