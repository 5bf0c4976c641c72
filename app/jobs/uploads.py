"""Keeps the size of upload that the server accepts within the memory that is free."""

import threading
from time import sleep

from streamlit import config, runtime

from clflab.core.limits import limit

from .queue import QUEUE

MEGABYTE = 1_000_000
REFRESH_SECONDS = 0.2
SPARE_UPLOADS = 1  # a file is briefly held twice while it is taken in
MIN_ROOM_BYTES = 10 * MEGABYTE  # for each visitor; stored results are given up to keep this much


def guard_uploads() -> None:
    if runtime.exists():
        _set_upload_limit()
        threading.Thread(target=_keep_setting_it, daemon=True).start()


def _set_upload_limit() -> None:
    """Streamlit takes a file in before any page runs, so there must be room for all visitors' at once."""
    present = [visitor for visitor in QUEUE.visitors if visitor.present()]
    uploads = len(present) + SPARE_UPLOADS
    QUEUE.budget.make_room(min(uploads * MIN_ROOM_BYTES, limit("bytes")))
    room = min(limit("bytes"), QUEUE.budget.free_bytes // uploads)
    config.set_option("server.maxUploadSize", max(room // MEGABYTE, 1))


def _keep_setting_it() -> None:
    while True:
        sleep(REFRESH_SECONDS)
        _set_upload_limit()
