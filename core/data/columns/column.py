"""A table's columns, and a guess at what each holds."""

import weakref
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...caching import cached_property
from ...execution import side_by_side
from ..table import Table
from .cells.raw import FEW_LEVELS, HEAD, RawColumn
from .identifiers import is_serial, named_as_identifier
from .registry import recognised_type

KEY_COLUMNS = 20  # columns that are enough to tell rows apart


class Column(RawColumn):
    def __init__(self, columns: Columns, position: int) -> None:
        self._columns: Columns = weakref.proxy(columns)  # a cycle would keep a large table in memory
        super().__init__(self._columns, position)

    @cached_property
    def guess(self) -> str:
        """The name of a column type, or else `identifier`, `constant` or `empty`."""
        return self._guess_numbers() if self.numeric else self._guess_text()

    def _guess_numbers(self) -> str:
        values = self.numbers
        named = named_as_identifier(self.name)
        first, last = float(values[0]), float(values[-1])
        if not named and not self.declared_category and first != last and first % 1 > 0 and last % 1 > 0:
            return "number"  # the usual case, settled without a pass over the rows
        present = values[~np.isnan(values)]
        if not len(present):
            return "empty"
        if present.min() == present.max():
            # One value or none at all, such as a tick, says something by being there.
            return "constant" if len(present) == len(values) else "category"
        head = present[:HEAD]
        if (head != head.round()).any():
            return "category" if self.declared_category else "number"
        if named:
            return "identifier" if len(pd.unique(present)) > min(FEW_LEVELS, len(present) / 2) else "category"
        varied = len(np.unique(head)) > min(FEW_LEVELS, 0.9 * len(head))
        if varied and not self.holds_packed_dates and is_serial(present, self._columns.rows_per_distinct_row):
            return "identifier"
        return recognised_type(self).type_name

    def _guess_text(self) -> str:
        if not self.filled.any():
            return "empty"
        if len(self.distinct.texts) == 1:
            return "constant"
        type_name = recognised_type(self).type_name
        if type_name != "category":
            return type_name
        if self.mostly_unique or (self.filled.sum() > FEW_LEVELS and named_as_identifier(self.name)):
            return "identifier"
        return "category"


class Columns:
    """A table's columns by name. They look to one another to settle the decimal mark."""

    def __init__(self, table: Table, expected_decimal: str | None = None) -> None:
        self.table = table
        self.expected_decimal = expected_decimal
        self.by_name = {name: Column(self, position) for position, name in enumerate(table.names)}

    def __getitem__(self, name: str) -> Column:
        return self.by_name[self.table.require(name) if name not in self.by_name else name]

    def parse(self, names: Iterable[str]) -> None:
        """Read a long table's text on all cores now, rather than column by column when it is asked for."""
        texts = [self[name] for name in names if self[name].holds_text]
        side_by_side(lambda column: column.numeric, texts, len(self.table))

    @cached_property
    def decimal(self) -> str | None:
        """The mark that all the columns with any evidence agree on."""
        columns = self.by_name.values()
        marks = {column.evidence for column in columns if column.holds_text} - {None}
        if not marks:
            return next((column.evidence for column in columns if column.evidence), None)
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def rows_per_distinct_row(self) -> float:
        """Above 1 where rows are copied, since a copied row repeats its identifier too."""
        keys = np.zeros(len(self.table), np.uint64)
        for column in list(self.by_name.values())[:KEY_COLUMNS]:
            values = column.codes if column.holds_text else column.cells
            keys = keys * np.uint64(1_000_003) + pd.util.hash_array(values)
        distinct = len(pd.unique(keys))
        return len(keys) / distinct if distinct > FEW_LEVELS else 1.0
