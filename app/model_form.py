"""Choosing the models and their settings. Every field comes from the registry."""

from functools import partial
from typing import Any

import streamlit as st

from clflab.core.evaluation.comparison import model_names
from clflab.core.experiment import MOST_MODELS, Entry, Experiment, model_keys
from clflab.core.models.registry import MODELS

from . import show, state
from .widgets import bound, drawer, select, setting_field


def render(experiment: Experiment) -> None:
    entries = experiment.entries
    options = {key: kind.name for key, kind in MODELS.items()}
    options |= {
        key: f"{entry.kind.name} {key.rpartition('_')[2]}"
        for key, entry in entries.items()
        if key not in MODELS
    }
    bound(
        st.pills, "Models", "models", list(entries), partial(_keep, entries),
        options=list(options), format_func=options.__getitem__, selection_mode="multi",
    )  # fmt: skip
    drawer("Model settings", partial(_settings, experiment))


def _settings(experiment: Experiment) -> None:
    entries, names = experiment.entries, model_names(experiment)
    adjustable = {key: names[key] for key, entry in entries.items() if entry.kind.settings} or names
    key = st.session_state.get("adjusting")
    key = key if key in adjustable else next(iter(adjustable))
    select("Model to adjust", "adjusted", key, adjustable, partial(st.session_state.__setitem__, "adjusting"))
    entry = entries[key]
    show.note(f"{entry.kind.about[0].upper()}{entry.kind.about[1:]}.")
    for name, setting in entry.kind.settings.items():
        setting_field(
            f"model {key} {name}",
            setting,
            entry.params.get(name, setting.default),
            partial(_set, key, name),
        )
    st.button(
        "Add this model again", on_click=_add_again, args=(entry,), icon=":material/add:",
        disabled=len(entries) >= MOST_MODELS, help="To compare two settings of one model.",
    )  # fmt: skip


def _keep(entries: dict[str, Entry], keys: list[str]) -> None:
    if len(keys) > MOST_MODELS:
        state.session().problem = f"A comparison holds at most {MOST_MODELS} models; remove one first."
    elif keys:
        kept = [entry for key, entry in entries.items() if key in keys]
        state.change(models=(*kept, *(Entry(key) for key in keys if key not in entries)))
    else:
        state.session().problem = "A comparison needs a model; add another before removing the last."


def _set(key: str, name: str, value: Any) -> None:
    entries = state.latest().entries
    entry = entries[key]
    params = {other: given for other, given in entry.params.items() if other != name}
    if value is not None and value != entry.kind.settings[name].default:
        params[name] = value
    state.change(models=tuple((entries | {key: Entry(entry.id, params)}).values()))


def _add_again(entry: Entry) -> None:
    models = (*state.latest().models, entry)
    state.change(models=models)
    st.session_state["adjusting"] = model_keys([model.id for model in models])[-1]
