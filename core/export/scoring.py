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
    if isinstance(data, pd.DataFrame):
        given = data
    else:
        given = pd.DataFrame({name: table.text(c).to_pandas() for c, name in enumerate(table.names)})
    # Earlier columns with these names are kept under other names.
    names = unique_names([*added, "problem", *map(str, given.columns)])[len(added) + 1 :]
    given = given.rename(
        columns={old: new for old, new in zip(given.columns, names, strict=True) if old in added}
    )
    result = pd.concat([given, pd.DataFrame(added, index=given.index)], axis=1)
    if not table.set_aside:
        return result
    problems = {
        line: f"Line {line} was not scored, as a row {why}: {text}"
        for line, (why, text) in table.set_aside.items()
    }
    unread = pd.Series(problems, name="problem").to_frame()
    return pd.concat([result.set_axis(table.lines), unread]).sort_index().reset_index(drop=True)
