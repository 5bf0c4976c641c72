"""Thresholds, the rates that they give, and the rows behind them."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from tables import customers, gaussians

from clflab.core import InputError, compare
from clflab.core.diagnostics import sentences
from clflab.core.diagnostics.rates import rates
from clflab.core.diagnostics.rows import cell_rows, disagreements, mistakes, out_of_fold
from clflab.core.diagnostics.shares import Share
from clflab.core.diagnostics.thresholds import Goal, Sweep

COSTS = {"miss_cost": 5, "alarm_cost": 1}
GOALS = [
    Goal("share"),
    Goal("f1"),
    Goal("sensitivity", sensitivity=0.9),
    Goal("cost", **COSTS),
    Goal("manual", 0.3),
]


@pytest.fixture(scope="module")
def result():
    table = customers(600).assign(customer_id=[f"C{number:04}" for number in range(600)])
    return compare(table, "label", models=["logistic", "knn", "svm"])


@pytest.fixture(scope="module")
def held_out(result):
    rows = out_of_fold(result)
    return rows["actual"] == "leaves", rows["logistic_probability_leaves"]


@pytest.mark.parametrize("goal", GOALS, ids=lambda goal: goal.preset)
def test_the_threshold_as_it_is_written_gives_the_counts_and_the_rows(result, held_out, goal):
    leaves, chance = held_out
    outcome = Sweep(result, "logistic").outcome(goal)
    written = sentences.at_threshold(result, "logistic", outcome).split(",")[0].split()[-1]
    assert len(written) < 8
    assert outcome.counts.table == metrics.confusion_matrix(leaves, chance > float(written)).tolist()
    wrong = mistakes(result, "logistic", outcome.threshold)
    assert (wrong["Actual"] == "leaves").sum() == outcome.counts.misses
    assert (wrong["Actual"] == "stays").sum() == outcome.counts.alarms


def test_a_search_finds_the_best_threshold_and_is_also_scored_on_rows_that_did_not_choose_it(
    result, held_out
):
    leaves, chance = held_out
    sweep, goal = Sweep(result, "logistic"), Goal("cost", **COSTS)
    outcome = sweep.outcome(goal)
    least = min(5 * (leaves & (chance <= cut)).sum() + (~leaves & (chance > cut)).sum() for cut in chance)
    assert least == outcome.counts.cost(goal) < outcome.honest_counts.cost(goal)
    assert outcome.honest_counts.cost(goal) < sweep.outcome(Goal()).counts.cost(goal)
    best_f1 = max(
        2 * p * r / (p + r) for p, r in zip(*metrics.precision_recall_curve(leaves, chance)[:2], strict=True)
    )
    assert metrics.f1_score(leaves, chance > sweep.threshold(Goal("f1"))) == pytest.approx(best_f1)
    assert 0.9 <= sweep.outcome(Goal("sensitivity", sensitivity=0.9)).counts.sensitivity < 0.905


def test_no_cost_is_assumed(result):
    for goal in (Goal(), Goal("cost"), Goal("cost", miss_cost=5)):
        outcome = Sweep(result, "logistic").outcome(goal)
        assert outcome.threshold is None
        assert "cost" not in sentences.at_threshold(result, "logistic", outcome)


def test_a_searched_threshold_stays_a_probability(result):
    sweep = Sweep(result, "knn")
    assert sweep.threshold(Goal("cost", miss_cost=1e6, alarm_cost=0)) == 0
    assert 0.5 < sweep.threshold(Goal("cost", miss_cost=0, alarm_cost=1)) <= 1
    assert sweep.threshold(Goal("manual", 7)) is None


def test_with_class_weights_the_models_own_threshold_is_the_share():
    result = compare(customers(600), models=["logistic"], balanced=True)
    outcome = Sweep(result, "logistic").outcome(Goal())
    assert outcome.own_threshold == pytest.approx(np.mean(result.y == result.positive), abs=0.002)


def test_with_three_classes_the_other_rows_get_the_best_other_class():
    X, y = gaussians(300, classes=3)
    result = compare(X, np.take(["a", "b", "c"], y), models=["lda"], positive="b")
    rows = out_of_fold(result, {"lda": 0.9})
    a, b, c = (rows[f"lda_probability_{label}"] for label in "abc")
    assert list(rows["lda_prediction"]) == list(np.where(b > 0.9, "b", np.where(a > c, "a", "c")))
    assert (rows["lda_prediction"] != out_of_fold(result)["lda_prediction"]).any()


def test_a_lower_threshold_catches_most_defaults(reference):
    sweep = Sweep(compare(reference / "textbook/Default.csv", "default", models=["lda"]), "lda")
    assert sweep.outcome(Goal()).counts.sensitivity == pytest.approx(0.24, abs=0.03)
    assert sweep.outcome(Goal("cost", miss_cost=20, alarm_cost=1)).counts.sensitivity > 0.8


def test_rates_match_their_textbook_formulas(result, held_out):
    leaves, chance = held_out
    (tn, fp), (fn, tp) = metrics.confusion_matrix(leaves, chance > 0.3)
    table = rates(result, "logistic", 0.3)
    for name, hits, others in [
        ("sensitivity", tp, fn),
        ("specificity", tn, fp),
        ("positive_predictive_value", tp, fp),
        ("negative_predictive_value", tn, fn),
    ]:
        test = binomtest(hits, hits + others)
        assert list(table.loc[name]) == pytest.approx([test.statistic, *test.proportion_ci(method="wilson")])
    ratios = metrics.class_likelihood_ratios(leaves, chance > 0.3)
    for name, ratio, (top, bottom) in zip(
        ["positive", "negative"], ratios, [(tp, fp), (fn, tn)], strict=True
    ):
        error = np.sqrt(1 / top - 1 / (tp + fn) + 1 / bottom - 1 / (fp + tn))
        expected = ratio * np.exp(np.array([0, -1.959964, 1.959964]) * error)
        assert list(table.loc[f"{name}_likelihood_ratio"]) == pytest.approx(expected)


def test_predictive_values_follow_a_given_prevalence(result):
    table = rates(result, "logistic", 0.3, prevalence=0.02)
    sensitivity, specificity, positive, negative = table["value"][:4]
    assert positive == pytest.approx(0.02 * sensitivity / (0.02 * sensitivity + 0.98 * (1 - specificity)))
    assert negative == pytest.approx(0.98 * specificity / (0.98 * specificity + 0.02 * (1 - sensitivity)))
    assert ((table["low"] < table["value"]) & (table["value"] < table["high"])).all()
    with pytest.raises(InputError, match="between 0 and 1"):
        rates(result, "logistic", prevalence=2)


@pytest.mark.parametrize("threshold", [0, 0.97, 1])
def test_rates_with_an_empty_cell_can_be_read(result, threshold):
    for prevalence in (None, 0.1):
        readable = sentences.readable_rates(rates(result, "logistic", threshold, prevalence))
        assert not readable.map(lambda cell: "nan" in cell or "inf" in cell).any(axis=None)


def test_copies_of_a_subject_do_not_narrow_an_interval():
    hits = np.random.default_rng(0).random(50) < 0.7
    alone = Share.of(hits, np.ones(50, bool), None)
    repeated = Share.of(hits.repeat(10), np.ones(500, bool), np.arange(50).repeat(10))
    assert (repeated.value, repeated.rows) == pytest.approx((alone.value, 50))


def test_mistakes_show_the_identifier_and_the_probability(result, held_out):
    leaves, chance = held_out
    wrong = mistakes(result, "logistic", 0.3)
    places = np.flatnonzero(leaves != (chance > 0.3))
    assert list(wrong["customer_id"]) == [f"C{place:04}" for place in places]
    assert list(wrong["Probability of leaves"]) == pytest.approx(list(chance[places]))


def test_rows_behind_a_cell_carry_their_lines_in_the_file():
    text = ["Customer export", "", *customers().to_csv(index=False).splitlines()]
    result = compare("\n".join(text).encode(), models=["lda", "knn"])
    count, rows = cell_rows(result, "lda", 0, 1)
    assert count == result.summary.models["lda"].confusion[0][1] == len(rows)
    assert [float(text[line - 1].split(",")[0]) for line in rows["Line"]] == list(rows["spend"])
    differing = disagreements(result, "lda", "knn")[1]
    assert len(differing)
    assert (differing["LDA"] != differing["KNN"]).all()
    assert disagreements(result, "lda", "knn", {"lda": 1, "knn": 1})[0] == 0
