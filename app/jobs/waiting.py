"""How a page asks for a result: from the cache, or else from the queue, with progress while it waits."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from typing import Any, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clflab.core.errors import InputError
from clflab.core.execution import Cancelled
from clflab.core.experiment import fingerprint

from ..session import session
from .job import Job, Refusal, Visitor
from .queue import QUEUE

Preview = Callable[[Any], None]

SECONDS_BEFORE_PROGRESS = 0.25
SECONDS_BETWEEN_UPDATES = 0.1
SECONDS_BETWEEN_PREVIEWS = 0.7
PAGE = "page"


class Paused(Exception):
    """The visitor cancelled, so nothing is computed until they change something or carry on."""


def visitor() -> Visitor:
    return session().visitor


def computed[**P, T](function: Callable[P, T], *args: P.args, **keywords: P.kwargs) -> T:
    """`function(*args)`, computed once. An argument is known by its `key`, or else by its value."""
    parts = [getattr(value, "key", value) for value in (*args, *keywords.values())]
    key = fingerprint(function.__module__, function.__qualname__, list(keywords), parts)
    return result(key, partial(function, *args, **keywords), PAGE, "Working…")


def result[T](key: str, task: Callable[[], T], purpose: str, doing: str, preview: Preview | None = None) -> T:
    """The visitor's last result for each purpose stays with them, however full the cache is."""
    asker = visitor()
    kept_key, kept_value = asker.kept.get(purpose, ("", None))
    value = kept_value if kept_key == key else QUEUE.cache.get(key)
    del kept_value  # so that an outdated result is freed before the new one is computed
    # Always reserved, so that what follows keeps its place on the page whether or not there was a wait.
    slot = st.empty()
    while value is None:
        if asker.paused:
            raise Paused
        asker.kept.pop(purpose, None)
        job = _job(asker, key, task, purpose)
        if not wait([job.future], SECONDS_BEFORE_PROGRESS).done:
            _watch(job, slot, doing, preview)
        asker.wants.pop(purpose, None)
        if not isinstance(job.future.exception(), Cancelled):
            value = job.future.result()
    if isinstance(value, Refusal):
        raise InputError(value.message, setting=value.setting)
    asker.kept[purpose] = key, value
    return cast(T, value)


def _job(asker: Visitor, key: str, task: Callable[[], Any], purpose: str) -> Job:
    """A job that finished between two runs of the page is not started again."""
    job = asker.wants.get(purpose)
    if job and job.key == key and job.future.done() and not job.future.exception():
        return job
    return QUEUE.submit(key, task, asker, purpose)


def _status(job: Job, doing: str) -> str:
    if job.needs_memory:
        return "Waiting for memory to come free…"
    return doing if job.running else "Waiting for a turn…"


def _watch(job: Job, slot: DeltaGenerator, doing: str, preview: Preview | None) -> None:
    box = slot.container()
    bar = box.empty()
    box.button("Cancel", key=f"cancel {job.key}", on_click=_cancel, icon=":material/stop_circle:")
    early = box.empty()
    status = None
    shown = None
    shown_at = 0.0
    while not job.future.done():
        session()  # reading its state is Streamlit's chance to stop this script for a newer one
        if status != (current := (round(min(job.progress, 1.0), 2), _status(job, doing))):
            status = current
            bar.progress(*status)
        latest = job.partial
        # Drawing takes time from the work, so quick results are drawn together.
        is_due = job.can_wait or job.served > shown_at + SECONDS_BETWEEN_PREVIEWS
        if preview and is_due and latest is not None and latest is not shown:
            shown = latest
            shown_at = job.served
            with early.container():
                preview(shown)
        wait([job.future], SECONDS_BETWEEN_UPDATES)
    slot.empty()


def _cancel() -> None:
    visitor().paused = True
    visitor().wants.clear()


def resume() -> None:
    visitor().paused = False
