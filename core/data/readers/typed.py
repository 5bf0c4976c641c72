"""Formats that name their columns and give their types, so that no layout is guessed."""

import io
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...execution import IMPORT_LOCK
from ...experiment import Reading
from ...limits import enforce, enforce_shape
from ...text import printable
from ..table import MAX_EXACT_INTEGER, Cells, Table, unique_names
from .allowance import Allowance
from .guarded import guarded
from .layout import Expected
lazy from .native.arff_rows import load_rows
lazy from .native.parquet_columns import load_columns

PARQUET_FAILURE = "The Parquet file is damaged, or unpacks to far more than it declares; export it again."
ARFF_FAILURE = "The ARFF file is damaged, or has a line too long to read; mend it or save it as CSV."
LIBSVM_LABEL = "label"
LIBSVM_PREFIX = "feature_"


def read_parquet(data: bytes, reading: Reading, expected: Expected | None, allowance: Allowance) -> Table:
    columns = guarded(load_columns, data, allowance=allowance, failure=PARQUET_FAILURE)
    names = unique_names([name for name, _ in columns])
    rows = len(columns[0][1]) if columns else 0
    cells = []
    written = {}
    for name in names:
        _, column = columns.pop(0)  # so that the table is never held twice
        cells.append(_from_arrow(column))
        if expected and (pa.types.is_decimal(column.type) or column.type == pa.float32()):
            written[name] = column.cast(pa.string())
    return Table(names, cells, np.arange(1, rows + 1), reading, "Parquet", written=written)


def _from_arrow(column: Any) -> Cells:
    kind = column.type
    is_whole = pa.types.is_integer(kind) or (pa.types.is_decimal(kind) and kind.scale == 0)
    if is_whole or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        numbers = column.cast(pa.float64(), safe=False)
        if not is_whole or (pc.max(pc.abs(numbers)).as_py() or 0) < MAX_EXACT_INTEGER:
            return numbers.to_numpy()
    return column.cast(pa.string()).fill_null("")


def read_arff(data: bytes, reading: Reading, allowance: Allowance) -> Table:
    """`data` is UTF-8."""
    attributes, rows = guarded(load_rows, data, allowance=allowance, failure=ARFF_FAILURE)
    names = unique_names([name for name, _ in attributes])
    cells: list[Cells] = []
    for column, (_, kind) in enumerate(attributes):
        values = [row[column] for row in rows.values()]
        if kind == "REAL":
            cells.append(np.array(values, np.float64))
        else:
            cells.append(pa.array(["" if value is None else str(value) for value in values], pa.string()))
    nominal = frozenset(
        name for name, (_, kind) in zip(names, attributes, strict=True) if isinstance(kind, list)
    )
    return Table(names, cells, np.array(list(rows), np.int64), reading, "ARFF", categories=nominal)


def read_libsvm(data: bytes, reading: Reading, expected: Expected | None, allowance: Allowance) -> Table:
    """A column for each index, under the file's own number, and then the label."""
    with IMPORT_LOCK:
        from sklearn.datasets import load_svmlight_file

    enforce("rows", data.count(b"\n"), "The file has")
    try:
        sparse, labels = load_svmlight_file(io.BytesIO(data), zero_based=True)
    except (ValueError, OverflowError) as error:
        reason = printable(str(error)[:100]).rstrip(".")
        raise InputError(
            f"The LIBSVM file cannot be read ({reason}); each line needs one number as its label, and then "
            "index:value pairs in rising order."
        ) from None
    first = 0 if (sparse.indices == 0).any() else 1
    # An index that no row of a file to be scored mentions is zero in all of them.
    known = [name.removeprefix(LIBSVM_PREFIX) for name in (expected.names if expected else None) or []]
    indices = [int(index) for index in known if index.isdecimal()]
    first = min([first, *indices])
    width = max([sparse.shape[1] - 1, *indices]) + 1
    enforce_shape(len(labels), width - first)
    allowance.enforce(0, numbers=len(labels) * width)
    sparse.resize(len(labels), width)
    names = [f"{LIBSVM_PREFIX}{index}" for index in range(first, width)]
    cells = [*sparse.toarray(order="F").T[first:], labels]
    return Table([*names, LIBSVM_LABEL], cells, np.arange(1, len(labels) + 1), reading, "LIBSVM")
