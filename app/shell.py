"""What surrounds every page: navigation, the address, the sidebar and errors."""

from functools import cache
from importlib import import_module

import streamlit as st

from clflab.core.errors import InputError

from . import state
from .components import reading_form, results
from .components.markdown import escaped
from .jobs import waiting
from .jobs.warm_up import warm_up
from .sharing import address
from .sidebar import panel as sidebar

PAGES = {
    "compare": "Compare",
    "data": "Data",
    "diagnostics": "Diagnostics",
    "export": "Export",
    "training": "Training",
    "perceptron": "Perceptron",
    "bounds": "Error bounds",
    "discriminants": "LDA · QDA · Logistic",
    "multiclass": "Multiclass",
}

_warm_up_once = cache(warm_up)


def main() -> None:
    _warm_up_once()
    st.set_page_config("Classifier Lab", "🔬", layout="wide")
    renders = {name: import_module(f"clflab.pages.{name}").render for name in PAGES}
    pages = {name: st.Page(renders[name], title=title, url_path=name) for name, title in PAGES.items()}
    # The default page is served only at the root, so /compare needs an entry of its own.
    pages["compare"] = st.Page(renders["compare"], title=PAGES["compare"], url_path="home", default=True)
    alias = st.Page(renders["compare"], title=PAGES["compare"], url_path="compare", visibility="hidden")
    results_only = address.read()
    page = st.navigation([*pages.values(), alias], position="hidden" if results_only else "top")
    if results_only:
        results.shared(*results_only)
        return

    try:
        with st.container():
            state.settle()
            _problem()
            sidebar.render(pages)
        address.write()
        page.run()
    except InputError as error:
        st.error(escaped(error))
    except waiting.Paused:
        st.info("Cancelled. Finished models are kept; change a setting or carry on.")
        st.button("Carry on", on_click=waiting.resume, icon=":material/play_arrow:")
    waiting.visitor().wants.pop(waiting.PAGE, None)


def _problem() -> None:
    session = state.session()
    if session.problem:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.error(escaped(session.problem))
            st.button("Dismiss", on_click=state.dismiss, type="tertiary")
    if session.refused:
        with st.expander("Change how that file is read"):
            reading_form.repair(session.refused)
