"""The data that `compare` was given, as tables in which the target, groups and times are columns."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.readers.reading import Input, load
from ..data.sources import describe_upload
from ..data.table import unique_names
from ..errors import InputError
from ..experiment import Upload
from ..text import counted

type Column = str | int | ArrayLike  # a name, or a value for each row


@dataclass(frozen=True)
class Inputs:
    files: dict[str, bytes | pd.DataFrame]  # by SHA-256
    source: Upload
    test: Upload | None
    target: str | None
    group: str | None
    time: str | None

    @property
    def frame(self) -> pd.DataFrame | None:
        """The table to compare on, if it was given in memory."""
        contents = self.files[self.source.sha256]
        return None if isinstance(contents, bytes) else contents


def gathered(
    data: Input,
    test: Input | tuple[Input, Column] | None,
    target: Column | None,
    group: Column | None,
    time: Column | None,
) -> Inputs:
    contents = load(data)
    contents, target_name = _with_column(contents, target, "target")
    contents, group_name = _with_column(contents, group, "group")
    contents, time_name = _with_column(contents, time, "time")
    source = describe_upload(_file_name(data), contents)
    files = {source.sha256: contents}
    test_source = None
    if test is not None:
        test_contents = _labelled(*test, target_name) if isinstance(test, tuple) else load(test)
        test_source = describe_upload(_file_name(test), test_contents)
        files[test_source.sha256] = test_contents
    return Inputs(files, source, test_source, target_name, group_name, time_name)


def _file_name(data: object) -> str:
    return Path(data).name if isinstance(data, str | PathLike) else "table"


def _with_column(
    contents: bytes | pd.DataFrame, column: Column | None, keyword: str
) -> tuple[bytes | pd.DataFrame, str | None]:
    """The table and the column's name in it. Values are added as a column, unless the table has them."""
    if column is None:
        return contents, None
    if np.isscalar(column):
        return contents, str(column)
    frame = _in_memory(contents, keyword)
    values = _values(column, frame, keyword)
    name = keyword if values.name in (None, "") else str(values.name)
    names = [str(known) for known in frame.columns]
    if name in names and frame.iloc[:, names.index(name)].equals(values):
        return frame, name
    name = unique_names([*names, name])[-1]
    return frame.assign(**{name: values}), name


def _labelled(data: Input, labels: Column, target: str | None) -> pd.DataFrame:
    if target is None:
        raise InputError("Test labels were given but no target; give that too.", setting="target")
    frame = _in_memory(load(data), "test")
    return frame.assign(**{target: _values(labels, frame, "test")})


def _in_memory(contents: bytes | pd.DataFrame, keyword: str) -> pd.DataFrame:
    if isinstance(contents, bytes):
        raise InputError("Values cannot be added to a file; give a column's name.", setting=keyword)
    return contents


def _values(column: Any, frame: pd.DataFrame, keyword: str) -> pd.Series[Any]:
    """Matched to the rows by position, as scikit-learn does."""
    if isinstance(column, pd.DataFrame) and column.shape[1] == 1:
        column = column.iloc[:, 0]
    if not isinstance(column, pd.Series):
        # As objects, the 1 and NaN of a list do not turn into text beside its words.
        array = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
        if array.shape[1:] not in ((), (1,)):
            raise InputError(
                f"The values for {keyword} have several columns; give one for each row.", setting=keyword
            )
        column = pd.Series(array.ravel(), name=getattr(column, "name", None)).infer_objects()
    if len(column) != len(frame):
        raise InputError(
            f"There are {counted(len(frame), 'row')} but {counted(len(column), 'value')} for {keyword}; "
            "give one for each row, or a column's name.",
            setting=keyword,
        )
    values: pd.Series[Any] = column.set_axis(frame.index)
    return values
