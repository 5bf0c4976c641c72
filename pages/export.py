"""Export: a link, a report, the model, and predictions for a new file."""

from functools import partial

import streamlit as st

from clflab.app import state
from clflab.app.components import audit, reading_form, show, threshold_form, widgets
from clflab.app.jobs.waiting import computed, result
from clflab.app.report.html import report
from clflab.app.sharing import panel as sharing
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.evaluation.comparison import Comparison
from clflab.core.experiment import Reading, fingerprint
from clflab.core.export.files import to_csv
from clflab.core.export.model_file import SavedModel, load_model, refit
from clflab.core.export.script import script
from clflab.core.text import counted, quoted

download = partial(st.download_button, on_click="ignore", icon=":material/download:")


def render() -> None:
    st.title("Share it and use it", anchor=False)
    widgets.sections(
        "export",
        link=("Share a link", sharing.render),
        files=("Report and tables", _files),
        model=("Use the model", _model),
    )


def _files() -> None:
    comparison = state.comparison()
    rows = st.checkbox(
        "Put the misclassified rows in the report", help="Otherwise it holds no row of the table."
    )
    with widgets.row():
        download(
            "Report (HTML)", lambda: report(comparison, rows), "report.html", "text/html", type="primary"
        )
        download(
            "Leaderboard (CSV)",
            lambda: to_csv(comparison.leaderboard.reset_index()),
            "leaderboard.csv",
            "text/csv",
        )
        download(
            "Held-out predictions (CSV)",
            lambda: to_csv(out_of_fold(comparison)),
            "predictions.csv",
            "text/csv",
        )
        download("Script (Python)", script(comparison), "comparison.py", "text/x-python")
    show.note("The report is one file that opens offline. The script gives the same numbers again:")
    st.code(script(comparison), wrap_lines=True)


def _model() -> None:
    comparison = state.comparison()
    key = threshold_form.model(comparison)
    threshold = _threshold(comparison, key)
    model = computed(refit, comparison, key, threshold)
    rule = (
        "its own threshold"
        if threshold is None
        else f"your threshold of {threshold:.3g} for {quoted(model.classes[model.positive])}"
    )
    show.answer(
        f"{model.name}, trained on all {counted(comparison.dataset.training_rows, 'row')}, with {rule}. "
        f"{model.note}"
    )
    download("Model (JSON)", model.to_bytes, "model.json", "application/json")

    show.heading("Score a new file")
    with st.grid(2, min_column_width=260):
        new = widgets.file_field("Table to score", key="to score")
        saved = widgets.file_field("A saved model to use instead (optional)", key="saved model")
    identity = fingerprint(comparison.key, key, threshold)
    if saved:
        identity = fingerprint("model", saved.file_id)
        model = result(identity, partial(load_model, saved.getvalue()), "model", "Opening the model…")
        show.note(f"Using {model.name} from {saved.name}, which predicts {quoted(model.target)}.")
    if new:
        _score(model, identity, new.file_id, new.getvalue())


def _score(model: SavedModel, identity: str, file: str, contents: bytes) -> None:
    with st.expander("Change how it is read"):
        reading = st.session_state.setdefault("score readings", {}).get(file, Reading())
        reading_form.fields(
            reading, None, "score", partial(st.session_state["score readings"].__setitem__, file)
        )
    found = result(
        fingerprint(identity, file, reading),
        partial(model.predictions, contents, reading),
        "scores",
        "Scoring…",
    )
    audit.render(found.notices, None)
    download("Predictions (CSV)", lambda: to_csv(found.table), "scored.csv", "text/csv", type="primary")
    show.rows(len(found.table), found.preview)


def _threshold(comparison: Comparison, key: str) -> float | None:
    if len(comparison.dataset.classes) > 2:
        return None
    found = threshold_form.outcome(comparison, key)
    return None if found.goal.preset == "default" else found.threshold


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
