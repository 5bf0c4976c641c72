"""The sidebar: the data, the target, the models and how they are scored."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.builtin.generators import GENERATORS
from clflab.core.data.builtin.samples import SAMPLES
from clflab.core.experiment import Data, Generated, Points, Sample, Source, Upload

from .. import state
from ..components import show
from ..components.widgets import drawer, select, setting_field, uploader
from ..lessons.gallery import LESSONS
from . import model_form, scoring_form


def render(pages: Mapping[str, Any]) -> None:
    experiment, names, dataset = state.session().experiment, state.table().names, state.dataset()
    with st.sidebar:
        uploader("Upload a table", "upload", state.use_source)
        _source(experiment.data.source)
        select(
            "Target",
            "target",
            dataset.target,
            {name: name for name in names},
            _retarget,
            help="The column to predict.",
        )
        select(
            "Positive class", "positive", dataset.classes[dataset.class_number(experiment.protocol.positive)],
            {label: label for label in dataset.classes}, lambda label: state.change_protocol(positive=label),
            help="The class that you want to find. It starts as the rarest.",
        )  # fmt: skip
        model_form.render(experiment)
        drawer("Scoring and splits", partial(scoring_form.render, experiment, names, dataset))
        drawer("Lessons", partial(_lessons, pages))


def _lessons(pages: Mapping[str, Any]) -> None:
    for name, lesson in LESSONS.items():
        st.page_link(pages[lesson.page], label=lesson.title, query_params={"lesson": name})


def _retarget(name: str) -> None:
    experiment = state.session().experiment
    state.change(
        data=replace(experiment.data, target=name), protocol=replace(experiment.protocol, positive=None)
    )


def _source(source: Source) -> None:
    last = state.session().last_upload
    names = {"upload": last.source.name} if last and isinstance(last.source, Upload) else {}
    names |= {"points": "Edited points"} if isinstance(source, Points) else {}
    names |= {f"sample {name}": f"Sample: {sample.name}" for name, sample in SAMPLES.items()}
    names |= {f"generated {name}": f"Generated: {generator.name}" for name, generator in GENERATORS.items()}

    def choose(choice: str) -> None:
        kind, _, name = choice.partition(" ")
        state.use_data(
            last if kind == "upload" and last else Data(Sample(name) if kind == "sample" else Generated(name))
        )

    match source:
        case Sample():
            select("Data", "source", f"sample {source.name}", names, choose)
            show.note(SAMPLES[source.name].credit)
        case Generated():
            select("Data", "source", f"generated {source.name}", names, choose)
            with st.expander("Generator settings"):
                for name, setting in GENERATORS[source.name].settings.items():
                    save = partial(_regenerate, source, name)
                    setting_field(
                        f"generator {source.name} {name}",
                        setting,
                        source.params.get(name, setting.default),
                        save,
                    )
        case _:
            select("Data", "source", "upload" if isinstance(source, Upload) else "points", names, choose)


def _regenerate(source: Generated, name: str, value: float | None) -> None:
    params = {key: given for key, given in (source.params | {name: value}).items() if given is not None}
    state.use_source(Generated(source.name, params))
