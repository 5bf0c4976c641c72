"""How sentences, charts and tables go on a page. Whatever passes through here stays text."""

import html
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import msgspec
import pandas as pd
import streamlit as st

from clflab.core.text import counted

from ..charts.colours import Palette
from ..charts.grids import PICK
from ..charts.panels import panels
from ..charts.planes import GLYPHS
from ..charts.spec import CANVAS, Spec, packed, subject
from ..report.images import MEDIA_TYPES, image
from ..session import session
from . import files
from .markdown import escaped

# A grid counts its columns from this until it has measured itself, and never outgrows its parent. Streamlit's
# own guess is a narrow page, for which every chart would be drawn once before being drawn again.
WIDEST_GRID = 10_000
SAVE_ROW_HEIGHT = 50


def answer(sentence: str) -> None:
    """The sentence that a page or section leads with."""
    st.info(escaped(sentence))


def heading(words: str) -> None:
    st.subheader(words, anchor=False)


def note(sentence: str) -> None:
    st.markdown(f":small[{escaped(sentence)}]", width="stretch")  # st.caption is too pale to read


def _unrenamed(spec: Spec) -> Spec:
    """Streamlit renumbers any string like `view_7` in a chart, even a label; an invisible joiner stops it."""
    text, found = re.subn(
        rb'"(view|param)_', '"\\1\u2060_'.encode(), msgspec.json.encode(spec, enc_hook=float)
    )
    return msgspec.json.decode(text, type=Spec) if found else spec


def chart(spec: Spec, how_to_read: str = "") -> None:
    """`how_to_read` is both the caption and the text alternative."""
    _draw(spec, how_to_read)
    _caption([spec], how_to_read)


def charts(specs: Sequence[Spec], how_to_read: str = "", narrowest: int = 230, max_columns: int = 4) -> None:
    """Side by side, as far as the window allows."""
    with st.grid(max_columns, min_column_width=narrowest, width=WIDEST_GRID):
        for spec in specs:
            _draw(spec, how_to_read)
    _caption(specs, how_to_read)


def pictures(
    specs: Sequence[Spec], how_to_read: str, colours: Palette, narrowest: int = 230, max_columns: int = 3
) -> None:
    """Pictures of one plane, under one legend."""
    if not specs:
        return
    _key(colours)
    together = _unrenamed(panels(specs, narrowest, max_columns))
    subjects = "; ".join(map(subject, specs))
    st.vega_lite_chart(together, width="stretch", alt=f"{subjects}. {how_to_read}")
    _caption(specs, how_to_read)


def _draw(spec: Spec, how_to_read: str, **options: Any) -> None:
    width: Literal["content", "stretch"] = "content" if "width" in spec else "stretch"
    has_many_marks = spec.get("usermeta") == CANVAS
    sent = packed(spec) if has_many_marks else spec
    st.vega_lite_chart(_unrenamed(sent), width=width, alt=f"{subject(spec)}. {how_to_read}", **options)


def _caption(specs: Sequence[Spec], how_to_read: str) -> None:
    with st.container(horizontal=True, horizontal_alignment="right", wrap=False):
        if how_to_read:
            note(how_to_read)
        _save_menu(specs)


def _save_menu(specs: Sequence[Spec]) -> None:
    """It is filled only while open, since hidden buttons slow a page down as much as visible ones."""
    controls = session().controls
    controls.save_menus += 1
    key = f"save {controls.save_menus}"  # two charts can be alike, so only their order tells them apart
    menu = st.popover("Save", icon=":material/image:", type="tertiary", key=key, on_change="rerun")
    if menu.open:
        with menu:
            for position, spec in enumerate(specs):
                _save_buttons(spec, f"{key} {position}", named=len(specs) > 1)
    else:
        menu.space(SAVE_ROW_HEIGHT * len(specs))  # so that it opens towards the side that has room


def _save_buttons(spec: Spec, key: str, named: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for form, media_type in MEDIA_TYPES.items():
            make = partial(image, spec, form)
            files.download(form.upper(), make, f"chart.{form}", media_type, key=f"{key} {form}")
        if named:
            st.text(subject(spec))


def pair(specs: Sequence[Spec], how_to_read: str) -> None:
    charts(specs, how_to_read, narrowest=300, max_columns=2)


def clickable(spec: Spec, key: str, on_click: Any, how_to_read: str) -> None:
    """`on_click` gets the fields of what was clicked."""

    def clicked() -> None:
        if picks := st.session_state[key]["selection"].get(PICK):
            on_click(picks[0])

    _draw(spec, how_to_read, key=key, on_select=clicked)
    _caption([spec], how_to_read)


def table(
    frame: pd.DataFrame, formats: Mapping[str, str] | None = None, index: bool = False, **options: Any
) -> None:
    """`formats` are printf formats, or `percent`, by column."""
    formats = formats or {}
    config = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    config |= {name: st.column_config.DateColumn() for name in _whole_days(frame)}
    config |= options.pop("column_config", {})
    options.setdefault("placeholder", "n/a")
    frame = frame.copy()
    for name in formats.keys() & set(frame):
        frame[name] = _unsigned_zeros(frame[name], formats[name])
    st.dataframe(frame, hide_index=not index, column_config=config, row_height=28, **options)


def _unsigned_zeros(column: pd.Series, form: str) -> pd.Series:
    """Or a number just below zero would be shown as -0.000."""
    decimals = re.search(r"\.(\d+)f", form)
    return column.mask(column.astype(float).round(int(decimals[1])) == 0, 0) if decimals else column


def text_table(frame: pd.DataFrame) -> None:
    """For a few rows of words. Its cells wrap on a phone, and it is drawn far sooner than `table`."""
    header, *body = (" | ".join(map(escaped, row)) for row in [frame.columns, *frame.to_numpy()])
    st.markdown("\n".join([header, " | ".join([":--"] * frame.shape[1]), *body]))


def _whole_days(frame: pd.DataFrame) -> list[str]:
    """The date columns that have no time of day, which a table would show as 00:00:00."""
    dates = {str(name): column.dropna() for name, column in frame.select_dtypes("datetime").items()}
    return [name for name, column in dates.items() if column.equals(column.dt.normalize())]


def rows(count: int, first: pd.DataFrame) -> None:
    shown = f", of which the first {len(first):,} are shown" if count > len(first) else ""
    note(f"{counted(count, 'row')}{shown}.")
    if count:
        table(first, placeholder="")


def _key(colours: Palette) -> None:
    """One legend for a grid of pictures. As text, it costs the browser far less than a chart."""
    items = (
        f'<span style="white-space: nowrap"><span style="color: {shade}">'
        f"{GLYPHS[position % len(GLYPHS)]}</span> {html.escape(label[:40])}</span>"
        for position, (label, shade) in enumerate(colours.items())
    )
    st.html("&emsp; ".join(items))
