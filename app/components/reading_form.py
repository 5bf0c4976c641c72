"""Overriding the guesses about how a file is read."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.readers.dialect import COMMON_ENCODINGS
from clflab.core.data.table import Table
from clflab.core.errors import InputError
from clflab.core.experiment import Data, Reading

from .. import state
from .widgets import bound, optional_number, select

CHOICES = {
    "encoding": ("Encoding", {name: name for name in [*COMMON_ENCODINGS, "latin-1", "mac-roman"]}),
    "delimiter": (
        "Delimiter",
        {",": "comma", ";": "semicolon", "tab": "tab", "|": "bar", "spaces": "spaces", ":": "colon"},
    ),
    "decimal": ("Decimal mark", {"point": "point (1.5)", "comma": "comma (1,5)"}),
    "dates": ("Dates", {"day_first": "day first", "month_first": "month first"}),
}
LINES = {"header_line": ("Header line (0 for none)", 0), "data_line": ("First line of data", 1)}


def render(data: Data, table: Table | None) -> None:
    fields(data.reading, table, "reading", lambda reading: state.change_data(reading=reading))


def fields(reading: Reading, table: Table | None, key: str, on_change: Callable[[Reading], None]) -> None:
    """Each field shows what was guessed, if the file could be read at all."""

    def save(name: str, value: Any) -> None:
        on_change(replace(reading, **{name: None if value == "" else value}))

    choices = dict(CHOICES)
    if table and table.format != "text":
        del choices["encoding"], choices["delimiter"]
    has_lines = table is None or table.format in ("text", "workbook")
    if table is None or table.sheets:
        choices = {"sheet": ("Sheet", {name: name for name in table.sheets} if table else {})} | choices
    with st.grid("auto", min_column_width=170):
        for name, (label, names) in choices.items():
            given = getattr(reading, name)
            guess = getattr(table.reading, name) if table and not given else None
            options = {"": _automatic(names.get(guess or "", guess))} | names
            if given:
                options.setdefault(given, given)
            bound(
                st.selectbox,
                label,
                f"{key} {name}",
                given or "",
                partial(save, name),
                options=list(options),
                format_func=lambda value, labels=options: labels.get(value, value),
                accept_new_options=name == "sheet" and not table,
            )
        for name, (label, lowest) in LINES.items() if has_lines else ():
            optional_number(
                label,
                f"{key} {name}",
                getattr(reading, name),
                partial(save, name),
                min_value=lowest,
                placeholder=_automatic(getattr(table.reading, name) if table else None),
            )


def _automatic(guess: object) -> str:
    return "automatic" if guess is None else f"automatic: {guess}"


def repair(data: Data) -> None:
    """For an upload that was refused: the same fields, and a choice of target if it has columns."""
    table = None
    with suppress(InputError):
        table = state.table(data)
    fields(data.reading, table, "repair", lambda reading: state.use_data(replace(data, reading=reading)))
    if table:
        names = {"": "automatic"} | {name: name for name in table.names}
        select(
            "Target in that file",
            "repair target",
            data.target or "",
            names,
            lambda name: state.use_data(replace(data, target=name or None)),
        )
        if data.target:
            typed = replace(data, types=data.types | {data.target: "category"})
            st.button("Its values are class codes", on_click=state.use_data, args=(typed,))
