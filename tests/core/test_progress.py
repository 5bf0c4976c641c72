"""A bar in a terminal, and silence in a pipe."""

import io
import sys
import time

from clflab.core import progress
from clflab.core.execution import checkpoint


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_shows_how_far_the_work_is(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    with progress.progress_bar():
        checkpoint(0.4)
        deadline = time.monotonic() + 30
        while "40%" not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert "Comparing  40%" in screen.getvalue()
    assert screen.getvalue().endswith(" \r")  # the bar is wiped


def test_a_pipe_gets_nothing(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress_bar():
        checkpoint(0.4)
        time.sleep(0.5)
    assert capsys.readouterr() == ("", "")
