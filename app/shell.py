"""What surrounds every page: navigation, the address, the sidebar and errors."""

from functools import cache

import streamlit as st

from clflab.core.errors import InputError

from . import navigation, settling, state
from .components import reading_form
from .components.logo import LOGO, NAME
from .components.markdown import escaped
from .components.refusals import explained
from .jobs import waiting
from .jobs.warm_up import warm_up
from .lessons import wall
from .session import session
from .sharing import address, shared_result
from .sidebar import panel as sidebar

SIDEBAR_WIDTH = 320  # pixels; on a phone it starts closed

_warm_up_once = cache(warm_up)


def main() -> None:
    _warm_up_once()
    st.set_page_config(NAME, "🔬", layout="wide", initial_sidebar_state=SIDEBAR_WIDTH)
    st.logo(LOGO, size="large")
    session().controls.save_menus = 0
    try:
        results_only = address.read()
    except InputError as error:
        navigation.menu(visible=False)
        _dead_end(error)
        return
    awaiting_file = session().awaiting_file
    page = navigation.menu(visible=not (results_only or awaiting_file))
    if results_only:
        shared_result.render(*results_only)
    elif awaiting_file:
        _ask_for_the_file()
    else:
        _dashboard(page)


def _dashboard(page: st.Page) -> None:
    if page.url_path == "diagnostics" and session().view.get("diagnostics") == "importance":
        del session().view["diagnostics"]  # a link of format 1, to a tab that has become a page
        st.switch_page(navigation.page("explain"))
    if page.url_path != "export":
        session().controls.last_page = page.url_path or navigation.HOME
    if page.url_path in navigation.TEACHING_PAGES:
        wall.style()
    try:
        with st.container():
            try:
                settling.settle()
            except InputError as error:
                _dead_end(error)
                return
            _messages()
            sidebar.render()
        address.write()
        page.run()
    except InputError as error:
        st.error(escaped(explained(error)))
    except waiting.Paused:
        st.info("Cancelled. Finished models are kept; change a setting or carry on.")
        st.button("Carry on", on_click=waiting.resume, icon=":material/play_arrow:")
    waiting.visitor().wants.pop(waiting.PAGE, None)


def _dead_end(error: InputError) -> None:
    """A link that does not open shows no other result, which could be taken for its own."""
    st.error(escaped(error))
    st.button("Start with a sample instead", on_click=address.start_afresh)


def _ask_for_the_file() -> None:
    st.title("Choose your file again", anchor=False)
    st.info(
        "Uploads are never stored, and an address never holds one. Choose the same file again, and every "
        "choice that was made about it comes back."
    )
    sidebar.upload_box()
    st.button("Start with a sample instead", on_click=address.start_afresh)


def _messages() -> None:
    visit = session()
    if visit.problem or visit.remark:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if visit.problem:
                st.error(escaped(visit.problem))
            else:
                st.warning(escaped(visit.remark))
            st.button("Dismiss", on_click=state.dismiss, type="tertiary")
    if visit.refused:
        with st.expander("How the file is read"):
            reading_form.repair(visit.refused)
