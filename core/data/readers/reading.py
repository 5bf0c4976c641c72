"""From a path, bytes or a table in memory to a `Table`."""

import os
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
from msgspec.structs import replace

from ...errors import InputError
from ...experiment import Reading
from ...limits import enforce
from ...text import quoted
from ..table import Table, naming_other_sheets
from .allowance import Allowance
from .archives import OPENERS, is_workbook, unpacked
from .delimited import read_delimited
from .dialect import as_utf8
from .frames import as_frame, read_frame
from .layout import EMPTY_FILE, Expected
from .signatures import format_of, is_arff, is_libsvm
from .tidying import tidied
from .typed import read_arff, read_libsvm, read_parquet
lazy from .workbook import read_workbook


class ArrowTable(Protocol):
    """A Polars or Arrow table, or any other that offers Arrow's interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


type Input = str | os.PathLike[str] | bytes | pd.DataFrame | ArrowTable | np.ndarray


def load(data: Input) -> bytes | pd.DataFrame:
    if isinstance(data, bytes):
        return data
    if not isinstance(data, str | os.PathLike):
        return as_frame(data)
    if "\0" in str(data):
        raise InputError(f"{quoted(data, 200)} is not a path; give a path, or a file's contents as bytes.")
    try:
        enforce("bytes", Path(data).stat().st_size, "The file has")
        return Path(data).read_bytes()
    except OSError as error:
        raise InputError(
            f"{quoted(data, 200)} cannot be opened ({error.strerror}); check the path."
        ) from None


def read_table(data: Input, reading: Reading | None = None, expected: Expected | None = None) -> Table:
    """`expected` marks a file to be scored, in which every record under the header is a row."""
    contents = load(data)
    reading = reading or Reading()
    if isinstance(contents, pd.DataFrame):
        table = read_frame(contents, reading)
    else:
        enforce("bytes", len(contents), "The file has")
        table = _read_file(contents, reading, expected, Allowance(len(contents)))
    if not len(table):
        aside = f" ({table.notices[0].text.rstrip('.')})" if table.set_aside else ""
        with naming_other_sheets(table.reading.sheet, table.sheets):
            raise InputError(f"The table has no rows of data{aside}; use a file with rows under its header.")
    return table


def _read_file(
    data: bytes, reading: Reading, expected: Expected | None, allowance: Allowance, nested: bool = False
) -> Table:
    if not data or data.isspace():
        raise InputError(EMPTY_FILE)
    file_format = format_of(data)
    if file_format == "xls" or (file_format == "zip" and is_workbook(data, allowance)):
        return tidied(read_workbook(data, reading, expected, allowance), expected)
    if file_format in OPENERS:
        if nested:
            raise InputError("The archive holds another archive; unpack it first.")
        return _read_file(unpacked(data, file_format), reading, expected, allowance, nested=True)
    if file_format == "Parquet":
        return read_parquet(data, reading, expected, allowance)

    data, encoding = as_utf8(data, reading.encoding)
    reading = replace(reading, encoding=encoding)
    if is_arff(data):
        return read_arff(data, reading, allowance)
    if not reading.delimiter and is_libsvm(data):
        return read_libsvm(data, reading, expected, allowance)
    return tidied(read_delimited(data, reading, expected), expected)
