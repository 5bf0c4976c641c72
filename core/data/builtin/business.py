"""A generated table of subscribers, with what business tables have: categories, gaps, a date and an id."""

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 2_400
CONTRACTS = {"monthly": 0.0, "one year": -1.1, "two years": -2.0}  # each one's effect on the log-odds
PAYMENTS = {"card": 0.0, "direct debit": -0.2, "invoice": 0.6}
REGIONS = ["east", "north", "south", "west"]


def subscribers() -> pd.DataFrame:
    """Who left, from known causes.

    Both very light and very heavy users leave. Support calls drive away only those on monthly contracts.
    Those who skipped the survey leave more, and so do those who joined at a weekend. Region is noise.
    """
    random = np.random.default_rng(7)
    contract = random.choice(list(CONTRACTS), ROWS, p=[0.55, 0.27, 0.18])
    payment = random.choice(list(PAYMENTS), ROWS, p=[0.45, 0.35, 0.2])
    joined = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 3 * 365, ROWS), unit="D")
    hours = random.gamma(6, 4, ROWS).round(1)
    fee = (18 + 0.4 * hours + random.gamma(4, 5, ROWS)).round(2)
    calls = random.poisson(1.3, ROWS)
    satisfaction = 1 + random.binomial(9, 0.65, ROWS)
    skipped_survey = random.random(ROWS) < 0.15
    log_odds = (
        -3.6
        + np.array([CONTRACTS[name] for name in contract])
        + np.array([PAYMENTS[name] for name in payment])
        + 4.5 * np.log(hours / 23) ** 2
        + 0.035 * (fee - 48)
        + 0.75 * calls * (contract == "monthly")
        + np.where(skipped_survey, 1.0, -0.35 * (satisfaction - 7))
        + 1.4 * (joined.day_of_week >= 5)
    )
    return pd.DataFrame(
        {
            "customer_id": [f"C{number}" for number in 10_000 + random.permutation(ROWS)],
            "joined": joined.strftime("%Y-%m-%d"),
            "contract": contract,
            "payment": payment,
            "region": random.choice(REGIONS, ROWS),
            "monthly_fee": fee,
            "hours_used": hours,
            "support_calls": calls,
            "satisfaction": np.where(skipped_survey, np.nan, satisfaction),
            "churned": np.where(random.random(ROWS) < expit(log_odds), "yes", "no"),
        }
    )
