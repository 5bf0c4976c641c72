"""How the models rank the rows, how they class them, and whether their probabilities come true."""

import pandas as pd
import streamlit as st

from clflab.core.diagnostics import sentences
from clflab.core.diagnostics.calibration import calibration, calibration_table
from clflab.core.diagnostics.curves import roc_curves
from clflab.core.judging.comparison import Comparison
from clflab.core.text import quoted
from clflab.core.wording import results as wording

from .. import state
from ..charts import curves, grids
from ..charts.colours import model_palette
from ..charts.diagnostics import calibration_chart, model_confusion
from ..charts.spec import Spec
from ..components import show, threshold_form, widgets
from ..jobs.waiting import computed


def roc_and_confusion(comparison: Comparison, key: str) -> None:
    summary, classes = comparison.summary, comparison.dataset.classes
    thresholds = threshold_form.thresholds(comparison)
    show.answer(sentences.right_answers(comparison, key, thresholds[key]))
    of_class: int | None = comparison.positive
    with widgets.row():
        if len(classes) > 2:
            options = {"": "(all classes, averaged)"} | {name: name for name in classes}
            label = widgets.choice("ROC curves for", "roc", options)
            of_class = classes.index(label) if label else None
        as_rates = widgets.buttons("Show", "cells", {"counts": "Counts", "rates": "Rates"}) == "rates"

    def matrix(name: str) -> Spec:
        return model_confusion(comparison, name, thresholds[name], rates=as_rates)

    table = computed(roc_curves, comparison, of_class)
    with st.grid(2, min_column_width=330, width=show.WIDEST_GRID):
        if len(table):
            subject = (
                wording.roc_subject(summary) if of_class is None else f"Finding {quoted(classes[of_class])}."
            )
            picture = curves.roc(table, model_palette(summary), stressed=comparison.names[key])
            with st.container():
                show.chart(picture, f"{subject} {wording.ROC}")
        with st.container():
            show.chart(matrix(key), wording.CONFUSION)
    # On request, since each chart takes the browser a moment.
    others = [name for name in thresholds if name != key]
    if others and widgets.switch("Show the other models' confusion matrices", "all matrices"):
        narrowest = 230 if len(classes) <= grids.MAX_ROOMY_CLASSES else 330
        show.charts(list(map(matrix, others)), wording.CONFUSION, narrowest=narrowest)


def calibration_section(comparison: Comparison, key: str) -> None:
    if not comparison.results[key].probabilistic:
        show.answer(f"{comparison.names[key]} gives scores, not probabilities, so there is nothing to check.")
        st.button("Give every model probabilities", on_click=lambda: state.change_protocol(calibrate=True))
        return
    show.answer(sentences.calibration_verdict(comparison, key, computed(calibration, comparison, key)))
    with st.grid(2, min_column_width=330):
        with st.container():
            table = computed(calibration_table, comparison, key)
            show.chart(calibration_chart(comparison, key, table), sentences.CALIBRATION)
        with st.container():
            show.table(computed(_every_model, comparison), {"Slope": "%.2f", "Brier score": "%.3f"})
            show.note(
                "A slope under 1 means that the model's probabilities are too extreme, and a slope over 1 "
                "that they are too cautious. The Brier score is their squared error, so lower is better."
            )


def _every_model(comparison: Comparison) -> pd.DataFrame:
    lines = [
        (
            comparison.names[key],
            calibration(comparison, key).slope.mean,
            comparison.summary.models[key].scores["brier"],
        )
        for key in comparison.fitted_models
        if comparison.results[key].probabilistic
    ]
    return pd.DataFrame(lines, columns=["Model", "Slope", "Brier score"])
