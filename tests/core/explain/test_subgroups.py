"""Scores by group, and the search for weak ones."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from clflab.core import compare
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.explain import sentences
from clflab.core.explain.groups import grouped
from clflab.core.explain.subgroups import subgroups, weak_groups


def test_scores_by_an_unused_column_match_scikit_learn(compared, planted):
    table = subgroups(compared, "boosting", "branch", threshold=0.3)
    for branch, rows in out_of_fold(compared).groupby(planted["branch"]):
        y, chance, line = rows["actual"] == "yes", rows["boosting_probability_yes"], table.loc[branch]
        assert line["rows"] == len(rows)
        assert line["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, chance))
        assert line["f1"] == pytest.approx(metrics.f1_score(y, chance > 0.3))
        assert line["log_loss"] == pytest.approx(metrics.log_loss(y, chance))
        band = binomtest((y & (chance > 0.3)).sum(), y.sum()).proportion_ci(method="wilson")
        assert (line["sensitivity_low"], line["sensitivity_high"]) == pytest.approx(band)
    assert table.loc["west", "roc_auc_low"] < 0.5 < table.loc["west", "roc_auc_high"] < 0.65


def test_the_group_with_no_signal_is_pointed_out(compared):
    table = weak_groups(compared, "boosting").table
    assert tuple(table[table["metric"] == "roc_auc"].iloc[0][["column", "group"]]) == ("branch", "west")
    assert "noise" not in set(table["column"])


def test_searching_many_groups_of_noise_finds_none():
    random = np.random.default_rng(0)
    x = random.normal(size=1000)
    table = pd.DataFrame(random.integers(20, size=(1000, 25))).add_prefix("g").map("level {}".format)
    table = table.assign(x=x, label=np.where(random.logistic(1.5 * x) > 0.5, "yes", "no"))
    weak = weak_groups(compare(table, "label", features=["x"], models=["logistic"], repeats=1), "logistic")
    assert weak.groups_searched > 500
    assert set(weak.table["column"]) == {"x"}


def test_telcos_long_contracts_are_pointed_out(reference):
    result = compare(reference / "real/Telco-Customer-Churn.csv", "Churn", models=["logistic"])
    sentence = sentences.weakest_group(result, "logistic", weak_groups(result, "logistic"))
    assert "“Contract” is “One year” or “Two year”" in sentence
    assert "none of the 214" in sentence


@pytest.mark.parametrize("seed", range(12))
def test_a_ranges_label_describes_its_rows(seed):
    random = np.random.default_rng(seed)
    values = (
        random.lognormal(0, seed % 4 + 0.1, 300) * 10.0 ** (seed - 6) * (random.random(300) > seed % 3 * 0.45)
    )
    values[:5] = np.nan
    groups = grouped(pd.Series(values))
    assert groups.labels[-1] == "(blank)"
    assert groups.sizes[-1] == 5
    assert groups.ordered > 1
    for code, label in enumerate(groups.labels[:-1]):
        words = label.replace(",", "").split()
        low = -np.inf if words[0] == "under" else float(words[0])
        high = np.inf if words[-1] == "over" else float(words[-1])
        assert list(groups.codes == code) == list((low <= values) & (values < high))
