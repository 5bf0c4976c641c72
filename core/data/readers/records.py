"""Splitting delimited text into columns, and keeping track of the line that each row came from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ...arrays import Ints, blocks
from ...errors import InputError
from ...limits import enforce_shape
from ..table import Cells, SetAside, Text

# Arrow parses in blocks, and a record may not outgrow one.
BLOCK_BYTES = 2**22
BLOCK_BYTES_PER_COLUMN = 4_000  # a wide table needs many rows in a block, or it comes out in slivers
BLOCKS_PER_PIECE = 12  # parsed at a time, on all cores
MAX_RECORD_MEGABYTES = 32
NUMBER_GAPS = ["", "NA", "NaN", "nan", "?"]
MIN_SWALLOWED_SHARE = 0.8  # of the lines inside a quoted cell, for them to be the table's own rows

_LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True)
class Records:
    cells: list[Cells]
    lines: Ints
    set_aside: SetAside


def parse_records(data: bytes, separator: str, first_line: int, width: int, numeric: list[int]) -> Records:
    """The rows from `first_line` on. The `numeric` columns are floats, unless one of them holds a word.

    `data` must be valid UTF-8, as that is not checked again.
    """
    start = _line_start(data, first_line)
    line_count = _count_lines(data, start)
    enforce_shape(line_count, width)
    # Where some lines end in \r and others in \n, only the commoner kind was counted.
    cells, ragged = _split(data, start, separator, width, numeric, most_rows=2 * line_count + 1)

    record_count = len(cells[0]) + len(ragged)
    regular = np.delete(np.arange(record_count), list(ragged))
    multiline = _multiline_texts(cells, regular, ragged) if record_count < line_count else []
    spans = np.ones(record_count, np.int64)
    for record, text in multiline:
        spans[record] += text.count("\n")
    lines = first_line + np.cumsum(spans) - spans
    if swallowing := [record for record, text in multiline if _holds_rows(text, separator, width)]:
        raise InputError(
            f"A quotation mark on line {lines[min(swallowing)]} is not closed there and swallows the rows "
            "after it; remove or double it."
        )

    reason = f"without exactly {width} fields"
    filler = f" \t\r\n`\x1a{separator}"  # a line of these, such as an end-of-file mark, was never a row
    set_aside = {int(lines[record]): (reason, text) for record, text in ragged.items() if text.strip(filler)}
    return Records(cells, lines[regular], set_aside)


def _line_start(data: bytes, line: int) -> int:
    if line == 1:
        return 0
    previous = next(islice(_LINE_END.finditer(data), min(line - 2, len(data)), None), None)
    return previous.end() if previous else len(data)


def _count_lines(data: bytes, start: int) -> int:
    # On 100 MB, NumPy counts several times as fast as bytes.count.
    text = np.frombuffer(data, np.uint8)[start:]
    counts = [
        sum(np.count_nonzero(text[part] == end) for part in blocks(len(text), 1))
        for end in b"\r\n"
        if end in data
    ]
    return int(max(counts, default=0)) + (not data.endswith((b"\r", b"\n")))


def _split(
    data: bytes, start: int, separator: str, width: int, numeric: list[int], most_rows: int
) -> tuple[list[Cells], dict[int, str]]:
    """The columns, and the text of each record with the wrong number of fields, by its place."""
    if start == len(data):
        return [pa.array([], pa.string())] * width, {}
    names = [str(column) for column in range(width)]
    as_text = dict.fromkeys(names, pa.string())
    has_quotes = data.find(b'"', start) >= 0
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    def read(piece: slice, types: dict[str, Any], block_bytes: int, handler: Any = None) -> Any:
        return arrow_csv.read_csv(
            pa.BufferReader(_buffer(data)[piece]),
            # Only a single thread can number the records.
            arrow_csv.ReadOptions(column_names=names, use_threads=not handler, block_size=block_bytes),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            arrow_csv.ConvertOptions(column_types=types, null_values=NUMBER_GAPS, check_utf8=False),
        )

    whole = slice(start, len(data))
    try:
        typed = as_text | {names[column]: pa.float64() for column in numeric}
        block_bytes = max(BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * width)
        # Between quotes, a line break need not end a row.
        pieces = [whole] if has_quotes else _whole_lines(data, start, BLOCKS_PER_PIECE * block_bytes)
        columns = _joined((read(piece, typed, block_bytes) for piece in pieces), width, numeric, most_rows)
    except pa.ArrowInvalid:  # a ragged row, a very long one, or a word among the numbers
        try:
            columns = read(whole, as_text, MAX_RECORD_MEGABYTES * 2**20, set_aside).columns
        except pa.ArrowInvalid:
            raise _endless_record(data) from None
    pa.default_memory_pool().release_unused()
    return columns, ragged


def _whole_lines(data: bytes, start: int, size: int) -> Iterator[slice]:
    while start < len(data):
        stop = data.find(b"\n", start + size) + 1 or len(data)
        yield slice(start, stop)
        start = stop


def _joined(tables: Iterable[Any], width: int, numeric: list[int], most_rows: int) -> list[Cells]:
    """Numbers are moved out of each piece at once, as Arrow reuses its memory but is slow to give it back."""
    numbers = {position: np.empty(most_rows) for position in numeric}
    texts: dict[int, list[Text]] = {position: [] for position in range(width) if position not in numbers}
    rows = 0
    for table in tables:
        for position, chunks in texts.items():
            chunks += table.column(position).chunks
        for position, column in numbers.items():
            column[rows : rows + len(table)] = table.column(position).to_numpy()
        rows += len(table)
        del table  # before the next is read
    for column in numbers.values():
        column.resize(rows, refcheck=False)
    joined = numbers | {position: pa.chunked_array(chunks, pa.string()) for position, chunks in texts.items()}
    return [joined[position] for position in range(width)]


def _buffer(data: bytes) -> Any:
    """An Arrow thread that lets go of Python's bytes while Python exits aborts the process.

    Only a small file is finished with that soon, so it is copied to Arrow's own memory.
    """
    if len(data) > BLOCK_BYTES:
        return pa.py_buffer(data)
    copy = pa.BufferOutputStream()
    copy.write(data)
    return copy.getvalue()


def _endless_record(data: bytes) -> InputError:
    if data.count(b'"') % 2:
        return InputError("The file has a quotation mark that never closes; fix it and save again.")
    return InputError(
        f"One row of the file is over {MAX_RECORD_MEGABYTES} MB long; shorten its longest cell."
    )


def _multiline_texts(cells: list[Cells], regular: Ints, ragged: dict[int, str]) -> list[tuple[int, str]]:
    """Each cell or ragged record that holds a line break, with its record's place."""
    texts = [(record, text.rstrip("\r\n")) for record, text in ragged.items() if "\n" in text]
    for column in cells:
        if not isinstance(column, np.ndarray):
            has_break = pc.match_substring(column, "\n")
            records = regular[has_break.to_numpy(zero_copy_only=False)]
            texts += zip(records.tolist(), column.filter(has_break).to_pylist(), strict=True)
    return texts


def _holds_rows(text: str, separator: str, width: int) -> bool:
    inner = text.split("\n")[1:-1]
    rows = sum(line.count(separator) == width - 1 for line in inner)
    return len(inner) > 1 and rows > MIN_SWALLOWED_SHARE * len(inner)
