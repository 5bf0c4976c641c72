"""From a path, bytes or a DataFrame to a table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Ints
from ...errors import InputError
from ...experiment import Reading
from ...limits import enforce, enforce_shape
from ...text import quoted
from ..columns.spelling import label_key
from ..table import Cells, Table, equals, is_blank, unique_names
from .delimited import read_delimited
from .layout import Expected

Input: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame

_TOTALS = frozenset(["total", "totals", "grandtotal", "sum", "summe", "gesamt", "合计", "总计", "合計"])


def load(data: Input) -> bytes | pd.DataFrame:
    if isinstance(data, bytes | pd.DataFrame):
        return data
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"The data is a {type(data).__name__}; give a path, bytes or a DataFrame.")
    try:
        enforce("bytes", Path(data).stat().st_size, "The file has")
        return Path(data).read_bytes()
    except OSError as error:
        raise InputError(
            f"{quoted(data, 200)} cannot be opened ({error.strerror}); check the path."
        ) from None


def read_table(data: Input, reading: Reading | None = None, expected: Expected | None = None) -> Table:
    """`expected` marks a file to be scored, whose cells stay text so that they come out as typed."""
    data, reading = load(data), reading or Reading()
    if isinstance(data, pd.DataFrame):
        table = _from_frame(data, reading)
    else:
        enforce("bytes", len(data), "The file has")
        table = _from_bytes(data, reading, expected)
        table = (
            table
            if table.format == "Parquet"
            else _tidied(table, keep_columns=bool(expected and table.headerless))
        )
    if not len(table):
        aside = f" ({table.notices[0].text.rstrip('.')})" if table.notices else ""
        raise InputError(f"The table has no rows of data{aside}; use a file with rows under its header.")
    return table


def _from_bytes(data: bytes, reading: Reading, expected: Expected | None) -> Table:
    if not data or data.isspace():
        raise InputError("The file is empty; save the table again, with its rows.")
    if data.startswith(b"PK\x03\x04"):
        from .workbook import read_workbook

        return read_workbook(data, reading, expected)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "This is an old (xls) or password-protected Office file; save it as plain xlsx or CSV."
        )
    if data.startswith(b"PAR1"):
        return _from_parquet(data, reading)
    if (
        data[:1000]
        .lstrip()
        .lower()
        .startswith((b"%pdf", b"<?xml", b"<!doctype", b"<html", b'{"', b"[{", b"{\n", b"[\n"))
    ):
        raise InputError(
            "This is a document (PDF, HTML, XML or JSON), not a table; export it as CSV or xlsx."
        )
    return read_delimited(data, reading, expected)


def _from_parquet(data: bytes, reading: Reading) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        shape = file.metadata
        enforce_shape(shape.num_rows, shape.num_columns)
        size = sum(shape.row_group(g).total_byte_size for g in range(shape.num_row_groups))
        enforce("unpacked_bytes", size, "The file has")
        # As dictionaries, repeated text takes no more room than it did in the file.
        text = [field.name for field in file.schema_arrow if field.type in (pa.string(), pa.large_string())]
        columns = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=text).read()
        names = [name for name in columns.column_names if not name.startswith("__index_level_")]
        cells = [
            _from_arrow(column)
            for name, column in zip(columns.column_names, columns.columns, strict=True)
            if name in names
        ]
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError("The Parquet file is damaged; export it again.") from None
    return Table(unique_names(names), cells, np.arange(1, columns.num_rows + 1), reading, "Parquet")


def _from_arrow(column: Any) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind) and kind.value_type in (pa.string(), pa.large_string()):
        sizes = (
            pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() for part in column.chunks
        )
        enforce("unpacked_bytes", sum(size or 0 for size in sizes), "A column has")
    if pa.types.is_integer(kind) and (pc.max(pc.abs(column)).as_py() or 0) > 2**53:
        return column.cast(pa.string()).fill_null("")  # long codes would lose digits as floats
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64(), safe=False).to_numpy()
    if pa.types.is_nested(kind) or pa.types.is_boolean(kind) or pa.types.is_binary(kind):
        return pa.array(["" if value is None else str(value) for value in column.to_pylist()], pa.string())
    return column.cast(pa.string()).fill_null("")


def _from_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    enforce_shape(*frame.shape)
    cells: list[Cells]
    numeric = [kind.kind in "fiu" for kind in frame.dtypes]
    # Thousands of columns are far quicker to take out in one block.
    block = iter(frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan).T)
    cells = [
        next(block)
        if is_number
        else pa.chunked_array(pa.array(frame.iloc[:, c].astype("str"))).cast(pa.string()).fill_null("")
        for c, is_number in enumerate(numeric)
    ]
    names = unique_names([str(name) for name in frame.columns])
    return Table(names, cells, np.arange(1, len(frame) + 1), reading, "DataFrame")


def _tidied(table: Table, keep_columns: bool) -> Table:
    """Without empty rows, repeats of the header, a closing row of totals, or unnamed empty columns."""
    everything = np.arange(len(table))
    empty = _where_all(table, everything, [""] * len(table.names))
    repeats = everything[:0] if table.headerless else _where_all(table, everything, table.names)
    aside = table.set_aside | dict.fromkeys(
        table.lines[repeats].tolist(), ("repeating the header", ", ".join(table.names))
    )
    rows = np.delete(everything, np.concatenate([empty, repeats]))
    if len(rows) > 2 and _is_total(table, rows):
        aside[int(table.lines[rows[-1]])] = (
            "of totals",
            ", ".join(str(cells[int(rows[-1])]) for cells in table.cells),
        )
        rows = rows[:-1]
    cells = table.cells if len(rows) == len(table) else [column.take(rows) for column in table.cells]
    table = replace(table, cells=cells, lines=table.lines[rows], set_aside=aside)
    used = [
        c
        for c, name in enumerate(table.names)
        if keep_columns or name != f"column_{c + 1}" or not is_blank(cells[c])
    ]
    return replace(table, names=[table.names[c] for c in used], cells=[cells[c] for c in used])


def _where_all(table: Table, rows: Ints, texts: list[str]) -> Ints:
    for cells, text in zip(table.cells, texts, strict=True):
        rows = rows[equals(cells if len(rows) == len(table) else cells.take(rows), text)]
        if not len(rows):
            break
    return rows


def _is_total(table: Table, rows: Ints) -> bool:
    for cells in table.cells[:3]:
        if not isinstance(cells, np.ndarray):
            word = cells[int(rows[-1])].as_py().strip()
            if label_key(word).rstrip(":") in _TOTALS and equals(cells, word).sum() == 1:
                return True
    return False
