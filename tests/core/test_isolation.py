import operator
import os
import re

import pytest

from clflab.core.errors import InputError
from clflab.core.isolation import ChildStopped, run_isolated
from clflab.core.limits import enforce


def isolated(function, *arguments):
    return run_isolated(function, *arguments, cpu_seconds=3, max_bytes=400_000_000)


def test_the_answer_comes_from_another_process():
    assert isolated(os.getpid) not in (os.getpid(), None)
    assert isolated(bytes.upper, b"row " * 1_000_000) == b"ROW " * 1_000_000
    assert isolated(print, "a library's chatter") is None


def test_a_refusal_passes_through():
    with pytest.raises(InputError, match="It has 201 classes"):
        isolated(enforce, "classes", 201, "It has")


@pytest.mark.parametrize(
    ("cause", "call"),
    [
        ("failure", (os.abort,)),
        ("failure", (int, "no number")),
        ("time", (re.fullmatch, "(a+)+b", "a" * 60)),
        ("memory", (operator.mul, b"x", 900_000_000)),
    ],
)
def test_an_abort_a_hang_and_a_flood_each_stop_only_the_child(cause, call):
    with pytest.raises(ChildStopped) as stopped:
        isolated(*call)
    assert stopped.value.cause == cause
