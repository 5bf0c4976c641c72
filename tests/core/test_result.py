"""A result's own methods, held to scikit-learn on the predictions that it hands out."""

import subprocess
import sys

import altair as alt
import numpy as np
import pytest
from serving import ROOT
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from tables import customers, hostile

from clflab.app import charts
from clflab.core import InputError, compare

FRAME = customers().assign(key=[f"C{number}" for number in range(200)])
LEAVES = FRAME["label"] == "leaves"


@pytest.fixture(scope="module")
def result():
    models = {
        "ours": "logistic",
        "tree": "tree",
        "mine": LogisticRegression(),
        "bad": LogisticRegression(alpha=-1),
    }
    return compare(FRAME, "label", models=models, repeats=1)


def chances(result, model):
    return result.predictions()[f"{model}_probability_leaves"].to_numpy()


def test_a_method_is_about_the_recommended_model_unless_told(result):
    recommended = result.summary.verdict.recommended
    assert result.importance().equals(result.importance(model=recommended))
    assert not result.importance().equals(result.importance(model="tree"))
    assert set(result.importance(model="mine").index) == {"spend", "visits", "change", "région"}


@pytest.mark.parametrize("model", ["ours", "mine"])
def test_counts_at_a_threshold_agree_everywhere(result, model):
    flagged = chances(result, model) > 0.3
    expected = metrics.confusion_matrix(~LEAVES, ~flagged)
    assert result.confusion(model, 0.3).to_numpy().tolist() == expected.tolist()
    assert list(result.mistakes(model, 0.3)["key"]) == list(FRAME["key"][flagged != LEAVES])
    recall = metrics.recall_score(LEAVES, flagged)
    assert result.rates(model, 0.3).loc["sensitivity", "value"] == pytest.approx(recall)
    assert result.class_scores(model, 0.3).set_index("Class").loc["leaves", "Recall"] == pytest.approx(recall)
    north = FRAME["région"] == "north"
    groups = result.subgroups("région", model, 0.3)
    assert groups.loc["north", "rows"] == north.sum()
    assert groups.loc["north", "accuracy"] == pytest.approx((flagged == LEAVES)[north].mean())


def test_the_best_threshold_costs_least(result):
    values = chances(result, "mine")
    costs = [5 * (LEAVES & (values <= cut)).sum() + (~LEAVES & (values > cut)).sum() for cut in [0, *values]]
    chosen = result.best_threshold("mine", miss_cost=5, alarm_cost=1).loc["chosen"]
    assert 5 * chosen["misses"] + chosen["alarms"] == min(costs)
    assert result.best_threshold(sensitivity=0.9).loc["chosen", "found"] >= 0.9 * LEAVES.sum()


def test_a_rows_contributions_add_up_to_its_log_odds(result):
    chance = chances(result, "ours")[7]
    assert result.contributions("C7", "ours")["contribution"].sum() == pytest.approx(
        np.log(chance / (1 - chance))
    )
    assert result.what_if("C7", "visits", FRAME["visits"][7], "ours") == pytest.approx(chance)


def test_curves_and_lists(result):
    curve = result.roc().query("model == 'mine'")
    assert metrics.auc(curve["fpr"], curve["tpr"]) == pytest.approx(
        result.fold_scores()["mine"].mean(), abs=0.01
    )
    assert list(result.ranked_rows(3, "mine")["key"]) == list(
        FRAME["key"][np.argsort(-chances(result, "mine"))[:3]]
    )
    effect = result.effects("visits", "mine")
    assert effect["value"].is_monotonic_increasing
    assert effect["probability"].is_monotonic_decreasing
    assert result.columns().loc["key", "Used as"] == "left out: identifier"
    assert result.distribution("région").groupby("class")["share"].sum().tolist() == pytest.approx([1, 1])


def test_the_difference_from_an_earlier_run_is_the_loss_without_a_column(result):
    fewer = compare(FRAME, "label", models={"ours": "logistic"}, types={"visits": "ignore"}, repeats=1)
    loss = result.without("visits", "ours").loc["visits", "loss"]
    assert loss > 0.01
    assert fewer.difference(result).table.loc["ours", "difference"] == pytest.approx(-loss, abs=1e-3)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda result: result.importance("knn"), "“knn” was not compared"),
        (lambda result: result.gains("bad"), "“bad” has no result"),
        (lambda result: result.confusion(threshold=30), "not a probability"),
        (lambda result: result.effects("nope"), "no column “nope”"),
        (lambda result: result.subgroups("nope"), "no column “nope”"),
        (lambda result: result.tuning(), "not tuned"),
        (lambda result: result.best_threshold(miss_cost=5), "both costs"),
        (lambda result: charts.boundary(result, axes=("spend", "région")), "must be two of"),
    ],
)
def test_a_slip_is_named(result, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(result)


def test_a_notebook_shows_users_text_as_text():
    frame = hostile()
    result = compare(frame, frame.columns[-1], models={"<i>mine": "lda", "knn": "knn"}, repeats=1)
    html = result._repr_html_()
    assert "&lt;script&gt;alert(1)" in html
    assert "&lt;i&gt;mine" in html
    assert not any(tag in html for tag in ("<script", "<img", "<b>", "<i>"))
    assert f"{result.leaderboard.loc['knn', 'roc_auc']:.3f}" in html


ARGUMENTS = {
    "effects": ["spend"],
    "subgroups": ["région"],
    "contributions": ["C7"],
    "distribution": ["spend"],
}


@pytest.mark.parametrize("name", charts.__all__)
def test_each_picture_is_a_valid_altair_chart_with_data(result, name):
    if name == "tuning":
        result = compare(FRAME, "label", models=["knn"], tune=True, repeats=1)
    chart = getattr(charts, name)(result, *ARGUMENTS.get(name, []))
    assert isinstance(chart, alt.LayerChart)
    spec = chart.to_dict()  # which checks it against the schema
    tables = [layer.get("data", {}).get("values", []) for layer in spec["layer"]]
    assert max(map(len, [*tables, *spec.get("datasets", {}).values()])) > 1


def test_the_pages_do_not_load_altair_and_a_notebook_does_not_load_streamlit():
    program = (
        "import sys; from clflab.app import charts; from clflab.app.charts import curves;"
        "print('altair' in sys.modules); charts.roc;"
        "print('altair' in sys.modules, 'streamlit' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert printed.split() == ["False", "True", "False"]
