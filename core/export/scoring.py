"""The table that scoring gives back: the input as it came, with the predictions beside it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..data.readers.reading import Input
from ..data.table import Table, unique_names
from ..experiment import Reading
from ..notices import Notice

PREVIEW_ROWS = 500
PREVIEW_INPUTS = 100


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame
    notices: list[Notice]
    reading: Reading  # the input's delimiter and decimal mark, for writing the table in the same way

    @property
    def preview(self) -> pd.DataFrame:
        """The first rows, with the predictions in front."""
        first = list(self.table.columns).index("prediction")
        order = [*range(first, self.table.shape[1]), *range(min(first, PREVIEW_INPUTS))]
        return self.table.iloc[:PREVIEW_ROWS, order]


def beside_input(data: Input, table: Table, added: dict[str, Any]) -> pd.DataFrame:
    """Every input row in order. One that could not be read comes out with its text and no prediction."""
    given = data if isinstance(data, pd.DataFrame) else table.frame()
    # Earlier columns with these names are kept under other names.
    taken = [*added, "problem"] if table.set_aside else list(added)
    names = unique_names([*taken, *map(str, given.columns)])[len(taken) :]
    renamed = {old: new for old, new in zip(given.columns, names, strict=True) if old in taken}
    result = pd.concat([given.rename(columns=renamed), pd.DataFrame(added, index=given.index)], axis=1)
    if not table.set_aside:
        return result
    result = with_unread_rows(result, table)
    problems = {
        line: f"Line {line} was not scored, as a row {why}: {text}"
        for line, (why, text) in table.set_aside.items()
    }
    return result.assign(problem=pd.Series(problems)).reset_index(drop=True)


def with_unread_rows(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """With an empty row in the place of each that was set aside, and then indexed by line."""
    if not table.set_aside:
        return frame
    return frame.set_axis(table.lines).reindex(sorted([*table.lines.tolist(), *table.set_aside]))
