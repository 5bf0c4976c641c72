import threading
import time

import numpy as np
import pytest

from clflab.app.jobs.cache import Cache
from clflab.app.jobs.queue import Queue, Visitor
from clflab.core.execution import Cancelled, checkpoint


def endless():
    while True:
        checkpoint()
        time.sleep(0.002)


def test_the_cache_is_bounded_in_bytes():
    cache = Cache(3_000_000)
    for key in "abcde":
        cache[key] = {"values": np.zeros(100_000)}
    cache["too large"] = np.zeros(400_000)
    assert set(cache) == set("cde")


def test_a_new_request_cancels_the_one_that_it_outdates():
    queue, visitor = Queue(Cache(10**6)), Visitor(lambda: True)
    old = queue.submit("old", endless, visitor, "page")
    assert queue.submit("new", lambda: 7, visitor, "page").future.result(30) == 7
    assert isinstance(old.future.exception(30), Cancelled)


def test_shared_work_stops_only_when_its_last_visitor_leaves():
    queue, present = Queue(Cache(10**6)), {"a", "b"}
    first, second = (queue.submit("same", endless, Visitor(lambda n=n: n in present), "page") for n in "ab")
    assert first is second
    present.remove("a")
    with pytest.raises(TimeoutError):
        first.future.result(0.2)
    present.remove("b")
    assert isinstance(first.future.exception(30), Cancelled)


def test_a_long_job_gives_way_to_a_short_one():
    queue, present = Queue(Cache(10**6), turns=1), threading.Event()
    present.set()
    long = queue.submit("long", endless, Visitor(present.is_set), "page")
    assert queue.submit("short", lambda: 7, Visitor(lambda: True), "page").future.result(30) == 7
    assert not long.future.done()
    present.clear()
