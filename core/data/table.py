"""A file's cells under their column names, before any meaning is given to them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints
from ..errors import InputError
from ..experiment import Reading
from ..notices import Notice
from ..text import counted, listed, quoted
from .columns.spelling import name_key

Text: TypeAlias = Any  # a pyarrow array of strings
Cells: TypeAlias = Floats | Text


@dataclass(frozen=True)
class Table:
    names: list[str]
    cells: list[Cells]  # one array for each column
    lines: Ints  # each row's line in the file, from 1
    reading: Reading = field(default_factory=Reading)  # how it was read, guesses included
    format: str = "table"
    sheets: tuple[str, ...] = ()
    set_aside: dict[int, tuple[str, str]] = field(default_factory=dict)  # line: why, and its text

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
        return [
            Notice(
                "skipped_rows", f"Set aside {counted(len(lines), 'row')} {reason}: line {listed(lines, 10)}."
            )
            for reason, lines in by_reason.items()
        ]

    def find(self, name: str) -> str | None:
        """The column meant by `name`, allowing for case and spacing if that leaves no doubt."""
        if name in self.names:
            return name
        matches = [known for known in self.names if name_key(known) == name_key(name)]
        return matches[0] if len(matches) == 1 else None

    def require(self, name: str) -> str:
        if found := self.find(name):
            return found
        raise InputError(
            f"There is no column {quoted(name)}; choose one of {listed(map(quoted, self.names), 15)}."
        )

    def text(self, column: int) -> Text:
        cells = self.cells[column]
        if isinstance(cells, np.ndarray):
            cells = pa.array(cells, from_pandas=True).cast(pa.string())
        return cells.fill_null("")


def equals(cells: Cells, text: str) -> np.ndarray:
    if isinstance(cells, np.ndarray):
        return np.isnan(cells) & (not text)
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), text).to_numpy(zero_copy_only=False))


def is_blank(cells: Cells) -> bool:
    return bool(equals(cells[:50], "").all() and equals(cells, "").all())


def unique_names(names: list[str]) -> list[str]:
    """Blank names become `column_<position>`, and repeats get a number."""
    cleaned = [" ".join(name.split()) or f"column_{position}" for position, name in enumerate(names, 1)]
    taken, seen = set(cleaned), Counter[str]()
    for position, name in enumerate(cleaned):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            cleaned[position] = f"{name}_{seen[name]}"
            taken.add(cleaned[position])
    return cleaned
