"""Spline logistic, boosting, the blend, the tree and the forest."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import ensemble, linear_model, metrics, tree
from tables import gaussians

from clflab.core import estimators as ours
from clflab.core.folds import Dependence
from clflab.core.matrix import Matrix
from clflab.core.models import boosting
from clflab.core.models.blend import Blend, blend_weights
from clflab.core.models.boosting import Boosting
from clflab.core.models.forest import Forest, Tree
from clflab.core.models.logistic import Logistic
from clflab.core.models.parts import tree_inputs
from clflab.core.models.rules import probabilities
from clflab.core.models.splines import SplineLogistic
from clflab.core.models.training import TrainingSet

FLEXIBLE = [SplineLogistic, Boosting, Blend, Tree, Forest]


def mixed(rows, classes=2, seed=0, levels=40):
    """Numbers with telling gaps, a category of many levels and one of two."""
    random = np.random.default_rng(seed)
    X, y = gaussians(rows, 3, classes, seed, shift=0.5)
    gaps = random.random(X.shape) < 0.1 + 0.3 * (y[:, None] == 0)
    level = (
        classes * random.integers(levels // classes, size=rows) + y * (random.random(rows) < 0.6)
    ) % levels
    hot = np.column_stack([3 + level, np.where(random.random(rows) < 0.3 + 0.3 * (y == 1), 3 + levels, -1)])
    return TrainingSet(Matrix(np.where(gaps, 0, X), hot.astype(np.int32), 4 + levels, gaps), y, classes)


def planted(log_odds, rows=1500, seed=0):
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, 3))
    return TrainingSet(Matrix.of(X), (random.random(rows) < expit(log_odds(X))).astype(int), 2)


def roc_auc(model, train, test):
    return metrics.roc_auc_score(test.y, model.learn(train).rule.scores(test.X)[0])


@pytest.mark.parametrize("classes", [2, 3])
def test_boosted_trees_read_out_score_as_scikit_learn_does(classes):
    rule = Boosting().learn(mixed(500, classes)).rule
    new = mixed(300, classes, seed=1).X
    new.hot[::5, 0] = -1  # a level that training never saw
    (trees,) = rule.plain().parts
    assert (trees.level_sets >= 0).any()
    assert set(trees.gaps_left[trees.links[:, 0] >= 0]) == {0, 1}
    assert_allclose(trees.scores(new), rule.scores(new), atol=1e-12)
    inner = trees.links[:, 0] >= 0
    assert_array_equal(trees.cover[inner], trees.cover[trees.links[inner, 1:]].sum(axis=1))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_saved_model_is_the_mean_of_its_boosters(classes, monkeypatch):
    train = replace(mixed(900, classes, levels=12), final=True)
    new = mixed(300, classes, seed=1, levels=12).X
    merged = Boosting().learn(train).rule
    monkeypatch.setattr(tree_inputs.TreeInputs, "same_as", lambda *_: False)
    apart = Boosting().learn(train).rule
    assert len(merged.roots) == sum(len(part.roots) for part in apart.plain().parts)
    assert_allclose(merged.scores(new), apart.scores(new), atol=1e-12)


def test_boosters_that_saw_other_levels_stay_apart():
    train = replace(mixed(300, levels=12), final=True)
    train.X.hot[train.X.hot[:, 0] == 3, 0] = 4
    train.X.hot[0, 0] = 3  # so one booster never sees it, and numbers the other levels differently
    rule = Boosting().learn(train).rule
    assert len({len(part.inputs.levels[0]) for part in rule.parts}) == 2


def test_boosting_scores_without_scikit_learns_private_fields(monkeypatch):
    monkeypatch.setattr(boosting.FittedBooster, "plain", lambda _: 1 / 0)
    assert roc_auc(Blend(), mixed(600), mixed(600, seed=0)) > 0.8


def test_boosting_tells_a_gap_from_the_value_that_fills_it():
    y = np.arange(200) % 2
    train = TrainingSet(Matrix(np.zeros((200, 1)), np.empty((200, 0), np.int32), 1, y[:, None] == 1), y, 2)
    assert roc_auc(Boosting(), train, train) == 1


@pytest.mark.parametrize("model", FLEXIBLE)
def test_a_column_with_no_value_in_the_training_rows_does_no_harm(model):
    train = mixed(100)
    train.X.gaps[:, 0] = True
    train.X.dense[:, 0] = 0
    assert roc_auc(model(), train, train) > 0.7


def test_boosting_on_many_threads_leaves_the_warning_filters_alone():
    train = mixed(100)
    filters = list(warnings.filters)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: Boosting(trees=1).learn(train), range(24)))
    finally:
        sys.setswitchinterval(interval)
    assert warnings.filters == filters


def test_boosting_stops_early_on_noise():
    fit = Boosting().learn(planted(lambda X: 0 * X[:, 0]))
    assert fit.rule.parts[0].booster.n_iter_ < 20


@pytest.mark.parametrize("model", [SplineLogistic, Boosting])
def test_stopping_and_penalties_keep_subjects_whole(model):
    """Each subject's label is a coin toss, so only a split that parts its rows finds anything to learn."""
    random = np.random.default_rng(0)
    subjects = np.arange(60).repeat(10)
    X = random.standard_normal((60, 8))[subjects] + 0.01 * random.standard_normal((600, 8))
    parted = TrainingSet(Matrix.of(X), random.integers(2, size=60)[subjects], 2)
    whole = replace(parted, dependence=Dependence(subjects))
    new = Matrix.of(random.standard_normal((500, 8)))
    confidence = [model().learn(train).rule.scores(new).std() for train in (whole, parted)]
    assert confidence[0] < confidence[1] / 3


def test_in_time_order_validation_rows_are_the_latest():
    train = replace(mixed(300), dependence=Dependence(times=np.arange(300.0)[::-1]))
    fitting, checking = train.validation_splits(0)[0]
    assert checking.max() < fitting.min()
    assert checking.min() == 0
    (saved,) = Boosting().learn(replace(train, final=True)).rule.plain().parts
    assert saved.cover[0] == 300


def test_the_spline_is_logistic_regression_on_its_basis():
    train = replace(mixed(300), final=True)
    rule = SplineLogistic(l2=1).learn(train).rule
    expanded = rule.expanded(train.X).full()
    theirs = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(expanded, train.y)
    assert_allclose(probabilities(rule.scores(train.X)).T, theirs.predict_proba(expanded), atol=1e-3)
    assert_allclose(rule.means, expanded.mean(axis=0), atol=1e-12)
    assert list(np.bincount(rule.sources)) == [8, 8, 8, *[1] * 41]


def test_the_spline_recovers_a_u_shape_and_smooths_noise_away():
    fit = SplineLogistic().learn(planted(lambda X: X[:, 0] ** 2 - 1, 4000))
    grid = np.linspace(-1.2, 1.2, 7)
    curve = fit.rule.scores(Matrix.of(np.outer(grid, [1, 0, 0])))[0]
    assert_allclose(curve - curve.mean(), grid**2 - (grid**2).mean(), atol=0.4)
    assert SplineLogistic().learn(planted(lambda X: 0 * X[:, 0])).details["l2"] > fit.details["l2"]


def test_a_column_of_mostly_zeros_still_gets_its_bends():
    train = planted(lambda X: X[:, 0])
    train.X.dense[:, 0] = np.maximum(train.X.dense[:, 0] - 1.2, 0)
    assert np.count_nonzero(SplineLogistic(l2=1).learn(train).rule.basis.bent == 0) == 7


def test_the_blend_leans_on_the_model_that_fits():
    interaction = Blend().learn(planted(lambda X: 3 * X[:, 0] * X[:, 1])).details["weights"]
    assert interaction[2] > 0.8
    straight = Blend().learn(planted(lambda X: X @ [2, -2, 2], 3000)).details["weights"]
    assert straight[2] < 0.4
    assert straight.sum() == pytest.approx(1)


def test_blend_weights_recover_a_true_mixture():
    random = np.random.default_rng(0)
    scores = 2 * random.standard_normal((3, 1, 20_000))
    y = (random.random(20_000) < expit([0.2, 0.7, 0.1] @ scores[:, 0])).astype(int)
    assert_allclose(blend_weights(scores, y), [0.2, 0.7, 0.1], atol=0.02)


def test_the_blend_reuses_the_other_models_fits():
    train = replace(mixed(200), keeps_fits=True)
    rules = [model().learn(train).rule for model in (Logistic, SplineLogistic, Boosting)]
    assert all(part is rule for part, rule in zip(Blend().learn(train).rule.parts, rules, strict=True))
    assert Logistic(l2=9).learn(train).rule is not rules[0]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_tree_is_scikit_learns_with_one_more_row_in_each_leaf(classes):
    train = mixed(400, classes, levels=6)
    values = train.X.columns(np.arange(train.X.width))
    theirs = tree.DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=8, min_samples_leaf=10, random_state=0
    )
    leaves = theirs.fit(values, train.y).apply(values)
    sizes = np.bincount(leaves)[leaves, None]
    expected = (theirs.predict_proba(values) * sizes + train.shares) / (sizes + 1)
    assert_allclose(probabilities(Tree().learn(train).rule.scores(train.X)).T, expected, atol=1e-9)


def test_the_forest_is_as_good_as_scikit_learns():
    train, test = (planted(lambda X: 2 * X[:, 0] * X[:, 1] + X[:, 2], 800, seed) for seed in (0, 1))
    theirs = ensemble.RandomForestClassifier(50, min_samples_leaf=3, random_state=0).fit(
        train.X.dense, train.y
    )
    expected = theirs.predict_proba(test.X.dense)
    chances = probabilities(Forest(trees=50).learn(train).rule.scores(test.X)).T
    assert metrics.log_loss(test.y, chances) < metrics.log_loss(test.y, expected) + 0.02


def test_a_wide_table_keeps_the_columns_that_matter(monkeypatch):
    monkeypatch.setattr(tree_inputs, "MAX_NUMBERS", 5)
    X, y = gaussians(200, 1, shift=3)
    noise = np.random.default_rng(0).standard_normal((200, 60)) * 1e3
    rule = Boosting(trees=3).learn(TrainingSet(Matrix.of(np.hstack([noise, X])), y, 2)).rule
    assert len(rule.inputs) == 5
    assert 60 in rule.inputs.columns


@pytest.mark.parametrize("model", FLEXIBLE)
@pytest.mark.parametrize("y", [[0, 0, 1], [0, 1, 2, 2, 2, 2], [0, 2, 2, 0]])
def test_a_few_rows_are_enough_to_fit(model, y):
    X = Matrix.of(np.random.default_rng(0).standard_normal((len(y), 2)))
    rule = model().learn(TrainingSet(X, np.array(y), max(y) + 1)).rule.plain()
    assert_allclose(probabilities(rule.scores(X)).sum(axis=0), 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda rule: {"links": rule.links[::-1].copy()},
        lambda rule: {"roots": rule.roots + len(rule.links)},
        lambda rule: {"roots": rule.roots + np.sign(rule.roots)},
        lambda rule: {"outputs": rule.outputs + 1},
        lambda rule: {"levels": rule.levels[:0]},
        lambda rule: {"level_sets": np.zeros_like(rule.level_sets)},
        lambda rule: {"thresholds": rule.thresholds[:-1]},
        lambda rule: {"inputs": replace(rule.inputs, numbers=rule.inputs.numbers[:0])},
    ],
)
def test_trees_that_would_read_outside_their_arrays_are_refused(damage):
    rule = Boosting(trees=5).learn(mixed(400)).rule.plain()
    with pytest.raises(ValueError, match="malformed"):
        replace(rule, **damage(rule))


def test_a_whole_number_may_be_given_as_a_float():
    X, y = gaussians()
    estimator = ours.KNNClassifier(k=5.0).fit(X, y)
    assert_array_equal(estimator.predict_proba(X), ours.KNNClassifier(k=5).fit(X, y).predict_proba(X))
    assert repr(estimator.get_params()["k"]) == "5.0"
