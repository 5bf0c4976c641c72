"""Finding the training table's features in another table."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..notices import Notice
from ..text import counted, listed, quoted
from .columns.column import Column, Columns
from .features import Features, Schema
from .table import Table, is_blank

MAX_STRAY_NOTICES = 10


def locate(table: Table, schema: Schema, wanted: list[str], target: str) -> dict[str, str]:
    """The table's name for each wanted column: by name, or by position where neither had a header."""
    if table.headerless and schema.positions:
        return _by_position(table, schema.positions, wanted, target)
    names = {name: table.find(name) for name in wanted}
    if absent := [quoted(name) for name, located in names.items() if located is None]:
        advice = "give it the training file's header" if table.headerless else "add or rename it"
        raise InputError(f"The new file has no column {listed(absent)}; {advice}.")
    if schema.identifier:
        names[schema.identifier] = table.find(schema.identifier)
    return {name: located for name, located in names.items() if located}


def _by_position(table: Table, positions: list[str], wanted: list[str], target: str) -> dict[str, str]:
    filled = [name for name, cells in zip(table.names, table.cells, strict=True) if not is_blank(cells)]
    for names in (table.names, filled):
        for layout in (positions, [name for name in positions if name != target]):
            if len(layout) == len(names) and set(wanted) <= set(layout):
                return dict(zip(layout, names, strict=True))
    raise InputError(
        f"Neither file has a header, and this one has {len(table.names)} columns where the training file "
        f"had {len(positions)}; give the same columns in the same order."
    )


def matched_features(
    columns: Columns, schema: Schema, located: dict[str, str], rows: Ints
) -> tuple[Features, list[Notice]]:
    """Another table's features, in the terms of `schema`."""
    matched = [feature.match(columns[located[feature.name]]) for feature in schema.features]
    features = Features.of(schema, matched, rows)
    if schema.identifier in located:
        identifiers = row_names(columns.table, located[schema.identifier], rows)
        features = replace(features, identifiers=identifiers.rename(schema.identifier))
    notices = stray_notices([columns[located[name]] for name in features.numeric_names])
    unseen = [
        f"{quoted(cells.feature.name)} ({counted(count, 'row')})"
        for cells in matched
        for doubt in cells.doubts
        if (count := int(doubt.rows[rows].sum()))
    ]
    if unseen:
        text = f"Values that were rare or absent in training count as “other” in {listed(unseen)}."
        notices.append(Notice("unseen_levels", text))
    return features, notices


def row_names(table: Table, name: str, rows: Ints) -> pd.Series:
    """The cells of the column that identifies the rows, as text."""
    names: pd.Series = table.text(table.names.index(name)).take(rows).to_pandas()
    return names.rename(name)


def stray_notices(columns: Sequence[Column]) -> list[Notice]:
    strays = [(column.name, column.stray_lines) for column in columns if len(column.stray_rows)]
    return [
        Notice(
            "stray_values",
            f"{quoted(name)} has {counted(len(lines), 'cell')} with a word or an infinity in place of a "
            f"number, treated as missing: line {listed(lines)}.",
            (name,),
        )
        for name, lines in strays[:MAX_STRAY_NOTICES]
    ]
