"""Calling scikit-learn from several threads at once."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...execution import WhileInUse, single_openmp_thread

# What it says when it finds the warning filters empty, as they are while another thread rebuilds them.
FALSE_ALARM = "`sklearn.utils.parallel.delayed` should be used"


@WhileInUse
@contextmanager
def _protected_filters() -> Iterator[None]:
    """scikit-learn swaps and empties the process's warning filters, which overlapping calls spoil."""
    with warnings.catch_warnings():
        _silence_false_alarm()
        yield


def _silence_false_alarm() -> None:
    """A filter is not enough, since the filters may be empty just then."""
    show = warnings.showwarning

    def show_others(message: Warning | str, *arguments: Any, **options: Any) -> None:
        if not str(message).startswith(FALSE_ALARM):
            show(message, *arguments, **options)

    warnings.filterwarnings("ignore", FALSE_ALARM)
    warnings.showwarning = show_others


@contextmanager
def scikit_learn_call() -> Iterator[None]:
    """Enter this around every fit and prediction, after importing the library."""
    with _protected_filters(), single_openmp_thread():
        yield
