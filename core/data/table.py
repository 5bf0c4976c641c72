"""A file's cells under their column names, before any meaning is given to them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Mask
from ..errors import InputError
from ..experiment import Reading
from ..notices import Notice
from ..text import counted, listed, quoted
from .columns.cells.spelling import name_key

type Text = Any  # a pyarrow array of strings
type Cells = Floats | Text
type SetAside = dict[int, tuple[str, str]]  # line: why, and its text

MAX_EXACT_INTEGER = 2**53  # past this, a float loses a key's last digits


@dataclass(frozen=True)
class Table:
    names: list[str]
    cells: list[Cells]  # one array for each column
    lines: Ints  # each row's line in the file, from 1
    reading: Reading = field(default_factory=Reading)  # how it was read, guesses included
    format: str = "table"
    sheets: tuple[str, ...] = ()
    rival_sheets: tuple[str, ...] = ()  # those that hold a table too, where none was chosen
    set_aside: SetAside = field(default_factory=dict)
    categories: frozenset[str] = frozenset()  # columns that the file itself declares to be categories
    written: dict[str, Text] = field(
        default_factory=dict
    )  # by name, where `cells` would spell them another way

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def headerless(self) -> bool:
        return self.reading.header_line == 0

    @property
    def notices(self) -> list[Notice]:
        by_reason: dict[str, list[int]] = {}
        for line, (reason, _) in sorted(self.set_aside.items()):
            by_reason.setdefault(reason, []).append(line)
        notices = [
            Notice(
                "skipped_rows", f"Set aside {counted(len(lines), 'row')} {reason}: line {listed(lines, 10)}."
            )
            for reason, lines in by_reason.items()
        ]
        if self.rival_sheets:
            rivals = listed(map(quoted, self.rival_sheets))
            text = f"Read the sheet {quoted(self.reading.sheet)}. There is a table on {rivals} too."
            notices.append(Notice("other_sheets", text))
        return notices

    def find(self, name: str) -> str | None:
        """The column meant by `name`, allowing for case and spacing if that leaves no doubt."""
        if name in self.names:
            return name
        matches = [known for known in self.names if name_key(known) == name_key(name)]
        return matches[0] if len(matches) == 1 else None

    def require(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise InputError(
            f"There is no column {quoted(name)}; choose one of {listed(map(quoted, self.names), 15)}."
        )

    def text(self, column: int) -> Text:
        """A column as it was written, with empty text where a value is missing."""
        cells: Cells = self.written.get(self.names[column], self.cells[column])
        text: Text = _spelled(cells) if isinstance(cells, np.ndarray) else cells
        return text.fill_null("")

    def frame(self) -> pd.DataFrame:
        """Every column as it was written."""
        columns = [self.text(column) for column in range(len(self.names))]
        frame: pd.DataFrame = pa.table(columns, names=self.names).to_pandas()
        return frame

    def rows_that_read(self, texts: list[str]) -> Ints:
        """The rows whose cells are these texts, one for each column."""
        rows = np.arange(len(self))
        for cells, text in zip(self.cells, texts, strict=True):
            rows = rows[equals(cells if len(rows) == len(self) else cells.take(rows), text)]
            if not len(rows):
                break
        return rows

    def blank_rows(self) -> Ints:
        return self.rows_that_read([""] * len(self.names))

    def without(self, rows: Ints, reason: str = "") -> Table:
        """The other rows. With a reason, those left out are reported as set aside."""
        if not len(rows):
            return self
        set_aside = dict(self.set_aside)
        if reason:
            dropped = self._take(rows).frame()
            for line, cells in zip(self.lines[rows].tolist(), dropped.to_numpy(), strict=True):
                set_aside[line] = (reason, ", ".join(cells))
        return replace(self._take(np.delete(np.arange(len(self)), rows)), set_aside=set_aside)

    def _take(self, rows: Ints) -> Table:
        cells = [column.take(rows) for column in self.cells]
        written = {name: text.take(rows) for name, text in self.written.items()}
        return replace(self, cells=cells, lines=self.lines[rows], written=written)


@contextmanager
def naming_other_sheets(sheet: str | None, sheets: tuple[str, ...]) -> Iterator[None]:
    """If what is done with a sheet fails, the table may well be on another."""
    try:
        yield
    except InputError as error:
        others = [quoted(name) for name in sheets if name != sheet]
        if not others or error.setting not in (None, "target"):
            raise
        raise InputError(
            f"{error} The sheet {quoted(sheet)} was read; the workbook also has {listed(others)}.",
            setting="sheet",
        ) from None


def _spelled(numbers: Floats) -> Text:
    """Arrow alone would write the key 12345678901 as 1.2345678901e+10."""
    is_whole = (np.abs(numbers) < 2.0**63) & (numbers == np.trunc(numbers))
    integers = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(pa.string())
    if is_whole.all():
        return integers
    return pc.if_else(is_whole, integers, pa.array(numbers, from_pandas=True).cast(pa.string()))


def equals(cells: Cells, text: str) -> Mask:
    """Where the cells are this text. A number is no text, and a missing one is the empty text."""
    if isinstance(cells, np.ndarray):
        return np.zeros(len(cells), np.bool_) if text else np.isnan(cells)
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), text).to_numpy(zero_copy_only=False))


def is_blank(cells: Cells) -> bool:
    # The first cells nearly always settle it.
    return bool(equals(cells[:50], "").all() and equals(cells, "").all())


def default_name(column: int) -> str:
    return f"column_{column + 1}"


def unique_names(names: list[str]) -> list[str]:
    """Blank names become `column_<position>`, and repeats get a number."""
    cleaned = [" ".join(name.split()) or default_name(column) for column, name in enumerate(names)]
    taken = set(cleaned)
    seen = Counter[str]()
    for position, name in enumerate(cleaned):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            cleaned[position] = f"{name}_{seen[name]}"
            taken.add(cleaned[position])
    return cleaned
