"""A workbook's sheet, through calamine."""

import io
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ....errors import InputError
from ....limits import enforce_shape
from ....text import listed, quoted
from ..allowance import Allowance
from .sheet_choice import active_name, tables_among


@dataclass(frozen=True)
class Sheet:
    name: str
    first_line: int
    rows: list[list[Any]]
    all_names: tuple[str, ...]
    rivals: tuple[str, ...]  # other sheets that could have been chosen


def load_sheet(data: bytes, name: str | None, wanted: list[str], allowance: Allowance) -> Sheet:
    """The named sheet, or else the one that holds the table, whose columns may be known as `wanted`."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise InputError("The workbook is protected by a password; save it again without one.") from None
    if name and name not in book.sheet_names:
        choices = listed(map(quoted, book.sheet_names))
        raise InputError(f"There is no sheet {quoted(name)}; choose one of {choices}.", setting="sheet")
    names = [name] if name else _visible_names(book)
    sheets = [book.get_sheet_by_name(each, load_merged_cells=False) for each in names]
    if len(sheets) > 1:
        sheets = tables_among(sheets, active_name(data, book.sheet_names), wanted)
    sheet, *rivals = sheets

    enforce_shape(sheet.height, sheet.width, f"The sheet {quoted(sheet.name)} spans")
    rows = sheet.to_python()
    # The file holds a shared string once, however many cells show it.
    allowance.enforce(sum(len(cell) for row in rows for cell in row if type(cell) is str))
    top, _ = sheet.start or (0, 0)
    return Sheet(sheet.name, top + 1, rows, tuple(book.sheet_names), tuple(rival.name for rival in rivals))


def _visible_names(book: CalamineWorkbook) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not sheets:
        raise InputError("The workbook has no sheet of cells; save the table again.")
    visible = [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    return [sheet.name for sheet in visible or sheets]
