from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import beta, norm
from sklearn.metrics import hinge_loss, log_loss
from tables import gaussians

from clflab.core import theory
from clflab.core.data.builtin.generators import GENERATORS
from clflab.core.data.builtin.populations import Slab, draw
from clflab.core.estimators import PerceptronClassifier
from clflab.core.experiment import ModelConfig
from clflab.core.lessons.mistakes import mistakes
from clflab.core.lessons.scenarios import SCENARIOS, Scenario, simulate
from clflab.core.matrix import Matrix
from clflab.core.models.registry import MODELS
from clflab.core.models.training import TrainingSet
from clflab.core.theory.bayes import bayes_error, posteriors
from clflab.core.theory.bounds import VC_FORMS
from clflab.core.theory.dimension import capacity
from clflab.core.theory.losses import LOSSES, margins, surrogate
from clflab.core.theory.margins import is_separable, novikoff


def rows(X, y):
    return TrainingSet(Matrix.of(np.asarray(X, float)), np.asarray(y), 2)


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_said_to_bound_the_error_only_if_it_does(name):
    reached = np.linspace(-5, 5, 1001)
    assert LOSSES[name].bounds_error == (LOSSES[name].of(reached) >= (reached <= 0)).all()
    if bounding := surrogate(name):
        assert LOSSES[bounding].bounds_error


def test_losses_and_margins_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    y = random.integers(2, size=50)
    scores = random.standard_normal((3, 50))
    reached = margins(scores[:1], y)
    assert LOSSES["hinge"].of(reached).mean() == pytest.approx(hinge_loss(y, scores[0]))
    assert LOSSES["cross_entropy"].of(reached).mean() == pytest.approx(log_loss(y, expit(scores[0])))
    assert LOSSES["squared"].of(reached) == pytest.approx((scores[0] - (2 * y - 1)) ** 2)
    y = random.integers(3, size=50)
    assert LOSSES["hinge"].of(margins(scores, y)).mean() == pytest.approx(hinge_loss(y, scores.T))


@pytest.mark.parametrize(
    ("config", "dvc"),
    [
        (ModelConfig("logistic"), 4),
        (ModelConfig("logistic", {"degree": 2}), 10),
        (ModelConfig("qda"), 10),
        (ModelConfig("knn"), None),
        (ModelConfig("perceptron_dual", {"kernel": "rbf"}), None),
        (ModelConfig("new"), None),
    ],
)
def test_the_vc_dimension_follows_from_the_registry(config, dvc, monkeypatch):
    monkeypatch.setitem(MODELS, "new", replace(MODELS["logistic"], boundary=None))
    assert capacity(config, Matrix.of(np.zeros((5, 3)))).dvc == dvc


@pytest.mark.parametrize("form", VC_FORMS)
@pytest.mark.parametrize(("epsilon", "dvc"), [(0.05, 10), (0.9, 0), (0.3, 3), (0.001, 5000)])
def test_rows_needed_is_the_fewest_that_are_enough(epsilon, dvc, form):
    n = theory.rows_needed(epsilon, dvc, 0.05, form)
    assert theory.vc_bound(n, dvc, 0.05, form) <= epsilon < theory.vc_bound(n - 1, dvc, 0.05, form)


@pytest.mark.parametrize("models", [1, 9])
@pytest.mark.parametrize(("n", "error"), [(20, 0.3), (200, 0.05), (2000, 0.5)])
def test_held_out_bounds_fail_no_more_often_than_delta(n, error, models):
    delta = 0.1
    fewest = np.random.default_rng(0).binomial(n, error, (5000, models)).min(axis=1)
    exact = np.array([theory.binomial_bound(count, n, delta, models) for count in fewest])
    assert 0 < (exact < error).mean() <= delta
    assert (fewest / n + theory.hoeffding_bound(n, delta, models) < error).mean() <= delta
    assert exact[0] == pytest.approx(beta.ppf(1 - delta / models, fewest[0] + 1, n - fewest[0]))


@pytest.mark.parametrize("form", VC_FORMS)
def test_vc_bounds_fail_no_more_often_than_delta(form):
    """The labellings of d equally likely cells have VC dimension d, and a bound covers them all.

    The worst one is wrong in just the cells that the sample has too few of.
    """
    cells = 100
    delta = 0.1
    for n in (25, 400, 100_000):
        seen = np.random.default_rng(0).multinomial(n, np.full(cells, 1 / cells), 500) / n
        worst_gaps = np.maximum(1 / cells - seen, 0).sum(axis=1)
        assert np.mean(worst_gaps > theory.vc_bound(n, cells, delta, form)) <= delta
    assert theory.vc_bound(100_000, cells, delta, form) < 0.5


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("flipped", [0, 0.15])
def test_mistake_bounds_never_fail(seed, flipped):
    X, y = draw(
        Slab(np.array([0.5, 0.5]), 0.3 / (1 + seed), flipped), 80, 2 + seed % 3, np.random.default_rng(seed)
    )
    found = mistakes(rows(X + seed % 2, y))
    assert found.separable == (not flipped)
    assert found.finished
    assert 0 < max(found.made) <= found.bound.mistakes < np.inf


def test_novikoffs_margin_is_the_best_one():
    # The rows y·(x, 1) are (3, 1) and (−1, −1); the nearest point between them is (0.2, −0.4).
    bound = novikoff(rows([[3], [1]], [1, 0]))
    assert (bound.radius, bound.margin) == pytest.approx((10**0.5, 0.2**0.5))


def test_separability_is_exact_where_the_perceptron_runs_out_of_patience():
    X, _ = gaussians(500, 3)
    side = X @ [1, -2, 0.5] - 0.3
    close = np.vstack([X, X[:2] + np.outer(np.array([1e-5, -1e-5]) - side[:2], [1, 0, 0])])
    y = np.r_[side > 0, True, False].astype(int)
    assert not PerceptronClassifier(epochs=3).fit(close, y).converged_
    assert is_separable(rows(close, y))
    assert not is_separable(rows(np.vstack([close, close[y == 1][:9].mean(axis=0)]), np.r_[y, 0]))


@pytest.mark.parametrize("imbalance", [1, 4])
def test_bayes_error_matches_the_closed_form_for_two_gaussians(imbalance):
    population = Scenario("", "correlated", {"imbalance": imbalance}).population
    (a,), (b,) = population.centres
    distance, (first, second) = (
        np.linalg.norm(np.linalg.solve(population.factors[0], a - b)),
        population.priors,
    )
    shift = np.log(first / second) / distance
    expected = first * norm.cdf(-distance / 2 - shift) + second * norm.cdf(-distance / 2 + shift)
    assert bayes_error(population) == pytest.approx(expected, abs=1.5e-3)


@pytest.mark.parametrize("name", [name for name, generator in GENERATORS.items() if generator.population])
def test_a_generators_densities_describe_its_draws(name):
    population = Scenario("", name, {"imbalance": 2}).population
    X, y = draw(population, 20_000, 2, np.random.default_rng(1))
    assert (posteriors(population, X).argmax(axis=0) != y).mean() == pytest.approx(
        bayes_error(population, 20_000), abs=0.01
    )


@pytest.mark.parametrize(
    ("name", "model", "place"),
    [
        ("LDA wins", "lda", 0),
        ("Logistic wins", "logistic", 0),
        ("QDA wins", "qda", 0),
        ("QDA overfits", "qda", -1),
        ("KNN wins", "knn", 0),
    ],
)
def test_each_preset_shows_its_claim(name, model, place):
    found = simulate(SCENARIOS[name], 100, 0)
    means = found.errors.mean().sort_values()
    assert means.index[place] == model
    assert means.min() > found.bayes - 0.002
