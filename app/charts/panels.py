"""Several pictures of one plane as a single chart, which a browser draws in a fraction of their time.

Vega-Lite's own facets cannot follow the window's width. Here the panels share one pair of scales, and each
mark is moved to the place of its `panel`.
"""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from clflab.core.arrays import Ints

from .spec import Spec, by_field, same

type Window = dict[str, list[float]]  # the two ends of x and of y

AXIS_FONTS = {"labelFontSize": 11, "titleFontSize": 13}
INK = {"expr": "luminance(background) < 0.5 ? '#FAFAFA' : '#262626'"}  # Streamlit's themes colour no marks
AXIS_TEXT = {"type": "text", "color": INK, "opacity": 0.7}
GAP = 14  # pixels between panels
SPACE = 5  # pixels between lines of text
SHORTEST_SIDE = 80  # of a plot, in pixels
SIDE = 1800  # steps along a plot; short whole numbers are the quickest to send and to read
TICKS = 4
TICK_STEPS = np.array([1, 2, 5, 10])
LABEL_DIGITS = 7  # a round number that needs more is written with a power of ten
LETTER_SHARE = 0.6  # a digit's width over its font's size


def panels(pictures: Sequence[Spec], narrowest: int, max_columns: int) -> Spec:
    """`pictures` are titled ones from `planes.picture`. A layer may differ in its rows, or be absent."""
    first = pictures[0]
    axes = next(part["encoding"] for part in first["layer"] if "scale" in part["encoding"]["x"])
    fonts = AXIS_FONTS | first["config"].get("axis", {})
    window = {channel: axes[channel]["scale"]["domain"] for channel in "xy"}
    ticks = {channel: _ticks(*ends) for channel, ends in window.items()}

    # The margins of a panel around its plot.
    left = fonts["titleFontSize"] + _label_width(ticks["y"], fonts) + 2 * SPACE
    top = first["title"]["fontSize"] + 2 * SPACE
    bottom = fonts["labelFontSize"] + fonts["titleFontSize"] + 2 * SPACE + GAP
    usual = top + first["height"] + bottom
    least_width = max(narrowest, left + SHORTEST_SIDE) + GAP
    sizes = {
        "columns": f"clamp(floor((width + {GAP}) / {least_width}), 1, {max_columns})",
        "rows": f"ceil({len(pictures)} / columns)",
        "room": "containerSize()[1] || 0",  # next to nothing, unless the chart fills the screen
        "cell_width": "floor(width / columns)",
        "cell_height": f"room > {usual} ? max(floor(room / rows), {top + SHORTEST_SIDE + bottom}) : {usual}",
        "height": "rows * cell_height",
    }
    ranges = {
        "x": [left, {"expr": f"cell_width - {GAP}"}],
        "y": [{"expr": f"cell_height - {bottom}"}, top],
    }
    place = {
        channel: same(channel)
        | {"scale": {"domain": [0, SIDE], "range": ranges[channel], "round": True}, "axis": None}
        for channel in "xy"
    }
    stacks = zip_longest(*(picture["layer"] for picture in pictures))
    layers = [_merged(versions, window, place) for versions in stacks]
    return {
        "layer": [*layers, _titles(pictures), *_axes(len(pictures), axes, ticks, fonts)],
        "params": [{"name": name, "expr": size} for name, size in sizes.items()],
        "height": 1,  # until the parameter of that name is worked out
        "padding": {"top": 0, "bottom": 0, "left": 0, "right": 0},
        "autosize": {"type": "none"},
        "config": first["config"],
        "usermeta": first["usermeta"],
    }


def _ticks(low: float, high: float) -> Spec:
    """Round values between the two, with their labels."""
    rough = (high - low) / TICKS
    steps = TICK_STEPS * 10 ** np.floor(np.log10(rough))
    step = steps[np.abs(np.log(steps / rough)).argmin()]
    values = step * np.arange(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)
    digits = max(LABEL_DIGITS, len(f"{np.abs(values).max() / step:.0f}") + 1)
    labels = [f"{value:,.{digits}g}".replace("-", "−") for value in values]
    return {"at": _steps(values, low, high).tolist(), "label": labels, "rank": list(range(len(labels)))}


def _label_width(ticks: Spec, fonts: Spec) -> int:
    return int(max(map(len, ticks["label"])) * LETTER_SHARE * fonts["labelFontSize"])


def _uncrowded(ticks: Spec, channel: str, size: int) -> Spec:
    """Hides the labels of this size that would touch the one before, or reach into the next panel."""
    step = f"abs(span(range('{channel}'))) / {SIDE}"
    touches = f"datum.rank % ceil({size + SPACE} / ({step} * {np.diff(ticks['at']).min(initial=SIDE)}))"
    sticks_out = f"({SIDE} - datum.at) * {step} + {GAP} < {size / 2}"
    return {"opacity": {"expr": f"{touches} || {sticks_out} ? 0 : {AXIS_TEXT['opacity']}"}}


def _merged(versions: Sequence[Spec | None], window: Window, place: Spec) -> Spec:
    """One layer for all panels."""
    model = next(filter(None, versions))
    encoding = model["encoding"] | place
    if model["mark"]["type"] == "line":
        encoding["detail"] = {"field": "panel"}
    tables = {panel: _in_plot(version, window) for panel, version in enumerate(versions) if version}
    return _layer(tables, model["mark"] | {"clip": False}, encoding)


def _in_plot(part: Spec, window: Window) -> Spec:
    """Vega clips only at the whole chart's edge, so dots beyond a plot are left out and lines break off."""
    table = {field: np.array(column, object) for field, column in by_field(part["data"]["values"]).items()}
    for field in table.keys() & {"x", "x2", "y", "y2"}:
        table[field] = _steps(table[field], *window[field[0]])
    places = np.array([table["x"], table["y"]])
    inside = ((places >= 0) & (places <= SIDE)).all(axis=0)
    if part["mark"]["type"] == "line":
        table["x"] = np.where(inside, table["x"].astype(object), np.array(None))
    else:
        table = {field: column[inside] for field, column in table.items()}
    return {field: column.tolist() for field, column in table.items()}


def _steps(values: ArrayLike, low: float, high: float) -> Ints:
    shares = (np.asarray(values, float) - low) / (high - low)
    return np.asarray(np.rint(SIDE * shares.clip(-1, 2)), np.int64)


def _layer(tables: dict[int, Spec], mark: Spec, encoding: Spec) -> Spec:
    """`tables` are by panel. Vega's expressions are slow, so most are worked out before the flattening."""
    values = [table | {"panel": panel} for panel, table in tables.items()]
    steps = [
        {"calculate": "datum.panel % columns * cell_width", "as": "across"},
        {"calculate": "floor(datum.panel / columns) * cell_height", "as": "down"},
        {"flatten": [field for field in values[0] if field != "panel"]},
    ]
    across, down = {"expr": "datum.across"}, {"expr": "datum.down"}
    mark = mark | {"xOffset": across, "yOffset": down}
    if "x2" in encoding:
        mark |= {"x2Offset": across, "y2Offset": down}
    if mark["type"] != "line":
        mark["invalid"] = None  # no row has a gap, and looking for them takes time
    return {"data": {"values": values}, "transform": steps, "mark": mark, "encoding": encoding}


def _titles(pictures: Sequence[Spec]) -> Spec:
    mark = {
        "type": "text",
        "color": INK,
        "fontSize": pictures[0]["title"]["fontSize"],
        "fontWeight": "bold",
        "align": "left",
        "baseline": "top",
        "limit": {"expr": f"cell_width - {GAP}"},
    }
    tables = {panel: {"label": [picture["title"]["text"]]} for panel, picture in enumerate(pictures)}
    return _layer(tables, mark, {"text": {"field": "label"}, "x": {"value": 0}, "y": {"value": SPACE}})


def _axes(count: int, axes: Spec, ticks: dict[str, Spec], fonts: Spec) -> list[Spec]:
    """The labels and titles of both axes, in each of `count` panels."""

    def text(table: Spec, style: Spec, x: Spec, y: Spec) -> Spec:
        encoding = {"text": {"field": "label"}, "x": x, "y": y}
        return _layer(dict.fromkeys(range(count), table), AXIS_TEXT | style, encoding)

    edge, middle = {"datum": 0}, {"datum": SIDE / 2}
    label = {"fontSize": fonts["labelFontSize"]}
    below = {"baseline": "top", "dy": SPACE} | _uncrowded(ticks["x"], "x", _label_width(ticks["x"], fonts))
    beside = {"align": "right", "dx": -SPACE} | _uncrowded(ticks["y"], "y", fonts["labelFontSize"])
    title = {"fontSize": fonts["titleFontSize"], "baseline": "top"}
    level = title | {"dy": fonts["labelFontSize"] + 2 * SPACE, "limit": {"expr": "span(range('x'))"}}
    upright = title | {"angle": 270, "limit": {"expr": f"{2 * GAP} - span(range('y'))"}}
    return [
        text(ticks["x"], label | below, same("at"), edge),
        text(ticks["y"], label | beside, edge, same("at")),
        text({"label": [axes["x"]["title"]]}, level, middle, edge),
        text({"label": [axes["y"]["title"]]}, upright, {"value": 0}, middle),
    ]
