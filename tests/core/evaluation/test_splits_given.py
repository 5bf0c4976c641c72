"""Splits that the user brings are followed exactly, and the folds can be taken away."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import model_selection
from tables import csv, customers

from benchmarks.dependence import series, subjects
from clflab.core import InputError
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.evaluation.splits import make_plan
from clflab.core.evaluation.splits_given import plan_from_splits, table_splits
from clflab.core.experiment import Data, Split

UNLABELLED = [0, 7, 150]
FRAME = customers(200)
FRAME.loc[UNLABELLED, "label"] = None


def audited(frame):
    return build_dataset(read_table(csv(frame)), Data(target="label"))


@pytest.mark.parametrize(
    ("splitter", "shape"),
    [
        (model_selection.KFold(4), (1, 4)),
        (model_selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), (2, 3)),
        (model_selection.ShuffleSplit(6, train_size=0.3, test_size=0.2, random_state=0), (6, 1)),
        (model_selection.TimeSeriesSplit(3, max_train_size=40, gap=5), (1, 3)),
        (model_selection.PredefinedSplit(np.arange(200) % 3 - 1), (1, 2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_splits_are_scikit_learns_without_the_rows_set_aside(splitter, shape):
    dataset = audited(FRAME)
    plan = plan_from_splits(dataset, splitter.split(FRAME), "", len(FRAME))
    assert (len(plan.assignments), plan.folds) == shape
    assert plan.in_time_order == isinstance(splitter, model_selection.TimeSeriesSplit)
    for ours, theirs in zip(table_splits(dataset, plan), splitter.split(FRAME), strict=True):
        for rows, expected in zip(ours, theirs, strict=True):
            assert_array_equal(rows, np.setdiff1d(expected, UNLABELLED))


def test_folds_that_are_taken_away_give_the_same_plan_back():
    dataset = audited(FRAME)
    plan = make_plan(dataset, Split(), 0)
    again = plan_from_splits(dataset, table_splits(dataset, plan), "", len(FRAME))
    assert_array_equal(again.assignments, plan.assignments)


@pytest.mark.parametrize(
    ("splits", "cause"),
    [
        ([], "No split"),
        ([([1, 2, 3], [3, 4])], "tests rows that it trains on"),
        ([([0], [3, 4])], "no labelled row to train on"),
        ([([1, 2], [200])], "among the table's 200 rows"),
        ([([1.5], [2])], "among the table's 200 rows"),
    ],
)
def test_splits_that_cannot_be_used_name_the_cause(splits, cause):
    with pytest.raises(InputError, match=cause):
        plan_from_splits(audited(FRAME), splits, "", len(FRAME))


@pytest.mark.parametrize(("maker", "code"), [(subjects, "shared_subjects"), (series, "shuffled_time")])
def test_splits_that_ignore_dependent_rows_are_warned_of(maker, code):
    frame = maker(np.random.default_rng(0))
    plan = plan_from_splits(audited(frame), model_selection.KFold(3).split(frame), "", len(frame))
    assert [notice.code for notice in plan.notices] == [code]
