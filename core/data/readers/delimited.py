"""Delimited text."""

import re

import numpy as np
from msgspec.structs import replace

from ...experiment import Reading
from ...limits import enforce
from ..columns.cells.numerals import looks_like_number
from ..table import SetAside, Table
from .dialect import guess_delimiter, head, sample_rows, separator_of, standardised
from .header import Row
from .layout import Expected, Layout, find_layout
from .records import parse_records

# A number that a float holds exactly as written: no leading zero, and at most 15 digits before the point.
_PLAIN_NUMBER = re.compile(r" *+(-?(0|[1-9]\d{0,14})(\.\d++)?([eE][-+]?\d++)?)?")


def read_delimited(data: bytes, reading: Reading, expected: Expected | None) -> Table:
    """`data` is UTF-8. In a file to be scored every cell stays text, so that it comes out as it was typed."""
    delimiter = reading.delimiter or guess_delimiter(head(data), expected)
    data, separator = standardised(data, separator_of(delimiter))
    sample = sample_rows(head(data), separator)
    layout = find_layout(sample, reading, expected)
    width = len(layout.names)
    enforce("columns", width, "The table has")

    numeric = [] if expected or reading.decimal == "comma" else _plain_columns(sample, layout, separator)
    records = parse_records(data, separator, layout.data_line, width, numeric)
    if separator == "\t" and (mended := _without_doubled_tabs(data, records.set_aside, width)):
        records = parse_records(mended, separator, layout.data_line, width, numeric)

    guessed = replace(
        reading, delimiter=delimiter, header_line=layout.header_line, data_line=layout.data_line
    )
    table = Table(layout.names, records.cells, records.lines, guessed, "text", set_aside=records.set_aside)
    return _without_empty_lines(table, data) if expected else table


def _plain_columns(sample: list[Row], layout: Layout, separator: str) -> list[int]:
    """The columns that the parser can turn into numbers, with nothing to decide about them."""
    body = [cells for line, cells in sample if line >= layout.data_line and len(cells) == len(layout.names)]
    if separator != "," and any("," in cell and looks_like_number(cell) for cells in body for cell in cells):
        return []  # where commas may be decimal marks, 1.234 may be a thousand
    return [
        position
        for position, column in enumerate(zip(*body, strict=True))
        if any(column) and all(map(_PLAIN_NUMBER.fullmatch, column))
    ]


def _without_doubled_tabs(data: bytes, ragged: SetAside, width: int) -> bytes | None:
    """The file again, if some rows are too long only because of tabs with nothing between them."""
    fields = {line: list(filter(None, text.split("\t"))) for line, (_, text) in ragged.items()}
    mended = {line: "\t".join(cells) for line, cells in fields.items() if len(cells) == width}
    if not mended:
        return None
    lines = data.splitlines()
    for line, text in mended.items():
        if lines[line - 1 : line] == [ragged[line][1].encode()]:  # not a record of several lines
            lines[line - 1] = text.encode()
    return b"\n".join(lines)


def _without_empty_lines(table: Table, data: bytes) -> Table:
    """A row of empty fields is a row, but an empty line is one only inside a table of one column."""
    blank = table.blank_rows()
    if not len(blank):
        return table
    lines = data.rstrip(b"\r\n").splitlines()
    is_empty = np.array([not line for line in lines]) & (len(table.names) > 1)
    is_empty = np.append(is_empty, True)  # stands for all lines after the last
    return table.without(blank[is_empty[np.minimum(table.lines[blank] - 1, len(lines))]])
