"""The verdict and the leaderboard say what the numbers are."""

from dataclasses import replace

import numpy as np
import pytest
from tables import customers

from benchmarks.verdict_tables import shifted, subjects
from clflab.core import compare
from clflab.core.wording.leaderboard import readable_leaderboard
from clflab.core.wording.numbers import amount, share
from clflab.core.wording.results import verdict_parts

MODELS = ["baseline", "logistic", "knn"]


def table(rows, **options):
    return shifted(np.random.default_rng(0), rows, **options)


@pytest.fixture(scope="module")
def result():
    return compare(customers(400), models=MODELS)


def test_the_advice_comes_first_and_then_how_good_it_is(result):
    advice, details = verdict_parts(result.summary)
    recall, precision = result.leaderboard.loc["logistic", ["recall", "precision"]]
    low, high = result.summary.models["logistic"].intervals["roc_auc"]
    assert advice == "Use Logistic regression."
    assert f"finds {recall:.0%} of the “leaves” rows, and {precision:.0%} of those it flags" in details[0]
    assert f"between {low:.3f} and {high:.3f}, judging from 400 tested rows" in details[0]
    assert result.summary.verdict.text == " ".join([advice, *details])
    assert result.summary.trusted


def test_six_positives_are_named_as_the_limit():
    frame = table(3_000, shift=0).assign(label=np.arange(3_000) < 6).sample(frac=1, random_state=0)
    frame["x0"] += 2.5 * frame["label"]
    result = compare(frame, "label", models=MODELS[:2])
    ranks = result.results["logistic"].scores[0].argsort().argsort()
    in_top_tenth = (ranks[result.y == 1] >= 2_700).mean()
    assert "only 6 tested “True” rows" in result.summary.verdict.text
    assert f"highest holds {in_top_tenth:.0%} of" in result.summary.verdict.text
    assert "3,000" not in result.summary.verdict.text
    assert not result.summary.trusted


def test_with_no_winner_nothing_is_marked_recommended():
    summary = compare(table(200, shift=0), models=MODELS).summary
    assert (summary.verdict.beats_baseline, summary.verdict.recommended) == (False, "baseline")
    assert summary.verdict.advice.startswith("No model is recommended")
    assert "recommended" not in set(readable_leaderboard(summary)["Standing"])


def test_a_top_model_that_trails_the_baseline_is_not_called_lucky():
    summary = compare(table(200, shift=0), models=MODELS[:2], metric="log_loss").summary
    assert summary.models["logistic"].scores["log_loss"] > summary.models["baseline"].scores["log_loss"]
    assert "luck" not in summary.verdict.text
    assert "lead" not in summary.verdict.text
    assert "Even the top one does no better" in summary.verdict.text


def test_a_textbook_rival_is_not_passed_off_as_a_flexible_one():
    frame = table(1_500, shift=2)
    text = compare(frame, models=["logistic", "lda", "boosting"], repeats=1).summary.verdict.text
    assert "Flexible models gain nothing that matters over Logistic regression. Of all the other" in text


def test_a_signal_that_accuracy_hides_is_pointed_out():
    verdict = compare(table(1_000, shares=(0.95, 0.05)), models=MODELS, metric="accuracy").summary.verdict
    assert not verdict.beats_baseline
    assert "ranking by ROC AUC would show" in verdict.text


def test_training_rows_and_a_test_file_of_one_class_give_no_advice():
    frame = customers()
    own_rows = compare(frame, test=frame, models=MODELS).summary.verdict
    assert (own_rows.beats_baseline, own_rows.recommended) == (False, None)
    assert "training scores" in own_rows.text
    one_class = compare(frame, test=customers(seed=1).query("label == 'stays'"), models=MODELS)
    assert "all have one class" in one_class.summary.verdict.text


def test_the_cautious_reading_leads_and_the_other_follows():
    frame = subjects(np.random.default_rng(0), 800).rename(columns={"subject": "patient_id"})
    summary = compare(frame, "label", models=["lda", "knn"]).summary
    as_rows = compare(frame.drop(columns="patient_id"), "label", models=["knn"], undo=["repeated_subjects"])
    assert (summary.verdict.recommended, summary.other_reading.model) == ("lda", "knn")
    assert "100 tested subjects" in summary.verdict.text
    assert summary.other_reading.score == pytest.approx(as_rows.contest.score("knn"), abs=0.02)
    assert summary.other_reading.score > summary.models["knn"].scores["roc_auc"] + 0.03
    assert f"{summary.other_reading.score:.3f}" in summary.verdict.details[-1]


def test_results_are_provisional_while_a_model_runs(result):
    early = replace(result, results={"logistic": result.results["logistic"]}).summary
    assert (early.verdict.provisional, early.verdict.recommended) == (True, None)
    assert list(readable_leaderboard(early)["Standing"]) == ["provisional", "running", "running"]


def test_the_short_leaderboard_is_part_of_the_whole(result):
    whole, short = (readable_leaderboard(result.summary, short) for short in (False, True))
    assert list(short.columns) == ["ROC AUC", "95% interval", "Standing", "Accuracy", "Precision", "Recall"]
    assert short.equals(whole[short.columns])
    assert short.loc["Logistic regression", "Standing"] == "recommended"


def test_numbers_never_round_to_all_or_nothing():
    assert list(map(share, (0, 0.0004, 0.004, 0.5, 0.996, 0.9999, 1))) == [
        "0%",
        "under 0.1%",
        "0.4%",
        "50%",
        "99.6%",
        "over 99.9%",
        "100%",
    ]
    assert list(map(amount, (0.1, 0.0004, 1e-9))) == ["0.100", "0.0004", "0.0001"]
