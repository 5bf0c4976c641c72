"""The quick form of the sweep: `python tests/sweep.py` runs it on every sample, generator and file."""

import altair
import pytest
from dashboard import SECTIONS, charts, every_section, faults, open_page, uploaded, words
from tables import csv, customers, hostile

from clflab.app.lessons.gallery import LESSONS
from clflab.app.state import Session
from clflab.core import compare
from clflab.core.evaluation import engine
from clflab.core.experiment import Data, Experiment, Generated, Sample

SESSIONS = {
    "iris": lambda: Session(Experiment(Data(Sample("iris")))),
    "three points": lambda: Session(Experiment(Data(Sample("three_points")))),
    "hostile names": lambda: uploaded(csv(hostile())),
    "17 rows of categories": lambda: uploaded(csv(customers(17)[["région", "label"]])),
}


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.mark.parametrize("name", SESSIONS)
def test_every_section_works(name):
    assert [
        (section, found) for section, app in every_section(SESSIONS[name]()) if (found := faults(app))
    ] == []


def test_charts_are_valid_vega_lite():
    seen = set()
    for _, app in every_section(Session(Experiment(Data(Generated("blobs", {"rows": 60, "classes": 3}))))):
        for spec in charts(app):
            for parameter in spec.get("params", []):
                parameter.pop("on", None)  # the stepper's timer, which passes through to Vega
            for layer in spec["layer"]:
                layer["data"]["values"] = []
            if (shape := repr([layer.get("mark") for layer in spec["layer"]])) not in seen:
                seen.add(shape)
                altair.LayerChart.validate(spec)
    assert len(seen) > 20


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_with_a_sentence_and_a_chart(name):
    app = open_page(LESSONS[name].page, query={"lesson": name})
    assert not faults(app)
    assert app.info
    assert charts(app)
    assert app.session_state["session"].experiment.data.source == LESSONS[name].source


def test_the_page_gives_the_numbers_that_python_does():
    board = open_page("compare", uploaded(csv(customers()))).dataframe[0].value
    assert list(board["ROC AUC"]) == list(compare(csv(customers())).leaderboard["roc_auc"])


def test_a_bad_target_keeps_the_data_and_settings():
    app = open_page("compare", uploaded(csv(customers())))
    labelled(app.selectbox, "Target").select("spend").run()
    assert "is a quantity" in words(app)
    assert labelled(app.selectbox, "Target").value == "label"
    assert "Predicting “label”" in words(app)


def test_only_a_changed_model_is_fitted_again(monkeypatch):
    session = uploaded(csv(customers(seed=77)))
    app, fitted, run_fold = open_page("compare", session), [], engine._run_fold
    monkeypatch.setattr(
        engine, "_run_fold", lambda bench, item: fitted.append(item[0].id) or run_fold(bench, item)
    )
    for page in ("data", "diagnostics", "export", "discriminants"):
        open_page(page, session)
    assert fitted == []
    labelled(app.selectbox, "Model to adjust").select("knn").run()
    labelled(app.number_input, "Neighbours k").set_value(3).run()
    assert set(fitted) == {"knn"}


def test_a_notice_is_reversed_in_one_click():
    app = open_page("data", uploaded(csv(customers().assign(id=range(200)))))
    assert "4 columns of 5" in words(app)
    labelled(app.button, "Use anyway").click().run()
    assert "5 columns of 5" in words(app)


def test_labels_that_look_like_streamlits_own_names_are_not_renumbered():
    app = open_page(
        "diagnostics", uploaded(csv(customers().replace({"stays": "view_7", "leaves": "view_3"})))
    )
    shown = charts(app)[-1]["layer"][0]["encoding"]["x"]["scale"]["domain"]
    assert [label.replace("\u2060", "") for label in shown] == ["view_3", "view_7"]


def test_the_sweep_knows_every_section():
    for page, sections in SECTIONS.items():
        assert len(open_page(page, SESSIONS["iris"]()).tabs) == len(sections)
