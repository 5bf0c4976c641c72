"""Spreadsheets."""

import io
import re
import zipfile
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError
from ...experiment import Reading
from ...limits import enforce, enforce_shape
from ...text import listed, quoted
from ..table import Cells, Table
from .delimited import SAMPLE_ROWS
from .layout import Expected, find_layout

_CELL_COLUMN = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def read_workbook(data: bytes, reading: Reading, expected: Expected | None) -> Table:
    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name = reading.sheet or _first_table(book)
        if name not in book.sheet_names:
            raise InputError(
                f"There is no sheet {quoted(name)}; choose one of {listed(map(quoted, book.sheet_names))}."
            )
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        enforce_shape(sheet.height, sheet.width, "The sheet has")
        rows, top = sheet.to_python(), (sheet.start or (0, 0))[0] + 1
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise InputError(
            "This is not a workbook that can be read (damaged, protected or another kind of archive); "
            "save it again as xlsx or CSV."
        ) from None

    sample = [
        (top + position, [_text(cell) for cell in row]) for position, row in enumerate(rows[:SAMPLE_ROWS])
    ]
    layout = find_layout(sample, reading, expected)
    body = rows[max(layout.data_line - top, 0) :]
    cells = [_column([row[c] for row in body]) for c in range(len(layout.names))]
    guessed = replace(reading, sheet=name, header_line=layout.header_line, data_line=layout.data_line)
    lines = max(layout.data_line, top) + np.arange(len(body))
    return Table(layout.names, cells, lines, guessed, "workbook", tuple(book.sheet_names))


def _check_size(data: bytes) -> None:
    """A sheet is loaded as one full rectangle, so two cells in far corners would fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        enforce("unpacked_bytes", sum(part.file_size for part in archive.infolist()), "The workbook has")
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile
        for part in archive.infolist():
            if part.filename.startswith("xl/") and "sheet" in part.filename.lower():
                height, width = 0, 0
                with archive.open(part) as stream:
                    while chunk := stream.read(2**22) + stream.readline(200):
                        if found := _CELL_COLUMN.findall(chunk):
                            letters = max({column for column, _ in found}, key=lambda text: (len(text), text))
                            width = max(width, sum((c - 64) * 26**i for i, c in enumerate(reversed(letters))))
                            height = max(height, *map(int, {row for _, row in found}))
                        enforce("cells", height * width, "A sheet spans")


def _first_table(book: CalamineWorkbook) -> str:
    """The first sheet that could hold a table, which passes over a cover or notes."""
    sizes = {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.width > 1 and sheet.height > 15:
            return name
        sizes[name] = sheet.height * (sheet.width > 1)
    return max(sizes, key=sizes.__getitem__, default="")


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        # A fourth decimal keeps 1.234 from being taken for a thousand among numbers typed as text.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell)).removesuffix(".0")
    return str(cell)


def _column(values: list[Any]) -> Cells:
    if all(type(value) in (float, int) or value == "" for value in values):
        return np.array([np.nan if value == "" else value for value in values], np.float64)
    return pa.array([_text(value) for value in values], pa.string())
