"""Which columns drive a model."""

import numpy as np
import pandas as pd
from tables import customers

from clflab.core import compare
from clflab.core.explain.importance import permutation_importance


def test_importance_is_by_original_column():
    frame = customers(600)
    telling = np.where(
        (frame["label"] == "stays") ^ (np.arange(600) % 10 == 0), "a", pd.Series(["b", "c"] * 300)
    )
    found = permutation_importance(
        compare(frame.assign(plan=telling), "label", models=["lda"]), "lda"
    ).set_index("name")["value"]
    assert found.index[0] == "plan"
    assert abs(found["région"]) < 0.005 < found["plan"]
