"""Folds, scores and leaks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import compose, impute, linear_model, metrics, pipeline, preprocessing
from tables import customers, gaussians, scores

from clflab.core import InputError, compare
from clflab.core.evaluation import comparison as comparing
from clflab.core.evaluation.engine import Workbench
from clflab.core.evaluation.metrics import METRICS, measure
from clflab.core.evaluation.rows import out_of_fold
from clflab.core.experiment import Entry, Experiment
from clflab.core.export.plain import to_plain
from clflab.core.models import neighbours
from clflab.core.models.registry import MODELS
from clflab.core.models.rules import decide, probabilities


def framed(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def with_gaps(frame):
    return frame.assign(spend=frame["spend"].mask(np.arange(len(frame)) % 9 == 0))


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_match_scikit_learn(classes):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=300)
    raw = (random.normal(size=(classes, 300)) + np.eye(classes)[y].T).round(1)
    raw = raw[1:] - raw[:1] if classes == 2 else raw
    predicted, chances = decide(raw), probabilities(raw).T
    average, ranked, truth = ("binary", raw[0], y) if classes == 2 else ("macro", chances, np.eye(classes)[y])
    expected = [
        metrics.accuracy_score(y, predicted),
        metrics.balanced_accuracy_score(y, predicted),
        *metrics.precision_recall_fscore_support(y, predicted, average=average)[:3],
        metrics.matthews_corrcoef(y, predicted),
        metrics.roc_auc_score(truth, ranked),
        metrics.average_precision_score(truth, ranked),
        metrics.log_loss(y, chances),
        metrics.brier_score_loss(y, chances),
    ]
    assert_allclose(measure(y, raw, True, 1), expected, atol=1e-4 if classes > 2 else 1e-12)


def test_fold_scores_match_a_scikit_learn_pipeline():
    frame = with_gaps(customers())
    result = compare(frame, "label", models=["logistic"])
    numbers = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    columns = compose.make_column_transformer(
        (numbers, ["spend", "visits", "change"]), (preprocessing.OneHotEncoder(), ["région"])
    )
    model, losses = pipeline.make_pipeline(columns, linear_model.LogisticRegression(tol=1e-10)), []
    for fold in range(len(result.plan)):
        train, test = frame.iloc[result.plan.training_rows(fold)], frame.iloc[result.plan.test_rows(fold)]
        losses.append(metrics.log_loss(test["label"], model.fit(train, train["label"]).predict_proba(test)))
    assert len(losses) == 15
    assert scores(result)["logistic"]["log_loss"] == pytest.approx(np.mean(losses), abs=1e-5)


def test_the_documented_result():
    frame = customers()
    result = compare(frame).to_dict()
    assert result["data"]["classes"] == frame["label"].value_counts().to_dict()
    assert (result["data"]["target"], result["data"]["positive"], result["metric"]) == (
        "label",
        "leaves",
        "roc_auc",
    )
    for model in result["models"].values():
        assert np.sum(model["confusion"], axis=1).tolist() == list(result["data"]["classes"].values())
    assert result["models"]["baseline"]["scores"]["precision"] is None
    assert result["models"]["svm"]["scores"]["log_loss"] is None
    assert compare(framed(*gaussians(classes=3)), models=["lda"]).metric == "balanced_accuracy"


def test_the_seed_decides_everything_also_on_threads():
    frame = framed(*gaussians(3000, 10))
    first, again, other = (scores(compare(frame, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_one_failure_harms_no_other_model(monkeypatch):
    whole = scores(compare(customers(), models=["lda"]))
    monkeypatch.setattr(neighbours.KNN, "_learn", lambda *_: 1 / 0)
    result = compare(customers(), models=["knn", "lda"])
    assert result.summary.models["knn"].status == "failed"
    assert "ZeroDivisionError" in result.summary.models["knn"].reason
    assert scores(result)["lda"] == whole["lda"]


@pytest.mark.parametrize("shape", [(60, 300, 2, 0, 0.6), (120, 3, 2, 0, 30), (90, 200, 3, 0, 0.8)])
def test_wide_and_separable_tables_give_sound_results(shape):
    X, y = gaussians(*shape)
    result = compare(framed(np.column_stack([X, X[:, 0] - X[:, 1]]), y), models=list(MODELS), repeats=1)
    assert set(result.leaderboard["status"]) == {"ok"}
    assert result.leaderboard["roc_auc"].drop("baseline").min() > 0.7


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("options", [{}, {"tune": True, "calibrate": True, "balanced": True}])
def test_held_out_rows_and_labels_never_change_the_model_scored_on_them(name, options):
    result = compare(with_gaps(customers(90)), models=["baseline"], repeats=1, **options)
    dataset, tested = result.dataset, result.plan.test_rows(0)
    entry = Entry(name, {"trees": 5} if name == "boosting" else {})

    def model(changed):
        numbers, levels, y = dataset.features.numbers.copy(), dataset.features.codes.copy(), dataset.y.copy()
        numbers[changed], levels[changed], y[changed] = 1e4, 0, 1 - y[changed]
        altered = replace(dataset, features=replace(dataset.features, numbers=numbers, codes=levels), y=y)
        fold = Workbench(altered, result.plan, result.experiment.protocol).fold(0)
        return to_plain([fold.trainer.encoder, fold.fit(entry).rule])

    assert model(tested) == model([]) != model(result.plan.training_rows(0)[:1])


def test_a_test_files_rows_cannot_change_each_others_predictions():
    train, test = with_gaps(customers()), with_gaps(customers(60, seed=1))
    spoiled = pd.concat([test, test.assign(spend=1e9, région="new", label="leaves")])
    first, second = (
        out_of_fold(compare(train, test=rows, tune=True, calibrate=True)) for rows in (test, spoiled)
    )
    pd.testing.assert_frame_equal(first, second[:60])


def test_folds_are_stratified_and_test_each_row_once_per_repeat():
    result = compare(customers(203), models=["baseline"], folds=4, repeats=2)
    for repeat in (0, 4):
        tested = [result.plan.test_rows(repeat + fold) for fold in range(4)]
        assert_array_equal(np.sort(np.concatenate(tested)), np.arange(203))
        assert np.ptp([np.bincount(result.dataset.y[rows]) for rows in tested], axis=0).max() <= 1


@pytest.mark.parametrize("options", [{}, {"holdout": 0.3}])
def test_groups_stay_on_one_side(options):
    frame = customers().assign(clinic=np.random.default_rng(0).integers(25, size=200))
    result = compare(frame, "label", group="clinic", models=["lda"], **options)
    assert "clinic" in result.summary.split
    assert "clinic" not in result.summary.data.features
    for fold in range(len(result.plan)):
        assert not set(frame["clinic"][result.plan.test_rows(fold)]) & set(
            frame["clinic"][result.plan.training_rows(fold)]
        )


def test_time_order_trains_on_earlier_rows_only():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(50, size=200), "D")
    result = compare(customers().assign(day=days), "label", time="day", models=["logistic"], tune=True)
    assert len(result.plan) == 5
    for fold in range(5):
        assert days[result.plan.training_rows(fold)].max() < days[result.plan.test_rows(fold)].min()


def test_tuning_finds_a_better_setting_but_leaves_a_given_one():
    X, _ = gaussians(300, 2)
    frame = framed(X, (np.sin(5 * X[:, 0]) > 0).astype(int))
    found = compare(
        frame, models=["knn", "knn"], params={"knn_2": {"k": 51}}, tune=True, repeats=1
    ).summary.models
    assert max(found["knn"].tuned["k"]) < 25
    assert found["knn_2"].tuned == {}
    assert found["knn"].scores["roc_auc"] > found["knn_2"].scores["roc_auc"] + 0.1


def test_calibration_and_class_weights_do_their_jobs():
    plain, changed = (scores(compare(customers(600), calibrate=on, balanced=on)) for on in (False, True))
    assert changed["svm"]["log_loss"] == pytest.approx(plain["logistic"]["log_loss"], abs=0.03)
    assert changed["logistic"]["recall"] > plain["logistic"]["recall"] + 0.05


def test_a_slow_model_is_sampled_by_size_and_marked(monkeypatch):
    monkeypatch.setattr(neighbours, "PRODUCTS_PER_FOLD", 1)
    found = compare(framed(*gaussians(4000)), models=["knn", "lda"]).summary.models
    assert (found["knn"].sampled_rows, found["lda"].sampled_rows) == (2000, None)
    assert "2,000" in found["knn"].note


def test_changing_one_setting_refits_only_that_model(monkeypatch):
    dataset, memo, fitted, run = compare(customers(), models=["lda"]).dataset, {}, [], comparing.run_models
    monkeypatch.setattr(
        comparing, "run_models", lambda bench, entries: (fitted.append(entries), run(bench, entries))[1]
    )
    for k in (3, 5):
        comparing.run_experiment(Experiment(models=(Entry("lda"), Entry("knn", {"k": k}))), dataset, memo)
    assert fitted[1] == [Entry("knn", {"k": 5})]


@pytest.mark.parametrize("metric", METRICS)
def test_any_metric_can_rank(metric):
    board = compare(customers(), metric=metric, repeats=1).leaderboard[metric].dropna()
    assert list(board) == sorted(board, reverse=metric not in ("log_loss", "brier"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "nope"}, "no column “nope”"),
        ({"target": "spend"}, "quantity"),
        ({"positive": "maybe"}, "no class “maybe”"),
        ({"models": ["forest"]}, "no model “forest”"),
        ({"models": []}, "models"),
        ({"params": {"knn": {"k": 0}}}, "k must be"),
        ({"params": {"knn": {"n": 3}}}, "no setting “n”"),
        ({"folds": 1}, "folds"),
        ({"metric": "luck"}, "metric"),
        ({"features": ["label"]}, "is the target"),
        ({"split": "group"}, "group column"),
    ],
)
def test_a_bad_setting_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        compare(customers(), **options)
