"""The few pieces that every chart is built from.

Charts are plain Vega-Lite dictionaries, because Altair's objects cost tens of milliseconds on every rerun;
the tests hold them to Altair's schema. Fields have fixed names, and users' text is only ever a value or an
axis title, since Vega reads dots, brackets and quotes in a field's name as code.
"""

from typing import Any, TypeAlias

import msgspec
import pandas as pd

from .colours import GREY, Palette

Spec: TypeAlias = dict[str, Any]

DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3]]


def chart(*layers: Spec, height: int = 280, title: str | list[str] = "", **extra: Any) -> Spec:
    heading = {
        "title": {
            "text": title,
            "fontSize": 13,
            "anchor": "start",
            "offset": 6,
            "limit": {"expr": "width + 30"},
        }
    }
    return {
        "layer": list(layers),
        "height": height,
        "padding": {"top": 5, "bottom": 2, "left": 2, "right": 8},
        "autosize": {"type": "fit-x", "contains": "padding"},
        # Vega-Lite pastes axis titles into each mark's spoken description as code.
        "config": {"aria": False},
        **(heading if title else {}),
        **extra,
    }


def layer(data: pd.DataFrame | list[Spec], mark: str, style: Spec | None = None, **encoding: Any) -> Spec:
    if isinstance(data, pd.DataFrame):
        names, columns = list(data.columns), [column.tolist() for _, column in data.items()]
        data = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    # Through JSON, so that NaN, infinity and pandas' NA all become null.
    values = msgspec.json.decode(msgspec.json.encode(data, enc_hook=_plain))
    return {"data": {"values": values}, "mark": {"type": mark, **(style or {})}, "encoding": encoding}


def _plain(value: Any) -> Any:
    return None if value is pd.NA else value.item()


def number(field: str, title: str | None = None, form: str = "", **scale: Any) -> Spec:
    """A quantity along an axis. Keywords go to its scale."""
    axis: Spec = {
        "labelOverlap": "greedy",
        "labelSeparation": 6,
        "titleLimit": 320,
        "tickCount": 6,
        "titlePadding": 6,
        "labelPadding": 4,
    }
    if scale.get("type") == "log":
        axis |= {"tickCount": 4, "format": ",~g"}
    axis |= {"format": form} if form else {}
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"zero": False, **scale},
        "axis": axis,
    }


def same(field: str) -> Spec:
    """A quantity on an axis that another layer describes."""
    return {"field": field, "type": "quantitative"}


def names(field: str, title: str | None, order: list[str], **axis: Any) -> Spec:
    axis = {
        "labelLimit": 170,
        "labelOverlap": False,
        "labelFlush": False,
        "labelPadding": 5,
        "titlePadding": 6,
        **axis,
    }
    return {"field": field, "type": "nominal", "title": title, "scale": {"domain": order}, "axis": axis}


def colour(field: str, palette: Palette, legend: bool = True) -> Spec:
    widest = min(max(map(len, palette), default=0), 34) * 7 + 36
    key = {
        "title": None,
        "orient": "bottom",
        "labelLimit": 240,
        "symbolLimit": 40,
        "symbolOpacity": 1,
        "columns": {"expr": f"max(1, min({len(palette)}, floor((width + 40) / {widest})))"},
    }
    scale = {"domain": list(palette), "range": list(palette.values())}
    return {"field": field, "type": "nominal", "scale": scale, "legend": key if legend else None}


def tips(**titles: str) -> list[Spec]:
    """Tooltips, as field="Title". A title that ends in # marks a number."""
    return [
        {"field": field, "title": title.rstrip("#"), "type": "quantitative", "format": ",.4~g"}
        if title.endswith("#")
        else {"field": field, "title": title, "type": "nominal"}
        for field, title in titles.items()
    ]


def guide(axis: str, value: float, label: str) -> list[Spec]:
    """A labelled reference line at a value of x or y."""
    data, at = [{"at": value, "label": label}], {axis: same("at")}
    place: Spec = {"x": "width", "dy": -7, "align": "right"} if axis == "y" else {"y": -7, "align": "center"}
    return [
        layer(
            data, "rule", {"color": GREY, "strokeDash": [4, 4]}, **at, tooltip=tips(label="Line", at="At#")
        ),
        layer(data, "text", {"color": GREY, **place}, **at, text={"field": "label"}),
    ]
