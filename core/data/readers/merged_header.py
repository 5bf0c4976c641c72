"""A header of two rows, in which a heading spans several columns and each has its own name under it.

    | id | Pressure  | Pulse     | label |
    |    | min | max | min | max |       |

A merged cell keeps its text in its first column, in a workbook and in the text that is saved from it, so
the pattern of blanks is all that is needed.
"""

from collections import Counter
from itertools import pairwise, zip_longest

from .header import Body, Row, is_quantity


def merged_header(rows: list[Row], header: Row, body: Body) -> tuple[list[str], int] | None:
    """The names and the line after them, if `header` is one of two rows that name the columns together."""
    for upper, lower in pairwise(rows):
        if header in (upper, lower) and lower.line == upper.line + 1:
            names = merged_names(upper, lower)
            adds_names = len(set(names) - {""}) > len(set(header.cells) - {""})
            if adds_names and _are_one_header(upper, lower, header, body):
                return names, lower.line + 1
    return None


def merged_names(upper: Row, lower: Row) -> list[str]:
    """Each column's own name, with its heading in front if the name alone would not say which it is."""
    counts = Counter(lower.cells)
    names = []
    heading = ""
    for above, name in zip_longest(upper.cells, lower.cells, fillvalue=""):
        heading = above or heading
        if not name or name == above:
            names.append(above)
        elif counts[name] > 1 or is_quantity(name):
            names.append(f"{heading} {name}".strip())
        else:
            names.append(name)
    return names


def _are_one_header(upper: Row, lower: Row, header: Row, body: Body) -> bool:
    if len(upper.cells) != len(lower.cells):
        return False
    if header == lower:
        return upper.filled > 1  # one cell is a title
    spanned = _spanned_columns(upper)
    named = {column for column, name in enumerate(lower.cells) if name and name != upper.cells[column]}
    if body.is_foreign(lower):
        return bool(spanned) and spanned <= named
    # Names such as years look like data, but data would not be blank in just the other columns.
    return bool(spanned) and spanned == named and len(named) < body.used_columns


def _spanned_columns(upper: Row) -> set[int]:
    """The columns that share a heading with a neighbour."""
    spanned: set[int] = set()
    heading = ""
    for column, text in enumerate(upper.cells):
        if heading and text in ("", heading):
            spanned |= {column - 1, column}
        heading = text or heading
    return spanned
