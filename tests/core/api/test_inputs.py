"""The usual inputs of a notebook give the result that the DataFrame gives."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from tables import csv, customers, gaussians, scores

from clflab.core import InputError, compare
from clflab.core.data.readers.reading import read_table

X, Y = gaussians()
GROUPS = np.arange(len(Y)) % 24


def lda(*arguments, **options):
    return compare(*arguments, models=["lda"], **options)


@pytest.mark.parametrize(
    ("data", "target"),
    [
        (X, Y),
        (X, Y[:, None]),
        (X.tolist(), Y.tolist()),
        (sparse.csr_array(X), Y),
        (pd.DataFrame(X, index=np.arange(len(Y)) // 2), pd.Series(Y)),
        (pd.DataFrame(X), pd.DataFrame({"y": Y})),
        (pd.DataFrame(X).assign(y=Y), pd.Series(Y, name="y")),
        (pd.DataFrame(X, columns=["a", "b", "c", "target"]), Y),
        (pl.DataFrame(X), pl.Series("y", Y)),
        (pa.table(list(X.T), names=list("abcd")), pa.chunked_array([Y])),
    ],
)
def test_x_and_y_in_any_form(data, target):
    result = lda(data, target)
    assert len(result.summary.data.features) == 4
    assert scores(result) == scores(lda(pd.DataFrame(X).assign(label=Y), "label"))


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_tables(convert):
    frame = customers().astype({"région": "category", "visits": "Int64"})
    frame.loc[::9, ["spend", "visits", "région"]] = None
    assert scores(lda(convert(frame), "label")) == scores(lda(frame, "label"))


def test_the_users_table_is_not_changed():
    frame = customers().drop(columns="label")
    lda(frame, customers()["label"], group=np.arange(200) // 2)
    assert frame.equals(customers().drop(columns="label"))


def test_a_test_set_as_x_and_y():
    result = lda(X[:160], Y[:160], test=(X[160:], Y[160:]), positive=1)
    frame = pd.DataFrame(X).assign(label=Y)
    assert scores(result) == scores(lda(frame[:160], "label", test=frame[160:], positive=1))


@pytest.mark.parametrize(
    ("splitter", "group"),
    [
        (selection.StratifiedKFold(4, shuffle=True, random_state=1), None),
        (selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=1), None),
        (selection.StratifiedShuffleSplit(3, test_size=0.3, random_state=1), None),
        (selection.TimeSeriesSplit(3, gap=5), None),
        (selection.PredefinedSplit(np.arange(len(Y)) % 3 - 1), None),
        (selection.GroupKFold(4), GROUPS),
        (selection.LeaveOneGroupOut(), GROUPS % 6),
        ([(np.arange(100), np.arange(100, 240))], None),
    ],
)
def test_any_splitter_gives_scikit_learns_score(splitter, group):
    result = lda(X, Y, cv=splitter, group=group)
    expected = selection.cross_val_score(
        LinearDiscriminantAnalysis(), X, Y, cv=splitter, groups=group, scoring="roc_auc"
    )
    assert result.summary.models["lda"].fold_scores == pytest.approx(list(expected))


def test_the_folds_can_be_taken_away_though_rows_were_set_aside():
    labels = np.where(np.arange(len(Y)) % 10, Y, np.nan)
    result = lda(X, labels, cv=3)
    expected = selection.cross_val_score(
        LinearDiscriminantAnalysis(), X, Y, cv=result.splitter, scoring="roc_auc"
    )
    assert result.summary.models["lda"].fold_scores == pytest.approx(list(expected))
    assert scores(lda(X, labels, cv=result.splitter))["lda"] == pytest.approx(scores(result)["lda"])


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((X, Y[:-1]), {}, "240 rows but 239 values"),
        ((X, X), {}, "several columns"),
        ((X[:, 0], Y), {}, "not a table"),
        (("a\0b",), {}, "not a path"),
        ((pd.DataFrame({"name": ["a\udce9"]}, dtype=object), [1]), {}, "not valid Unicode"),
        ((None,), {}, "not a table"),
        (([[1, 2], [3, [4]], 5], [0, 1, 0]), {}, "not a table"),
        ((csv(customers()), Y), {}, "cannot be added to a file"),
        ((X, Y), {"cv": selection.GroupKFold()}, "group column"),
        ((X, Y), {"cv": "five"}, "splitter"),
        ((X, Y), {"cv": selection.KFold(), "holdout": 0.2}, "leave out"),
    ],
)
def test_a_bad_input_is_named(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        lda(*arguments, **options)


def test_an_error_says_which_keyword_would_mend_it():
    with pytest.raises(InputError, match=r'reading=\{"header_line": \.\.\.\}'):
        lda(csv(customers()), reading={"header_line": 999})


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame])
def test_long_keys_in_a_frame_keep_their_last_digit(convert):
    keys = [2**60, 2**60 + 1]
    assert list(read_table(convert({"key": keys})).frame()["key"]) == list(map(str, keys))
