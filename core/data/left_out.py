"""The columns that no model sees, kept so that results can be broken down by them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from .columns.column import Columns
from .columns.registry import recognised_type
from .table import Table


@dataclass(frozen=True)
class LeftOut:
    training: Table
    test: Table | None = None  # under the training table's names; it may lack some

    @classmethod
    def of(cls, table: Table, names: Collection[str]) -> LeftOut:
        return cls(_only(table, {name: name for name in names}))

    def with_test(self, test: Table, located: dict[str, str]) -> LeftOut:
        shared = {name: located[name] for name in self.training.names if name in located}
        return replace(self, test=_only(test, shared))

    def values(self, name: str) -> pd.Series:
        """One column in its own units, for every row of the training table and then of the test table."""
        table = _only(self.training, {name: self.training.require(name)})
        if self.test is not None:
            if name in self.test.names:
                later = self.test.text(self.test.names.index(name))
            else:
                later = pa.repeat("", len(self.test))
            cells = pa.concat_arrays([_one_array(table.text(0)), _one_array(later)])
            table = replace(table, cells=[cells], lines=np.concatenate([table.lines, self.test.lines]))
        columns = Columns(table)
        column = columns[name]
        if column.guess == "identifier":
            names: pd.Series = table.text(0).to_pandas()
            return names
        cells = recognised_type(column).read(column, True, ())
        return cells.feature.shown(cells.stored)


def _only(table: Table, names: dict[str, str]) -> Table:
    """`names` gives, for each name in the new table, that in the old."""
    by_name = dict(zip(table.names, table.cells, strict=True))
    return replace(table, names=list(names), cells=[by_name[name] for name in names.values()], set_aside={})


def _one_array(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return whole.cast(pa.large_string())
