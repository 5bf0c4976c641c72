"""Which rows train and which rows test."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from tables import csv, customers

from clflab.core import compare
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.evaluation.splits import make_plan
from clflab.core.experiment import Data, Split
from clflab.core.folds import Dependence


def test_folds_are_stratified_and_test_each_row_once_per_repeat():
    result = compare(customers(203), models=["baseline"], folds=4, repeats=2)
    for repeat in (0, 4):
        tested = [result.plan.test_rows(repeat + fold) for fold in range(4)]
        assert_array_equal(np.sort(np.concatenate(tested)), np.arange(203))
        assert np.ptp([np.bincount(result.dataset.y[rows]) for rows in tested], axis=0).max() <= 1


@pytest.mark.parametrize("options", [{}, {"holdout": 0.3}])
def test_groups_stay_on_one_side(options):
    frame = customers().assign(clinic=np.random.default_rng(0).integers(25, size=200))
    result = compare(frame, "label", group="clinic", models=["lda"], **options)
    assert "clinic" in result.summary.split
    assert "clinic" not in result.summary.data.features
    for fold in range(len(result.plan)):
        assert not set(frame["clinic"][result.plan.test_rows(fold)]) & set(
            frame["clinic"][result.plan.training_rows(fold)]
        )


def test_time_order_trains_on_earlier_rows_only():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(50, size=200), "D")
    result = compare(customers().assign(day=days), "label", time="day", models=["logistic"], tune=True)
    assert len(result.plan) == 5
    for fold in range(5):
        assert days[result.plan.training_rows(fold)].max() < days[result.plan.test_rows(fold)].min()


@pytest.mark.parametrize("setting", ["group", "time"])
def test_a_test_file_leaves_a_group_or_time_column_without_effect(setting):
    training, test = (read_table(csv(customers(seed=seed))) for seed in (0, 1))
    dataset = build_dataset(training, Data(target="label", **{setting: "visits"}), test)
    assert "visits" in dataset.columns
    assert make_plan(dataset, Split(setting), 0).dependence == Dependence()


def test_training_rows_that_the_test_file_holds_are_set_aside():
    frame = customers(300)
    plan = compare(frame[:200], test=frame[180:], models=["baseline"]).plan
    assert_array_equal(plan.training_rows(0), range(180))
    assert len(plan.test_rows(0)) == 120
    assert not compare(frame, test=frame, models=["baseline"]).plan.held_out
