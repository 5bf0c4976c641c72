"""The few pieces that every chart is built from.

Charts are plain Vega-Lite dictionaries, because Altair's objects cost tens of milliseconds on every rerun;
the tests hold them to Altair's schema. Fields have fixed names, and users' text is only ever a value or an
axis title, since Vega reads dots, brackets and quotes in a field's name as code.
"""

import json
import re
from typing import Any

import msgspec
import pandas as pd

from .colours import GREY, Palette

type Spec = dict[str, Any]

DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3]]
GUIDE_STYLE = {"color": GREY, "strokeDash": [4, 4], "strokeWidth": 1}
ROW_HEIGHT = 26
MIN_PACKED_ROWS = 30
# Thousands of marks are far quicker to paint than to put in the page one by one.
CANVAS = {"embedOptions": {"renderer": "canvas"}}

# In pixels, to work out how many entries of a legend fit side by side.
LETTER_WIDTH, SYMBOL_WIDTH, MAX_LABEL_WIDTH = 7, 36, 240

# How JSON writes a control character, and the backslash, which must not be taken for the start of one.
_JSON_ESCAPE = re.compile(r"\\(?:u00[01][0-9a-f]|[bfnrt\\])")
_CONTROL_PICTURES = 0x2400  # Unicode's visible symbol for each control character starts here
_NOT_IN_XML = ("\ufffe", "\uffff")


def chart(*layers: Spec, height: int = 280, title: str | list[str] = "", **extra: Any) -> Spec:
    """It fills the width that it is given, unless `extra` has a `width` for its plot."""
    spec: Spec = {
        "layer": list(layers),
        "height": height,
        "padding": {"top": 5, "bottom": 2, "left": 2, "right": 8},
        "autosize": {"type": "pad" if "width" in extra else "fit-x", "contains": "padding"},
        # Vega-Lite pastes axis titles into each mark's spoken description as code.
        "config": {"aria": False},
    }
    if title:
        limit = {"expr": "width + 30"}
        spec["title"] = {"text": title, "fontSize": 13, "anchor": "start", "offset": 6, "limit": limit}
    return _plain(spec | extra)


def _plain(spec: Spec) -> Spec:
    """Through JSON, so that NaN, infinity and NA become null, and with no character that SVG forbids."""
    text = msgspec.json.encode(spec, enc_hook=_plain_value).decode()
    text = _JSON_ESCAPE.sub(_visible, text)
    for character in _NOT_IN_XML:
        text = text.replace(character, "\ufffd")
    return msgspec.json.decode(text, type=Spec)


def _plain_value(value: Any) -> Any:
    if value is pd.NA or value is pd.NaT:
        return None
    return value.isoformat() if isinstance(value, pd.Timestamp) else value.item()


def _visible(escape: re.Match[str]) -> str:
    character = json.loads(f'"{escape[0]}"')
    return escape[0] if character == "\\" else chr(_CONTROL_PICTURES + ord(character))


def layer(data: pd.DataFrame | list[Spec], mark: str, style: Spec | None = None, **encoding: Any) -> Spec:
    if isinstance(data, pd.DataFrame):
        fields = list(data.columns)
        columns = [column.tolist() for _, column in data.items()]
        data = [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)]
    return {"data": {"values": data}, "mark": {"type": mark, **(style or {})}, "encoding": encoding}


def packed(spec: Spec) -> Spec:
    """The same chart with a list for each field of its data, which a browser copies far sooner than rows."""
    return spec | {"layer": list(map(_packed_layer, spec["layer"]))}


def _packed_layer(part: Spec) -> Spec:
    rows = part["data"]["values"]
    if len(rows) < MIN_PACKED_ROWS:
        return part
    columns = by_field(rows)
    steps = [{"flatten": list(columns)}, *part.get("transform", [])]
    return part | {"data": {"values": [columns]}, "transform": steps}


def by_field(rows: list[Spec]) -> Spec:
    return {field: [row[field] for row in rows] for field in rows[0]}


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
    if form:
        axis["format"] = form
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
    longest = max(map(len, palette), default=0)
    entry_width = min(longest * LETTER_WIDTH, MAX_LABEL_WIDTH) + SYMBOL_WIDTH
    key = {
        "title": None,
        "orient": "bottom",
        "labelLimit": MAX_LABEL_WIDTH,
        "symbolLimit": 40,
        "symbolOpacity": 1,
        "columns": {"expr": f"max(1, min({len(palette)}, floor((width + 40) / {entry_width})))"},
    }
    scale = {"domain": list(palette), "range": list(palette.values())}
    return {"field": field, "type": "nominal", "scale": scale, "legend": key if legend else None}


def text_tips(**titles: str) -> list[Spec]:
    """Tooltips for fields that are shown as they are, as field="Title". Add the lists to mix them."""
    return [{"field": field, "title": title, "type": "nominal"} for field, title in titles.items()]


def number_tips(**titles: str) -> list[Spec]:
    """Tooltips for fields that are rounded to four digits."""
    return [
        {"field": field, "title": title, "type": "quantitative", "format": ",.4~g"}
        for field, title in titles.items()
    ]


def guide(axis: str, value: float, label: str) -> list[Spec]:
    """A labelled reference line at a value of x or y."""
    data = [{"at": value, "label": label}]
    at = {axis: same("at")}
    place: Spec = {"x": "width", "dy": -7, "align": "right"} if axis == "y" else {"y": -7, "align": "center"}
    return [
        layer(data, "rule", GUIDE_STYLE, **at, tooltip=text_tips(label="Line") + number_tips(at="At")),
        layer(data, "text", {"color": GREY, **place}, **at, text={"field": "label"}),
    ]


def subject(spec: Spec) -> str:
    """What a chart shows, from its title and its axes, for whoever cannot see it."""
    title = spec.get("title", {}).get("text", [])
    axes = {}
    for part in spec.get("layer", ()):
        for channel in ("x", "y"):
            if axis_title := part["encoding"].get(channel, {}).get("title"):
                axes[channel] = axis_title
    plotted = " against ".join(axes[channel] for channel in ("y", "x") if channel in axes)
    parts = [title, plotted] if isinstance(title, str) else [*title, plotted]
    return ": ".join(filter(None, parts)) or "A chart"
