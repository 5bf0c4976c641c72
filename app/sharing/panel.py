"""Making and revoking links."""

from datetime import UTC, datetime, timedelta

import streamlit as st

from clflab.core.errors import InputError
from clflab.core.experiment import Upload
from clflab.core.export.snapshot import Snapshot

from .. import state
from ..components import show
from ..components.widgets import row
from ..jobs.waiting import computed
from . import address, links
from .store import Receipt, Share, store

DAYS = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days"}
RESULTS = (
    "the verdict, scores, curves and counts of right and wrong answers, the settings, the file's name, and "
    "the names of its columns and classes"
)


def render() -> None:
    session = state.session()
    if isinstance(session.experiment.data.source, Upload):
        _share()
    else:
        show.answer(
            "This link holds the whole experiment, so nothing is stored and it never expires. The address "
            "of any other page works the same way."
        )
        st.code(
            address.link_to("compare", x=links.encode(session.experiment, session.view)),
            language=None,
            wrap_lines=True,
        )
    _made()
    with st.expander("Revoke a link made earlier"), st.form("revoke", border=False):
        key = st.text_input("Revoke key")
        if st.form_submit_button("Revoke this link"):
            store().revoke(key)
            st.success("Revoked. The link no longer opens, and what it stored is deleted.")


def _share() -> None:
    session, snapshot = state.session(), computed(Snapshot.of, state.comparison())
    with row():
        days = st.selectbox("Expires after", list(DAYS), index=2, format_func=DAYS.__getitem__, width=160)
        with_data = st.checkbox("Include the data, so that the recipient can carry on")
    reveals = (
        "every row and column of your file, including those left out, with the results"
        if with_data
        else f"{RESULTS}. No row is stored or sent"
    )
    show.answer(
        f"Nothing is stored until you press Share. Until {datetime.now(UTC) + timedelta(days):%d %B %Y}, "
        f"anyone with the link will see {reveals}."
    )
    if st.button("Share", type="primary", icon=":material/share:"):
        data = session.experiment.data
        files = {
            part.sha256: session.files[part.sha256]
            for part in (data.source, data.test)
            if isinstance(part, Upload)
        }
        share = Share(snapshot, session.experiment, session.view, files) if with_data else Share(snapshot)
        with show.refusals():
            # Taken first: a rerun can interrupt any use of the session's state, and the key must not be lost.
            made = st.session_state.setdefault("made", [])
            made.insert(0, (store().add(share, timedelta(days)), snapshot.summary.data.name, with_data))


def _made() -> None:
    made = st.session_state.get("made", [])
    for item in made:
        receipt, name, with_data = item
        with st.container(border=True):
            show.note(
                f"{name}, {'with its data' if with_data else 'results only'}. Expires on "
                f"{receipt.expires:%d %B %Y}."
            )
            st.code(address.link_to("compare", s=receipt.token), language=None, wrap_lines=True)
            show.note("Keep this revoke key to yourself, to take the link back after you leave:")
            st.code(receipt.key, language=None)
            st.button("Revoke", key=f"revoke {receipt.token}", on_click=_revoke, args=(made, item))


def _revoke(made: list[tuple[Receipt, str, bool]], item: tuple[Receipt, str, bool]) -> None:
    try:
        store().revoke(item[0].key)
        made.remove(item)
        st.toast("Revoked. The link no longer opens.")
    except InputError as error:
        state.session().problem = str(error)
