"""What each column holds: numbers, categories, dates, or nothing that a model should see."""

import re
import weakref
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Ints
from ...caching import cached_property
from ...errors import InputError
from ...text import quoted
from ..table import Table
from .dates import day_order, days, looks_like_date
from .numerals import LARGEST, Numerals
from .spelling import BLANK, canonical, sort_key

Guess = Literal["number", "category", "date", "identifier", "free text", "constant", "empty"]

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|guid)$|^id[\W_]"
    r"|^(unnamed: \d+|index|row[\W_]?(names?|num(ber)?|id)?|no\.?|nr\.?|#)$"
    r"|(customer|user|client|patient|passenger|order|account|serial|case|sample|record)[\W_]?(id|no|number)$)"
    r"|[a-z](Id|ID)$|编号|序号"
)
FEW_LEVELS = 30
HEAD = 2_000


@dataclass(frozen=True)
class Categories:
    codes: Ints
    levels: list[str]  # sorted; BLANK is one of them if a value is missing
    merged: dict[str, list[str]]  # label: its other spellings


class Column:
    """One column, read as whatever it is asked to be."""

    def __init__(self, columns: "Columns", position: int) -> None:
        self._columns: Columns = weakref.proxy(columns)  # a cycle would keep a large table in memory
        self.name = columns.table.names[position]
        self._cells = columns.table.cells[position]

    @cached_property
    def _distinct(self) -> tuple[Ints, pa.Array, Ints]:
        """Each row's place among the distinct texts, those texts, and how often each occurs."""
        if isinstance(self._cells, np.ndarray):
            codes, values = pd.factorize(self._cells + 0.0, use_na_sentinel=False)
            texts = pa.array([BLANK if v != v else repr(v).removesuffix(".0") for v in values.tolist()])
        else:
            cells = self._cells
            encoded = (
                cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
            ).dictionary_encode()
            codes, texts = encoded.indices.to_numpy(), encoded.dictionary
        return codes, texts, np.bincount(codes, minlength=len(texts))

    @cached_property
    def numerals(self) -> Numerals | None:
        """None for cells that are numbers already, or that hold no digit."""
        if isinstance(self._cells, np.ndarray):
            return None
        texts = self._distinct[1]
        return Numerals.of(texts) if pc.any(pc.match_substring_regex(texts, r"\pN")).as_py() else None

    @cached_property
    def numeric(self) -> bool:
        if isinstance(self._cells, np.ndarray) or not (found := self.numerals):
            return isinstance(self._cells, np.ndarray)
        counts, valid = self._distinct[2], found.with_point | found.with_comma
        stray = ~valid & ~found.missing
        numbers, strays = counts[valid].sum(), counts[stray].sum()
        if valid.sum() > 12:
            return bool(strays <= 0.1 * numbers or (stray.sum() <= 3 and strays <= numbers))
        # Among few values, a word that keeps coming back is a level, as in 0, 1, 2, 3+.
        return bool(numbers > 3 * strays and strays <= max(1, 0.01 * numbers))

    @cached_property
    def decimal(self) -> str:
        """The decimal mark: as set, else by this column's own evidence, else by the other columns'."""
        reading, found = self._columns.table.reading, self.numerals
        if reading.decimal or not found:
            return reading.decimal or "point"
        if not found.ambiguous.any() or found.evidence:
            return found.evidence or "point"
        if mark := self._columns.decimal or self._columns.expected_decimal:
            return mark
        example = found.text.filter(found.ambiguous)[0].as_py()
        # If every value has the mark, the two readings differ only in units.
        if "," not in example or reading.delimiter == "," or found.separated[found.with_point].all():
            return "comma" if "," in example and reading.delimiter == ";" else "point"
        raise InputError(
            f"{quoted(example)} in {quoted(self.name)} could have a decimal comma or a thousands comma; "
            "set the decimal mark (--decimal)."
        )

    @cached_property
    def _numbers(self) -> tuple[Floats, Ints]:
        """The values, and the rows where something other than a finite number or a missing mark stood."""
        if isinstance(self._cells, np.ndarray):
            values, stray = self._cells, np.abs(self._cells) > LARGEST
        else:
            codes, texts, _ = self._distinct
            found = self.numerals or Numerals.of(texts)
            distinct = found.values(self.decimal)
            values, stray = distinct[codes], (~(np.abs(distinct) <= LARGEST) & ~found.missing)[codes]
        return (np.where(stray, np.nan, values), np.flatnonzero(stray)) if stray.any() else (values, _NO_ROWS)

    @property
    def numbers(self) -> Floats:
        return self._numbers[0]

    @property
    def stray_lines(self) -> list[int]:
        return list(self._columns.table.lines[self._numbers[1]].tolist())

    @cached_property
    def date_order(self) -> str | None:
        return self._columns.table.reading.dates or day_order(self.name, self._distinct[1].to_pylist())

    def days(self, order: str | None = None) -> Floats:
        """Dates as days since 1970. `order` settles dates that this column leaves in doubt."""
        if self.numeric:
            return self.numbers
        try:
            order = self.date_order
        except InputError:
            if not order:
                raise
        return days(self._distinct[1].to_pylist(), order)[self._distinct[0]]

    def categories(self, merge: bool = True) -> Categories:
        codes, texts, counts = self._distinct
        spellings = texts.to_pylist()
        labels = canonical(spellings, counts.tolist(), merge)
        levels = sorted(set(labels), key=sort_key)
        place = {label: position for position, label in enumerate(levels)}
        variants: dict[str, list[str]] = {}
        for spelling, label in zip(spellings, labels, strict=True):
            variants.setdefault(label, []).append(spelling)
        merged = {
            label: sorted(set(found) - {label})
            for label, found in variants.items()
            if label and len(found) > 1
        }
        return Categories(np.array([place[label] for label in labels], np.int32)[codes], levels, merged)

    @cached_property
    def guess(self) -> Guess:
        return self._guess_numbers() if self.numeric else self._guess_text()

    def _guess_numbers(self) -> Guess:
        values, named = self.numbers, bool(_ID_NAME.search(self.name))
        first, last = float(values[0]), float(values[-1])
        if not named and first != last and first % 1 > 0 and last % 1 > 0:
            return "number"  # the usual case, settled without a pass over the rows
        present = values[~np.isnan(values)]
        if not len(present):
            return "empty"
        if present.min() == present.max():
            # One value or none at all, such as a tick, says something by being there.
            return "constant" if len(present) == len(values) else "category"
        head = present[:HEAD]
        if (head % 1).any() or not (named or len(np.unique(head)) > min(FEW_LEVELS, 0.9 * len(head))):
            return "number"
        if named:
            distinct = len(pd.unique(present))
            return "identifier" if distinct > min(FEW_LEVELS, len(present) / 2) else "category"
        return "identifier" if _serial(present, self._columns.copies_allowance) else "number"

    def _guess_text(self) -> Guess:
        _, texts, counts = self._distinct
        filled = pc.not_equal(pc.utf8_trim_whitespace(texts), "").to_numpy(zero_copy_only=False)
        distinct, rows = int(filled.sum()), int(counts[filled].sum())
        if not rows:
            return "empty"
        sample = texts.filter(filled)[:200].to_pylist()
        if sum(map(looks_like_date, sample)) > 0.8 * len(sample):
            return "date"
        words = np.mean([max(len(text.split()), len(text) / 8) for text in sample])
        unique = distinct > (rows / 2 if distinct > FEW_LEVELS else max(rows * 0.9, 7))
        if words >= 6 and (unique or distinct > 2 * FEW_LEVELS):
            return "free text"
        if unique or (distinct > FEW_LEVELS and _ID_NAME.search(self.name)):
            return "identifier"
        return "category" if len(texts) > 1 else "constant"


_NO_ROWS = np.empty(0, np.int64)


def _serial(values: Floats, repeats: float) -> bool:
    """Whether whole numbers were handed out one by one, as no measurement would be.

    They must avoid each other far more than chance allows, and either fill their range or rise with the file.
    """
    distinct = pd.unique(values)
    count = len(distinct)
    if count < 0.98 * len(values) / repeats or count < 5 or np.abs(distinct).max() > 2**62:
        return False
    step = np.gcd.reduce((distinct - distinct.min()).astype(np.int64))
    slots = np.ptp(distinct) / step + 1
    changes = np.diff(distinct)
    ordered = bool((changes > 0).all() or (changes < 0).all())
    if slots == count:
        return ordered or count >= 12
    return bool(count**2 / (2 * slots) > 12 and (slots < 2 * count or (ordered and slots < 20 * count)))


class Columns:
    """A table's columns by name. They look to one another to settle the decimal mark."""

    def __init__(self, table: Table, expected_decimal: str | None = None) -> None:
        self.table = table
        self.expected_decimal = expected_decimal
        self.by_name = {name: Column(self, position) for position, name in enumerate(table.names)}

    def __getitem__(self, name: str) -> Column:
        return self.by_name[self.table.require(name) if name not in self.by_name else name]

    @cached_property
    def decimal(self) -> str | None:
        marks = {c.numerals.evidence for c in self.by_name.values() if c.numerals and c.numeric} - {None}
        if not marks and self.table.format == "text":
            plain = (cells[:HEAD] for cells in self.table.cells if isinstance(cells, np.ndarray))
            return (
                "point"
                if any((np.nan_to_num(head, posinf=0, neginf=0) % 1).any() for head in plain)
                else None
            )
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def copies_allowance(self) -> float:
        """Rows for each distinct row, since a copied row repeats its identifier too."""
        keys = np.zeros(len(self.table), np.uint64)
        for column, cells in list(zip(self.by_name.values(), self.table.cells, strict=True))[:20]:
            values = cells if isinstance(cells, np.ndarray) else column._distinct[0]
            keys = keys * np.uint64(1_000_003) + pd.util.hash_array(values)
        distinct = len(pd.unique(keys))
        return len(keys) / distinct if distinct > FEW_LEVELS else 1.0
