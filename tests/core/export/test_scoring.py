"""New rows, written in other ways than the training file was."""

import numpy as np
import pandas as pd
import pytest
from column_tables import everything, labels
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from tables import codes, csv

from clflab.core import InputError, compare, load_model, refit
from clflab.core.experiment import Reading
from clflab.core.export.files import to_csv


def clients(rows, seed):
    random = np.random.default_rng(seed)
    member = random.random(rows) < 0.3
    smoker = random.integers(0, 2, rows)
    weight = random.normal(75, 10, rows).round(1)
    share = random.uniform(5, 60, rows).round(1)
    height = random.normal(1.7, 0.1, rows).round(3)
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), unit="D")
    log_odds = 2 * member + smoker + (weight - 75) / 10 + (share - 30) / 20 + 5 * (height - 1.7)
    return pd.DataFrame(
        {
            "member": member.astype(str),
            "sex": random.choice(["female", "male"], rows),
            "smoker": smoker,
            "grade": random.choice(["01", "03", "2.50", "A1"], rows),
            "weight": [f"{value} kg" for value in weight],
            "share": [f"{value}%" for value in share],
            "height": [f"{value:.3f}" for value in height],
            "pay": [f"${value}" for value in random.integers(1_200, 4_000, rows)],
            "joined": joined.strftime("%Y-%m-%d"),
            "label": labels(log_odds + 2 * (joined.day_of_week >= 5) - 1.5, random),
        }
    )


TRAINING = clients(600, 0)
NEW = clients(40, 1).drop(columns="label")
JOINED = pd.to_datetime(NEW["joined"])
KILOS = NEW["weight"].str.removesuffix(" kg")
PERCENTAGES = NEW["share"].str.removesuffix("%").astype(float)


@pytest.fixture(scope="module")
def model():
    return load_model(refit(compare(csv(TRAINING), models=["logistic"], repeats=1), "logistic").to_bytes())


def test_rows_like_the_training_rows_get_no_warning(model):
    for rows in (clients(2_000, 2), NEW[:1], NEW[:5]):
        scored = model.predict(csv(rows))
        assert "warning" not in scored
        assert scored.attrs["notices"] == []


@pytest.mark.parametrize(
    ("column", "cells", "warning"),
    [
        ("member", NEW["member"].map({"True": 1, "False": 0}), None),
        ("member", NEW["member"].map({"True": "yes", "False": "no"}), None),
        ("smoker", NEW["smoker"] > 0, None),
        ("grade", NEW["grade"].replace({"01": "1", "03": "3", "2.50": "2.5"}), None),
        ("weight", KILOS, None),
        ("weight", KILOS.where(NEW.index % 2 == 0, NEW["weight"]), None),
        ("share", PERCENTAGES, None),
        ("pay", NEW["pay"].str.lstrip("$").astype(int).map("{:,}".format), None),
        ("joined", JOINED.dt.strftime("%Y%m%d"), None),
        ("joined", (JOINED - pd.Timestamp("1899-12-30")).dt.days, None),
        ("joined", (JOINED - pd.Timestamp(0)).dt.days * 86_400, None),
        ("joined", JOINED.dt.strftime("%d/%m/%y"), None),
        ("weight", [f"{float(kilos) * 1000:.0f} g" for kilos in KILOS], "another unit, converted"),
        ("share", (PERCENTAGES / 100).round(3), "a fraction, converted"),
        ("pay", NEW["pay"].str.replace("$", "€"), "another currency"),
    ],
)
def test_another_way_of_writing_a_value_changes_no_prediction(model, column, cells, warning):
    changed = NEW.assign(**{column: cells})
    for data in (csv(changed), changed):
        scored = model.predict(data)
        np.testing.assert_allclose(scored["probability_yes"], model.predict(csv(NEW))["probability_yes"])
        assert scored["warning"].str.contains(warning).all() if warning else "warning" not in scored


@pytest.mark.parametrize(("trained", "written"), [("1,700", "1.700"), ("1.700", "1,700"), ("1700", "1.700")])
def test_the_training_range_settles_the_decimal_mark(trained, written):
    def spelled(frame, example):
        heights = frame["height"].str.replace(".", example[1:-3])
        return frame.assign(height=heights).drop(columns=["weight", "share", "grade"])

    training = spelled(TRAINING, trained)
    reading = {"decimal": "comma" if "," in trained else "point"}
    model = refit(
        compare(csv(training, sep="\t"), models=["logistic"], repeats=1, reading=reading), "logistic"
    )
    expected = model.predict_proba(csv(spelled(NEW, trained), sep="\t"), reading)
    np.testing.assert_allclose(model.predict_proba(csv(spelled(NEW, written), sep="\t")), expected)


@pytest.mark.parametrize(
    ("column", "cells", "reason"),
    [
        ("weight", KILOS.astype(float) * 1000, "far outside"),
        ("pay", NEW["pay"].str.lstrip("$").astype(int) / 1000, "their unit may differ"),
        ("weight", "", "a blank"),
        ("member", "", "a blank"),
        ("joined", "", "a blank"),
        ("grade", "Z9", "rare or absent in training"),
    ],
)
def test_what_cannot_be_converted_gives_each_row_a_reason_and_the_table_a_notice(
    model, column, cells, reason
):
    scored = model.predict(csv(NEW.assign(**{column: cells})))
    assert scored["warning"].str.startswith(f"“{column}” has").all()
    assert scored["warning"].str.contains(reason).all()
    assert sum(reason in notice for notice in scored.attrs["notices"]) == 1


def test_pounds_for_kilograms_put_every_row_in_doubt_though_some_are_in_range(model):
    warnings = model.predict(csv(NEW.assign(weight=KILOS.astype(float) * 2.2 - 30)))["warning"]
    assert 0 < warnings.str.contains("far outside").mean() < 0.9
    assert (warnings != "").all()


def test_only_the_rows_in_doubt_are_warned_of(model):
    rows = NEW.copy()
    rows.loc[3, ["weight", "height"]] = ["900 kg", "soon"]
    rows.loc[5, "weight"] = "900 kg"
    warnings = model.predict(csv(rows))["warning"]
    assert list(warnings.index[warnings != ""]) == [3, 5]
    assert [warnings[row].count(" has ") for row in (3, 5)] == [2, 1]


@pytest.mark.parametrize(("column", "cell"), [("weight", "3 miles"), ("weight", "heavy"), ("joined", "7")])
def test_a_column_of_something_else_is_refused(model, column, cell):
    with pytest.raises(InputError, match=f"“{column}” held"):
        model.predict(csv(NEW.assign(**{column: cell})))


def test_drifted_columns_are_named_once(model):
    rows = NEW.assign(weight=KILOS.astype(float).clip(85), sex="male")
    (notice,) = model.predictions(csv(rows), Reading()).notices
    assert (notice.code, notice.columns) == ("drift", ("weight", "sex"))


def test_a_test_file_is_checked_like_new_rows():
    test = clients(100, 3)
    result = compare(
        csv(TRAINING), test=csv(test.assign(height=test["height"].astype(float) * 100)), models=["lda"]
    )
    assert {"far_outside", "drift"} <= codes(result)


@pytest.mark.parametrize("key", ["logistic", "qda"])
def test_an_unknown_one_of_two_levels_counts_each_by_its_share(key):
    model = refit(compare(csv(TRAINING), models=[key], repeats=1), key)
    share = (TRAINING["member"] == "True").mean()
    no, yes, blank, unseen = (
        logit(model.predict_proba(NEW.assign(member=cell))[:, 1]) for cell in ("False", "True", "", "maybe")
    )
    np.testing.assert_allclose(blank, (1 - share) * no + share * yes, atol=1e-9)
    np.testing.assert_allclose(unseen, blank)


def test_several_unknown_levels_add_up_in_a_linear_model(model):
    rows = NEW.assign(member=np.resize(["", "True", ""], 40), sex=np.resize(["male", ""], 40))
    numbers = model.encoder.encode(model._read(rows, Reading())[2].features).full()
    for name, level in (("member", "True"), ("sex", "male")):
        numbers[rows[name] == "", model.encoder.names.index(f"{name} = {level}")] = (
            TRAINING[name] == level
        ).mean()
    weights = model.rule.weights[0]
    np.testing.assert_allclose(logit(model.predict_proba(rows)[:, 1]), numbers @ weights[:-1] + weights[-1])


def test_the_output_is_written_as_the_input_was(model):
    rows = NEW.assign(height=NEW["height"].str.replace(".", ",").str[:-1], key=12_345_678_901_234_567)
    given = csv(rows.assign(weight=NEW["weight"].str.replace(".", ","), share="30%"), sep=";")
    predictions = model.predictions(given, Reading())
    written = to_csv(predictions.table, predictions.reading).decode("utf-8-sig").splitlines()
    assert written[1].replace('"', "").startswith(given.decode().splitlines()[1] + ";")
    assert ";0," in written[1].replace('"', "")


def test_predict_proba_has_a_row_for_each_input_row_and_a_column_for_each_class(model):
    header, first, *rest = csv(NEW).splitlines()
    data = b"\n".join([header, first, b"1,2", *rest])
    chances = model.predict_proba(data)
    assert list(model.classes_) == ["no", "yes"]
    np.testing.assert_array_equal(chances, model.predict(data)[["probability_no", "probability_yes"]])
    assert list(np.flatnonzero(np.isnan(chances[:, 0]))) == [1]
    with pytest.raises(InputError, match="no probabilities"):
        refit(compare(TRAINING, models=["perceptron"], repeats=1), "perceptron").predict_proba(NEW)


def test_every_kind_of_column_is_saved_scored_and_explained():
    frame = everything().assign(remark=lambda table: np.random.default_rng(0).permutation(table["message"]))
    training, new = frame[:800], frame[800:].assign(member="")
    result = compare(training, "label", test=new, models=["logistic"])
    model = load_model(refit(result, "logistic").to_bytes())
    new = new.drop(columns="remark")  # nothing was learned from it
    log_odds = logit(model.predict_proba(new)[:, model.positive])
    np.testing.assert_allclose(np.abs(log_odds), np.abs(result.results["logistic"].scores[0]), atol=1e-4)
    contributions = model.explain(new)
    assert set(contributions) == {*frame.columns.drop("label"), "base"}
    np.testing.assert_allclose(contributions.sum(axis=1), log_odds, atol=1e-8)
    assert contributions.index.equals(new.index)
    reasons = model.predictions(new, Reading(), reasons=True).table["reason_1"]
    assert list(reasons.str.split(" = ").str[0]) == list(
        contributions.drop(columns="base").abs().idxmax(axis=1)
    )


def test_a_users_estimator_scores_new_rows_but_is_not_saved():
    model = refit(
        compare(TRAINING, models={"mine": LogisticRegression(), "ours": "logistic"}, repeats=1), "mine"
    )
    assert model.predict_proba(NEW).shape == (40, 2)
    with pytest.raises(InputError, match="your own estimator"):
        model.to_bytes()


def test_a_long_table_scores_as_its_parts_do():
    model = refit(compare(clients(300, 0), models=["blend"]))
    few = clients(50, 1)
    few.loc[3, "weight"] = np.nan
    # The only gaps come after the rows that are looked at first.
    many = pd.concat([few.dropna()] * 440 + [few], ignore_index=True)
    added = [f"probability_{model.classes[0]}", "reason_1"]
    short, long = (model.predictions(csv(rows), Reading(), reasons=True).table for rows in (few, many))
    pd.testing.assert_frame_equal(long[added][-50:].reset_index(drop=True), short[added])
    pd.testing.assert_frame_equal(long[added][:3], short[added][:3])
