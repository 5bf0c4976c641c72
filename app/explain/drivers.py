"""What drives a model."""

import pandas as pd

from clflab.core.explain import sentences
from clflab.core.explain.importance import importance, loss_without
from clflab.core.judging.comparison import Comparison

from ..charts.explain import SHOWN_COLUMNS, importance_chart
from ..components import show, widgets
from ..jobs.waiting import computed

SUMMARY_COLUMNS = 8


def summary(comparison: Comparison) -> None:
    """The sentence and the chart alone, for the recommended model."""
    if key := comparison.summary.verdict.choice:
        _answer(comparison, key, SUMMARY_COLUMNS)
        show.note(sentences.NOT_CAUSES)


def render(comparison: Comparison, key: str) -> None:
    table = _answer(comparison, key, SHOWN_COLUMNS)
    show.table(
        sentences.readable_importance(comparison, table.dropna(subset="importance")), {"Importance": "%.3f"}
    )
    if len(table) > 1:
        show.heading("Could you do without a column?")
        options = {"": "(choose one)"} | {name: name for name in table.index}
        if column := widgets.choice("Train again without", "without", options):
            loss = computed(loss_without, comparison, key, column)
            show.answer(sentences.without_column(comparison, key, column, loss))


def _answer(comparison: Comparison, key: str, shown: int) -> pd.DataFrame:
    table = computed(importance, comparison, key)
    show.answer(sentences.drivers(comparison, key, table))
    if table["importance"].notna().any():
        caption = sentences.how_importance_is_measured(comparison, table, shown)
        show.chart(
            importance_chart(comparison, table, shown), f"{caption} {sentences.stand_in_warning(table)}"
        )
    return table
