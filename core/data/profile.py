"""Tidy descriptions of a table and its columns."""

import numpy as np
import pandas as pd

from ..experiment import Data
from .columns.base import Feature
from .dataset import Dataset
from .encoding import Encoder, encode_training
from .table import Table

PREVIEW_ROWS = 100
PREVIEW_COLUMNS = 60


def preview(table: Table) -> pd.DataFrame:
    """The first rows as they were read, indexed by line."""
    cells = {
        name: column[:PREVIEW_ROWS] if isinstance(column, np.ndarray) else column[:PREVIEW_ROWS].to_pylist()
        for name, column in zip(table.names[:PREVIEW_COLUMNS], table.cells, strict=False)
    }
    return pd.DataFrame(cells, index=pd.Index(table.lines[:PREVIEW_ROWS], name="Line"))


def column_overview(dataset: Dataset, names: list[str], data: Data, scale: bool = True) -> pd.DataFrame:
    """How each column is used by a model that is trained on all the training file's rows."""
    facts: dict[str, tuple[str, int | None, str]] = {
        name: (f"left out: {reason}", None, "") for name, reason in dataset.excluded.items()
    }
    facts[dataset.target] = ("target", None, f"{len(dataset.classes)} classes")
    training_rows = np.arange(dataset.training_rows)
    dependence = dataset.structure.dependence.take(training_rows)
    encoder, _ = encode_training(dataset, training_rows, scale, dependence)
    for place, feature in enumerate(dataset.features.schema.features):
        stored = dataset.features.stored(feature.name)[: dataset.training_rows]
        facts[feature.name] = (_used_as(feature, place, encoder), *feature.describe(stored))
    rows = [(name, data.types.get(name, "automatic"), *facts[name]) for name in names]
    overview = pd.DataFrame(rows, columns=["Column", "Type", "Used as", "Missing cells", "Values"])
    return overview.astype({"Missing cells": "Int64"})


def _used_as(feature: Feature, place: int, encoder: Encoder) -> str:
    details = [coding.description for coding in encoder.codings_of(feature.name) if coding.description]
    if feature.scaled and encoder.scaling.log_unit[place]:
        details.insert(0, "on a log scale")
    if feature.scaled and encoder.scaling.contained[place]:
        details.insert(0, "wild values limited")
    if not details and not feature.direct:
        details = ["nothing in it tells the classes apart"]
    details = [*feature.details, *details]
    return f"{feature.type_name}: {', '.join(details)}" if details else feature.type_name


def distribution(dataset: Dataset, name: str) -> pd.DataFrame:
    """For each class, the share of its rows in each bin (`x`) of a number, or with each `level` or word."""
    classes = len(dataset.classes)
    bins, rows = dataset.features.feature(name).tally(dataset.features.stored(name), dataset.y, classes)
    shares = rows / np.maximum(np.bincount(dataset.y, minlength=classes), 1)[:, None]
    return pd.DataFrame(
        {
            "level" if bins.dtype == object else "x": np.tile(bins, classes),
            "series": np.repeat(dataset.classes, len(bins)),
            "rows": rows.ravel(),
            "y": shares.ravel(),
        }
    )
