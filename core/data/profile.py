"""Tidy descriptions of a table and its columns."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..experiment import Data
from .dataset import Dataset
from .table import Table

PREVIEW_ROWS = 100
PREVIEW_COLUMNS = 60
BINS = 30
SHOWN_LEVELS = 20
NO_BIN = -1


def preview(table: Table) -> pd.DataFrame:
    """The first rows as they were read, indexed by line."""
    cells = {
        name: column[:PREVIEW_ROWS] if isinstance(column, np.ndarray) else column[:PREVIEW_ROWS].to_pylist()
        for name, column in zip(table.names[:PREVIEW_COLUMNS], table.cells, strict=False)
    }
    return pd.DataFrame(cells, index=pd.Index(table.lines[:PREVIEW_ROWS], name="Line"))


def column_overview(dataset: Dataset, names: list[str], data: Data) -> pd.DataFrame:
    facts: dict[str, tuple[str, int | None, str]] = {
        name: (f"left out: {reason}", None, "") for name, reason in dataset.excluded.items()
    }
    facts[dataset.target] = ("target", None, f"{len(dataset.classes)} classes")
    for feature in dataset.features.schema.features:
        stored = dataset.features.stored(feature.name)[: dataset.training_rows]
        facts[feature.name] = (feature.type_name, *feature.describe(stored))
    rows = [(name, data.types.get(name, "automatic"), *facts[name]) for name in names]
    overview = pd.DataFrame(rows, columns=["Column", "Type", "Used as", "Missing cells", "Values"])
    return overview.astype({"Missing cells": "Int64"})


def distribution(dataset: Dataset, name: str) -> pd.DataFrame:
    """For each class, the share of its rows in each bin (`x`) of a number or each `level` of a category."""
    features = dataset.features
    if features.feature(name).coded:
        column = "level"
        bins, labels = _commonest(features.stored(name), features.feature(name).labels)
    else:
        column = "x"
        bins, labels = _binned(features.stored(name))
    classes = len(dataset.classes)
    cells = (dataset.y * len(labels) + bins)[bins != NO_BIN]
    rows = np.bincount(cells, minlength=classes * len(labels))
    shares = rows / np.repeat(np.bincount(dataset.y, minlength=classes), len(labels))
    series = np.repeat(dataset.classes, len(labels))
    return pd.DataFrame({column: np.tile(labels, classes), "series": series, "rows": rows, "y": shares})


def _commonest(codes: Ints, levels: list[str]) -> tuple[Ints, np.ndarray]:
    """Each row's place among the commonest levels, and those levels."""
    labels = np.array([level or "(blank)" for level in levels] + ["(unseen)"], object)
    counts = np.bincount(codes, minlength=len(labels))
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(SHOWN_LEVELS, np.count_nonzero(counts))])
    places = np.full(len(labels), NO_BIN)
    places[shown] = np.arange(len(shown))
    return places[codes], labels[shown]


def _binned(values: Floats) -> tuple[Ints, np.ndarray]:
    """Each row's bin, and the bins' middles. A short run of whole numbers gets a bin for each."""
    known = values[~np.isnan(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    if high - low < 2 * BINS and not (known % 1).any():
        count, start, step = int(high - low) + 1, low - 0.5, 1.0
    else:
        count, start, step = BINS, low, (high - low) / BINS or 1
    bins = np.nan_to_num(np.minimum((values - start) // step, count - 1), nan=NO_BIN).astype(int)
    return bins, start + step * (np.arange(count) + 0.5)
