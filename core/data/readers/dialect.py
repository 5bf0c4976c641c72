"""How a text file is written: its encoding and its delimiter."""

import codecs
import csv
import io
import re

import chardet
import numpy as np

from ...errors import InputError
from ...text import quoted
from .header import TOP_ROWS, Row
from .layout import SAMPLE_ROWS, Expected, commonest_width

DELIMITERS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "spaces": " "}  # a tie goes to the earlier
COMMON_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
]
SAMPLE_BYTES = 1_000_000
GUESSED_CHARACTERS = 250_000  # each delimiter is tried on this much text

# A delimiter scores the share of rows that it splits alike, times one of these if it is in doubt.
SPACES_WEIGHT = 0.6  # words have spaces too, so any other delimiter that splits most rows alike wins
MISFIT_WEIGHT = 0.5  # lower still, so that spaces win where another delimiter splits numbers wrongly

_SPACED_NUMBERS = re.compile(r"\s*+-?\d*+\.\d++(\s++-?[\d.]++)++\s*+")
_DECIMAL_COMMA = re.compile(r"-?\d++,\d++([eE][-+]?\d++)?")
_TAB_AT_EDGE = re.compile(rb"\t(?:(?<![^\r\n]\t)|(?![^\r\n]))")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the encoding that it had."""
    is_ascii = data.isascii()
    if not encoding:
        encoding = chardet.detect(
            data,
            max_bytes=SAMPLE_BYTES if is_ascii else len(data),
            include_encodings=COMMON_ENCODINGS,
            prefer_superset=False,
        )["encoding"]
    if not encoding:
        raise InputError(
            "This is not a table: it holds binary data; use a CSV, xlsx or Parquet file, or set the "
            "encoding if it is text.",
            setting="encoding",
        )
    if is_ascii and encoding == "ascii":
        return data, encoding
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except ValueError, LookupError:
        raise InputError(
            f"The file cannot be read as {quoted(encoding)} text; set another encoding.", setting="encoding"
        ) from None


def head(data: bytes) -> str:
    """The first whole lines."""
    start = data[:SAMPLE_BYTES]
    if len(data) > SAMPLE_BYTES:
        start = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1] or start
    return start.decode(errors="ignore")


def separator_of(delimiter: str) -> str:
    separator = DELIMITERS.get(delimiter, delimiter)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(
            f"{quoted(delimiter)} cannot be a delimiter; give one character, tab or spaces.",
            setting="delimiter",
        )
    return separator


def standardised(data: bytes, separator: str) -> tuple[bytes, str]:
    """Text that a strict parser can split at one character, and that character."""
    if separator == " ":
        return _TAB_AT_EDGE.sub(b"", _spaces_as_tabs(data)), "\t"
    if f'{separator} "' in head(data):  # a quotation mark counts only at the very start of a field
        quoted_or_padded = rb'((?:"[^"]*+"?)++)|(%b) ++(?=")' % re.escape(separator.encode())
        return re.sub(quoted_or_padded, rb"\1\2", data), separator
    return data, separator


def _spaces_as_tabs(data: bytes) -> bytes:
    """One tab for each run of spaces and tabs outside quotation marks."""
    text = np.frombuffer(data, np.uint8)
    is_gap = (text == ord(" ")) | (text == ord("\t"))
    if b'"' in data:
        is_gap &= ~np.logical_xor.accumulate(text == ord('"'))
    repeats = np.append(False, is_gap[1:] & is_gap[:-1])
    return bytes(np.where(is_gap, np.uint8(ord("\t")), text)[~repeats])


def sample_rows(text: str, separator: str) -> list[Row]:
    """The first rows that hold anything."""
    lines = io.StringIO(text, newline="")
    if separator == " ":
        trimmed = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
        reader = csv.reader(trimmed, delimiter=" ", skipinitialspace=True)
    else:
        reader = csv.reader(lines, delimiter=separator)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if any(cells):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
            if len(rows) == SAMPLE_ROWS:
                break
    except csv.Error:  # an enormous field: the rows before it say enough
        rows = rows or [Row(1, [text[:100]])]
    return _without_doubled_tabs(rows) if separator == "\t" else rows


def _without_doubled_tabs(rows: list[Row]) -> list[Row]:
    """Empty fields are padding, not missing values, if the rows are more alike without them."""
    closed_up = [Row(row.line, list(filter(None, row.cells))) for row in rows]
    _, share = commonest_width([row.cells for row in rows])
    width, closed_share = commonest_width([row.cells for row in closed_up])
    if closed_share <= share:
        return rows
    return [
        closed if len(closed.cells) == width else row for row, closed in zip(rows, closed_up, strict=True)
    ]


def guess_delimiter(text: str, expected: Expected | None) -> str:
    records = {
        name: [row.cells for row in sample_rows(text[:GUESSED_CHARACTERS], separator)]
        for name, separator in DELIMITERS.items()
    }
    if expected and (known := _delimiter_by_names(records, expected)):
        return known
    weights = dict.fromkeys(DELIMITERS, 1.0) | {"spaces": SPACES_WEIGHT}
    if records["tab"] and any(map(_SPACED_NUMBERS.fullmatch, records["tab"][-1])):
        weights["tab"] = MISFIT_WEIGHT  # a field is itself several numbers
    if _commas_are_decimal(records["spaces"]):
        weights[","] = MISFIT_WEIGHT

    def score(name: str) -> float:
        width, share = commonest_width(records[name])
        return weights[name] * share if width > 1 else 0

    best = max(DELIMITERS, key=score)
    return best if score(best) else ","


def _delimiter_by_names(records: dict[str, list[list[str]]], expected: Expected) -> str | None:
    """The one that brings out the expected names, and then splits the most rows as it splits the header."""
    fits = {}
    for name in dict.fromkeys([",", ";", *DELIMITERS]):  # with one column, several fit equally well
        header = max(records[name][:TOP_ROWS], key=expected.matches, default=[])
        if matches := expected.matches(header):
            fits[name] = (matches, sum(len(cells) == len(header) for cells in records[name]))
    return max(fits, key=fits.__getitem__, default=None)


def _commas_are_decimal(records: list[list[str]]) -> bool:
    words = [word for cells in records for word in cells if "," in word]
    return 2 * sum(bool(_DECIMAL_COMMA.fullmatch(word)) for word in words) > len(words)
