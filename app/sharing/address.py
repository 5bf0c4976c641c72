"""The browser's address: opening the link in it, and keeping it up to date."""

from datetime import datetime
from urllib.parse import urlencode, urlsplit

import streamlit as st
from msgspec.structs import replace
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clflab.core.experiment import Upload
from clflab.core.export.snapshot import Snapshot

from .. import history, state
from ..choices import Choices
from ..jobs import waiting
from ..lessons.gallery import LESSONS
from ..navigation import HOME, PAGES
from ..session import FIRST_VISIT, Loan, session
from . import format_1, links, loans
lazy from .store import FIRST_VERSION, store

CHOICES, SHARE, LESSON, AGAIN = "x", "s", "lesson", "again"  # the address's parameters

UPLOAD_GONE = (
    "Uploads are never stored, so this address opens a sample; upload the file again, or use Share on the "
    "Export page next time."
)
OTHER_FILE = "This is not the file that the address was made with, so it starts with no choices of its own."


def read() -> tuple[Snapshot, datetime] | None:
    """Open what the address asks for. A results-only share is returned, to stand in for the pages.

    A link that fails raises InputError and stays in the address, so that a reload tries it again.
    """
    asked, visit = st.query_params, session()
    token = asked.get(SHARE)
    if token and not (visit.loan and visit.loan.token == token):
        if results_only := _open_share(token, asked.get(CHOICES)):
            return results_only
    elif asked.get(LESSON) in LESSONS:
        _open_lesson({name: asked[name] for name in (LESSON, AGAIN) if name in asked})
    elif not visit.arrived and (text := asked.get(CHOICES)):
        _open_link(text)
    visit.arrived = True
    # Moving to another page empties the address. Unless it is filled again before the menu is sent, the
    # browser may record the page twice, and Back then seems to do nothing.
    if not asked and visit.address:
        asked.from_dict(visit.address)
    loans.check()
    return None


def lesson_query(name: str) -> dict[str, str]:
    """For a link that opens this lesson afresh, even if it is the one that is open."""
    query = {LESSON: name}
    return query | {AGAIN: "1"} if query == session().lesson_query else query


def _open_lesson(query: dict[str, str]) -> None:
    """Every click sends the address again, so only a query other than the last one opens its lesson."""
    visit = session()
    if query == visit.lesson_query:
        return
    visit.lesson_query = query
    choices = LESSONS[query[LESSON]].choices
    if visit.task and visit.experiment != choices.experiment:
        history.record(visit)
    state.restore(choices)


def _open_link(text: str) -> None:
    visit = session()
    link = links.decode(text)
    state.restore(link)
    if links.is_first_version(text):
        state.restore(format_1.upgraded_link(link, n_classes=len(state.dataset().classes)))
    visit.sealed = link.sealed
    visit.awaiting_file = bool(link.sealed)
    if link.upload and not link.sealed:
        visit.problem = UPLOAD_GONE


def _open_share(token: str, changes: str | None) -> tuple[Snapshot, datetime] | None:
    """`changes` are what a recipient made of the share before a reload."""
    waiting.resume()  # there is no page yet on which to carry on
    share, expires = store().open(token)
    if share.experiment is None:
        return share.snapshot, expires
    sealed = links.decode(changes).sealed if changes else b""
    files = [state.keep_file("", contents) for contents in share.files.values()]
    sent = Choices(share.experiment, share.view, share.thresholds)
    if share.version == FIRST_VERSION:
        sent = format_1.upgraded_share(sent, share.snapshot.summary, share.files)
    session().loan = Loan(token, sent, frozenset(file.sha256 for file in files))
    source = sent.experiment.data.source
    if not (sealed and isinstance(source, Upload) and _unseal(sealed, source)):
        state.restore(sent)
    return None


def use_upload(file: Upload) -> None:
    """A file that the address was made with gets its choices back."""
    visit = session()
    awaited = visit.awaiting_file
    visit.awaiting_file = False
    if visit.sealed and _unseal(visit.sealed, file):
        visit.sealed = b""
        return
    state.use_source(file)
    if awaited:
        visit.remark = OTHER_FILE


def _unseal(sealed: bytes, file: Upload) -> bool:
    if not (saved := links.unseal(sealed, _seal_key(file))):
        return False
    experiment, remark = state.with_file_at_hand(saved.experiment, file)
    state.restore(replace(saved, experiment=experiment))
    session().remark = remark
    return True


def _seal_key(file: Upload) -> bytes:
    visit = session()
    if file.sha256 not in visit.seal_keys:
        visit.seal_keys[file.sha256] = links.seal_key(visit.files[file.sha256])
    return visit.seal_keys[file.sha256]


def start_afresh() -> None:
    session().awaiting_file = False
    session().address = {}
    st.query_params.clear()
    state.restore(Choices(FIRST_VISIT))


def _query() -> dict[str, str]:
    visit = session()
    choices, source = visit.choices, visit.experiment.data.source
    query = {}
    unchanged = Choices(FIRST_VISIT)
    if visit.loan and isinstance(source, Upload) and source.sha256 in visit.loan.hashes:
        query[SHARE] = visit.loan.token
        unchanged = visit.loan.choices
    if choices != unchanged:
        query[CHOICES] = links.encode(choices, _seal_key(source) if isinstance(source, Upload) else None)
    return query


def write() -> None:
    """An unchanged lesson keeps its own address, so that the browser's Back leads to the lesson before."""
    visit = session()
    lesson = LESSONS.get(visit.lesson_query.get(LESSON, ""))
    query = visit.lesson_query if lesson and visit.choices == lesson.choices else _query()
    visit.address = query
    if st.query_params.to_dict() != query:
        st.query_params.from_dict(query)


def link_to_choices(page: str) -> str:
    """A link to the present choices. With borrowed rows, it lives as long as the link that lent them."""
    return _link(page, _query() or {CHOICES: links.encode(session().choices)})


def link_to_share(page: str, token: str) -> str:
    return _link(page, {SHARE: token})


def _link(page: str, query: dict[str, str]) -> str:
    path = "" if page == HOME else page
    return f"{_root()}/{path}?{urlencode(query)}"


def _root() -> str:
    """The dashboard's own address. The browser's is the only one that is right behind a proxy."""
    # st.context.url cuts off whatever ends like a page's name, so that /ml-training becomes /ml-.
    context = get_script_run_ctx()
    url = (context.context_info.url if context and context.context_info else "").rstrip("/")
    parent, _, last = url.rpartition("/")
    base = st.get_option("server.baseUrlPath").strip("/")
    on_a_page = last in PAGES and urlsplit(url).path and urlsplit(parent).path.endswith(base)
    return parent if on_a_page else url
