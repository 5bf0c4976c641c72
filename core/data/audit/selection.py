"""Which columns become features, and why the others do not."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...experiment import Data
from ...notices import Notice
from ...text import listed, quoted
from ..columns.base import Cells
from ..columns.cells.spelling import BLANK
from ..columns.column import Column, Columns
from ..columns.identifiers import named_as_identifier
from ..columns.registry import COLUMN_TYPES, TYPE_CHOICES, recognised_type
from ..features import Features, Schema
from ..matching import doubt_notices, row_names
from .leaks import is_recoded_target
from .stand_ins import without_stand_ins
from .target import Labels
from .treatments import treatment_notices

UNCLEAR_DATES = "unclear dates"
# For each reason to leave a column out, the notice's code and words.
LEFT_OUT = {
    "identifier": ("identifier", "names or codes that identify rows rather than describe them"),
    UNCLEAR_DATES: ("date", "the day or the month could come first, so the date order has to be set"),
    "copy of the target": ("target_copy", "the target under another coding"),
    "constant": ("constant", "the same in every row"),
    "empty": ("constant", "empty in every row"),
}


def choose_features(
    columns: Columns, labels: Labels, data: Data, target: str, keys: Collection[str] = ()
) -> tuple[Features, dict[str, str], list[Notice]]:
    """The features, the reason for leaving out each other column, and the notices.

    `keys` are columns that were found to identify repeated subjects or to count time.
    """
    _check_choices(data, target)
    listed_names = None if data.features is None else set(data.features)
    rows = slice(None) if len(labels.rows) == len(columns.table) else labels.rows
    used: list[Cells] = []
    excluded: dict[str, str] = {}
    for name, column in columns.by_name.items():
        if name == target:
            continue
        chosen = name in data.types or listed_names is not None
        role = _role(column, data, listed_names, keys)
        if role == "date" and not chosen and not _order_is_clear(column):
            role = UNCLEAR_DATES
        if role not in COLUMN_TYPES:
            excluded[name] = role
            continue
        cells = COLUMN_TYPES[role].read(column, chosen, data.undo)
        if (
            not chosen
            and cells.feature.direct
            and is_recoded_target(_known_values(cells)[rows], labels.y, len(labels.classes))
        ):
            excluded[name] = "copy of the target"
        else:
            used.append(cells)
    if not used:
        why = listed(f"{quoted(name)}: {reason}" for name, reason in excluded.items())
        raise InputError(
            f"No column is left to predict from ({why}); choose features or change a column's type."
        )

    table = columns.table
    identifier = _identifier(columns, excluded)
    positions = table.names if table.headerless else None
    schema = Schema([], table.reading.decimal or columns.decimal, positions, identifier, data.undo)
    features = Features.of(schema, used, labels.rows)
    if "stand_ins" not in data.undo:
        features = without_stand_ins(features)
    if identifier:
        features = replace(features, identifiers=row_names(table, identifier, labels.rows))
    notices = [
        *_exclusion_notices(excluded),
        *doubt_notices(used, table),
        *treatment_notices(columns, features, labels, data),
    ]
    return features, excluded, notices


def _check_choices(data: Data, target: str) -> None:
    if data.features and target in data.features:
        raise InputError(
            f"{quoted(target)} is the target, so it cannot be a feature too; take it off the list.",
            setting="features",
        )
    for choice in data.types.values():
        if choice not in TYPE_CHOICES:
            raise InputError(
                f"There is no column type {quoted(choice)}; choose from {listed(TYPE_CHOICES, 20)}.",
                setting="types",
            )


def _role(column: Column, data: Data, listed_names: set[str] | None, keys: Collection[str]) -> str:
    """The name of the column's type, or the reason for leaving it out."""
    name = column.name
    choice = data.types.get(name)
    insisted = choice == "use" if listed_names is None else name in listed_names
    if insisted:
        return choice if choice in COLUMN_TYPES else recognised_type(column).type_name
    splits = name in (data.group, data.time) or (name in keys and choice is None)
    # A date that orders the rows still has weekdays and hours.
    if splits and (name == data.group or choice or listed_names is not None or column.guess != "date"):
        return "used for the split"
    if listed_names is not None or choice == "ignore":
        return "not chosen"
    return choice or column.guess


def _order_is_clear(column: Column) -> bool:
    try:
        column.days()
    except InputError:
        return False
    return True


def _known_values(cells: Cells) -> Floats:
    """With NaN for a blank, unless being blank is one of only two values."""
    if not cells.feature.coded:
        return cells.stored
    codes = cells.stored.astype(np.float64)
    labels = cells.feature.labels
    if BLANK in labels and len(labels) > 2:
        codes[cells.stored == labels.index(BLANK)] = np.nan
    return codes


def _identifier(columns: Columns, excluded: dict[str, str]) -> str | None:
    """The column by which people would look a row up: one that is named as such, or else the first."""
    candidates = [name for name in excluded if columns[name].guess == "identifier"]
    return max(candidates, key=named_as_identifier, default=None)


def _exclusion_notices(excluded: dict[str, str]) -> list[Notice]:
    notices = []
    for reason, (code, words) in LEFT_OUT.items():
        if names := tuple(name for name in excluded if excluded[name] == reason):
            notices.append(Notice(code, f"Left out {listed(map(quoted, names))}: {words}.", names))
    return notices
