"""How models are trained, split and ranked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.dataset import Dataset
from clflab.core.evaluation.metrics import METRICS, default_metric
from clflab.core.experiment import Experiment, SplitKind, Upload

from .. import state
from ..components import show
from ..components.widgets import bound, select, uploader

SPLITS: dict[SplitKind, str] = {
    "folds": "Cross-validation",
    "holdout": "One holdout",
    "group": "By group",
    "time": "In time order",
}
SWITCHES = {
    "tune": (
        "Tune each model",
        "Picks each model's main setting inside the training rows, so scores stay honest. Slower.",
    ),
    "balanced": ("Weight classes equally", "Makes a rare class count as much as a common one in training."),
    "calibrate": (
        "Give every model probabilities",
        "Learns probabilities, inside the training rows, for models that have none.",
    ),
    "scale": (
        "Standardise numbers",
        "Gives every numeric column mean 0 and spread 1, so that units do not matter.",
    ),
}


def render(experiment: Experiment, columns: list[str], dataset: Dataset) -> None:
    protocol = experiment.protocol
    metric = protocol.metric or default_metric(len(dataset.classes))
    select(
        "Rank by",
        "metric",
        metric,
        {key: info.name for key, info in METRICS.items()},
        _setter("metric"),
        help=f"This one is {METRICS[metric].meaning}.",
    )
    if experiment.data.test:
        show.note(f"Tested on {experiment.data.test.name}.")
        st.button("Stop using the test file", on_click=lambda: state.change_data(test=None))
    else:
        _split(experiment, [name for name in columns if name != dataset.target])
    if isinstance(experiment.data.source, Upload):
        uploader("Separate test file", "test", lambda file: state.change_data(test=file))
    for name, (label, meaning) in SWITCHES.items():
        bound(st.toggle, label, name, getattr(protocol, name), _setter(name), help=meaning)
    bound(
        st.number_input,
        "Seed",
        "seed",
        protocol.seed,
        _setter("seed"),
        min_value=0,
        max_value=2**31 - 1,
        help="Another seed deals the rows into other folds.",
    )


def _setter(name: str) -> Callable[[Any], None]:
    return lambda value: state.change_protocol(**{name: value})


def _set_split(name: str, value: Any) -> None:
    state.change_protocol(split=replace(state.latest().protocol.split, **{name: value}))


def _set_kind(columns: list[str], kind: SplitKind) -> None:
    _set_split("kind", kind)
    state.change_data(group=columns[0] if kind == "group" else None, time=None)


def _split(experiment: Experiment, columns: list[str]) -> None:
    split, data = experiment.protocol.split, experiment.data
    select(
        "Split", "split", split.kind, SPLITS, partial(_set_kind, columns),
        help="Cross-validation deals the rows into folds, and tests on each fold after training on the "
            "others.",
    )  # fmt: skip
    names: dict[str | None, str] = {name: name for name in columns}
    if split.kind == "group":
        select(
            "Group column",
            "group",
            data.group,
            names,
            lambda name: state.change_data(group=name),
            help="Rows of one group, such as one patient, stay on one side.",
        )
    if split.kind == "time":
        select(
            "Time column",
            "time",
            data.time or "",
            {"": "(the file's order)"} | names,
            lambda name: state.change_data(time=name or None),
        )
    if split.kind == "holdout":
        bound(
            st.slider,
            "Share held out",
            "holdout",
            split.holdout,
            partial(_set_split, "holdout"),
            min_value=0.05,
            max_value=0.9,
            step=0.05,
        )
        return
    bound(
        st.number_input,
        "Folds",
        "folds",
        split.folds,
        partial(_set_split, "folds"),
        min_value=2,
        max_value=20,
    )
    if split.kind != "time":
        bound(
            st.number_input,
            "Repeats",
            "repeats",
            split.repeats,
            partial(_set_split, "repeats"),
            min_value=1,
            max_value=20,
            value=None,
            placeholder="automatic",
        )
