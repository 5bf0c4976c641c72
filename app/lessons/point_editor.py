"""Points that are added, dragged and removed on the picture of their boundaries."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from clflab.core.boundaries.grid import window_around
from clflab.core.data.builtin.points import DIGITS, FEW_POINTS, as_points, classes_of, unused_label
from clflab.core.errors import InputError
from clflab.core.experiment import MAX_EDITED_POINTS, Points, fingerprint, validated
from clflab.core.lessons.playground import Sketches, sketches
from clflab.core.lessons.wording.playground import training_scores

from .. import state
from ..charts.colours import model_colour, palette
from ..components import widgets
from ..jobs.waiting import computed
from . import pickers
from .wall import Slide

BOARD = "point board"
COLUMNS = ["x1", "x2", "class"]
CORNERS = ("window left", "window bottom", "window right", "window top")
FIRST_MODELS = "knn logistic qda"
MAX_MODELS = 5
FARTHEST = 1e10


@cache
def _script() -> str:
    return Path(__file__).with_name("point_board.js").read_text(encoding="utf-8")


def render() -> None:
    slide = Slide()
    source = state.session().experiment.data.source
    own_points = as_points(source)
    points = own_points or FEW_POINTS
    window = _window(points, edited=isinstance(source, Points))
    names, configs = pickers.models(pickers.CLASSIFIERS)
    with slide.controls:
        keys = _choose_models(names)
        label = _choose_class(points)

    # While a point is being dragged, the boundaries follow a draft that is not yet the data.
    edit = st.session_state.get(BOARD, {}).get("edit") or {"serial": 0, "done": True}
    shown = points if edit["done"] else validated({"rows": edit["rows"]}, Points)
    drawn = computed(sketches, shown, window, {key: configs[key] for key in keys}, pickers.protocol())
    slide.explain(training_scores(drawn, names))
    with slide.picture:
        _board(points, window, drawn, names, label, edit["serial"])
    start = "" if own_points else " The present data cannot be edited, so the first change replaces it."
    slide.caption(
        "Click an empty place to add a point, drag a point to move it, and click a point to remove it. The "
        "shading is the first model's answer. Every point is drawn and trained on, so these are training "
        f"scores, which flatter the flexible models.{start}"
    )
    for key, failure in drawn.failures.items():
        slide.caption(f"{names[key]}: {failure}")
    with slide.settings:
        st.button("Start again from four points", on_click=_start_again)
    widgets.drawer("The points as a table", lambda: _table(points))


def _choose_models(names: dict[str, str]) -> list[str]:
    wanted = str(state.session().view.get("sketched", FIRST_MODELS)).split()
    keys = [key for key in dict.fromkeys(wanted) if key in names][:MAX_MODELS]

    def save(chosen: list[str]) -> None:
        widgets.remember("sketched", " ".join(chosen))

    options = {"options": list(names), "format_func": names.__getitem__, "max_selections": MAX_MODELS}
    widgets.bound(st.multiselect, "Models", "view sketched", keys, save, **options)
    return keys


def _choose_class(points: Points) -> str:
    labels = {label: label for label in classes_of(points)}
    if new := unused_label(points):
        labels[new] = f"{new} (a new class)"
    return widgets.choice("Class of a new point", "new point", labels)


def _window(points: Points, edited: bool) -> list[list[float]]:
    """It stays as it was before the first edit, so that nothing moves under the pointer."""
    values = np.array([row[:2] for row in points.rows])
    kept = np.reshape([widgets.amount(name, -FARTHEST, FARTHEST, np.nan) for name in CORNERS], (2, 2))
    usable = edited and (kept[0] < kept[1]).all() and ((kept[0] <= values) & (values <= kept[1])).all()
    corners: list[list[float]] = (kept if usable else window_around(values).round(DIGITS)).tolist()
    return corners


def _board(
    points: Points, window: list[list[float]], drawn: Sketches, names: dict[str, str], label: str, serial: int
) -> None:
    def edited() -> None:
        edit = st.session_state[BOARD]["edit"]
        if edit and edit["done"]:
            for name, corner in zip(CORNERS, np.ravel(window).tolist(), strict=True):
                widgets.remember(name, corner)
            _use(edit["rows"])

    classes = classes_of(points)
    shaded = next(iter(drawn.drawn.values()), None)
    outlines = [
        {"name": names[key], "colour": model_colour(key), "points": sketch.outline.to_numpy().tolist()}
        for key, sketch in drawn.drawn.items()
    ]
    data = {
        "rows": points.rows,
        "seen": serial,
        "window": window,
        "classes": list(palette([*classes, label]).items()),
        "label": label,
        "digits": DIGITS,
        "regions": shaded.regions.to_numpy().tolist() if shaded else [],
        "outlines": outlines,
    }
    board = st.components.v2.component("point_board", js=_script())
    board(key=BOARD, data=data, on_edit_change=edited)


def _table(points: Points) -> None:
    shown = pd.DataFrame(list(points.rows), columns=COLUMNS)
    key = f"point table {fingerprint(points)}"
    edited = st.data_editor(shown, key=key, num_rows="dynamic", hide_index=True, height=260)
    rows = edited.dropna().to_numpy().tolist()
    st.button("Apply the table", on_click=_use, args=(rows,), disabled=edited.equals(shown))


def _start_again() -> None:
    for name in CORNERS:
        state.session().view.pop(name, None)
    state.edit_points(FEW_POINTS)


def _use(rows: list[Any]) -> None:
    try:
        if len(rows) > MAX_EDITED_POINTS:
            raise InputError(
                f"There is room for {MAX_EDITED_POINTS} points; remove one before adding another."
            )
        if len({label for _, _, label in rows}) < 2:
            raise InputError("A boundary needs two classes, so the last point of the second class stays.")
        state.edit_points(validated({"rows": rows}, Points))
    except InputError as error:
        state.refuse(error)
