"""The verdict and the diagnostics. benchmarks/verdict.py measures error rates at length."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import calibration, metrics
from tables import customers

from benchmarks.verdict import LABELS, finds_a_winner, table
from clflab.core import compare, generated_frame
from clflab.core.evaluation import curves
from clflab.core.evaluation.importance import permutation_importance
from clflab.core.evaluation.rows import cell_rows, disagreements, out_of_fold
from clflab.core.evaluation.thresholds import Goal, Sweep
from clflab.core.evaluation.uncertainty import ErrorModel


@pytest.fixture(scope="module")
def result():
    return compare(customers(600), models=["logistic", "knn", "svm"])


def test_noise_seldom_wins_and_a_weak_signal_is_found():
    assert sum(finds_a_winner(shares, 0, seed) for shares in LABELS.values() for seed in range(8)) <= 2
    assert sum(finds_a_winner(LABELS["balanced"], 0.8, seed) for seed in range(10)) >= 9


def test_a_lead_is_nadeau_and_bengios_interval():
    first, second = np.random.default_rng(0).normal(0.8, 0.03, (2, 15))
    lead = ErrorModel(1 / 4, 10**6, 10**6).lead(first, second, "roc_auc", 3)
    error = np.std(first - second, ddof=1) * (1 / 15 + 1 / 4) ** 0.5
    assert (lead.low, lead.high) == pytest.approx(
        stats.t.interval(1 - 0.05 / 3, 14, (first - second).mean(), error)
    )


def test_the_simplest_tied_model_is_recommended_unless_a_curve_is_needed():
    flat, curved = (
        compare(generated_frame(name, {"rows": 600})).summary.verdict for name in ("gaussians", "spirals")
    )
    assert flat.recommended == "logistic"
    assert {"lda", "least_squares"} <= {flat.best, *flat.tied}
    assert (curved.recommended, curved.tied) == ("knn", [])


def test_noise_and_training_rows_recommend_no_model():
    noise = compare(table(np.random.default_rng(1), (0.5, 0.5), 0)).summary.verdict
    assert (noise.beats_baseline, noise.recommended) == (False, "baseline")
    own_rows = compare(customers(), test=customers()).summary.verdict
    assert not own_rows.beats_baseline
    assert "training scores" in own_rows.text


def test_pairs_are_judged_against_the_negligible_difference(result):
    assert set(curves.pairwise(result, 0.5)["finding"]) == {"as good"}
    assert "as good" not in set(curves.pairwise(result, 0)["finding"])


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


def test_importance_is_by_original_column():
    frame = customers(600)
    telling = np.where(
        (frame["label"] == "stays") ^ (np.arange(600) % 10 == 0), "a", pd.Series(["b", "c"] * 300)
    )
    found = permutation_importance(
        compare(frame.assign(plan=telling), "label", models=["lda"]), "lda"
    ).set_index("name")["value"]
    assert found.index[0] == "plan"
    assert abs(found["région"]) < 0.005 < found["plan"]
