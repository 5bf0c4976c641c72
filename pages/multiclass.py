"""Multiclass: five ways to get many classes from models that know two."""

import numpy as np
import streamlit as st

from clflab.app import state
from clflab.app.charts import lesson_charts, planes
from clflab.app.charts.colours import class_palette
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, wall
from clflab.app.lessons.wall import HALF_HEIGHT, HEIGHT, Slide
from clflab.core.boundaries.plane import boundaries
from clflab.core.experiment import Generated, ModelConfig
from clflab.core.lessons import multiclass
from clflab.core.lessons.multiclass import STRATEGIES
from clflab.core.lessons.wording import multiclass as words
from clflab.core.lessons.wording.pieces import name_of
from clflab.core.models.registry import MODELS

TITLE = "More than two classes"
DOUBTS = "With hard votes, no class claims the grey regions and several claim the yellow ones."
MASKING = [ModelConfig("least_squares"), ModelConfig("lda")]
WRAPPED = [model_id for model_id in pickers.CLASSIFIERS if "multiclass" in MODELS[model_id].settings]
VOTE_TITLES = {
    "ova": "One-vs-all score",
    "ovo": "One-vs-one votes",
    "ovo_sum": "Summed score",
    "softmax": "Softmax probability",
    "perceptron": "Perceptron score",
}
PROBLEM_TITLES = {
    "strategy": "Strategy",
    "problem": "Problem",
    "rows": "Rows",
    "smaller_side": "Smaller side",
}


def render() -> None:
    if len(state.dataset().classes) == 2:
        wall.page("multiclass", TITLE)
        show.answer(
            "This data has two classes, so one model is all that it needs. Choose a target or a data set "
            "with more."
        )
        st.button("Try three blobs", on_click=state.use_source, args=(Generated("blobs", {"classes": 3}),))
        return
    wall.page(
        "multiclass",
        TITLE,
        regions=("Regions", _regions),
        votes=("Votes at a point", _votes),
        problems=("Sub-problems", _problems),
        masking=("Masking", _masking),
    )


def _wrapped(slide: Slide) -> ModelConfig:
    with slide.controls:
        return pickers.model("Two-class model to wrap", "wrapped", WRAPPED)[1]


def _regions() -> None:
    slide = Slide()
    study = pickers.study()
    base = _wrapped(slide)
    with slide.settings:
        plane = pickers.plane(study)
    board = computed(multiclass.scoreboard, study, computed(multiclass.fit_strategies, study, base))
    maps = computed(multiclass.maps, plane, computed(multiclass.fit_strategies, plane.study, base))
    colours = planes.with_doubts(study)
    slide.explain(words.strategies(study, board))
    slide.draw_planes(
        [
            planes.picture(
                plane, planes.regions(shaded, colours), title=STRATEGIES[strategy], height=HALF_HEIGHT
            )
            for strategy, shaded in maps.items()
        ],
        f"{DOUBTS} {plane.description}",
        colours,
        columns=3,
    )
    formats = dict.fromkeys(["Accuracy", "Unclaimed", "Contested"], "percent") | {"Seconds": "%.3f"}
    show.table(board.rename(index=STRATEGIES, columns=str.capitalize), formats, index=True)
    show.note(f"The sentence and this table use all columns, with {study.description}.")


def _votes() -> None:
    slide = Slide()
    base = _wrapped(slide)
    with slide.settings:
        plane = pickers.plane(pickers.study())
    strategies = computed(multiclass.fit_strategies, plane.study, base)
    corners = plane.shown(plane.window).T.tolist()
    x, y = (
        widgets.amount(name, low, high, (low + high) / 2)
        for name, (low, high) in zip(("px", "py"), corners, strict=True)
    )

    def pick(at: dict[str, float]) -> None:
        for name in ("px", "py"):
            widgets.remember(name, at[name])

    votes = multiclass.votes(plane, strategies, np.array([x, y]))
    shaded = planes.regions(
        computed(multiclass.maps, plane, strategies)["hard"], planes.with_doubts(plane.study)
    )
    over = (planes.ring([{"x": x, "y": y}], "The chosen point"), planes.click_targets(plane))
    slide.explain(words.votes(votes))
    with slide.picture:
        show.clickable(
            lesson_charts.enlarged(planes.picture(plane, shaded, over=over, height=HEIGHT - 20, legend=True)),
            f"votes {plane.key} {x} {y}",
            pick,
            f"Click a point to see its votes. {DOUBTS} {plane.description}",
        )
    table = votes.table.rename(columns=VOTE_TITLES).rename_axis("Class")
    show.table(table, dict.fromkeys(table.select_dtypes("float").columns, "%.3f"), index=True)


def _problems() -> None:
    slide = Slide()
    study = pickers.study()
    problems = computed(multiclass.sub_problems, study)
    slide.explain(words.sub_problems(problems, len(study.classes)))
    named = problems.replace({"strategy": {"ova": "One-vs-all", "ovo": "One-vs-one"}})
    with slide.picture:
        show.table(named.rename(columns=PROBLEM_TITLES), {"Smaller side": "percent"})
    slide.caption(
        "The counts are of training rows. To wrap a model in the comparison, set “More than two classes” "
        "under Model settings."
    )


def _masking() -> None:
    slide = Slide()
    study = pickers.study()
    with slide.settings:
        plane = pickers.plane(study)
    with slide.controls:
        st.button("Try three classes in a line", on_click=state.use_source, args=(Generated("line"),))
    colours = class_palette(study)
    recalls = computed(multiclass.recalls, study, MASKING)
    slide.explain(words.masking(recalls))
    slide.draw_planes(
        [
            planes.picture(
                plane, planes.regions(boundary.regions, colours), title=config.info.name, height=HEIGHT - 40
            )
            for config, boundary in zip(MASKING, computed(boundaries, plane, MASKING), strict=True)
        ],
        "Where a class lies between two others, its least-squares fit is nearly flat and seldom the "
        f"highest, so it is masked. {plane.description}",
        colours,
    )
    table = recalls.rename(columns=name_of).rename_axis("Class")
    show.table(table, dict.fromkeys(table.columns, "percent"), index=True)
    show.note(
        "The sentence and this table give the share of each class's training rows that is found, using all "
        "columns."
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
