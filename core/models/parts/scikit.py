"""Calling scikit-learn from several threads at once."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ...execution import single_openmp_thread

# What it says when it finds the warning filters empty, as they are while another thread rebuilds them.
FALSE_ALARM = "`sklearn.utils.parallel.delayed` should be used"


class _WarningFilters:
    """scikit-learn swaps and empties the process's warning filters, and overlapping calls leave them spoiled.

    They are saved when the first call starts, and put back when the last one ends.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._saved = ExitStack()

    @contextmanager
    def protected(self) -> Iterator[None]:
        with self._lock:
            if not self._calls:
                self._saved.enter_context(warnings.catch_warnings())
                _silence_false_alarm()
            self._calls += 1
        try:
            yield
        finally:
            with self._lock:
                self._calls -= 1
                if not self._calls:
                    self._saved.close()


def _silence_false_alarm() -> None:
    """A filter is not enough, since the filters may be empty just then."""
    show = warnings.showwarning

    def show_others(message: Warning | str, *arguments: Any, **options: Any) -> None:
        if not str(message).startswith(FALSE_ALARM):
            show(message, *arguments, **options)

    warnings.filterwarnings("ignore", FALSE_ALARM)
    warnings.showwarning = show_others


_FILTERS = _WarningFilters()


@contextmanager
def scikit_learn_call() -> Iterator[None]:
    """Enter this around every fit and prediction, after importing the library."""
    with _FILTERS.protected(), single_openmp_thread():
        yield
