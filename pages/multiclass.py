"""Multiclass: five ways to get many classes from models that know two."""

from functools import partial

import numpy as np
import streamlit as st

from clflab.app import state
from clflab.app.charts import planes
from clflab.app.charts.colours import class_palette
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers
from clflab.core.boundaries.plane import boundaries
from clflab.core.boundaries.study import Study
from clflab.core.experiment import Generated, ModelConfig
from clflab.core.lessons import multiclass
from clflab.core.models.registry import MODELS

MASKING = {"Least squares": ModelConfig("least_squares"), "LDA": ModelConfig("lda")}


def render() -> None:
    st.title("More than two classes", anchor=False)
    if len(state.dataset().classes) == 2:
        show.answer(
            "This data has two classes, so one model is all that it needs. Choose a target or a data set "
            "with more."
        )
        st.button("Try three blobs", on_click=state.use_source, args=(Generated("blobs", {"classes": 3}),))
        return
    lead, study = st.container(), pickers.study()
    _, base = pickers.model(
        "Two-class model to wrap", "wrapped", [kind for kind in MODELS if kind != "baseline"]
    )
    board = computed(multiclass.scoreboard, study, computed(multiclass.fit_strategies, study, base))
    with lead:
        show.answer(multiclass.sentence(study, board))
    shares = dict.fromkeys(["Accuracy", "Unclaimed", "Contested", "Smaller side"], "percent")
    show.table(board, shares | {"Seconds": "%.3f"}, placeholder="")
    show.note(
        f"All columns, on {study.description}. Smaller side is the rarer class's mean share of a sub-problem."
    )
    widgets.sections(
        "multiclass",
        regions=("Regions", partial(_regions, study, base)),
        votes=("Votes at a point", partial(_votes, study, base)),
        problems=("Sub-problems", partial(_problems, study)),
        masking=("Masking", partial(_masking, study)),
    )


def _regions(study: Study, base: ModelConfig) -> None:
    plane, colours = pickers.plane(study), planes.with_doubts(study)
    maps = computed(multiclass.maps, plane, computed(multiclass.fit_strategies, plane.study, base))
    show.key(colours)
    show.charts(
        [planes.picture(plane, planes.regions(shaded, colours), title=name) for name, shaded in maps.items()],
        "With hard votes, no class claims the grey regions and several claim the yellow ones. "
        f"{plane.description}",
        most=3,
    )


def _votes(study: Study, base: ModelConfig) -> None:
    plane, colours = pickers.plane(study), planes.with_doubts(study)
    strategies = computed(multiclass.fit_strategies, plane.study, base)
    corners = plane.shown(plane.window).T.tolist()
    x, y = (
        widgets.amount(name, low, high, (low + high) / 2)
        for name, (low, high) in zip(("px", "py"), corners, strict=True)
    )

    def pick(at: dict[str, float]) -> None:
        for name in ("px", "py"):
            widgets.remember(name, at[name])

    shaded = planes.regions(computed(multiclass.maps, plane, strategies)[multiclass.HARD], colours)
    over = (planes.ring([{"x": x, "y": y}], "The chosen point"), planes.click_targets(plane))
    show.clickable(
        planes.picture(plane, shaded, over=over, height=360, legend=True),
        f"votes {plane.key} {x} {y}",
        pick,
        f"Click a point to see its votes. {plane.description}",
    )
    table, answers = multiclass.votes(plane, strategies, np.array([x, y]))
    show.answer(
        f"At ({x:.3g}, {y:.3g}): "
        + "; ".join(f"{name} says {label}" for name, label in answers.items())
        + "."
    )
    show.table(table, dict.fromkeys(table.select_dtypes("float").columns, "%.3f"))


def _problems(study: Study) -> None:
    show.table(computed(multiclass.sub_problems, study), {"Smaller side": "percent"})
    show.note(
        "Training rows. One-vs-all has few, lopsided problems; one-vs-one has many that are small and "
        "even. To wrap a model in the comparison, set “More than two classes” under Model settings."
    )


def _masking(study: Study) -> None:
    plane, colours = pickers.plane(study), class_palette(study)
    found = computed(boundaries, plane, list(MASKING.values()))
    show.key(colours)
    show.charts(
        [
            planes.picture(plane, planes.regions(b.regions, colours), title=name, height=270)
            for name, b in zip(MASKING, found, strict=True)
        ],
        "Where a class lies between two others, its least-squares fit is nearly flat and seldom the "
        f"highest, so it is masked. {plane.description}",
        most=2,
    )
    show.table(computed(multiclass.recalls, study, MASKING), dict.fromkeys(MASKING, "percent"), index=True)
    show.note("The share of each class's training rows that is found, using all columns.")
    st.button("Try three classes in a line", on_click=state.use_source, args=(Generated("line"),))


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
