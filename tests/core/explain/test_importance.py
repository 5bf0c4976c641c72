"""Which columns drive a model, and how."""

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from clflab.core import InputError, compare
from clflab.core.evaluation.fitting import Trainer
from clflab.core.explain import sentences
from clflab.core.explain.effects import effects
from clflab.core.explain.importance import importance, loss_without


@pytest.fixture(scope="module")
def drivers(compared):
    return importance(compared, "boosting")


def pipeline():
    numbers = ["rise", "fall", "twin", "u", "left", "right", "noise"]
    coding = make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(), ["plan"]))
    return make_pipeline(coding, LogisticRegression(tol=1e-8))


def scikit_learn_folds(compared, planted):
    X, y = planted[compared.dataset.columns], planted["label"]
    for fold in range(compared.plan.folds):
        train, test = compared.plan.training_rows(fold), compared.plan.test_rows(fold)
        yield pipeline().fit(X.iloc[train], y.iloc[train]), X.iloc[test], y.iloc[test]


def test_planted_columns_matter_and_noise_does_not(drivers, compared):
    assert (drivers.loc[["rise", "fall", "u", "left", "right", "plan"], "low"] > 0).all()
    assert drivers.loc["noise", "low"] < 0 < drivers.loc["noise", "high"] < 0.01
    assert importance(compared, "logistic").loc[["u", "left", "right"], "importance"].abs().max() < 0.005


def test_directions_are_the_planted_ones(drivers):
    expected = {
        "rise": "rises",
        "fall": "falls",
        "u": "valley",
        "left": "mixed",
        "right": "mixed",
        "plan": "levels",
    }
    assert drivers.loc[list(expected), "direction"].to_dict() == expected
    assert drivers.loc["plan", "highest"] == "plus"


def test_importance_matches_scikit_learn(compared, planted):
    expected = [
        inspection.permutation_importance(
            *fold, scoring="roc_auc", n_repeats=4, random_state=0
        ).importances_mean
        for fold in scikit_learn_folds(compared, planted)
    ]
    ours = importance(compared, "logistic").loc[compared.dataset.columns, "importance"]
    np.testing.assert_allclose(ours, np.mean(expected, axis=0), rtol=0.15, atol=0.003)


def test_a_column_with_a_stand_in_is_pointed_out_and_is_cheap_to_lose(compared):
    table = importance(compared, "logistic")
    assert {name: others for name, others in table["stand_ins"].items() if others} == {
        "fall": ("twin",),
        "twin": ("fall",),
    }
    assert "Stand-ins" in sentences.readable_importance(compared, table)
    assert "Stand-ins" not in sentences.readable_importance(compared, table.drop(["fall", "twin"]))
    assert sentences.stand_in_warning(table).count("“twin”") == 1
    leaned_on = table.loc[["fall", "twin"], "importance"]
    assert loss_without(compared, "logistic", leaned_on.idxmax()).high < leaned_on.max() / 4
    assert loss_without(compared, "logistic", "rise").low > 0.05


def test_on_a_wide_table_the_signal_is_found_and_luck_is_not():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 400))).add_prefix("x")
    table["label"] = np.where(table["x333"] + 0.5 * random.normal(size=300) > 0, "a", "b")
    result = compare(table, "label", models=["logistic"], folds=3, repeats=1)
    found = importance(result, "logistic")["importance"]
    assert found.index[0] == "x333"
    assert len(found) == 400
    assert abs(found[1:].mean()) < 0.0005


def test_views_reuse_the_folds_fits(compared, monkeypatch):
    monkeypatch.delattr(Trainer, "fit")
    assert len(importance(compared, "tree")) == 8
    assert len(effects(compared, "tree", "plan")) == 3


def test_effects_match_scikit_learn(compared, planted):
    table = effects(compared, "logistic", "rise")
    expected = [
        inspection.partial_dependence(model, X, ["rise"], custom_values={"rise": table["value"]})["average"][
            0
        ]
        for model, X, _ in scikit_learn_folds(compared, planted)
    ]
    np.testing.assert_allclose(table["probability"], np.mean(expected, axis=0), atol=0.01)
    assert table["rows"].sum() == len(planted)
    levels = effects(compared, "logistic", "plan").set_index("value")
    assert levels["observed"].to_dict() == pytest.approx(
        (planted["label"] == "yes").groupby(planted["plan"]).mean().to_dict()
    )


def test_a_spline_shows_the_u_that_a_straight_line_misses(compared):
    curved = effects(compared, "spline_logistic", "u")
    first, *_, last = curved["probability"]
    assert min(first, last) > curved["probability"].min() + 0.25
    assert np.corrcoef(curved["probability"], curved["observed"])[0, 1] > 0.9
    assert np.ptp(effects(compared, "logistic", "u")["probability"]) < 0.06


def test_a_model_with_no_probabilities_has_effects_as_chances(compared):
    ours, logistic = (effects(compared, key, "rise")["probability"] for key in ("svm", "logistic"))
    np.testing.assert_allclose(ours, logistic, atol=0.03)
    with pytest.raises(InputError, match="use no column “branch”"):
        effects(compared, "svm", "branch")


def test_a_users_pipeline_is_explained_like_our_own_model(planted):
    models = {"ours": "logistic", "mine": pipeline()}
    result = compare(planted[:600], "label", models=models, types={"branch": "ignore"}, holdout=0.5)
    ours, mine = (importance(result, key)["importance"].sort_index() for key in models)
    np.testing.assert_allclose(mine, ours, atol=0.002)
    ours, mine = (effects(result, key, "plan")["probability"] for key in models)
    np.testing.assert_allclose(mine, ours, atol=0.002)


def test_a_dates_effect_can_be_followed_by_weekday_hour_and_month():
    random = np.random.default_rng(0)
    when = pd.Series(pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 2 * 8760, 1500), "h"))
    log_odds = 2 * (when.dt.day_of_week == 4) + 2 * (when.dt.hour >= 18) - 1.5
    table = pd.DataFrame({"when": when.mask(when.index < 9), "label": random.logistic(log_odds) > 0})
    result = compare(table, "label", positive=True, models=["logistic"], folds=2, repeats=1)
    weekdays, hours, months = (
        effects(result, "logistic", "when", cycle).set_index("value")["probability"]
        for cycle in ("weekday", "hour", "month")
    )
    assert weekdays["Friday"] > weekdays.drop("Friday").max() + 0.2
    assert hours["21:00"] > hours["09:00"] + 0.2
    assert len(months) == 12
    assert np.ptp(months) < 0.2
    over_time = effects(result, "logistic", "when")
    assert over_time["value"].is_monotonic_increasing
    assert np.ptp(over_time["probability"]) < 0.2
    assert importance(result, "logistic").loc["when", "highest"] in ("Friday", *hours["18:00":].index)


def test_folds_of_one_row_give_no_importance_rather_than_zero(planted):
    result = compare(
        planted[["rise", "label"]][:30], "label", models=["lda"], cv=LeaveOneOut(), metric="accuracy"
    )
    assert "cannot be measured" in sentences.drivers(result, "lda", importance(result, "lda"))
