"""Model files of format 1, rewritten as format 2."""

from typing import Any

from ..data.columns.one_hot import NO_COLUMN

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
    scaling = {key: encoder[key] for key in ("mean", "centre", "factor")}
    return model | {
        "schema": schema | {"features": numbers + categories},
        "encoder": {"scaled": schema["numbers"], "scaling": scaling, "codings": codings},
    }


def _number(name: str, dates: dict[str, str | None]) -> Plain:
    if name in dates:
        return {"type": "date", "name": name, "order": dates[name]}
    return {"type": "number", "name": name}


def _one_hot(category: Plain, columns: list[int]) -> Plain:
    """Format 1 numbered the one-hot columns through the whole matrix."""
    first = min((column for column in columns if column >= 0), default=0)
    slots = [column - first if column >= 0 else NO_COLUMN for column in columns]
    return {
        "coding": "one_hot",
        "source": category["name"],
        "levels": category["levels"],
        "slots": {"shape": [len(slots)], "values": slots},
    }
