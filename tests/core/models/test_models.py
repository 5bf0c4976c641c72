"""Each model against scikit-learn, SciPy or a closed form."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn import linear_model, multiclass, naive_bayes, preprocessing, svm
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator
from tables import gaussians

from clflab.core import InputError
from clflab.core import estimators as ours
from clflab.core.matrix import Matrix
from clflab.core.models import boosting, training
from clflab.core.models.registry import MODELS
from clflab.core.models.rules import probabilities
from clflab.core.models.solvers import perceptron_walk
from clflab.core.models.solvers.objective import CrossEntropy
from clflab.core.models.solvers.pocket import weighted_errors
from clflab.core.models.svm import SVM
from clflab.core.models.training import TrainingSet

ESTIMATORS = [getattr(ours, name) for name in dir(ours) if name.endswith("Classifier")]
SHAPES = [(240, 4, 2), (300, 6, 4), (40, 90, 2), (45, 70, 3)]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_scikit_learns_estimator_checks(estimator, monkeypatch):
    monkeypatch.setattr(boosting, "MAX_ROUNDS", 3)
    monkeypatch.setattr(training, "VALIDATION_FOLDS", 2)
    quick = {"trees": 5} if estimator is ours.ForestClassifier else {}
    results = check_estimator(estimator(**quick), on_fail=None)
    assert len(results) > 40
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("optimiser", ["auto", "newton"])
def test_logistic_reaches_scikit_learns_optimum(shape, optimiser):
    X, y = gaussians(*shape)
    theirs = linear_model.LogisticRegression(alpha=2, solver="newton-cg", tol=1e-10).fit(X, y)
    fitted = ours.LogisticClassifier(l2=2, optimiser=optimiser).fit(X, y)
    assert_allclose(fitted.predict_proba(X), theirs.predict_proba(X), atol=2e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_l1_matches_saga_and_zeroes_the_same_weights(classes):
    X, y = gaussians(200, 8, classes, shift=0.4)
    theirs = linear_model.LogisticRegression(
        alpha=10, l1_ratio=1, solver="saga", tol=1e-9, max_iter=20_000, random_state=0
    ).fit(X, y)
    fitted = ours.LogisticClassifier(l2=0, l1=10).fit(X, y)
    assert_allclose(fitted.predict_proba(X), theirs.predict_proba(X), atol=1e-4)
    assert_array_equal(fitted.coef_ == 0, theirs.coef_ == 0)
    assert (fitted.coef_ == 0).any()


@pytest.mark.parametrize("classes", [2, 3])
def test_gradient_and_hessian_match_finite_differences(classes):
    X, y = gaussians(60, 3, classes)
    objective = CrossEntropy(TrainingSet(Matrix.of(X), y, classes, balanced=True), l2=0.7)
    weights = np.random.default_rng(1).normal(size=objective.shape)

    def at(flat):
        return objective.at(flat.reshape(objective.shape))

    point = objective.at(weights)
    assert_allclose(point.gradient.ravel(), approx_fprime(weights.ravel(), lambda w: at(w).value), atol=1e-5)
    assert_allclose(
        objective.hessian(point), approx_fprime(weights.ravel(), lambda w: at(w).gradient.ravel()), atol=1e-5
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"optimiser": "gradient", "rate": 0.5},
        {"optimiser": "sgd", "batch": 30, "rate": 0.05, "steps": 20_000},
        {"optimiser": "fixed_length", "rate": 0.003},
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_first_order_optimisers_approach_the_same_optimum(settings, classes):
    X, y = gaussians(classes=classes, shift=0.5)
    best = ours.LogisticClassifier().fit(X, y).predict_proba(X)
    assert_allclose(ours.LogisticClassifier(**settings).fit(X, y).predict_proba(X), best, atol=0.04)


def test_separation_and_divergence_are_named():
    X, y = gaussians(shift=9)
    assert ours.LogisticClassifier(l2=0).fit(X, y).status_ == "separable"
    X, y = gaussians(shift=0.3)
    assert ours.LogisticClassifier(l2=0).fit(X, y).status_ == "converged"
    partly = np.column_stack([X, (y == 1) & (np.arange(len(y)) < 30)])
    assert ours.LogisticClassifier(l2=0).fit(partly, y).status_ == "separable"
    wild = ours.LogisticClassifier(optimiser="gradient", rate=1e4).fit(X, y)
    assert wild.status_ == "diverged"
    assert np.isfinite(wild.decision_function(X)).all()


def test_a_trace_is_the_real_path_and_stays_small():
    X, y = gaussians(shift=0.3)
    short, long = (
        ours.LogisticClassifier(optimiser="sgd", steps=steps, trace=True).fit(X, y) for steps in (50, 300_000)
    )
    assert_array_equal(long.trace_.weights[50], short.rule_.weights)
    assert_array_equal(
        long.trace_.weights[-1],
        ours.LogisticClassifier(optimiser="sgd", steps=300_000).fit(X, y).rule_.weights,
    )
    assert len(long.trace_.steps) < 250


@pytest.mark.parametrize("shape", SHAPES)
def test_least_squares_is_ridge_regression(shape):
    X, y = gaussians(*shape)
    targets = 2 * y - 1 if shape[2] == 2 else np.eye(shape[2])[y]
    expected = linear_model.Ridge(alpha=3).fit(X, targets).predict(X)
    assert_allclose(ours.LeastSquaresClassifier(l2=3).fit(X, y).decision_function(X), expected, atol=1e-7)


@pytest.mark.parametrize("shape", [(240, 4), (40, 90)])
@pytest.mark.parametrize("C", [0.01, 1, 50])
def test_svm_reaches_libsvms_objective(shape, C):
    X, y = gaussians(*shape, shift=0.5)

    def objective(fitted):
        return (fitted.coef_**2).sum() / 2 + C * np.maximum(
            0, 1 - (2 * y - 1) * fitted.decision_function(X)
        ).sum()

    fitted = ours.SVMClassifier(C=C).fit(X, y)
    # libsvm's own primal value is inexact at a large C, but no primal value can lie below its dual one.
    theirs = svm.SVC(kernel="linear", C=C, tol=1e-7).fit(X, y)
    dual = np.abs(theirs.dual_coef_).sum() - (theirs.coef_**2).sum() / 2
    assert objective(fitted) == pytest.approx(dual, rel=1e-4)
    assert fitted.objective_ == pytest.approx(objective(fitted), rel=1e-6)
    assert fitted.duality_gap_ <= 1e-5


@pytest.mark.parametrize("shape", [(1200, 200), (300, 250), (2000, 60)])
def test_svm_closes_its_gap_on_correlated_separable_columns(shape):
    X, y = gaussians(*shape, shift=0.25)
    fitted = ours.SVMClassifier().fit(X, y)
    signed = fitted.alpha_ * (2 * y - 1)
    primal = (fitted.coef_**2).sum() / 2 + np.maximum(0, 1 - (2 * y - 1) * fitted.decision_function(X)).sum()
    assert primal == pytest.approx(fitted.alpha_.sum() - ((signed @ X) ** 2).sum() / 2, rel=1e-4)


@pytest.mark.parametrize("classes", [2, 4])
def test_discriminants_are_bayes_rule_with_the_textbook_divisors(classes):
    X, y = gaussians(203, classes=classes)
    groups = [X[y == k] for k in range(classes)]
    own = [np.cov(group.T) for group in groups]
    pooled = sum((len(g) - 1) * c for g, c in zip(groups, own, strict=True)) / (len(X) - classes)
    units = np.array([1e-9, 1, 1e7, 3])
    for model, covariances in ((ours.LDAClassifier, [pooled] * classes), (ours.QDAClassifier, own)):
        logs = [
            multivariate_normal(g.mean(axis=0), c).logpdf(X) + np.log(len(g))
            for g, c in zip(groups, covariances, strict=True)
        ]
        assert_allclose(model().fit(X, y).predict_proba(X), softmax(logs, axis=0).T, atol=1e-9)
        rescaled = np.column_stack([X * units + [0, 1e6, 0, 0], X[:, 0] * 2, np.ones(len(X))])
        assert_allclose(model().fit(rescaled, y).predict_proba(rescaled), softmax(logs, axis=0).T, atol=1e-6)


def test_rare_levels_do_not_drown_qdas_other_columns():
    random = np.random.default_rng(0)
    y = np.arange(4000) % 2
    levels = random.random((4000, 40)) < 0.004
    X = np.column_stack([random.normal(2 * y), levels])
    fitted = ours.QDAClassifier().fit(X[:1000], y[:1000])
    assert "ill-conditioned" in fitted.note_
    assert roc_auc_score(y[1000:], fitted.decision_function(X[1000:])) > 0.91  # the first column alone: 0.92
    rescaled = ours.QDAClassifier().fit(X[:1000] * 1e5 + 3, y[:1000])
    assert_allclose(rescaled.predict_proba(X * 1e5 + 3), fitted.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_estimator_documents_each_of_its_parameters(estimator):
    for name, default in estimator().get_params().items():
        assert re.search(rf"(?m)^{name} : .+, default={re.escape(repr(default))}\n    \w", estimator.__doc__)


def test_a_long_perceptron_comes_back_often_enough_to_be_stopped(monkeypatch):
    X, y = gaussians(20_000, 40, shift=0)
    checkpoints = []
    monkeypatch.setattr(perceptron_walk, "checkpoint", lambda: checkpoints.append(1))
    ours.PerceptronClassifier(epochs=100).fit(X, y)
    assert len(checkpoints) >= 4


@pytest.mark.parametrize("name", [name for name, info in MODELS.items() if info.tuned and info.default])
@pytest.mark.parametrize("classes", [2, 3])
def test_shared_work_in_tuning_gives_the_scores_of_separate_fits(name, classes):
    X, y = gaussians(150, classes=classes, shift=0.5)
    train = TrainingSet(Matrix.of(X[:100]), y[:100], classes)
    info = MODELS[name]
    shared = info.build({}).scores_along(info.tuned, info.grid, train, Matrix.of(X))
    for value, scores in zip(info.grid, shared, strict=True):
        separate = info.build({info.tuned: value}).learn(train).rule.scores(Matrix.of(X))
        assert_allclose(probabilities(scores), probabilities(separate), atol=0.02)


def test_qda_shrinks_all_the_way_to_lda_and_reports_forced_shrinkage():
    X, y = gaussians()
    assert_allclose(
        ours.QDAClassifier(shrinkage=1).fit(X, y).predict_proba(X),
        ours.LDAClassifier().fit(X, y).predict_proba(X),
        atol=1e-9,
    )
    X[y == 0, 0] = 1
    fitted = ours.QDAClassifier().fit(X, y)
    assert fitted.shrinkage_[0] > 0 == fitted.shrinkage_[1]
    assert "shrunk" in fitted.note_


@pytest.mark.parametrize("name", MODELS)
def test_with_no_columns_every_model_predicts_the_commonest_class(name):
    X = Matrix.of(np.empty((30, 0)))
    rule = MODELS[name].build({}).learn(TrainingSet(X, np.repeat([0, 1, 2], [5, 20, 5]), 3)).rule
    assert set(rule.decide(rule.scores(X))) == {1}


def test_perceptrons_match_scikit_learn():
    X, y = gaussians(shift=0.4)
    options = {
        "loss": "perceptron",
        "learning_rate": "constant",
        "eta0": 1,
        "alpha": 0,
        "shuffle": False,
        "max_iter": 5,
        "tol": None,
    }
    for model, average in (
        (ours.PerceptronClassifier, False),
        (ours.DualPerceptronClassifier, False),
        (ours.AveragedPerceptronClassifier, True),
    ):
        theirs = linear_model.SGDClassifier(average=average, **options).fit(X, y)
        assert_allclose(
            model(order="cyclic", epochs=5).fit(X, y).decision_function(X),
            theirs.decision_function(X),
            atol=1e-8,
        )


def test_multiclass_perceptron_moves_the_true_and_the_predicted_class():
    X, y = gaussians(90, classes=3)
    weights, rows = np.zeros((3, 5)), np.column_stack([X, np.ones(90)])
    for row, label in [*zip(rows, y, strict=True)] * 3:
        scores = weights @ row
        rival = np.where(np.arange(3) == label, -np.inf, scores).argmax()
        if scores[label] <= scores[rival]:
            weights[label] += row
            weights[rival] -= row
    assert_allclose(
        ours.PerceptronClassifier(order="cyclic", epochs=3).fit(X, y).rule_.weights, weights, atol=1e-9
    )


def test_kernels_solve_xor_and_a_huge_gram_matrix_is_refused():
    X, y = np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]), np.array([0, 0, 1, 1])
    right = {
        kernel: ours.DualPerceptronClassifier(kernel=kernel).fit(X, y).score(X, y)
        for kernel in ("linear", "polynomial", "rbf")
    }
    assert right["linear"] < right["polynomial"] == right["rbf"] == 1
    with pytest.raises(InputError, match="Gram matrix of 1,000,000 rows"):
        ours.DualPerceptronClassifier().fit(*gaussians(1_000_000, 1))


def test_wrappers_match_scikit_learns():
    X, y = gaussians(300, classes=5, shift=0.6)
    base = linear_model.LogisticRegression(solver="newton-cg", tol=1e-10)
    assert_allclose(
        ours.LogisticClassifier(multiclass="ova").fit(X, y).predict_proba(X),
        multiclass.OneVsRestClassifier(base).fit(X, y).predict_proba(X),
        atol=1e-5,
    )
    assert_allclose(
        ours.LogisticClassifier(multiclass="ovo").fit(X, y).decision_function(X),
        multiclass.OneVsOneClassifier(base).fit(X, y).decision_function(X),
        atol=1e-4,
    )


@pytest.mark.parametrize("balanced", [False, True])
def test_many_small_pairs_get_the_svms_that_they_would_get_one_by_one(balanced, monkeypatch):
    X, y = gaussians(400, 3, 15)
    y[:100] = y[:100] // 4
    hot = np.random.default_rng(0).integers(3, 6, (400, 1), np.int32)
    train = TrainingSet(Matrix(X + np.array([0, 0, 1e4]), hot, 6), y, 15, balanced)
    together = SVM(tolerance=1e-8).learn(train).rule
    monkeypatch.setattr("clflab.core.models.svm.MANY_CLASSES", 16)
    apart = SVM(tolerance=1e-8).learn(train).rule
    slopes = [np.vstack([part.weights[:, :-1] for part in rule.parts]) for rule in (together, apart)]
    assert_allclose(*slopes, atol=1e-2)
    assert (together.scores(train.X).argmax(axis=0) == apart.scores(train.X).argmax(axis=0)).mean() > 0.98


def test_polynomial_degree_is_a_fit_on_all_products():
    X, y = gaussians(columns=2)
    products = preprocessing.PolynomialFeatures(3).fit_transform(X)
    expected = linear_model.LinearRegression().fit(products, 2 * y - 1).predict(products)
    assert_allclose(
        ours.LeastSquaresClassifier(l2=0, degree=3).fit(X, y).decision_function(X), expected, atol=1e-7
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_yardsticks_predict_as_scikit_learn_does(classes):
    X, y = gaussians(classes=classes)
    rows = Matrix.of(X)
    scores_of = {
        name: MODELS[name].build({}).learn(TrainingSet(rows, y, classes)).rule.scores(rows)
        for name in ("naive_bayes", "rbf_svm")
    }
    assert_allclose(
        probabilities(scores_of["naive_bayes"]).T,
        naive_bayes.GaussianNB(var_smoothing=1e-3).fit(X, y).predict_proba(X),
        atol=1e-9,
    )
    theirs = multiclass.OneVsOneClassifier(svm.SVC(gamma=1 / X.var(axis=0).sum())).fit(X, y)
    assert (
        (scores_of["rbf_svm"].argmax(axis=0) if classes > 2 else scores_of["rbf_svm"][0] > 0)
        == theirs.predict(X)
    ).mean() > 0.97


@pytest.mark.parametrize("name", [name for name in MODELS if MODELS[name].family != "challenger"])
@pytest.mark.parametrize("classes", [2, 3])
def test_one_hot_codes_give_the_same_fit_as_spelled_out_columns(name, classes):
    X, y = gaussians(classes=classes)
    hot = np.random.default_rng(0).integers(0, 3, (len(X), 2), np.int32) + np.array([4, 7], np.int32)
    hot[::7, 1] = -1
    coded = Matrix(X, hot, 10)
    fitted = [
        MODELS[name].build({}).learn(TrainingSet(rows, y, classes)).rule.scores(rows)
        for rows in (coded, Matrix.of(coded.full()))
    ]
    centred = [scores - scores.mean(axis=0) if classes > 2 else scores for scores in fitted]
    assert_allclose(*centred, atol=0.02 if name == "svm" else 1e-3)


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_the_pocket_counts_each_candidates_errors_as_scoring_it_afresh_would(classes):
    X, y = gaussians(120, classes=classes)
    X = X.round()  # so that scores tie
    path = ours.PerceptronClassifier(trace=True).fit(X, y).trace_.weights
    path = np.concatenate([path, path[-1:]])
    scores = path @ np.c_[X, np.ones(len(X))].T
    scores = np.concatenate([-scores, scores], axis=1) if classes == 2 else scores
    expected = ((scores >= scores[:, y, np.arange(len(y))][:, None]).sum(axis=1) > 1).sum(axis=1)
    assert_array_equal(weighted_errors(TrainingSet(Matrix.of(X), y, classes), path), expected)
