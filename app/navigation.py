"""The pages, in their two groups."""

from functools import partial
from importlib import import_module

import streamlit as st

HOME = "compare"
WORKING_PAGES = {
    "compare": "Compare",
    "explain": "Explain",
    "data": "Data",
    "diagnostics": "Diagnostics",
    "export": "Export",
}
TEACHING_PAGES = {
    "playground": "Playground",
    "training": "Training",
    "perceptron": "Perceptron",
    "bounds": "Error bounds",
    "discriminants": "LDA · QDA · Logistic",
    "multiclass": "Multiclass",
    "pitfalls": "Pitfalls",
}
PAGES = WORKING_PAGES | TEACHING_PAGES


def _render(name: str) -> None:
    import_module(f"clflab.pages.{name}").render()


def page(name: str) -> st.Page:
    if name == HOME:
        return st.Page(partial(_render, name), title=PAGES[name], url_path="home", default=True)
    return st.Page(partial(_render, name), title=PAGES[name], url_path=name)


def menu(visible: bool) -> st.Page:
    """Draws the menu, and returns the page that the address names."""
    # The default page is served only at the root, so /compare needs an entry of its own.
    alias = st.Page(partial(_render, HOME), title=PAGES[HOME], url_path=HOME, visibility="hidden")
    groups = {"": [*map(page, WORKING_PAGES), alias], "Learn": list(map(page, TEACHING_PAGES))}
    return st.navigation(groups, position="top" if visible else "hidden")
