"""Folds, scores and leaks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import compose, impute, linear_model, metrics, pipeline, preprocessing
from tables import customers, gaussians, scores

from clflab.core import compare
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.evaluation.engine import Workbench, fold_fit, run_models
from clflab.core.experiment import Experiment, ModelConfig
from clflab.core.export.plain import to_plain
from clflab.core.judging import comparison as comparing
from clflab.core.models import neighbours
from clflab.core.models.parts import challenger
from clflab.core.models.registry import MODELS, TEXTBOOK_MODELS


def framed(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def with_gaps(frame):
    return frame.assign(spend=frame["spend"].mask(np.arange(len(frame)) % 9 == 0))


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


def test_the_seed_decides_everything_also_on_threads():
    frame = framed(*gaussians(3000, 10))
    first, again, other = (
        scores(compare(frame, seed=seed, models=[*TEXTBOOK_MODELS, "blend"], folds=2)) for seed in (1, 1, 2)
    )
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
    result = compare(
        framed(np.column_stack([X, X[:, 0] - X[:, 1]]), y),
        models=list(MODELS),
        params={"forest": {"trees": 20}},
        folds=3,
        repeats=1,
    )
    assert set(result.leaderboard["status"]) == {"ok"}
    assert result.leaderboard["roc_auc"].drop("baseline").min() > 0.7


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("options", [{}, {"tune": True, "calibrate": True, "balanced": True}])
def test_held_out_rows_and_labels_never_change_the_model_scored_on_them(name, options):
    result = compare(with_gaps(customers(90)), models=["baseline"], repeats=1, **options)
    dataset, tested = result.dataset, result.plan.test_rows(0)
    config = ModelConfig(name, {"trees": 5} if name == "forest" else {})

    def model(changed):
        numbers, levels, y = dataset.features.numbers.copy(), dataset.features.codes.copy(), dataset.y.copy()
        numbers[changed], levels[changed], y[changed] = 1e4, 0, 1 - y[changed]
        altered = replace(dataset, features=replace(dataset.features, numbers=numbers, codes=levels), y=y)
        fold = Workbench(altered, result.plan, result.experiment.protocol).fold(0)
        return to_plain([fold.trainer.encoder, fold.fit(config).rule.plain()])

    assert model(tested) == model([]) != model(result.plan.training_rows(0)[:1])


def test_a_test_files_rows_cannot_change_each_others_predictions():
    train, test = with_gaps(customers()), with_gaps(customers(60, seed=1))
    spoiled = pd.concat([test, test.assign(spend=1e9, région="new", label="leaves")])
    first, second = (
        out_of_fold(compare(train, test=rows, models=[*TEXTBOOK_MODELS, "blend"], tune=True, calibrate=True))
        for rows in (test, spoiled)
    )
    pd.testing.assert_frame_equal(first, second[:60])


def test_tuning_finds_a_better_setting_but_leaves_a_given_one():
    X, _ = gaussians(300, 2)
    frame = framed(X, (np.sin(5 * X[:, 0]) > 0).astype(int))
    summaries = compare(
        frame, models=["knn", "knn"], params={"knn_2": {"k": 51}}, tune=True, repeats=1
    ).summary.models
    assert max(summaries["knn"].tuned["k"]) < 25
    assert summaries["knn_2"].tuned == {}
    assert summaries["knn"].scores["roc_auc"] > summaries["knn_2"].scores["roc_auc"] + 0.1


def test_textbook_results_come_first_and_challengers_share_one_stated_sample(monkeypatch):
    monkeypatch.setattr(challenger, "MAX_ROWS", 100)
    monkeypatch.setattr(challenger, "MIN_ROWS", 100)
    result = compare(customers(300), models=["lda"], folds=2, repeats=1)
    configs = [ModelConfig(name) for name in ("blend", "tree", "boosting", "knn", "spline_logistic", "svm")]
    bench = Workbench(result.dataset, result.plan, result.experiment.protocol)
    results = {configs[position].id: model for position, model in run_models(bench, configs)}
    assert set(list(results)[:2]) == {"svm", "knn"}
    assert [results[name].sampled_rows for name in ("boosting", "blend", "knn")] == [100, 100, None]
    assert results["blend"].fits[1].rule.parts[2] is results["boosting"].fits[1].rule


def test_every_repeats_scores_are_kept_in_row_order():
    result = compare(customers(), models=["lda"], repeats=2)
    model, plan = result.results["lda"], result.plan
    rows = plan.test_rows(7)
    fit = fold_fit(Workbench(result.dataset, plan, result.experiment.protocol), ModelConfig("lda"), 7)
    expected = fit.scores(result.dataset.features.take(rows))
    np.testing.assert_allclose(model.repeat_scores[1][:, rows], expected)
    np.testing.assert_array_equal(model.repeat_predicted[1][rows], expected[0] > 0)


def test_a_slow_model_is_sampled_by_size_and_marked(monkeypatch):
    monkeypatch.setattr(neighbours, "PRODUCTS_PER_FOLD", 1)
    summaries = compare(framed(*gaussians(4000)), models=["knn", "lda"]).summary.models
    assert (summaries["knn"].sampled_rows, summaries["lda"].sampled_rows) == (2000, None)
    assert "2,000" in summaries["knn"].note


def test_changing_one_setting_refits_only_that_model(monkeypatch):
    dataset, memo, fitted, run = compare(customers(), models=["lda"]).dataset, {}, [], comparing.run_models
    monkeypatch.setattr(
        comparing, "run_models", lambda bench, configs: (fitted.append(configs), run(bench, configs))[1]
    )
    for k in (3, 5):
        comparing.run_experiment(
            Experiment(models=(ModelConfig("lda"), ModelConfig("knn", {"k": k}))), dataset, memo
        )
    assert fitted[1] == [ModelConfig("knn", {"k": 5})]
