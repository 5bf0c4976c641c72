"""A progress bar for long work in a terminal or a notebook."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import TextIO

lazy from tqdm import tqdm

from .execution import WATCHER, Watcher

QUIET_SECONDS = 1.0  # quicker work shows nothing
REDRAW_SECONDS = 0.2
BAR = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"


@contextmanager
def progress_bar(title: str = "Comparing") -> Iterator[None]:
    """Shows nothing in a pipe, or where the caller already watches the work."""
    screen = _screen()
    if screen is None or WATCHER.get():
        yield
        return
    watcher = Watcher()
    finished = Event()
    drawing = Thread(target=_draw, args=(title, screen, watcher, finished), daemon=True)
    drawing.start()
    token = WATCHER.set(watcher)
    try:
        yield
    finally:
        WATCHER.reset(token)
        finished.set()
        drawing.join()


def _screen() -> TextIO | None:
    if type(sys.stdout).__module__.startswith("ipykernel"):
        return sys.stdout  # a notebook paints standard error red
    return sys.stderr if sys.stderr and sys.stderr.isatty() else None


def _draw(title: str, screen: TextIO, watcher: Watcher, finished: Event) -> None:
    """On a thread of its own, so that the clock runs on through a long fit."""
    if finished.wait(QUIET_SECONDS):
        return
    with tqdm(desc=title, total=1, initial=watcher.progress, file=screen, leave=False, bar_format=BAR) as bar:
        while not finished.wait(REDRAW_SECONDS):
            bar.n = watcher.progress
            bar.refresh()
