"""One threshold, on every section of Diagnostics."""

import json
import re

import pandas as pd
from dashboard import charts, choose, go, labelled, open_page, shown, uploaded, visit_of, words
from tables import csv, customers

from clflab.app.charts.spec import subject
from clflab.core.diagnostics.thresholds import Goal


def opened(section):
    visit = uploaded(csv(customers(400)), models=["logistic", "lda"])
    return open_page("diagnostics", visit, diagnostics=section, model="logistic")


def section(app, name):
    visit_of(app).view["diagnostics"] = name
    return app.run()


def test_typed_costs_move_the_threshold_and_every_section_follows():
    app = opened("threshold")
    assert "total cost" not in words(app)
    labelled(app.number_input, "Cost of a miss").set_value(5).run()
    assert "At its own threshold of 0.5," in words(app)
    labelled(app.number_input, "Cost of a false alarm").set_value(1).run()
    assert shown(app, "Choose the threshold by") == "cost"
    threshold, misses, alarms = re.search(
        r"threshold of ([\d.]+), .* misses (\d+) and raises (\d+)", words(app)
    ).groups()
    assert float(threshold) < 0.35
    assert "fairer guide" in words(app)

    section(app, "rows")
    assert f"your threshold of {threshold} " in words(app)
    assert len(app.dataframe[0].value) == int(misses)
    section(app, "overview")
    cells = next(spec for spec in charts(app) if threshold in spec.get("title", {}).get("text", ""))
    assert {int(misses), int(alarms)} < {cell["rows"] for cell in cells["layer"][0]["data"]["values"]}
    for name in ("groups", "disagreement"):
        assert f"your threshold of {threshold} " in words(section(app, name))

    choose(section(app, "threshold"), "Model", "lda")
    assert "At its own threshold of 0.5, LDA" in words(app)
    assert f"At a threshold of {threshold}," in words(choose(app, "Model", "logistic"))


def test_a_goal_from_a_damaged_link_falls_back_to_the_models_own_threshold():
    app = opened("threshold")
    for goal in (
        Goal("nonsense"),
        Goal("manual", 9),
        Goal("cost", miss_cost=-1, alarm_cost=1e300, sensitivity=7),
    ):
        visit_of(app).thresholds = {"logistic": goal}
        assert "At its own threshold" in words(app.run())
        assert not app.exception


def test_the_ranked_list_has_the_rows_that_the_sentence_counts():
    app = opened("gains")
    labelled(app.number_input, "Rows that you can act on").set_value(25).run()
    rows = app.dataframe[0].value
    assert len(rows) == 25
    assert (
        f"25 rows that Logistic regression ranks highest, {(rows['Actual'] == 'leaves').sum()} are"
        in words(app)
    )


def test_with_three_classes_the_threshold_reaches_export():
    table = customers(300)
    table.loc[table["change"] > 1, "label"] = "upgrades"
    app = open_page(
        "diagnostics", uploaded(csv(table), models=["lda"]), diagnostics="threshold", export="model"
    )
    assert "By picking the likeliest class" in words(app)
    labelled(app.slider, "Threshold").set_value(0.2).run()
    assert "At a threshold of 0.2," in words(app)
    assert "threshold of 0.2 for “upgrades”" in words(go(app, "export"))


def test_the_other_models_matrices_come_on_request():
    app = opened("overview")
    assert len(charts(app)) == 2
    labelled(app.main.toggle, "Show the other models' confusion matrices").set_value(True).run()
    assert charts(app)[-1]["title"]["text"] == "LDA"


def test_a_score_that_no_group_has_gets_no_chart():
    table = customers().assign(fee=lambda rows: 25 * (rows["label"] == "leaves"))
    visit = uploaded(csv(table), models=["logistic"], target="label")
    app = choose(open_page("diagnostics", visit, diagnostics="groups"), "Group by", "fee")
    assert list(map(subject, charts(app))) == ["Sensitivity", "Accuracy"]


def test_dates_are_listed_without_a_time_unless_they_have_one():
    table = customers().assign(
        day=pd.date_range("2025-01-01", periods=200),
        moment=pd.date_range("2025-01-01", periods=200, freq="h"),
    )
    app = open_page(
        "diagnostics", uploaded(csv(table), models=["logistic"], target="label"), diagnostics="rows"
    )
    columns = json.loads(app.dataframe[0].proto.columns)
    assert columns["day"]["type_config"]["type"] == "date"
    assert "moment" not in columns
