"""Choosing the models and their settings. Every field comes from the registry."""

from functools import partial
from typing import Any

import streamlit as st

from clflab.core.errors import InputError
from clflab.core.experiment import MAX_MODELS, Experiment, ModelConfig, model_keys
from clflab.core.models.registry import MODELS
from clflab.core.wording.settings import model_names

from .. import state
from ..components import show
from ..components.widgets import bound, drawer, select, setting_field
from ..session import session

FAMILY_ORDER: dict[str | None, int] = {"textbook": 0, "challenger": 1}


def render(experiment: Experiment) -> None:
    configs = experiment.configs
    by_family = sorted(MODELS, key=lambda key: FAMILY_ORDER.get(MODELS[key].family, len(FAMILY_ORDER)))
    options = {key: MODELS[key].name for key in by_family}
    options |= {
        key: f"{config.info.name} {key.rpartition('_')[2]}"
        for key, config in configs.items()
        if key not in MODELS
    }
    bound(
        st.pills,
        "Models",
        "models",
        list(configs),
        partial(_keep, configs),
        options=list(options),
        format_func=options.__getitem__,
        selection_mode="multi",
        size="small",
    )
    drawer("Model settings", partial(_settings, experiment))


def _settings(experiment: Experiment) -> None:
    configs, names = experiment.configs, model_names(experiment)
    adjustable = {key: names[key] for key, config in configs.items() if config.info.settings} or names
    key = session().controls.adjusted_model or ""
    if key not in adjustable:
        key = next(iter(adjustable))
    select("Model to adjust", "adjusted", key, adjustable, _adjust)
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
        "Add this model again",
        on_click=_add_again,
        args=(config,),
        icon=":material/add:",
        disabled=len(configs) >= MAX_MODELS,
        help="To compare two settings of one model.",
    )


def _adjust(key: str) -> None:
    session().controls.adjusted_model = key


def _keep(configs: dict[str, ModelConfig], keys: list[str]) -> None:
    if len(keys) > MAX_MODELS:
        state.refuse(InputError(f"A comparison holds at most {MAX_MODELS} models; remove one first."))
    elif keys:
        kept = [config for key, config in configs.items() if key in keys]
        state.change(models=(*kept, *(ModelConfig(key) for key in keys if key not in configs)))
    else:
        state.refuse(InputError("A comparison needs a model; add another before removing the last."))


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
    _adjust(model_keys([model.id for model in models])[-1])
