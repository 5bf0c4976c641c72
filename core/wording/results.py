"""Sentences about a result that the pages, the report and the command line share."""

from ..evaluation.metrics import METRICS
from ..evaluation.summary import Summary
from ..text import counted, quoted

DOTS = (
    "Each faint dot is the score on one held-out fold. The thick mark is their mean, and the line is its 95% "
    "interval."
)
ROC = (
    "Held-out rows. Each point on a curve is one threshold. A curve nearer the top left is better, and "
    "guessing gives the diagonal."
)
CONFUSION = (
    "Held-out rows, each counted once. The right answers are on the diagonal. A darker cell holds a larger "
    "share of its true class."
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
        text += " Precision, recall, F1, ROC AUC and average precision are averaged over the classes."
    return text


def roc_subject(summary: Summary) -> str:
    return (
        f"The curves show how well {quoted(summary.data.positive)} is found."
        if len(summary.data.classes) == 2
        else "Each curve is the average of those for finding each class among the rest."
    )


def remarks(summary: Summary) -> list[str]:
    return [
        f"{model.name}: {model.reason or model.note}"
        for model in summary.models.values()
        if model.reason or model.note
    ]
