"""Model files of format 1, rewritten as format 2."""

from typing import Any

import numpy as np

from ..data.columns.category import UNSEEN
from ..data.columns.cells.dates import as_moments
from ..data.columns.cells.numerals import LARGEST
from ..data.columns.codings.one_hot import EITHER_LEVEL, NO_COLUMN

Plain = dict[str, Any]


def migrated(model: Plain) -> Plain:
    schema = model["schema"]
    encoder = model["encoder"]
    numbers = [_number(name, schema["dates"]) for name in schema["numbers"]]
    categories = [
        {"type": "category", "name": name, "levels": levels} for name, levels in schema["categories"].items()
    ]
    codings = [
        _one_hot(category, slots["values"])
        for category, slots in zip(categories, encoder["slots"], strict=True)
    ]
    return model | {
        "schema": schema | {"features": numbers + categories},
        "encoder": {
            "scaled": schema["numbers"],
            "scaling": _scaling(encoder),
            "codings": codings,
            "average": _array(_average(encoder, codings)),
            "typical_labels": _typical_labels(schema, encoder["mean"]["values"]),
        },
    }


def _array(values: list[Any]) -> Plain:
    return {"shape": [len(values)], "values": values}


def _number(name: str, dates: dict[str, str | None]) -> Plain:
    if name in dates:
        return {"type": "date", "name": name, "order": dates[name], "counted": True}
    return {"type": "number", "name": name}


def _scaling(encoder: Plain) -> Plain:
    """Format 1 had no limits and no logarithms."""
    added = {"low": -LARGEST, "high": LARGEST, "log_unit": 0.0, "contained": False}
    count = len(encoder["mean"]["values"])
    kept = {key: encoder[key] for key in ("mean", "centre", "factor")}
    return kept | {key: _array([value] * count) for key, value in added.items()}


def _one_hot(category: Plain, columns: list[int]) -> Plain:
    """Format 1 numbered these through the whole matrix, and took a blank for the first of two levels."""
    first = min((column for column in columns if column >= 0), default=0)
    slots = [column - first if column >= 0 else NO_COLUMN for column in columns]
    if max(slots) == 0 and slots[-1] == NO_COLUMN:
        slots[-1] = EITHER_LEVEL
    return {
        "coding": "one_hot",
        "source": category["name"],
        "levels": category["levels"],
        "slots": _array(slots),
    }


def _average(encoder: Plain, codings: list[Plain]) -> list[float]:
    """Format 1 did not record the levels' shares, so they are taken to be equal."""
    parts = zip(*(encoder[key]["values"] for key in ("mean", "centre", "factor")), strict=True)
    average = [(mean - centre) * factor for mean, centre, factor in parts]
    for coding in codings:
        width = max(coding["slots"]["values"]) + 1
        if width > len(coding["slots"]["values"]):
            raise ValueError("there are more columns than levels")
        average += [1 / max(width, 2)] * width
    return average


def _typical_labels(schema: Plain, means: list[float]) -> dict[str, str]:
    moments = dict(zip(schema["numbers"], as_moments(np.array(means, np.float64)), strict=True))
    return dict.fromkeys(schema["categories"], UNSEEN) | {
        name: str(moments[name]) for name in schema["dates"]
    }
