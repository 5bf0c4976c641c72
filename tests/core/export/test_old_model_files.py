"""Model files as users hold them. These fixtures never change."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from serving import ROOT

from clflab.core import load_model
from clflab.core.data.columns.registry import COLUMN_TYPES
from clflab.core.models.stored import RULES

FOLDERS = {version: ROOT / f"tests/fixtures/format_{version}/models" for version in (1, 2)}
PREDICTIONS = {
    version: json.loads((folder / "predictions.json").read_text()) for version, folder in FOLDERS.items()
}


@pytest.mark.parametrize(
    ("version", "name"), [(version, name) for version in FOLDERS for name in PREDICTIONS[version]]
)
def test_a_stored_model_predicts_as_it_did(version, name):
    expected = pd.DataFrame(PREDICTIONS[version][name])
    scored = load_model(FOLDERS[version] / f"{name}.json").predict(FOLDERS[version] / "new.csv")
    pd.testing.assert_frame_equal(scored[expected.columns], expected, check_dtype=False, atol=1e-9)


def test_every_name_in_the_format_is_in_a_fixture():
    stored = "".join(
        file.read_text(encoding="utf-8") for folder in FOLDERS.values() for file in folder.glob("*.json")
    )
    names = [f'"rule":"{name}"' for name in RULES if name != "SomeClasses"]  # no refit lacks a class
    for column_type in COLUMN_TYPES.values():
        names.append(f'"type":"{column_type.stored_as.name}"')
        names += [f'"coding":"{coding.stored_as.name}"' for coding in column_type.codings]
    assert [name for name in names if name not in stored] == []


def test_format_1_no_longer_takes_a_blank_for_the_first_of_two_levels():
    model = load_model(FOLDERS[1] / "logistic_2.json")
    rows = pd.read_csv(FOLDERS[1] / "new.csv")
    no, yes, blank = (logit(model.predict_proba(rows.assign(member=cell))) for cell in ("no", "yes", ""))
    assert np.abs(yes - no).min() > 0.1
    np.testing.assert_allclose(blank, (no + yes) / 2)


@pytest.mark.parametrize("name", ["logistic_2", "qda_2", "boosting_2"])
def test_format_1_is_explained_and_saved_again(name):
    rows = FOLDERS[1] / "new.csv"
    model = load_model(load_model(FOLDERS[1] / f"{name}.json").to_bytes())
    expected = PREDICTIONS[1][name][f"probability_{model.classes[model.positive]}"]
    np.testing.assert_allclose(model.explain(rows).sum(axis=1), logit(expected), atol=1e-6)
