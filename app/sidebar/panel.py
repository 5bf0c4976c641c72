"""The sidebar: the data, the target, the models and how they are scored."""

from functools import partial

import streamlit as st

from clflab.core.wording.changes import changes

from .. import choices, navigation, state
from ..components import files
from ..components.markdown import escaped
from ..components.widgets import drawer, select
from ..lessons.gallery import LESSONS
from ..session import session
from ..sharing import address
from . import data_form, model_form, scoring_form


def render() -> None:
    visit = session()
    experiment, dataset = visit.experiment, state.dataset()
    with st.sidebar:
        _undo()
        upload_box()
        data_form.render(experiment.data.source)
        select(
            "Target",
            "target",
            dataset.target,
            {name: name for name in visit.columns},
            lambda name: state.propose(choices.with_target(state.latest(), name)),
            help="The column to predict.",
        )
        select(
            "Positive class",
            "positive",
            dataset.classes[dataset.class_number(experiment.protocol.positive)],
            {label: label for label in dataset.classes},
            lambda label: state.change_protocol(positive=label),
            help="The class that you want to find. It starts as the rarest.",
        )
        model_form.render(experiment)
        drawer("Scoring and splits", partial(scoring_form.render, experiment, visit.columns, dataset))
        drawer("Lessons", _lessons)


def upload_box() -> None:
    files.uploader("Upload a table", "upload", address.use_upload)


def _undo() -> None:
    st.button(
        "Undo",
        key="undo",
        on_click=state.undo,
        disabled=not session().history,
        icon=":material/undo:",
        size="small",
        help=_last_change(),
    )


def _last_change() -> str | None:
    visit = session()
    if not visit.history:
        return None
    made = changes(visit.history[-1].experiment, visit.experiment) or ["The threshold was changed."]
    return "\n".join(f"- {escaped(change)}" for change in made)


def _lessons() -> None:
    for name, lesson in LESSONS.items():
        st.page_link(
            navigation.page(lesson.page), label=lesson.title, query_params=address.lesson_query(name)
        )
