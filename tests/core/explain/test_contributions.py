"""Contributions to one row's score, odds ratios and the drawn tree."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from tables import customers

from clflab.core import InputError, compare, refit
from clflab.core.diagnostics.decision import positive_values
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.explain.contributions import explain_rows, top_reasons
from clflab.core.explain.odds import odds_ratios
from clflab.core.explain.one_row import explain_row, find_row, what_if
from clflab.core.explain.tree import tree_nodes
from clflab.core.explain.tree_shap import tree_shap

MODELS = ["logistic", "svm", "spline_logistic", "boosting", "blend", "tree", "forest", "qda", "knn"]


def untidy(classes):
    table = customers(240)
    table.loc[::7, "spend"] = np.nan
    table["member"] = np.where(table["visits"] > 7, "yes", "no")
    table.loc[5, "member"] = ""
    if classes == 3:
        table.loc[table["change"] > 0.9, "label"] = "upgrades"
    return table


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", [{}, {"calibrate": True, "balanced": True}], ids=["plain", "wrapped"])
def test_contributions_add_up_exactly_for_every_model(classes, options):
    models = ["logistic", "svm"] if options else MODELS
    params = {} if options else {"forest": {"trees": 5}}
    result = compare(untidy(classes), "label", models=models, params=params, holdout=0.3, **options)
    features = result.dataset.features.take(np.arange(40))
    for key in models:
        model = refit(result, key)
        scores = model.encoder.averaged(model.rule.scores, model.encoder.encode(features))
        for k in range(classes):
            table = explain_rows(model.rule, model.encoder, features, k)
            assert set(table) == {*result.dataset.columns, "base"}
            total = expit(table.sum(axis=1)) if model.rule.probabilistic else table.sum(axis=1)
            np.testing.assert_allclose(
                total, positive_values(scores, model.rule.probabilistic, k), atol=1e-9, err_msg=key
            )
            assert np.ptp(table["base"]) < 1e-9, key


def goes_left(rule, node, value):
    if np.isnan(value):
        return rule.gaps_left[node]
    if rule.level_sets[node] < 0:
        return value <= rule.thresholds[node]
    word, bit = divmod(int(value), 32)
    return rule.levels[rule.level_sets[node], word] >> bit & 1


def expected_score(rule, row, known, node):
    tested, left, right = rule.links[node]
    if tested < 0:
        return rule.values[node]
    if tested in known:
        return expected_score(rule, row, known, left if goes_left(rule, node, row[tested]) else right)
    children = [expected_score(rule, row, known, child) for child in (left, right)]
    return np.average(children, axis=0, weights=rule.cover[[left, right]])


@pytest.mark.parametrize(
    ("key", "params"), [("forest", {"trees": 1, "leaf_rows": 2}), ("boosting", {"trees": 2})]
)
def test_tree_shap_is_the_shapley_value_by_its_definition(key, params):
    table = untidy(3).drop(columns="member")
    result = compare(table, "label", models=[key], params={key: params}, holdout=0.3)
    fit = result.results[key].fits[0]
    rule = fit.rule.plain()
    rows = rule.inputs.of(fit.encoder.encode(result.dataset.features, np.arange(3)))
    width = rows.shape[1]
    expected = np.zeros((3, width, len(rows)))
    for place, row in enumerate(rows):
        for root, first in zip(rule.roots, rule.outputs, strict=True):
            subsets = [frozenset(s) for size in range(width + 1) for s in combinations(range(width), size)]
            worth = {known: expected_score(rule, row, known, root) for known in subsets}
            for known in subsets:
                for column in known:
                    gain = (worth[known] - worth[known - {column}]) / (
                        width * comb(width - 1, len(known) - 1)
                    )
                    expected[first : first + len(gain), column, place] += gain
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(tree_shap(rule, rows)[0], expected, atol=1e-10)


@pytest.mark.parametrize("key", ["logistic", "spline_logistic"])
def test_an_additive_models_contributions_are_measured_from_the_average_row(compared, planted, key):
    model = refit(compared, key)
    table = explain_rows(model.rule, model.encoder, compared.dataset.features, compared.positive)
    assert table.drop(columns="base").mean().abs().max() < 1e-9
    assert table["rise"].corr(planted["rise"]) > 0.95
    assert table["plan"].groupby(planted["plan"]).mean().idxmax() == "plus"
    reasons = top_reasons(table, compared.dataset.features)
    largest = table.drop(columns="base").abs().idxmax(axis=1)
    assert list(reasons["reason_1"].str.split(" = ").str[0]) == list(largest)


def test_a_row_is_found_by_its_identifier_and_explained_by_the_model_that_never_saw_it(compared, planted):
    place = find_row(compared, f" {planted['customer_id'][17].lower()} ")
    assert place == 17 == find_row(compared, "line 18")
    row = explain_row(compared, "boosting", place)
    chance = out_of_fold(compared)["boosting_probability_yes"][17]
    assert row.value == pytest.approx(chance)
    assert row.base + row.table["contribution"].sum() == pytest.approx(logit(chance))
    assert what_if(compared, "boosting", place, "plan", planted["plan"][17]) == pytest.approx(chance)
    assert what_if(compared, "boosting", place, "rise", "30") < what_if(
        compared, "boosting", place, "rise", 70
    )
    with pytest.raises(InputError, match="No row"):
        find_row(compared, "18")
    with pytest.raises(InputError, match="not a number"):
        what_if(compared, "boosting", place, "rise", "much")


def test_odds_ratios_are_those_of_the_saved_model(compared, planted):
    ratios = odds_ratios(compared, "logistic").set_index(["column", "change"])["odds_ratio"]
    row = planted[:1].assign(plan="basic")
    rows = pd.concat([row, row.assign(rise=row["rise"] + 10), row.assign(plan="plus")], ignore_index=True)
    log_odds = logit(refit(compared, "logistic").predict(rows)["probability_yes"])
    assert ratios["rise", "10 more"] == pytest.approx(np.exp(log_odds[1] - log_odds[0]))
    assert ratios["plan", "“plus” against “basic”"] == pytest.approx(np.exp(log_odds[2] - log_odds[0]))


@pytest.mark.parametrize("key", ["logistic", "spline_logistic"])
def test_blanks_have_an_odds_ratio_only_where_the_model_weighs_them(key):
    table = customers(400)
    table.loc[::10, "spend"] = np.nan
    table.loc[table.index[table["label"] == "leaves"][:60], "change"] = np.nan
    ratios = odds_ratios(compare(table, models=[key], holdout=0.3), key)
    assert list(ratios.query("change == 'blank against the median'")["column"]) == ["change"]


@pytest.mark.parametrize("others", [{}, {"c": (15, 25)}], ids=["two classes", "three"])
def test_an_odds_ratio_has_woolfs_interval(others):
    counts = {"a": (70, 50), "b": (20, 40)} | others
    rows = [
        (level, label)
        for label, pair in counts.items()
        for level, n in zip("xy", pair, strict=True)
        for _ in range(n)
    ]
    table = pd.DataFrame(rows * 2, columns=["level", "label"])
    table.loc[len(table)] = ["x", "a"]
    result = compare(
        table,
        "label",
        positive="b",
        models=["logistic"],
        params={"logistic": {"l2": 0}},
        undo=["duplicate_rows"],
    )
    line = odds_ratios(result, "logistic").iloc[0]
    cells = pd.crosstab(table["label"], table["level"]).loc[["a", "b"]].to_numpy()
    ratio = cells[1, 1] * cells[0, 0] / (cells[1, 0] * cells[0, 1])
    ratio = ratio if line["change"].startswith("“y”") else 1 / ratio
    expected = ratio * np.exp(np.array([0, -1.959964, 1.959964]) * np.sqrt((1 / cells).sum()))
    assert list(line[["odds_ratio", "low", "high"]]) == pytest.approx(expected, rel=1e-4)


def test_the_drawn_trees_conditions_pick_out_its_rows(planted):
    table = planted[["rise", "plan", "label"]]
    nodes = tree_nodes(compare(table, "label", models=["tree"], holdout=0.3), "tree")
    assert nodes["condition"].str.contains("plan").any()
    reaching = [pd.Series(True, table.index)]
    for node in nodes[1:].itertuples():
        query = (
            node.condition.replace("≤", "<=").replace("= plus", "== 'plus'").replace("≠ plus", "!= 'plus'")
        )
        reaching.append(reaching[node.parent] & table.eval(query))
        assert reaching[-1].sum() == node.rows
        assert (table["label"][reaching[-1]] == node.label).mean() == pytest.approx(
            node.probability, abs=0.03
        )


@pytest.mark.parametrize("key", ["logistic", "spline_logistic"])
def test_a_penalised_odds_ratios_interval_has_the_penalised_curvature(planted, key):
    table = planted[["rise", "label"]][:150]
    result = compare(table, "label", positive="yes", models=[key], params={key: {"l2": 20}}, holdout=0.3)
    model, line = refit(result, key), odds_ratios(result, key).iloc[0]
    ends = [float(word) for word in line["change"].split()[1::2]] if key != "logistic" else [50, 60]

    def terms(features):
        X = model.encoder.encode(features)
        return np.c_[(X if key == "logistic" else model.rule.expanded(X)).full(), np.ones(len(X))]

    X, p = terms(result.dataset.features), model.predict_proba(table)[:, 1]
    curvature = X.T * (p * (1 - p)) @ X + np.diag([20] * (X.shape[1] - 1) + [0])
    (step,) = np.diff(terms(result.dataset.features.take(np.arange(2)).with_values("rise", ends)), axis=0)
    before, after = logit(model.predict_proba(pd.DataFrame({"rise": ends}))[:, 1])
    assert np.log(line["odds_ratio"]) == pytest.approx(after - before)
    error = np.sqrt(step @ np.linalg.solve(curvature, step))
    assert np.log(line["high"] / line["odds_ratio"]) == pytest.approx(1.959964 * error, rel=1e-3)
