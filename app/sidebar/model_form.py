"""Choosing the models and their settings. Every field comes from the registry."""

from functools import partial
from typing import Any

import streamlit as st

from clflab.core.evaluation.comparison import model_names
from clflab.core.experiment import MAX_MODELS, Experiment, ModelConfig, model_keys
from clflab.core.models.registry import MODELS

from .. import state
from ..components import show
from ..components.widgets import bound, drawer, select, setting_field


def render(experiment: Experiment) -> None:
    configs = experiment.configs
    options = {key: kind.name for key, kind in MODELS.items()}
    options |= {
        key: f"{config.info.name} {key.rpartition('_')[2]}"
        for key, config in configs.items()
        if key not in MODELS
    }
    bound(
        st.pills, "Models", "models", list(configs), partial(_keep, configs),
        options=list(options), format_func=options.__getitem__, selection_mode="multi",
    )  # fmt: skip
    drawer("Model settings", partial(_settings, experiment))


def _settings(experiment: Experiment) -> None:
    configs, names = experiment.configs, model_names(experiment)
    adjustable = {key: names[key] for key, config in configs.items() if config.info.settings} or names
    key = st.session_state.get("adjusting")
    key = key if key in adjustable else next(iter(adjustable))
    select("Model to adjust", "adjusted", key, adjustable, partial(st.session_state.__setitem__, "adjusting"))
    config = configs[key]
    show.note(f"{config.info.about[0].upper()}{config.info.about[1:]}.")
    for name, setting in config.info.settings.items():
        setting_field(
            f"model {key} {name}",
            setting,
            config.params.get(name, setting.default),
            partial(_set, key, name),
        )
    st.button(
        "Add this model again", on_click=_add_again, args=(config,), icon=":material/add:",
        disabled=len(configs) >= MAX_MODELS, help="To compare two settings of one model.",
    )  # fmt: skip


def _keep(configs: dict[str, ModelConfig], keys: list[str]) -> None:
    if len(keys) > MAX_MODELS:
        state.session().problem = f"A comparison holds at most {MAX_MODELS} models; remove one first."
    elif keys:
        kept = [config for key, config in configs.items() if key in keys]
        state.change(models=(*kept, *(ModelConfig(key) for key in keys if key not in configs)))
    else:
        state.session().problem = "A comparison needs a model; add another before removing the last."


def _set(key: str, name: str, value: Any) -> None:
    configs = state.latest().configs
    config = configs[key]
    params = {other: given for other, given in config.params.items() if other != name}
    if value is not None and value != config.info.settings[name].default:
        params[name] = value
    state.change(models=tuple((configs | {key: ModelConfig(config.id, params)}).values()))


def _add_again(config: ModelConfig) -> None:
    models = (*state.latest().models, config)
    state.change(models=models)
    st.session_state["adjusting"] = model_keys([model.id for model in models])[-1]
