"""A change resets nothing else, nothing hidden has an effect, and any change can be undone."""

import numpy as np
import pandas as pd
import pytest
from dashboard import (
    choose,
    click,
    experiment_on,
    go,
    labelled,
    open_page,
    refusals,
    shown,
    upload,
    uploaded,
    visit_of,
    words,
)
from msgspec.structs import replace
from streamlit.testing.v1 import AppTest
from tables import csv, customers
from walk import TABLES

from clflab.app.session import KEY, Session
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.experiment import Generated, Points

MODELS = ["logistic", "knn"]
BY_HAND = Goal("manual", 0.2)


def shops(rows=120, seed=0):
    return customers(rows, seed).assign(shop=np.arange(rows) % 12, day=np.arange(rows) // 2)


def on_shops(page="compare", **data):
    return open_page(page, uploaded(csv(shops()), models=MODELS, target="label", **data))


def called(app, function, *args):
    """Calls a function of `state` as a control's callback would, for controls that AppTest cannot operate."""

    def script(function, args):
        from clflab.app import state

        getattr(state, function)(*args)

    caller = AppTest.from_function(script, args=(function, args))
    caller.session_state[KEY] = visit_of(app)
    assert not caller.run().exception
    return app.run()


@pytest.mark.parametrize(("label", "value"), [("Decimal mark", "point"), ("Dates", "day_first")])
def test_a_reading_setting_keeps_the_time_split(label, value):
    app = on_shops("data")
    choose(app, "Split", "time")
    choose(app, "Time column", "day")
    before = visit_of(app).experiment
    choose(app, label, value)
    after = visit_of(app).experiment
    assert after != before
    assert replace(after, data=replace(after.data, reading=before.data.reading)) == before


def test_another_encoding_keeps_the_choices_even_about_a_name_that_it_respells():
    app = on_shops("data", types={"visits": "category", "région": "ignore"})
    choose(app, "Positive class", "stays")
    choose(app, "Encoding", "latin-1")
    data = visit_of(app).experiment.data
    assert data.types == {"visits": "category", "rÃ©gion": "ignore"}
    assert (shown(app, "Target"), shown(app, "Positive class")) == ("label", "stays")


def test_a_choice_that_cannot_be_kept_is_named():
    app = open_page("data", uploaded(csv(customers().replace("stays", "réste")), models=MODELS))
    choose(app, "Positive class", "réste")
    choose(app, "Encoding", "latin-1")
    assert "There is no class “réste” now" in words(app)


def test_by_group_takes_no_column_unasked():
    app = on_shops()
    choose(app, "Split", "group")
    assert shown(app, "Group column") is None
    assert not app.dataframe
    assert "Group column is in the sidebar, under Scoring and splits." in refusals(app)[0]


def test_a_holdout_keeps_the_chosen_group_column():
    app = on_shops()
    choose(app, "Split", "group")
    choose(app, "Group column", "shop")
    for split in ("holdout", "group"):
        choose(app, "Split", split)
        assert visit_of(app).experiment.data.group == shown(app, "Group column") == "shop"
    choose(app, "Split", "folds")
    assert visit_of(app).experiment.data.group is None


def test_the_sidebar_shows_the_split_that_the_audit_chose_and_can_overrule_it():
    app = open_page("compare", uploaded(TABLES["patients.csv"], models=MODELS))
    assert (shown(app, "Split"), shown(app, "Group column")) == ("group", "patient")
    choose(app, "Split", "folds")
    assert shown(app, "Split") == "folds"
    assert "repeated 3 times." in words(app)
    choose(app, "Split", "group")
    assert shown(app, "Group column") == "patient"


def in_time_order():
    walks = np.random.default_rng(0).standard_normal((600, 4)).cumsum(axis=0).round(2)
    frame = pd.DataFrame(walks[:, :3], columns=list("abc")).assign(
        date=pd.date_range("2020-01-01", periods=600), label=np.arange(600) // 40 % 2
    )
    return open_page("data", uploaded(csv(frame), models=MODELS, target="label"))


def test_choosing_a_time_column_ends_a_holdout_since_no_script_could_repeat_both():
    app = choose(in_time_order(), "Split", "holdout")
    choose(app, "Time column", "a")
    assert (shown(app, "Split"), shown(app, "Time column")) == ("time", "a")


def test_the_sidebar_shows_a_time_order_that_the_audit_found():
    app = in_time_order()
    assert (shown(app, "Split"), shown(app, "Time column")) == ("time", "date")
    click(app, "Shuffle the rows")
    assert shown(app, "Split") == "folds"


def test_a_test_file_gives_the_group_column_back_and_its_removal_the_split():
    app = on_shops()
    choose(app, "Split", "group")
    choose(app, "Group column", "shop")
    grouped = visit_of(app).experiment
    assert "from 5 columns" in words(app)
    upload(app, "later.csv", csv(shops(60, 1)), "Separate test file")
    assert "from 6 columns" in words(app)
    click(app, "Remove")
    assert visit_of(app).experiment == grouped


def test_the_test_file_is_shown_exactly_while_it_is_in_use():
    def on_show():
        boxes = [box.value.name for box in app.sidebar.file_uploader if box.value]
        return "later" in " ".join([*boxes, *(line.value for line in app.sidebar.markdown)])

    app = upload(on_shops(), "later.csv", csv(shops(60, 1)), "Separate test file")
    go(app, "data")
    assert on_show()
    upload(app, "other.csv", csv(shops(80, 2)))
    assert visit_of(app).experiment.data.test is None
    assert not on_show()


def test_every_choice_comes_back_with_its_data():
    app = on_shops()
    choose(app, "Split", "group")
    choose(app, "Group column", "shop")
    choose(app, "Positive class", "stays")
    called(app, "set_threshold", "knn", BY_HAND)
    own, before = shown(app, "Data"), visit_of(app).choices
    choose(app, "Data", "sample iris")
    assert (shown(app, "Split"), visit_of(app).thresholds) == ("folds", {})
    choose(app, "Data", own)
    assert visit_of(app).choices == before
    assert shown(app, "Split") == "group"


def test_edited_points_keep_the_positive_class_and_outlast_other_data():
    app = open_page("compare", Session(experiment_on(Generated("moons", {"rows": 40}), MODELS)))
    positive = shown(app, "Positive class")
    (other,) = set(labelled(app.selectbox, "Positive class").options) - {positive}
    points = Points(tuple((float(n), float(n % 7), other if n % 3 == 0 else positive) for n in range(30)))
    called(app, "edit_points", points)
    assert shown(app, "Positive class") == positive  # though it is now the commonest
    choose(app, "Data", "sample iris")
    choose(app, "Data", "points")
    assert visit_of(app).experiment.data.source == points
    assert shown(app, "Positive class") == positive


def test_points_that_no_link_could_hold_are_refused():
    app = open_page("data", Session(experiment_on(Generated("moons", {"rows": 40}), MODELS)))
    digits = np.random.default_rng(0).random((400, 2)).tolist()
    called(app, "edit_points", Points(tuple((x, y, "AB"[x < y]) for x, y in digits)))
    assert "too long for a link" in words(app)
    assert shown(app, "Data") == "generated moons"


def test_the_target_cannot_be_ignored():
    app = on_shops("data")
    called(
        app,
        "propose",
        experiment_on(
            visit_of(app).experiment.data.source, MODELS, target="label", types={"label": "ignore"}
        ),
    )
    assert "“label” is the target, so it cannot be ignored" in words(app)
    assert visit_of(app).experiment.data.types == {}


@pytest.mark.parametrize(("label", "value"), [("Positive class", "stays"), ("Target", "région")])
def test_a_threshold_belongs_to_one_target_and_positive_class(label, value):
    app = called(on_shops(), "set_threshold", "knn", BY_HAND)
    labelled(app.number_input, "Seed").set_value(3).run()
    assert visit_of(app).thresholds == {"knn": BY_HAND}
    choose(app, label, value)
    assert visit_of(app).thresholds == {}
    click(app, "Undo")
    assert visit_of(app).thresholds == {"knn": BY_HAND}


def test_a_threshold_stays_with_its_model_when_a_twin_is_removed():
    app = on_shops()
    choose(app, "Model to adjust", "knn")
    click(app, "Add this model again")
    labelled(app.number_input, "Neighbours k").set_value(3).run()
    called(app, "set_threshold", "knn", Goal("f1"))
    called(app, "set_threshold", "knn_2", BY_HAND)
    labelled(app.pills, "Models").set_value(["logistic", "knn_2"]).run()
    assert visit_of(app).thresholds == {"knn": BY_HAND}


def test_calibration_drops_only_a_cut_off_whose_scale_it_changes():
    app = open_page("data", uploaded(csv(shops()), models=["logistic", "svm"], target="label"))
    visit_of(app).thresholds = dict.fromkeys(["logistic", "svm"], BY_HAND)
    labelled(app.toggle, "Give every model probabilities").set_value(True).run()
    assert visit_of(app).thresholds == {"logistic": BY_HAND}


def test_undo_goes_back_step_by_step_even_past_an_upload():
    app = on_shops()
    steps = [visit_of(app).experiment]
    steps.append(visit_of(choose(app, "Positive class", "stays")).experiment)
    steps.append(visit_of(upload(app, "other.csv", csv(shops(80, 2)))).experiment)
    choose(app, "Data", "sample iris")
    for step in reversed(steps):
        assert visit_of(click(app, "Undo")).experiment == step
    assert "120 rows of table.csv" in words(app)


def test_a_visit_keeps_only_a_few_earlier_files():
    app = on_shops("data")
    for seed in range(1, 6):
        upload(app, f"{seed}.csv", csv(shops(40, seed)))
    assert len(visit_of(app).files) == 3
    offered = [label for label in labelled(app.selectbox, "Data").options if label.endswith(".csv")]
    assert offered == ["5.csv", "4.csv", "3.csv"]


def test_every_run_tells_the_browser_what_each_control_shows():
    """A browser that draws a control late sees only the last run's message about it."""
    app = open_page("training", query={"lesson": "rate"}).run()
    data, models = labelled(app.selectbox, "Data"), labelled(app.pills, "Models")
    assert data.options[data.proto.default] == data.format_func(data.value) != data.options[0]
    assert len(models.proto.default) == len(visit_of(app).experiment.models)


def test_streamlits_own_store_holds_only_the_session_and_widgets():
    app = on_shops()
    for page in ("data", "diagnostics", "export", "compare"):
        go(app, page)
    others = [value for key, value in app.session_state.items() if key != KEY]
    assert [value for value in others if not isinstance(value, str | int | float | list | None)] == []
