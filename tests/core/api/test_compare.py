"""`compare`, as the manual describes it."""

import numpy as np
import pandas as pd
import pytest
from tables import customers, gaussians

from clflab.core import InputError, compare
from clflab.core.models.registry import TEXTBOOK_MODELS


def framed(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def test_the_documented_result():
    frame = customers()
    result = compare(frame, models=TEXTBOOK_MODELS).to_dict()
    assert result["data"]["classes"] == frame["label"].value_counts().to_dict()
    assert (result["data"]["target"], result["data"]["positive"], result["metric"]) == (
        "label",
        "leaves",
        "roc_auc",
    )
    for model in result["models"].values():
        assert np.sum(model["confusion"], axis=1).tolist() == list(result["data"]["classes"].values())
    assert result["models"]["baseline"]["scores"]["precision"] is None
    assert result["models"]["svm"]["scores"]["log_loss"] is None
    assert compare(framed(*gaussians(classes=3)), models=["lda"]).metric == "roc_auc"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "nope"}, "no column “nope”"),
        ({"target": "spend"}, "quantity"),
        ({"positive": "maybe"}, "no class “maybe”"),
        ({"models": ["oracle"]}, "no model “oracle”"),
        ({"models": []}, "models"),
        ({"params": {"knn": {"k": 0}}}, "k must be"),
        ({"params": {"knn": {"n": 3}}}, "no setting “n”"),
        ({"folds": 1}, "folds"),
        ({"metric": "luck"}, "metric"),
        ({"features": ["label"]}, "is the target"),
        ({"split": "group"}, "group column"),
    ],
)
def test_a_bad_setting_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        compare(customers(), **options)
