"""The chosen model and its one threshold, which Diagnostics sets and every page uses."""

from dataclasses import replace
from typing import Any

import streamlit as st

from clflab.core.diagnostics.thresholds import Goal, Outcome, Sweep
from clflab.core.errors import InputError
from clflab.core.judging.comparison import Comparison

from .. import state
from ..jobs.waiting import computed
from . import widgets

PRESETS = {
    "default": "The model's own",
    "share": "The positive share",
    "f1": "Best F1",
    "sensitivity": "A required sensitivity",
    "cost": "Least cost",
    "manual": "Set by hand",
}
COSTS = {
    "miss_cost": ("Cost of a miss", "A positive row that is not flagged."),
    "alarm_cost": ("Cost of a false alarm", "Any other row that is flagged."),
}
LARGEST_COST = 1e9
LEAST_SENSITIVITY = 0.01
SLIDER_DECIMALS = 3


def model(comparison: Comparison, label: str = "Model") -> str:
    names = {key: comparison.names[key] for key in comparison.fitted_models}
    if not names:
        raise InputError("No model besides the baseline has a result; add one.", setting="models")
    # Giving a model a threshold chooses it, or new advice would seem to have lost the threshold.
    with_threshold = (key for key in names if state.threshold(key))
    return widgets.choice(label, "model", names, next(with_threshold, comparison.summary.verdict.choice))


def goal(comparison: Comparison, key: str) -> Goal:
    """The visitor's, without anything that the controls could not show."""
    wanted = state.threshold(key) or Goal()
    return replace(
        wanted,
        preset=wanted.preset if wanted.preset in _presets(comparison, key) else "default",
        sensitivity=float(min(max(wanted.sensitivity, LEAST_SENSITIVITY), 1)),
        miss_cost=_usable(wanted.miss_cost),
        alarm_cost=_usable(wanted.alarm_cost),
    )


def _usable(cost: float | None) -> float | None:
    return float(cost) if cost is not None and 0 <= cost <= LARGEST_COST else None


def threshold(comparison: Comparison, key: str) -> float | None:
    """None where the model decides for itself."""
    wanted = goal(comparison, key)
    return None if wanted.preset == "default" else computed(Sweep, comparison, key).threshold(wanted)


def thresholds(comparison: Comparison) -> dict[str, float | None]:
    return {key: threshold(comparison, key) for key in comparison.fitted_models}


def _presets(comparison: Comparison, key: str) -> dict[str, str]:
    has_share = comparison.results[key].probabilistic
    return {name: label for name, label in PRESETS.items() if has_share or name != "share"}


def controls(comparison: Comparison, key: str) -> Outcome:
    sweep = computed(Sweep, comparison, key)
    outcome = sweep.outcome(goal(comparison, key))
    low, high = sweep.range
    in_use = outcome.own_threshold if outcome.threshold is None else outcome.threshold
    position = (low + high) / 2 if in_use is None else min(max(in_use, low), high)

    def change(**changes: Any) -> None:
        state.set_threshold(key, replace(goal(comparison, key), **changes))

    def choose_preset(preset: str) -> None:
        # By hand, it starts from where the slider stands.
        change(
            preset=preset,
            manual=position if in_use == outcome.threshold else round(position, SLIDER_DECIMALS),
        )

    with widgets.row():
        presets = _presets(comparison, key)
        widgets.select(
            "Choose the threshold by", "preset", outcome.goal.preset, presets, choose_preset, width=220
        )
        for name in COSTS:
            _cost_field(comparison, key, name)
        if outcome.goal.preset == "sensitivity":
            widgets.bound(
                st.slider,
                "Required sensitivity",
                "sensitivity",
                outcome.goal.sensitivity,
                lambda value: change(sensitivity=value),
                min_value=LEAST_SENSITIVITY,
                max_value=1.0,
                width=widgets.NUMBER_WIDTH,
            )
    measure = "probability" if sweep.probabilistic else "score"
    widgets.bound(
        st.slider,
        "Threshold",
        "threshold",
        float(position),
        lambda value: change(preset="manual", manual=round(value, SLIDER_DECIMALS)),
        min_value=float(low),
        max_value=float(high),
        step=10.0**-SLIDER_DECIMALS,
        format=f"%.{SLIDER_DECIMALS}f",
        help=f"Rows with a {measure} above this are flagged as positive.",
    )
    return outcome


def _cost_field(comparison: Comparison, key: str, name: str) -> None:
    def save(cost: Any) -> None:
        typed = replace(goal(comparison, key), **{name: cost})
        state.set_threshold(key, replace(typed, preset="cost") if typed.has_costs else typed)

    label, meaning = COSTS[name]
    widgets.optional_number(
        label,
        name,
        getattr(goal(comparison, key), name),
        save,
        min_value=0.0,
        max_value=LARGEST_COST,
        step=1.0,
        format="%g",
        placeholder="not given",
        help=f"{meaning} With both costs given, the threshold moves to the least cost.",
        width=widgets.NUMBER_WIDTH,
    )
