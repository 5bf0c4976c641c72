"""Model files that released versions wrote."""

import json

import pandas as pd
import pytest
from serving import ROOT

from clflab.core import load_model

FOLDER = ROOT / "tests/fixtures/format_1/models"
PREDICTIONS = json.loads((FOLDER / "predictions.json").read_text())


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_model_file_of_format_1_predicts_as_it_did(name):
    expected = pd.DataFrame(PREDICTIONS[name])
    scored = load_model(FOLDER / f"{name}.json").predict(FOLDER / "new.csv")
    pd.testing.assert_frame_equal(scored[expected.columns], expected, check_dtype=False, atol=1e-9)
