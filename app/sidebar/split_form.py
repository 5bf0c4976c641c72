"""Which rows test the models: a split of the table, or a separate file."""

from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.audit.dependence.structure import Structure
from clflab.core.data.dataset import Dataset
from clflab.core.evaluation.splits import split_in_effect
from clflab.core.experiment import Experiment, Split, SplitKind, Upload
from clflab.core.text import listed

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
CHOSEN_BY_AUDIT = "The audit chose this, because the rows are not independent. The Data page says why."
SUBJECTS, TIME_ORDER = "repeated_subjects", "time_order"  # the audit's actions
MAX_FOLDS = 20
MAX_REPEATS = 20


def render(experiment: Experiment, columns: list[str], dataset: Dataset) -> None:
    data = experiment.data
    if not data.test:
        _split(experiment, dataset, {name: name for name in columns if name != dataset.target})
    if isinstance(data.source, Upload):
        files.slot("Separate test file", "test", data.test, _use_test_file)
    if data.test:
        show.note("Models train on the whole table and are tested on this file, so no rows are split off.")


def _split(experiment: Experiment, dataset: Dataset, columns: dict[str, str]) -> None:
    split = experiment.protocol.split
    in_effect = split_in_effect(dataset, split)
    # A split by group that still lacks its column stays on show, so that the column can be chosen.
    kind = "group" if split.kind == "group" else in_effect.kind
    structure = dataset.structure
    select(
        "Split",
        "split",
        kind,
        SPLITS,
        partial(_use_kind, structure.found),
        help="Cross-validation parts the rows into folds, and tests on each after training on the others.",
    )
    if kind == "group" or (kind == "holdout" and structure.groups is not None):
        _group_column(structure, columns, kind)
    elif kind == "time" or structure.times is not None:
        _time_column(in_effect.time, columns)
    if structure.found and split.kind != "time" and kind == in_effect.kind:
        show.note(CHOSEN_BY_AUDIT)
    _sizes(split, kind)


def _group_column(structure: Structure, columns: dict[str, str], kind: SplitKind) -> None:
    grouped_by = None
    if structure.groups is not None:
        grouped_by = listed(structure.grouped_by)  # the audit may need several columns to tell subjects apart
        columns = columns | {grouped_by: grouped_by}
    select(
        "Group column",
        "group",
        grouped_by,
        columns,
        lambda name: _use_split(kind, group=name),
        placeholder="Choose a column",
        help="Rows of one group, such as one patient, stay on one side.",
    )


def _time_column(time: str | None, columns: dict[str, str]) -> None:
    def save(name: str) -> None:
        _use_split("time", time=name or None)

    select("Time column", "time", time or "", {"": FILE_ORDER} | columns, save)


def _sizes(split: Split, kind: SplitKind) -> None:
    if kind == "holdout":
        shares = {"min_value": 0.05, "max_value": 0.9, "step": 0.05}
        bound(st.slider, "Share held out", "holdout", split.holdout, partial(_set, "holdout"), **shares)
        return
    counts = {"min_value": 2, "max_value": MAX_FOLDS}
    bound(st.number_input, "Folds", "folds", split.folds, partial(_set, "folds"), **counts)
    if kind != "time":
        counts = {"min_value": 1, "max_value": MAX_REPEATS}
        optional_number("Repeats", "repeats", split.repeats, partial(_set, "repeats"), **counts)


def _use_kind(chosen_by_audit: bool, kind: SplitKind) -> None:
    """Asking for plain folds overrules the audit, and asking for groups lets it propose them again."""
    data = state.latest().data
    # A holdout that forgot the group column would put related rows on both sides.
    group = data.group if kind in ("group", "holdout") else None
    _use_split(kind, group)
    undo = data.undo
    if kind == "folds" and chosen_by_audit:
        state.change_data(undo=tuple(dict.fromkeys([*undo, SUBJECTS, TIME_ORDER])))
    elif kind == "group":
        state.change_data(undo=tuple(code for code in undo if code != SUBJECTS))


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
