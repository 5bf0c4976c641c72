"""Acting on a model: above a threshold, or down a ranked list."""

from functools import partial

import streamlit as st

from clflab.core.diagnostics import sentences
from clflab.core.diagnostics.gains import gains, ranked_rows, shortlist, usual_shortlist
from clflab.core.diagnostics.rates import rates
from clflab.core.diagnostics.rows import SHOWN_ROWS
from clflab.core.diagnostics.thresholds import Sweep
from clflab.core.export.files import to_csv
from clflab.core.judging.comparison import Comparison

from ..charts import diagnostics as pictures
from ..components import files, show, threshold_form, widgets
from ..jobs.waiting import computed

PREVALENCE_RANGE = (0.0001, 99.9999)  # in percent


def threshold(comparison: Comparison, key: str) -> None:
    lead = st.container()
    outcome = threshold_form.controls(comparison, key)
    with lead:
        show.answer(sentences.at_threshold(comparison, key, outcome))
    if outcome.goal.preset == "cost" and not outcome.goal.has_costs:
        st.warning("Give both costs to find the least. Until then the model's own threshold is in use.")
    if caution := sentences.honest_estimate(outcome):
        show.note(caution)

    curve = computed(Sweep, comparison, key).curve()
    curves = pictures.threshold_curves(comparison, key, curve, outcome.counts)
    show.charts(
        [*curves, pictures.threshold_confusion(comparison, outcome.counts)],
        "Held-out rows of all folds together, with no refit. The red dots mark this threshold on the ROC and "
        "precision–recall curves.",
        narrowest=280,
        max_columns=3,
    )
    show.heading("As a diagnostic test")
    prevalence = _prevalence(comparison)
    show.text_table(sentences.readable_rates(computed(rates, comparison, key, outcome.threshold, prevalence)))
    where = (
        "the share of positives in this data"
        if prevalence is None
        else f"a prevalence of {100 * prevalence:g}%"
    )
    show.note(f"Held-out rows, at this threshold. The predictive values are for {where}.")


def _prevalence(comparison: Comparison) -> float | None:
    low, high = PREVALENCE_RANGE
    percent = widgets.amount("prevalence", low, high, 0.0) or None
    widgets.optional_number(
        "Prevalence (%)",
        "view prevalence",
        percent,
        lambda typed: widgets.remember("prevalence", typed or 0.0),
        min_value=low,
        max_value=high,
        step=1.0,
        format="%g",
        placeholder=f"{(comparison.y == comparison.positive).mean():.1%} in this data",
        help="The share of positives where the model will be used. It changes only the predictive values.",
        width=widgets.NUMBER_WIDTH,
    )
    return None if percent is None else percent / 100


def ranked_list(comparison: Comparison, key: str) -> None:
    total = len(comparison.y)
    lead = st.container()
    with widgets.row():
        count = widgets.amount("act on", 1, total, usual_shortlist(comparison))
        widgets.bound(
            st.number_input,
            "Rows that you can act on",
            "view act on",
            count,
            partial(widgets.remember, "act on"),
            min_value=1,
            max_value=total,
            width=widgets.NUMBER_WIDTH,
        )
        for label, rows in {"These rows (CSV)": count, "The whole ranked list (CSV)": total}.items():
            files.download(label, partial(_ranked_csv, comparison, key, rows), f"top_{rows}.csv", "text/csv")
    top = computed(shortlist, comparison, key, count)
    with lead:
        show.answer(sentences.acting_on(comparison, key, top))
    table = computed(gains, comparison, key)
    show.pair(
        [pictures.gains_chart(comparison, key, table, top), pictures.lift_chart(comparison, key, table)],
        sentences.GAINS,
    )
    show.rows(count, computed(ranked_rows, comparison, key, min(count, SHOWN_ROWS)))
    show.note("These rows' classes are already known. To rank new rows, score them on the Export page.")


def _ranked_csv(comparison: Comparison, key: str, rows: int) -> bytes:
    return to_csv(ranked_rows(comparison, key, rows))
