"""Keeps the size of upload that the server accepts within the memory that is free."""

import threading
from time import sleep

from streamlit import config, runtime

from clflab.core.limits import limit

from .queue import QUEUE

MEGABYTE = 1_000_000
REFRESH_SECONDS = 0.2
COPIES = 2  # an upload is briefly held twice, and should leave some room for working on it


def upload_megabytes() -> int:
    """Streamlit takes a file in before any page runs, so there must be room for all visitors' at once."""
    each = QUEUE.budget.free_bytes // max(len(QUEUE.visitors), COPIES)
    return max(min(limit("bytes"), each) // MEGABYTE, 0)


def guard_uploads() -> None:
    if runtime.exists():
        threading.Thread(target=_refresh, daemon=True).start()


def _refresh() -> None:
    while True:
        QUEUE.budget.make_room(COPIES * MEGABYTE * len(QUEUE.visitors))
        config.set_option("server.maxUploadSize", upload_megabytes())
        sleep(REFRESH_SECONDS)
