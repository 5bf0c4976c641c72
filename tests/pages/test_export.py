"""The Export page saves and applies the threshold that it names, and keeps the files that it is given."""

import io

import pandas as pd
import pytest
import streamlit as st
from dashboard import choose, click, go, labelled, open_page, upload, uploaded, visit_of, words
from tables import csv, customers

from clflab.core import compare, load_model, refit
from clflab.core.diagnostics.thresholds import Goal

MODELS = ["logistic"]
TABLE = csv(customers())
NEW = customers(30, seed=3).drop(columns="label")


@pytest.fixture
def downloads(monkeypatch):
    """What each download button would give, by its label."""
    offered = {}
    monkeypatch.setattr(st, "download_button", lambda label, make, *_, **__: offered.update({label: make}))
    return offered


def with_threshold(**data):
    app = open_page("export", uploaded(TABLE, models=MODELS, **data), export="model")
    visit_of(app).thresholds["logistic"] = Goal("manual", 0.2)
    return app.run()


@pytest.mark.parametrize("target", ["label", "région"])
def test_the_saved_model_has_the_threshold_with_two_classes_or_three(target, downloads):
    assert "your threshold of 0.2" in words(with_threshold(target=target))
    assert load_model(downloads["Model (JSON)"]()).threshold == 0.2


def test_a_threshold_does_not_follow_to_another_positive_class_or_file(downloads):
    for change in (
        lambda app: choose(app, "Positive class", "stays"),
        lambda app: upload(app, "other.csv", csv(customers(seed=1))),
    ):
        assert "its own threshold" in words(change(with_threshold()))
        assert load_model(downloads["Model (JSON)"]()).threshold is None


def test_the_banner_gives_the_threshold_of_the_saved_model_in_use():
    saved = refit(compare(TABLE, models=["lda"]), "lda", 0.7).to_bytes()
    app = upload(with_threshold(), "lda.json", saved, "A saved model to use instead (optional)")
    assert "threshold of 0.7" in words(app)
    assert "threshold of 0.2" not in words(app)
    assert "threshold of 0.2" in words(click(app, "Remove"))


def test_a_file_that_is_no_model_is_refused_and_put_aside():
    app = upload(with_threshold(), "lda.json", b"{}", "A saved model to use instead (optional)")
    assert app.error
    assert "threshold of 0.2" in words(app)


def test_the_file_to_score_outlasts_a_look_at_another_page(downloads):
    app = upload(with_threshold(), "new.csv", csv(NEW, sep=";", decimal=","), "Table to score")
    go(go(app, "data"), "export")
    assert "30 rows" in words(app)
    scored = pd.read_csv(io.BytesIO(downloads["Predictions (CSV)"]()), sep=";", decimal=",")
    assert list(scored["spend"]) == list(NEW["spend"])
    assert list(scored["prediction"]) == list(
        load_model(downloads["Model (JSON)"]()).predict(NEW)["prediction"]
    )


def test_rows_in_another_unit_are_scored_with_a_warning(downloads):
    app = upload(with_threshold(), "cents.csv", csv(NEW.assign(spend=NEW["spend"] * 100)), "Table to score")
    assert "“spend”" in words(app)
    assert pd.read_csv(io.BytesIO(downloads["Predictions (CSV)"]()))["warning"].notna().all()


def test_the_model_that_was_given_a_threshold_stays_chosen_when_the_advice_changes():
    app = open_page("diagnostics", uploaded(TABLE, models=["knn"]), diagnostics="threshold", export="model")
    choose(app, "Choose the threshold by", "f1")
    labelled(app.pills, "Models").set_value(["knn", "logistic"]).run()
    assert "Use Logistic regression" in words(go(app, "compare"))
    assert "KNN, trained on all 200 rows, with your threshold" in words(go(app, "export"))
    assert "its own threshold" in words(choose(app, "Model", "logistic"))


def test_a_workbook_to_score_offers_its_sheets():
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        NEW.to_excel(writer, sheet_name="May", index=False)
        NEW[:12].to_excel(writer, sheet_name="June", index=False)
    app = with_threshold()
    visit_of(app).controls.open_drawers.add("How the file is read")
    upload(app, "new.xlsx", workbook.getvalue(), "Table to score")
    assert labelled(app.selectbox, "Sheet").options == ["automatic", "May", "June"]
    assert "Delimiter" not in [box.label for box in app.selectbox]
    assert "12 rows." in words(choose(app, "Sheet", "June"))


def test_a_good_model_file_clears_the_refusal_of_a_bad_one():
    label = "A saved model to use instead (optional)"
    app = upload(with_threshold(), "bad.json", b"{}", label)
    assert app.error
    upload(app, "good.json", refit(compare(TABLE, models=MODELS), "logistic").to_bytes(), label)
    assert not app.error
