"""The browser's address: opening the link in it, and keeping it up to date."""

from datetime import datetime

import streamlit as st

from clflab.core.data.sources import describe_upload
from clflab.core.errors import InputError
from clflab.core.export.snapshot import Snapshot

from .. import state
from ..lessons.gallery import LESSONS
from . import links

GONE = (
    "Uploads are never stored, so this address opens a sample; upload the file again, or use Share on the "
    "Export page next time."
)


def read() -> tuple[Snapshot, datetime] | None:
    """Open what the address asks for. A results-only share is returned, to stand in for the pages."""
    asked, session = st.query_params, state.session()
    first = not st.session_state.get("arrived")
    st.session_state["arrived"] = True
    try:
        if (token := asked.get("s")) and token != session.token:
            return _open_share(token)
        if (lesson := asked.get("lesson")) in LESSONS:
            _open(LESSONS[lesson].link)
        elif first and (text := asked.get("x")):
            _open(links.decode(text))
    except InputError as error:
        session.problem = str(error)
    return None


def _open(link: links.Link) -> None:
    state.propose(link.experiment)
    state.session().view = dict(link.view)
    if link.upload:
        state.settle()
        raise InputError(GONE)


def _open_share(token: str) -> tuple[Snapshot, datetime] | None:
    from .store import store  # SQLAlchemy is slow to import, and most visits never share

    share, expires = store().open(token)
    if share.experiment is None:
        return share.snapshot, expires
    session = state.session()
    session.files |= {describe_upload("", contents).sha256: contents for contents in share.files.values()}
    session.token, session.shared = token, share.experiment.data.source
    _open(links.Link(share.experiment, share.view))
    return None


def write() -> None:
    session = state.session()
    if session.token and session.experiment.data.source == session.shared:
        wanted = {"s": session.token}
    elif session.view or session.experiment != links.Link().experiment:
        wanted = {"x": links.encode(session.experiment, session.view)}
    else:
        wanted = {}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def link_to(page: str, **query: str) -> str:
    """A whole address. The browser's own is the only one that is right behind a proxy."""
    root = (st.context.url or "").rstrip("/").removesuffix("/export")
    return f"{root}/{'' if page == 'compare' else page}?" + "&".join(
        f"{name}={value}" for name, value in query.items()
    )
