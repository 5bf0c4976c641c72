"""Overriding the guesses about how a file is read."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.readers.delimited import COMMON_ENCODINGS
from clflab.core.data.table import Table
from clflab.core.errors import InputError
from clflab.core.experiment import Data, Reading

from .. import state
from .widgets import bound, select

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


def render(data: Data, table: Table | None, key: str = "reading") -> None:
    def save(reading: Reading) -> None:
        # Only these two are sure to keep the columns' names, and so the choices made about them.
        same_names = reading == replace(data.reading, decimal=reading.decimal, dates=reading.dates)
        state.use_data(
            replace(data, reading=reading) if same_names else Data(data.source, data.test, reading)
        )

    fields(data.reading, table, key, save)


def fields(reading: Reading, table: Table | None, key: str, on_change: Callable[[Reading], None]) -> None:
    """Each field shows what was guessed, if the file could be read at all."""

    def save(name: str, value: Any) -> None:
        on_change(replace(reading, **{name: None if value == "" else value}))

    choices = dict(CHOICES)
    if table and table.format != "text":
        del choices["encoding"], choices["delimiter"]
    if table is None or table.sheets:
        choices = {"sheet": ("Sheet", {name: name for name in table.sheets} if table else {})} | choices
    with st.grid("auto", min_column_width=170):
        for name, (label, names) in choices.items():
            given, guess = getattr(reading, name), getattr(table.reading, name) if table else None
            automatic = f"automatic: {names.get(guess, guess)}" if guess and not given else "automatic"
            options = {"": automatic} | names | ({given: names.get(given, given)} if given else {})
            typed = {"accept_new_options": name == "sheet" and not table}
            bound(
                st.selectbox,
                label,
                f"{key} {name}",
                given or "",
                partial(save, name),
                options=list(options),
                format_func=lambda value, known=options: known.get(value, value),
                **typed,
            )
        for name, (label, least) in LINES.items():
            guess = getattr(table.reading, name) if table else None
            hint = "automatic" if guess is None else f"automatic: {guess}"
            bound(
                st.number_input,
                label,
                f"{key} {name}",
                getattr(reading, name),
                partial(save, name),
                min_value=least,
                value=None,
                placeholder=hint,
            )


def repair(data: Data) -> None:
    """For an upload that was refused: the same fields, and a choice of target if it has columns."""
    table = None
    with suppress(InputError):
        table = state.table(data)
    render(data, table, "repair")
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
