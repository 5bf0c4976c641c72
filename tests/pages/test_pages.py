"""The quick form of the sweep: `python tests/sweep.py` runs it on every sample, generator and file."""

import json
from functools import cache

import altair
import pytest
from dashboard import (
    charts,
    every_section,
    experiment_on,
    faults,
    labelled,
    open_page,
    refusals,
    uploaded,
    visit_of,
    words,
)
from tables import csv, customers, hostile

from clflab.app.lessons.gallery import LESSONS
from clflab.app.navigation import WORKING_PAGES
from clflab.app.session import Session
from clflab.core import compare
from clflab.core.evaluation import engine
from clflab.core.experiment import Generated, Sample

MODELS = ["logistic", "svm", "knn"]
SESSIONS = {
    "two classes": lambda: Session(experiment_on(Generated("gaussians", {"rows": 120}), MODELS)),
    "three classes": lambda: Session(experiment_on(Generated("blobs", {"rows": 90, "classes": 3}))),
    "three points": lambda: Session(experiment_on(Sample("three_points"), MODELS)),
    "hostile names": lambda: uploaded(csv(hostile()), models=MODELS),
    "17 rows of categories": lambda: uploaded(csv(customers(17)[["région", "label"]]), models=MODELS),
}


@cache
def swept(name):
    """Each section's faults, refusals and charts."""
    sections = every_section(SESSIONS[name]())
    return {section: (faults(app), refusals(app), charts(app)) for section, app in sections}


def refused(name):
    return {section: said for section, (_, said, _) in swept(name).items() if said}


@pytest.mark.parametrize("name", SESSIONS)
def test_no_section_crashes_or_draws_an_empty_chart(name):
    assert {section: wrong for section, (wrong, _, _) in swept(name).items() if wrong} == {}


def test_every_section_works():
    """A section may refuse two classes or three, but not both; and no working page refuses odd names."""
    two, three = refused("two classes"), refused("three classes")
    assert len(swept("two classes")) > 30
    assert {section: said for section, said in two.items() if section in three} == {}
    pages = {section.partition("/")[0] for section in refused("hostile names")}
    assert pages.isdisjoint(WORKING_PAGES)


def structure(value):
    """A spec with its data, numbers and sentences taken out, which leaves what the schema could refuse."""
    if isinstance(value, dict):
        free = ("values", "title", "text", "domain", "range", "description", "expr")
        return {key: type(item).__name__ if key in free else structure(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(structure, value))
    return type(value).__name__ if isinstance(value, int | float) else value


def test_charts_are_valid_vega_lite():
    specs = [
        spec
        for name in ("two classes", "three classes")
        for *_, drawn in swept(name).values()
        for spec in drawn
    ]
    distinct = {json.dumps(structure(spec), sort_keys=True): spec for spec in specs}
    assert len(distinct) > 30
    for spec in distinct.values():
        for parameter in spec.get("params", []):
            parameter.pop("on", None)  # the stepper's timer, which passes through to Vega
        for layer in spec["layer"]:
            layer["data"]["values"] = []
        altair.LayerChart.validate(spec)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_with_a_sentence_and_a_chart(name):
    app = open_page(LESSONS[name].page, query={"lesson": name})
    assert not faults(app)
    assert app.info
    assert charts(app) or app.get("bidi_component")
    assert visit_of(app).experiment.data.source == LESSONS[name].source


def test_the_page_gives_the_numbers_that_python_does():
    board = open_page("compare", uploaded(csv(customers()), models=MODELS)).dataframe[0].value
    assert list(board["ROC AUC"]) == list(compare(csv(customers()), models=MODELS).leaderboard["roc_auc"])


def test_a_bad_target_keeps_the_data_and_settings():
    app = open_page("compare", uploaded(csv(customers()), models=MODELS))
    labelled(app.selectbox, "Target").select("spend").run()
    assert "is a quantity" in words(app)
    assert labelled(app.selectbox, "Target").value == "label"
    assert "Predicting “label”" in words(app)


def test_only_a_changed_model_is_fitted_again(monkeypatch):
    session = uploaded(csv(customers(seed=77)), models=["logistic", "lda", "qda", "knn"])
    app = open_page("compare", session)
    fitted, run_fold = [], engine._run_fold

    def noting(bench, item):
        if bench.dataset.target == "label":  # the server's warm-up may be fitting other data meanwhile
            fitted.append(item[0].id)
        return run_fold(bench, item)

    monkeypatch.setattr(engine, "_run_fold", noting)
    for page in ("data", "diagnostics", "export", "discriminants"):
        open_page(page, session)
    assert fitted == []
    labelled(app.selectbox, "Model to adjust").select("knn").run()
    labelled(app.number_input, "Neighbours k").set_value(3).run()
    assert set(fitted) == {"knn"}


def test_a_notice_is_reversed_in_one_click():
    app = open_page("data", uploaded(csv(customers().assign(id=range(200))), models=MODELS))
    assert "4 of the 5 other columns" in words(app)
    labelled(app.button, "Use anyway").click().run()
    assert "5 of the 5 other columns" in words(app)


def test_labels_that_look_like_streamlits_own_names_are_not_renumbered():
    app = open_page(
        "diagnostics",
        uploaded(csv(customers().replace({"stays": "view_7", "leaves": "view_3"})), models=MODELS),
    )
    shown = charts(app)[-1]["layer"][0]["encoding"]["x"]["scale"]["domain"]
    assert [label.replace("\u2060", "") for label in shown] == ["view_3", "view_7"]
