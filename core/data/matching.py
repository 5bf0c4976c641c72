"""Finding the training table's features in another table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..notices import Notice
from ..text import counted, listed, quoted
from .columns.base import Cells
from .columns.column import Columns
from .features import Features, Schema
from .table import Table, is_blank

MAX_STRAY_NOTICES = 10
MAX_ROW_WARNINGS = 3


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


@dataclass(frozen=True)
class Matched:
    features: Features
    notices: list[Notice]
    columns: list[Cells]

    def warnings(self) -> np.ndarray | None:
        """For each row of the table, why its score may not be trusted, or ""; None if no row has a reason."""
        doubts = [
            (cells.feature.name, doubt)
            for cells in self.columns
            for doubt in cells.doubts
            if doubt.rows.any()
        ]
        if not doubts:
            return None
        # Rows with the same reasons share one text, which is built once.
        texts = [""]
        codes = np.zeros(len(doubts[0][1].rows), np.int64)
        counts = np.zeros(len(codes), np.int64)
        for name, doubt in doubts:
            counts += doubt.rows
            for rows, addition in (
                (doubt.rows & (counts <= MAX_ROW_WARNINGS), f"{quoted(name)} has {doubt.reason}."),
                (doubt.rows & (counts == MAX_ROW_WARNINGS + 1), "Other columns are in doubt too."),
            ):
                places, earlier = pd.factorize(codes[rows])
                codes[rows] = len(texts) + places
                texts += [f"{texts[code]} {addition}".lstrip() for code in earlier]
        return np.array(texts, object)[codes]


def match_table(columns: Columns, schema: Schema, located: dict[str, str], rows: Ints) -> Matched:
    """Another table's features, in the terms of `schema`."""
    columns.parse(located[feature.name] for feature in schema.features)
    matched = [feature.match(columns[located[feature.name]]) for feature in schema.features]
    features = Features.of(schema, matched, rows)
    if schema.identifier in located:
        identifiers = row_names(columns.table, located[schema.identifier], rows)
        features = replace(features, identifiers=identifiers.rename(schema.identifier))
    notices = doubt_notices(matched, columns.table)
    if drifted := tuple(cells.feature.name for cells in matched if cells.drifted):
        text = (
            f"The values of {listed(map(quoted, drifted))} are spread quite differently from the training "
            "rows', so the model may do worse than it did there."
        )
        notices.append(Notice("drift", text, drifted))
    return Matched(features, notices, matched)


def row_names(table: Table, name: str, rows: Ints) -> pd.Series:
    """The cells of the column that identifies the rows, as text."""
    names: pd.Series = table.text(table.names.index(name)).take(rows).to_pandas()
    return names.rename(name)


def doubt_notices(columns: Sequence[Cells], table: Table) -> list[Notice]:
    """Stray cells get a notice for each column, with their lines. Other doubts get one for each reason."""
    strays: list[Notice] = []
    counts: dict[tuple[str, str], dict[str, int]] = {}
    for cells in columns:
        name = cells.feature.name
        for doubt in cells.doubts:
            if not (count := int(np.count_nonzero(doubt.rows))):
                continue
            if doubt.code != "stray_values":
                counts.setdefault((doubt.code, doubt.reason), {})[name] = count
            elif len(strays) < MAX_STRAY_NOTICES:
                lines = listed(table.lines[doubt.rows].tolist())
                text = (
                    f"{quoted(name)} has {counted(count, 'cell')} with {doubt.reason}, treated as missing: "
                    f"line {lines}."
                )
                strays.append(Notice(doubt.code, text, (name,)))
    others = []
    for (code, reason), by_name in counts.items():
        where = listed(f"{quoted(name)} ({counted(count, 'row')})" for name, count in by_name.items())
        others.append(Notice(code, f"Found {reason}, in {where}.", tuple(by_name)))
    return strays + others
