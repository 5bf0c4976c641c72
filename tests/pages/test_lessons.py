"""The teaching pages, driven with no browser."""

import re
from urllib.parse import parse_qsl

import pytest
from dashboard import charts, experiment_on, faults, go, labelled, open_page, plain, uploaded, visit_of, words
from studies import numbers_in
from tables import csv, customers

from clflab.app.lessons.gallery import LESSONS, neighbours
from clflab.app.session import Session
from clflab.core import compare
from clflab.core.data.builtin.points import as_points
from clflab.core.experiment import Generated, Sample


def sentence(app):
    return plain(app.main.info[0].value)


def on(source):
    return Session(proposed=experiment_on(source, ["logistic"]))


def test_the_released_lessons_open_what_they_opened():
    released = {
        "updates": ("perceptron", "steps", Sample("three_points")),
        "pocket": ("perceptron", "pocket", Generated("flipped")),
        "surrogate": ("bounds", "losses", Generated("gaussians", {"rows": 2000})),
        "rate": ("training", "rates", Generated("correlated")),
        "ambiguous": ("multiclass", "regions", Generated("blobs", {"classes": 3})),
        "qda": ("discriminants", "sides", Generated("unequal", {"rows": 600})),
    }
    assert {
        name: (LESSONS[name].page, LESSONS[name].section, LESSONS[name].source) for name in released
    } == released


def test_next_leads_through_every_lesson():
    visited = [next(iter(LESSONS))]
    while following := neighbours(LESSONS[visited[-1]].page, LESSONS[visited[-1]].section)[1]:
        visited.append(following)
    assert visited == list(LESSONS)


def test_a_link_carries_the_update_that_is_shown():
    app = open_page("perceptron", query={"lesson": "updates"})
    assert labelled(app.selectbox, "Positive class").value == "1"
    assert "“1” has y = +1" in words(app)
    for _ in range(6):
        labelled(app.button, "Next").click().run()
    opened = open_page("perceptron", query=dict(app.query_params))
    assert sentence(opened).startswith("Update 7: row 3")
    assert "= (1, 1)" in opened.latex[1].value


def test_the_primal_and_dual_sections_count_the_same_updates():
    session = on(Generated("separable", {"margin": 0.001, "rows": 300}))
    said = [sentence(open_page("perceptron", session, perceptron=name)) for name in ("steps", "dual")]
    primal, dual = (re.search(r"stops after (\d+)", text)[1] for text in said)
    assert primal == dual
    assert int(primal) > 100


def test_the_discriminants_sentence_table_and_compare_agree():
    table = csv(customers())
    app = open_page("discriminants", uploaded(table), discriminants="scores")
    board = compare(table, models=["lda", "qda", "logistic"]).leaderboard.set_index("model")["roc_auc"]
    assert app.dataframe[0].value["ROC AUC"][board.index].tolist() == board.tolist()
    assert numbers_in(sentence(app))[0] == pytest.approx(board.max(), abs=5e-4)


def test_training_opens_on_every_iterative_model():
    for spec in (drawn := charts(open_page("training", on(Sample("iris"))))):
        assert len({row["series"] for row in spec["layer"][0]["data"]["values"]}) == 5
    assert len(drawn) == 2


def test_axes_stay_readable_at_the_extremes():
    session = on(Generated("separable"))
    (rates,) = charts(open_page("training", session, training="rates", multiple=300))
    assert rates["layer"][-1]["encoding"]["y"]["scale"]["domain"][1] < 1000
    errors = charts(open_page("training", session, training="degree"))[0]
    assert errors["layer"][-1]["encoding"]["y"]["scale"]["domain"][1] >= 0.05


def test_hand_made_points_are_all_drawn_and_trained_on_everywhere():
    app = open_page("compare", on(as_points(Generated("moons"))))
    for shown in (app, go(open_page("discriminants", visit_of(app)), "discriminants")):
        assert not faults(shown)
        assert "The dots are the 300 training rows used" in words(shown)
    assert "on training rows" in words(app)


def test_the_address_of_an_earlier_lesson_opens_it_again_but_a_stale_one_undoes_nothing():
    app = open_page("perceptron", query={"lesson": "updates"})
    first = sentence(app)
    address = dict(app.query_params)
    labelled(app.button, "Next").click().run()
    second = sentence(app)
    assert sentence(_at(app, address)) == second != first  # a second click, before the address has changed
    assert sentence(_at(app, {"lesson": "pocket"})) != second
    assert sentence(_at(app, address)) == first  # the browser's Back

    labelled(app.button, "Next").click().run()
    (link,) = [link for link in app.sidebar.get("page_link") if link.proto.label == LESSONS["updates"].title]
    assert sentence(_at(app, dict(parse_qsl(link.proto.query_string)))) == first


def _at(app, query):
    app.query_params.clear()
    app.query_params.update(query)
    return go(app, "perceptron")
