"""One column's cells, read as numbers, dates or labels on request."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ....arrays import Floats, Ints, Mask
from ....caching import cached_property
from ....errors import InputError
from ....text import quoted
from ...table import Table
from .dates import FIRST_PACKED_DATE, LAST_PACKED_DATE, day_order, days, packed_days
from .distinct import Categories, Distinct, categories_of, distinct_of
from .numerals import (
    FEW_NUMBERS,
    LARGEST,
    NO_UNIT,
    SURE_POINT,
    Numerals,
    as_mask,
    could_be_numbers,
    matches,
    missing_marks,
    plain_numbers,
)
from .spelling import BLANK

FEW_LEVELS = 30
HEAD = 2_000  # rows that are enough to show what kind of numbers a column holds
SAMPLE_TEXTS = 200  # how many distinct cells are looked at to tell what a column holds
SAMPLE_LENGTH = 500  # and how many characters of each


class Surroundings(Protocol):
    """What a column knows of the rest of its table."""

    table: Table
    expected_decimal: str | None

    @property
    def decimal(self) -> str | None: ...


@dataclass(frozen=True)
class Numbers:
    values: Floats
    stray: Mask | None  # where something other than a finite number or a missing mark stood, if anywhere


class RawColumn:
    def __init__(self, surroundings: Surroundings, position: int) -> None:
        self._surroundings = surroundings
        self.name = surroundings.table.names[position]
        self.cells = surroundings.table.cells[position]
        self.holds_text = not isinstance(self.cells, np.ndarray)
        self._categories: dict[bool, Categories] = {}

    @property
    def lines(self) -> Ints:
        return self._surroundings.table.lines

    @cached_property
    def distinct(self) -> Distinct:
        return distinct_of(self.cells)

    @property
    def codes(self) -> Ints:
        """Equal for rows whose cells are spelled alike."""
        return self.distinct.codes

    @cached_property
    def filled(self) -> Mask:
        """Which of the distinct texts are not blank."""
        trimmed = pc.utf8_trim_whitespace(self.distinct.texts)
        return as_mask(pc.not_equal(trimmed, BLANK))

    @cached_property
    def sample(self) -> list[str]:
        """The first distinct cells that are not blank."""
        texts = self.distinct.texts.take(np.flatnonzero(self.filled)[:SAMPLE_TEXTS])
        return list(pc.utf8_slice_codeunits(texts, 0, SAMPLE_LENGTH).to_pylist())

    @property
    def mostly_unique(self) -> bool:
        """Whether the cells repeat too seldom to be levels."""
        distinct = int(self.filled.sum())
        rows = int(self.distinct.counts[self.filled].sum())
        return distinct > (rows / 2 if distinct > FEW_LEVELS else max(rows * 0.9, 7))

    @cached_property
    def _plain(self) -> Floats | None:
        """The numbers, if they can be had without looking at each distinct text."""
        if isinstance(self.cells, np.ndarray):
            return self.cells
        values = None if self._surroundings.table.reading.decimal == "comma" else plain_numbers(self.cells)
        if values is None or np.isnan(values).all():
            return None
        # Points could separate thousands, unless some value shows that they do not.
        if matches(self.cells[:SAMPLE_TEXTS], SURE_POINT).any():
            return values
        return None if pc.any(pc.match_substring(self.cells, ".")).as_py() else values

    @cached_property
    def numerals(self) -> Numerals | None:
        """None for cells that are plain numbers, or that hold no digit."""
        if self._plain is not None or not matches(self.distinct.texts, r"\pN").any():
            return None
        return Numerals.of(self.distinct.texts)

    @property
    def unit(self) -> str:
        return self._written_unit if self.holds_text else NO_UNIT

    @cached_property
    def _written_unit(self) -> str:
        return self.numerals.shared_unit() if self.numerals else NO_UNIT

    @property
    def numeric(self) -> bool:
        """Whether the cells are numbers, allowing for a few slips."""
        return not self.holds_text or self._spells_numbers

    @cached_property
    def _spells_numbers(self) -> bool:
        if self._plain is not None:
            return True
        # A few of many texts show identifiers, dates and prose for what they are.
        if len(self.distinct.texts) > 2 * SAMPLE_TEXTS and not could_be_numbers(self.sample):
            return False
        if not self.numerals:
            return False
        valid = self.numerals.valid & ~np.isnan(self.numerals.factors(self.unit))
        many = (valid & ~self.numerals.bounded).sum() > FEW_NUMBERS
        if not many:
            valid &= ~self.numerals.bounded
        stray = ~valid & ~self.numerals.missing
        number_rows = self.distinct.counts[valid].sum()
        stray_rows = self.distinct.counts[stray].sum()
        if many:
            return bool(stray_rows <= 0.1 * number_rows or (stray.sum() <= 3 and stray_rows <= number_rows))
        return bool(number_rows > 3 * stray_rows and stray_rows <= max(1, 0.01 * number_rows))

    @property
    def evidence(self) -> str | None:
        """The decimal mark that this column shows, if it holds numbers."""
        if not self.numeric or not (self.holds_text or self._surroundings.table.format == "text"):
            return None
        if self.holds_text and self.numerals:
            return self.numerals.evidence
        head = self.numbers[:HEAD]
        return "point" if (np.abs(head - head.round()) > 0).any() else None

    @cached_property
    def shown_decimal(self) -> str | None:
        """The decimal mark: as set, else by this column's own evidence, else by the other columns'."""
        if self._surroundings.table.reading.decimal:
            return self._surroundings.table.reading.decimal
        if not self.numerals:
            return "point"
        if self.numerals.evidence or not self.numerals.ambiguous.any():
            return self.numerals.evidence or "point"
        return self._surroundings.decimal

    @cached_property
    def decimal(self) -> str:
        """As the table shows it, else as the training table had it, else by the delimiter."""
        mark = self.shown_decimal or self._surroundings.expected_decimal
        if mark or not self.numerals:
            return mark or "point"
        delimiter = self._surroundings.table.reading.delimiter
        example = self.numerals.text.filter(self.numerals.ambiguous)[0].as_py()
        # If every value has the mark, the two readings differ only in units.
        if "," not in example or delimiter == "," or self.numerals.separated[self.numerals.with_point].all():
            return "comma" if "," in example and delimiter == ";" else "point"
        raise InputError(
            f"{quoted(example)} in {quoted(self.name)} could have a decimal comma or a thousands comma; "
            "set the decimal mark.",
            setting="decimal",
        )

    def read_numbers(self, unit: str, decimal: str) -> Numbers:
        values = self._plain if self.holds_text else self.cells
        if values is not None:
            stray = np.abs(values) > LARGEST
        else:
            numerals = self.numerals or Numerals.of(self.distinct.texts)
            distinct = numerals.values(decimal) * numerals.factors(unit)
            values = distinct[self.codes]
            stray = (~(np.abs(distinct) <= LARGEST) & ~numerals.missing)[self.codes]
        return Numbers(np.where(stray, np.nan, values), stray) if stray.any() else Numbers(values, None)

    @cached_property
    def own_numbers(self) -> Numbers:
        return self.read_numbers(self.unit, self.decimal if self.holds_text else "point")

    @property
    def numbers(self) -> Floats:
        return self.own_numbers.values

    @cached_property
    def date_order(self) -> str | None:
        if self.numeric:
            return None
        return self._surroundings.table.reading.dates or day_order(self.name, self.distinct.texts)

    @property
    def holds_packed_dates(self) -> bool:
        """Whether the cells are numbers such as 20210825."""
        if not self.numeric or self.numbers[0] < FIRST_PACKED_DATE:
            return False
        if (
            not np.fmin.reduce(self.numbers) > FIRST_PACKED_DATE
            or np.fmax.reduce(self.numbers) > LAST_PACKED_DATE
        ):
            return False
        distinct = pd.unique(self.numbers[~np.isnan(self.numbers)])
        return not np.isnan(packed_days(distinct)).any()

    @cached_property
    def _days(self) -> Floats:
        if self.numeric:
            return packed_days(self.numbers) if self.holds_packed_dates else self.numbers
        return days(self.distinct.texts, self.date_order)[self.codes]

    def days(self, order: str | None = None) -> Floats:
        """Dates as days since 1970. `order` settles dates that this column leaves in doubt."""
        try:
            return self._days
        except InputError:
            if not order:
                raise
        return days(self.distinct.texts, order)[self.codes]

    @property
    def blank_rows(self) -> Mask:
        """Where the cell is empty, or a mark that stands for a missing number or date."""
        if isinstance(self.cells, np.ndarray):
            return np.isnan(self.cells)
        return missing_marks(self.distinct.texts)[self.codes]

    @property
    def declared_category(self) -> bool:
        return self.name in self._surroundings.table.categories

    def categories(self, merge: bool = True) -> Categories:
        if merge not in self._categories:
            self._categories[merge] = categories_of(self.distinct, merge)
        return self._categories[merge]
