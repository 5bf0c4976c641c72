"""Export: a link, a report, the model, and predictions for a new file."""

from dataclasses import replace
from functools import partial

import streamlit as st

from clflab.app import state
from clflab.app.components import audit, files, reading_form, show, threshold_form, widgets
from clflab.app.jobs.waiting import computed, result
from clflab.app.report.html import report
from clflab.app.sharing import panel as sharing
from clflab.core.data.table import Table
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.diagnostics.sentences import threshold_in_use
from clflab.core.errors import InputError
from clflab.core.experiment import Data, Reading, Upload, fingerprint
from clflab.core.export.files import to_csv
from clflab.core.export.model_file import load_model, refit
from clflab.core.export.saved_model import SavedModel
from clflab.core.export.script import script
from clflab.core.text import counted, quoted


def render() -> None:
    st.title("Share it and use it", anchor=False)
    widgets.sections(
        "export",
        link=("Share a link", sharing.render),
        files=("Report and tables", _downloads),
        model=("Use the model", _model),
    )


def _downloads() -> None:
    comparison = state.comparison()
    key, goal, with_rows = None, None, False
    with widgets.row():
        if comparison.fitted_models:
            key = threshold_form.model(comparison, "The report describes")
            goal = threshold_form.goal(comparison, key)
            with_rows = st.checkbox(
                "Put the misclassified rows in the report",
                key="rows in the report",
                persist_state="session",
                help="Otherwise it holds no row of the table.",
            )
    thresholds = threshold_form.thresholds(comparison)
    text = script(comparison)

    def leaderboard() -> bytes:
        return to_csv(comparison.leaderboard.reset_index())

    def predictions() -> bytes:
        return to_csv(out_of_fold(comparison, thresholds))

    with widgets.row():
        html = partial(report, comparison, with_rows, key, goal, thresholds=thresholds)
        files.download("Report (HTML)", html, "report.html", "text/html", type="primary")
        files.download("Leaderboard (CSV)", leaderboard, "leaderboard.csv", "text/csv")
        files.download("Held-out predictions (CSV)", predictions, "predictions.csv", "text/csv")
        files.download("Script (Python)", lambda: text, "comparison.py", "text/x-python")
    show.note("The report is one file that opens offline. The script gives the same numbers again:")
    st.code(text, wrap_lines=True)


def _model() -> None:
    scoring = state.session().scoring
    model, identity = _saved_model(scoring.model) if scoring.model else _trained_model()
    show.heading("Score a new file")
    with st.grid(2, min_column_width=260):
        with st.container():
            files.slot("Table to score", "to score", scoring.table, _use_table)
        with st.container():
            label = "A saved model to use instead (optional)"
            files.slot(label, "saved model", scoring.model, _use_saved_model, help="A model.json from here.")
    if scoring.table:
        _score(model, identity, scoring.table)


def _trained_model() -> tuple[SavedModel, str]:
    """The model, and what tells it from any other."""
    comparison = state.comparison()
    key = threshold_form.model(comparison)
    threshold = threshold_form.threshold(comparison, key)
    model = computed(refit, comparison, key, threshold)
    rows = counted(comparison.dataset.training_rows, "row")
    show.answer(f"{model.name}, trained on all {rows}, with {_rule(model)}. {model.note}")
    files.download("Model (JSON)", model.to_bytes, "model.json", "application/json")
    return model, fingerprint(comparison.key, key, threshold)


def _saved_model(file: Upload) -> tuple[SavedModel, str]:
    model = _opened(file)
    show.answer(f"{model.name} from {file.name}, which predicts {quoted(model.target)}, with {_rule(model)}.")
    return model, file.sha256


def _opened(file: Upload) -> SavedModel:
    contents = state.session().files[file.sha256]
    try:
        return result(
            fingerprint("model", file), partial(load_model, contents), "model", "Opening the model…"
        )
    except InputError as error:
        _use_saved_model(None)
        state.refuse(error)
        st.rerun()


def _rule(model: SavedModel) -> str:
    return threshold_in_use(model.threshold, model.classes[model.positive])


def _use_table(file: Upload | None) -> None:
    scoring = state.session().scoring
    scoring.table = file
    scoring.reading = Reading()


def _use_saved_model(file: Upload | None) -> None:
    state.dismiss()  # or the refusal of the last file would seem to be about this one
    state.session().scoring.model = file


def _layout(file: Upload) -> Table | None:
    """For its format and sheets. Its guesses are dropped, since the model's columns can lead to others."""
    try:
        return replace(state.table(Data(file)), reading=Reading())
    except InputError:
        return None


def _score(model: SavedModel, identity: str, file: Upload) -> None:
    visit = state.session()
    reading = visit.scoring.reading

    def reread(reading: Reading) -> None:
        visit.scoring.reading = reading

    widgets.drawer(
        "How the file is read", lambda: reading_form.fields(reading, _layout(file), "score", reread)
    )
    reasons = widgets.switch("Add each row's three main reasons", "reasons")
    scored = result(
        fingerprint(identity, file.sha256, reading, reasons),
        partial(model.predictions, visit.files[file.sha256], reading, reasons=reasons),
        "scores",
        "Scoring…",
    )
    audit.render(scored.notices, None)
    files.download(
        "Predictions (CSV)",
        lambda: to_csv(scored.table, scored.reading),
        "scored.csv",
        "text/csv",
        type="primary",
    )
    show.rows(len(scored.table), scored.preview)


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
