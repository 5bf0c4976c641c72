"""What people leave in and around a table that is not data."""

from dataclasses import replace

import numpy as np

from ..columns.cells.spelling import label_key
from ..table import Table, default_name, equals, is_blank
from .layout import Expected

TOTALS = frozenset(["total", "totals", "grandtotal", "sum", "summe", "gesamt", "合计", "总计", "合計"])
CAPTION_COLUMNS = 3  # a row of totals says so in one of its first cells
MIN_SUMMED_ROWS = 2


def tidied(table: Table, expected: Expected | None) -> Table:
    """Without repeats of the header, empty rows, a closing row of totals, or unnamed empty columns.

    In a file to be scored, an empty row and a row that says `total` are rows like any other.
    """
    if not table.headerless:
        table = table.without(table.rows_that_read(table.names), "repeating the header")
    if not expected:
        table = table.without(table.blank_rows())
        if _ends_in_totals(table):
            table = table.without(np.array([len(table) - 1]), "of totals")
    if expected and table.headerless:
        return table  # its columns are matched by position
    return _without_empty_columns(table)


def _ends_in_totals(table: Table) -> bool:
    if len(table) <= MIN_SUMMED_ROWS:
        return False
    for cells in table.cells[:CAPTION_COLUMNS]:
        if not isinstance(cells, np.ndarray):
            word = cells[-1].as_py().strip()
            if label_key(word).rstrip(":") in TOTALS and equals(cells, word).sum() == 1:
                return True
    return False


def _without_empty_columns(table: Table) -> Table:
    used = [
        c for c, name in enumerate(table.names) if name != default_name(c) or not is_blank(table.cells[c])
    ]
    return replace(table, names=[table.names[c] for c in used], cells=[table.cells[c] for c in used])
