import numpy as np
import pytest
from scipy.stats import beta, norm
from tables import gaussians

from clflab.core import theory
from clflab.core.data.builtin.generators import GENERATORS, Slab, draw
from clflab.core.estimators import LogisticClassifier, PerceptronClassifier
from clflab.core.lessons.mistakes import mistakes
from clflab.core.lessons.scenarios import SCENARIOS, Scenario, simulate
from clflab.core.matrix import Matrix
from clflab.core.models.training import TrainingSet
from clflab.core.theory.bayes import bayes_error, posteriors
from clflab.core.theory.bounds import VC_FORMS
from clflab.core.theory.losses import LOSSES
from clflab.core.theory.margins import is_separable, novikoff


def rows(X, y):
    return TrainingSet(Matrix.of(np.asarray(X, float)), np.asarray(y), 2)


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_said_to_bound_the_error_only_if_it_does(name):
    margins = np.linspace(-5, 5, 1001)
    assert LOSSES[name].bounds_error == (LOSSES[name].of(margins) >= (margins <= 0)).all()


@pytest.mark.parametrize("models", [1, 9])
@pytest.mark.parametrize(("n", "error"), [(20, 0.3), (200, 0.05), (2000, 0.5)])
def test_held_out_bounds_fail_no_more_often_than_delta(n, error, models):
    delta = 0.1
    fewest = np.random.default_rng(0).binomial(n, error, (5000, models)).min(axis=1)
    exact = np.array([theory.binomial_bound(count, n, delta, models) for count in fewest])
    assert 0 < (exact < error).mean() <= delta
    assert (fewest / n + theory.hoeffding_bound(n, delta, models) < error).mean() <= delta
    assert exact[0] == pytest.approx(beta.ppf(1 - delta / models, fewest[0] + 1, n - fewest[0]))


def test_vc_bounds_fail_no_more_often_than_delta():
    population, n, delta, gaps = Scenario("", "gaussians").population, 3000, 0.1, []
    for seed in range(40):
        X, y = draw(population, n, 2, np.random.default_rng(seed))
        fitted = LogisticClassifier().fit(X, y)
        w, b = fitted.coef_[0], fitted.intercept_[0]
        true = np.mean(
            [
                norm.cdf(side * (c[0] @ w + b) / np.linalg.norm(w))
                for side, c in zip((1, -1), population.centres, strict=True)
            ]
        )
        gaps.append(true - (1 - fitted.score(X, y)))
    for form in VC_FORMS:
        assert theory.vc_bound(n, 3, delta, form) < 0.5
        assert np.mean(np.array(gaps) > theory.vc_bound(n, 3, delta, form)) <= delta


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
        ("LDA wins", "LDA", 0),
        ("Logistic wins", "Logistic regression", 0),
        ("QDA wins", "QDA", 0),
        ("QDA overfits", "QDA", -1),
        ("KNN wins", "KNN", 0),
    ],
)
def test_each_preset_shows_its_claim(name, model, place):
    found = simulate(SCENARIOS[name], 100, 0)
    means = found.errors.mean().sort_values()
    assert means.index[place] == model
    assert means.min() > found.bayes - 0.002
