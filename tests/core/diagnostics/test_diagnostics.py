"""Curves, thresholds and the rows behind them."""

import numpy as np
import pytest
from sklearn import calibration, metrics
from tables import customers

from clflab.core import compare
from clflab.core.diagnostics import curves
from clflab.core.diagnostics.rows import cell_rows, disagreements, out_of_fold
from clflab.core.diagnostics.thresholds import Goal, Sweep


@pytest.fixture(scope="module")
def result():
    return compare(customers(600), models=["logistic", "knn", "svm"])


def test_the_roc_curve_encloses_the_auc():
    result = compare(customers(600), models=["logistic", "knn", "svm"], repeats=1)
    for name, curve in curves.roc_curves(result, result.positive).groupby("series"):
        expected = result.leaderboard.set_index("model").loc[name, "roc_auc"]
        assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(expected, abs=0.003)


def test_calibration_and_thresholds_match_scikit_learn(result):
    rows = out_of_fold(result)
    leaves, chance = rows["actual"] == "leaves", rows["logistic_probability_leaves"]
    found = curves.calibration_curves(result, result.positive).query("series == 'Logistic regression'")
    np.testing.assert_allclose(
        [found["y"], found["x"]], calibration.calibration_curve(leaves, chance, n_bins=10, strategy="uniform")
    )
    outcome = Sweep(result, "logistic").outcome(Goal("manual", 0.3, miss_cost=7))
    assert outcome.table.tolist() == metrics.confusion_matrix(leaves, chance > 0.3).tolist()
    assert outcome.cost == 7 * (leaves & (chance <= 0.3)).sum() + (~leaves & (chance > 0.3)).sum()


def test_a_searched_threshold_is_scored_on_rows_that_did_not_choose_it(result):
    sweep = Sweep(result, "logistic")
    searched = sweep.outcome(Goal("cost"))
    assert searched.threshold == pytest.approx(1 / 6, abs=0.08)
    assert sweep.outcome(Goal("manual", searched.threshold)).cost < searched.cost < sweep.outcome(Goal()).cost
    assert sweep.outcome(Goal("sensitivity", sensitivity=0.9)).sensitivity == pytest.approx(0.9, abs=0.02)


def test_a_lower_threshold_catches_most_defaults(reference):
    sweep = Sweep(compare(reference / "textbook/Default.csv", "default", models=["lda"]), "lda")
    usual, cheap = sweep.outcome(Goal(miss_cost=20)), sweep.outcome(Goal("cost", miss_cost=20))
    assert usual.sensitivity == pytest.approx(0.24, abs=0.03)
    assert cheap.sensitivity > 0.8
    assert cheap.cost < usual.cost / 2


def test_rows_behind_a_cell_carry_their_lines_in_the_file():
    frame = customers()
    text = ["Customer export", "", *frame.to_csv(index=False).splitlines()]
    result = compare("\n".join(text).encode(), models=["lda", "knn"])
    count, rows = cell_rows(result, "lda", 0, 1)
    assert count == result.summary.models["lda"].confusion[0][1] == len(rows)
    assert [float(text[line - 1].split(",")[0]) for line in rows["Line"]] == list(rows["spend"])
    differing = disagreements(result, "lda", "knn")[1]
    assert len(differing)
    assert (differing["LDA"] != differing["KNN"]).all()
