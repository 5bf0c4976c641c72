"""Delimited text."""

import codecs
import csv
import io
import re
from collections import Counter
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from pyarrow import csv as arrow_csv

from ...arrays import Ints, blocks
from ...errors import InputError
from ...experiment import Reading
from ...limits import enforce, enforce_shape
from ...text import quoted
from ..columns.numerals import looks_like_number
from ..table import Cells, Table
from .layout import Expected, Layout, Row, find_layout

DELIMITERS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "spaces": " "}  # a tie goes to the earlier
COMMON_ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "euc-jp", "cp949",
]  # fmt: skip
SAMPLE_ROWS, SAMPLE_BYTES = 200, 1_000_000
_PLAIN = re.compile(r" *(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?)?")
_SPACED_NUMBERS = re.compile(r"\s*-?\d*\.\d+(\s+-?[\d.]+)+\s*")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE][-+]?\d+)?")
_LINE_END = re.compile(rb"\r\n?|\n")


def read_delimited(data: bytes, reading: Reading, expected: Expected | None) -> Table:
    encoding, data = _as_utf8(data, reading.encoding)
    delimiter = reading.delimiter or _guess_delimiter(_head(data))
    separator = DELIMITERS.get(delimiter, delimiter)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise InputError(f"{quoted(delimiter)} cannot be a delimiter; give one character, tab or spaces.")
    if separator == " ":
        data, separator = (
            _outside_quotes(re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r|$)", b"", data), rb"[ \t]+", b"\t"),
            "\t",
        )
    elif f'{separator} "' in _head(data):
        data = _outside_quotes(data, re.escape(separator.encode()) + rb" +\Z", separator.encode())

    sample = _rows(_head(data), separator)
    layout = find_layout(sample, reading, expected)
    width = len(layout.names)
    enforce("columns", width, "The table has")
    start = _line_start(data, layout.data_line)
    line_count = _count_lines(data, start)
    enforce_shape(line_count, width)

    body = [cells for line, cells in sample if line >= layout.data_line and len(cells) == width]
    # Where commas may be decimal marks, 1.234 may be a thousand, so no column is plain.
    commas = reading.decimal == "comma" or (
        separator != "," and any("," in cell and looks_like_number(cell) for cells in body for cell in cells)
    )
    plain = [] if expected or commas else [
        c for c, column in enumerate(zip(*body, strict=True))
        if any(column) and all(map(_PLAIN.fullmatch, column))
    ]  # fmt: skip
    cells, broken = _parse(data, start, separator, width, plain)
    lines, set_aside = _number_lines(cells, broken, layout, separator, line_count)
    guessed = replace(
        reading,
        encoding=encoding,
        delimiter=delimiter,
        header_line=layout.header_line,
        data_line=layout.data_line,
    )
    return Table(layout.names, cells, lines, guessed, "text", set_aside=set_aside)


def _as_utf8(data: bytes, chosen: str | None) -> tuple[str, bytes]:
    plain = data.isascii()
    encoding = chosen or chardet.detect(
        data, max_bytes=SAMPLE_BYTES if plain else len(data),
        include_encodings=COMMON_ENCODINGS, prefer_superset=False,
    )["encoding"]  # fmt: skip
    if not encoding:
        raise InputError(
            "This is not a table: it holds compressed or other binary data; use a CSV, xlsx or Parquet "
            "file, or set the encoding if it is text."
        )
    try:
        ready = encoding == "ascii" and plain
        return encoding, data if ready else data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except (ValueError, LookupError):
        raise InputError(
            f"The file cannot be read as {quoted(encoding)} text; set another encoding."
        ) from None


def _head(data: bytes) -> str:
    head = data[:SAMPLE_BYTES]
    if len(data) > SAMPLE_BYTES:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1] or head
    return head.decode(errors="ignore")


def _rows(text: str, separator: str) -> list[Row]:
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=\r|$)", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator == " ")
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if any(cells):
                rows.append((line, cells))
            line = reader.line_num + 1
            if len(rows) == SAMPLE_ROWS:
                break
    except csv.Error:  # an enormous field: the rows before it say enough
        return rows or [(1, [text[:100]])]
    return rows


def _guess_delimiter(text: str) -> str:
    split = {
        name: [cells for _, cells in _rows(text[: SAMPLE_BYTES // 4], separator)]
        for name, separator in DELIMITERS.items()
    }

    def regularity(name: str) -> float:
        rows = split[name]
        width, count = Counter(map(len, reversed(rows))).most_common(1)[0] if rows else (0, 0)
        if width < 2:
            return 0
        weight = 1.0
        if name == "spaces":
            weight = 0.6  # words have spaces too
        elif name == "tab" and any(map(_SPACED_NUMBERS.fullmatch, rows[-1])):
            weight = 0.5  # a field that is itself several numbers was split by the wrong character
        elif name == ",":  # between spaces, commas may be decimal marks
            words = [word for cells in split["spaces"] for word in cells if "," in word]
            decimals = sum(bool(_DECIMAL_COMMA.fullmatch(word)) for word in words)
            weight = 0.5 if decimals > len(words) / 2 else 1
        return weight * count / len(rows)

    best = max(DELIMITERS, key=regularity)
    return best if regularity(best) else ","


def _outside_quotes(data: bytes, pattern: bytes, replacement: bytes) -> bytes:
    parts = data.split(b'"')
    parts[::2] = [re.sub(pattern, lambda _: replacement, part) for part in parts[::2]]
    return b'"'.join(parts)


def _count_lines(data: bytes, start: int) -> int:
    text, end = np.frombuffer(data, np.uint8)[start:], b"\n" if b"\n" in data else b"\r"
    ends = sum(np.count_nonzero(text[part] == ord(end)) for part in blocks(len(text), 1))
    return int(ends) + (not data.endswith(end))


def _line_start(data: bytes, line: int) -> int:
    ends = _LINE_END.finditer(data)
    return (
        next((end.end() for passed, end in enumerate(ends, 2) if passed == line), len(data))
        if line > 1
        else 0
    )


def _parse(
    data: bytes, start: int, separator: str, width: int, plain: list[int]
) -> tuple[list[Cells], dict[int, str]]:
    """Columns, and the text of each record with the wrong number of fields, by its place."""
    buffer, names = pa.py_buffer(data).slice(start), [str(c) for c in range(width)]
    broken: dict[int, str] = {}

    def note(row: Any) -> str:
        broken[row.number - 1] = row.text
        return "skip"

    def attempt(careful: bool) -> Any:
        types = dict.fromkeys(names, pa.string()) | {names[c]: pa.float64() for c in plain if not careful}
        return arrow_csv.read_csv(
            pa.BufferReader(buffer),
            arrow_csv.ReadOptions(
                column_names=names, use_threads=not careful, block_size=max(2**22, 4000 * width)
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=data.find(b'"', start) >= 0,
                ignore_empty_lines=False,
                invalid_row_handler=note if careful else None,
            ),
            arrow_csv.ConvertOptions(column_types=types, null_values=["", "NA", "NaN", "nan", "?"]),
        )

    if not buffer.size:
        return [pa.array([], pa.string())] * width, {}
    try:
        columns = attempt(careful=False).columns
    except pa.ArrowInvalid:  # a ragged row, or a word among the numbers; only one thread can number rows
        try:
            columns = attempt(careful=True).columns
        except pa.ArrowInvalid:
            raise InputError(
                "The file has a quotation mark that never closes; fix it and save again."
            ) from None
    for c, column in enumerate(columns):  # one at a time, so that the table is never held twice
        columns[c] = column.to_numpy() if column.type == pa.float64() else column
        del column
    pa.default_memory_pool().release_unused()
    return columns, broken


def _number_lines(
    cells: list[Cells], broken: dict[int, str], layout: Layout, separator: str, line_count: int
) -> tuple[Ints, dict[int, tuple[str, str]]]:
    """Each row's line, allowing for line breaks inside quotes, and the lines that were set aside."""
    records = len(cells[0]) + len(broken)
    kept = np.delete(np.arange(records), list(broken))
    spans = np.ones(records, np.int64)
    swallowing = []
    if records < line_count:
        for place, text in broken.items():
            spans[place] += text.rstrip("\r\n").count("\n")
        swallowing = [
            place
            for place in broken
            if spans[place] > 1 and _holds_rows(broken[place], separator, len(cells))
        ]
        for column in cells:
            if not isinstance(column, np.ndarray) and pc.any(pc.match_substring(column, "\n")).as_py():
                breaks = pc.count_substring(column, "\n").to_numpy()
                spans[kept] += breaks
                rows = np.flatnonzero(breaks).tolist()
                swallowing += [kept[r] for r in rows if _holds_rows(column[r].as_py(), separator, len(cells))]
    lines = layout.data_line + np.cumsum(spans) - spans
    if swallowing:
        raise InputError(
            f"A quotation mark on line {lines[min(swallowing)]} is not closed there and swallows the rows "
            "after it; remove or double it."
        )
    reason = f"without exactly {len(cells)} fields"
    blank = f" \t\r\n`\x1a{separator}"
    return lines[kept], {
        int(lines[place]): (reason, text) for place, text in broken.items() if text.strip(blank)
    }


def _holds_rows(text: str, separator: str, width: int) -> bool:
    inner = text.split("\n")[1:-1]
    return len(inner) > 1 and sum(line.count(separator) == width - 1 for line in inner) > 0.8 * len(inner)
