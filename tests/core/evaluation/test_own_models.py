"""Users' own estimators in the engine."""

import pickle

import msgspec
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import compose, dummy, impute, linear_model, metrics, model_selection, preprocessing, svm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from tables import customers, scores

from clflab.core import InputError, compare, refit
from clflab.core.estimators import LogisticClassifier
from clflab.core.evaluation.own_models import estimator_config
from clflab.core.experiment import Experiment


def selecting_pipeline():
    numbers = make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.MinMaxScaler())
    columns = compose.make_column_transformer(
        (numbers, ["spend"]), (preprocessing.OneHotEncoder(), ["région"])
    )
    return make_pipeline(columns, linear_model.LogisticRegression())


class Vandal(ClassifierMixin, BaseEstimator):
    """Spoils its input, and gives only labels."""

    def fit(self, X, y):
        X[:] = 0
        return self

    def predict(self, X):
        called = X[:, 0] > 0
        X[:] = 0
        return called.astype(int)


def test_a_bare_estimator_gets_the_encoded_numbers_and_stays_untouched():
    mine = linear_model.LogisticRegression(tol=1e-10)
    models = {"vandal": Vandal(), "ours": "logistic", "mine": mine, "again": LogisticClassifier()}
    result = compare(customers(), "label", models=models, repeats=1)
    for key in ("mine", "again"):
        assert_allclose(result.results[key].scores, result.results["ours"].scores, atol=1e-4)
    assert scores(result)["vandal"]["roc_auc"] > 0.6
    assert not hasattr(mine, "coef_")
    assert mine.random_state is None


@pytest.mark.parametrize("searched", [False, True])
def test_a_pipeline_that_selects_columns_gets_the_tables_own(searched):
    frame = customers()
    frame.loc[::7, "spend"] = np.nan
    model = selecting_pipeline()
    if searched:
        model = model_selection.GridSearchCV(model, {"logisticregression__alpha": [0.1, 10]}, cv=2)
    result = compare(frame, "label", models={"mine": model}, folds=2, repeats=1)
    folds = [(result.plan.training_rows(fold), result.plan.test_rows(fold)) for fold in range(2)]
    expected = model_selection.cross_val_score(model, frame, frame["label"], cv=folds, scoring="neg_log_loss")
    assert scores(result)["mine"]["log_loss"] == pytest.approx(-expected.mean())
    scored = refit(result, "mine").predict(frame)
    assert_allclose(scored["probability_stays"], model.fit(frame, frame["label"]).predict_proba(frame)[:, 1])


def test_a_pipeline_sees_the_users_column_order_and_types():
    random = np.random.default_rng(0)
    frame = customers(120).assign(
        plan=pd.Categorical(random.choice(["a", "b", None], 120)),
        member=random.random(120) < 0.5,
        tier=random.integers(1, 4, 120),
        note=pd.Series(random.choice(["x", "y", np.nan], 120), dtype=object).replace("nan", np.nan),
    )
    frame = frame.iloc[:, ::-1].assign(id=[f"C{n}" for n in range(120)])
    seen = []

    def spend(rows):
        seen.append(rows)
        return rows[["spend"]]

    model = make_pipeline(preprocessing.FunctionTransformer(spend), linear_model.LogisticRegression())
    result = compare(frame, "label", models={"mine": model}, holdout=0.25)
    expected = frame.iloc[result.plan.training_rows(0)].drop(columns="label").assign(id="C0")
    pd.testing.assert_frame_equal(seen[0], expected.reset_index(drop=True))


def test_lightgbm_with_three_classes():
    lightgbm = pytest.importorskip("lightgbm")
    frame = customers(300)
    frame.loc[frame["change"] > 0.8, "label"] = "grows"
    model = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1)
    assert scores(compare(frame, "label", models={"mine": model}, repeats=1))["mine"]["roc_auc"] > 0.8


def test_a_model_with_no_probabilities_is_ranked_weighted_and_calibrated():
    model = make_pipeline(preprocessing.StandardScaler(), svm.LinearSVC())
    frame = customers(600).query("label == 'stays' or index < 200")
    plain, weighted, calibrated = (
        scores(compare(frame, "label", models={"mine": model}, repeats=1, **options))["mine"]
        for options in ({}, {"balanced": True}, {"calibrate": True})
    )
    assert plain["log_loss"] is None
    assert plain["roc_auc"] > 0.8
    assert weighted["recall"] > plain["recall"] + 0.2
    assert calibrated["log_loss"] < 0.4


def test_an_estimators_own_threshold_is_its_decision():
    model = model_selection.FixedThresholdClassifier(linear_model.LogisticRegression(), threshold=0.9)
    result = compare(customers(400), "label", models={"mine": model}, repeats=1).results["mine"]
    assert metrics.accuracy_score(result.scores[0] > np.log(9), result.predicted) > 0.99


def test_one_that_fails_costs_only_its_own_row():
    models = {"broken": dummy.DummyClassifier(strategy="constant"), "lda": "lda"}
    summaries = compare(customers(), "label", models=models, repeats=1).summary.models
    assert (summaries["broken"].status, summaries["lda"].status) == ("failed", "ok")
    assert "constant" in summaries["broken"].reason.lower()


@pytest.mark.parametrize("given", [linear_model.Ridge(), svm.SVC, preprocessing.StandardScaler(), 3])
def test_what_is_no_classifier_is_refused(given):
    with pytest.raises(InputError, match="“mine” is"):
        estimator_config("mine", given)


def test_an_experiment_carries_the_estimator_to_a_worker_but_never_into_text():
    experiment = Experiment(models=(estimator_config("mine", svm.SVC(C=7)),))
    assert pickle.loads(pickle.dumps(experiment)).models[0].estimator.C == 7
    assert msgspec.to_builtins(experiment.models[0]) == {"id": "own", "params": {}, "name": "mine"}
    with pytest.raises((InputError, msgspec.ValidationError), match="no model “own”"):
        msgspec.json.decode(msgspec.json.encode(experiment), type=Experiment)
