"""What was done: as a paragraph that could go into a paper, and as a list of every setting."""

from importlib.metadata import version as installed_version
from platform import python_version

from clflab.core.data.builtin.generators import GENERATORS
from clflab.core.diagnostics.held_out import tested_units
from clflab.core.diagnostics.thresholds import Outcome
from clflab.core.evaluation.metrics import in_a_sentence
from clflab.core.experiment import Generated
from clflab.core.judging.comparison import Comparison
from clflab.core.text import counted, listed, quoted
from clflab.core.version import version
from clflab.core.wording.settings import in_words, value_in_words

LIBRARIES = ("numpy", "pandas", "scipy", "numba", "scikit-learn")
# For each switch of the protocol: its label, and what the paragraph says when it is on.
SWITCHES = {
    "scale": ("Standardised", "Numbers were standardised."),
    "balanced": ("Classes weighted", "The classes were given equal weight in each model's decision."),
    "tune": ("Tuned", "Each model's main setting was tuned on inner splits of the training rows."),
    "calibrate": (
        "Calibrated",
        "Models with no probabilities were calibrated by Platt's method on inner splits.",
    ),
}


def methods(comparison: Comparison, key: str | None, outcome: Outcome | None) -> str:
    summary, protocol = comparison.summary, comparison.experiment.protocol
    data = summary.data
    classes = listed((f"{quoted(label)} ({count:,})" for label, count in data.classes.items()), 10)
    models = listed((comparison.names[name] for name in comparison.fitted_models), len(summary.models))
    sentences = [
        f"We predicted {quoted(data.target)} from {counted(len(data.features), 'column')} in "
        f"{counted(data.rows_used, 'row')}, with the classes {classes}.",
        f"We compared {models} with a baseline that always predicts the commonest class." if models else "",
        f"Scores come from {summary.split}, with random seed {protocol.seed}, and the models were ranked by "
        f"{in_a_sentence(summary.metric)}.",
        "Each score's 95% interval adds the variance from the tested rows, by their influence on it, to the "
        "variance between the folds' fits.",
        "The filling of gaps and the coding of columns were learned from the training rows of each split.",
        *(sentence for name, (_, sentence) in SWITCHES.items() if getattr(protocol, name)),
    ]
    if key and outcome:
        sentences += _chosen_model(comparison, key, outcome)
    sentences.append(f"The analysis used Classifier Lab {version()}.")
    return " ".join(filter(None, sentences))


def _chosen_model(comparison: Comparison, key: str, outcome: Outcome) -> list[str]:
    dependent = ", widened for dependent rows" if tested_units(comparison) is not None else ""
    sentences = [
        f"We examined {comparison.names[key]} on its held-out predictions, with "
        f"{quoted(comparison.summary.data.positive)} as the positive class.",
        _threshold(outcome),
        f"Sensitivity, specificity and predictive values have 95% Wilson intervals{dependent}, and "
        "likelihood ratios have intervals on the log scale.",
        "A column's importance is the score lost when it is permuted among the held-out rows.",
        "Subgroups of each column were searched for low sensitivity, ROC AUC or accuracy, with a Bonferroni "
        "correction.",
    ]
    if comparison.results[key].probabilistic:
        sentences.append("The calibration slope is that of a logistic regression on the predicted log-odds.")
    return sentences


def _threshold(outcome: Outcome) -> str:
    goal = outcome.goal
    if outcome.threshold is None:
        if outcome.own_threshold is None:
            return "Each row was given its likeliest class."
        return f"The model's own threshold of {outcome.own_threshold:.3g} was used."
    opening = f"The threshold of {outcome.threshold:.15g}"
    if not goal.is_searched:
        return (
            f"{opening} is the share of positive rows."
            if goal.preset == "share"
            else f"{opening} was set by hand."
        )
    if goal.preset == "cost":
        aim = f"the least cost, at {goal.miss_cost:g} for a miss and {goal.alarm_cost:g} for a false alarm"
    else:
        aim = "the best F1" if goal.preset == "f1" else f"a sensitivity of {goal.sensitivity:.0%}"
    return f"{opening} was chosen on those predictions for {aim}, and that choice was itself cross-validated."


def settings(comparison: Comparison) -> list[str]:
    data, experiment = comparison.summary.data, comparison.experiment
    lines = [f"Data: {data.name}, SHA-256 {data.fingerprint}"]
    if isinstance(experiment.data.source, Generated):
        lines.append(f"Generator settings: {_generator_settings(experiment.data.source)}")
    if test := experiment.data.test:
        lines.append(f"Test file: {test.name}, SHA-256 {test.sha256}")
    left_out = ", ".join(f"{name} ({why})" for name, why in data.excluded.items())
    switches = (
        f"{label}: {'yes' if getattr(experiment.protocol, name) else 'no'}"
        for name, (label, _) in SWITCHES.items()
    )
    libraries = ", ".join(f"{name} {installed_version(name)}" for name in LIBRARIES)
    return [
        *lines,
        f"Classes: {', '.join(f'{label} ({count:,})' for label, count in data.classes.items())}",
        f"Columns used: {', '.join(data.features)}",
        f"Columns left out: {left_out or 'none'}",
        f"Split: {comparison.summary.split}, with seed {experiment.protocol.seed}",
        "; ".join(switches),
        *(
            f"{comparison.names[key]}. {in_words(config)}"
            for key, config in experiment.configs.items()
            if config.params
        ),
        f"Versions: Classifier Lab {version()}, Python {python_version()}, {libraries}",
    ]


def _generator_settings(source: Generated) -> str:
    """All of them, since the defaults may change."""
    fields = GENERATORS[source.name].settings
    return "; ".join(
        f"{field.label}: {value_in_words(source.params.get(name, field.default))}"
        for name, field in fields.items()
    )
