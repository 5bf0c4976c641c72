"""How models are trained, split and ranked."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from clflab.core.data.dataset import Dataset
from clflab.core.evaluation.metrics import DEFAULT_METRIC, METRICS
from clflab.core.experiment import MAX_SEED, Experiment

from .. import state
from ..components.widgets import bound, select
from . import split_form

SWITCHES = {
    "tune": (
        "Tune each model",
        "Picks each model's main setting inside the training rows, so scores stay honest. Slower.",
    ),
    "balanced": (
        "Weight classes equally",
        "Makes a mistake on a rare class count for more, so that every class matters equally.",
    ),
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
    metric = protocol.metric or DEFAULT_METRIC
    select(
        "Rank by",
        "metric",
        metric,
        {key: info.name for key, info in METRICS.items()},
        _setter("metric"),
        help=f"This one is {METRICS[metric].meaning}.",
    )
    split_form.render(experiment, columns, dataset)
    for name, (label, meaning) in SWITCHES.items():
        bound(st.toggle, label, name, getattr(protocol, name), _setter(name), help=meaning)
    bound(
        st.number_input,
        "Seed",
        "seed",
        protocol.seed,
        _setter("seed"),
        min_value=0,
        max_value=MAX_SEED,
        help="Another seed puts the rows into other folds.",
    )


def _setter(name: str) -> Callable[[Any], None]:
    return lambda value: state.change_protocol(**{name: value})
