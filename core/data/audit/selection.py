"""Which columns become features, and why the others do not."""

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...experiment import Data
from ...notices import Notice
from ...text import listed, quoted
from ..columns.column import Categories, Column, Columns
from ..columns.spelling import BLANK
from ..features import Features, Schema, stacked, stray_notices
from .leaks import is_recoded_target
from .target import Labels

USABLE = ("number", "category", "days")
LEFT_OUT = {
    "identifier": ("identifier", "names or codes that identify rows rather than describe them"),
    "free text": ("free_text", "free text"),
    "date": ("date", "dates often track how the data was collected, but can be used as counts of days"),
    "copy of the target": ("target_copy", "the target under another coding"),
    "constant": ("constant", "the same in every row"),
    "empty": ("constant", "empty in every row"),
}


def _role(column: Column, data: Data, chosen: set[str] | None) -> str:
    """One of USABLE, or the reason for leaving the column out."""
    name, kind = column.name, data.types.get(column.name)
    if kind == "use" if chosen is None else name in chosen:
        if kind in ("number", "category"):
            return kind
        return "days" if "date" in (kind, column.guess) else "number" if column.numeric else "category"
    if name in (data.group, data.time):
        return "used for the split"
    if chosen is not None or kind == "ignore":
        return "not chosen"
    return "days" if kind == "date" else kind or column.guess


def choose_features(
    columns: Columns, labels: Labels, data: Data, target: str
) -> tuple[Features, dict[str, str], list[Notice]]:
    chosen = None if data.features is None else set(data.features)
    if chosen and target in chosen:
        raise InputError(
            f"{quoted(target)} is the target, so it cannot be a feature too; take it off the list."
        )
    numbers: dict[str, Floats] = {}
    categories: dict[str, Categories] = {}
    dates, excluded = {}, {}
    rows = slice(None) if len(labels.rows) == len(columns.table) else labels.rows
    for name, column in columns.by_name.items():
        if name == target:
            continue
        role = _role(column, data, chosen)
        if role not in USABLE:
            excluded[name] = role
            continue
        found = column.categories("merged_labels" not in data.undo) if role == "category" else None
        values = _known_codes(found) if found else column.days() if role == "days" else column.numbers
        guessed = chosen is None and name not in data.types
        if guessed and is_recoded_target(values[rows], labels.y, len(labels.classes)):
            excluded[name] = "copy of the target"
        elif found:
            categories[name] = found
        else:
            numbers[name] = values
            if role == "days":
                dates[name] = None if column.numeric else column.date_order

    if not numbers and not categories:
        why = listed(f"{quoted(name)}: {reason}" for name, reason in excluded.items())
        raise InputError(
            f"No column is left to predict from ({why}); choose features or change a column's type."
        )
    table = columns.table
    schema = Schema(
        list(numbers), {name: found.levels for name, found in categories.items()}, dates,
        table.reading.decimal or columns.decimal, table.names if table.headerless else None,
    )  # fmt: skip
    features = Features(
        schema,
        stacked(list(numbers.values()), labels.rows, np.float64),
        stacked([found.codes for found in categories.values()], labels.rows, np.int32),
    )
    notices = _exclusion_notices(excluded) + stray_notices(
        [columns[name] for name in numbers if name not in dates]
    )
    if merged := [name for name, found in categories.items() if found.merged]:
        text = f"Merged different spellings of the same value in {listed(map(quoted, merged))}."
        notices.append(Notice("merged_labels", text, tuple(merged)))
    return features, excluded, notices


def _known_codes(found: Categories) -> Floats:
    codes = found.codes.astype(np.float64)
    if BLANK in found.levels and len(found.levels) > 2:
        codes[found.codes == found.levels.index(BLANK)] = np.nan
    return codes


def _exclusion_notices(excluded: dict[str, str]) -> list[Notice]:
    by_reason = {reason: [name for name in excluded if excluded[name] == reason] for reason in LEFT_OUT}
    return [
        Notice(
            LEFT_OUT[reason][0],
            f"Left out {listed(map(quoted, names))}: {LEFT_OUT[reason][1]}.",
            tuple(names),
        )
        for reason, names in by_reason.items()
        if names
    ]
