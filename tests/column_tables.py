"""Seeded tables with dates, text and other columns that need more than a z-score."""

import numpy as np
import pandas as pd


def labels(log_odds, random):
    return np.where(random.logistic(size=len(log_odds)) < log_odds, "yes", "no")


def moments(rows, random):
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 3 * 365 * 24, rows), unit="h")


def messages(rows, random, alphabet, glue):
    """Texts of ten words, each of which leans towards a class."""
    vocabulary = np.array(["".join(random.choice(list(alphabet), 2 if not glue else 6)) for _ in range(300)])
    leanings = random.normal(0, 1, len(vocabulary))
    words = random.zipf(1.2, (rows, 10)) % len(vocabulary)
    total = leanings[words].sum(axis=1)
    texts = [glue.join(row) for row in vocabulary[words]]
    return pd.DataFrame({"message": texts, "label": labels(total - np.median(total), random)})


def everything(rows=900, seed=0):
    """A table in which each kind of coding has something to learn."""
    random = np.random.default_rng(seed)
    frame = messages(rows, random, "abcdefgh", " ")
    yes = (frame["label"] == "yes").to_numpy()
    opened = moments(rows, random)
    opened = opened.normalize() + pd.to_timedelta(random.normal(10 + 6 * yes, 3).round() % 24, unit="h")
    return frame.assign(
        opened=opened,
        closed=opened + pd.to_timedelta(random.gamma(4, 3 + 2 * yes).round(), unit="D"),
        town=[f"town {n}" for n in 2 * random.integers(0, 120, rows) + (yes ^ (random.random(rows) < 0.25))],
        member=random.choice(["no", "yes"], rows),
        amount=random.lognormal(yes, 2.5),
        income=np.where(np.arange(rows) == 5, 1e9, random.normal(5e4, 1e4, rows)),
        score=np.where(random.random(rows) < 0.1 + 0.3 * yes, np.nan, random.normal(size=rows)),
    )
