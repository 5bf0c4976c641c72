"""How a page asks for a result: from the cache, or else from the queue, with progress while it waits."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from typing import Any, ParamSpec, TypeVar, cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clflab.core.errors import InputError
from clflab.core.execution import Cancelled
from clflab.core.experiment import fingerprint

from .queue import QUEUE, Job, Refusal, Visitor

P = ParamSpec("P")
T = TypeVar("T")

PATIENCE, POLL = 0.25, 0.1  # seconds before progress is shown, and between its updates
PAGE = "page"


class Paused(Exception):
    """The visitor cancelled, so nothing is computed until they change something or carry on."""


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        context = get_script_run_ctx()
        assert context is not None
        session = context.session_id
        st.session_state["visitor"] = Visitor(
            lambda: not runtime.exists() or runtime.get_instance().is_active_session(session)
        )
    return cast(Visitor, st.session_state["visitor"])


def computed(function: Callable[P, T], *args: P.args, **keywords: P.kwargs) -> T:
    """`function(*args)`, computed once. An argument is known by its `key`, or else by its value."""
    parts = [getattr(value, "key", value) for value in (*args, *keywords.values())]
    key = fingerprint(function.__module__, function.__qualname__, list(keywords), parts)
    return result(key, partial(function, *args, **keywords), PAGE, "Working…")


def result(
    key: str, task: Callable[[], T], purpose: str, doing: str, preview: Callable[[Any], None] | None = None
) -> T:
    """The visitor's last result for each purpose stays with them, however full the cache is."""
    kept = st.session_state.setdefault("kept", {})
    value = kept[purpose][1] if kept.get(purpose, ("",))[0] == key else QUEUE.cache.get(key)
    # Always reserved, so that what follows keeps its place on the page whether or not there was a wait.
    slot = st.empty()
    while value is None:
        if st.session_state.get("cancelled"):
            raise Paused
        kept.pop(purpose, None)
        job = visitor().wants.get(purpose)
        if not (job and job.key == key and job.future.done() and not job.future.exception()):
            job = QUEUE.submit(key, task, visitor(), purpose)
        if not wait([job.future], PATIENCE).done:
            _watch(job, slot, doing, preview)
        visitor().wants.pop(purpose, None)
        if not isinstance(job.future.exception(), Cancelled):
            value = job.future.result()
    if isinstance(value, Refusal):
        raise InputError(value.message)
    kept[purpose] = key, value
    return cast(T, value)


def _watch(job: Job, slot: Any, doing: str, preview: Callable[[Any], None] | None) -> None:
    box = slot.container()
    bar = box.empty()
    box.button("Cancel", key=f"cancel {job.key}", on_click=_cancel, icon=":material/stop_circle:")
    early, shown = box.empty(), None
    while not job.future.done():
        # Every update is also Streamlit's chance to stop this script for a newer one.
        bar.progress(min(job.progress, 1.0), doing if job.running else "Waiting for a turn…")
        if preview and (latest := job.partial) is not None and latest is not shown:
            with early.container():
                preview(shown := latest)
        wait([job.future], POLL)
    slot.empty()


def _cancel() -> None:
    st.session_state["cancelled"] = True
    visitor().wants.clear()


def resume() -> None:
    st.session_state.pop("cancelled", None)
