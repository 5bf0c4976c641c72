"""Stacked versions of rows score as they would one at a time."""

import numpy as np
import pandas as pd
import pytest
from tables import customers

from clflab.core import compare, refit
from clflab.core.explain import variants
from clflab.core.explain.contributions import explain_rows


@pytest.fixture(scope="module")
def mixed():
    """A model with no additive terms, and rows with every type of column."""
    random = np.random.default_rng(0)
    table = customers(400)
    table.loc[::7, "spend"] = np.nan
    table["joined"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 900, 400), "D")
    moods = np.where((table["label"] == "leaves") ^ (random.random(400) < 0.2), "angry", "pleased")
    table["note"] = [f"the caller was {mood} about order {number}" for number, mood in enumerate(moods)]
    result = compare(table, "label", models=["qda"], types={"note": "text", "joined": "date"}, holdout=0.3)
    features = result.dataset.features.take(np.arange(9))
    assert set(features.types.values()) == {"number", "category", "date", "text"}
    return refit(result, "qda"), features


@pytest.fixture(params=[1, 20, 10_000], ids=["alone", "in pairs", "all at once"])
def scores(request, monkeypatch, mixed):
    monkeypatch.setattr(variants, "STACKED_ROWS", request.param)
    model, _ = mixed
    return lambda rows: model.encoder.averaged(model.rule.scores, model.encoder.encode(rows))


def test_an_edit_touches_only_its_own_version(mixed, scores):
    _, features = mixed
    before = scores(features)
    edits = [(name, features.stored(name)[::-1]) for name in features.names]
    expected = [scores(features.with_values(name, features.values(name)[::-1])) for name in features.names]
    np.testing.assert_allclose(list(variants.variant_scores(scores, features, edits)), expected, atol=1e-9)
    np.testing.assert_array_equal(scores(features), before)


def test_walked_contributions_are_the_mean_steps_of_two_walks(mixed, scores):
    model, features = mixed
    expected = pd.DataFrame(0.0, range(len(features)), features.names)
    for walk in (features.names, features.names[::-1]):
        rows = features
        for name in walk:
            moved = rows.with_values(name, model.encoder.typical[name])
            expected[name] += (scores(rows) - scores(moved))[0] / 2
            rows = moved
    table = explain_rows(model.rule, model.encoder, features, 1)
    assert expected["note"].abs().max() > 0.1
    np.testing.assert_allclose(table[features.names], expected, atol=1e-9)


def test_a_value_that_is_already_typical_contributes_exactly_nothing(mixed):
    model, features = mixed
    rows = features.with_values("visits", model.encoder.typical["visits"])
    assert not explain_rows(model.rule, model.encoder, rows, 1)["visits"].any()


def test_no_rows_have_no_contributions(mixed):
    model, features = mixed
    assert explain_rows(model.rule, model.encoder, features.take(np.arange(0)), 1).empty
