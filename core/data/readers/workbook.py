"""Spreadsheets: xlsx, xlsb, xls and ods."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from ...experiment import Reading
from ..table import MAX_EXACT_INTEGER, Cells, Table, naming_other_sheets
from .allowance import Allowance
from .guarded import guarded
from .header import Row
from .layout import SAMPLE_ROWS, Expected, find_layout
from .native.sheets import load_sheet

FAILURE = (
    "This is not a workbook that can be read: it is damaged, or holds an impossible date, a stray cell far "
    "from the table or a vast amount of text; mend it, or save its table as CSV."
)


def read_workbook(data: bytes, reading: Reading, expected: Expected | None, allowance: Allowance) -> Table:
    wanted = (expected.names if expected else None) or []
    sheet = guarded(load_sheet, data, reading.sheet, wanted, allowance=allowance, failure=FAILURE)
    sample = [
        Row(line, [_text(cell) for cell in row])
        for line, row in enumerate(sheet.rows[:SAMPLE_ROWS], sheet.first_line)
    ]
    with naming_other_sheets(sheet.name, sheet.all_names):
        layout = find_layout(sample, reading, expected)
    first_line = max(layout.data_line, sheet.first_line)
    body = sheet.rows[first_line - sheet.first_line :]
    columns = {name: [row[column] for row in body] for column, name in enumerate(layout.names)}
    cells = [_cells(values) for values in columns.values()]
    written = {
        name: pa.array(map(_text, values), pa.string())
        for (name, values), parsed in zip(columns.items(), cells, strict=True)
        if expected and not isinstance(parsed, np.ndarray)
    }
    guessed = replace(reading, sheet=sheet.name, header_line=layout.header_line, data_line=layout.data_line)
    lines = first_line + np.arange(len(body))
    return Table(
        layout.names, cells, lines, guessed, "workbook", sheet.all_names, sheet.rivals, written=written
    )


def _cells(values: list[Any]) -> Cells:
    if all(type(value) in (float, int) or value == "" for value in values):
        return np.array([np.nan if value == "" else value for value in values], np.float64)
    return pa.array([_unambiguous(value) for value in values], pa.string())


def _text(cell: Any) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) <= MAX_EXACT_INTEGER
    return str(int(cell) if is_whole else cell)


def _unambiguous(cell: Any) -> str:
    """A fourth decimal keeps 1.234 from being taken for a thousand among numbers typed as text."""
    return re.sub(r"(\.\d{3})$", r"\g<1>0", _text(cell)) if isinstance(cell, float) else _text(cell)
