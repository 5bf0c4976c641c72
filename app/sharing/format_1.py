"""Links and shares of format 1, given the same effect under today's controls and defaults."""

from msgspec.structs import replace

from clflab.core.diagnostics.thresholds import Goal
from clflab.core.evaluation.metrics import DEFAULT_METRIC
from clflab.core.experiment import Experiment, Metric, validated

from ..choices import Choices, Thresholds, View, with_test_file

# One way to set the threshold served every model. These were its controls, with Goal's names for them.
THRESHOLD_CONTROLS = {
    "preset": ("preset", "default"),
    "sensitivity": ("sensitivity", 0.8),
    "miss": ("miss_cost", 5.0),
    "alarm": ("alarm_cost", 1.0),
}


def upgraded(choices: Choices, metric: Metric) -> Choices:
    """`metric` is the one that the models were ranked by."""
    experiment = _without_hidden_columns(choices.experiment)
    if metric != DEFAULT_METRIC:
        experiment = replace(experiment, protocol=replace(experiment.protocol, metric=metric))
    view = dict(choices.view)
    return Choices(experiment, view, choices.thresholds or _take_thresholds(view, experiment))


def ranking_metric(experiment: Experiment, n_classes: int) -> Metric:
    return experiment.protocol.metric or ("roc_auc" if n_classes == 2 else "balanced_accuracy")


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
