"""Seeded tables for the tests."""

import numpy as np
import pandas as pd


def gaussians(rows=240, columns=4, classes=2, seed=0, shift=0.9):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    mixing = np.eye(columns) + 0.3 * random.standard_normal((columns, columns))
    return (
        random.standard_normal((rows, columns)) + shift * random.standard_normal((classes, columns))[y]
    ) @ mixing, y


def customers(rows=200, seed=0):
    """Numbers, a category and a text label, as a spreadsheet would hold them."""
    random = np.random.default_rng(seed)
    stays = random.random(rows) < 0.62
    return pd.DataFrame(
        {
            "spend": (random.normal(2400 + 500 * stays, 600)).round(2),
            "visits": random.poisson(6 + 3 * stays),
            "change": random.normal(0.4 * stays, 1).round(3),
            "région": random.choice(["north", "south", "Málaga"], rows),
            "label": np.where(stays, "stays", "leaves"),
        }
    )


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def hostile():
    """Names and labels that a page, a chart or a spreadsheet might run."""
    frame = customers().set_axis(
        ["a.b[0]", 'it\'s "x" \\', "![p](/pixel.png)", "=1+1", "<script>alert(1)</script>"], axis=1
    )
    frame.iloc[:, 3] = frame.iloc[:, 3].map(
        {"north": "@SUM(A1)", "south": "<img src=/pixel.png>", "Málaga": "-5"}
    )
    frame.iloc[:, 4] = frame.iloc[:, 4].map({"stays": "=2+2", "leaves": "![q](/pixel.png) <b>"})
    return frame


def scores(comparison):
    return {key: model["scores"] for key, model in comparison.to_dict()["models"].items()}


def codes(comparison):
    return {notice.code for notice in comparison.summary.notices}
