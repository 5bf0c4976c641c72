"""Editing two-dimensional data point by point."""

from typing import Any

import pandas as pd
import streamlit as st

from clflab.core.boundaries.plane import make_plane
from clflab.core.boundaries.study import make_study
from clflab.core.data.builtin.points import as_points, toggled
from clflab.core.errors import InputError
from clflab.core.experiment import EvaluationProtocol, Points, validated

from .. import state
from ..charts import planes
from ..components import show
from ..components.widgets import choice
from ..jobs.waiting import computed

COLUMNS = ["x1", "x2", "class"]


def render() -> None:
    dataset, source = state.dataset(), state.session().experiment.data.source
    points = source if isinstance(source, Points) else as_points(dataset)
    plane = computed(
        make_plane,
        computed(make_study, dataset, EvaluationProtocol(), hold_out=False),
        None,
        drawn=len(dataset),
    )
    label = choice("Class of a new point", "new point", {name: name for name in dataset.classes})
    low, high = plane.shown(plane.window)

    def click(at: dict[str, float]) -> None:
        _use(toggled(points, (at["px"], at["py"], label), 0.55 * (high - low) / planes.PICK_CELLS))

    picture = planes.picture(plane, over=(planes.click_targets(plane),), height=360, legend=True)
    show.clickable(
        picture,
        f"points {dataset.key}",
        click,
        "All rows. Click an empty place to add a point, or a point to remove it.",
    )
    key = f"point table {dataset.key}"
    shown = pd.DataFrame(list(points.rows), columns=COLUMNS)
    edited = st.data_editor(shown, key=key, num_rows="dynamic", hide_index=True, height=260)
    st.button(
        "Apply the table",
        on_click=_use,
        args=(edited.dropna().to_numpy().tolist(),),
        disabled=edited.equals(shown),
    )


def _use(rows: list[Any]) -> None:
    try:
        state.use_source(validated({"rows": rows}, Points))
    except InputError as error:
        state.session().problem = str(error)
