"""The difference between two runs."""

import numpy as np
import pytest

from benchmarks.verdict_tables import shifted, subjects
from clflab.core import compare
from clflab.core.judging.runs import compare_runs

FRAME = shifted(np.random.default_rng(0), 2_000)
MODELS = ["logistic", "qda"]


def run(frame=FRAME, **options):
    return compare(frame, "label", **{"models": MODELS, "positive": 1} | options)


def width(difference, key="logistic"):
    return difference.table.loc[key, "high"] - difference.table.loc[key, "low"]


@pytest.fixture(scope="module")
def pinned():
    return run()


def test_leaving_out_a_column_hurts_only_if_it_tells(pinned):
    idle, telling = (compare_runs(pinned, run(types={name: "ignore"})) for name in ("x4", "x0"))
    assert idle.text.startswith("The change makes no difference that matters.")
    assert idle.changes == ["Leaves out “x4”"]
    assert telling.text.startswith("The change hurts.")
    assert set(telling.table["finding"]) == {"worse"}
    row = telling.table.loc["logistic"]
    assert row["low"] < row["difference"] == pytest.approx(row["after"] - row["before"])


def test_rows_pair_up_across_other_folds_but_not_across_other_data(pinned):
    reshuffled = compare_runs(pinned, run(seed=1))
    other_data = compare_runs(pinned, run(shifted(np.random.default_rng(1), 2_000)))
    low, high = pinned.summary.models["logistic"].intervals["roc_auc"]
    assert (reshuffled.paired, other_data.paired) == (True, False)
    assert width(reshuffled) < (high - low) / 4
    assert width(other_data) == pytest.approx(2**0.5 * (high - low), rel=0.1)
    assert "different data" in other_data.text


def test_a_holdout_is_paired_on_the_rows_that_it_shares(pinned):
    holdout = run(holdout=0.25)
    low, high = holdout.summary.models["logistic"].intervals["roc_auc"]
    # The mean of a quarter of the rows, less the mean of all, has three quarters of the former's variance.
    # Cross-validation doubles that.
    assert width(compare_runs(pinned, holdout)) == pytest.approx((2 * 0.75) ** 0.5 * (high - low), rel=0.1)


def test_subjects_stay_whole_across_other_folds():
    frame = subjects(np.random.default_rng(0), 800)
    before = run(frame, group="subject")
    same, other = (run(frame, group="subject", features=["x1"], seed=seed) for seed in (0, 1))
    assert width(compare_runs(before, other)) == pytest.approx(width(compare_runs(before, same)), rel=0.25)


def test_a_lower_loss_is_better(pinned):
    difference = compare_runs(run(features=["x1"]), run(metric="log_loss"))
    row = difference.table.loc["logistic"]
    assert (row["finding"], row["low"] < row["difference"] < row["high"] < 0) == ("better", True)


def test_another_model_is_compared_with_the_one_that_it_replaces(pinned):
    difference = compare_runs(pinned, run(models=["knn"]))
    assert difference.table.empty
    assert "with Logistic regression to" in difference.text
    assert difference.changes == ["Added KNN", "Removed Logistic regression and QDA"]


def test_other_questions_are_not_compared(pinned):
    renamed = compare(FRAME.rename(columns={"label": "other"}), "other", models=MODELS)
    for after in (renamed, run(positive=0, metric="recall")):
        difference = compare_runs(pinned, after)
        assert difference.table.empty
        assert "cannot be compared" in difference.text
    assert compare_runs(pinned, run(positive=0)).table["difference"].abs().max() < 1e-9
