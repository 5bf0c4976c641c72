"""What models are given for each type of column, and that it comes from training rows alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from column_tables import everything, labels, messages, moments
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import codes, customers

from clflab.core import compare, sample_frame
from clflab.core.data.columns.codings.scores import _ridge, sparse_counts
from clflab.core.data.dataset import build_dataset
from clflab.core.data.encoding import encode_training
from clflab.core.data.profile import column_overview, distribution
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Data
from clflab.core.export.plain import to_plain
from clflab.core.folds import Dependence


def dataset_of(frame, **options):
    return build_dataset(read_table(frame), Data(target="label", **options))


def encoded(frame, scale=True, **options):
    dataset = dataset_of(frame, **options)
    return encode_training(dataset, np.arange(len(dataset)), scale)


def held_out_auc(frame):
    """Of scikit-learn's logistic regression on our matrix, trained on the first two thirds."""
    dataset = dataset_of(frame)
    training, test = np.split(np.arange(len(frame)), [len(frame) * 2 // 3])
    encoder, X = encode_training(dataset, training, True)
    model = LogisticRegression().fit(X.full(), dataset.y[training])
    return roc_auc_score(
        dataset.y[test], model.decision_function(encoder.encode(dataset.features, test).full())
    )


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "digits"])
def test_clean_numbers_are_only_standardised(name):
    frame = sample_frame(name).rename(columns={"class": "label"})
    dataset = dataset_of(frame)
    numbers = frame[dataset.features.names].to_numpy()
    training = np.arange(0, len(frame), 5)[:, None] + np.arange(4)
    training = training[training < len(frame)]
    encoder, _ = encode_training(dataset, training, True)
    scaler = StandardScaler().fit(numbers[training])
    varied = scaler.var_ > 0
    actual = encoder.encode(dataset.features).full()
    np.testing.assert_allclose(actual[:, varied], scaler.transform(numbers)[:, varied], atol=1e-9)


def test_with_scaling_off_no_value_is_altered():
    frame = everything()[["amount", "income", "label"]]
    np.testing.assert_array_equal(encoded(frame, scale=False)[1].full(), frame[["amount", "income"]])


def test_with_scaling_off_a_stand_in_stays_a_number_and_no_treatment_is_claimed():
    frame = everything()[["amount", "income", "label"]].assign(age=np.arange(len(everything())) % 50 + 20)
    frame.loc[::15, "age"] = -999
    scaled, unscaled = (compare(frame, "label", models=["lda"], scale=scale) for scale in (True, False))
    assert codes(scaled) == {"stand_ins", "wild_values", "heavy_tails"}
    assert codes(unscaled) == set()
    np.testing.assert_array_equal(unscaled.dataset.column("age"), frame["age"])


def test_a_wild_value_is_held_to_the_others_range_in_training_and_afterwards():
    frame = everything()[["income", "label"]]
    encoder, X = encoded(frame)
    tame = frame[["income"]].clip(upper=frame["income"].drop(5).max())
    np.testing.assert_allclose(X.full(), StandardScaler().fit_transform(tame))

    dataset = dataset_of(frame)
    encoder, _ = encode_training(dataset, np.arange(6, len(frame)), True)
    assert 5 < encoder.encode(dataset.features).full()[5, 0] < 40


def test_a_heavy_tail_keeps_its_signal_and_its_units():
    frame = everything()[["amount", "label"]]
    encoder, X = encoded(frame)
    assert encoder.names == ["log(amount)"]
    assert np.corrcoef(X.full()[:, 0], np.log(frame["amount"]))[0, 1] > 0.99
    np.testing.assert_allclose(encoder.own_units(0, X.full()[:, 0]), frame["amount"])


def test_only_telling_gaps_get_a_flag_and_trees_see_them_all():
    frame = everything()[["score", "label"]]
    frame["other"] = np.where(np.arange(len(frame)) % 7, np.arange(len(frame)) % 11, np.nan)
    encoder, X = encoded(frame)
    assert encoder.names == ["score", "other", "score is missing"]
    assert X.n_flags == 1
    np.testing.assert_array_equal(X.dense[:, 2], frame["score"].isna())
    np.testing.assert_array_equal(X.gaps, frame[["score", "other"]].isna())


@pytest.mark.parametrize(
    ("part", "effect"),
    [
        ("weekend", lambda when: when.day_of_week >= 5),
        ("weekday", lambda when: when.day_of_week == 1),
        ("hour", lambda when: when.hour < 6),
        ("month", lambda when: when.month == 12),
    ],
)
def test_the_calendar_part_that_matters_is_found(part, effect):
    random = np.random.default_rng(1)
    when = moments(1500, random)
    truth = 3.0 * effect(when) - 1
    frame = pd.DataFrame({"when": when, "label": labels(truth, random)})
    assert {coding.part for coding in encoded(frame)[0].codings} == {part}
    assert held_out_auc(frame) > roc_auc_score(frame["label"][1000:], truth[1000:]) - 0.04


def test_the_days_between_dates_are_a_number():
    frame = everything()[["closed", "opened", "label"]]
    encoder, X = encoded(frame)
    assert encoder.names[0] == "days from opened to closed"
    days = (frame["closed"] - frame["opened"]).dt.days.to_frame()
    np.testing.assert_allclose(X.dense[:, :1], StandardScaler().fit_transform(days), atol=1e-9)


@pytest.mark.parametrize("rows", [300, 700, 1100])
@pytest.mark.parametrize("share", [0.2, 0.5, 0.7])
def test_a_date_that_only_tracks_collection_gives_nothing(rows, share):
    frame = pd.DataFrame(
        {
            "entered": pd.date_range("2020-01-01", periods=rows),
            "born": moments(rows, np.random.default_rng(0)),
            "label": np.arange(rows) < share * rows,
        }
    )
    assert encoded(frame)[0].width == 0


def test_noise_in_dates_text_and_levels_seldom_gives_a_column():
    given = 0
    for seed in range(20):
        frame = everything(300, seed)[["opened", "closed", "message", "town", "income", "label"]]
        frame["label"] = np.random.default_rng(seed).permutation(frame["label"])
        given += any(" = " not in name for name in encoded(frame)[0].names[1:])
    assert given <= 1


@pytest.mark.parametrize(
    ("alphabet", "glue", "options"),
    [
        ("abcdefgh", " ", {}),
        ("абвгдежз", ", ", {}),
        ([chr(0x4E00 + n) for n in range(200)], "", {"analyzer": "char", "ngram_range": (1, 2)}),
    ],
)
def test_text_does_as_well_as_tf_idf_with_logistic_regression(alphabet, glue, options):
    frame = messages(1500, np.random.default_rng(0), alphabet, glue)
    training, test = frame[:1000], frame[1000:]
    peer = make_pipeline(TfidfVectorizer(**options), LogisticRegression()).fit(
        training["message"], training["label"]
    )
    assert held_out_auc(frame) > roc_auc_score(test["label"], peer.decision_function(test["message"])) - 0.01


def test_thousands_of_levels_keep_their_signal():
    random = np.random.default_rng(0)
    shop = random.integers(0, 2_000, 18_000)
    truth = random.normal(0, 1.5, 2_000)[shop]
    frame = pd.DataFrame({"shop": [f"s{n}" for n in shop], "label": labels(truth, random)})
    assert held_out_auc(frame) > roc_auc_score(frame["label"], truth) - 0.08


def test_the_scores_solve_ridge_regression():
    random = np.random.default_rng(0)
    X = sparse_counts(random.integers(0, 80, 600), random.integers(0, 40, 600), (80, 40))
    targets = random.normal(size=(80, 3))
    exact = Ridge(alpha=2, fit_intercept=False).fit(X.toarray(), targets).coef_.T
    np.testing.assert_allclose(_ridge(X, targets, 2), exact, atol=0.02)


@pytest.mark.parametrize("column", ["message", "town"])
def test_a_training_rows_score_has_not_seen_its_own_label_or_its_units(column):
    """Otherwise the score would look better in training than it is on new rows."""
    frame = everything(1_800)[[column, "label"]]
    if column == "town":
        frame["town"] += np.resize([" east", " west"], len(frame))
    types = {column: "text" if column == "message" else "category"}
    dataset = dataset_of(pd.concat([frame[:900], frame]), types=types)
    copied, new = np.split(np.arange(len(dataset)), [1_800])
    encoder, X = encode_training(dataset, copied, True, Dependence(units=copied % 900))
    in_sample, on_new_rows = (
        roc_auc_score(dataset.y[rows], encoder.encode(dataset.features, rows).dense[:, 0])
        for rows in (copied, new)
    )
    assert roc_auc_score(dataset.y[copied], X.dense[:, 0]) == pytest.approx(on_new_rows, abs=0.05)
    assert in_sample > on_new_rows + 0.1


def test_nothing_is_learned_from_other_rows():
    frame = everything()
    changed = pd.concat([frame[:700], everything(200, seed=1).assign(income=-1e12)], ignore_index=True)
    (encoder, X), (other, other_X) = (
        encode_training(dataset_of(table), np.arange(700), True) for table in (frame, changed)
    )
    assert {type(coding).__name__ for coding in encoder.codings} >= {
        "WordScore",
        "LevelScore",
        "DateGap",
        "GapFlag",
    }
    assert to_plain(replace(encoder, codings=[], average=X.dense[0, :0])) == to_plain(
        replace(other, codings=[], average=X.dense[0, :0])
    )
    assert encoder.names == other.names
    np.testing.assert_allclose(X.full(), other_X.full(), atol=1e-9)
    np.testing.assert_allclose(encoder.average, X.full().mean(axis=0), atol=1e-9)


def test_every_column_survives_being_shown_and_stored():
    dataset = dataset_of(everything())
    features = dataset.features
    encoder, _ = encode_training(dataset, np.arange(len(dataset)), True)
    order = np.random.default_rng(0).permutation(len(features))
    for name in features.names:
        replaced = encoder.encode(features.with_values(name, features.values(name).iloc[order])).full()
        copy = features.take(np.arange(len(features)))
        copy.stored(name)[:] = features.stored(name)[order]
        shuffled = encoder.encode(copy).full()
        np.testing.assert_allclose(replaced, shuffled, atol=1e-6)
        moved = np.ptp(shuffled - encoder.encode(features).full(), axis=0) > 0
        assert name in np.array(encoder.sources)[moved]
        assert features.with_values(name, encoder.typical[name]).values(name).nunique() == 1
        assert distribution(dataset, name)["rows"].sum() > 0


def test_the_overview_says_what_is_made_of_each_column():
    frame = everything().assign(id=range(900), visits=np.where(np.arange(900) % 9, np.arange(900) % 20, -999))
    used_as = column_overview(dataset_of(frame), list(frame), Data()).set_index("Column")["Used as"]
    assert used_as["amount"] == "number: on a log scale"
    assert used_as["income"] == "number: wild values limited"
    assert used_as["score"] == "number: a flag for missing"
    assert used_as["visits"] == "number: -999 means missing"
    assert used_as["opened"] == "date: days from opened to closed, hour"
    assert used_as["message"].startswith("text: a score learned from")
    assert used_as["id"] == "left out: identifier"


def test_each_row_keeps_its_identifier():
    frame = customers().assign(customer_id=np.arange(200) + 12_345_678_901)
    frame.loc[0, "label"] = None
    identifiers = dataset_of(frame).features.take(np.array([0, 5])).identifiers
    assert (identifiers.name, list(identifiers)) == ("customer_id", ["12345678902", "12345678907"])
