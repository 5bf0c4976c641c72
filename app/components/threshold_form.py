"""The chosen model and its threshold, which Diagnostics sets and Export saves."""

import streamlit as st

from clflab.core.diagnostics.thresholds import PRESETS, Goal, Outcome, Sweep
from clflab.core.errors import InputError
from clflab.core.evaluation.comparison import Comparison

from ..jobs.waiting import computed
from .widgets import amount, bound, choice, chosen, number_field, remember, row, slider

USUAL = Goal()
LARGEST_COST = 1e9


def model(comparison: Comparison, label: str = "Model") -> str:
    names = {key: comparison.names[key] for key in comparison.fitted_models}
    if not names:
        raise InputError("No model besides the baseline has a result; add one in the sidebar.")
    return choice(label, "model", names, comparison.summary.verdict.choice)


def _presets(sweep: Sweep) -> dict[str, str]:
    if sweep.probabilistic:
        return PRESETS
    return {name: label for name, label in PRESETS.items() if name != "share"} | {
        "default": "0 (the model's own)"
    }


def _manual(key: str) -> str:
    return f"threshold {key}"


def outcome(comparison: Comparison, key: str) -> Outcome:
    sweep = computed(Sweep, comparison, key)
    return sweep.outcome(
        Goal(
            chosen("preset", _presets(sweep)),
            amount(_manual(key), *sweep.range, sweep.default),
            amount("sensitivity", 0.01, 1.0, USUAL.sensitivity),
            amount("miss", 0.0, LARGEST_COST, USUAL.miss_cost),
            amount("alarm", 0.0, LARGEST_COST, USUAL.alarm_cost),
        )
    )


def controls(comparison: Comparison, key: str) -> Outcome:
    sweep, found = computed(Sweep, comparison, key), outcome(comparison, key)
    with row():
        preset = choice("Choose the threshold by", "preset", _presets(sweep), width=220)
        number_field(
            "Cost of a miss",
            "miss",
            0.0,
            LARGEST_COST,
            USUAL.miss_cost,
            step=1.0,
            help="A positive row that is not flagged.",
        )
        number_field(
            "Cost of a false alarm",
            "alarm",
            0.0,
            LARGEST_COST,
            USUAL.alarm_cost,
            step=1.0,
            help="Any other row that is flagged.",
        )
        if preset == "sensitivity":
            slider("Required sensitivity", "sensitivity", 0.01, 1.0, USUAL.sensitivity, width=190)

    def move(value: float) -> None:
        remember("preset", "manual")
        remember(_manual(key), value)

    low, high = sweep.range
    bound(
        st.slider, "Threshold", f"slider {key}", min(max(found.threshold, low), high), move,
        min_value=low, max_value=high, step=(high - low) / 200, format="%.3f",
        help=f"Rows with a {'probability' if sweep.probabilistic else 'score'} above this are flagged as "
            "positive.",
    )  # fmt: skip
    return found
