"""Charts with one row for each model, column or class."""

import pandas as pd

from clflab.core.evaluation.metrics import METRICS
from clflab.core.evaluation.summary import Summary
from clflab.core.models.registry import BASELINE_ID

from .colours import BLUE, GREY, ORANGE, Palette, model_palette, palette
from .spec import ROW_HEIGHT, Spec, chart, colour, guide, layer, names, number, number_tips, text_tips

MAX_ROOMY_ROWS = 14
TIGHT_ROW_HEIGHT = 18


def whiskers(table: pd.DataFrame | list[Spec], x: Spec, y: Spec, **encoding: Spec) -> Spec:
    """A line from `low` to `high` in each row."""
    style = {"color": GREY, "strokeWidth": 2, "clip": True}
    return layer(table, "rule", style, x=x | {"field": "low"}, x2={"field": "high"}, y=y, **encoding)


def rows_height(count: int) -> int:
    return max(count, 2) * (ROW_HEIGHT if count <= MAX_ROOMY_ROWS else TIGHT_ROW_HEIGHT)


def fold_scores(summary: Summary) -> Spec:
    metric = summary.metric
    models = [model for model in summary.models.values() if model.scores[metric] is not None]
    if len(models) > 2 and summary.verdict.beats_baseline and models[-1].id == BASELINE_ID:
        models.pop()  # so far behind that it would squeeze the others into a corner
    folds = [{"name": model.name, "value": score} for model in models for score in model.fold_scores]
    means = []
    for model in models:
        low, high = model.intervals[metric]
        means.append({"name": model.name, "value": model.scores[metric], "low": low, "high": high})

    x = number("value", f"{METRICS[metric].name} on held-out rows", padding=8, nice=False)
    y = names("name", None, [model.name for model in models])
    shade = colour("name", model_palette(summary), legend=False)
    place = {"x": x, "y": y, "color": shade}
    hover = text_tips(name="Model") + number_tips(value="Mean", low="95% from", high="95% to")
    return chart(
        whiskers(means, x, y, color=shade),
        layer(folds, "circle", {"opacity": 0.35, "size": 45}, **place, tooltip=number_tips(value="Fold")),
        layer(means, "tick", {"thickness": 4, "size": 18, "opacity": 1}, **place, tooltip=hover),
        height=rows_height(len(models)),
    )


def bars(table: pd.DataFrame, title: str, colours: Palette | None = None) -> Spec:
    """`name` and `value`, and whiskers if there are `low` and `high`."""
    x = number("value", title, zero=True)
    y = names("name", None, list(table["name"]), labelLimit=200)
    shade = {"color": colour("name", colours, legend=False)} if colours else {}
    hover = text_tips(name="Name") + number_tips(value=title)
    layers = [layer(table, "bar", {"color": BLUE}, x=x, y=y, tooltip=hover, **shade)]
    if "low" in table:
        layers.append(whiskers(table, x, y))
    return chart(*layers, height=rows_height(len(table)))


def bound_chain(table: pd.DataFrame) -> Spec:
    """Bars stop at 1, past which a bound says nothing; the label has the real value."""
    table = table.assign(shown=table["value"].clip(upper=1))
    x = number("shown", "Error rate, or a bound on it", domain=[0, 1.15])
    y = names("name", None, list(table["name"]), labelLimit=220)
    shade = colour("kind", {"measured": BLUE, "bound": ORANGE, "vacuous bound": GREY})
    hover = text_tips(name="Name", kind="Kind") + number_tips(value="Value")
    label_style = {"align": "left", "dx": 4, "color": GREY}
    return chart(
        layer(table, "bar", x=x, y=y, color=shade, tooltip=hover),
        layer(table, "text", label_style, x=x, y=y, text={"field": "value", "format": ".3f"}),
        height=rows_height(len(table)),
    )


def boxes(table: pd.DataFrame, bayes: float, colours: Palette) -> Spec:
    x = number("low", "Error on fresh test rows", "%", padding=30)
    y = names("series", None, list(table["series"]))
    shade = colour("series", colours, legend=False)
    hover = text_tips(series="Model") + number_tips(median="Median", q1="Lower quartile", q3="Upper quartile")
    quartiles = {"x": x | {"field": "q1"}, "x2": {"field": "q3"}}
    median_style = {"size": 24, "thickness": 3, "opacity": 1}
    return chart(
        whiskers(table, x, y, color=shade),
        layer(table, "bar", {"size": 24, "opacity": 0.5}, **quartiles, y=y, color=shade, tooltip=hover),
        layer(table, "tick", median_style, x=x | {"field": "median"}, y=y, color=shade),
        *guide("x", bayes, "Bayes error"),
        height=240,
    )


def shares_by_level(table: pd.DataFrame, classes: list[str]) -> Spec:
    levels = list(dict.fromkeys(table["level"]))
    shares = layer(
        table,
        "bar",
        x=number("y", "Share of the class's rows", "%", zero=True),
        y=names("level", None, levels),
        yOffset={"field": "series", "scale": {"domain": classes}},
        color=colour("series", palette(classes)),
        tooltip=text_tips(level="Level", series="Class", rows="Rows") + number_tips(y="Share"),
    )
    return chart(shares, height=len(levels) * min(14 * len(classes), 70))


def mistakes_made(counts: list[int], bound: float, label: str) -> Spec:
    runs = [{"order": order, "value": max(count, 1)} for order, count in enumerate(counts, 1)]
    x = number("order", "Visiting order")
    y = number("value", "Mistakes (log scale)", type="log", padding=20)
    dots = layer(runs, "circle", {"size": 50, "color": BLUE}, x=x, y=y, tooltip=text_tips(value="Mistakes"))
    return chart(dots, *guide("y", bound, label), height=240)
