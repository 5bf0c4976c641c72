"""Which of a workbook's sheets holds the table."""

import html
import io
import re
import zipfile
from collections.abc import Iterable

from python_calamine import CalamineSheet

MAX_NOTE_ROWS = 15  # a sheet no longer than this is a cover or notes
MAX_SUMMARY_ROWS = 100  # one no longer than this is a summary, if another has many times its rows
SUMMARY_RATIO = 10
MAX_CODEBOOK_ROWS = 2_000
MIN_CODEBOOK_NAMES = 3
NAME_COLUMNS = 3  # a codebook lists the names in one of its first columns
TOP_ROWS = 10  # sheets are compared by this many rows
MAX_COPY_GROWTH = 1.1  # a working copy has about as many rows as its original

_ACTIVE_TAB = re.compile(rb'activeTab="(\d{1,6})"')
_ACTIVE_TABLE = re.compile(rb'"ActiveTable"[^<>]{0,100}>([^<]{1,500})<')


def active_name(data: bytes, names: list[str]) -> str | None:
    """The sheet that was open when the file was saved. calamine does not tell, so in xls it is unknown."""
    if not data.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.namelist()
    if "xl/workbook.xml" in parts and (tab := _ACTIVE_TAB.search(archive.read("xl/workbook.xml"))):
        return dict(enumerate(names)).get(int(tab[1]))
    if "settings.xml" in parts and (table := _ACTIVE_TABLE.search(archive.read("settings.xml"))):
        return html.unescape(table[1].decode(errors="replace"))
    return None


def tables_among(sheets: list[CalamineSheet], active: str | None, wanted: list[str]) -> list[CalamineSheet]:
    """The sheets that could hold the table, likeliest first. `wanted` are its columns, if they are known."""
    names = _words(wanted)
    tables = [sheet for sheet in sheets if _named_columns(sheet, names) > len(names) / 2] or _tables(sheets)
    for position, sheet in enumerate(tables):
        if sheet.name == active and not any(_is_copy(sheet, earlier) for earlier in tables[:position]):
            return [sheet, *tables[:position], *tables[position + 1 :]]
    return tables


def _tables(sheets: list[CalamineSheet]) -> list[CalamineSheet]:
    """Without covers, codebooks and summaries."""
    grids = [sheet for sheet in sheets if sheet.width > 1] or sheets
    grids = [sheet for sheet in grids if not any(_is_codebook(sheet, other) for other in grids)] or grids
    longest = max(grids, key=lambda sheet: sheet.height)
    too_short = max(MAX_NOTE_ROWS, min(MAX_SUMMARY_ROWS, longest.height / SUMMARY_RATIO))
    return [sheet for sheet in grids if sheet.height > too_short] or [longest]


def _is_codebook(sheet: CalamineSheet, table: CalamineSheet) -> bool:
    """Whether it lists, down one column, most of the names that the table has across its top."""
    if sheet.height > MAX_CODEBOOK_ROWS or sheet.height * sheet.width >= table.height * table.width:
        return False
    columns = zip(*(row[:NAME_COLUMNS] for row in sheet.to_python()), strict=True)
    listed = max((_named_columns(table, _words(column)) for column in columns), default=0)
    return listed >= MIN_CODEBOOK_NAMES and listed > table.width / 2


def _is_copy(sheet: CalamineSheet, original: CalamineSheet) -> bool:
    """People copy the table to a new sheet to try things out, and leave that sheet open."""
    rows = zip(sheet.to_python(nrows=TOP_ROWS), original.to_python(nrows=TOP_ROWS), strict=False)
    same = [a == b for ours, theirs in rows for a, b in zip(ours, theirs, strict=False)]
    return sheet.height <= MAX_COPY_GROWTH * original.height and 2 * sum(same) > len(same)


def _named_columns(sheet: CalamineSheet, names: set[str]) -> int:
    """The most of these names that one of the sheet's first rows holds."""
    return max((len(_words(row) & names) for row in sheet.to_python(nrows=TOP_ROWS)), default=0)


def _words(cells: Iterable[object]) -> set[str]:
    return {"".join(cell.casefold().split()) for cell in cells if isinstance(cell, str)} - {""}
