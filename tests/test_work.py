import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest
from serving import ROOT, free_port
from tables import customers, scores

from clflab.app.work import Cache, Queue, Visitor
from clflab.core import InputError, compare
from clflab.core.execution import WATCHER, Cancelled, Watcher, checkpoint
from clflab.core.lessons.scenarios import SCENARIOS, simulate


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


def test_a_missing_scheduler_is_named(monkeypatch):
    monkeypatch.setenv("CLFLAB_SCHEDULER", "nonsense://127.0.0.1")
    with pytest.raises(InputError, match="No Dask scheduler"):
        compare(customers())


def test_a_cluster_gives_identical_results_even_when_a_worker_is_killed(monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed")
    scenario, port = next(iter(SCENARIOS.values())), free_port()
    expected, boxes = scores(compare(customers(), tune=True)), simulate(scenario, 20, 0).boxes()
    address, quiet = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:

        def start(*words):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *quiet], cwd=ROOT, stderr=subprocess.DEVNULL
            )
            stack.callback(lambda: (process.kill(), process.wait()))
            return process

        start("scheduler", "--port", str(port))
        workers = [
            start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
            for _ in "ab"
        ]
        client = stack.enter_context(distributed.Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, 60)
        monkeypatch.setenv("CLFLAB_SCHEDULER", address)
        assert simulate(scenario, 20, 0).boxes().equals(boxes)

        class Saboteur(Watcher):
            def may_continue(self):
                if self.progress > 0.3:
                    workers[0].kill()
                return True

        stack.callback(WATCHER.reset, WATCHER.set(Saboteur()))
        assert scores(compare(customers(), tune=True)) == expected
        assert len(client.nthreads()) == 1
        from clflab.core.execution import _client

        _client(address).close()
