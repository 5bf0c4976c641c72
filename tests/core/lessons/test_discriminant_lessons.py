from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from studies import dataset_of, numbers_in, plane_of, study_of

from clflab.core.boundaries.plane import make_plane
from clflab.core.experiment import Data, EvaluationProtocol, Experiment, Generated, ModelConfig, Sample, Split
from clflab.core.judging.comparison import run_experiment
from clflab.core.lessons import gaussians
from clflab.core.lessons.assumptions import THREE, Assumptions, Outcome, check_assumptions, outcome
from clflab.core.lessons.wording import discriminants as words
from clflab.core.lessons.wording.pieces import in_sentence

EXPECTED = {
    "gaussians": "lda",
    "blobs": "lda",
    "heavy_tails": "logistic",
    "outliers": "logistic",
    "unequal": "qda",
    "xor": "qda",
}


def checks_of(source):
    return check_assumptions(study_of(source, hold_out=False))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_checks_find_how_the_data_was_made(name):
    checks = [checks_of(Generated(name, {"seed": seed})) for seed in range(20)]
    assert sum(check.expected == EXPECTED[name] for check in checks) >= 18


@pytest.mark.parametrize("name", EXPECTED)
def test_the_sentence_quotes_the_leaderboard_and_its_model_is_as_good_as_the_best(name):
    for seed in range(3):
        source = Generated(name, {"seed": seed})
        experiment = Experiment(
            Data(source), tuple(map(ModelConfig, THREE)), EvaluationProtocol(Split(repeats=1))
        )
        comparison = run_experiment(experiment, dataset_of(source))
        scores = comparison.leaderboard[comparison.metric]
        checks = checks_of(source)
        sentence = words.prediction(checks, outcome(comparison))
        assert numbers_in(sentence)[0] == pytest.approx(scores.max(), abs=5e-4)
        leaders = "all three" if scores.round(3).nunique() == 1 else in_sentence(scores.idxmax())
        assert leaders in sentence.partition(". ")[2]
        assert scores[checks.expected] > scores.max() - 0.02


@pytest.mark.parametrize(
    ("scores", "behind", "said"),
    [
        ({"lda": 0.9, "qda": 0.8, "logistic": 0.7}, ["qda"], "agrees: LDA is on top, with ROC AUC 0.900."),
        ({"lda": 0.9, "qda": 0.8, "logistic": 0.7}, [], "though the gaps could be chance"),
        ({"lda": 0.9, "qda": 0.9, "logistic": 0.9}, [], "all three are level"),
        ({"qda": 0.9001, "lda": 0.9, "logistic": 0.7}, [], "agrees: QDA and LDA are level"),
        (
            {"qda": 0.9, "lda": 0.89, "logistic": 0.7},
            ["logistic"],
            "0.900 against 0.890, a gap that could be chance",
        ),
        ({"qda": 0.9, "lda": 0.8, "logistic": 0.7}, ["lda"], "disagrees: QDA is on top"),
    ],
)
def test_the_measurement_is_worded_as_it_came_out(scores, behind, said):
    assert said in words.prediction(Assumptions(0, 0, 0, 2, 100, 0.1), Outcome("roc_auc", scores, behind))


def test_the_checks_say_when_they_cannot_tell():
    assert "cannot tell" in words.prediction(checks_of(Generated("unequal", {"columns": 14})), None)


def test_a_column_that_is_constant_in_a_class_gives_finite_checks():
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    table = pd.DataFrame(
        {"a": random.standard_normal(200), "b": np.where(y, 0.1, random.random(200)), "label": y}
    )
    checks = checks_of(table)
    assert 0 <= checks.tails < 0.5
    assert checks.spreads_differ


def test_the_typeset_discriminants_are_the_gaussians_log_odds():
    study = study_of(Sample("iris"))
    plane = make_plane(study, tuple(study.columns[:2]))
    points = plane.shown(plane.study.train.X.dense)
    groups = [points[plane.study.train.y == k] for k in range(3)]
    own = [np.cov(group.T) for group in groups]
    beliefs = gaussians.beliefs(plane, [ModelConfig("lda"), ModelConfig("qda")], 2, 1)
    u, v = points.T
    terms = np.column_stack([u * u, u * v, v * v, u, v, np.ones(len(u))])
    for model_id, covariances in (("qda", own), ("lda", [np.mean(own, axis=0)] * 3)):
        densities = [multivariate_normal(groups[k].mean(axis=0), covariances[k]) for k in (1, 2)]
        assert terms @ beliefs[model_id].log_odds == pytest.approx(
            densities[1].logpdf(points) - densities[0].logpdf(points)
        )
        ring = beliefs[model_id].ellipses.query("label == 'virginica'")[["x", "y"]].to_numpy()
        assert densities[1].pdf(ring) == pytest.approx(0.1 * densities[1].pdf(densities[1].mean))
    lda, qda = words.discriminants(beliefs)
    assert "x_1^2" not in lda.tex
    assert f"{abs(beliefs['qda'].log_odds[1]):.3g}x_1 x_2" in qda.tex
    tiny = replace(beliefs["qda"], log_odds=1e-9 * beliefs["qda"].log_odds)
    (long,) = words.discriminants({"qda": tiny})
    assert [line.count("10^") for line in long.tex.split(r"\\")[1:]] == [2, 2, 2]  # or it leaves the screen


@pytest.mark.parametrize(("prior", "threshold"), [(0.5, 0.5), (0.2, 0.5), (0.7, 0.9)])
def test_the_cut_on_one_column_is_where_ldas_probability_meets_the_threshold(prior, threshold):
    along = gaussians.one_column(study_of(Generated("gaussians")), "x1", prior, threshold)
    lda = along.posteriors.query("model == 'lda'")
    assert np.interp(along.cut, lda["x"], lda["y"]) == pytest.approx(threshold, abs=1e-3)
    assert (along.cut == pytest.approx(np.mean(along.means))) == (prior == threshold)


def test_the_projection_and_the_weights_are_scikit_learns():
    study = study_of(Sample("wine"))
    fit = LinearDiscriminantAnalysis().fit(study.train.X.dense, study.train.y)
    table, shares = gaussians.discriminant_projection(study)
    assert shares == pytest.approx(fit.explained_variance_ratio_)
    assert abs(np.corrcoef(table["x"], fit.transform(study.test.X.dense)[:, 0])[0, 1]) == pytest.approx(1)

    train = (study := plane_of(Generated("correlated")).study).train
    weights = gaussians.paired_weights(study).sort_index()
    assert weights["y"].tolist() == pytest.approx(
        LogisticRegression(tol=1e-10).fit(train.X.dense, train.y).coef_[0], rel=1e-4
    )
    assert weights["x"].tolist() == pytest.approx(
        LinearDiscriminantAnalysis().fit(train.X.dense, train.y).coef_[0], rel=0.02
    )
