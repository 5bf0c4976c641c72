"""Making and revoking links."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from clflab.core.errors import InputError
from clflab.core.experiment import Upload
from clflab.core.export.snapshot import Snapshot

from .. import state
from ..choices import uploads
from ..components import show
from ..components.refusals import refusals
from ..components.widgets import CONTROL_WIDTH, row, select
from ..jobs.waiting import computed
from ..navigation import HOME, PAGES
from ..session import MadeLink, session
from . import address, loans
from .store import Share, ShareGone, store

LIFETIMES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days"}
USUAL_DAYS = 30
RESULTS = (
    "the verdict, scores, curves and counts of right and wrong answers, the settings, the file's name, and "
    "the names of its columns and classes. No row is stored or sent"
)
ROWS = "every row and column of your file, including those left out, with the results"
REVOKED = "Revoked. The link no longer opens, and what it stored is deleted."


def render() -> None:
    if isinstance(session().experiment.data.source, Upload):
        _share()
    else:
        show.answer("This link holds the whole experiment, so nothing is stored and it never expires.")
        _address(address.link_to_choices(_page()))
    for made in session().made_links:
        _card(made)
    with st.expander("Revoke a link made earlier"), st.form("revoke", border=False):
        st.text_input("Revoke key", key="revoke key")
        st.form_submit_button("Revoke this link", on_click=lambda: _revoke(st.session_state["revoke key"]))


def _address(link: str) -> None:
    st.code(link, language=None, wrap_lines=True, height=120 if len(link) > 900 else "content")


def _page() -> str:
    """The page that a link opens, which starts as the one that was last shown."""
    controls = session().controls

    def choose(page: str) -> None:
        controls.last_page = page

    select("The link opens", "linked page", controls.last_page, PAGES, choose, width=CONTROL_WIDTH)
    return controls.last_page


def _share() -> None:
    with row():
        with_data = st.checkbox(
            "Include the data, so that the recipient can carry on", key="with data", persist_state="session"
        )
        page = _page() if with_data else HOME
    if with_data and loans.in_use():
        show.answer(
            "These rows were shared with you, so they are not stored again. This link adds your choices to "
            "the one that you were sent, and stops working when that one does."
        )
        _address(address.link_to_choices(page))
        return
    days = st.selectbox(
        "Expires after",
        list(LIFETIMES),
        index=list(LIFETIMES).index(USUAL_DAYS),
        format_func=LIFETIMES.__getitem__,
        key="lifetime",
        persist_state="session",
        width=CONTROL_WIDTH,
    )
    show.answer(
        f"Nothing is stored until you press Share. Until {datetime.now(UTC) + timedelta(days):%d %B %Y}, "
        f"anyone with the link will see {ROWS if with_data else RESULTS}."
    )
    snapshot = computed(Snapshot.of, state.comparison())
    if st.button("Share", type="primary", icon=":material/share:"):
        with refusals():
            _store(snapshot, with_data, page, timedelta(days))


def _store(snapshot: Snapshot, with_data: bool, page: str, lifetime: timedelta) -> None:
    # Taken first: a rerun can interrupt any use of the session's state, and the key must not be lost.
    visit = session()
    share = Share(snapshot)
    if with_data:
        files = {file.sha256: visit.files[file.sha256] for file in uploads(visit.experiment.data)}
        share = Share(snapshot, visit.experiment, visit.view, files, visit.thresholds)
    receipt = store().add(share, lifetime, st.context.ip_address)
    name = snapshot.summary.data.name
    visit.made_links.insert(0, MadeLink(receipt.token, receipt.key, receipt.expires, name, with_data, page))


def _card(made: MadeLink) -> None:
    contents = f"{made.file_name}, {'with its data' if made.with_data else 'results only'}."
    with st.container(border=True):
        try:
            store().check(made.token)
        except ShareGone:
            show.note(f"{contents} This link was revoked or has expired, and no longer opens.")
            return
        except InputError as error:
            show.note(str(error))
        show.note(f"{contents} Expires on {made.expires:%d %B %Y}.")
        _address(address.link_to_share(made.page, made.token))
        show.note("Keep this revoke key to yourself, to take the link back after you leave:")
        st.code(made.revoke_key, language=None)
        st.button("Revoke", key=f"revoke {made.token}", on_click=_revoke, args=(made.revoke_key,))


def _revoke(key: str) -> None:
    try:
        store().revoke(key)
        st.toast(REVOKED)
    except InputError as error:
        state.refuse(error)
