"""Which rows train and which rows test."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from tables import customers

from clflab.core import compare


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
