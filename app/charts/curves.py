"""Lines, one for each `series`."""

from collections.abc import Sequence

import pandas as pd

from clflab.core.arrays import spaced
from clflab.core.diagnostics.thresholds import Outcome

from .colours import GREY, SERIES, Palette, palette
from .spec import DASHES, Spec, chart, colour, layer, number, same, tips

UNIT = [0, 1]
HOVER_POINTS = 120  # unseen marks that carry tooltips, and cost the browser more than the lines do


def lines(
    table: pd.DataFrame,
    x: Spec,
    y: Spec,
    colours: Palette | None = None,
    *,
    under: Sequence[Spec] = (),
    over: Sequence[Spec] = (),
    dots: bool = False,
    title: str = "",
    height: int = 280,
) -> Spec:
    """Series differ in dash as well as colour. `under` and `over` are further layers."""
    present = list(dict.fromkeys(table["series"]))
    colours = {name: (colours or palette(present))[name] for name in present}
    table = table[["series", x["field"], y["field"]]]
    for axis in (x, y):
        if axis["scale"].get("type") == "log":
            table = table[table[axis["field"]] > 0]
    shade = colour("series", colours, legend=len(present) > 1)
    pattern = [DASHES[position % len(DASHES) if len(present) > 2 else 0] for position in range(len(present))]
    dash = shade | {"scale": {"domain": present, "range": pattern}}
    if shade["legend"]:
        shade["legend"] |= {"symbolType": "stroke", "symbolStrokeWidth": 2.5, "symbolSize": 260}
    hover = tips(series="Series", **{x["field"]: "Across#", y["field"]: "Up#"})
    line = layer(table, "line", {"clip": True}, x=x, y=y, color=shade, strokeDash=dash)
    points = layer(
        table if dots else table.iloc[spaced(len(table), HOVER_POINTS)],
        "circle", {"clip": True, "size": 28 if dots else 300, "opacity": int(dots)},
        x=x, y=y, fill=colour("series", colours, legend=False), tooltip=hover,
    )  # fmt: skip
    return chart(
        *under, line, points, *over, height=height, title=title, resolve={"legend": {"fill": "independent"}}
    )


def steps_axis(field: str, title: str, last: float) -> Spec:
    """Long runs change most at the start, so their axis is stretched there."""
    if last <= 60:
        return number(field, title, nice=False)
    axis = number(field, title, "~s", type="symlog", nice=False)
    axis["axis"]["values"] = [0, *(10**power for power in range(len(str(int(last)))))]
    return axis


def _diagonal() -> Spec:
    ends = [{"x": 0, "y": 0}, {"x": 1, "y": 1}]
    return layer(
        ends, "line", {"color": GREY, "strokeDash": [4, 4], "strokeWidth": 1}, x=same("x"), y=same("y")
    )


def roc(table: pd.DataFrame, colours: Palette, over: Sequence[Spec] = (), height: int = 320) -> Spec:
    x = number("x", "False alarm rate (1 − specificity)", domain=UNIT)
    y = number("y", "Sensitivity (share found)", domain=UNIT)
    return lines(table, x, y, colours, under=[_diagonal()], over=over, height=height)


def calibration(table: pd.DataFrame, colours: Palette) -> Spec:
    x, y = number("x", "Stated probability", domain=UNIT), number("y", "Share that really were", domain=UNIT)
    return lines(table, x, y, colours, under=[_diagonal()], dots=True, height=320)


def _marker(x: float, y: float) -> Spec:
    style = {"size": 170, "color": SERIES[5], "opacity": 1}
    hover = tips(x="Across#", y="Up#")
    return layer([{"x": x, "y": y}], "circle", style, x=same("x"), y=same("y"), tooltip=hover)


def threshold_curves(curve: pd.DataFrame, outcome: Outcome, colours: Palette) -> tuple[Spec, Spec]:
    """ROC and precision–recall curves of one model, with the chosen threshold's point on each."""
    curve = curve.iloc[::-1].assign(series=next(iter(colours)))
    on_roc = _marker(1 - outcome.specificity, outcome.sensitivity)
    x, y = (
        number("sensitivity", "Recall (sensitivity)", domain=UNIT),
        number("precision", "Precision", domain=UNIT),
    )
    return (
        roc(curve.assign(x=curve["alarm_rate"], y=curve["sensitivity"]), colours, [on_roc], height=220),
        lines(curve, x, y, colours, over=[_marker(outcome.sensitivity, outcome.precision)], height=220),
    )


def bars_behind(table: pd.DataFrame, colours: Palette | None = None) -> Spec:
    """A histogram (x, x2, y) to go under lines."""
    shade = {"fill": colour("series", colours, legend=False)} if colours else {}
    return layer(
        table, "rect", {"opacity": 0.25, "color": GREY, "clip": True},
        x=same("x"), x2={"field": "x2"}, y=same("y"), y2={"datum": 0},
        tooltip=tips(x="From#", x2="To#", **({"rows": "Rows"} if "rows" in table else {"y": "Height#"})),
        **shade,
    )  # fmt: skip
