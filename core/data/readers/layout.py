"""Where the table is in a file: under titles, with or without one or more header rows."""

import re
from collections import Counter
from dataclasses import dataclass

from ...errors import InputError
from ...experiment import Reading
from ..columns.dates import looks_like_date
from ..columns.numerals import looks_like_number
from ..columns.spelling import MISSING_NUMBER_MARKS, label_key, name_key
from ..table import unique_names

Row = tuple[int, list[str]]  # its first line, and its fields
TOP_ROWS = 30
JUDGED_COLUMNS = 40
_CODE = re.compile(r"[A-Za-z]{1,6}[ _.]?\d+")
_UNIT = re.compile(r"[\[(].*[\])]|.?|[a-zµ°]{1,3}(/\w+)?")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header_line: int  # 0 if there is none
    data_line: int


@dataclass(frozen=True)
class Expected:
    """What a file to be scored should look like, since its few rows may be too little to guess from."""

    names: list[str] | None  # None: the training file had no header

    def header(self, top: list[Row]) -> Row | None:
        wanted = set(map(name_key, self.names or []))
        best = max(top, key=lambda row: len(wanted & set(map(name_key, row[1]))))
        return best if len(wanted & set(map(name_key, best[1]))) > len(wanted) / 2 else None


def find_layout(rows: list[Row], reading: Reading, expected: Expected | None) -> Layout:
    """Read the layout from a file's first rows."""
    filled = [(line, [cell.strip() for cell in cells]) for line, cells in rows if any(map(str.strip, cells))]
    if not filled:
        raise InputError("The file is empty; save the table again, with its rows.")
    start = reading.data_line or (reading.header_line or 0) + 1
    body = [cells for line, cells in filled if line >= start] or [cells for _, cells in filled]
    width = Counter(map(len, reversed(body))).most_common(1)[0][0]

    header, first = _guess(filled, width) if len(filled) > 1 else (filled[0], filled[0][0] + 1)
    chosen = reading.header_line
    if expected and chosen is None:
        known = expected.header(filled[:TOP_ROWS])
        numbers = header and expected.names is None and any(map(_quantity, header[1]))
        chosen = (
            known[0] if known else 0 if numbers or (expected.names is None and len(filled) < 20) else None
        )
    if chosen == 0:
        header, first = None, header[0] if header else first
    elif chosen and (not header or header[0] != chosen or (expected and len(filled) < 20)):
        header = next((row for row in filled if row[0] == chosen), None)
        if not header:
            raise InputError(f"Line {chosen} has no column names; choose another header line.")
        first = chosen + 1
    first = reading.data_line or first
    if header and first <= header[0]:
        raise InputError(f"The data cannot start above the header on line {header[0]}; choose a later line.")
    names = _aligned(header, width, body) if header else [""] * width
    return Layout(unique_names(names), header[0] if header else 0, first)


def _aligned(header: Row, width: int, body: list[list[str]]) -> list[str]:
    line, names = header
    if not any(names[width:]) and len(names) >= width:
        return names[:width]
    rows = [cells for cells in body if len(cells) == width]
    if len(names) < width and not any(any(cells[len(names) :]) for cells in rows):
        return names + [""] * (width - len(names))
    if len(names) == width - 1 and len({cells[0] for cells in rows}) == len(rows) and _counts(rows):
        return ["", *names]  # R writes no name above its row names
    if any(len(cells) == len(names) for cells in body[1:]) and len(names) > width:
        return names  # most rows are short, and will be set aside
    raise InputError(
        f"The header on line {line} has {len(names)} fields but most rows have {width}; check for unquoted "
        "separators or decimal commas, or set the delimiter and the header line."
    )


def _counts(rows: list[list[str]]) -> bool:
    """Whether the first field could be a row name, rather than the whole part of a split decimal."""
    firsts = [cells[0] for cells in rows]
    return not any(map(looks_like_number, firsts)) or (
        all(map(str.isdecimal, firsts)) and firsts == sorted(firsts, key=lambda text: (len(text), text))
    )


class _Profile:
    """What the columns hold further down, against which a row near the top is judged."""

    def __init__(self, body: list[list[str]], width: int) -> None:
        self.numeric: list[int] = []
        self.labels: dict[int, Counter[str]] = {}
        half = JUDGED_COLUMNS // 2
        for column in (
            range(width) if width <= JUDGED_COLUMNS else [*range(half), *range(width - half, width)]
        ):
            values = [cells[column] for cells in body if not _missing(cells[column])]
            late = values[min(len(values) // 2, 5) :]
            if late and sum(map(_quantity, late)) >= 0.8 * len(late):
                self.numeric.append(column)
            elif values and len(seen := Counter(map(label_key, values))) <= max(len(values) / 3, 3):
                self.labels[column] = seen

    def names_columns(self, cells: list[str]) -> bool:
        cells = cells + [""] * (max([*self.numeric, *self.labels], default=0) + 1 - len(cells))
        words = [not _quantity(cells[c]) for c in self.numeric if not _missing(cells[c])]
        unseen = [seen[label_key(cells[c])] <= 1 for c, seen in self.labels.items() if not _missing(cells[c])]
        votes = words + unseen
        return sum(votes) > len(votes) / 2 and (any(words) or not words)

    def heads_numbers(self, cells: list[str]) -> bool:
        """Whether a first row of numbers is still a header: 0, 1, 2, or years beside a label's name."""
        numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 9]
        counting = len(numbers) >= 3 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        lone = [
            seen[label_key(cells[c])] == 1
            and sum(count < 5 for count in seen.values()) == 1
            and 2 < len(seen) < 12
            for c, seen in self.labels.items()
            if c < len(cells)
        ]
        return len(set(cells)) == len(cells) and (
            (counting and len(numbers) >= len(cells) - 1 and (numbers[0] == 0 or any(lone)))
            or (
                bool(lone)
                and all(lone)
                and (len(cells) > 20 or not all(map(_quantity, _at(cells, self.numeric))))
            )
        )


def _at(cells: list[str], columns: list[int]) -> list[str]:
    return [cells[c] for c in columns if c < len(cells) and not _missing(cells[c])]


def _quantity(text: str) -> bool:
    return looks_like_number(text) or looks_like_date(text) or text.lower() in ("inf", "-inf", "infinity")


def _missing(text: str) -> bool:
    return text.lower() in MISSING_NUMBER_MARKS


def _guess(filled: list[Row], width: int) -> tuple[Row | None, int]:
    """The header, if any, and the first line of data."""
    body = [cells for _, cells in filled if len(cells) == width]
    profile = _Profile(body, width)
    used = sum(any(cells[c] for cells in body[len(body) // 2 :]) for c in range(width))

    def full(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > used / 2 and 2 * len(cells) > width

    top = filled[:TOP_ROWS]
    # A blank line and then column names: whatever stands above them is a preamble.
    for position in range(len(top) - 2, 0, -1):
        line, cells = top[position]
        if line > top[position - 1][0] + 1 and sum(map(bool, cells)) >= used - 1 and full(cells):
            above = top[:position]
            if profile.names_columns(cells) and not all(sum(map(bool, c)) >= max(used, 3) for _, c in above):
                top = top[position:]
                break

    headers: list[Row] = []
    first = top[-1][0] + 1
    for line, cells in top:
        if profile.names_columns(cells) or (not headers and full(cells) and profile.heads_numbers(cells)):
            if full(cells):
                headers.append((line, cells))
        elif headers or (len(cells) == width and (full(cells) or _at(cells[:1], profile.numeric))):
            first = line
            break
    if not (profile.numeric or profile.labels) or first > top[-1][0]:
        return top[0], top[1][0]
    return max(headers, key=lambda row: _quality(row[1], width), default=None), first


def _quality(cells: list[str], width: int) -> tuple[bool, float]:
    """Among header rows, the names are the most distinct, and are neither codes (V1, V2) nor units."""
    names = set(cells) - {""}
    codes = sum(bool(_CODE.fullmatch(name)) for name in names) > len(names) / 2
    units = sum(bool(_UNIT.fullmatch(name)) for name in names) > len(names) / 2
    return abs(len(cells) - width) <= 1, len(names) - 0.5 * codes - 0.75 * units
