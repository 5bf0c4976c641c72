"""The rows that a model gets wrong, and those that two models class differently."""

import numpy as np

from clflab.core.diagnostics import sentences
from clflab.core.diagnostics.held_out import confusion_at
from clflab.core.diagnostics.rows import cell_rows, disagreements, mistakes
from clflab.core.diagnostics.tables import class_table
from clflab.core.errors import InputError
from clflab.core.export.files import to_csv
from clflab.core.judging.comparison import Comparison

from ..charts.diagnostics import model_confusion
from ..components import files, show, threshold_form, widgets
from ..jobs.waiting import computed


def by_cell(comparison: Comparison, key: str) -> None:
    classes = comparison.dataset.classes
    threshold = threshold_form.threshold(comparison, key)
    counts = confusion_at(comparison, key, threshold)
    show.answer(sentences.right_answers(comparison, key, threshold))

    def pick(cell: dict[str, int]) -> None:
        widgets.remember("actual", classes[cell["row"]])
        widgets.remember("predicted", classes[cell["column"]])

    matrix = model_confusion(comparison, key, threshold, clickable=True)
    name = f"cells {comparison.key} {key} {threshold}"
    show.clickable(matrix, name, pick, "Held-out rows. Click a cell to see its rows.")

    wrong = counts - np.diag(counts.diagonal())
    if len(classes) == 2 and wrong[comparison.positive].any():
        wrong[1 - comparison.positive] = 0  # the misses come first, however many false alarms there are
    first_actual, first_predicted = divmod(int(wrong.argmax()), len(classes))
    labels = {label: label for label in classes}
    with widgets.row():
        actual = widgets.choice("True class", "actual", labels, classes[first_actual])
        predicted = widgets.choice("Predicted as", "predicted", labels, classes[first_predicted])
        files.download(
            "All mistakes (CSV)",
            lambda: to_csv(mistakes(comparison, key, threshold)),
            "mistakes.csv",
            "text/csv",
        )
    show.rows(
        *computed(cell_rows, comparison, key, classes.index(actual), classes.index(predicted), threshold)
    )
    show.heading("Scores by class")
    show.table(class_table(counts, classes), dict.fromkeys(["Precision", "Recall", "F1"], "%.3f"))


def between_models(comparison: Comparison, key: str) -> None:
    others = {other: comparison.names[other] for other in comparison.fitted_models if other != key}
    if not others:
        raise InputError("This needs two models; add another.", setting="models")
    rival = widgets.choice("Against", "rival", others)
    thresholds = {name: threshold_form.threshold(comparison, name) for name in (key, rival)}
    count, rows = computed(disagreements, comparison, key, rival, thresholds)
    label = comparison.dataset.classes[comparison.positive]
    first, second = (
        f"{comparison.names[name]}, at {sentences.threshold_in_use(cut, label)},"
        for name, cut in thresholds.items()
    )
    show.answer(
        f"{first} and {second} class {count:,} of the {len(comparison.y):,} held-out rows differently."
    )
    show.rows(count, rows)
