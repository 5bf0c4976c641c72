"""Sentences about a result that the pages, the report and the command line share."""

from ..evaluation.metrics import METRICS
from ..evaluation.summary import Summary
from ..text import counted, quoted

DOTS = "Faint dots are single held-out folds, the thick mark is their mean, and the line is its 95% interval."
ROC = (
    "Held-out rows. Each curve shows every cut-off; nearer the top left is better, and the diagonal is "
    "guessing."
)
CONFUSION = (
    "Held-out rows, each counted once. The diagonal holds the right answers; darker is a larger share of "
    "the true class."
)


def verdict_parts(summary: Summary) -> tuple[str, list[str]]:
    """The advice, and the details that follow it. A stored verdict may be one undivided text."""
    return summary.verdict.advice or summary.verdict.text, summary.verdict.details


def task(summary: Summary) -> str:
    data = summary.data
    classes = (
        f"positive class {quoted(data.positive)}"
        if len(data.classes) == 2
        else f"{len(data.classes)} classes"
    )
    return (
        f"Predicting {quoted(data.target)} ({classes}) from {counted(len(data.features), 'column')} and "
        f"{counted(data.rows_used, 'row')} of {data.name}. Scores come from {summary.split}."
    )


def ranking(summary: Summary) -> str:
    metric = METRICS[summary.metric]
    text = f"Ranked by {metric.name}: {metric.meaning}."
    if len(summary.data.classes) > 2:
        text += " Precision, recall, F1 and the curves' areas are averaged over the classes."
    return text


def roc_subject(summary: Summary) -> str:
    return (
        f"Finding {quoted(summary.data.positive)}."
        if len(summary.data.classes) == 2
        else "Each class against the rest, averaged."
    )


def remarks(summary: Summary) -> list[str]:
    return [
        f"{model.name}: {model.reason or model.note}"
        for model in summary.models.values()
        if model.reason or model.note
    ]
