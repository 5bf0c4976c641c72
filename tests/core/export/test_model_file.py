import hashlib
import json
import re
from functools import partial

import msgspec
import numpy as np
import pandas as pd
import pytest
from serving import ROOT
from tables import csv, customers

from clflab.core import InputError, compare, load_model, refit, sample_frame
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.models.registry import MODELS, TEXTBOOK_MODELS

FIXTURES = ROOT / "tests/fixtures"
# Their final form averages more fits than a fold's does, or is solved more exactly.
REFINED_WHEN_SAVED = ("boosting", "blend", "spline_logistic")


@pytest.mark.parametrize("key", MODELS)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_reloaded_model_predicts_what_the_comparison_did(key, classes):
    frame, random = customers(300), np.random.default_rng(0)
    frame.loc[::9, "spend"] = np.nan
    frame["town"] = [f"town {n}" for n in random.geometric(0.15, 300)]  # with rare and unseen levels
    if classes == 3:
        frame.loc[frame["change"] > 0.8, "label"] = "grows"
    train, test = frame[:200], frame[200:]
    compared = compare(train, "label", test=test, models=[key], calibrate=key == "svm")
    scored = load_model(refit(compared, key).to_bytes()).predict(csv(test.iloc[:, ::-1]))
    expected = out_of_fold(compared)
    if key in REFINED_WHEN_SAVED:
        expected = refit(compared, key).predict(test).rename(columns={"prediction": f"{key}_prediction"})
    assert list(scored["prediction"]) == list(expected[f"{key}_prediction"])
    np.testing.assert_allclose(
        scored.filter(like="probability"), expected.filter(like="probability"), atol=1e-5
    )


@pytest.fixture(scope="module")
def compared():
    return compare(csv(customers()), models=TEXTBOOK_MODELS)


def test_only_a_model_that_holds_rows_says_so(compared):
    holding = {
        key for key in compared.results if json.loads(refit(compared, key).to_bytes())["holds_training_rows"]
    }
    assert holding == {"knn"}
    assert "holds training rows" in refit(compared, "knn").note


def test_every_row_comes_out_in_order_even_a_broken_one(compared):
    text = b"change,visits,spend,r\xc3\xa9gion,id\n0.1,,2500,mars,007\n1,2\n,5,,north,008\n"
    scored = refit(compared).predict(text)
    assert list(scored["id"].fillna("")) == ["007", "", "008"]
    assert list(scored["prediction"].notna()) == [True, False, True]
    assert "Line 3" in scored["problem"][1]


def test_a_missing_column_is_named(compared):
    with pytest.raises(InputError, match="no column “visits”"):
        refit(compared).predict(csv(customers().drop(columns="visits")))


def test_a_damaged_or_foreign_model_file_is_refused(compared):
    whole = refit(compared).to_bytes()
    digit = re.search(rb'"weights":.*?\.(\d)', whole).start(1)
    altered = whole[:digit] + (b"1" if whole[digit] != ord("1") else b"2") + whole[digit + 1 :]
    newer = whole.replace(b'"version":2', b'"version":3')
    for contents in (whole[:-40], altered, newer, b"{}", b"[1]", b"\x80\x04K\x01.", b""):
        with pytest.raises(InputError, match="model file"):
            load_model(contents)


def test_a_model_file_of_format_1_opens_whole():
    scored = load_model(ROOT / "tests/fixtures/format_1/model.json").predict(customers(20, seed=9))
    expected = pd.read_csv(ROOT / "tests/fixtures/format_1/predictions.csv")
    pd.testing.assert_frame_equal(scored[expected.columns], expected, check_dtype=False)


def test_a_threshold_flags_one_class_of_three_and_leaves_the_rest_to_the_model():
    iris = sample_frame("iris")
    scored = refit(compare(iris, models=["lda"], positive="virginica"), threshold=0.001).predict(iris)
    flagged = scored["probability_virginica"] > 0.001
    assert flagged.sum() > 55
    assert list(scored["prediction"] == "virginica") == list(flagged)
    assert set(scored["prediction"][:50]) == {"setosa"}


def resigned(contents, change):
    """A file that was edited by someone who also mended its checksum."""
    file = json.loads(contents)
    change(file["model"])
    file["sha256"] = hashlib.sha256(msgspec.json.encode(file["model"])).hexdigest()
    return msgspec.json.encode(file)


def places(value, path=()):
    """The path to every value in a model, and to the first item of each list."""
    yield path
    if isinstance(value, dict):
        for key, item in value.items():
            yield from places(item, (*path, key))
    elif isinstance(value, list):
        for position, item in enumerate(value if value and isinstance(value[0], dict) else value[:1]):
            yield from places(item, (*path, position))


def put(model, path, value):
    for key in path[:-1]:
        model = model[key]
    model[path[-1]] = value


@pytest.mark.parametrize(("name", "key"), [("polynomial_2", "degree"), ("kernel_perceptron_2", "power")])
def test_a_file_edited_to_degree_150_is_refused(name, key):
    contents = (FIXTURES / f"format_1/models/{name}.json").read_bytes()
    (path,) = (path for path in places(json.loads(contents)["model"]) if path[-1:] == (key,))
    assert load_model(resigned(contents, lambda model: None)).name
    with pytest.raises(InputError, match="damaged"):
        load_model(resigned(contents, lambda model: put(model, path, 150)))


@pytest.mark.parametrize("file", ["format_1/models/knn_3.json", "format_2/models/logistic_2.json"])
def test_any_edit_of_a_file_gives_predictions_or_an_input_error(file):
    contents = (FIXTURES / file).read_bytes()
    rows = pd.read_csv((FIXTURES / file).with_name("new.csv"))
    random = np.random.default_rng(0)
    refused = 0
    for path in list(places(json.loads(contents)["model"]))[1:]:
        value = [10**9, -3, "x", None, [], 0, 1e308][random.integers(7)]
        try:
            model = load_model(resigned(contents, partial(put, path=path, value=value)))
            if random.random() < 0.15:
                assert len(model.predict(rows)) == len(rows)
        except InputError:
            refused += 1
    assert refused > 20


def test_a_file_records_its_scores_data_and_versions(compared):
    record = load_model(refit(compared, "lda").to_bytes()).record
    assert record.scores == compared.summary.models["lda"].scores
    assert record.intervals["roc_auc"] == compared.summary.models["lda"].intervals["roc_auc"]
    assert (record.fingerprint, record.rows) == (compared.summary.data.fingerprint, 200)
    assert record.versions["numpy"] == np.__version__
