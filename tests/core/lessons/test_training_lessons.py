import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import hinge_loss, log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from studies import numbers_in, plane_of, study_of

from clflab.core.experiment import Generated, ModelConfig, Sample
from clflab.core.lessons import flexibility, races
from clflab.core.lessons.landscape import landscape
from clflab.core.lessons.training import ITERATIVE, progress
from clflab.core.lessons.wording import training as words
from clflab.core.theory.losses import LOSSES


def logistic_oracle(train, C=1.0):
    """The fit, and its mean loss with the penalty."""
    fit = LogisticRegression(alpha=1 / C, tol=1e-10, max_iter=5000).fit(train.X.dense, train.y)
    penalty = (fit.coef_**2).sum() / (2 * C * len(train))
    return fit, log_loss(train.y, fit.predict_proba(train.X.dense)) + penalty


@pytest.mark.parametrize("name", LOSSES)
def test_a_losss_slope_is_its_derivative(name):
    margins = np.array([-2.5, -0.3, 0.4, 1.7])
    rise = LOSSES[name].of(margins + 1e-6) - LOSSES[name].of(margins - 1e-6)
    assert LOSSES[name].slope(margins) == pytest.approx(rise / 2e-6, abs=1e-6)


@pytest.mark.parametrize("source", [Generated("gaussians"), Sample("iris")])
def test_the_logistic_curve_ends_at_scikit_learns_optimum(source):
    study = study_of(source)
    path = progress(study, ModelConfig("logistic"))
    fit, optimum = logistic_oracle(study.train)
    assert path.table["loss"][0] == pytest.approx(np.log(len(study.classes)))
    assert [path.last["loss"]["training"], path.optimum] == pytest.approx([optimum] * 2, rel=1e-6)
    assert path.last["error"]["held-out"] == pytest.approx(1 - fit.score(study.test.X.dense, study.test.y))
    if len(study.classes) == 2:  # at the optimum it cancels the penalty's
        assert path.gradient == pytest.approx(-fit.coef_[0] / len(study.train), rel=1e-3)


def test_the_hinge_curve_ends_at_scikit_learns_optimum():
    train = (study := study_of(Generated("gaussians"))).train
    fit = SVC(kernel="linear", C=0.2, tol=1e-8).fit(train.X.dense, train.y)
    path = progress(study, ModelConfig("svm", {"C": 0.2}))
    penalty = (fit.coef_**2).sum() / (2 * 0.2 * len(train))
    assert path.optimum == pytest.approx(
        hinge_loss(train.y, fit.decision_function(train.X.dense)) + penalty, rel=1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_sentence_on_all_models_gives_the_curves_ends(seed):
    study = study_of(Generated("gaussians", {"seed": seed}))
    paths = {model_id: progress(study, ModelConfig(model_id)) for model_id in ITERATIVE}
    ends = pd.Series({key: path.table["error"].iloc[-1] for key, path in paths.items()})
    explanation = words.all_models(paths, "held-out")
    assert numbers_in(explanation.sentence)[-2:] == pytest.approx([ends.min(), ends.max()], abs=5e-4)
    assert ends.idxmin() in explanation.sentence
    assert len(explanation.formulas) == 3


def descend(train, rate):
    """The textbook's loop."""
    rows = np.column_stack([train.X.dense, np.ones(len(train))]) * train.signs[:, None]
    weights = np.zeros(rows.shape[1])
    losses = []
    for _ in range(races.RATE_STEPS + 1):
        slopes = np.append(weights[:-1], 0)
        losses.append((np.logaddexp(0, -rows @ weights).sum() + slopes @ slopes / 2) / len(rows))
        weights = weights - rate * (slopes - expit(-rows @ weights) @ rows) / len(rows)
    return np.array(losses)


@pytest.mark.parametrize(
    "source",
    [
        Sample("breast_cancer"),
        Generated("separable"),
        *(Generated("correlated", {"seed": s}) for s in range(4)),
    ],
)
def test_a_rate_is_named_by_what_it_does(source):
    study = study_of(source)
    for multiple in (3, 10, 50, 300):
        race = races.rate_race(study, "rates", multiple)
        assert race.laps[1].behaviour not in ("bounces", "diverges")
        for lap in race.laps:
            losses = lap.curve["loss"].to_numpy()
            assert losses[:4] == pytest.approx(descend(study.train, lap.runner.settings["rate"])[:4])
            label = words.label(lap)
            assert label in words.rates(race, "rates").sentence
            assert ("diverges" in label) == (losses[-1] > losses[0])
            assert ("reaches" in label) == (losses[-1] < 1.0001 * race.optimum)
            if "descends" in label or "crawls" in label:
                assert (np.diff(losses) < 1e-8).all()
                assert ("crawls" in label) == (losses[-1] > (losses[0] + race.optimum) / 2)
            if "bounces" in label:
                assert (np.diff(losses) > 0).any()
    assert race.optimum == pytest.approx(logistic_oracle(study.train)[1])


def test_every_optimiser_heads_for_the_bottom_of_the_landscape():
    plane = plane_of(Generated("gaussians"))
    shape = landscape(plane, 100)
    column = plane.study.train.X.dense[:, :1]
    fit = LogisticRegression(tol=1e-10).fit((column - column.mean()) / column.std() + 1, plane.study.train.y)
    assert shape.optimum == pytest.approx([*fit.coef_[0], *fit.intercept_], rel=1e-4)
    ends = shape.paths.groupby("series")[["x", "y"]].last().to_numpy()
    assert np.abs(ends - shape.optimum).max() < 0.6
    assert shape.entropy.at_optimum < shape.entropy.contours["level"].min()
    assert (np.diff(shape.entropy.slice["y"], 2) > 0).all()
    assert (np.diff(shape.squared.slice["y"], 2) < 0).any()


def test_the_penalty_path_is_scikit_learns():
    study = study_of(Generated("correlated"))
    path = flexibility.penalty_path(study, "l2")
    for strength, weights in list(path.weights.groupby("x"))[::4]:
        fit, _ = logistic_oracle(study.train, 1 / strength)
        assert weights.sort_values("series")["y"].tolist() == pytest.approx(fit.coef_[0], rel=1e-3)
        assert path.curve.errors["held-out"][strength] == pytest.approx(
            1 - fit.score(study.test.X.dense, study.test.y)
        )


def test_the_neighbour_curve_is_scikit_learns():
    study = study_of(Generated("moons", {"noise": 2}))
    errors = flexibility.neighbour_curve(study).errors
    for k, by_side in errors.iterrows():
        fit = KNeighborsClassifier(k).fit(study.train.X.dense, study.train.y)
        assert by_side.tolist() == pytest.approx(
            [1 - fit.score(rows.X.dense, rows.y) for rows in study.sides.values()]
        )


@pytest.mark.parametrize(
    ("errors", "ending"),
    [
        ([0.3, 0.1, 0.2], "degree is 2."),
        ([0.1, 0.3, 0.1], "degree is 1 or 3."),
        ([0.1] * 3, "every degree that was tried."),
        ([0.1, 0.15, 0.1], "a difference that could be chance."),
    ],
)
def test_settings_that_tie_are_all_named(errors, ending):
    curve = flexibility.ErrorCurve(pd.DataFrame({"held-out": errors}, [1, 2, 3]), "held-out", 10)
    assert words.lowest_error(curve, "degree").endswith(ending)


@pytest.mark.parametrize(("qda", "rows"), [([1, 3, 1, 1], 30), ([1, 1, 1, 1], 10), ([1, 1, 1, 2], None)])
def test_overtaking_is_from_where_a_model_stays_ahead(qda, rows):
    curves = pd.DataFrame(
        {"model": ["qda"] * 4 + ["lda"] * 4, "rows": [10, 20, 30, 40] * 2, "held-out": qda + [2] * 4}
    )
    assert flexibility.overtaking_rows(curves, "qda", "lda") == rows
