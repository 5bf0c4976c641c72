"""Columns that give the label away, and columns that are only strong."""

import numpy as np
import pandas as pd
import pytest
from tables import csv, customers

from benchmarks.dependence import series, subjects
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Data

FRAME = customers(1_000)
LEAVES = (FRAME["label"] == "leaves").to_numpy()
RANDOM = np.random.default_rng(1)
AMOUNT = RANDOM.lognormal(4, 1, 1_000).round(2)
OTHER = RANDOM.lognormal(4, 1, 1_000).round(2)
NOISE = RANDOM.normal(size=1_000)
REFUNDED = LEAVES & (RANDOM.random(1_000) < 0.93)
OPENED = pd.Timestamp("2022-01-01") + pd.to_timedelta(RANDOM.integers(900, size=1_000), "D")


def audited(types=None, **columns):
    return build_dataset(read_table(csv(FRAME.assign(**columns))), Data(target="label", types=types or {}))


@pytest.mark.parametrize(
    "refund",
    [AMOUNT * REFUNDED, np.where(REFUNDED, AMOUNT, np.nan), np.where(REFUNDED, "paid", "none")],
    ids=["zero", "blank", "word"],
)
def test_a_value_that_only_one_class_has(refund):
    dataset = audited(refund=refund)
    assert dataset.leaks == ["refund"]
    assert f"{REFUNDED.sum() / LEAVES.sum():.0%} of “leaves” rows" in dataset.notices[0].text


@pytest.mark.parametrize(
    "columns",
    [
        {"due": AMOUNT + LEAVES, "paid": AMOUNT},
        {"due": AMOUNT + OTHER * REFUNDED, "paid": AMOUNT},
        {"due": 50 + 20 * NOISE + np.where(LEAVES, OTHER, -OTHER) / 20, "paid": 50 + 20 * NOISE},
    ],
    ids=["the label", "nothing owed", "the sign"],
)
def test_two_columns_whose_difference_is_the_label(columns):
    assert audited(**columns).leaks == ["due", "paid"]


def test_two_dates_whose_gap_is_the_label():
    closed = OPENED + pd.to_timedelta(RANDOM.integers(30, size=1_000) + 30 * LEAVES, "D")
    dataset = audited({"opened": "date", "closed": "date"}, opened=OPENED, closed=closed)
    assert dataset.leaks == ["opened", "closed"]


@pytest.mark.parametrize(
    "columns",
    [
        {"score": NOISE + 3 * LEAVES},
        {"complaints": RANDOM.poisson(np.where(LEAVES, 3, 0.1))},
        {"flag": (RANDOM.random(1_000) < 0.05) != LEAVES},
        {"rare_sign": LEAVES & (RANDOM.random(1_000) < 0.2)},
        {"before": 20 * NOISE, "after": 20 * NOISE + RANDOM.normal(3 * LEAVES)},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_merely_strong_columns_raise_no_alarm(columns):
    assert audited(**columns).leaks == []


def test_a_clock_or_a_subjects_constant_is_no_leak_but_a_refund_among_them_is():
    random = np.random.default_rng(0)
    days = series(random, "file").assign(population=np.cumsum(random.random(800)).round(2))
    visits = subjects(random, count=20, visits=40)
    visits["weight"] = random.normal(70, 9, 20)[pd.factorize(visits["patient_id"])[0]]
    for frame in (days, visits):
        refund = AMOUNT[:800] * (frame["label"] == "yes")
        dataset = build_dataset(read_table(csv(frame.assign(refund=refund))), Data(target="label"))
        assert dataset.leaks == ["refund"]
