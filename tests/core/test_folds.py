"""Inner folds keep units whole and time in order."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clflab.core.folds import Dependence, assign_folds, joined

RANDOM = np.random.default_rng(0)
UNITS = RANDOM.zipf(1.6, 600) % 70
Y = RANDOM.integers(2, size=600)
TIMES = RANDOM.integers(90, size=600).astype(float)
SOME = np.flatnonzero(RANDOM.random(600) < 0.7)


def splits(dependence):
    return [*dependence.folds(Y[SOME], 3, seed=0), dependence.holdout(Y[SOME], 0.2, seed=0)]


def test_units_stay_whole():
    for training, test in splits(Dependence(UNITS).take(SOME)):
        assert not np.isin(UNITS[SOME[test]], UNITS[SOME[training]]).any()
        assert len(training) + len(test) == len(SOME)


def test_training_rows_come_earlier_and_the_latest_split_first():
    made = splits(Dependence(times=TIMES).take(SOME))
    for training, test in made:
        assert TIMES[SOME[training]].max() < TIMES[SOME[test]].min()
    assert len(made[0][0]) > len(made[1][0]) > len(made[2][0])
    assert len(made[3][1]) / len(SOME) == pytest.approx(0.2, abs=0.02)


def test_a_copy_of_a_later_row_does_not_train():
    training, test = Dependence(np.arange(10) % 9, np.arange(10.0)).holdout(np.arange(10) % 2, 0.2, seed=0)
    assert_array_equal(test, [8, 9])
    assert_array_equal(training, range(1, 8))


def test_rows_that_cannot_be_divided_give_no_folds():
    assert Dependence(np.zeros(600, int)).folds(Y, 3, seed=0) == []


def test_every_fold_gets_its_share_of_a_rare_class_of_subjects():
    units = np.repeat(np.arange(100), 8)
    y = (units < 10).astype(int)
    assert_array_equal(np.bincount(assign_folds(y, units, 5, RANDOM)[y == 1]), [16] * 5)


def test_joined_units_keep_both_kinds_whole():
    assert_array_equal(joined(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 3])), [0, 0, 0, 0, 1])


def test_a_gap_parts_the_sides_but_leaves_half_of_the_training_rows():
    y = np.arange(100) % 2
    for gap, kept in ((10, 71), (70, 40)):
        training, test = Dependence(times=np.arange(100.0), gap=gap).holdout(y, 0.2, seed=0)
        assert (len(training), test[0]) == (kept, 80)
