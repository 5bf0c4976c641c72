import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from clflab.core import compare

ROWS = 3000


@pytest.fixture(scope="session")
def planted():
    """A rise, a fall, a U, an interaction, a category, a twin and noise. One branch has no signal at all."""
    random = np.random.default_rng(0)
    rise, fall, u, left, right, noise = random.normal(size=(6, ROWS))
    plan = random.choice(["basic", "plus", "pro"], ROWS, p=[0.5, 0.3, 0.2])
    branch = random.choice(["north", "south", "east", "west"], ROWS, p=[0.3, 0.3, 0.3, 0.1])
    log_odds = 1.5 * rise - fall + (u**2 - 1) + 1.5 * left * right + 1.2 * (plan == "plus") - 1
    chance = np.where(branch == "west", 0.4, expit(log_odds))
    columns = {
        "customer_id": [f"C{number:05}" for number in random.permutation(ROWS)],
        "rise": 50 + 10 * rise,
        "fall": fall,
        "twin": fall + 0.3 * random.normal(size=ROWS),
        "u": u,
        "left": left,
        "right": right,
        "noise": noise,
        "plan": plan,
        "branch": branch,
        "label": np.where(random.random(ROWS) < chance, "yes", "no"),
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="session")
def compared(planted):
    models = ["logistic", "spline_logistic", "boosting", "svm", "tree"]
    return compare(planted, "label", models=models, types={"branch": "ignore"}, folds=4)
