"""Charts of why a model predicts what it does, from the tables of `core.explain`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from clflab.core.data.table import unique_names
from clflab.core.evaluation.metrics import METRICS
from clflab.core.explain.groups import written_values
from clflab.core.explain.one_row import RowExplanation
from clflab.core.explain.sentences import GROUP_SCORES
from clflab.core.judging.comparison import Comparison

from .colours import BLUE, GREY, ORANGE, TEAL, Palette, model_palette
from .curves import UNIT, lines
from .diagnostics import one_colour
from .scores import rows_height, whiskers
from .spec import Spec, chart, colour, guide, layer, names, number, number_tips, same, text_tips

SHOWN_COLUMNS = 15
SHOWN_CONTRIBUTIONS = 10
OBSERVED = "Observed share"
DIRECTIONS = {"rises": "Higher raises the chance", "falls": "Higher lowers the chance"}
NO_DIRECTION = "A category, or no one direction"
DIRECTION_COLOURS = {DIRECTIONS["rises"]: ORANGE, DIRECTIONS["falls"]: BLUE, NO_DIRECTION: TEAL}
SIGN_COLOURS = {"Raises": ORANGE, "Lowers": BLUE}
DATE_AXIS = {"format": "%Y-%m-%d", "tickCount": 5, "labelOverlap": "greedy"}
LABEL_WIDTH = {"expr": "max(110, min(260, containerSize()[0] * 0.35 || 260))"}


def _rows(labels: list[str]) -> Spec:
    return names("name", None, labels, labelLimit=LABEL_WIDTH)


def importance_chart(comparison: Comparison, table: pd.DataFrame, shown: int = SHOWN_COLUMNS) -> Spec:
    top = table.head(shown).dropna(subset="importance")
    ways = [DIRECTIONS.get(direction, NO_DIRECTION) for direction in top["direction"]]
    bars = top[["importance", "low", "high"]].assign(name=top.index, way=ways)
    x = number("importance", f"{METRICS[comparison.metric].name} lost when shuffled", zero=True)
    y = _rows(list(top.index))
    shade = colour("way", {way: shade for way, shade in DIRECTION_COLOURS.items() if way in ways})
    hover = text_tips(name="Column") + number_tips(importance="Importance", low="95% from", high="95% to")
    return chart(
        layer(bars, "bar", {"opacity": 0.75}, x=x, y=y, color=shade, tooltip=hover),
        whiskers(bars, x, y),
        height=rows_height(len(bars)),
    )


def effects_chart(comparison: Comparison, column: str, tables: Mapping[str, pd.DataFrame]) -> Spec:
    """One table for each model's key."""
    every_colour = model_palette(comparison.summary)
    colours = {comparison.names[key]: every_colour[comparison.names[key]] for key in tables}
    curves = pd.concat([table.assign(series=comparison.names[key]) for key, table in tables.items()])
    observed = next(iter(tables.values()))
    chance = number(
        "probability", f"Chance of {comparison.dataset.classes[comparison.positive]}", "~%", zero=True
    )
    if observed["value"].dtype.kind not in "fM":
        return _level_effects(column, curves, observed, chance, colours)

    x = number("value", column, nice=False, padding=10)
    if pd.api.types.is_datetime64_any_dtype(observed["value"]):
        x = {
            "field": "value",
            "type": "temporal",
            "title": column,
            "scale": {"padding": 10},
            "axis": DATE_AXIS,
        }
    elif _is_skewed(observed["value"]):
        x = number("value", f"{column} (log scale)", type="log", nice=False, padding=10)
    across = {"field": "value", "type": x["type"]}
    under = [
        layer(observed, "rule", {"color": GREY}, x=across, y=same("low"), y2={"field": "high"}),
        _observed_dots(observed, x=across, y=same("observed")),
    ]
    return lines(curves, x, chance, colours, under=under, height=300)


def _is_skewed(values: pd.Series) -> bool:
    """Whether most points would crowd into the first twentieth of a plain axis."""
    return bool(values.min() > 0 and values.median() < values.max() / 20)


def _observed_dots(observed: pd.DataFrame, **place: Spec) -> Spec:
    size = {
        "field": "rows",
        "type": "quantitative",
        "scale": {"range": [10, 130], "zero": True},
        "legend": None,
    }
    hover = text_tips(rows="Rows") + number_tips(observed=OBSERVED, low="95% from", high="95% to")
    return layer(observed, "circle", {"color": GREY, "opacity": 0.8}, size=size, tooltip=hover, **place)


def _level_effects(
    column: str, curves: pd.DataFrame, observed: pd.DataFrame, x: Spec, colours: Palette
) -> Spec:
    labels = unique_names(written_values(observed["value"]))
    observed = observed.assign(name=labels)
    curves = curves.assign(name=labels * len(colours))
    y = _rows(labels) | {"title": column}
    hover = text_tips(series="Model", name="Value") + number_tips(probability="Chance")
    style = {"thickness": 4, "size": 18, "opacity": 0.9}
    return chart(
        whiskers(observed, x, y),
        _observed_dots(observed, x=x | {"field": "observed"}, y=y),
        layer(curves.iloc[::-1], "tick", style, x=x, y=y, color=colour("series", colours), tooltip=hover),
        height=max(rows_height(len(labels)), 110),
    )


def contributions_chart(row: RowExplanation, probabilistic: bool) -> Spec:
    """A waterfall from the base to the row's own log-odds or score."""
    top, rest = row.table.iloc[:SHOWN_CONTRIBUTIONS], row.table.iloc[SHOWN_CONTRIBUTIONS:]
    labels = [f"{name} = {value}" for name, value in top["value"].items()]
    amounts = top["contribution"].tolist()
    if len(rest):
        labels.append(f"The other {len(rest):,}")
        amounts.append(rest["contribution"].sum())
    ends = row.base + np.cumsum(amounts)
    steps = pd.DataFrame({"name": labels, "amount": amounts, "start": ends - amounts, "end": ends})
    steps["sign"] = np.where(steps["amount"] > 0, *SIGN_COLOURS)
    x = number("start", "Log-odds" if probabilistic else "Score", padding=36, nice=False)
    y = _rows(labels)
    hover = text_tips(name="Column") + number_tips(amount="Contribution", end="Sum so far")
    return chart(
        layer(steps, "bar", x=x, x2={"field": "end"}, y=y, color=colour("sign", SIGN_COLOURS), tooltip=hover),
        *guide("x", row.base, "Base"),
        *guide("x", float(ends[-1]), "This row"),
        height=rows_height(len(steps)),
    )


def subgroups_chart(comparison: Comparison, key: str, table: pd.DataFrame, score: str) -> Spec:
    labels = unique_names(list(table.index))
    columns = {"value": table[score], "low": table[f"{score}_low"], "high": table[f"{score}_high"]}
    points = pd.DataFrame(columns).assign(name=labels, rows=table["rows"])
    x = number("value", GROUP_SCORES[score], domain=UNIT, padding=6, nice=False)
    y = _rows(labels)
    (shade,) = one_colour(comparison, key).values()
    hover = text_tips(name="Group", rows="Rows") + number_tips(value="Score", low="95% from", high="95% to")
    return chart(
        whiskers(points, x, y),
        layer(points, "circle", {"size": 90, "color": shade, "opacity": 1}, x=x, y=y, tooltip=hover),
        height=rows_height(len(points)),
    )
