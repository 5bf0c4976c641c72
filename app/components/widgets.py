"""Widgets that show a value kept elsewhere, so that pages, links and reloads cannot disagree with them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import streamlit as st

from clflab.core.experiment import Upload
from clflab.core.limits import limit
from clflab.core.settings import Setting

from .. import state
from ..jobs import waiting
from . import show

T = TypeVar("T")
Number = TypeVar("Number", int, float)


def bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    save: Callable[[Any], None],
    /,
    **options: Any,
) -> Any:
    """Draw `widget` showing `value`; an edit goes to `save` before the next run."""
    own = _showing(key, value, list(map(options.get("format_func", str), options.get("options", ()))))
    return widget(label, key=own, on_change=lambda: save(st.session_state[own]), **options)


def _showing(name: str, value: Any, labels: Sequence[str] = ()) -> str:
    """The key of a widget that holds `value`.

    If the value or the options' labels changed elsewhere, it is a new widget. The browser may still send
    what the old one showed, and Streamlit would take that for an edit.
    """
    versions = st.session_state.setdefault("versions", {})
    version, offered = versions.get(name, (0, ()))
    key = f"{name} {version}"
    if key in st.session_state and st.session_state[key] == value and offered == labels:
        return key
    versions[name] = version + 1, labels
    st.session_state[key := f"{name} {version + 1}"] = value
    return key


def select(
    label: str, key: str, value: T, names: Mapping[T, str], save: Callable[[T], None], **options: Any
) -> None:
    bound(
        st.selectbox, label, key, value, save, options=list(names), format_func=names.__getitem__, **options
    )


def setting_field(key: str, setting: Setting, value: Any, save: Callable[[Any], None]) -> None:
    """The form field for a model's or a generator's setting."""
    shared: dict[str, Any] = {"help": setting.help or None}
    if setting.choices:
        bound(st.selectbox, setting.label, key, value, save, options=setting.choices, **shared)
    elif setting.kind == "shares":
        text = ", ".join(f"{share:g}" for share in value or [])
        bound(
            st.text_input,
            setting.label,
            key,
            text,
            lambda typed: save(_shares(typed)),
            placeholder="automatic",
            **shared,
        )
    else:
        cast_to = int if setting.kind == "whole" else float
        shared |= {"min_value": cast_to(setting.low), "max_value": cast_to(setting.high)}
        shared |= {} if cast_to is int else {"format": "%g", "step": 0.1}
        shown = None if value is None else cast_to(value)
        bound(st.number_input, setting.label, key, shown, save, value=None, placeholder="automatic", **shared)


def uploader(label: str, key: str, save: Callable[[Upload], None]) -> None:
    def changed() -> None:
        # Emptying the field changes no data: a browser also does that just before it sends another file.
        if file := st.session_state[key]:
            save(state.keep_file(file.name, file.getvalue()))
        else:
            state.dismiss()

    file_field(
        label, key=key, on_change=changed, help="CSV or other delimited text, Excel (xlsx) or Parquet."
    )


def file_field(label: str, **options: Any) -> Any:
    return st.file_uploader(label, max_upload_size=max(limit("bytes") // 1_000_000, 1), **options)


def _shares(typed: str) -> Any:
    try:
        return [float(part) for part in typed.replace(",", " ").split()] or None
    except ValueError:
        return typed  # the setting's own check words the refusal


# The rest are a page's own controls. Their values may come from a link, so each is checked.


def remember(name: str, value: Any) -> None:
    state.session().view[name] = value
    waiting.resume()


def _viewed(widget: Callable[..., Any], label: str, name: str, value: T, /, **options: Any) -> T:
    bound(widget, label, f"view {name}", value, lambda new: remember(name, new), **options)
    return value


def chosen(name: str, options: Mapping[str, str], default: str | None = None) -> str:
    value = state.session().view.get(name)
    return (
        value
        if isinstance(value, str) and value in options
        else default
        if default in options and default is not None
        else next(iter(options))
    )


def choice(label: str, name: str, options: Mapping[str, str], default: str | None = None, **more: Any) -> str:
    more = {"width": 260, "options": list(options), "format_func": options.__getitem__} | more
    return _viewed(st.selectbox, label, name, chosen(name, options, default), **more)


def buttons(label: str, name: str, options: Mapping[str, str]) -> str:
    """For a few fixed options, never users' text: these labels are Markdown."""
    more = {"options": list(options), "format_func": options.__getitem__, "required": True}
    return _viewed(st.segmented_control, label, name, chosen(name, options), **more)


def switch(label: str, name: str, default: bool = False, **more: Any) -> bool:
    return _viewed(st.toggle, label, name, bool(state.session().view.get(name, default)), **more)


def amount(name: str, low: Number, high: Number, default: Number) -> Number:
    value = state.session().view.get(name)
    usable = isinstance(value, int | float) and low <= value <= high
    return type(default)(cast(float, value)) if usable else default


def slider(label: str, name: str, low: Number, high: Number, default: Number, **more: Any) -> Number:
    more = {"width": 260, "min_value": low, "max_value": high} | more
    return _viewed(st.slider, label, name, amount(name, low, high, default), **more)


def number_field(label: str, name: str, low: float, high: float, default: float, **more: Any) -> float:
    more = {"width": 190, "min_value": low, "max_value": high, "format": "%g"} | more
    return _viewed(st.number_input, label, name, amount(name, low, high, default), **more)


def drawer(label: str, fill: Callable[[], None]) -> None:
    """An expander that is filled only while open, since hidden widgets slow every page down."""
    opened = st.session_state.setdefault("drawers", {})
    key = _showing(f"drawer {label}", opened.get(label, False))
    box = st.expander(label, key=key, on_change=lambda: opened.update({label: st.session_state[key]}))
    if opened.get(label):
        with box:
            fill()


def row() -> Any:
    """A line of controls that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def sections(page: str, **parts: tuple[str, Callable[[], None]]) -> None:
    """Tabs, of which only the open one is computed. Links hold the keyword, so labels can be reworded."""
    names = {label: name for name, (label, _) in parts.items()}
    current = chosen(page, {name: label for label, name in names.items()})
    key = _showing(f"view {page}", parts[current][0])
    tabs = st.tabs(list(names), key=key, on_change=lambda: remember(page, names[st.session_state[key]]))
    with tabs[list(parts).index(current)], show.refusals():
        parts[current][1]()
