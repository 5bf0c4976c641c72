"""Our models and the user's own, side by side under the user's names."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from tables import customers

from clflab.core import InputError, compare, refit
from clflab.core.estimators import LogisticClassifier


def pipeline():
    columns = make_column_transformer((StandardScaler(), ["spend", "visits"]), (OneHotEncoder(), ["région"]))
    return make_pipeline(columns, LogisticRegression())


@pytest.fixture(scope="module")
def result():
    models = {
        "ours": "logistic",
        "trees": LGBMClassifier(n_estimators=10, verbose=-1),
        "pipeline": pipeline(),
        "search": GridSearchCV(LogisticRegression(), {"alpha": [0.1, 1]}, cv=2),
        "margins": LinearSVC(),
        "broken": LogisticRegression(alpha=-1),
    }
    return compare(customers(), "label", models=models, params={"ours": {"l2": 2}}, repeats=1)


def test_the_leaderboard_is_indexed_by_the_users_names(result):
    status = result.leaderboard["status"].to_dict()
    assert status == dict.fromkeys(["ours", "trees", "pipeline", "search", "margins"], "ok") | {
        "broken": "failed"
    }
    assert result.to_dict()["models"]["ours"]["params"] == {"l2": 2}


def test_a_pipeline_gets_the_score_that_scikit_learn_gives_it_on_our_folds(result):
    frame = customers()
    expected = cross_val_score(pipeline(), frame, frame["label"], cv=result.splitter, scoring="roc_auc")
    assert result.leaderboard.loc["pipeline", "roc_auc"] == pytest.approx(np.mean(expected))


def test_an_own_model_predicts_but_is_not_saved(result):
    frame = customers()
    model = refit(result, "pipeline")
    expected = pipeline().fit(frame, frame["label"]).predict_proba(frame)[:, 0]
    assert list(model.predict(frame)["probability_leaves"]) == pytest.approx(list(expected))
    with pytest.raises(InputError, match="never code"):
        model.to_bytes()


def test_estimators_in_a_list_go_by_their_class():
    models = ["lda", LogisticClassifier(), LogisticClassifier(l2=50), pipeline()]
    board = compare(customers(), models=models, repeats=1).leaderboard
    assert set(board.index) == {"lda", "LogisticClassifier", "LogisticClassifier_2", "LogisticRegression"}
    assert list(compare(customers(), models=pipeline(), repeats=1).leaderboard.index) == [
        "LogisticRegression"
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"models": [LinearRegression()]}, "not a scikit-learn classifier"),
        ({"models": [LogisticRegression]}, "give an instance"),
        ({"models": 5}, "not a scikit-learn classifier"),
        ({"models": {1: "lda"}}, "name must be some text"),
        ({"models": {"mine": LinearSVC()}, "params": {"mine": {"C": 1}}}, "set its parameters on it"),
    ],
)
def test_what_is_no_classifier_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        compare(customers(), **options)
