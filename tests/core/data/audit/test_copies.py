"""Copies, as against different things that look alike."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from tables import csv, customers

from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Data

FRAME = customers(400)


def copies(frame, target="label"):
    contents = csv(frame) if isinstance(frame, pd.DataFrame) else frame.read_bytes()
    return build_dataset(read_table(contents), Data(target=target)).structure.copies


@pytest.mark.parametrize("numbering", [np.arange(500), [f"C{n:04}" for n in range(500)]])
def test_copies_are_found_under_fresh_identifiers(numbering):
    frame = pd.concat([FRAME, FRAME[:100]]).assign(id=numbering)
    assert_array_equal(copies(frame), np.arange(500) % 400)


def test_copies_that_kept_their_identifier_are_found_however_few():
    named = FRAME.assign(id=[f"C{n:04}" for n in range(400)])
    assert_array_equal(copies(pd.concat([named, named[:2]])), np.arange(402) % 400)


def test_different_people_who_look_alike_are_not_copies():
    alike = pd.concat([FRAME, FRAME[:40].assign(label=FRAME["label"][40:80].to_numpy())])
    assert copies(alike.assign(id=[f"C{n:04}" for n in range(440)])) is None


def test_blanks_and_signed_zeros_do_not_part_copies():
    first = FRAME.assign(change=FRAME["change"].mask(FRAME.index < 5).mask(FRAME.index == 5, 0.0))
    second = first[:50].assign(change=first["change"].mask(first.index == 5, -0.0))
    assert_array_equal(copies(pd.concat([first, second])), np.arange(450) % 400)


@pytest.mark.parametrize(
    ("name", "target"), [("titanic_train.csv", "Survived"), ("Telco-Customer-Churn.csv", "Churn")]
)
def test_passengers_and_customers_are_not_copies(name, target, reference):
    assert copies(reference / "real" / name, target) is None
