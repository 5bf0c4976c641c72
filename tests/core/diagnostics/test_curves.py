"""ROC and calibration curves, gains and lift."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from tables import customers

from clflab.core import InputError, compare
from clflab.core.diagnostics import curves, sentences
from clflab.core.diagnostics.calibration import calibration, calibration_table
from clflab.core.diagnostics.gains import gains, ranked_rows, shortlist
from clflab.core.diagnostics.rows import out_of_fold


@pytest.fixture(scope="module")
def result():
    return compare(customers(600), models=["logistic", "knn", "svm"], repeats=1)


@pytest.fixture(scope="module")
def held_out(result):
    rows = out_of_fold(result)
    return rows["actual"] == "leaves", rows["logistic_probability_leaves"]


def test_the_roc_curve_encloses_the_auc(result):
    for name, curve in curves.roc_curves(result, result.positive).groupby("series"):
        expected = result.leaderboard.set_index("model").loc[name, "roc_auc"]
        assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(expected, abs=0.003)


def test_the_roc_curve_is_scikit_learns_even_with_ties():
    random = np.random.default_rng(0)
    scores = random.normal(size=397).round(1)
    positive = random.normal(scores) > 0.5
    expected = np.interp(curves.FALSE_POSITIVE_RATES, *metrics.roc_curve(positive, scores)[:2])
    np.testing.assert_allclose(curves.true_positive_rates(scores, positive), expected)


def test_calibration_matches_scikit_learn_and_has_wilson_bands(result, held_out):
    leaves, chance = held_out
    table = calibration_table(result, "logistic")
    expected = calibration_curve(leaves, chance, n_bins=10, strategy="quantile")
    np.testing.assert_allclose([table["observed"], table["stated"]], expected)
    for line in table.itertuples():
        band = binomtest(round(line.observed * line.rows), line.rows).proportion_ci(method="wilson")
        assert (line.low, line.high) == pytest.approx(band)

    line = LogisticRegression(alpha=0, tol=1e-10).fit(logit(chance).to_frame(), leaves)
    slope = calibration(result, "logistic").slope
    assert slope.mean == pytest.approx(line.coef_[0, 0], rel=1e-5)
    assert 0.7 < slope.low < 1 < slope.high < 1.3
    with pytest.raises(InputError, match="not probabilities"):
        calibration(result, "svm")


@pytest.mark.parametrize(
    ("model", "params", "words"),
    [
        ("knn", {"k": 1}, "too extreme"),
        ("logistic", {"l2": 500}, "too cautious"),
        ("logistic", {}, "no clear bias"),
    ],
)
def test_the_sentence_names_the_kind_of_miscalibration(model, params, words):
    result = compare(customers(600), models=[model], params={model: params}, repeats=1)
    assert words in sentences.calibration_verdict(result, model, calibration(result, model))


def test_gains_count_the_top_of_the_ranked_list(result, held_out):
    leaves, chance = held_out
    in_order = leaves[chance.sort_values(ascending=False).index]
    tenth = gains(result, "logistic").set_index("rows").loc[60]
    assert tenth["found"] == in_order.head(60).sum()
    assert tenth["lift"] == pytest.approx(in_order.head(60).mean() / leaves.mean())
    assert shortlist(result, "logistic", 77).found == in_order.head(77).sum()
    listing = ranked_rows(result, "logistic", 77)
    assert list(listing["Actual"] == "leaves") == list(in_order.head(77))
    assert list(listing["Probability of leaves"]) == pytest.approx(list(chance.nlargest(77)))


def test_tied_rows_gain_nothing_from_a_file_sorted_by_its_label():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=1000), "label": ["a"] * 400 + ["b"] * 600})
    result = compare(table, "label", models=["knn"], params={"knn": {"k": 1}}, repeats=1)
    assert shortlist(result, "knn", 150).precision.mean == pytest.approx(0.4, abs=0.12)
