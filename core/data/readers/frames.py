"""Tables that are already in memory: pandas, Polars and Arrow tables, and arrays."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError
from ...experiment import Reading
from ...limits import enforce_shape
from ...text import quoted
from ..table import MAX_EXACT_INTEGER, Cells, Table, unique_names


def as_frame(data: Any) -> pd.DataFrame:
    """An array's columns are called x0, x1 and so on, as in scikit-learn."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame()
    is_column = len(getattr(data, "shape", ())) == 1
    if hasattr(data, "__arrow_c_stream__") and not is_column and not isinstance(data, pa.ChunkedArray):
        frame: pd.DataFrame = pa.table(data).to_pandas(types_mapper=_nullable_integers)
        return frame
    if hasattr(data, "toarray"):  # a SciPy sparse matrix
        enforce_shape(*data.shape)
        data = data.toarray()
    if isinstance(data, np.ndarray) and data.dtype.names:
        return pd.DataFrame(data)
    if isinstance(data, np.ndarray | list | tuple) and _has_rows(data):
        return pd.DataFrame(data, copy=False).infer_objects().add_prefix("x")
    raise InputError(
        f"The data is a {type(data).__name__} that is not a table; give a path, a file's bytes, a pandas, "
        "Polars or Arrow table, or an array of rows and columns."
    )


def _has_rows(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return data.ndim == 2
    return all(isinstance(row, np.ndarray | list | tuple) for row in data)


def _nullable_integers(kind: Any) -> Any:
    """By default a gap would turn whole numbers into floats, and long keys would lose digits."""
    return pd.Int64Dtype() if kind == pa.int64() else None


def number_columns(frame: pd.DataFrame) -> list[bool]:
    """Which columns can be floats with no loss."""
    exact = [dtype.kind in "fiu" for dtype in frame.dtypes]
    long = [c for c, dtype in enumerate(frame.dtypes) if dtype.kind in "iu" and dtype.itemsize == 8]
    if long:
        too_long = (frame.iloc[:, long].abs() >= MAX_EXACT_INTEGER).any().to_numpy(np.bool_)
        for column in np.array(long)[too_long]:
            exact[column] = False
    return exact


def read_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    enforce_shape(*frame.shape)
    numeric = number_columns(frame)
    # Thousands of columns are far quicker to take out in one block.
    numbers = iter(frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan).T)
    cells = [next(numbers) if is_number else _text(frame.iloc[:, c]) for c, is_number in enumerate(numeric)]
    names = unique_names([str(name) for name in frame.columns])
    return Table(names, cells, np.arange(1, len(frame) + 1), reading, "DataFrame")


def as_text(column: pd.Series[Any]) -> pd.Series[str]:
    try:
        return column.astype("str")
    except UnicodeError:
        raise InputError(
            f"{quoted(column.name)} holds text that is not valid Unicode; read it again in its own encoding."
        ) from None


def _text(column: pd.Series[Any]) -> Cells:
    return pa.chunked_array(pa.array(as_text(column))).cast(pa.string()).fill_null("")
