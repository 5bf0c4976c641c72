"""Which of a file's first rows names the columns, judged against what the columns hold further down."""

import re
from collections import Counter
from typing import NamedTuple

from ..columns.cells.dates import looks_like_date
from ..columns.cells.numerals import looks_like_number
from ..columns.cells.spelling import MISSING_NUMBER_MARKS, label_key

TOP_ROWS = 30  # a header is looked for only this far down
JUDGED_COLUMNS = 40  # of a wider table, the first and last twenty
MAX_QUANTITY_LENGTH = 100  # longer text is no number or date, and is not worth matching

# What a column holds.
MAX_HEADER_VALUES = 5  # this many of its first values may be titles, names or units
MIN_QUANTITY_SHARE = 0.8  # of the other values, for a column of quantities
MIN_ROWS_PER_LABEL = 3  # on average, for a column of labels
FEW_LABELS = 3  # a column with no more values than this holds labels, however short it is

# A header that is made of numbers.
MIN_COUNTING_NAMES = 3  # 0, 1, 2 is a count; 0, 1 may be data
MAX_COUNTING_DIGITS = 8
COMMON_LABEL_ROWS = 5  # a word that stands once is a name only if every other label has this many rows
MIN_CLASSES, MAX_CLASSES = 2, 10  # and if those labels could be classes
MANY_COLUMNS = 20  # past this, names such as wavelengths are likelier than a class of one row

# Both are under one, so they only decide between rows with equally many distinct names.
CODE_PENALTY = 0.5
UNIT_PENALTY = 0.75
_CODE = re.compile(r"[A-Za-z]{1,6}[ _.]?\d+")  # V1, col_2
_UNIT = re.compile(r"[\[(].*[\])]|.?|[a-zµ°]{1,3}(/\w+)?")  # (years), %, mg/dl


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def is_quantity(text: str) -> bool:
    if len(text) > MAX_QUANTITY_LENGTH:
        return False
    return looks_like_number(text) or looks_like_date(text) or text.lower() in ("inf", "-inf", "infinity")


def _is_missing(text: str) -> bool:
    return text.lower() in MISSING_NUMBER_MARKS


class Body:
    """What the columns hold, from the rows that have the table's width."""

    def __init__(self, rows: list[Row], width: int) -> None:
        records = [row.cells for row in rows if len(row.cells) == width]
        lower_half = records[len(records) // 2 :]
        self.width = width
        self._records = records
        self.used_columns = sum(any(cells[column] for cells in lower_half) for column in range(width))
        self.quantities: list[int] = []
        self.labels: dict[int, Counter[str]] = {}
        for column in _judged_columns(width):
            self._judge(column, [cells[column] for cells in records if not _is_missing(cells[column])])

    def _judge(self, column: int, values: list[str]) -> None:
        if not values:
            return
        later = values[min(len(values) // 2, MAX_HEADER_VALUES) :]
        if sum(map(is_quantity, later)) >= MIN_QUANTITY_SHARE * len(later):
            self.quantities.append(column)
            return
        counts = Counter(map(label_key, values))
        if len(counts) <= max(len(values) / MIN_ROWS_PER_LABEL, FEW_LABELS):
            self.labels[column] = counts

    def is_spanned_by(self, row: Row) -> bool:
        """Whether a row covers over half of the table, as a title does not."""
        return 2 * row.filled > self.used_columns and 2 * len(row.cells) > self.width

    def is_foreign(self, row: Row) -> bool:
        """Whether most of a row's cells are unlike their columns: words among numbers, or unseen labels."""
        words = [not is_quantity(text) for text in _present(row, self.quantities).values()]
        if words and not any(words):
            return False
        # Files that were joined end to end repeat their header.
        copies = max(self._records.count(row.cells), 1) if words and all(words) else 1
        labels = _present(row, list(self.labels))
        unseen = [self.labels[column][label_key(text)] <= copies for column, text in labels.items()]
        votes = words + unseen
        return 2 * sum(votes) > len(votes)

    def is_named_by_numbers(self, row: Row) -> bool:
        """Whether a row of numbers is still a header: 0, 1, 2, or years beside the label's name."""
        if len(set(row.cells)) < len(row.cells):
            return False
        names_labels = [
            _is_only_stranger(row.cells[column], counts)
            for column, counts in self.labels.items()
            if column < len(row.cells)
        ]
        start = _start_of_count(row.cells)
        if start == 0 or (start is not None and any(names_labels)):
            return True
        has_word = not all(map(is_quantity, _present(row, self.quantities).values()))
        return bool(names_labels) and all(names_labels) and (has_word or len(row.cells) > MANY_COLUMNS)

    def holds(self, row: Row) -> bool:
        """Whether a row that is not foreign is complete enough to be the first of the data."""
        starts_with_quantity = 0 in _present(row, self.quantities)
        return len(row.cells) == self.width and (self.is_spanned_by(row) or starts_with_quantity)


def _judged_columns(width: int) -> list[int]:
    if width <= JUDGED_COLUMNS:
        return list(range(width))
    half = JUDGED_COLUMNS // 2
    return [*range(half), *range(width - half, width)]


def _present(row: Row, columns: list[int]) -> dict[int, str]:
    return {c: row.cells[c] for c in columns if c < len(row.cells) and not _is_missing(row.cells[c])}


def _is_only_stranger(text: str, counts: Counter[str]) -> bool:
    rare = sum(count < COMMON_LABEL_ROWS for count in counts.values())
    return counts[label_key(text)] == 1 and rare == 1 and MIN_CLASSES <= len(counts) - 1 <= MAX_CLASSES


def _start_of_count(cells: list[str]) -> int | None:
    """The first number, if all cells but at most one count up in ones."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) <= MAX_COUNTING_DIGITS]
    if len(numbers) < max(MIN_COUNTING_NAMES, len(cells) - 1):
        return None
    return numbers[0] if numbers == list(range(numbers[0], numbers[0] + len(numbers))) else None


def guess_header(rows: list[Row], body: Body) -> tuple[Row | None, int]:
    """The header, if there is one, and the first line of data."""
    if len(rows) == 1:
        return rows[0], rows[0].line + 1
    top = _without_preamble(rows[:TOP_ROWS], body)
    headers: list[Row] = []
    if body.quantities or body.labels:
        for row in top:
            spans = body.is_spanned_by(row)
            if body.is_foreign(row) or (spans and not headers and body.is_named_by_numbers(row)):
                if spans:
                    headers.append(row)
            elif headers or body.holds(row):
                return max(headers, key=lambda header: _merit(header, body.width), default=None), row.line
    return top[0], top[1].line  # nothing tells names from data, so go by custom


def _without_preamble(top: list[Row], body: Body) -> list[Row]:
    """Where column names follow a blank line, what stands above is a preamble, unless it is a table too."""
    table_cells = max(body.used_columns, 3)  # a preamble's `key, value` lines have two
    for position in range(len(top) - 2, 0, -1):
        row, above = top[position], top[:position]
        follows_blank = row.line > above[-1].line + 1
        is_complete = row.filled >= body.used_columns - 1 and body.is_spanned_by(row)
        under_table = all(earlier.filled >= table_cells for earlier in above)
        if follows_blank and is_complete and not under_table and body.is_foreign(row):
            return top[position:]
    return top


def _merit(header: Row, width: int) -> tuple[bool, float]:
    """Among header rows, the names fit the table, are the most distinct, and are neither codes nor units."""
    names = set(header.cells) - {""}
    merit = float(len(names))
    for pattern, penalty in ((_CODE, CODE_PENALTY), (_UNIT, UNIT_PENALTY)):
        if 2 * sum(bool(pattern.fullmatch(name)) for name in names) > len(names):
            merit -= penalty
    return abs(len(header.cells) - width) <= 1, merit
