"""Charts with one row for each model, column or class."""

import pandas as pd

from clflab.core.evaluation.metrics import METRICS
from clflab.core.evaluation.summary import Summary

from .colours import GREY, SERIES, Palette, model_palette, palette
from .spec import Spec, chart, colour, guide, layer, names, number, tips

ROW = 26


def fold_scores(summary: Summary) -> Spec:
    models = [model for model in summary.models.values() if model.scores[summary.metric] is not None]
    if len(models) > 2 and summary.verdict.beats_baseline and models[-1].id == "baseline":
        models.pop()  # so far behind that it would squeeze the others into a corner
    folds = [{"name": model.name, "value": score} for model in models for score in model.fold_scores]
    means = [
        {"name": m.name, "value": m.scores[summary.metric], "low": low, "high": high}
        for m in models
        for low, high in [m.intervals[summary.metric]]
    ]
    x = number("value", f"{METRICS[summary.metric].name} on held-out rows", padding=8, nice=False)
    y = names("name", None, [model.name for model in models])
    shade = colour("name", model_palette(summary), legend=False)
    hover = tips(name="Model", value="Mean#", low="95% from#", high="95% to#")
    return chart(
        layer(
            means, "rule", {"strokeWidth": 2}, x=x | {"field": "low"}, x2={"field": "high"}, y=y, color=shade
        ),
        layer(
            folds, "circle", {"opacity": 0.35, "size": 45}, x=x, y=y, color=shade, tooltip=tips(value="Fold#")
        ),
        layer(
            means, "tick", {"thickness": 4, "size": 18, "opacity": 1}, x=x, y=y, color=shade, tooltip=hover
        ),
        height=ROW * max(len(models), 2),
    )


def bars(table: pd.DataFrame, title: str, colours: Palette | None = None, by: str = "name") -> Spec:
    """`name` and `value`, and whiskers if there are `low` and `high`."""
    x, y = number("value", title, zero=True), names("name", None, list(table["name"]), labelLimit=200)
    shade = {"color": colour(by, colours, legend=by != "name")} if colours else {}
    layers = [
        layer(
            table, "bar", {"color": SERIES[0]}, x=x, y=y, tooltip=tips(name="Name", value="Value#"), **shade
        )
    ]
    if "low" in table:
        layers.append(
            layer(table, "rule", {"color": GREY}, x=x | {"field": "low"}, x2={"field": "high"}, y=y)
        )
    return chart(*layers, height=(ROW if len(table) < 15 else 18) * len(table))


def bound_chain(table: pd.DataFrame) -> Spec:
    """Bars stop at 1, past which a bound says nothing; the label has the real value."""
    table = table.assign(shown=table["value"].clip(upper=1))
    x, y = (
        number("shown", "Error rate, or a bound on it", domain=[0, 1.15]),
        names("name", None, list(table["name"])),
    )
    y["axis"]["labelLimit"] = 220
    shade = colour("kind", {"measured": SERIES[0], "bound": SERIES[1], "vacuous bound": GREY})
    return chart(
        layer(table, "bar", x=x, y=y, color=shade, tooltip=tips(name="Name", value="Value#", kind="Kind")),
        layer(
            table,
            "text",
            {"align": "left", "dx": 4, "color": GREY},
            x=x,
            y=y,
            text={"field": "value", "format": ".3f"},
        ),
        height=ROW * len(table),
    )


def boxes(table: pd.DataFrame, bayes: float, colours: Palette) -> Spec:
    x, y = (
        number("low", "Error on fresh test rows", "%", padding=30),
        names("series", None, list(table["series"])),
    )
    shade = colour("series", colours, legend=False)
    hover = tips(series="Model", median="Median#", q1="Lower quartile#", q3="Upper quartile#")
    return chart(
        layer(table, "rule", x=x, x2={"field": "high"}, y=y, color=shade),
        layer(
            table,
            "bar",
            {"size": 24, "opacity": 0.5},
            x=x | {"field": "q1"},
            x2={"field": "q3"},
            y=y,
            color=shade,
            tooltip=hover,
        ),
        layer(
            table,
            "tick",
            {"size": 24, "thickness": 3, "opacity": 1},
            x=x | {"field": "median"},
            y=y,
            color=shade,
        ),
        *guide("x", bayes, "Bayes error"),
        height=240,
    )


def shares_by_level(table: pd.DataFrame, classes: list[str]) -> Spec:
    levels = list(dict.fromkeys(table["level"]))
    return chart(
        layer(
            table, "bar",
            x=number("y", "Share of the class's rows", "%", zero=True), y=names("level", None, levels),
            yOffset={"field": "series", "scale": {"domain": classes}},
            color=colour("series", palette(classes)),
            tooltip=tips(level="Level", series="Class", rows="Rows", y="Share#"),
        ),
        height=len(levels) * min(14 * len(classes), 70),
    )  # fmt: skip


def mistakes_made(counts: list[int], bound: float, label: str) -> Spec:
    runs = [{"order": order, "value": max(count, 1)} for order, count in enumerate(counts, 1)]
    x, y = number("order", "Visiting order"), number("value", "Mistakes (log scale)", type="log", padding=20)
    dots = layer(runs, "circle", {"size": 50, "color": SERIES[0]}, x=x, y=y, tooltip=tips(value="Mistakes"))
    return chart(dots, *guide("y", bound, label), height=240)
