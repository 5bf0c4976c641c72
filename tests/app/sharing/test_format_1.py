"""Links and shares of the first release keep their meaning."""

from datetime import timedelta

import pytest
from dashboard import experiment_on, open_page, shown, visit_of, words
from saved_files import rows_of, xlsx
from tables import csv, customers

from clflab.app.choices import Choices
from clflab.app.sharing import links
from clflab.app.sharing.store import Share, store
from clflab.core import compare
from clflab.core.data.sources import describe_upload
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.experiment import Generated, Sample
from clflab.core.export.snapshot import Snapshot

MODELS = ["logistic", "knn"]


def old_link(source, **view):
    return {"x": "1" + links.encode(Choices(experiment_on(source, MODELS), view))[1:]}


@pytest.mark.parametrize(
    ("view", "goals"),
    [
        ({"preset": "cost", "alarm": 2}, dict.fromkeys(MODELS, Goal("cost", miss_cost=5, alarm_cost=2))),
        ({"preset": "manual", "threshold knn": 0.3}, {"knn": Goal("manual", 0.3, 0.8, 5, 1)}),
    ],
)
def test_a_threshold_is_opened(view, goals):
    assert visit_of(open_page("data", query=old_link(Sample("wine"), **view))).thresholds == goals


@pytest.mark.parametrize(
    ("source", "metric"), [(Sample("wine"), "balanced_accuracy"), (Generated(), "roc_auc")]
)
def test_models_are_ranked_as_they_were(source, metric):
    assert shown(open_page("data", query=old_link(source)), "Rank by") == metric


def test_a_link_to_column_importance_opens_explain():
    app = open_page("diagnostics", query=old_link(Sample("wine"), diagnostics="importance"))
    assert visit_of(app).controls.last_page == "explain"


def old_share(contents, result, **data):
    file = describe_upload("table", contents)
    experiment = experiment_on(file, MODELS, **data)
    share = Share(Snapshot.of(result), experiment, files={file.sha256: contents}, version=1)
    return open_page("data", query={"s": store().add(share, timedelta(1)).token})


def test_a_share_keeps_its_metric_and_shows_the_column_that_its_test_file_hid():
    table = csv(customers())
    result = compare(table, "région", models=MODELS, metric="balanced_accuracy")
    app = old_share(table, result, target="région", test=describe_upload("test", table), group="visits")
    assert shown(app, "Rank by") == "balanced_accuracy"
    data = visit_of(app).experiment.data
    assert (data.group, data.types) == (None, {"visits": "ignore"})


def test_a_shared_workbook_opens_the_sheet_that_it_did_and_not_the_active_one():
    book = xlsx({"2023": rows_of(customers(50)), "2024": rows_of(customers(70, seed=1))}, active=1)
    app = old_share(book, compare(book, models=MODELS, reading={"sheet": "2023"}))
    assert "50 of the 50 rows" in words(app)
