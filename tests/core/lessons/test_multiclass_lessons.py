import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import recall_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from studies import numbers_in, plane_of, study_of

from clflab.core.experiment import Generated, ModelConfig
from clflab.core.lessons import multiclass
from clflab.core.lessons.wording import multiclass as words

LOGISTIC = ModelConfig("logistic")


@pytest.mark.parametrize("seed", range(8))
def test_the_scoreboard_is_scikit_learns_and_the_sentence_names_every_leader(seed):
    study = study_of(Generated("blobs", {"seed": seed, "noise": 1 + seed % 2}))
    board = multiclass.scoreboard(study, multiclass.fit_strategies(study, LOGISTIC))
    train, test = ((rows.X.dense, rows.y) for rows in study.sides.values())
    base = LogisticRegression(tol=1e-10)
    ova = OneVsRestClassifier(base).fit(*train)
    claims = (ova.decision_function(test[0]) > 0).sum(axis=1)
    for strategy, fit in (
        ("ova", ova),
        ("ovo", OneVsOneClassifier(base).fit(*train)),
        ("softmax", base.fit(*train)),
    ):
        assert board["accuracy"][strategy] == pytest.approx(fit.score(*test))
    sentence = words.strategies(study, board).sentence
    expected = [(claims == 0).mean(), (claims > 1).mean(), board["accuracy"].max()]
    assert numbers_in(sentence)[:3] == pytest.approx(expected, abs=5e-4)
    assert (" tie" in sentence) == ((board["accuracy"] == board["accuracy"].max()).sum() > 1)
    assert board["models"].tolist() == [4, 4, 6, 1, 1]


def test_the_middle_of_three_blobs_is_unclaimed():
    plane = plane_of(Generated("blobs", {"classes": 3}))
    votes = multiclass.votes(plane, multiclass.fit_strategies(plane.study, LOGISTIC), np.zeros(2))
    assert (votes.table["ova"] < 0).all()
    assert votes.table["ovo"].sum() == 3
    assert votes.answers["softmax"] == votes.table["softmax"].idxmax()
    assert "no class by hard votes" in words.votes(votes).sentence
    assert multiclass.sub_problems(plane.study)["rows"].tolist() == [210] * 3 + [140] * 3


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("name", "said"), [("line", "A class is masked"), ("blobs", "No class is masked")])
def test_masking_is_claimed_only_where_it_happens(name, said, seed):
    study = study_of(Generated(name, {"classes": 3, "seed": seed}))
    recalls = multiclass.recalls(study, [ModelConfig("least_squares"), ModelConfig("lda")])
    X, y = study.train.X.dense, study.train.y
    expected = recall_score(y, RidgeClassifier().fit(X, y).predict(X), average=None)
    assert recalls["least_squares"].tolist() == pytest.approx(expected)
    assert words.masking(recalls).sentence.startswith(said)
