"""Widgets that show a value kept elsewhere, so that pages, links and reloads cannot disagree with them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import streamlit as st

from clflab.core.settings import Setting

from ..jobs import waiting
from ..session import session
from .refusals import refusals

CONTROL_WIDTH = 260
NUMBER_WIDTH = 190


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
    labels = list(map(options.get("format_func", str), options.get("options", ())))
    own_key = _key_showing(key, value, labels)
    # A browser draws a widget late, and from the last run's message, so every run must carry the value.
    if "value" in options:  # a field that can be emptied has no starting value of its own
        st.session_state[own_key] = value
    elif widget is st.selectbox:
        options["index"] = None if value is None else list(options["options"]).index(value)
    elif widget in (st.pills, st.segmented_control, st.multiselect):
        options["default"] = value
    else:
        options["value"] = value
    return widget(label, key=own_key, on_change=lambda: save(st.session_state[own_key]), **options)


def _key_showing(name: str, value: Any, labels: Sequence[str] = ()) -> str:
    """The key of a widget that holds `value`.

    If the value or the options' labels changed elsewhere, it is a new widget. The browser may still send
    what the old one showed, and Streamlit would take that for an edit.
    """
    controls = session().controls
    key = current_key(name)
    if key in st.session_state and st.session_state[key] == value and controls.labels[name] == list(labels):
        return key
    controls.labels[name] = list(labels)
    return new_key(name)


def current_key(name: str) -> str:
    return f"{name} {session().controls.versions.get(name, 0)}"


def new_key(name: str) -> str:
    """The control's next widget starts afresh."""
    versions = session().controls.versions
    versions[name] = versions.get(name, 0) + 1
    return current_key(name)


def select[T](
    label: str, key: str, value: T | None, names: Mapping[T, str], save: Callable[[T], None], **options: Any
) -> None:
    bound(
        st.selectbox, label, key, value, save, options=list(names), format_func=names.__getitem__, **options
    )


def optional_number(label: str, key: str, value: Any, save: Callable[[Any], None], **options: Any) -> None:
    """Empty means automatic."""
    options.setdefault("placeholder", "automatic")
    bound(st.number_input, label, key, value, save, value=None, **options)


def setting_field(key: str, setting: Setting, value: Any, save: Callable[[Any], None]) -> None:
    """The form field for a model's or a generator's setting."""
    options: dict[str, Any] = {"help": setting.help or None}
    if setting.choices:
        bound(st.selectbox, setting.label, key, value, save, options=setting.choices, **options)
    elif setting.kind == "shares":
        text = ", ".join(f"{share:g}" for share in value or [])
        options["placeholder"] = "automatic"
        bound(st.text_input, setting.label, key, text, lambda typed: save(_shares(typed)), **options)
    else:
        number_type = int if setting.kind == "whole" else float
        options |= {"min_value": number_type(setting.low), "max_value": number_type(setting.high)}
        if number_type is float:
            options |= {"format": "%g", "step": 0.1}
        optional_number(setting.label, key, None if value is None else number_type(value), save, **options)


def _shares(typed: str) -> Any:
    try:
        return [float(part) for part in typed.replace(",", " ").split()] or None
    except ValueError:
        return typed  # the setting's own check words the refusal


# The rest are a page's own controls. Their values may come from a link, so each is checked.


def remember(name: str, value: Any) -> None:
    session().view[name] = value
    waiting.resume()


def _viewed[T](widget: Callable[..., Any], label: str, name: str, value: T, /, **options: Any) -> T:
    bound(widget, label, f"view {name}", value, lambda new: remember(name, new), **options)
    return value


def chosen(name: str, options: Mapping[str, str], default: str | None = None) -> str:
    for value in (session().view.get(name), default):
        if isinstance(value, str) and value in options:
            return value
    return next(iter(options))


def choice(label: str, name: str, options: Mapping[str, str], default: str | None = None, **more: Any) -> str:
    more = {"width": CONTROL_WIDTH, "options": list(options), "format_func": options.__getitem__} | more
    return _viewed(st.selectbox, label, name, chosen(name, options, default), **more)


def buttons(label: str, name: str, options: Mapping[str, str]) -> str:
    """For a few fixed options, never users' text: these labels are Markdown."""
    more = {"options": list(options), "format_func": options.__getitem__, "required": True}
    return _viewed(st.segmented_control, label, name, chosen(name, options), **more)


def switch(label: str, name: str, default: bool = False, **more: Any) -> bool:
    return _viewed(st.toggle, label, name, bool(session().view.get(name, default)), **more)


def amount[Number: (int, float)](name: str, low: Number, high: Number, default: Number) -> Number:
    value = session().view.get(name)
    usable = isinstance(value, int | float) and low <= value <= high
    return type(default)(cast(float, value)) if usable else default


def slider[Number: (int, float)](
    label: str, name: str, low: Number, high: Number, default: Number, **more: Any
) -> Number:
    more = {"width": CONTROL_WIDTH, "min_value": low, "max_value": high} | more
    return _viewed(st.slider, label, name, amount(name, low, high, default), **more)


def number_field(label: str, name: str, low: float, high: float, default: float, **more: Any) -> float:
    more = {"width": NUMBER_WIDTH, "min_value": low, "max_value": high, "format": "%g"} | more
    return _viewed(st.number_input, label, name, amount(name, low, high, default), **more)


def drawer(label: str, fill: Callable[[], object]) -> None:
    """An expander that is filled only while open, since hidden widgets slow every page down."""
    open_drawers = session().controls.open_drawers
    key = _container_key(f"drawer {label}", label in open_drawers)

    def toggle() -> None:
        if st.session_state[key]:
            open_drawers.add(label)
        else:
            open_drawers.discard(label)

    box = st.expander(label, key=key, on_change=toggle)
    if label in open_drawers:
        with box, refusals():
            fill()


def _container_key(name: str, value: Any) -> str:
    key = _key_showing(name, value)
    st.session_state[key] = value
    return key


def row() -> Any:
    """A line of controls that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def sections(page: str, **parts: tuple[str, Callable[[], None]]) -> None:
    """Tabs, of which only the open one is computed. Links hold the keyword, so labels can be reworded."""
    names = {label: name for name, (label, _) in parts.items()}
    current = chosen(page, {name: label for label, name in names.items()})
    session().controls.sections[page] = list(parts)
    key = _container_key(f"view {page}", parts[current][0])
    tabs = st.tabs(list(names), key=key, on_change=lambda: remember(page, names[st.session_state[key]]))
    with tabs[list(parts).index(current)], refusals():
        parts[current][1]()
