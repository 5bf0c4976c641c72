"""Diagnostics: where the models go wrong, and where to put the threshold."""

from functools import partial
from math import isnan

import numpy as np
import streamlit as st

from clflab.app import state
from clflab.app.charts import curves, grids, scores
from clflab.app.charts.colours import model_palette
from clflab.app.components import show, threshold_form, widgets
from clflab.app.jobs.waiting import computed
from clflab.core.boundaries.study import REST
from clflab.core.diagnostics.curves import calibration_curves, roc_curves
from clflab.core.diagnostics.rows import cell_rows, disagreements
from clflab.core.diagnostics.tables import class_table
from clflab.core.diagnostics.thresholds import SEARCHED, Sweep
from clflab.core.errors import InputError
from clflab.core.evaluation.comparison import Comparison
from clflab.core.evaluation.metrics import METRICS
from clflab.core.explain.importance import MAX_COLUMNS, permutation_importance
from clflab.core.text import counted, listed, quoted
from clflab.core.wording import results as wording


def render() -> None:
    st.title("Where do the models go wrong?", anchor=False)
    comparison = state.comparison()
    show.note(wording.task(comparison.summary))
    if not comparison.fitted_models:
        raise InputError("No model besides the baseline has a result; add one in the sidebar.")
    widgets.sections(
        "diagnostics",
        overview=("ROC and confusion", partial(_overview, comparison)),
        threshold=("Threshold", partial(_threshold, comparison)),
        calibration=("Calibration", partial(_calibration, comparison)),
        rows=("Mistakes, row by row", partial(_mistakes, comparison)),
        disagreement=("Disagreements", partial(_disagreements, comparison)),
        importance=("Column importance", partial(_importance, comparison)),
    )


def _overview(comparison: Comparison) -> None:
    summary, classes = comparison.summary, comparison.dataset.classes
    of_class: int | None = comparison.positive
    if len(classes) > 2:
        label = widgets.choice(
            "ROC curves for", "roc", {"": "(all classes, averaged)"} | {name: name for name in classes}
        )
        of_class = classes.index(label) if label else None
    subject = wording.roc_subject(summary) if of_class is None else f"Finding {quoted(classes[of_class])}."
    if len(table := computed(roc_curves, comparison, of_class)):
        show.chart(curves.roc(table, model_palette(summary)), f"{subject} {wording.ROC}")

    show.heading("Confusion matrices")
    rates = widgets.buttons("Show", "cells", {"counts": "Counts", "rates": "Rates"}) == "rates"
    models = [summary.models[key] for key in comparison.fitted_models]
    matrices = [grids.confusion(model.confusion, classes, model.name, rates) for model in models]
    show.charts(matrices, wording.CONFUSION, narrowest=230 if len(classes) < 6 else 330)


def _threshold(comparison: Comparison) -> None:
    key, classes = threshold_form.model(comparison), comparison.dataset.classes
    positive, name = classes[comparison.positive], comparison.names[key]
    found = threshold_form.controls(comparison, key)
    (_, alarms), (misses, hits) = found.table.tolist()
    show.answer(
        f"At a threshold of {found.threshold:.3g}, {name} finds {hits:,} of the {hits + misses:,} "
        f"{quoted(positive)} rows and raises {counted(alarms, 'false alarm')}, for a total cost of "
        f"{found.cost:,.10g}."
    )
    with st.grid(4, min_column_width=130):
        st.metric(
            "Sensitivity", f"{found.sensitivity:.1%}", help="The share of positive rows that are found."
        )
        st.metric(
            "Specificity", f"{found.specificity:.1%}", help="The share of other rows that are left alone."
        )
        st.metric(
            "Precision",
            "n/a" if isnan(found.precision) else f"{found.precision:.1%}",
            help="The share of flagged rows that are positive.",
        )
        st.metric(
            "Cost per row",
            f"{found.cost / found.table.sum():,.3g}",
            help="Misses and false alarms at your two costs.",
        )
    other = classes[1 - comparison.positive] if len(classes) == 2 else REST
    pictures = curves.threshold_curves(
        computed(Sweep, comparison, key).curve(), found, {name: model_palette(comparison.summary)[name]}
    )
    honest = " Each fold is counted at the threshold that the other folds chose." * (
        found.goal.preset in SEARCHED
    )
    show.charts(
        [*pictures, grids.confusion(found.table, [other, positive], "At this threshold")],
        "Held-out rows, with no refit. The red dot is this threshold on the ROC and precision–recall "
        f"curves.{honest}",
        most=3,
    )


def _calibration(comparison: Comparison) -> None:
    summary, keys = comparison.summary, comparison.fitted_models
    if len(table := computed(calibration_curves, comparison, comparison.positive)):
        show.chart(
            curves.calibration(table, model_palette(summary)),
            f"Held-out rows, for {quoted(summary.data.positive)}. On the diagonal, a stated 70% comes true "
            "70% of the time.",
        )
        briers = {summary.models[key].name: summary.models[key].scores["brier"] for key in keys}
        show.note(
            "Brier score (less is better): "
            + listed((f"{n} {b:.3f}" for n, b in briers.items() if b is not None), 20)
            + "."
        )
    if without := [comparison.names[key] for key in keys if not comparison.results[key].probabilistic]:
        show.answer(f"No probabilities, only scores: {listed(without, 20)}.")
        st.button(
            "Calibrate them inside the training folds", on_click=lambda: state.change_protocol(calibrate=True)
        )


def _mistakes(comparison: Comparison) -> None:
    key, classes = threshold_form.model(comparison), comparison.dataset.classes
    counts = np.array(comparison.summary.models[key].confusion)

    def pick(cell: dict[str, int]) -> None:
        widgets.remember("actual", classes[cell["row"]])
        widgets.remember("predicted", classes[cell["column"]])

    matrix = grids.confusion(counts, classes, comparison.names[key], clickable=True)
    show.clickable(
        matrix, f"cells {comparison.key} {key}", pick, "Held-out rows. Click a cell to see its rows."
    )
    worst = divmod(int((counts - np.diag(counts.diagonal())).argmax()), len(classes))
    labels = {label: label for label in classes}
    with widgets.row():
        actual = widgets.choice("True class", "actual", labels, classes[worst[0]])
        predicted = widgets.choice("Predicted as", "predicted", labels, classes[worst[1]])
    show.rows(*computed(cell_rows, comparison, key, classes.index(actual), classes.index(predicted)))
    show.heading("Scores by class")
    show.table(class_table(counts, classes), dict.fromkeys(["Precision", "Recall", "F1"], "%.3f"))


def _disagreements(comparison: Comparison) -> None:
    with widgets.row():
        first = threshold_form.model(comparison)
        others = {key: comparison.names[key] for key in comparison.fitted_models if key != first}
        if not others:
            raise InputError("This needs two models; add another in the sidebar.")
        second = widgets.choice("Against", "rival", others)
    show.rows(*computed(disagreements, comparison, first, second))


def _importance(comparison: Comparison) -> None:
    table = computed(permutation_importance, comparison, threshold_form.model(comparison))
    tried = f", among the {MAX_COLUMNS} most promising" * (len(comparison.dataset.columns) > MAX_COLUMNS)
    show.chart(
        scores.bars(table.head(25), f"{METRICS[comparison.metric].name} lost when shuffled"),
        f"Held-out rows. Each column is shuffled in turn, and the top {min(len(table), 25)} are "
        f"shown{tried}; lines span the folds. Columns that repeat each other share the credit.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
