"""One column's cells, read as numbers, dates or labels on request."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Ints, Mask
from ...caching import cached_property
from ...errors import InputError
from ...text import quoted
from ..table import Table, Text
from .dates import day_order, days
from .numerals import LARGEST, Numerals
from .spelling import BLANK, canonical, sort_key

FEW_LEVELS = 30
FEW_NUMBERS = 12  # among no more distinct numbers than this, a recurring word is a level, as in 0, 1, 2, 3+
SAMPLE_TEXTS = 200  # how many distinct cells are looked at to tell what a column holds


class Surroundings(Protocol):
    """What a column knows of the rest of its table."""

    table: Table
    expected_decimal: str | None

    @property
    def decimal(self) -> str | None: ...


@dataclass(frozen=True)
class Distinct:
    codes: Ints  # each row's place among the texts
    texts: Text
    counts: Ints


@dataclass(frozen=True)
class Categories:
    codes: Ints
    levels: list[str]  # sorted; BLANK is one of them if a value is missing
    merged: dict[str, list[str]]  # label: its other spellings


class RawColumn:
    def __init__(self, surroundings: Surroundings, position: int) -> None:
        self._surroundings = surroundings
        self.name = surroundings.table.names[position]
        self.cells = surroundings.table.cells[position]
        self._categories: dict[bool, Categories] = {}

    @property
    def holds_text(self) -> bool:
        return not isinstance(self.cells, np.ndarray)

    @cached_property
    def distinct(self) -> Distinct:
        if isinstance(self.cells, np.ndarray):
            codes, values = pd.factorize(self.cells + 0.0, use_na_sentinel=False)  # adding 0 makes −0 into 0
            spelled = [
                BLANK if value != value else repr(value).removesuffix(".0") for value in values.tolist()
            ]
            texts = pa.array(spelled, pa.string())
        else:
            chunked = isinstance(self.cells, pa.ChunkedArray)
            encoded = (self.cells.combine_chunks() if chunked else self.cells).dictionary_encode()
            codes = encoded.indices.to_numpy()
            texts = encoded.dictionary
        return Distinct(codes, texts, np.bincount(codes, minlength=len(texts)))

    @property
    def codes(self) -> Ints:
        """Equal for rows whose cells are spelled alike."""
        return self.distinct.codes

    @cached_property
    def filled(self) -> Mask:
        """Which of the distinct texts are not blank."""
        trimmed = pc.utf8_trim_whitespace(self.distinct.texts)
        return np.asarray(pc.not_equal(trimmed, BLANK).to_numpy(zero_copy_only=False))

    @cached_property
    def sample(self) -> list[str]:
        """The first distinct cells that are not blank."""
        return list(self.distinct.texts.take(np.flatnonzero(self.filled)[:SAMPLE_TEXTS]).to_pylist())

    @property
    def mostly_unique(self) -> bool:
        """Whether the cells repeat too seldom to be levels."""
        distinct = int(self.filled.sum())
        rows = int(self.distinct.counts[self.filled].sum())
        return distinct > (rows / 2 if distinct > FEW_LEVELS else max(rows * 0.9, 7))

    @cached_property
    def numerals(self) -> Numerals | None:
        """None for cells that are numbers already, or that hold no digit."""
        if not self.holds_text:
            return None
        texts = self.distinct.texts
        return Numerals.of(texts) if pc.any(pc.match_substring_regex(texts, r"\pN")).as_py() else None

    @cached_property
    def numeric(self) -> bool:
        """Whether the cells are numbers, allowing for a few slips."""
        if not self.holds_text:
            return True
        if not self.numerals:
            return False
        valid = self.numerals.valid
        stray = ~valid & ~self.numerals.missing
        number_rows = self.distinct.counts[valid].sum()
        stray_rows = self.distinct.counts[stray].sum()
        if valid.sum() > FEW_NUMBERS:
            return bool(stray_rows <= 0.1 * number_rows or (stray.sum() <= 3 and stray_rows <= number_rows))
        return bool(number_rows > 3 * stray_rows and stray_rows <= max(1, 0.01 * number_rows))

    @cached_property
    def decimal(self) -> str:
        """The decimal mark: as set, else by this column's own evidence, else by the other columns'."""
        reading = self._surroundings.table.reading
        numerals = self.numerals
        if reading.decimal or not numerals:
            return reading.decimal or "point"
        if not numerals.ambiguous.any() or numerals.evidence:
            return numerals.evidence or "point"
        if mark := self._surroundings.decimal or self._surroundings.expected_decimal:
            return mark
        example = numerals.text.filter(numerals.ambiguous)[0].as_py()
        # If every value has the mark, the two readings differ only in units.
        if "," not in example or reading.delimiter == "," or numerals.separated[numerals.with_point].all():
            return "comma" if "," in example and reading.delimiter == ";" else "point"
        raise InputError(
            f"{quoted(example)} in {quoted(self.name)} could have a decimal comma or a thousands comma; "
            "set the decimal mark.",
            setting="decimal",
        )

    @cached_property
    def _numbers(self) -> tuple[Floats, Ints]:
        if isinstance(self.cells, np.ndarray):
            values = self.cells
            stray = np.abs(values) > LARGEST
        else:
            numerals = self.numerals or Numerals.of(self.distinct.texts)
            distinct = numerals.values(self.decimal)
            values = distinct[self.codes]
            stray = (~(np.abs(distinct) <= LARGEST) & ~numerals.missing)[self.codes]
        return np.where(stray, np.nan, values) if stray.any() else values, np.flatnonzero(stray)

    @property
    def numbers(self) -> Floats:
        return self._numbers[0]

    @property
    def stray_rows(self) -> Ints:
        """Where something other than a finite number or a missing mark stood."""
        return self._numbers[1]

    @property
    def stray_lines(self) -> list[int]:
        return list(self._surroundings.table.lines[self.stray_rows].tolist())

    @cached_property
    def date_order(self) -> str | None:
        return self._surroundings.table.reading.dates or day_order(self.name, self.distinct.texts.to_pylist())

    @cached_property
    def _days(self) -> Floats:
        return days(self.distinct.texts.to_pylist(), self.date_order)[self.codes]

    def days(self, order: str | None = None) -> Floats:
        """Dates as days since 1970. `order` settles dates that this column leaves in doubt."""
        if self.numeric:
            return self.numbers
        try:
            return self._days
        except InputError:
            if not order:
                raise
        return days(self.distinct.texts.to_pylist(), order)[self.codes]

    def categories(self, merge: bool = True) -> Categories:
        if merge not in self._categories:
            self._categories[merge] = _categories(self.distinct, merge)
        return self._categories[merge]


def _categories(distinct: Distinct, merge: bool) -> Categories:
    spellings = distinct.texts.to_pylist()
    labels = canonical(spellings, distinct.counts.tolist(), merge)
    levels = sorted(set(labels), key=sort_key)
    place = {label: position for position, label in enumerate(levels)}
    variants: dict[str, list[str]] = {}
    for spelling, label in zip(spellings, labels, strict=True):
        variants.setdefault(label, []).append(spelling)
    merged = {
        label: sorted(set(spelled) - {label})
        for label, spelled in variants.items()
        if label and len(spelled) > 1
    }
    return Categories(np.array([place[label] for label in labels], np.int32)[distinct.codes], levels, merged)
