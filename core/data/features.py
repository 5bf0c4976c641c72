"""The columns that models may use, as one block of numbers and one of category codes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec import Struct

from ..arrays import Floats, Ints, blocks
from ..errors import InputError
from ..notices import Notice
from ..text import counted, listed, quoted
from .columns.column import Column, Columns
from .columns.spelling import BLANK, match
from .table import Table, is_blank


class Schema(Struct, frozen=True):
    """What the features are, which is all that is needed to find them in another table."""

    numbers: list[str]
    categories: dict[str, list[str]]  # name: levels
    dates: dict[str, str | None] = {}  # the numbers that are dates: which of day and month came first
    decimal: str | None = None
    positions: list[str] | None = None  # all the table's columns, if it had no header

    @property
    def names(self) -> list[str]:
        return [*self.numbers, *self.categories]


@dataclass(frozen=True)
class Features:
    schema: Schema
    numbers: Floats  # (n, len(schema.numbers)); NaN is missing
    codes: Ints  # (n, len(schema.categories)): a place among the levels, or len(levels) for any other

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Ints) -> "Features":
        return Features(self.schema, self.numbers[rows], self.codes[rows])

    def only(self, names: list[str]) -> "Features":
        old = self.schema
        numbers = [j for j, name in enumerate(old.numbers) if name in names]
        codes = [j for j, name in enumerate(old.categories) if name in names]
        schema = Schema(
            [old.numbers[j] for j in numbers], {n: v for n, v in old.categories.items() if n in names}
        )
        return Features(schema, self.numbers.take(numbers, 1), self.codes.take(codes, 1))

    def frame(self, rows: Ints, most_columns: int = 200) -> pd.DataFrame:
        columns: dict[str, object] = {}
        for j, name in enumerate(self.schema.numbers[:most_columns]):
            values = self.numbers[rows, j]
            columns[name] = pd.to_datetime(values, unit="D") if name in self.schema.dates else values
        for j, (name, levels) in enumerate(list(self.schema.categories.items())[:most_columns]):
            columns[name] = np.array([*levels, "(unseen)"], object)[self.codes[rows, j]]
        return pd.DataFrame(columns)


def stacked(columns: list[np.ndarray], rows: Ints, dtype: type) -> np.ndarray:
    """The chosen rows of separate columns as one row-major block, built without a second copy."""
    block: np.ndarray = np.empty((len(rows), len(columns)), dtype)
    if columns:
        whole = len(rows) == len(columns[0])
        for part in blocks(len(rows), min(len(columns), 100) * 4):
            block[part] = np.array([column[part if whole else rows[part]] for column in columns]).T
    return block


def stray_notices(columns: list[Column]) -> list[Notice]:
    strays = [(column.name, lines) for column in columns if (lines := column.stray_lines)]
    return [
        Notice(
            "stray_values",
            f"{quoted(name)} has {counted(len(lines), 'cell')} with a word or an infinity in place of a "
            f"number, treated as missing: line {listed(lines)}.",
            (name,),
        )
        for name, lines in strays[:10]
    ]


def locate(table: Table, schema: Schema, wanted: list[str], target: str) -> dict[str, str]:
    """The table's name for each wanted column: by name, or by position where neither had a header."""
    if table.headerless and schema.positions:
        filled = [name for name, cells in zip(table.names, table.cells, strict=True) if not is_blank(cells)]
        for names in (table.names, filled):
            for layout in (schema.positions, [name for name in schema.positions if name != target]):
                if len(layout) == len(names) and set(wanted) <= set(layout):
                    return dict(zip(layout, names, strict=True))
        raise InputError(
            f"Neither file has a header, and this one has {len(table.names)} columns where the training file "
            f"had {len(schema.positions)}; give the same columns in the same order."
        )
    found = {name: table.find(name) for name in wanted}
    if absent := [quoted(name) for name, own in found.items() if own is None]:
        advice = "give it the training file's header" if table.headerless else "add or rename it"
        raise InputError(f"The new file has no column {listed(absent)}; {advice}.")
    return {name: own for name, own in found.items() if own}


def matched_features(
    columns: Columns, schema: Schema, own: dict[str, str], rows: Ints
) -> tuple[Features, list[Notice]]:
    """Another table's features, in the terms of `schema`."""
    numbers = []
    for name in schema.numbers:
        column = columns[own[name]]
        values = column.days(schema.dates[name]) if name in schema.dates else column.numbers
        if name not in schema.dates and len(column.stray_lines) > max(len(values) / 2, 2):
            raise InputError(
                f"{quoted(name)} held numbers in training but holds text here; check the column."
            )
        numbers.append(values)
    notices = stray_notices([columns[own[name]] for name in schema.numbers if name not in schema.dates])

    codes, unseen = [], {}
    for name, levels in schema.categories.items():
        found = columns[own[name]].categories(merge=False)
        places = match(found.levels, levels)
        codes.append(np.array([len(levels) if p is None else p for p in places], np.int32)[found.codes])
        new = np.array([p is None and level != BLANK for p, level in zip(places, found.levels, strict=True)])
        if count := int(new[found.codes[rows]].sum()):
            unseen[name] = count
    if unseen:
        where = listed(f"{quoted(name)} ({counted(count, 'row')})" for name, count in unseen.items())
        notices.append(
            Notice(
                "unseen_levels", f"Values that were rare or absent in training count as “other” in {where}."
            )
        )
    return Features(schema, stacked(numbers, rows, np.float64), stacked(codes, rows, np.int32)), notices
