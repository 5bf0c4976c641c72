"""Links and shares of format 1, given the same effect under today's controls and defaults."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from msgspec.structs import replace

from clflab.core.data.readers.pinning import pinned_reading
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.evaluation.metrics import DEFAULT_METRIC
from clflab.core.evaluation.summary import Summary
from clflab.core.experiment import Experiment, Metric, Upload, fingerprint, validated

from ..choices import Choices, Thresholds, View, with_test_file
from ..jobs import waiting

# One way to set the threshold served every model. These were its controls, with Goal's names for them.
THRESHOLD_CONTROLS = {
    "preset": ("preset", "default"),
    "sensitivity": ("sensitivity", 0.8),
    "miss": ("miss_cost", 5.0),
    "alarm": ("alarm_cost", 1.0),
}


def upgraded_link(choices: Choices, n_classes: int) -> Choices:
    usual: Metric = "roc_auc" if n_classes == 2 else "balanced_accuracy"
    return _upgraded(choices, choices.experiment.protocol.metric or usual)


def upgraded_share(choices: Choices, summary: Summary, files: Mapping[str, bytes]) -> Choices:
    data, used = choices.experiment.data, summary.data
    if not isinstance(data.source, Upload):
        return choices
    # The guesses about sheets and headers have changed, so the table is found again by its columns.
    names = [used.target, *used.features, *used.excluded]
    reading = waiting.result(
        fingerprint("first reading", data.source, data.reading, names, used.rows_used),
        partial(pinned_reading, files[data.source.sha256], data.reading, names, used.rows_used),
        waiting.PAGE,
        "Reading the table…",
    )
    experiment = replace(choices.experiment, data=replace(data, reading=reading))
    return _upgraded(replace(choices, experiment=experiment), cast(Metric, summary.metric))


def _upgraded(choices: Choices, metric: Metric) -> Choices:
    """`metric` is the one that the models were ranked by."""
    experiment = _without_hidden_columns(choices.experiment)
    if metric != DEFAULT_METRIC:
        experiment = replace(experiment, protocol=replace(experiment.protocol, metric=metric))
    view = dict(choices.view)
    return Choices(experiment, view, _take_thresholds(view, experiment))


def _take_thresholds(view: View, experiment: Experiment) -> Thresholds:
    if not view.keys() & {"preset", "miss", "alarm"}:
        return {}
    shared = {field: view.pop(name, default) for name, (field, default) in THRESHOLD_CONTROLS.items()}
    thresholds = {}
    for key in experiment.configs:
        by_hand = {"manual": view.pop(f"threshold {key}")} if f"threshold {key}" in view else {}
        if shared["preset"] != "manual" or by_hand:
            thresholds[key] = validated(shared | by_hand, Goal)
    return thresholds


def _without_hidden_columns(experiment: Experiment) -> Experiment:
    """Beside a test file, a group or time column was only left out. The Data page now shows that."""
    data = experiment.data
    if not data.test:
        return experiment
    left_out = {name: "ignore" for name in (data.group, data.time) if name}
    return with_test_file(replace(experiment, data=replace(data, types=data.types | left_out)), data.test)
