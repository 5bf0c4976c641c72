"""Tidy descriptions of a table and its columns."""

import numpy as np
import pandas as pd

from ..experiment import Data
from .columns.spelling import BLANK
from .dataset import Dataset
from .table import Table

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 60
BINS, SHOWN_LEVELS = 30, 20


def preview(table: Table) -> pd.DataFrame:
    """The first rows as they were read, indexed by line."""
    cells = {
        name: column[:PREVIEW_ROWS] if isinstance(column, np.ndarray) else column[:PREVIEW_ROWS].to_pylist()
        for name, column in zip(table.names[:PREVIEW_COLUMNS], table.cells, strict=False)
    }
    return pd.DataFrame(cells, index=pd.Index(table.lines[:PREVIEW_ROWS], name="Line"))


def column_overview(dataset: Dataset, names: list[str], data: Data) -> pd.DataFrame:
    features, schema = dataset.features, dataset.features.schema
    facts: dict[str, tuple[str, int | None, str]] = {
        dataset.target: ("target", None, f"{len(dataset.classes)} classes")
    }
    facts |= {name: (f"left out: {reason}", None, "") for name, reason in dataset.excluded.items()}
    numbers = pd.DataFrame(features.numbers[: dataset.training_rows], copy=False)
    for name, missing, low, high in zip(
        schema.numbers, numbers.isna().sum(), numbers.min(), numbers.max(), strict=True
    ):
        facts[name] = (
            "days since 1970" if name in schema.dates else "number",
            missing,
            f"{low:,.6g} to {high:,.6g}",
        )
    for codes, (name, levels) in zip(
        features.codes[: dataset.training_rows].T, schema.categories.items(), strict=True
    ):
        missing = int((codes == levels.index(BLANK)).sum()) if BLANK in levels else 0
        facts[name] = ("category", missing, f"{len(levels) - (BLANK in levels):,} levels")
    rows = [(name, data.types.get(name, "automatic"), *facts[name]) for name in names]
    return pd.DataFrame(rows, columns=["Column", "Type", "Used as", "Missing cells", "Values"]).astype(
        {"Missing cells": "Int64"}
    )


def distribution(dataset: Dataset, name: str) -> pd.DataFrame:
    """For each class, the share of its rows in each bin (`x`) of a number or each `level` of a category."""
    schema, classes = dataset.features.schema, len(dataset.classes)
    if name in schema.categories:
        codes = dataset.features.codes[:, list(schema.categories).index(name)]
        levels = np.array([level or "(blank)" for level in schema.categories[name]] + ["(unseen)"])
        counts = np.bincount(codes, minlength=len(levels))
        shown = np.sort(np.argsort(-counts, kind="stable")[: min(SHOWN_LEVELS, np.count_nonzero(counts))])
        places, column, labels = np.full(len(levels), -1), "level", levels[shown]
        places[shown] = np.arange(len(shown))
        bins = places[codes]
    else:
        values = dataset.features.numbers[:, schema.numbers.index(name)]
        known = values[~np.isnan(values)]
        low, high = (known.min(), known.max()) if len(known) else (0, 0)
        whole = high - low < 2 * BINS and not (known % 1).any()
        count = int(high - low) + 1 if whole else BINS
        start, step = (low - 0.5, 1) if whole else (low, (high - low) / BINS or 1)
        bins = np.nan_to_num(np.minimum((values - start) // step, count - 1), nan=-1).astype(int)
        column, labels = "x", start + step * (np.arange(count) + 0.5)
    cells = (dataset.y * len(labels) + bins)[bins >= 0]
    rows = np.bincount(cells, minlength=classes * len(labels))
    return pd.DataFrame({
        column: np.tile(labels, classes),
        "series": np.repeat(dataset.classes, len(labels)),
        "rows": rows,
        "y": rows / np.repeat(np.bincount(dataset.y, minlength=classes), len(labels)),
    })  # fmt: skip
