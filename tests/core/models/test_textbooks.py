"""Published results. The figures and their recipes are in the reference data's published.json.

Li Hang's examples need no data, and are in test_li_hang.py.
"""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from clflab.core import compare, theory
from clflab.core import estimators as ours
from clflab.core.matrix import Matrix
from clflab.core.models.solvers.objective import CrossEntropy
from clflab.core.models.training import TrainingSet

LAGS = ["Lag1", "Lag2", "Lag3", "Lag4", "Lag5", "Volume"]
RECIPES = {}


def recipe(name=None, arguments=None):
    """Registers a function for one published id, or for several with the arguments of each."""

    def register(function):
        RECIPES.update({key: (function, given) for key, given in (arguments or {name: ()}).items()})
        return function

    return register


def counts(actual, predicted):
    actual, predicted = np.asarray(actual, bool), np.asarray(predicted, bool)
    pairs = {"tn": (0, 0), "fn": (1, 0), "fp": (0, 1), "tp": (1, 1)}
    return {name: ((actual == a) & (predicted == p)).sum() for name, (a, p) in pairs.items()}


def with_intercept_first(fitted):
    return [*fitted.intercept_, *fitted.coef_[0]]


def points(path):
    values = np.loadtxt(path)
    return values[:, :-1], values[:, -1]


@recipe(
    arguments={
        "islr_table_4.1": ("Default.csv", "default", ["balance"]),
        "islr_table_4.2": ("Default.csv", "default", ["student"]),
        "islr_table_4.3": ("Default.csv", "default", ["balance", "income", "student"]),
        "esl_table_4.2": (
            "SAheart.data",
            "chd",
            ["sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"],
        ),
        "esl_table_4.3": ("SAheart.data", "chd", ["tobacco", "ldl", "famhist", "age"]),
    }
)
def coefficient_table(folder, file, target, features):
    table = pd.read_csv(folder / file).replace({"No": 0, "Yes": 1, "Absent": 0, "Present": 1})
    X = table[features].astype(float) / [1000 if name == "income" else 1 for name in features]
    y = table[target].to_numpy(int)
    fitted = ours.LogisticClassifier(l2=0).fit(X, y)
    objective = CrossEntropy(TrainingSet(Matrix.of(X.to_numpy()), y, 2))
    information = len(y) * objective.hessian(objective.at(fitted.rule_.weights))
    errors = np.sqrt(np.linalg.inv(information).diagonal())
    return {"coef": with_intercept_first(fitted), "se": np.roll(errors, 1)}


@recipe(arguments={"islr_table_4.4": (0.5,), "islr_table_4.5": (0.2,), "islr_default_lda_auc": (None,)})
def default_lda(folder, threshold):
    table = pd.read_csv(folder / "Default.csv")
    X, y = np.column_stack([table["balance"], table["student"] == "Yes"]), table["default"] == "Yes"
    chance = ours.LDAClassifier().fit(X, y).predict_proba(X)[:, 1]
    return counts(y, chance > threshold) if threshold else roc_auc_score(y, chance)


@recipe("smarket_logistic_all")
def smarket_on_all_rows(folder):
    table = pd.read_csv(folder / "Smarket.csv")
    X, y = table[LAGS], table["Direction"] == "Up"
    fitted = ours.LogisticClassifier(l2=0).fit(X, y)
    return {"coef": with_intercept_first(fitted), "cm": counts(y, fitted.predict(X))}


@recipe(
    arguments={
        "smarket_logistic_6": ("logistic", {"l2": 0}, 6),
        "smarket_logistic_2": ("logistic", {"l2": 0}, 2),
        "smarket_lda": ("lda", {}, 2),
        "smarket_qda": ("qda", {}, 2),
        "smarket_knn1": ("knn", {"k": 1}, 2),
        "smarket_knn3_python": ("knn", {"k": 3}, 2),
    }
)
def smarket_2005(folder, model, params, lags):
    table = pd.read_csv(folder / "Smarket.csv")
    train, test = table[table["Year"] < 2005], table[table["Year"] == 2005]
    result = compare(
        train,
        "Direction",
        test=test,
        features=LAGS[:lags],
        models=[model],
        params={model: params},
        scale=False,
    )
    (tn, fp), (fn, tp) = result.to_dict()["models"][model]["confusion"]
    table = {"tn": tn, "fn": fn, "fp": fp, "tp": tp}
    return table | {"cm": table, "p_up_first6": 1 / (1 + np.exp(-result.results[model].scores[0, :6]))}


@recipe(
    arguments={
        "esl_table_4.1_least_squares": ("least_squares", {"l2": 0}),
        "esl_table_4.1_lda": ("lda", {}),
        "esl_table_4.1_qda": ("qda", {}),
        "esl_table_4.1_softmax": ("logistic", {"l2": 0}),
    }
)
def vowel_errors(folder, model, params):
    options = {"models": [model], "params": {model: params}, "scale": False}
    results = (
        compare(folder / "vowel.train", "y", test=folder / f"vowel.{side}", **options)
        for side in ("train", "test")
    )
    tables = [np.array(result.to_dict()["models"][model]["confusion"]) for result in results]
    return [table.sum() - table.trace() for table in tables]


@recipe("lin_hw1_q15")
def naive_cycle(folder):
    fitted = ours.PerceptronClassifier(order="cyclic", epochs=100).fit(*points(folder / "hw1_15_train.dat"))
    return {"updates": fitted.updates_, "last_row": fitted.last_row_ + 1, "w": with_intercept_first(fitted)}


@recipe("lin_hw1_q16_q17")
def random_cycles(folder):
    X, y = points(folder / "hw1_15_train.dat")
    return np.mean(
        [ours.PerceptronClassifier(epochs=100, random_state=seed).fit(X, y).updates_ for seed in range(2000)]
    )


@recipe("lin_hw1_q18_q20")
def pockets(folder):
    train, (X, y) = points(folder / "hw1_18_train.dat"), points(folder / "hw1_18_test.dat")
    fits = {
        n: [ours.PocketClassifier(updates=n, random_state=seed).fit(*train) for seed in range(2000)]
        for n in (50, 100)
    }

    def error(weights):
        return (np.where(np.vstack(weights) @ np.column_stack([X, np.ones(len(X))]).T > 0, 1, -1) != y).mean()

    kept = {f"pocket{n}": error([fitted.rule_.weights for fitted in runs]) for n, runs in fits.items()}
    return kept | {"last50": error([fitted.last_weights_ for fitted in fits[50]])}


@recipe(
    arguments={
        "lin_hw3_q18": ("gradient", 0.001),
        "lin_hw3_q19": ("gradient", 0.01),
        "lin_hw3_q20": ("sgd", 0.001),
    }
)
def descent(folder, optimiser, rate):
    model = ours.LogisticClassifier(l2=0, optimiser=optimiser, rate=rate, steps=2000, order="cyclic")
    fitted = model.fit(*points(folder / "hw3_train.dat"))
    return {
        "eout": round(1 - fitted.score(*points(folder / "hw3_test.dat")), 3),
        "w_first3": with_intercept_first(fitted)[:3],
    }


@recipe("lin_hw2_q3_sample_size")
def sample_size(folder):
    return theory.rows_needed(0.05, 10, 0.05)


@recipe("vc_bounds_N10000")
def vc_forms(folder):
    return {
        form: theory.vc_bound(10_000, 50, 0.05, form)
        for form in ("original", "variant", "rademacher", "parrondo")
    }


def check(computed, published, tolerance):
    if isinstance(published, dict):
        for name, value in published.items():
            check(computed[name], value, tolerance.get(name, 0) if isinstance(tolerance, dict) else tolerance)
    else:
        assert_allclose(computed, published, rtol=0, atol=tolerance)


@pytest.fixture(scope="module")
def published(reference):
    return {entry["id"]: entry for entry in json.loads((reference / "textbook/published.json").read_text())}


@pytest.mark.parametrize("name", RECIPES)
def test_published_result(name, published, reference):
    (function, arguments), entry = RECIPES[name], published[name]
    check(
        function(reference / "textbook", *arguments),
        entry.get("error_counts", entry["published"]),
        entry["abs_tolerance"],
    )


def test_every_published_result_has_a_recipe(published):
    assert {name for name in published if not name.startswith("lihang")} == set(RECIPES)
