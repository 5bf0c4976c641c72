import numpy as np
import pytest
from scipy.stats import norm
from studies import dataset_of, numbers_in, study_of

from clflab.core import compare, sample_frame
from clflab.core.experiment import EvaluationProtocol, Generated, ModelConfig, Sample
from clflab.core.lessons import pitfalls
from clflab.core.lessons.flexibility import neighbour_curve
from clflab.core.lessons.wording import pitfalls as words


@pytest.mark.parametrize("seed", range(10))
def test_overfitting_and_underfitting_are_claimed_where_the_curve_shows_them(seed):
    curve = neighbour_curve(study_of(Generated("moons", {"rows": 600, "noise": 2.2, "seed": seed})))
    errors = curve.errors["held-out"]
    for k in errors.index:
        sentence = words.overfitting(curve, k).sentence
        assert numbers_in(sentence)[:3] == pytest.approx([k, *curve.errors.loc[k]], abs=5e-4)
        if "overfits" in sentence:
            assert errors[errors.index > k].min() < errors[k] - 0.02
        elif "underfits" in sentence:
            assert errors[errors.index < k].min() < errors[k] - 0.02
        else:
            assert errors[k] < errors.min() + 0.03
    assert curve.errors["training"][1] == 0


@pytest.mark.parametrize(("seed", "balanced"), [(0, False), (1, False), (2, True)])
def test_accuracy_and_recall_on_rare_classes_follow_the_gaussians(seed, balanced):
    distance = 2 / pitfalls.RARE_NOISE
    for percent, finding in pitfalls.rare_classes(balanced, seed).items():
        scores = finding.counts
        shift = 0 if balanced else np.log((100 - percent) / percent) / distance
        assert scores.positives == 50 * percent
        assert scores.sensitivity == pytest.approx(norm.cdf(distance / 2 - shift), abs=0.08)
        assert finding.roc_auc == pytest.approx(norm.cdf(distance / 2**0.5), abs=0.05)
        stated = [percent / 100, 1 - percent / 100, scores.accuracy, scores.found, scores.positives]
        assert numbers_in(words.rare_class(scores).sentence) == pytest.approx(stated, abs=5.1e-4)


def test_repeated_subjects_fake_a_score_and_folds_by_subject_do_not():
    runs = [pitfalls.repeated_subjects(10, seed) for seed in range(6)]
    assert min(run.careless["knn"] for run in runs) > 0.75
    assert np.mean([run.careful["knn"] for run in runs]) == pytest.approx(0.5, abs=0.06)
    for run in runs:
        stated = numbers_in(words.repeated_subjects(run, 10).sentence)[-2:]
        assert stated == pytest.approx([run.careless["knn"], run.careful["knn"]], abs=5e-3)
    assert pitfalls.repeated_subjects(1, 0).careless["knn"] < 0.65


@pytest.mark.parametrize("refunded", [0.1, 0.5, 0.9, 1.0])
def test_a_leak_lifts_the_score_as_the_formula_says(refunded):
    for seed in range(2):
        scores = pitfalls.leaked_column(refunded, seed)
        honest = scores.careful["logistic"]
        assert honest == pytest.approx(norm.cdf(0.6 / 2**0.5), abs=0.05)
        assert scores.careless["logistic"] == pytest.approx(refunded + (1 - refunded) * honest, abs=0.03)
        stated = numbers_in(words.leaked_column(scores, refunded).sentence)
        assert stated == pytest.approx([refunded, scores.careless["logistic"], honest], abs=5e-3)


def test_each_of_the_many_splits_is_what_compare_gives_for_that_seed():
    configs = [ModelConfig("logistic"), ModelConfig("knn")]
    splits = pitfalls.many_splits(dataset_of(Sample("iris")), 150, configs, EvaluationProtocol())
    single, folds = splits.accuracies.values()
    board = compare(sample_frame("iris"), models=["logistic", "knn"], holdout=0.25, seed=7).leaderboard
    assert single.loc[7].to_dict() == pytest.approx(board["accuracy"].to_dict())
    assert single["logistic"].std() > 2 * folds["logistic"].std()
    lead = single["logistic"] - single["knn"]
    stated = [20, *single["logistic"].agg(["min", "max"]), (lead > 0).sum(), (lead < 0).sum()]
    stated += folds["logistic"].agg(["min", "max"]).tolist()
    assert numbers_in(words.splits(splits).sentence) == pytest.approx(stated, abs=5.1e-4)
