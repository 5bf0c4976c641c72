"""What Compare puts first, and what a pinned result shows."""

import json

import numpy as np
import pytest
import streamlit as st
from dashboard import (
    charts,
    choose,
    click,
    experiment_on,
    labelled,
    open_page,
    plain,
    uploaded,
    visit_of,
    words,
)
from tables import csv, customers

from clflab.app.charts.spec import subject
from clflab.app.session import Session
from clflab.core import compare
from clflab.core.experiment import Generated

MODELS = ["baseline", "logistic", "lda", "qda", "knn"]


def highlighted(app):
    styles = app.dataframe[0].proto.arrow_data.styler.styles
    return [name for row, name in enumerate(app.dataframe[0].value.index) if f"_row{row}_" in styles]


def test_the_advice_comes_first_and_its_row_stands_out():
    app = open_page("compare", uploaded(csv(customers()), models=MODELS))
    (name,) = highlighted(app)
    assert plain(app.main.success[0].value).startswith(f"#### Use {name}")
    assert app.dataframe[0].value["Standing"][name] == "recommended"


def test_no_row_stands_out_when_none_is_recommended():
    noise = customers().assign(label=np.random.default_rng(1).choice(["a", "b"], 200))
    app = open_page("compare", uploaded(csv(noise), models=MODELS))
    assert "No model is recommended" in words(app)
    assert highlighted(app) == []
    assert "recommended" not in " ".join(app.dataframe[0].value["Standing"])


def test_the_remaining_scores_come_on_request():
    app = open_page("compare", uploaded(csv(customers()), models=MODELS))
    assert "Log loss" not in app.dataframe[0].value
    assert "Log loss" in labelled(app.toggle, "Show every score").set_value(True).run().dataframe[0].value


def test_a_wide_table_gets_its_drivers_and_two_columns_every_boundary():
    wide = open_page("compare", uploaded(csv(customers()), models=MODELS))
    assert (wide.tabs[0].label, len(charts(wide))) == ("What drives it", 1)
    flat = open_page("compare", Session(experiment_on(Generated("moons"), MODELS)))
    (pictures,) = charts(flat)
    shaded = pictures["layer"][0]["data"]["values"]
    assert (flat.tabs[0].label, len(shaded)) == ("Decision boundaries", len(MODELS) - 1)


def test_a_pictures_second_axis_is_not_at_first_a_column_of_two_values():
    table = customers()
    table.insert(0, "member", np.arange(len(table)) % 2)
    app = open_page("compare", uploaded(csv(table), models=["lda"]), compare="boundaries", across="spend")
    assert labelled(app.selectbox, "And").value == "visits"


@pytest.mark.parametrize(("agent", "pinned"), [("iPhone Mobile/15E148", True), ("X11; Linux", False)])
def test_the_models_names_stay_in_sight_on_a_phone(monkeypatch, agent, pinned):
    monkeypatch.setattr(type(st.context), "headers", {"User-Agent": agent})
    app = open_page("compare", uploaded(csv(customers()), models=["lda"]), compare="folds")
    assert json.loads(app.dataframe[0].proto.columns)["Model"]["pinned"] is pinned


def test_a_pinned_result_shows_the_paired_difference_and_what_changed():
    table = csv(customers().assign(id=range(200)))
    session = uploaded(table, models=["logistic", "knn"])
    session.controls.open_drawers.add("Each model's difference")
    app = click(open_page("compare", session), "Pin this result")
    choose(app, "Model to adjust", "knn")
    labelled(app.number_input, "Neighbours k").set_value(1).run()
    assert "Neighbours k" in words(app)
    differences = app.dataframe[0].value.set_index("Model")
    before, after = (compare(table, models=["knn"], params={"knn": {"k": k}}) for k in (None, 1))
    lost = after.leaderboard["roc_auc"]["knn"] - before.leaderboard["roc_auc"]["knn"]
    assert list(differences["Difference"][["Logistic regression", "KNN"]]) == pytest.approx([0, lost])
    assert "paired row by row" in words(app)
    assert visit_of(click(app, "Unpin")).pinned is None


def test_a_tuning_curve_names_its_setting_as_the_sidebar_does():
    app = open_page("compare", uploaded(csv(customers()), models=["knn"]), compare="tuning")
    (curve,) = charts(click(app, "Tune the models"))
    assert subject(curve).endswith("ROC AUC against Neighbours k")
