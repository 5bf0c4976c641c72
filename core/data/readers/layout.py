"""Where the table is in a file: under titles, with or without one or more header rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ...caching import cached_property
from ...errors import InputError
from ...experiment import Reading
from ..columns.cells.numerals import looks_like_number
from ..columns.cells.spelling import name_key
from ..table import unique_names
from .header import TOP_ROWS, Body, Row, guess_header, is_quantity
from .merged_header import merged_header, merged_names

SAMPLE_ROWS = 200  # the layout is read from this many rows
EMPTY_FILE = "The file is empty; save the table again, with its rows."


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header_line: int  # 0 if there is none
    data_line: int


@dataclass(frozen=True)
class Expected:
    """Marks a file to be scored. Its columns are known, so nothing is guessed about its rows."""

    names: list[str] | None  # None: the training file had no header

    @cached_property
    def _keys(self) -> set[str]:
        return set(map(name_key, self.names or []))

    def matches(self, cells: list[str]) -> int:
        """How many of the names are among these cells, or 0 if that is no more than half."""
        if 2 * len(cells) <= len(self._keys):
            return 0
        count = len(self._keys & set(map(name_key, cells)))
        return count if 2 * count > len(self._keys) else 0


def find_layout(sample: list[Row], reading: Reading, expected: Expected | None) -> Layout:
    """Read the layout from a file's first rows."""
    stripped = [Row(line, [cell.strip() for cell in cells]) for line, cells in sample]
    rows = [row for row in stripped if row.filled]
    if not rows:
        raise InputError(EMPTY_FILE)
    start = reading.data_line or (reading.header_line or 0) + 1
    records = [row.cells for row in rows if row.line >= start] or [row.cells for row in rows]
    width, _ = commonest_width(records)

    header, data_line = _locate(rows, Body(rows, width), reading, expected)
    data_line = reading.data_line or data_line
    if not header:
        return Layout(unique_names([""] * width), 0, data_line)
    if data_line <= header.line:
        raise InputError(
            f"The data cannot start above the header on line {header.line}; choose a later line.",
            setting="data_line",
        )
    return Layout(unique_names(_aligned(header, width, records)), header.line, data_line)


def commonest_width(records: list[list[str]]) -> tuple[int, float]:
    """The usual number of fields, and the share of records that have it. Later records win a tie."""
    if not records:
        return 0, 0
    ((width, count),) = Counter(map(len, reversed(records))).most_common(1)
    return width, count / len(records)


def _locate(
    rows: list[Row], body: Body, reading: Reading, expected: Expected | None
) -> tuple[Row | None, int]:
    """The header, if there is one, and the first line of data."""
    header_line = reading.header_line
    if expected and header_line == 0:
        return None, 1
    if expected and header_line is None:
        if expected.names is None:
            return _header_by_position(rows, body)
        if known := _header_by_names(rows, expected):
            return known

    header, data_line = guess_header(rows, body)
    if header_line == 0:
        return None, header.line if header else data_line
    if header_line and (expected or not header or header.line != header_line):
        header = _row_at(rows, header_line)
        data_line = header_line + 1
    is_dictated = header_line and reading.data_line
    if header and not is_dictated and (merged := merged_header(rows[:TOP_ROWS], header, body)):
        names, next_line = merged
        return Row(header.line, names), max(data_line, next_line)
    return header, data_line


def _row_at(rows: list[Row], line: int) -> Row:
    for row in rows:
        if row.line == line:
            return row
    raise InputError(f"Line {line} has no column names; choose another header line.", setting="header_line")


def _header_by_names(rows: list[Row], expected: Expected) -> tuple[Row, int] | None:
    """The row, or pair of rows, that holds the most of the expected names."""
    top = rows[:TOP_ROWS]
    candidates = [(row, row.line + 1) for row in top]
    candidates += [
        (Row(upper.line, merged_names(upper, lower)), lower.line + 1) for upper, lower in pairwise(top)
    ]
    header, data_line = max(candidates, key=lambda candidate: expected.matches(candidate[0].cells))
    return (header, data_line) if expected.matches(header.cells) else None


def _header_by_position(rows: list[Row], body: Body) -> tuple[Row | None, int]:
    """The training file had no header, so this one has none unless a row gives every column a name."""
    header, _ = guess_header(rows, body)
    if header and len(rows) > 1 and body.is_foreign(header):
        names = set(header.cells) - {""}
        if len(names) >= body.used_columns and not any(map(is_quantity, names)):
            return header, header.line + 1
    return None, 1


def _aligned(header: Row, width: int, records: list[list[str]]) -> list[str]:
    """A name for each field, where the header and the rows differ in length."""
    names = header.cells
    if len(names) >= width and not any(names[width:]):
        return names[:width]
    regular = [cells for cells in records if len(cells) == width]
    if len(names) < width and not any(any(cells[len(names) :]) for cells in regular):
        return names + [""] * (width - len(names))  # the rows end in a separator
    if len(names) == width - 1 and _are_row_names([cells[0] for cells in regular]):
        return ["", *names]  # R writes no name above its row names
    if len(names) > width and any(len(cells) == len(names) for cells in records[1:]):
        return names  # most rows are short, and will be set aside
    raise InputError(
        f"The header on line {header.line} has {len(names)} fields but most rows have {width}; check for "
        "unquoted separators or decimal commas, or set the delimiter and the header line.",
        setting="delimiter",
    )


def _are_row_names(texts: list[str]) -> bool:
    """Distinct words or rising whole numbers, which the whole parts of split decimals are not."""
    if len(set(texts)) < len(texts):
        return False
    if all(map(str.isdecimal, texts)):
        return texts == sorted(texts, key=lambda text: (len(text), text))
    return not any(map(looks_like_number, texts))
