"""Which rows test the models: a split of the table, or a separate file."""

from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.dataset import Dataset
from clflab.core.experiment import Experiment, SplitKind, Upload

from .. import choices, state
from ..components import files, show
from ..components.widgets import bound, optional_number, select
from ..session import session

SPLITS: dict[SplitKind, str] = {
    "folds": "Cross-validation",
    "holdout": "One holdout",
    "group": "By group",
    "time": "In time order",
}
FILE_ORDER = "(the file's order)"
MAX_FOLDS = 20
MAX_REPEATS = 20


def render(experiment: Experiment, columns: list[str], dataset: Dataset) -> None:
    data = experiment.data
    if not data.test:
        _split(experiment, {name: name for name in columns if name != dataset.target})
    if isinstance(data.source, Upload):
        files.slot("Separate test file", "test", data.test, _use_test_file)
    if data.test:
        show.note("Models train on the whole table and are tested on this file, so no rows are split off.")


def _split(experiment: Experiment, columns: dict[str, str]) -> None:
    split, data = experiment.protocol.split, experiment.data
    select(
        "Split",
        "split",
        split.kind,
        SPLITS,
        _use_split,
        help="Cross-validation parts the rows into folds, and tests on each after training on the others.",
    )
    if split.kind == "group" or data.group:
        select(
            "Group column",
            "group",
            data.group,
            columns,
            lambda name: _use_split("group", group=name),
            placeholder="Choose a column",
            help="Rows of one group, such as one patient, stay on one side.",
        )
    if split.kind == "time":
        times = {"": FILE_ORDER} | columns
        select(
            "Time column", "time", data.time or "", times, lambda name: _use_split("time", time=name or None)
        )
    if split.kind == "holdout":
        shares = {"min_value": 0.05, "max_value": 0.9, "step": 0.05}
        bound(st.slider, "Share held out", "holdout", split.holdout, partial(_set, "holdout"), **shares)
        return
    bound(
        st.number_input,
        "Folds",
        "folds",
        split.folds,
        partial(_set, "folds"),
        min_value=2,
        max_value=MAX_FOLDS,
    )
    if split.kind != "time":
        optional_number(
            "Repeats", "repeats", split.repeats, partial(_set, "repeats"), min_value=1, max_value=MAX_REPEATS
        )


def _use_split(kind: SplitKind, group: str | None = None, time: str | None = None) -> None:
    state.propose(choices.with_split(state.latest(), kind, group, time))


def _set(name: str, value: Any) -> None:
    state.change_protocol(split=replace(state.latest().protocol.split, **{name: value}))


def _use_test_file(file: Upload | None) -> None:
    """Without the file, the split that it replaced comes back."""
    experiment = choices.with_test_file(state.latest(), file)
    if file is None:
        for step in reversed(session().history):
            earlier = step.experiment
            if choices.with_test_file(earlier, None).data == experiment.data and not earlier.data.test:
                experiment = choices.with_split_of(experiment, earlier)
                break
    state.propose(experiment)
