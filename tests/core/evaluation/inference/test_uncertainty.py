"""Intervals against textbook formulas and known truths. benchmarks/verdict.py measures them at length."""

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from sklearn.model_selection import LeaveOneOut, ShuffleSplit

from benchmarks.dependence import panel
from benchmarks.verdict_tables import shifted, spells, subjects
from clflab.core import compare
from clflab.core.evaluation.inference import tested
from clflab.core.evaluation.inference.spells import correlation_time, cut_spells

TRUE_AUC = stats.norm.cdf(0.8 / 2**0.5)  # of the telling column of `shifted`


def table(rows, seed=0, **options):
    return shifted(np.random.default_rng(seed), rows, **options)


def interval(result, key="logistic", metric="roc_auc"):
    return result.summary.models[key].intervals[metric]


def width(*args):
    low, high = interval(*args)
    return high - low


def test_accuracy_on_a_holdout_has_wilsons_interval():
    result = compare(table(4_000), models=["logistic"], holdout=0.25)
    right = int(np.trace(result.summary.models["logistic"].confusion))
    wilson = stats.binomtest(right, 1_000).proportion_ci(method="wilson")
    assert interval(result, metric="accuracy") == pytest.approx(wilson, abs=1e-4)


def test_a_paired_difference_on_a_holdout_is_the_paired_t_interval():
    result = compare(table(4_000), models=["logistic", "knn"], holdout=0.25, metric="accuracy")
    right = [(result.results[key].predicted == result.y).astype(float) for key in ("logistic", "knn")]
    lead = result.contest.lead("logistic", "knn")
    assert (lead.low, lead.high) == pytest.approx(stats.ttest_rel(*right).confidence_interval(), abs=2e-4)


def test_intervals_cover_and_are_no_wider_than_they_need_be():
    runs = [compare(table(300, seed, columns=1), models=["lda"], repeats=1) for seed in range(80)]
    ends = np.array([interval(result, "lda") for result in runs])
    spread = np.std([result.contest.score("lda") for result in runs])
    assert ((ends[:, 0] <= TRUE_AUC) & (ends[:, 1] >= TRUE_AUC)).mean() >= 0.92
    assert 0.95 < np.diff(ends).mean() / (2 * 1.96 * spread) < 1.3


def test_the_width_does_not_depend_on_the_seed():
    widths = [width(compare(table(2_500), models=["logistic"], seed=seed)) for seed in range(6)]
    assert max(widths) / min(widths) < 1.05


@pytest.mark.parametrize("options", [{}, {"repeats": 1}, {"holdout": 0.5}])
def test_an_erratic_model_has_a_wider_interval(options):
    result = compare(table(1_500), models=["logistic", "perceptron"], **options)
    assert width(result, "perceptron") > 2.5 * width(result)


def test_a_boundary_that_gives_up_on_a_class_is_erratic():
    rare, even = (compare(table(400, shares=s), models=["svm", "lda"]) for s in ((0.93, 0.07), (0.5, 0.5)))
    assert [run.contest.evidence["svm"].erratic for run in (rare, even)] == [True, False]
    assert not rare.contest.evidence["lda"].erratic


def test_copies_of_a_subject_add_nothing():
    people = table(200).assign(subject=np.arange(200))
    once, repeated = (
        compare(people.loc[people.index.repeat(visits)], "label", models=["logistic"], group="subject")
        for visits in (1, 6)
    )
    assert width(repeated) == pytest.approx(width(once), rel=0.1)
    assert repeated.summary.tested.count == 200


def test_errors_in_time_order_count_spells_only_if_labels_last():
    lasting = spells(np.random.default_rng(0), 2_400)
    fleeting = lasting.sample(frac=1, random_state=0).assign(step=np.arange(2_400))
    by_spell, by_row = (compare(t, "label", models=["logistic"], time="step") for t in (lasting, fleeting))
    assert (by_spell.summary.tested.unit, by_row.summary.tested.unit) == ("spell", "row")
    assert "tested spells" in by_spell.summary.verdict.text
    assert "spells, which are runs of consecutive rows" in by_spell.summary.verdict.text
    assert width(by_spell) > 2 * width(by_row)


def test_series_that_run_side_by_side_have_spells_too():
    assert compare(panel(np.random.default_rng(0)), "label", models=["lda"]).summary.tested.unit == "spell"


def test_the_correlation_time_of_an_autoregression():
    noise = np.random.default_rng(0).standard_normal(50_000)
    assert correlation_time(lfilter([1], [1, -0.8], noise)) == pytest.approx(1.8 / 0.2, rel=0.15)
    assert correlation_time(noise) == correlation_time(np.ones(9)) == correlation_time(np.ones(1)) == 1


def test_no_spell_spans_two_folds():
    times = np.random.default_rng(0).permutation(1_000)
    folds = times // 333
    cut = cut_spells(times, times // 10 % 2, folds)
    assert all(len(set(folds[cut == spell])) == 1 for spell in set(cut))
    assert (np.diff(cut[np.argsort(times)]) >= 0).all()


@pytest.mark.parametrize("grouped", [False, True])
def test_a_sample_of_a_large_table_gives_the_same_intervals(monkeypatch, grouped):
    random = np.random.default_rng(0)
    frame = subjects(random, 16_000) if grouped else shifted(random, 16_000, shares=(0.95, 0.05))
    options = {"group": "subject"} if grouped else {}
    whole = compare(frame, "label", models=["lda"], **options)
    expected = [width(whole, "lda", metric) for metric in ("roc_auc", "accuracy", "log_loss")]
    monkeypatch.setattr(tested, "SAMPLED_SCORES", 0)
    sampled = compare(frame, "label", models=["lda"], **options)
    assert len(sampled.contest.design.tested.rows) < 4_200
    widths = [width(sampled, "lda", metric) for metric in ("roc_auc", "accuracy", "log_loss")]
    assert widths == pytest.approx(expected, rel=0.1)


def test_precision_from_a_few_flagged_rows_is_left_open():
    result = compare(table(600, shares=(0.9, 0.1), shift=1.1), models=["logistic"])
    assert 0 < np.array(result.summary.models["logistic"].confusion)[:, 1].sum() < 10
    assert width(result, "logistic", "precision") > 0.5


@pytest.mark.parametrize("cv", [LeaveOneOut(), ShuffleSplit(8, test_size=0.3, random_state=0)])
def test_other_splitters_give_about_the_same_interval(cv):
    frame = table(100, shift=1.2)
    usual, other = (compare(frame, models=["logistic"], **options) for options in ({}, {"cv": cv}))
    assert width(other) == pytest.approx(width(usual), rel=0.4)
    assert "Guessing gets 0.500" in other.summary.verdict.text


def test_the_baseline_has_no_interval():
    assert interval(compare(table(100), models=["baseline", "lda"]), "baseline") == (None, None)
