"""Ties, winners and the recommendation. benchmarks/verdict.py measures their error rates at length."""

import numpy as np
import pytest
from tables import customers

from benchmarks.verdict import winners
from benchmarks.verdict_tables import NOISE, WITH_SIGNAL, curved, shifted
from clflab.core import compare, generated_frame
from clflab.core.diagnostics import tables
from clflab.core.evaluation.inference.contest import Contest
from clflab.core.evaluation.inference.uncertainty import Difference
from clflab.core.evaluation.inference.verdict import judge
from clflab.core.judging.comparison import Comparison

QUICK = ["logistic", "lda", "qda", "knn"]


@pytest.fixture(scope="module")
def result():
    return compare(customers(600), models=[*QUICK, "svm"])


@pytest.fixture
def scripted(result, monkeypatch):
    """A contest with these scores, in which every difference has this standard error."""

    def contest(scores, error):
        monkeypatch.setattr(Contest, "score", lambda self, key: scores[key])
        monkeypatch.setattr(
            Contest, "difference", lambda self, a, b: Difference(scores[a] - scores[b], error, 1e6)
        )
        results = {key: result.results[key] for key in scores}
        return Comparison(result.experiment, result.dataset, result.plan, result.baseline, results).contest

    return contest


def test_noise_seldom_wins_and_a_weak_signal_is_found():
    assert (
        np.mean([winners(NOISE[name], 15, QUICK) for name in ("17 rows", "300 rows", "60 subjects")]) < 0.07
    )
    assert winners(WITH_SIGNAL["300 rows, 10% positive"], 60, ["logistic"]) >= 0.75


@pytest.mark.parametrize(
    ("scores", "error", "recommended"),
    [
        ({"logistic": 0.849, "knn": 0.850}, 0.0001, "logistic"),  # surely behind, but by nothing that matters
        ({"logistic": 0.994, "knn": 0.999}, 0.02, "knn"),  # within the noise, but six times the error
        ({"logistic": 0.84, "knn": 0.85}, 0.03, "logistic"),
        ({"logistic": 0.82, "knn": 0.85}, 0.018, "knn"),  # not significantly worse is no reason
        ({"logistic": 0.80, "qda": 0.849, "knn": 0.85}, 0.001, "qda"),
        ({"logistic": 0.80, "svm": 0.85}, 0.001, "logistic"),  # it alone gives probabilities
        ({"svm": 0.85}, 0.001, "svm"),
    ],
)
def test_the_simplest_model_that_gives_up_nothing_is_recommended(scripted, scores, error, recommended):
    assert judge(scripted(scores, error), held_out=True).recommended == recommended


def test_a_simpler_model_that_is_nearly_as_good_is_pointed_out(scripted):
    near, far = (judge(scripted({"logistic": score, "knn": 0.85}, 0.001), True) for score in (0.846, 0.83))
    assert (near.recommended, near.simpler, far.simpler) == ("knn", "logistic", None)


def test_ties_allow_for_the_top_model_being_the_best_of_many(scripted):
    assert scripted({"logistic": 0.85, "knn": 0.829}, 0.01).tied == []
    assert scripted({"logistic": 0.85, "knn": 0.831}, 0.01).tied == ["knn"]
    crowd = {"logistic": 0.85, "lda": 0.849, "qda": 0.848, "knn": 0.825}
    assert scripted(crowd, 0.01).tied == ["lda", "qda", "knn"]
    # Models that are far behind leave the others' test as it would be without them.
    assert scripted({"logistic": 0.85, "lda": 0.6, "qda": 0.6, "knn": 0.829}, 0.01).tied == []


def test_as_good_is_told_from_too_few_rows(scripted):
    scores = {"logistic": 0.8, "knn": 0.799}
    settled, unsettled = (judge(scripted(scores, error), held_out=True) for error in (0.002, 0.02))
    assert (settled.as_good, settled.rival.needed) == (["knn"], None)
    assert unsettled.as_good == []
    # The interval must shrink from 0.039 to the 0.011 that parts the lead from what matters.
    assert unsettled.rival.needed == pytest.approx(2 * 600 * (1.96 * 0.02 / 0.011) ** 2, rel=0.1)


def test_a_curve_is_recommended_only_where_it_is_needed():
    flat, spirals = (
        compare(generated_frame(name, {"rows": 600}), models=QUICK).summary.verdict
        for name in ("gaussians", "spirals")
    )
    assert flat.recommended == "logistic"
    assert "lda" in {flat.best, *flat.tied}
    assert (spirals.recommended, spirals.tied) == ("knn", [])


def test_a_gain_is_traced_to_the_columns_that_bend():
    result = compare(curved(np.random.default_rng(0), 2_000), models=["logistic", "qda"])
    verdict = result.summary.verdict
    gain = result.contest.score("qda") - result.contest.score("logistic")
    assert len(verdict.gain_through) >= 2
    assert set(verdict.gain_through) <= {"x0", "x1", "x2"}
    assert f"QDA beats the best linear model, Logistic regression, by {gain:.3f}. The gain" in verdict.text


def test_a_polynomial_counts_as_less_simple_than_any_flat_model():
    models = {"curved": "logistic", "flat": "lda"}
    contest = compare(customers(), models=models, params={"curved": {"degree": 2}}).contest
    assert sorted(models, key=contest.complexity) == ["flat", "curved"]


def test_three_classes_are_ranked_by_roc_auc():
    frame = shifted(np.random.default_rng(0), 150, shares=(1 / 3,) * 3, shift=2)
    summary = compare(frame, models=["logistic", "averaged_perceptron"]).summary
    assert summary.metric == "roc_auc"
    # The middle class can be ranked only against the other classes' scores.
    assert summary.models["averaged_perceptron"].scores["roc_auc"] > 0.88


def test_pairs_are_judged_against_the_negligible_difference(result):
    assert set(tables.pairwise(result, 0.5)["finding"]) == {"as good"}
    assert "as good" not in set(tables.pairwise(result, 0)["finding"])
